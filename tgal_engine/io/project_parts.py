"""The parts of a project as JSON and arrays, and back."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from tgal_engine.data.comparison import Comparison, Table
from tgal_engine.data.evaluation import Classification, Entry, Evaluation
from tgal_engine.data.project import Naming, Networks, Result, StepLayout
from tgal_engine.data.regions import Loss, Region, Regions
from tgal_engine.data.study import Problem, ScanSummary, Study, Subject
from tgal_engine.data.volume import LabelVolume
from tgal_engine.errors import TgalError
from tgal_engine.settings import ComparisonSettings, EvaluationSettings, ModelSettings, NetworkSettings, ReadingSettings

SCAN_ARRAYS = ("picture", "affine", "coverage", "tsnr")
Json = dict[str, Any]
Store = Callable[[str, np.ndarray], str]
Fetch = Callable[[str], np.ndarray]


def _remarks(part: Study | Networks) -> Json:
    return {"problems": [asdict(problem) for problem in part.problems], "notes": part.notes}


def _unpack_remarks(packed: Json) -> Json:
    return {"problems": tuple(Problem(**problem) for problem in packed["problems"]), "notes": tuple(packed["notes"])}


def pack_study(study: Study, store: Store) -> Json:
    volume = study.volume
    return {
        "name": study.name,
        "simulated": study.simulated,
        "regions": [asdict(region) for region in study.regions],
        "subjects": [_pack_subject(subject, place, store) for place, subject in enumerate(study.subjects)],
        "lost": [asdict(loss) for loss in study.lost],
        "reading": asdict(study.reading),
        "traits": study.traits,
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


def unpack_study(packed: Json, fetch: Fetch) -> Study:
    volume = packed["volume"]
    return Study(
        name=packed["name"],
        simulated=packed["simulated"],
        regions=Regions(map(_unpack_region, packed["regions"])),
        lost=tuple(Loss(**loss) for loss in packed["lost"]),
        reading=ReadingSettings(**packed["reading"]),
        traits=packed["traits"],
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


def pack_networks(networks: Networks, store: Store) -> Json:
    return {
        "settings": asdict(networks.settings),
        "subjects": networks.subjects,
        "matrices": store("connectivity", networks.matrices),
        "steps_before_injection": networks.steps_before_injection,
        "layouts": [asdict(layout) for layout in networks.layouts],
        "noise_floor": networks.noise_floor,
        **_remarks(networks),
    }


def unpack_networks(packed: Json, fetch: Fetch) -> Networks:
    return Networks(
        settings=NetworkSettings(**packed["settings"]),
        subjects=tuple(packed["subjects"]),
        matrices=fetch(packed["matrices"]),
        steps_before_injection=packed["steps_before_injection"],
        layouts=tuple(StepLayout(**layout) for layout in packed["layouts"]),
        noise_floor=packed["noise_floor"],
        **_unpack_remarks(packed),
    )


def pack_result(result: Result, store: Store) -> Json:
    return {
        "settings": asdict(result.settings),
        "probabilities": store("result/probabilities", result.probabilities),
        "inferred": store("result/inferred", result.inferred),
        "losses": {term: store(f"result/losses/{term}", values) for term, values in result.losses.items()},
        "device": result.device,
        "notes": result.notes,
        "count_scores": list(result.count_scores.items()),
        "embeddings": None if result.embeddings is None else store("result/embeddings", result.embeddings),
    }


def unpack_result(packed: Json, fetch: Fetch) -> Result:
    return Result(
        settings=ModelSettings(**packed["settings"]),
        probabilities=fetch(packed["probabilities"]),
        inferred=fetch(packed["inferred"]),
        losses={term: fetch(name) for term, name in packed["losses"].items()},
        device=packed["device"],
        notes=tuple(packed["notes"]),
        count_scores=dict(packed["count_scores"]),
        embeddings=packed["embeddings"] and fetch(packed["embeddings"]),
    )


def unpack_evaluation(packed: Json) -> Evaluation:
    return Evaluation(
        settings=EvaluationSettings(**packed["settings"] | {"model": ModelSettings(**packed["settings"]["model"])}),
        reference=packed["reference"],
        entries=tuple(Entry(**entry) for entry in packed["entries"]),
        classifications=tuple(Classification(**each) for each in packed["classifications"]),
        notes=tuple(packed["notes"]),
    )


def pack_comparison(comparison: Comparison, store: Store) -> Json:
    def pack(table: Table) -> Json:
        folder = f"comparison/{table.scale}/{table.measure}"
        arrays = {name: own for name, own in vars(table).items() if isinstance(own, np.ndarray)}
        arrays["figures"] = np.array(list(table.figures.values()))
        return (
            vars(table)
            | {name: store(f"{folder}/{name}", own) for name, own in arrays.items()}
            | {"headings": list(table.figures)}
        )

    return vars(comparison) | {"settings": asdict(comparison.settings), "tables": list(map(pack, comparison.tables))}


def unpack_comparison(packed: Json, fetch: Fetch) -> Comparison:
    def unpack(table: Json) -> Table:
        course, periods, outcomes = (fetch(table[name]) for name in ("course", "periods", "outcomes"))
        figures = dict(zip(table["headings"], fetch(table["figures"]), strict=True))
        edges = table["edges"] and fetch(table["edges"])
        return Table(table["scale"], table["measure"], tuple(table["names"]), course, periods, outcomes, figures, edges)

    unpacked: Json = {name: tuple(own) for name, own in packed.items() if isinstance(own, list)}
    unpacked |= {"settings": ComparisonSettings(**packed["settings"]), "tables": tuple(map(unpack, packed["tables"]))}
    return Comparison(**packed | unpacked)


def pack_naming(naming: Naming) -> Json:
    return asdict(naming) | {"names": list(naming.names.items()), "colours": list(naming.colours.items())}


def unpack_naming(packed: Json) -> Naming:
    colours = {int(community): colour for community, colour in packed["colours"]}
    if not all(re.fullmatch("#[0-9a-fA-F]{6}", colour) for colour in colours.values()):
        raise TgalError("A community's colour is not one.")
    names = {int(community): str(name) for community, name in packed["names"]}
    reading = packed["reading"] and ReadingSettings(**packed["reading"])
    return Naming(int(packed["number"]), str(packed["title"]), names, colours, reading)
