"""Makes every animal's columns the same regions in the same order, and ties them to the atlas."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tgal_engine.data.regions import Atlas, Region, Regions
from tgal_engine.data.study import Problem, Subject
from tgal_engine.errors import FileError
from tgal_engine.io.study_table import Entry
from tgal_engine.pipeline.refusals import most_common
from tgal_engine.wording import count_of, some_of

Names = tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class Loaded:
    """An animal whose columns are still in its own file's order."""

    entry: Entry
    subject: Subject
    names: Names
    transposed: bool = False


def keep_majority(loaded: list[Loaded], atlas: Atlas | None) -> tuple[list[Loaded], list[Problem]]:
    """Refuses animals unlike the rest in kind, regions or steps, and gives the others one column order."""
    problems: list[Problem] = []

    def refuse(item: Loaded, error: FileError) -> None:
        problems.append(Problem.of(item.subject.name, error))

    def agree_on(describe: Callable[[Loaded], str], tie_break: Hashable = None) -> None:
        nonlocal loaded
        found = [describe(item) for item in loaded]
        usual = most_common(sorted(found, key=lambda value: value != tie_break))
        for item, own in zip(loaded, found, strict=True):
            if own != usual:
                refuse(item, FileError(item.entry.files[0], f"it has {own}, but the other animals have {usual}."))
        loaded = [item for item, own in zip(loaded, found, strict=True) if own == usual]

    if not loaded:
        return [], []
    agree_on(lambda item: "region signals" if item.subject.has_signals else "connectivity matrices")
    agree_on(lambda item: f"{item.subject.data.shape[-1]} regions", atlas and f"{len(atlas.regions)} regions")
    if not loaded[0].subject.has_signals:
        agree_on(_steps_of)

    headers = [item.names for item in loaded if item.names]
    names = most_common(headers) if headers else None
    kept = []
    for item in loaded:
        try:
            data = in_order_of(names, item.names, item.subject.data, item.entry.files[0])
            kept.append(replace(item, names=names, subject=replace(item.subject, data=data)))
        except FileError as error:
            refuse(item, error)
    return kept, problems


def _steps_of(item: Loaded) -> str:
    count, steps = len(item.subject.data), item.entry.steps
    irregular = steps and len(steps) == count and steps != tuple(range(1, count + 1))
    return count_of(count, "step") + (f" ({', '.join(map(str, steps or ()))})" if irregular else "")


def in_order_of(wanted: Names, own: Names, data: np.ndarray, file: Path) -> np.ndarray:
    """Reorders `data` from its own header to the wanted one. A file with no header is taken as it is."""
    if wanted is None or own is None:
        return data
    keys, own_keys = [name.casefold() for name in wanted], [name.casefold() for name in own]
    if keys == own_keys:
        return data
    if unknown := [name for name, key in zip(own, own_keys, strict=True) if key not in keys]:
        raise FileError(file, f"it has regions that the other files lack: {some_of(unknown)}.")
    if len(set(own_keys)) < len(own_keys):
        raise FileError(file, "its regions differ in order from the other files', and repeated names hide how.")
    return _take(data, np.array([own_keys.index(key) for key in keys]))


def _take(data: np.ndarray, order: np.ndarray) -> np.ndarray:
    if np.array_equal(order, np.arange(len(order))):
        return data
    return data[:, order] if data.ndim == 2 else data[:, order][:, :, order]


def match_regions(
    loaded: list[Loaded], atlas: Atlas | None, atlas_file: Path | None
) -> tuple[Regions, tuple[Subject, ...]]:
    """The study's regions, and its animals with their columns in that order."""
    names, count = loaded[0].names, loaded[0].subject.data.shape[-1]
    if atlas is None:
        titles = [f"Region {name}" if name.isdigit() else name for name in names or [""] * count]
        regions = Regions(Region(number, title or f"Region {number}") for number, title in enumerate(titles, 1))
        return regions, tuple(item.subject for item in loaded)
    rows = _atlas_rows(names, atlas.regions)
    if rows is None:
        if count != len(atlas.regions):
            cause = f"it has {count} regions, but the atlas {atlas_file} has {len(atlas.regions)}"
            raise FileError(loaded[0].entry.files[0], f"{cause}. Head each column with its atlas label.")
        rows = np.arange(count)
    subjects = tuple(replace(item.subject, data=_take(item.subject.data, np.argsort(rows))) for item in loaded)
    return Regions(atlas.regions[row] for row in rows), subjects


def _atlas_rows(names: Names, regions: Regions) -> np.ndarray | None:
    """Where a header gives atlas labels or atlas names, the region of each column."""
    if names is None:
        return None
    for keys in ([str(region.id) for region in regions], [region.name.casefold() for region in regions]):
        row_of = {key: row for row, key in enumerate(keys)}
        rows = [row_of.get(name.casefold(), -1) for name in names]
        if -1 not in rows and len(set(rows)) == len(rows):
            return np.array(rows)
    return None
