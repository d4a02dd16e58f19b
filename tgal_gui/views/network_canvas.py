"""Regions as the nodes of a flat network, joined to their strongest partners."""

from concurrent.futures import Future

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tgal_engine.data.project import Networks
from tgal_engine.scene.flat import lay_out, strongest_pairs
from tgal_gui.jobs import Background
from tgal_gui.theme import current_theme

MARGIN = 16
MAX_EDGES = 1200
LAYOUT_DELAY_MS = 300  # networkx is pure Python, and would slow the other views' first paint


class NetworkCanvas(QWidget):
    clicked = Signal(object)  # a region's row, or None for the background
    hovered = Signal(QPoint, object)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setMinimumSize(160, 140)
        self.positions: np.ndarray | None = None
        self._networks: Networks | None = None
        self._background = Background(self)
        self._edges, self._colours = np.empty((0, 2), int), np.empty((0, 3), np.uint8)
        self._selected: int | None = None

    def show_network(
        self, networks: Networks | None, matrix: np.ndarray | None, colours: np.ndarray, selected: int | None
    ) -> None:
        def laid_out(future: Future[np.ndarray]) -> None:
            if networks is self._networks:
                self.positions = future.result()
                self.update()

        if networks is not self._networks:
            self._networks, self.positions = networks, None
            if networks:
                QTimer.singleShot(
                    LAYOUT_DELAY_MS, self, lambda: self._background.call(lambda: lay_out(networks), laid_out)
                )
        if matrix is not None:
            pairs = strongest_pairs(matrix)
            self._edges = pairs[np.argsort(-matrix[pairs[:, 0], pairs[:, 1]])[:MAX_EDGES]]
        self._colours, self._selected = colours, selected
        self.update()

    def shut_down(self) -> None:
        self._background.shut_down()

    def node_centres(self) -> np.ndarray:
        assert self.positions is not None
        half = np.array([self.width(), self.height()]) / 2
        return half + self.positions * (half - MARGIN)

    def _radius(self) -> float:
        return float(np.clip(0.16 * np.sqrt(self.width() * self.height() / len(self._colours)), 2, 9))

    def _node_at(self, event: QMouseEvent) -> int | None:
        if self.positions is None:
            return None
        distances = np.linalg.norm(self.node_centres() - (event.position().x(), event.position().y()), axis=1)
        return int(distances.argmin()) if distances.min() < self._radius() + 4 else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(event.position().toPoint(), self._node_at(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self._node_at(event))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            if self.positions is None:
                painter.setPen(QColor(theme.muted))
                waiting = "Laying out the network…" if self._networks else "No networks yet"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, waiting)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            centres, radius = self.node_centres(), self._radius()
            own = (self._edges == self._selected).any(1)
            for edges, pen in ((self._edges[~own], QPen(QColor(theme.line))), (self._edges[own], QPen(theme.ink))):
                painter.setPen(pen)
                painter.drawLines([QLineF(*ends) for ends in centres[edges].reshape(-1, 4).tolist()])
            painter.setPen(QColor(theme.card))
            for centre, colour in zip(centres.tolist(), self._colours.tolist(), strict=True):
                painter.setBrush(QColor(*colour))
                painter.drawEllipse(QPointF(*centre), radius, radius)
            if self._selected is not None:
                painter.setPen(QPen(QColor(theme.ink), 2))
                painter.setBrush(QColor(*self._colours[self._selected].tolist()))
                painter.drawEllipse(QPointF(*centres[self._selected]), radius + 2, radius + 2)
