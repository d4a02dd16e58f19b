"""A slider over the time steps, with the injection marked between two of them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from tgal_gui.theme import current_theme

KNOB = 12.0  # radius


class StepSlider(QAbstractSlider):
    def __init__(self) -> None:
        super().__init__()
        self.steps_before_injection: int | None = None
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Time step")
        self.setPageStep(1)
        self.setFixedHeight(44)

    def set_steps(self, steps: int, before_injection: int | None) -> None:
        self.steps_before_injection = before_injection
        self.setRange(0, max(steps - 1, 0))
        self.setEnabled(steps > 0)
        self.update()

    def centre_of(self, step: float) -> QPointF:
        return QPointF(KNOB + (step + 0.5) * self._spacing(), self.height() - KNOB - 3)

    def _spacing(self) -> float:
        return (self.width() - 2 * KNOB) / (self.maximum() + 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setValue(int((event.position().x() - KNOB) // self._spacing()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.isEnabled():
            return
        theme = current_theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, last in ((theme.line, self.maximum()), (theme.accent, self.value())):
                painter.setPen(QPen(QColor(colour), 3))
                painter.drawLine(self.centre_of(0), self.centre_of(last))
            if self.steps_before_injection is not None:
                mark = self.centre_of(self.steps_before_injection - 0.5)
                painter.setPen(QPen(QColor(theme.warning), 2))
                painter.drawLine(mark - QPointF(0, KNOB - 2), mark + QPointF(0, KNOB))
                painter.drawText(QRectF(mark.x() - 60, 0, 120, 18), Qt.AlignmentFlag.AlignCenter, "injection")
            # Where the steps crowd, only the present one is drawn.
            roomy = self._spacing() > 2 * KNOB + 2
            for step in range(self.maximum() + 1) if roomy else [self.value()]:
                centre, present = self.centre_of(step), step == self.value()
                ring = (
                    theme.ink if present and self.hasFocus() else theme.accent if step <= self.value() else theme.line
                )
                painter.setPen(QPen(QColor(ring), 2))
                painter.setBrush(QColor(theme.accent if present else theme.card))
                painter.drawEllipse(centre, KNOB, KNOB)
                painter.setPen(QColor(theme.on_accent if present else theme.ink))
                box = QRectF(centre.x() - 2 * KNOB, centre.y() - KNOB, 4 * KNOB, 2 * KNOB)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(step + 1))
