"""`study.tgal`: a zip archive of one JSON manifest and plain NumPy arrays. It holds no pickles."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from tgal_engine.data.evaluation import Classification, Entry, Evaluation
from tgal_engine.data.project import Networks, Project, Result, StepLayout
from tgal_engine.data.regions import Loss, Region, Regions
from tgal_engine.data.study import Problem, ScanSummary, Study, Subject
from tgal_engine.data.volume import LabelVolume
from tgal_engine.errors import FileError, TgalError
from tgal_engine.io.files import reading, writing
from tgal_engine.limits import MAX_COMMUNITIES, MAX_PROJECT_BYTES
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.settings import EvaluationSettings, ModelSettings, NetworkSettings, ReadingSettings

SUFFIX = ".tgal"
FORMAT = "tgal-project"
VERSION = 3
MANIFEST = "project.json"
SCAN_ARRAYS = ("picture", "affine", "coverage", "tsnr")
Json = dict[str, Any]
Store = Callable[[str, np.ndarray], str]
Fetch = Callable[[str], np.ndarray]


def save_project(project: Project, path: str | PathLike[str], report: Report = silent) -> None:
    """Replaces `path` only once the new file is whole."""
    with writing(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:

        def store(name: str, array: np.ndarray) -> str:
            report(Progress("Saving the project"))
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
            return f"{name}.npy"

        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "study": _pack_study(project.study, store),
            "networks": project.networks and _pack_networks(project.networks, store),
            "result": project.result and _pack_result(project.result, store),
            "evaluation": project.evaluation and asdict(project.evaluation),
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

        def fetch(name: str) -> np.ndarray:
            report(Progress("Opening the project"))
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)

        try:
            project = Project(
                _unpack_study(manifest["study"], fetch),
                manifest["networks"] and _unpack_networks(manifest["networks"], fetch),
                manifest["result"] and _unpack_result(manifest["result"], fetch),
                NetworkSettings(**manifest["network_settings"]),
                ModelSettings(**manifest["model_settings"]),
                manifest["evaluation"] and _unpack_evaluation(manifest["evaluation"]),
            )
        except TgalError as error:
            raise FileError(path, f"the project is damaged. {error}") from error
        if not _is_consistent(project):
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
    """Version 2 had no confounds or scan summaries. It took the atlas as it was, and only removed trends."""
    manifest["study"] |= {"lost": [], "reading": {"atlas_as_is": True}}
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
    return result is None or (
        result.probabilities.shape[:-1] == result.inferred.shape == shape
        and result.probabilities.shape[-1] <= MAX_COMMUNITIES
    )


def _remarks(part: Study | Networks) -> Json:
    return {"problems": [asdict(problem) for problem in part.problems], "notes": part.notes}


def _unpack_remarks(packed: Json) -> Json:
    return {"problems": tuple(Problem(**problem) for problem in packed["problems"]), "notes": tuple(packed["notes"])}


def _pack_study(study: Study, store: Store) -> Json:
    volume = study.volume
    return {
        "name": study.name,
        "simulated": study.simulated,
        "regions": [asdict(region) for region in study.regions],
        "subjects": [_pack_subject(subject, place, store) for place, subject in enumerate(study.subjects)],
        "lost": [asdict(loss) for loss in study.lost],
        "reading": asdict(study.reading),
        "volume": volume
        and {"shape": volume.shape, "schematic": volume.schematic}
        | {name: store(f"atlas/{name}", getattr(volume, name)) for name in ("affine", "starts", "labels")},
        **_remarks(study),
    }


def _pack_subject(subject: Subject, place: int, store: Store) -> Json:
    scan = subject.scan
    return vars(subject) | {
        "data": store(f"subjects/{place}", subject.data),
        "truth": None if subject.truth is None else store(f"truth/{place}", subject.truth),
        "confounds": {kind: store(f"confounds/{place}/{kind}", own) for kind, own in subject.confounds.items()},
        "scan": scan and vars(scan) | {name: store(f"scans/{place}/{name}", vars(scan)[name]) for name in SCAN_ARRAYS},
    }


def _unpack_region(packed: Json) -> Region:
    unpacked: Json = {"centre": packed["centre"] and tuple(packed["centre"]), "labels": tuple(packed["labels"])}
    return Region(**packed | unpacked)


def _unpack_subject(packed: Json, fetch: Fetch) -> Subject:
    unpacked: Json = {name: packed[name] and fetch(packed[name]) for name in ("data", "truth")}
    unpacked |= {name: tuple(packed[name]) for name in ("files", "later_runs")}
    unpacked["confounds"] = {kind: fetch(name) for kind, name in packed["confounds"].items()}
    if scan := packed["scan"]:
        unpacked["scan"] = ScanSummary(**scan | {name: fetch(scan[name]) for name in SCAN_ARRAYS})
    return Subject(**packed | unpacked)


def _unpack_study(packed: Json, fetch: Fetch) -> Study:
    volume = packed["volume"]
    return Study(
        name=packed["name"],
        simulated=packed["simulated"],
        regions=Regions(map(_unpack_region, packed["regions"])),
        lost=tuple(Loss(**loss) for loss in packed["lost"]),
        reading=ReadingSettings(**packed["reading"]),
        subjects=tuple(_unpack_subject(subject, fetch) for subject in packed["subjects"]),
        volume=volume
        and LabelVolume(
            tuple(volume["shape"]),
            fetch(volume["affine"]),
            fetch(volume["starts"]),
            fetch(volume["labels"]),
            volume["schematic"],
        ),
        **_unpack_remarks(packed),
    )


def _pack_networks(networks: Networks, store: Store) -> Json:
    return {
        "settings": asdict(networks.settings),
        "subjects": networks.subjects,
        "matrices": store("connectivity", networks.matrices),
        "steps_before_injection": networks.steps_before_injection,
        "layouts": [asdict(layout) for layout in networks.layouts],
        "noise_floor": networks.noise_floor,
        **_remarks(networks),
    }


def _unpack_networks(packed: Json, fetch: Fetch) -> Networks:
    return Networks(
        settings=NetworkSettings(**packed["settings"]),
        subjects=tuple(packed["subjects"]),
        matrices=fetch(packed["matrices"]),
        steps_before_injection=packed["steps_before_injection"],
        layouts=tuple(StepLayout(**layout) for layout in packed["layouts"]),
        noise_floor=packed["noise_floor"],
        **_unpack_remarks(packed),
    )


def _pack_result(result: Result, store: Store) -> Json:
    return {
        "settings": asdict(result.settings),
        "probabilities": store("result/probabilities", result.probabilities),
        "inferred": store("result/inferred", result.inferred),
        "losses": {term: store(f"result/losses/{term}", values) for term, values in result.losses.items()},
        "device": result.device,
        "notes": result.notes,
        "count_scores": list(result.count_scores.items()),
    }


def _unpack_result(packed: Json, fetch: Fetch) -> Result:
    return Result(
        settings=ModelSettings(**packed["settings"]),
        probabilities=fetch(packed["probabilities"]),
        inferred=fetch(packed["inferred"]),
        losses={term: fetch(name) for term, name in packed["losses"].items()},
        device=packed["device"],
        notes=tuple(packed["notes"]),
        count_scores=dict(packed["count_scores"]),
    )


def _unpack_evaluation(packed: Json) -> Evaluation:
    return Evaluation(
        settings=EvaluationSettings(**packed["settings"] | {"model": ModelSettings(**packed["settings"]["model"])}),
        reference=packed["reference"],
        entries=tuple(Entry(**entry) for entry in packed["entries"]),
        classifications=tuple(Classification(**each) for each in packed["classifications"]),
        notes=tuple(packed["notes"]),
    )
