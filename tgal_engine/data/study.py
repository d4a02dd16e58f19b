"""A study as it was read: its animals, their data, and what had to be left out."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tgal_engine.data.regions import LabelVolume, Regions
from tgal_engine.errors import FileError, TgalError
from tgal_engine.wording import some_of

CONTROL_NAMES = ("control", "controls", "saline", "vehicle", "sham")


@dataclass(frozen=True)
class Problem:
    """Why an animal was left out."""

    subject: str
    file: str
    cause: str

    @classmethod
    def of(cls, subject: str, error: FileError) -> "Problem":
        return cls(subject, error.path.as_posix(), error.cause)

    @property
    def message(self) -> str:
        return f"{self.file}: {self.cause}"

    def __str__(self) -> str:
        return f"{self.subject} was left out. {self.message}"


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    group: str
    files: tuple[str, ...]  # relative to the study table, so that a shared project gives no paths away
    data: np.ndarray  # volumes x N signals, or steps x N x N connectivity; NaN where missing
    from_scan: bool = False
    tr: float | None = None
    tr_source: str = ""
    injection: int | None = None  # volumes before the drug, or steps for connectivity
    truth: np.ndarray | None = None  # steps x N known communities, for evaluation only

    @property
    def has_signals(self) -> bool:
        return self.data.ndim == 2

    def file_of(self, step: int) -> str:
        return self.files[step if len(self.files) > 1 else 0]


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    subjects: tuple[Subject, ...]
    regions: Regions
    volume: LabelVolume | None = None
    simulated: bool = False
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def has_signals(self) -> bool:
        return self.subjects[0].has_signals


def control_group(groups: Iterable[str], named: str | None = None) -> str | None:
    """The group that is `named`; else the only one whose name says that it is the control, if there is one."""
    groups = list(dict.fromkeys(groups))
    found = [group for group in groups if group.casefold() in ([named.casefold()] if named else CONTROL_NAMES)]
    if named and not found:
        raise TgalError(f"No group is called '{named}'. The study has {some_of(groups)}.")
    return found[0] if len(found) == 1 else None
