"""Finds communities in a study's networks: template, TGAL, then decoding."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from tgal_engine.communities.decoding import decode
from tgal_engine.communities.profiles import build_profiles
from tgal_engine.communities.template import best_count, find_template, score_counts
from tgal_engine.data.project import Networks, Project, Result
from tgal_engine.data.regions import Regions
from tgal_engine.data.study import Study
from tgal_engine.errors import TgalError
from tgal_engine.model.startup import load_torch
from tgal_engine.pipeline.networks import build_networks
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.settings import ModelSettings, NetworkSettings


def analyse(
    study: Study,
    networks: NetworkSettings | None = None,
    model: ModelSettings | None = None,
    report: Report = silent,
) -> Project:
    """The whole analysis of a loaded study."""
    return train_project(Project(study, None, None, networks or NetworkSettings(), model or ModelSettings()), report)


def with_networks(project: Project, report: Report = silent) -> Project:
    """The project with networks for its present settings. A result made from other networks is dropped."""
    if project.networks and project.networks.settings == project.network_settings:
        return project
    with threadpool_limits(1, "blas"):
        return replace(project, networks=build_networks(project.study, project.network_settings, report), result=None)


def train_project(project: Project, report: Report = silent) -> Project:
    """The project with networks and a new result for its present settings."""
    project = with_networks(project, report)
    assert project.networks is not None
    # One thread is as fast on matrices this small, leaves a core for the window, and fixes the order of sums.
    with threadpool_limits(1, "blas"):
        result = _find_communities(project.networks, project.study.regions, project.model_settings, report)
    return replace(project, result=result)


def _find_communities(networks: Networks, regions: Regions, settings: ModelSettings, report: Report) -> Result:
    """The fit sees the matrices and the sizes of the systems: never groups, names or the injection."""
    count, notes = settings.communities, []
    if count and count > len(regions):
        raise TgalError(f"{len(regions)} regions cannot form {count} communities. Ask for fewer.")
    profiles = build_profiles(networks.matrices, settings.density, report)
    if count is None:
        scores = score_counts(profiles.centred, np.random.default_rng(settings.seed), report)
        count = best_count(scores)
        judged = "held-out matrices" if networks.matrices.shape[:2] != (1, 1) else "the one matrix"
        notes.append(f"Of 2 to {max(scores)} communities, {count} fitted {judged} best (r = {scores[count]:.2f}).")
    template = find_template(profiles.centred.mean((0, 1)), count, np.random.default_rng(settings.seed))

    report(Progress("Starting PyTorch"))
    load_torch()
    from tgal_engine.model.training import train  # torch takes a second to import

    training = train(profiles, template, regions.system_sizes(), replace(settings, communities=count), report)
    probabilities = decode(profiles, training.probabilities, report)
    sizes = np.bincount(probabilities.argmax(-1).ravel(), minlength=count)
    by_size = probabilities[..., np.argsort(-sizes, kind="stable")]
    return Result(settings, by_size, ~profiles.present, training.losses, training.device, tuple(notes))
