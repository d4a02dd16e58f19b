"""`study.tgal`: a zip archive of one JSON manifest and plain NumPy arrays. It holds no pickles."""

import json
import zipfile
from dataclasses import asdict
from functools import cache, partial
from os import PathLike
from pathlib import Path

import numpy as np

from tgal_engine.data.project import Naming, Project, Run
from tgal_engine.errors import FileError, TgalError
from tgal_engine.io.files import reading, writing
from tgal_engine.io.project_parts import (
    Json,
    pack_comparison,
    pack_naming,
    pack_networks,
    pack_result,
    pack_study,
    unpack_comparison,
    unpack_evaluation,
    unpack_naming,
    unpack_networks,
    unpack_result,
    unpack_study,
)
from tgal_engine.limits import MAX_COMMUNITIES, MAX_PROJECT_BYTES
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.settings import ModelSettings, NetworkSettings

SUFFIX = ".tgal"
FORMAT = "tgal-project"
VERSION = 3
MANIFEST = "project.json"


def save_project(project: Project, path: str | PathLike[str], report: Report = silent) -> None:
    """Replaces `path` only once the new file is whole."""
    with writing(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        # Runs may share their connectivity. Each array is kept, or a later one could take its id.
        stored: dict[int, tuple[str, np.ndarray]] = {}

        def store(name: str, array: np.ndarray, folder: str = "") -> str:
            report(Progress("Saving the project"))
            if id(array) not in stored:
                stored[id(array)] = f"{folder}{name}.npy", array
                with archive.open(stored[id(array)][0], "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
            return stored[id(array)][0]

        def pack_run(run: Project | Run, folder: str = "") -> Json:
            return {
                "networks": run.networks and pack_networks(run.networks, partial(store, folder=folder)),
                "result": run.result and pack_result(run.result, partial(store, folder=folder)),
                "evaluation": run.evaluation and asdict(run.evaluation),
                "naming": pack_naming(run.naming),
                "comparison": run.comparison and pack_comparison(run.comparison, partial(store, folder=folder)),
            }

        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "study": pack_study(project.study, store),
            **pack_run(project),
            "other_runs": [pack_run(run, f"runs/{place}/") for place, run in enumerate(project.other_runs)],
            "network_settings": asdict(project.network_settings),
            "model_settings": asdict(project.model_settings),
        }
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1))


def open_project(path: str | PathLike[str], report: Report = silent) -> Project:
    """Opens a project with nothing recomputed. The study's own files are not needed."""
    path = Path(path)
    with reading(path, "a TGAL project"), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_PROJECT_BYTES:
            raise FileError(path, f"it unpacks to more than the limit of {MAX_PROJECT_BYTES // 10**9} GB.")
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] != FORMAT:
            raise FileError(path, "this is not a TGAL project.")
        if manifest["version"] > VERSION:
            raise FileError(path, "it was saved by a newer version of TGAL Studio. Update the app to open it.")
        if manifest["version"] == 1:
            _upgrade_from_1(manifest)
        if manifest["version"] <= 2:
            _upgrade_from_2(manifest)

        @cache
        def fetch(name: str) -> np.ndarray:
            report(Progress("Opening the project"))
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)

        def unpack_run(packed: Json) -> Json:
            return {
                "networks": packed["networks"] and unpack_networks(packed["networks"], fetch),
                "result": packed["result"] and unpack_result(packed["result"], fetch),
                "evaluation": packed["evaluation"] and unpack_evaluation(packed["evaluation"]),
                "naming": unpack_naming(packed["naming"]),
                "comparison": packed["comparison"] and unpack_comparison(packed["comparison"], fetch),
            }

        try:
            project = Project(
                study=unpack_study(manifest["study"], fetch),
                network_settings=NetworkSettings(**manifest["network_settings"]),
                model_settings=ModelSettings(**manifest["model_settings"]),
                other_runs=tuple(Run(**unpack_run(run)) for run in manifest["other_runs"]),
                **unpack_run(manifest),
            )
        except TgalError as error:
            raise FileError(path, f"the project is damaged. {error}") from error
        if not all(map(_is_consistent, (project, *(project.showing(run.naming.number) for run in project.other_runs)))):
            raise FileError(path, "the project is damaged: its parts do not fit together.")
        return project


def _upgrade_from_1(manifest: Json) -> None:
    """Version 1 had no truth, evaluation or scores of counts. The settings that it lacked default to what it did."""
    manifest["evaluation"] = None
    for subject in manifest["study"]["subjects"]:
        subject["truth"] = None
    if manifest["result"]:
        manifest["result"]["count_scores"] = []


def _upgrade_from_2(manifest: Json) -> None:
    """Version 2 had one run and no confounds. It took the atlas as it was, and only removed trends."""
    manifest |= {"other_runs": [], "comparison": None, "naming": pack_naming(Naming())}
    if manifest["result"]:
        manifest["result"]["embeddings"] = None
    manifest["study"] |= {"lost": [], "traits": {}, "reading": {"atlas_as_is": True}}
    for subject in manifest["study"]["subjects"]:
        subject |= {"confounds": {}, "later_runs": [], "scan": None}
    for region in manifest["study"]["regions"]:
        region |= {"centre": None, "labels": []}
    for settings in (manifest["network_settings"], (manifest["networks"] or {}).get("settings", {})):
        settings["band_pass"] = False


def _is_consistent(project: Project) -> bool:
    study, networks, result = project.study, project.networks, project.result
    regions = len(study.regions)
    if not study.subjects or any(subject.data.shape[-1] != regions for subject in study.subjects):
        return False
    if any(subject.truth is not None and subject.truth.shape[1:] != (regions,) for subject in study.subjects):
        return False
    if any(own.scan and not own.scan.coverage.shape == own.scan.tsnr.shape == (regions,) for own in study.subjects):
        return False
    if networks is None:
        return result is None and project.evaluation is None
    shape = (len(project.subjects), networks.steps, regions)
    if networks.matrices.shape != (*shape, regions):
        return False
    for table in project.comparison.tables if project.comparison else ():
        if table.course.shape != (*shape[:2], len(table.names)) or len(table.figures["p"]) != len(table.names):
            return False
    return result is None or (
        result.probabilities.shape[:-1] == result.inferred.shape == shape
        and result.probabilities.shape[-1] <= MAX_COMMUNITIES
        and (result.embeddings is None or result.embeddings.shape[:-1] == shape)
    )
