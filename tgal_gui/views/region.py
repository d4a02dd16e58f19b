"""The selected region's community at each step."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidgetItem

from tgal_engine.palette import COLOURS, community_name
from tgal_gui.state import AppState, Change
from tgal_gui.views.card import Card
from tgal_gui.widgets.swatches import dot
from tgal_gui.widgets.tables import read_only_table

HEADINGS = ("Step", "Community", "Probability")


class RegionView(Card):
    follows = Change.SHOWN | Change.REGION

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "Region")
        self.table = read_only_table(HEADINGS)
        self.table.setToolTip("<p>For a group, the likeliest community and its mean probability over the animals.</p>")
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.setAutoScroll(False)
        self.table.cellClicked.connect(state.set_step)
        self.body.addWidget(self.table, 1)

    def redraw(self, changes: Change) -> None:
        state, row = self.state, self.state.region
        self.table.setRowCount(0 if row is None or state.consensus is None else state.steps)
        self.table.horizontalHeader().setVisible(self.table.rowCount() > 0)
        self.save_button.setEnabled(row is not None)
        if row is None or state.study is None:
            self.title.setText("Region")
            self.caption.setText(
                "Click a region in the brain, the matrix or the list to see its community at each step."
            )
            return
        region = state.study.regions[row]
        self.title.setText(region.name)
        lines = [" · ".join(filter(None, [f"Region {region.id}", region.system])), state.caption(step=False)]
        if state.consensus and state.result and state.scope:
            inferred = np.all(state.result.inferred[list(state.scope.subjects), :, row], axis=0).tolist()
            for step, (label, chance) in enumerate(zip(*(part[:, row] for part in state.consensus), strict=True)):
                community = QTableWidgetItem(dot(COLOURS[label]), str(label + 1))
                community.setToolTip(community_name(label))
                self.table.setItem(step, 0, QTableWidgetItem(f"{step + 1} {state.phase(step)}".strip()))
                self.table.setItem(step, 1, community)
                self.table.setItem(step, 2, QTableWidgetItem(f"{chance:.2f}{' *' * inferred[step]}"))
            self.table.selectRow(state.step)
            lines.append("* inferred: the region had no data" * any(inferred))
        else:
            lines.append("Train to see its community at each step.")
        self.caption.setText("\n".join(filter(None, lines)))
