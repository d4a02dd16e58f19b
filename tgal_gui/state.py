"""The open project and the one selection that every view shares."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from tgal_engine.data.evaluation import Evaluation
from tgal_engine.data.project import Networks, Project, Result
from tgal_engine.data.study import Study, Subject
from tgal_engine.palette import RGB, UNASSIGNED
from tgal_engine.quality.assessment import Quality
from tgal_engine.wording import count_of


class Change(Flag):
    STUDY = auto()
    NETWORKS = auto()
    RESULT = auto()
    EVALUATION = auto()
    SETTINGS = auto()
    FILE = auto()
    SCOPE = auto()
    STEP = auto()
    REGION = auto()
    PLAYING = auto()
    LOSSES = auto()
    OBSTACLE = auto()
    THEME = auto()
    QUALITY = auto()
    ANIMAL = auto()
    # Whatever alters the communities or the connectivity on show.
    SHOWN = STUDY | NETWORKS | RESULT | SCOPE | STEP


@dataclass(frozen=True)
class Scope:
    """The animal or the group on show."""

    title: str
    subjects: tuple[int, ...]  # positions in `Project.subjects`
    is_group: bool


def scopes_of(project: Project) -> list[Scope]:
    subjects = project.subjects
    groups: dict[str, list[int]] = {}
    for place, subject in enumerate(subjects):
        groups.setdefault(subject.group, []).append(place)
    pooled = [("All", list(range(len(subjects))))] if len(subjects) > 1 else []
    pooled = [*groups.items(), *pooled] if len(groups) > 1 else pooled
    return [Scope(f"{name} ({count_of(len(places), 'animal')})", tuple(places), True) for name, places in pooled] + [
        Scope(f"{s.name} ({s.group})" if len(groups) > 1 else s.name, (place,), False)
        for place, s in enumerate(subjects)
    ]


class AppState(QObject):
    """Signals only what has really changed."""

    changed = Signal(Change)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.path: Path | None = None  # where the project is saved
        self.scopes: list[Scope] = []
        self.scope: Scope | None = None
        self.step = 0
        self.region: int | None = None  # a row of the matrices, not an atlas id
        self.playing = False
        self.live_losses: list[Mapping[str, float]] | None = None  # while training
        self.obstacle = ""  # why the present settings give no networks
        self.animal = ""  # the one whose quality is on show; it may be excluded, and so be in no scope
        self.qualities: list[Quality] = []
        self._saved: Project | None = None
        self._consensus: tuple[np.ndarray, np.ndarray] | None = None
        self._matrices: dict[int, np.ndarray] = {}  # holds the present step only

    @property
    def study(self) -> Study | None:
        return self.project.study if self.project else None

    @property
    def networks(self) -> Networks | None:
        return self.project.networks if self.project else None

    @property
    def result(self) -> Result | None:
        return self.project.result if self.project else None

    @property
    def evaluation(self) -> Evaluation | None:
        return self.project.evaluation if self.project else None

    @property
    def subject(self) -> Subject | None:
        return next((own for own in self.study.subjects if own.name == self.animal), None) if self.study else None

    @property
    def steps(self) -> int:
        return self.networks.steps if self.networks else 0

    @property
    def unsaved(self) -> bool:
        """Whether there is a result or an evaluation that no file holds."""
        saved = (self._saved.result, self._saved.evaluation) if self._saved else (None, None)
        return any(own and own is not kept for own, kept in zip((self.result, self.evaluation), saved, strict=True))

    @property
    def consensus(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The scope's community and its probability, steps x N each."""
        if self._consensus is None and self.result and self.scope:
            self._consensus = self.result.consensus(self.scope.subjects)
        return self._consensus

    @property
    def labels(self) -> np.ndarray | None:
        """Each region's community at this step."""
        return self.consensus[0][self.step] if self.consensus else None

    def colours(self) -> np.ndarray:
        """N x 3 bytes: each region's colour at this step."""
        if (labels := self.labels) is not None:
            return RGB[labels]
        return np.full((len(self.study.regions) if self.study else 0, 3), UNASSIGNED, np.uint8)

    def matrix(self) -> np.ndarray | None:
        """The scope's mean connectivity at this step. Views share it, and must not write to it."""
        if self.step not in self._matrices and self.networks and self.scope:
            self._matrices = {self.step: self.networks.mean_matrix(self.scope.subjects, self.step)}
        return self._matrices.get(self.step)

    def phase(self, step: int) -> str:
        """'before' or 'after' the injection, or nothing if there was none."""
        before = self.networks.steps_before_injection if self.networks else None
        return "" if before is None else "before" if step < before else "after"

    def caption(self, scope: bool = True, step: bool = True) -> str:
        """Says what a view shows. It is part of every saved picture."""
        parts = ["Simulated"] if self.study and self.study.simulated else []
        if self.scope and scope:
            parts.append(self.scope.title)
        if self.scope and step:
            phase = self.phase(self.step)
            parts.append(f"step {self.step + 1}" + (f", {phase} injection" if phase else f" of {self.steps}"))
        return " · ".join(parts)

    def set_project(self, project: Project) -> None:
        old, change = self.project, Change(0)
        if old is None or old.study is not project.study:
            change |= Change.STUDY | Change.FILE | Change.REGION | Change.PLAYING | Change.OBSTACLE
            self.path = self._saved = self.region = self.scope = None
            self.step, self.playing, self.obstacle = 0, False, ""
            change |= Change.QUALITY | Change.ANIMAL
            self.qualities, names = [], [subject.name for subject in project.study.subjects]
            self.animal = self.animal if self.animal in names else names[0]
        if self.networks is not project.networks or Change.STUDY in change:
            change |= Change.NETWORKS | Change.SCOPE | Change.STEP
            self.scopes = scopes_of(project)
            # The largest group is usually the treated one, where there is most to see.
            groups = [scope for scope in self.scopes if scope.is_group][:-1] or self.scopes[:1]
            if self.scope not in self.scopes:
                self.scope = max(groups, key=lambda scope: len(scope.subjects), default=None)
            self.step = min(self.step, project.networks.steps - 1) if project.networks else 0
        if self.result is not project.result:
            change |= Change.RESULT | Change.FILE
        if self.evaluation is not project.evaluation:
            change |= Change.EVALUATION | Change.FILE
        settings = project.network_settings, project.model_settings, project.reading_settings
        if old is None or (old.network_settings, old.model_settings, old.reading_settings) != settings:
            change |= Change.SETTINGS
        self.project, self._consensus, self._matrices = project, None, {}
        if change:
            self.changed.emit(change)

    def mark_saved(self, project: Project, path: Path) -> None:
        self._saved, self.path = project, path
        self.changed.emit(Change.FILE)

    def set_scope(self, scope: Scope) -> None:
        self._consensus, self._matrices = None, {}
        self._set("scope", scope, Change.SCOPE)
        if self.project and not scope.is_group:
            self._set("animal", self.project.subjects[scope.subjects[0]].name, Change.ANIMAL)

    def set_animal(self, name: str) -> None:
        self._set("animal", name, Change.ANIMAL)

    def set_qualities(self, qualities: list[Quality]) -> None:
        self.qualities = qualities
        self.changed.emit(Change.QUALITY)

    def set_step(self, step: int) -> None:
        self._set("step", max(min(step, self.steps - 1), 0), Change.STEP)

    def set_region(self, row: int | None) -> None:
        # For a moment after a study opens, a click can come from a view that still shows the last one.
        if row is None or (self.study and row < len(self.study.regions)):
            self._set("region", row, Change.REGION)

    def set_playing(self, playing: bool) -> None:
        self._set("playing", playing and self.steps > 1, Change.PLAYING)

    def set_obstacle(self, message: str) -> None:
        self._set("obstacle", message, Change.OBSTACLE)

    def set_live_losses(self, losses: list[Mapping[str, float]] | None) -> None:
        self._set("live_losses", losses, Change.LOSSES)

    def add_losses(self, epoch: Mapping[str, float]) -> None:
        if self.live_losses is not None:
            self.live_losses.append(epoch)
            self.changed.emit(Change.LOSSES)

    def _set(self, name: str, value: object, change: Change) -> None:
        if getattr(self, name) != value:
            setattr(self, name, value)
            self.changed.emit(change)
