"""The connectivity matrix, sorted by community or by anatomy."""

from itertools import groupby
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QComboBox, QGraphicsPathItem

from tgal_engine.data.project import Networks
from tgal_engine.settings import MEASURES
from tgal_gui.state import AppState, Change
from tgal_gui.theme import current_theme
from tgal_gui.views.card import Card
from tgal_gui.widgets.plots import new_plot, restyle
from tgal_gui.widgets.text import show_hover

BY_COMMUNITY, BY_ANATOMY = "By community", "By anatomy"
STRIP = 0.03  # the width of the community colours along the edges, as a share of the matrix's
NAME_WIDTH = 96
SAMPLED_VALUES = 20_000
UNSIGNED_COLOURS, SIGNED_COLOURS = (pyqtgraph.colormap.get(name) for name in ("viridis", "CET-D1"))


def colour_range(networks: Networks) -> tuple[float, float]:
    """One scale for every animal and step, so that a change of colour is a change of value."""
    rng, (subjects, steps, regions, _) = np.random.default_rng(0), networks.matrices.shape
    subject, step, row, offset = (rng.integers(n, size=SAMPLED_VALUES) for n in (subjects, steps, regions, regions - 1))
    values = networks.matrices[subject, step, row, (row + 1 + offset) % regions]
    high = float(np.nanquantile(np.abs(values), 0.99))
    return (-high if np.nanmin(values) < 0 else float(np.nanquantile(values, 0.05))), high


