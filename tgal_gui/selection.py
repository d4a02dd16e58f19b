"""What is on show, and how it is drawn: the plain values that the state holds."""

from dataclasses import dataclass
from enum import Flag, auto

from tgal_engine.data.project import Project
from tgal_engine.wording import count_of


class Change(Flag):
    STUDY = auto()
    NETWORKS = auto()
    RESULT = auto()
    EVALUATION = auto()
    COMPARISON = auto()
    FINDING = auto()
    SETTINGS = auto()
    NAMING = auto()
    RUNS = auto()
    FILE = auto()
    HISTORY = auto()
    SCOPE = auto()
    STEP = auto()
    REGION = auto()
    COMMUNITY = auto()
    PAIR = auto()
    LOOK = auto()
    PLAYING = auto()
    LOSSES = auto()
    OBSTACLE = auto()
    THEME = auto()
    QUALITY = auto()
    ANIMAL = auto()
    # Whatever alters the communities over all steps, or their colours.
    STORY = STUDY | NETWORKS | RESULT | SCOPE | NAMING | LOOK
    SHOWN = STORY | STEP


@dataclass(frozen=True)
class Scope:
    """The animal or the group on show."""

    title: str
    name: str
    subjects: tuple[int, ...]  # positions in `Project.subjects`
    is_group: bool


def scopes_of(project: Project) -> list[Scope]:
    """Each group, then all animals together, then each animal."""
    subjects = project.subjects
    groups: dict[str, list[int]] = {}
    for place, subject in enumerate(subjects):
        groups.setdefault(subject.group, []).append(place)
    pooled = [("All", list(range(len(subjects))))] if len(subjects) > 1 else []
    pooled = [*groups.items(), *pooled] if len(groups) > 1 else pooled
    return [Scope(f"{name} ({count_of(len(own), 'animal')})", name, tuple(own), True) for name, own in pooled] + [
        Scope(f"{s.name} ({s.group})" if len(groups) > 1 else s.name, s.name, (place,), False)
        for place, s in enumerate(subjects)
    ]


ALL_STEPS = "steps"


@dataclass(frozen=True)
class Finding:
    """The part of a comparison that is on show."""

    table: int = 0
    item: int | None = None  # `None` is the first in rank
    every_effect: bool = False  # paint those that are not significant too


@dataclass(frozen=True)
class Look:
    colour_by: str = ""  # a regional measure; nothing for the community
    hidden: frozenset[int] = frozenset()
    largest_only: bool = False
    mark_switches: bool = True
    beside: Scope | int | str | None = None  # another animal or group, another run's number, or ALL_STEPS
