"""The base of the drawings whose horizontal axis is the steps, with the injection and the present step marked."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tgal_gui.theme import current_theme

CENTRED = Qt.AlignmentFlag.AlignCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
MIN_LABEL_WIDTH = 18


class StepCanvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setMinimumSize(120, 50)
        self.steps, self.step = 1, 0
        self.before: int | None = None
        self.message = ""  # drawn in place of everything else
        self.left_margin = 0

    def set_time(self, steps: int, step: int, before: int | None) -> None:
        self.steps, self.step, self.before = max(steps, 1), step, before
        self.update()

    def show_message(self, message: str) -> None:
        self.message = message
        self.update()

    @property
    def line(self) -> int:
        return self.fontMetrics().height()

    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(self.left_margin, 2, -2, -self.line - 4)

    def x_of(self, steps: float) -> float:
        """Step s lies from s to s + 1."""
        return self.area().left() + self.area().width() * steps / self.steps

    def step_at(self, x: float) -> int:
        return min(max(int((x - self.area().left()) * self.steps / self.area().width()), 0), self.steps - 1)

    def paint_body(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def write_left(self, painter: QPainter, y: float, text: str) -> None:
        # A region's name ends in its side, and a community's begins with its number.
        elide = Qt.TextElideMode.ElideMiddle if text.endswith((" L", " R")) else Qt.TextElideMode.ElideRight
        top = min(max(y - self.line / 2, 0), self.area().bottom() - self.line + 3)
        text = self.fontMetrics().elidedText(text, elide, self.left_margin - 5)
        painter.drawText(QRectF(0, top, self.left_margin - 5, self.line), RIGHT, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area = current_theme(), self.area()
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.muted))
            if self.message:
                painter.drawText(self.rect(), CENTRED | Qt.TextFlag.TextWordWrap, self.message)
                return
            self.paint_body(painter, area)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            width, top = area.width() / self.steps, area.bottom() + 3
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRectF(0, top, self.left_margin - 5, self.line), RIGHT, "Step")
            for step in range(0, self.steps, int(MIN_LABEL_WIDTH // width) + 1):
                painter.drawText(QRectF(self.x_of(step + 0.5) - 20, top, 40, self.line), CENTRED, str(step + 1))
            mark = QRectF(self.x_of(self.step + 0.5) - 11, top, 22, self.line)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent))
            painter.drawRoundedRect(mark, 5, 5)
            painter.setPen(QColor(theme.on_accent))
            painter.drawText(mark, CENTRED, str(self.step + 1))
            if self.before is not None:
                x = self.x_of(self.before)
                painter.setPen(QPen(QColor(theme.warning), 1.5, Qt.PenStyle.DashLine))
                painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom() + 2))
                fits = width > self.fontMetrics().horizontalAdvance("injection") + 26
                painter.drawText(QRectF(x - 40, top, 80, self.line), CENTRED, "injection" if fits else "▲")
