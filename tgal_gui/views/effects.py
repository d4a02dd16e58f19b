"""A comparison's effects, painted on the brain, the slices and the network."""

import numpy as np

from tgal_engine.data.comparison import BRAIN, COMMUNITIES, NETWORKS, REGIONS, SYSTEMS, TITLES, Table
from tgal_engine.palette import SIGNED_SCALE, UNASSIGNED, on_scale
from tgal_gui.selection import Change
from tgal_gui.state import AppState
from tgal_gui.views.brain import BrainView
from tgal_gui.views.nodes import MAX_EDGES, NO_EDGES, NetworkView
from tgal_gui.views.panel_view import PanelView
from tgal_gui.views.sections import SectionsView
from tgal_gui.widgets.panel_canvas import Panel, Rows
from tgal_gui.widgets.swatches import Entry

FOLLOWED = Change.STUDY | Change.NETWORKS | Change.COMPARISON | Change.FINDING | Change.REGION


def _by_region(state: AppState, table: Table) -> tuple[np.ndarray, np.ndarray | None]:
    """Each region's effect, or NaN, and for networks their edges."""
    assert state.study is not None
    regions, painted = state.study.regions, table.found | state.finding.every_effect
    effects = np.where(painted, table.figures["effect"], np.nan)
    if table.edges is not None:
        edges = table.edges[painted[table.edges[:, 0].astype(int)]]
        edges = edges[np.argsort(-np.abs(edges[:, 3]))]
        ends = edges[:, 1:3].astype(int)
        sums = np.bincount(ends.ravel(), edges[:, 3].repeat(2), len(regions))
        return np.where(np.isin(np.arange(len(regions)), ends), sums, np.nan), ends[:MAX_EDGES]
    if table.scale == REGIONS:
        return effects, None
    if table.scale == COMMUNITIES and state.result:
        return effects[state.result.probabilities[:, -1].mean(0)[:, : len(effects)].argmax(-1)], None
    by_name = dict(zip(table.names, effects, strict=True)) if table.scale == SYSTEMS else {}
    return np.array([by_name.get(own.system, by_name.get(f"Within {own.system}", np.nan)) for own in regions]), None


def effect_panel(state: AppState) -> tuple[Panel, list[Entry]]:
    table, count = state.table, len(state.study.regions) if state.study else 0
    effects, edges = _by_region(state, table) if table else (np.full(count, np.nan), None)
    if table is None or np.isnan(effects).all():
        hint = "There is no finding to paint." if table else "Compare to paint the effects."
        hint = "These measures belong to no one region." if table and table.scale == BRAIN else hint
        return Panel("", np.full((count, 3), UNASSIGNED, np.uint8), summary=state.summary, edges=NO_EDGES), [
            (None, hint)
        ]
    reach, painted = max(float(np.nanmax(np.abs(effects))), 1e-6), ~np.isnan(effects)
    colours = on_scale(effects, -reach, reach, SIGNED_SCALE)
    panel = Panel(
        "",
        colours,
        None if painted.all() else painted,
        summary=state.summary,
        edges=NO_EDGES if edges is None else edges,
    )
    title = "Sum of the edges' effects" if table.scale == NETWORKS else "Effect"
    which = "significant or not" if state.finding.every_effect else "significant only"
    return panel, [(None, f"{title}   {-reach:.2g}"), ("signed", f"{reach:+.2g}"), (None, which)]


def _dressed(view: PanelView | SectionsView) -> Panel:
    (panel, legend), table = effect_panel(view.state), view.state.table
    view.legend.set_entries(legend)
    view.set_study_caption(TITLES[table.measure] if table else "")
    return panel


# These share no base of their own: under two Qt bases, PySide connects signals to the wrong slots.
class EffectBrain(BrainView):
    follows = FOLLOWED

    def panels(self) -> tuple[list[Panel], Rows]:
        return [_dressed(self)], self.state.selected


class EffectNetwork(NetworkView):
    follows = FOLLOWED

    def panels(self) -> tuple[list[Panel], Rows]:
        return [_dressed(self)], self.state.selected


class EffectSlices(SectionsView):
    follows = FOLLOWED

    def panel(self) -> Panel:
        return _dressed(self)
