"""Colour keys: a wrapping legend, and the dot that stands beside a name in a list."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from tgal_gui.theme import current_theme

DOT, GAP = 11, 12


def _draw_dot(painter: QPainter, colour: str, box: QRectF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(box)


@cache
def dot(colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        _draw_dot(painter, colour, QRectF(7, 7, 34, 34))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # a selected row must not tint its colour
    return icon


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[tuple[str | None, str]] = ()
        self._places: list[QRectF] = []

    def set_entries(self, entries: Sequence[tuple[str | None, str]]) -> None:
        """Each is a colour and its text; one with no colour is a heading."""
        if entries != self.entries:
            self.entries = entries
            self._arrange()
            self.update()

    def _arrange(self) -> None:
        metrics = self.fontMetrics()
        x, y, height, self._places = 0, 0, metrics.height() + 3, []
        for colour, text in self.entries:
            width = metrics.horizontalAdvance(text) + (DOT + 5 if colour else 0) + 1
            if x and x + width > self.width():
                x, y = 0, y + height
            self._places.append(QRectF(x, y, width, height))
            x += width + GAP
        self.setFixedHeight(y + height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            for (colour, text), place in zip(self.entries, self._places, strict=True):
                if colour:
                    _draw_dot(painter, colour, QRectF(place.left(), place.center().y() - DOT / 2, DOT, DOT))
                painter.setPen(QColor(theme.ink if colour else theme.muted))
                painter.drawText(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
