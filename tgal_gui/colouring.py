"""The one palette: what colour each region has in any view, and which brains stand side by side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tgal_engine.data.project import Naming
from tgal_engine.dynamics.summary import REGIONAL, Summary
from tgal_engine.palette import GROUP_COLOURS, UNASSIGNED, as_bytes, on_scale
from tgal_gui.selection import ALL_STEPS, Scope, scopes_of
from tgal_gui.state import AppState
from tgal_gui.theme import current_theme, rgb
from tgal_gui.widgets.panel_canvas import Panel
from tgal_gui.widgets.swatches import Entry

LARGEST = 3
MAX_PANELS = 12


def hidden_communities(state: AppState, summary: Summary, step: int) -> np.ndarray:
    """True for each. The largest are those of that very step, as in the paper."""
    hidden = np.isin(np.arange(summary.result.count), list(state.look.hidden) if summary.result is state.result else [])
    if state.look.largest_only:
        hidden[np.argsort(-summary.sizes(step), kind="stable")[LARGEST:]] = True
    return hidden


def community_colours(state: AppState, step: int | None = None, naming: Naming | None = None) -> np.ndarray:
    """Communities x 3 bytes. Given a step, those that are hidden at it are faint."""
    assert state.project is not None
    count = len(state.proposed) if naming is None else max(run.result.count for run in state.project.runs)
    colours = as_bytes(map((naming or state.project.naming).colour_of, range(count))).copy()
    if step is not None and state.story:
        colours[hidden_communities(state, state.story, step)] = rgb(current_theme().line)
    return colours


def region_colours(state: AppState) -> np.ndarray:
    """N x 3 bytes: each region's community at this step."""
    if (labels := state.labels) is not None:
        return community_colours(state, state.step)[labels]
    return np.full((len(state.study.regions) if state.study else 0, 3), UNASSIGNED, np.uint8)


def group_colour(state: AppState, name: str) -> str:
    names = [group.name for group in state.groups]
    return GROUP_COLOURS[names.index(name) % len(GROUP_COLOURS) if name in names else 0]


def _sources(state: AppState) -> list[tuple[str, Summary, int, Naming]]:
    """Each panel's title, what it shows, its step, and whose colours it has."""
    project, scope, summary, beside = state.project, state.scope, state.summary, state.look.beside
    assert project is not None
    assert scope is not None
    assert summary is not None
    if beside == ALL_STEPS:
        first = state.step // MAX_PANELS * MAX_PANELS
        steps = range(first, min(first + MAX_PANELS, state.steps))
        return [(state.step_title(step).capitalize(), summary, step, project.naming) for step in steps]
    if isinstance(beside, Scope):
        pair = sorted([scope, beside], key=state.scopes.index)
        return [(own.title, state.summary_of(own), state.step, project.naming) for own in pair]
    if isinstance(beside, int):
        other = project.showing(beside)
        assert other.networks is not None
        scopes = scopes_of(other)
        same = next((own for own in scopes if own.name == scope.name), scopes[0])
        step = min(state.step * other.networks.steps // state.steps, other.networks.steps - 1)
        title = other.naming.shown_title + f", {same.name}" * (same.name != scope.name)
        title += f", step {step + 1} of {other.networks.steps}" * (other.networks.steps != state.steps)
        theirs = title, state.summarise(other.networks, other.result, same.subjects), step, other.naming
        return [(project.naming.shown_title, summary, state.step, project.naming), theirs]
    return [("", summary, state.step, project.naming)]


def panels_of(state: AppState, alone: bool = False) -> tuple[list[Panel], list[Entry]]:
    """The brains to draw, and their legend."""
    summary, measure = state.summary, REGIONAL.get(state.look.colour_by)
    if summary is None or state.result is None or state.project is None:
        hint: list[Entry] = [(None, "Train to colour the communities.")]
        return [Panel("", region_colours(state), summary=summary, step=state.step)], hint
    sources = [("", summary, state.step, state.project.naming)] if alone else _sources(state)
    panels = []
    for title, own, step, naming in sources:
        labels, hidden = own.labels[step], hidden_communities(state, own, step)
        shown = ~hidden[labels]
        switched = np.flatnonzero(own.switched(step) & shown & state.look.mark_switches)
        colours = community_colours(state, naming=naming)[labels]
        present = state.look.beside == ALL_STEPS and step == state.step and not alone
        panels.append(
            Panel(title, colours, None if shown.all() else shown, tuple(switched.tolist()), own, step, present)
        )
    marked: list[Entry] = [("ring", "just switched")] * (state.look.mark_switches and state.steps > 1)
    if measure is None:
        return panels, _community_legend(state, panels) + marked
    values = [own.regional(state.look.colour_by, step) for _, own, step, _ in sources]
    known = np.array(values)[np.isfinite(values)]
    if not known.size:
        return [replace(panel, colours=np.full_like(panel.colours, UNASSIGNED)) for panel in panels], [
            (None, f"{measure.title} is not defined for this study.")
        ]
    low, high = measure.scale or _steady_range(state, known)
    panels = [replace(panel, colours=on_scale(own, low, high)) for panel, own in zip(panels, values, strict=True)]
    return panels, [(None, f"{measure.title}   {low:.2g}"), ("scale", f"{high:.2g}"), *marked]


def _steady_range(state: AppState, values: np.ndarray) -> tuple[float, float]:
    """Rounded outwards, so that it seldom moves from step to step."""
    low = np.floor(values.min() * 20) / 20 if state.look.colour_by == "strength" else 0
    return float(low), float(max(np.ceil(values.max() * 20) / 20, low + 0.05))


def _community_legend(state: AppState, panels: Sequence[Panel]) -> list[Entry]:
    assert state.project is not None
    own = [panel for panel in panels if panel.summary and panel.summary.result is state.result]
    shown = {
        label for panel in own if panel.summary for label in panel.summary.labels[panel.step][panel.visible].tolist()
    }
    entries = [(state.project.naming.colour_of(label), str(label + 1)) for label in sorted(shown)]
    return [(None, "Community" if entries else "Every community is hidden."), *entries]


def describe_region(state: AppState, row: int | None, panel: Panel | None = None) -> str:
    """For a hover: its name, and its community in that panel or at this step."""
    if row is None or state.study is None or row >= len(state.study.regions):
        return ""
    lines = [state.study.regions[row].name]
    summary, step = (panel.summary, panel.step) if panel else (state.summary, state.step)
    if summary and state.result:
        label = int(summary.labels[step, row])
        name = state.name_of(label) if summary.result is state.result else f"Community {label + 1}"
        lines.append(f"{name}, probability {summary.certainty[step, row]:.2f}")
        if (measure := REGIONAL.get(state.look.colour_by)) and state.look.colour_by != "certainty":
            lines.append(f"{measure.title} {summary.regional(state.look.colour_by, step)[row]:.2f}")
    return "\n".join(lines)
