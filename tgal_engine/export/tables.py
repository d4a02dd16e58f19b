"""Communities and region signals as tab-separated tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from tgal_engine.data.project import Project
from tgal_engine.data.regions import Regions
from tgal_engine.data.study import Study, Subject
from tgal_engine.io.files import writing
from tgal_engine.io.text_tables import as_text, write_rows
from tgal_engine.progress import Progress, Report, silent

COMMUNITY_COLUMNS = "subject group step region name community probability inferred"
SIGNIFICANT_DIGITS = 10
# What some file system forbids, a leading dot, and the first letter of Windows's device names.
UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*%]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE)


def file_stem(name: str) -> str:
    """A name that is safe as a file's on every system, and that no other name maps to."""
    return UNSAFE_IN_NAMES.sub(lambda match: f"%{ord(match[0]):02X}", name)


def write_marked(path: Path, columns: str, rows: Iterable[Sequence[object]], study: Study) -> None:
    """With the column `simulated` for a simulated study."""
    mark = ("yes",) * study.simulated
    write_rows(path, (*columns.split(), *("simulated",) * study.simulated), ((*row, *mark) for row in rows))


def write_communities(path: Path, project: Project) -> None:
    result = project.result
    assert result is not None
    regions = [(region.id, as_text(region.name)) for region in project.study.regions]

    def rows() -> Iterator[tuple[object, ...]]:
        for subject, probabilities, inferred in zip(
            project.subjects, result.probabilities, result.inferred, strict=True
        ):
            animal = as_text(subject.name), as_text(subject.group)
            for step, (chances, guessed) in enumerate(zip(probabilities, inferred, strict=True), 1):
                cells = zip(
                    regions, chances.argmax(-1).tolist(), chances.max(-1).tolist(), guessed.tolist(), strict=True
                )
                for region, label, chance, missing in cells:
                    yield (*animal, step, *region, label + 1, f"{chance:.4f}", int(missing))

    write_marked(path, COMMUNITY_COLUMNS, rows(), project.study)


def write_signals(path: Path, signals: np.ndarray, regions: Regions) -> None:
    with writing(path) as file:
        file.write("\t".join(map(str, regions.ids)).encode() + b"\n")
        line = "\t".join([f"%.{SIGNIFICANT_DIGITS}g"] * len(regions)) + "\n"
        file.writelines((line % tuple(volume.tolist())).encode() for volume in signals)


def series_files(folder: Path, study: Study) -> dict[Path, Subject]:
    """`folder/SUBJECT.tsv` for each animal that was read from a scan."""
    return {folder / f"{file_stem(subject.name)}.tsv": subject for subject in study.subjects if subject.from_scan}


def write_series(folder: Path, study: Study, report: Report = silent) -> None:
    scanned = series_files(folder, study)
    for done, (path, subject) in enumerate(scanned.items()):
        report(Progress("Writing region signals", done, len(scanned)))
        write_signals(path, subject.data, study.regions)
