"""Reads a study table and everything that it lists. A bad file costs only its own animal."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from tgal_engine.data.regions import Atlas, Regions
from tgal_engine.data.study import Problem, Study, Subject
from tgal_engine.errors import FileError, TgalError
from tgal_engine.io.atlases import read_atlas
from tgal_engine.io.images import is_image, open_image
from tgal_engine.io.recordings import read_recording
from tgal_engine.io.scans import extract_signals
from tgal_engine.io.study_table import Entry, file_title, read_study_table
from tgal_engine.io.truth import with_truth
from tgal_engine.limits import MIN_REGIONS
from tgal_engine.pipeline.matching import Loaded, in_order_of, keep_majority, match_regions
from tgal_engine.pipeline.refusals import none_left
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.wording import count_of, some_of

MAX_READERS = 4
PathName = str | os.PathLike[str]


class AtlasNeeded(TgalError):  # noqa: N818 - named for what the caller should do
    """The study lists scans, and no label image was given or found beside it."""


def load_study(
    table: PathName, atlas: PathName | None = None, labels: PathName | None = None, report: Report = silent
) -> Study:
    """Without `atlas`, an `atlas.nii.gz` and `atlas.tsv` beside the table are used."""
    path = Path(table)
    listing = read_study_table(path)
    image, names = _atlas_files(path, atlas, labels)
    has_scans = any(is_image(entry.files[0]) for entry in listing.entries)
    if has_scans and image is None:
        raise AtlasNeeded(f"{path}: it lists scans, so it needs an atlas: an image of region labels (--atlas).")
    known = read_atlas(image, names, report)

    # Only scans gain from threads: unpacking them releases the interpreter lock, and parsing text does not.
    readers = min(os.cpu_count() or 1, MAX_READERS) if has_scans else 1
    outcomes = _read_all(listing.entries, known, readers, report)
    loaded, odd = keep_majority([outcome for outcome in outcomes if isinstance(outcome, Loaded)], known)
    problems = (*listing.problems, *(outcome for outcome in outcomes if isinstance(outcome, Problem)), *odd)
    if not loaded:
        raise none_left(problems)
    problems = tuple(replace(problem, file=file_title(Path(problem.file), path.parent)) for problem in problems)
    regions, subjects = match_regions(loaded, known, image or names)

    notes = list(listing.notes)
    if turned := [item.subject.name for item in loaded if item.transposed]:
        notes.append(f"Each row was read as a region, and each column as a volume, for {some_of(turned)}.")
    volume = known.volume if known else None
    if has_scans and volume and volume.schematic and not listing.simulated:
        notes.append("The atlas is the example's schematic one. It is not accurate enough for real scans.")
    name = path.stem if path.stem.casefold() != "study" else path.resolve().parent.name
    study = Study(name, subjects, regions, volume, listing.simulated, problems, tuple(notes))
    study = _without_unreached_regions(study, path) if has_scans else study
    return _with_planted_truth(study, path.with_name("truth.tsv"))


def _with_planted_truth(study: Study, path: Path) -> Study:
    if not (study.simulated and path.is_file()):
        return study
    try:
        return with_truth(study, path)
    except FileError as error:
        return replace(study, notes=(*study.notes, f"{path.name} was not used: {error.cause}"))


def _atlas_files(table: Path, atlas: PathName | None, labels: PathName | None) -> tuple[Path | None, Path | None]:
    def first_file(*candidates: Path) -> Path | None:
        return next((candidate for candidate in candidates if candidate.is_file()), None)

    image = Path(atlas) if atlas else first_file(table.with_name("atlas.nii.gz"), table.with_name("atlas.nii"))
    stem = image.with_name(Path(image.name.removesuffix(".gz")).stem) if image else table.with_name("atlas")
    return image, Path(labels) if labels else first_file(*(Path(f"{stem}{end}") for end in (".tsv", ".csv", ".label")))


def _read_all(entries: tuple[Entry, ...], atlas: Atlas | None, readers: int, report: Report) -> list[Loaded | Problem]:
    shares = np.zeros(len(entries))

    def read(place: int) -> Loaded | Problem:
        def advanced(share: float) -> None:
            shares[place] = share
            report(Progress("Reading the animals", float(shares.sum()), len(entries)))

        entry = entries[place]
        try:
            advanced(0)
            return _read_scan(entry, atlas, advanced) if is_image(entry.files[0]) else _read_tables(entry)
        except FileError as error:
            return Problem.of(entry.subject, error)
        finally:
            shares[place] = 1

    with ThreadPoolExecutor(readers) as pool:
        return list(pool.map(read, range(len(entries))))


def _subject(entry: Entry, data: np.ndarray) -> Subject:
    source = "study table" if entry.tr else ""
    return Subject(
        entry.subject, entry.group, entry.titles, data, tr=entry.tr, tr_source=source, injection=entry.injection
    )


def _read_scan(entry: Entry, atlas: Atlas | None, advanced: Callable[[float], None]) -> Loaded:
    assert atlas is not None
    assert atlas.volume is not None
    if len(entry.files) > 1:
        raise FileError(entry.files[0], "a scan is a whole run. Only connectivity matrices are listed step by step.")
    scan = open_image(entry.files[0])
    subject = replace(_subject(entry, extract_signals(scan, atlas.regions, atlas.volume, advanced)), from_scan=True)
    if subject.tr is None:
        tr, source = scan.repetition_time()
        subject = replace(subject, tr=tr, tr_source=source)
    return Loaded(entry, subject, tuple(str(region.id) for region in atlas.regions))


def _read_tables(entry: Entry) -> Loaded:
    by_step = len(entry.files) > 1
    first, *others = (read_recording(file, must_be_matrix=by_step) for file in entry.files)
    parts = []
    for file, recording in zip(entry.files, (first, *others), strict=True):
        if by_step and len(recording.data) > 1:
            raise FileError(file, f"it holds {len(recording.data)} matrices, but a row with a 'step' takes one.")
        if recording.regions != first.regions:
            raise FileError(file, f"it has {recording.regions} regions, but {entry.files[0].name} has {first.regions}.")
        parts.append(in_order_of(first.names, recording.names, recording.data, file))
    return Loaded(entry, _subject(entry, np.concatenate(parts)), first.names, first.transposed)


def _without_unreached_regions(study: Study, table: Path) -> Study:
    """One region set for the study: the atlas regions that have signal in any animal."""
    signals = [np.nan_to_num(subject.data) for subject in study.subjects if subject.has_signals]
    reached = np.any([signal.any(0) for signal in signals], axis=0)
    if not signals or reached.all():
        return study
    if reached.sum() < MIN_REGIONS:
        raise FileError(table, f"its scans reach only {count_of(int(reached.sum()), 'region')} of the atlas.")
    lost = [region.name for region, kept in zip(study.regions, reached, strict=True) if not kept]
    note = f"Left out, because no scan has a voxel with signal in them: {'; '.join(lost)}."
    return replace(
        study,
        regions=Regions(region for region, kept in zip(study.regions, reached, strict=True) if kept),
        subjects=tuple(replace(subject, data=subject.data[:, reached]) for subject in study.subjects),
        notes=(*study.notes, note),
    )
