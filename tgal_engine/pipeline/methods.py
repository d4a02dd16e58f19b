"""Runs TGAL or one of its rivals. Each gives labels that mean the same, or as nearly as it can, in every animal."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from tgal_engine.communities import classic
from tgal_engine.communities.alignment import align, align_each
from tgal_engine.communities.decoding import decode
from tgal_engine.communities.profiles import build_profiles
from tgal_engine.communities.scores import counts, one_hot
from tgal_engine.limits import MAX_COMMUNITIES
from tgal_engine.model.parts import Lesson, Parts
from tgal_engine.model.startup import load_torch
from tgal_engine.pipeline.material import Material
from tgal_engine.pipeline.tuning import Choice, Trial, tune
from tgal_engine.progress import Progress, Report
from tgal_engine.settings import DENSITY_RANGE, LEARNING_RATE_RANGE, METHODS, NETWORK_METHODS, ModelSettings

RESOLUTIONS = (1.0, 0.7, 1.4, 2.0, 2.8)
COUPLINGS = (2.0, 0.5, 1.0, 4.0, 8.0)
TRIAL_EPOCHS = 15
NETWORK_TRIAL_ANIMALS, CLASSIC_TRIAL_ANIMALS = 8, 4
CLASSIC: dict[str, Callable[..., np.ndarray]] = {"leiden": classic.leiden, "louvain": classic.louvain}


@dataclass(frozen=True)
class Fit:
    """One repeat of a method, before any decoding."""

    probabilities: np.ndarray  # subjects x steps x N x C
    embeddings: np.ndarray | None = None  # subjects x steps x N x width
    losses: Mapping[str, np.ndarray] = field(default_factory=dict)
    device: str = "CPU"


def tuned(material: Material, settings: ModelSettings, report: Report) -> Choice:
    """A rival's settings, chosen on this study. TGAL is not tuned."""
    if settings.method == "tgal":
        return {}
    return (_tune_network if settings.method in NETWORK_METHODS else _tune_classic)(material, settings, report)


def tuning_notes(settings: ModelSettings, choice: Choice) -> list[str]:
    chosen = " and ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in choice.items())
    return [f"{METHODS[settings.method]} was tuned on hidden connections, to {chosen}."] if choice else []


def fits(
    material: Material,
    settings: ModelSettings,
    choice: Choice,
    report: Report,
    repeats: int = 1,
    parts: Parts | None = None,
) -> Iterator[Fit]:
    if settings.method not in NETWORK_METHODS:
        return _classic(material, settings, choice, report, repeats)
    lesson = material.lesson
    if choice:
        lesson = replace(lesson, graphs=build_profiles(material.matrices, choice["density"], report).graphs)
    return _train(lesson, replace(settings, **choice), report, repeats, parts)


def finish(material: Material, settings: ModelSettings, fit: Fit, report: Report) -> np.ndarray:
    """The method's probabilities. Only TGAL is decoded."""
    if settings.method == "tgal" and settings.decoding:
        return decode(material.profiles, fit.probabilities, settings.seed, report)
    return fit.probabilities


def _train(
    lesson: Lesson, settings: ModelSettings, report: Report, repeats: int = 1, parts: Parts | None = None
) -> Iterator[Fit]:
    report(Progress("Starting PyTorch"))
    load_torch()
    from tgal_engine.model.training import train  # torch takes a second to import

    for each in train(lesson, settings, parts, repeats, report):
        # Resting signals share no phase, so labels learned from them mean something else in each matrix.
        probabilities = align_each(each.probabilities, lesson.template) if lesson.bold else each.probabilities
        yield Fit(probabilities, each.embeddings, each.losses, each.device)


def _classic(
    material: Material, settings: ModelSettings, choice: Choice, report: Report, repeats: int
) -> Iterator[Fit]:
    template = one_hot(material.lesson.template, MAX_COMMUNITIES)
    with classic.partitioner() as partition:
        for seed in range(settings.seed, settings.seed + repeats):
            labels = partition(partial(CLASSIC[settings.method], **choice, seed=seed), material.profiles.graphs, report)
            found_apart = labels if settings.method == "leiden" else labels.reshape(-1, 1, labels.shape[-1])
            yield Fit(one_hot(align(found_apart, template).reshape(labels.shape)))


def _tune_network(material: Material, settings: ModelSettings, report: Report) -> Choice:
    trial, lesson = Trial(material, NETWORK_TRIAL_ANIMALS, settings.seed), material.lesson

    def score(choice: Choice, inner: Report) -> float:
        seen = trial.profiles(choice["density"])
        features = lesson.features[trial.animals] if lesson.bold else seen.centred
        short = replace(settings, **choice, epochs=min(settings.epochs, TRIAL_EPOCHS))
        [fit] = _train(replace(lesson, features=features, graphs=seen.graphs), short, inner)
        return trial.fit(fit.probabilities.argmax(-1))

    rates = np.clip(settings.learning_rate * np.array([1, 4]), *LEARNING_RATE_RANGE)
    densities = np.clip(settings.density * np.array([1, 0.5, 2]), *DENSITY_RANGE)
    return tune({"learning_rate": rates.tolist(), "density": densities.tolist()}, score, report)


def _tune_classic(material: Material, settings: ModelSettings, report: Report) -> Choice:
    trial = Trial(material, CLASSIC_TRIAL_ANIMALS, settings.seed)
    seen = trial.profiles(settings.density).graphs
    with classic.partitioner() as partition:

        def score(choice: Choice, inner: Report) -> float:
            labels = partition(partial(CLASSIC[settings.method], **choice, seed=settings.seed), seen, inner)
            # A number of communities that was asked for comes first: the fit lies between -1 and 1.
            missed = abs(counts(labels).mean() - settings.communities) if settings.communities else 0
            return trial.fit(labels) - 2 * round(missed)

        coupling = {"coupling": COUPLINGS} if settings.method == "leiden" else {}
        return tune({"resolution": RESOLUTIONS} | coupling, score, report)
