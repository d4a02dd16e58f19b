"""A few curves over the steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from tgal_gui.theme import current_theme
from tgal_gui.widgets.step_canvas import StepCanvas

AXIS_WIDTH = 46
INSET = 5


@dataclass(frozen=True, eq=False)
class Curve:
    values: np.ndarray  # spread evenly over the steps; NaN leaves a gap
    colour: str
    width: float = 2
    opacity: float = 1


class Lines(StepCanvas):
    clicked = Signal(int)  # a step

    def __init__(self) -> None:
        super().__init__()
        self.curves: Sequence[Curve] = ()
        self.left_margin, self._range = AXIS_WIDTH, (0.0, 1.0)

    def show_curves(self, curves: Sequence[Curve], from_zero: bool = False) -> None:
        values = np.concatenate([curve.values for curve in curves])
        values = values[np.isfinite(values)]
        self.curves, self.message = curves, "" if values.size else "No data."
        if values.size:
            low = 0.0 if from_zero else float(values.min())
            self._range = low, float(values.max()) if values.max() > low else low + 1
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self.step_at(event.position().x()))

    def paint_body(self, painter: QPainter, area: QRectF) -> None:
        theme, (low, high), inner = current_theme(), self._range, area.adjusted(0, INSET, 0, -INSET)
        self.write_left(painter, inner.top(), f"{high:.3g}" if abs(high) >= 1 else f"{high:.2f}")
        self.write_left(painter, inner.bottom(), f"{low:.3g}" if abs(low) >= 1 or not low else f"{low:.2f}")
        for step in range(0, self.steps, 2):
            painter.fillRect(
                QRectF(self.x_of(step), area.top(), area.width() / self.steps, area.height()), QColor(theme.window)
            )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for curve in self.curves:
            count, colour = len(curve.values), QColor(curve.colour)
            x = area.left() + area.width() * (np.arange(count) + 0.5) / count
            y = inner.bottom() - inner.height() * (curve.values - low) / (high - low)
            colour.setAlphaF(curve.opacity)
            painter.setPen(QPen(colour, curve.width))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPath(pyqtgraph.arrayToQPath(x, y, connect="finite"))
            painter.setBrush(colour)
            for point in np.c_[x, y][np.isfinite(y)].tolist() if count == self.steps and curve.width > 1 else ():
                painter.drawEllipse(QPointF(*point), 2, 2)
