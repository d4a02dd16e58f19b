"""The table that lists a study's animals and their files."""

from dataclasses import dataclass
from pathlib import Path

from tgal_engine.data.study import Problem
from tgal_engine.errors import FileError
from tgal_engine.io.text_tables import MISSING, parse_integer, parse_number, read_records
from tgal_engine.limits import MAX_SUBJECTS
from tgal_engine.settings import TR_RANGE

COLUMNS = {
    "subject": ("subject", "subjectid", "animal", "rat", "participantid"),
    "group": ("group",),
    "file": ("file", "filename", "path"),
    "step": ("step",),
    "tr": ("tr", "repetitiontime"),
    "injection": ("injection",),
    "confounds": ("confounds",),
    "censor": ("censor",),
    "simulated": ("simulated",),
}
UNUSED_COLUMNS = ("confounds", "censor")
NO_GROUP = "ungrouped"
Records = list[tuple[int, dict[str, str]]]


@dataclass(frozen=True)
class Entry:
    """One animal: one file, or one for each step."""

    subject: str
    group: str
    files: tuple[Path, ...]
    titles: tuple[str, ...]
    steps: tuple[int, ...] | None
    tr: float | None
    injection: int | None


@dataclass(frozen=True)
class StudyTable:
    entries: tuple[Entry, ...]
    simulated: bool
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]


def read_study_table(path: Path) -> StudyTable:
    records = read_records(path, COLUMNS, ("subject", "file"))
    animals: dict[str, Records] = {}
    subjects: dict[str, str] = {}
    groups: dict[str, str] = {}
    for line, record in records:
        if not record["subject"]:
            raise FileError(path, f"line {line} names no subject.")
        # 'Control' and 'control' are one group, under the spelling that came first.
        record["group"] = groups.setdefault(record["group"].casefold(), record["group"])
        name = subjects.setdefault(record["subject"].casefold(), record["subject"])
        animals.setdefault(name, []).append((line, record))
    if len(animals) > MAX_SUBJECTS:
        raise FileError(path, f"it lists {len(animals):,} animals; the limit is {MAX_SUBJECTS:,}.")

    entries, problems = [], []
    for name, rows in animals.items():
        try:
            entries.append(_entry(path, name, rows))
        except FileError as error:
            problems.append(Problem.of(name, error))
    notes = tuple(
        f"The column '{column}' is not applied: signals are only detrended within each step."
        for column in UNUSED_COLUMNS
        if any(record[column].casefold() not in MISSING for _, record in records)
    )
    simulated = any(record["simulated"].casefold() in ("yes", "true", "1") for _, record in records)
    return StudyTable(tuple(entries), simulated, tuple(problems), notes)


def _entry(path: Path, name: str, rows: Records) -> Entry:
    def only(column: str) -> tuple[int, str]:
        """The value that all of an animal's rows agree on; it may be typed just once."""
        given = {record[column]: line for line, record in rows if record[column]}
        if len(given) > 1:
            raise FileError(path, f"the rows of {name} disagree on '{column}': {' and '.join(given)}.")
        return next(((line, cell) for cell, line in given.items()), (0, ""))

    files: dict[int | None, Path] = {}
    for line, record in rows:
        step = parse_integer(path, line, "step", record["step"])
        if not record["file"]:
            raise FileError(path, f"line {line} names no file.")
        if step in files or (step is None and len(rows) > 1):
            raise FileError(path, f"{name} is on several rows (line {line}), so each needs its own 'step'.")
        files[step] = path.parent / record["file"].replace("\\", "/")
    steps = None if None in files else tuple(sorted(step for step in files if step is not None))

    line, cell = only("tr")
    tr = parse_number(path, line, "tr", cell)
    if tr is not None and not TR_RANGE[0] <= tr <= TR_RANGE[1]:
        raise FileError(path, f"line {line}: a TR of {cell} cannot be in seconds.")
    line, cell = only("injection")
    injection = parse_integer(path, line, "injection", cell)
    if injection is not None and injection < 1:
        raise FileError(path, f"line {line}: 'injection' must be at least 1, or empty; not {cell}.")
    ordered = tuple(files[step] for step in steps or [None])
    titles = tuple(file_title(file, path.parent) for file in ordered)
    return Entry(name, only("group")[1] or NO_GROUP, ordered, titles, steps, tr, injection)


def file_title(file: Path, folder: Path) -> str:
    """A file as a project may name it: relative to the study's folder, and never with an absolute path."""
    inside = file.is_relative_to(folder) and file.is_absolute() == folder.is_absolute()
    return file.relative_to(folder).as_posix() if inside else file.name