class MatrixView(Card):
    follows = Change.SHOWN | Change.REGION

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "Connectivity")
        self.sorting = QComboBox()
        self.sorting.setToolTip("The order of the rows. Scroll on the matrix to zoom, and double-click to reset")
        self.sorting.addItems([BY_COMMUNITY, BY_ANATOMY])
        self.sorting.activated.connect(lambda: self.catch_up(Change.STEP))
        self.add_control(self.sorting)
        self.order = np.empty(0, int)  # the region's row at each place along an axis
        self._values = np.empty((0, 0))
        self._blocks: list[tuple[str, int, int]] = []

        self.plot = new_plot()
        self._box = self.plot.getViewBox()
        self._box.setAspectLocked()
        self._box.invertY()
        self.image, self._left, self._bottom = (pyqtgraph.ImageItem(axisOrder="row-major") for _ in range(3))
        self._outlines, self._cross = QGraphicsPathItem(), QGraphicsPathItem()
        for item in (self.image, self._left, self._bottom, self._outlines, self._cross):
            self.plot.addItem(item)
        self._bar = pyqtgraph.ColorBarItem(width=12, interactive=False, colorMapMenu=False)
        self._bar.setImageItem(self.image, insert_in=self.plot.getPlotItem())
        self._bar.axis.setWidth(36)
        self.plot.getPlotItem().layout.setContentsMargins(0, 8, 0, 8)
        self.plot.hideAxis("bottom")
        # Labels change the axis's width, which pyqtgraph ignores in the middle of a layout.
        relabel = QTimer(self, singleShot=True)
        relabel.timeout.connect(self._label_rows)
        for signal in (self._box.sigRangeChanged, self._box.sigResized):
            signal.connect(lambda: relabel.start())
        self.plot.scene().sigMouseMoved.connect(self._hover)
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.body.addWidget(self.plot, 1)

    def redraw(self, changes: Change) -> None:
        state = self.state
        if Change.THEME in changes:
            restyle(self.plot, 1, self._bar.axis, self._bar.getAxis("left"))
            self.plot.getAxis("left").setPen(None)
        self.plot.getPlotItem().setVisible(state.networks is not None)
        if state.networks is None:
            self.order = np.empty(0, int)
            self.sorting.setEnabled(False)
            self.caption.setText("No networks yet")
            return
        if Change.RESULT in changes or Change.STUDY in changes:
            self.sorting.setCurrentText(BY_COMMUNITY if state.result else BY_ANATOMY)
            self.sorting.setEnabled(state.result is not None)
        if changes & Change.SHOWN:
            self._draw_matrix()
        if Change.NETWORKS in changes:
            self._set_scale(state.networks)
            self._show_whole()
        self._mark_selection()
        self.set_line_scale(self.devicePixelRatioF())
        self.caption.setText(state.caption())

    def set_line_scale(self, scale: float) -> None:
        self._outlines.setPen(pyqtgraph.mkPen("#202830" if self._bar.levels()[0] < 0 else "#ffffff", width=scale))
        self._cross.setPen(pyqtgraph.mkPen("#ff4f9a", width=scale))

    def _set_scale(self, networks: Networks) -> None:
        low, high = colour_range(networks)
        self._bar.setColorMap(SIGNED_COLOURS if low < 0 else UNSIGNED_COLOURS)
        self._bar.setLevels((low, high))
        measure = MEASURES[networks.settings.measure] if networks.layouts else "Connectivity"
        floor = f" (noise: {networks.noise_floor:.2f})" if networks.noise_floor else ""
        self._bar.getAxis("left").setLabel(measure + floor, color=current_theme().muted)

    def _show_whole(self) -> None:
        size = len(self.order)
        self._box.setRange(
            QRectF(-1.4 * STRIP * size, 0, (1 + 1.4 * STRIP) * size, (1 + 1.4 * STRIP) * size), padding=0
        )

    def _draw_matrix(self) -> None:
        study, labels, matrix = self.state.study, self.state.labels, self.state.matrix()
        assert study is not None
        assert matrix is not None
        order, size = study.regions.anatomical_order(), len(matrix)
        if labels is not None and self.sorting.currentText() == BY_COMMUNITY:
            order = order[np.argsort(labels[order], kind="stable")]
            titles = [str(label + 1) for label in labels[order]]
        else:
            titles = [study.regions[row].system for row in order]
        self.order, self._values = order, matrix[np.ix_(order, order)]
        self.image.setImage(self._values, autoLevels=False)

        colours, width = self.state.colours()[order], STRIP * size
        self._left.setImage(colours[:, None], levels=(0, 255), rect=(-1.3 * width, 0, width, size))
        self._bottom.setImage(colours[None], levels=(0, 255), rect=(0, size + 0.3 * width, size, width))
        for strip in (self._left, self._bottom):
            strip.setVisible(labels is not None)
        self._blocks, start, outlines = [], 0, QPainterPath()
        for title, members in groupby(titles):
            count = len(list(members))
            if title:
                self._blocks.append((title, start, count))
                outlines.addRect(start, start, count, count)
            start += count
        self._outlines.setPath(outlines)
        self._label_rows()

    def _label_rows(self) -> None:
        """Region names once zoomed in far enough to read them, else the blocks' titles."""
        study, metrics = self.state.study, self.fontMetrics()
        if study is None or len(self.order) != len(study.regions):
            return
        top, bottom = self._box.viewRange()[1]
        lines = max(self._box.height(), 1) / (0.8 * metrics.height())
        line = (bottom - top) / lines
        # Judged by the zoom asked for: names narrow the plot and so change the range on show, which would flicker.
        if self._box.targetRect().height() <= lines or not self._blocks:
            places = range(max(int(top), 0), min(int(bottom) + 1, len(self.order)))
            elide = Qt.TextElideMode.ElideMiddle  # a name's end gives its side
            wanted = [(place + 0.5, study.regions[self.order[place]].name) for place in places]
        else:
            elide = Qt.TextElideMode.ElideRight
            wanted = [(start + count / 2, title) for title, start, count in self._blocks]
        ticks: list[tuple[float, str]] = []
        for position, text in wanted:
            if not ticks or position - ticks[-1][0] >= line:
                ticks.append((position, metrics.elidedText(text, elide, NAME_WIDTH)))
        axis = self.plot.getAxis("left")
        axis.setTicks([ticks])
        numbers_only = all(text.isdigit() for _, text in ticks)
        axis.setWidth(8 + (metrics.horizontalAdvance("00") if numbers_only else NAME_WIDTH))

    def _mark_selection(self) -> None:
        cross, size = QPainterPath(), len(self.order)
        for place in np.flatnonzero(self.order == self.state.region).tolist():
            cross.addRect(0, place, size, 1)
            cross.addRect(place, 0, 1, size)
        self._cross.setPath(cross)

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        point, size = self._box.mapSceneToView(position), len(self.order)
        inside = 0 <= point.y() < size and 0 <= point.x() < size and self._box.sceneBoundingRect().contains(position)
        return (int(point.y()), int(point.x())) if inside else None

    def _hover(self, position: QPointF) -> None:
        self.catch_up()
        study, cell, text = self.state.study, self._cell_at(position), ""
        if study and cell:
            value, names = self._values[cell], dict.fromkeys(self.order[list(cell)].tolist())
            reading = [] if len(names) == 1 else [f"{value:.3f}" if np.isfinite(value) else "no data"]
            text = "\n".join([*(study.regions[row].name for row in names), *reading])
        show_hover(self.plot, self.plot.mapFromScene(position), text)

    def _click(self, event: Any) -> None:
        self.catch_up()
        if event.double():
            self._show_whole()
        elif cell := self._cell_at(event.scenePos()):
            self.state.set_region(int(self.order[cell[0]]))
