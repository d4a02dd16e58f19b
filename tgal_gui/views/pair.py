"""The connection between two regions over time, in every animal."""

import numpy as np

from tgal_engine.palette import GROUP_COLOURS
from tgal_gui.selection import Change
from tgal_gui.state import AppState
from tgal_gui.theme import current_theme
from tgal_gui.views.card import Card
from tgal_gui.widgets.lines import Curve, Lines
from tgal_gui.widgets.swatches import Entry, Legend

MAX_THIN_LINES = 60


class PairView(Card):
    follows = Change.NETWORKS | Change.SCOPE | Change.STEP | Change.PAIR

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "Pair")

    def build(self) -> None:
        self.lines, self.legend = Lines(), Legend()
        self.lines.clicked.connect(self.state.set_step)
        self.body.addWidget(self.lines, 1)
        self.body.addWidget(self.legend)

    def redraw(self, changes: Change) -> None:
        state, networks, scope = self.state, self.state.networks, self.state.scope
        self.lines.set_time(state.steps, state.step, state.before)
        self.legend.setVisible(state.pair is not None)
        if not (state.pair and networks and state.study and scope):
            self.lines.show_message("Click a cell of the matrix to see that pair of regions over time.")
            self.set_study_caption()
            return
        values = np.ma.masked_invalid(networks.matrices[:, :, state.pair[0], state.pair[1]])
        thin, thick, key = [], [], list[Entry]()
        for place, group in enumerate(state.groups):
            colour, own = GROUP_COLOURS[place % len(GROUP_COLOURS)], values[list(group.subjects)]
            thin += [Curve(animal, colour, 1, 0.25) for animal in own.filled(np.nan)] * (len(values) <= MAX_THIN_LINES)
            thick.append(Curve(own.mean(0).filled(np.nan), colour, 2.5))
            key.append((colour, group.title))
        if not scope.is_group and len(values) > 1:
            thick.append(Curve(values[scope.subjects[0]].filled(np.nan), current_theme().ink))
            key.append((current_theme().ink, scope.name))
        self.lines.show_curves([*thin, *thick])
        self.legend.set_entries([*key, (None, "Thin lines are animals; thick ones, means." if thin else "Means.")])
        first, second = (state.study.regions[row].name for row in state.pair)
        self.set_study_caption(f"{networks.measure_title} of {first} and {second}")
