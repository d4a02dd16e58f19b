"""The 3D atlas: frames come from the renderer's process, and are painted here."""

from collections.abc import Callable
from concurrent.futures import Future

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from tgal_engine.data.regions import Regions
from tgal_engine.data.volume import LabelVolume
from tgal_engine.scene.process import RendererProcess, RenderingUnavailable
from tgal_engine.scene.shot import Camera, Shot
from tgal_engine.settings import AXIS_LETTERS
from tgal_gui.jobs import Background
from tgal_gui.theme import current_theme, rgb

DEGREES_PER_PIXEL = 0.45
ZOOM_PER_NOTCH = 1.15
BLEND_MS = 350
SETTLE_MS = 180  # once nothing has moved for this long, a supersampled frame replaces the quick one
SUPERSAMPLING = 2
MAX_FRAME_SIDE = 6000
COMPASS_RADIUS = 24


class BrainCanvas(QWidget):
    clicked = Signal(object)  # a region's row, or None for the background
    hovered = Signal(QPoint, object)
    unavailable = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setMinimumSize(160, 140)
        self.camera = Camera()
        self.frame: QImage | None = None
        self.settled = False  # whether the frame is the fine one for the present state
        self._renderer: RendererProcess | None = None
        self._background = Background(self)
        self._frame_camera = self.camera
        self._atlas_number = 0  # answers about an earlier atlas are dropped
        self._colours = self._from = self._to = np.empty((0, 3), np.uint8)
        self._selected: int | None = None
        self._drawing = self._outdated = self._picking = self._dragged = False
        self._pressed_at = self._last_at = self._hover_at = QPoint()
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(lambda: self._draw(SUPERSAMPLING))
        self._blend = QVariantAnimation(self)
        self._blend.setKeyValues([(0.0, 0.0), (1.0, 1.0)])
        self._blend.setDuration(BLEND_MS)
        self._blend.valueChanged.connect(self._blended)

    def load(self, volume: LabelVolume | None, regions: Regions, colours: np.ndarray) -> None:
        renderer = self._renderer = self._renderer or RendererProcess()
        self._atlas_number += 1
        self._blend.stop()
        self.frame, self.camera, self._selected = None, Camera(), None
        self._colours = self._to = colours
        self._drawing = self._picking = False
        self._ask(lambda: renderer.load(volume, regions), lambda _: None)
        self.refresh()
        self.update()

    def show_regions(self, colours: np.ndarray, selected: int | None) -> None:
        self._selected = selected
        if not np.array_equal(colours, self._to):
            self._blend.stop()
            self._from, self._to = self._colours, colours
            self._blend.start()
        self.refresh()

    def set_camera(self, camera: Camera) -> None:
        self.camera = camera
        self.refresh()

    def refresh(self) -> None:
        """At most one frame is in the making, so a slow renderer skips frames and never lags behind."""
        self.settled, self._outdated = False, True
        self._settle.stop()
        self._draw(1)

    def draw_for_picture(self, scale: int, drawn: Callable[[], None]) -> None:
        self._blend.stop()
        self._colours = self._to
        self._render(self._shot(scale * SUPERSAMPLING), drawn)

    def shut_down(self) -> None:
        self._blend.stop()
        renderer, self._renderer = self._renderer, None
        if renderer:
            renderer.close()
        self._background.shut_down()

    def _blended(self, share: float) -> None:
        self._colours = np.rint(self._from * (1 - share) + self._to * share).astype(np.uint8)
        self.refresh()

    def _shot(self, scale: float) -> Shot:
        theme, scale = current_theme(), min(scale, MAX_FRAME_SIDE / max(self.width(), self.height()))
        width, height = round(self.width() * scale), round(self.height() * scale)
        return Shot(width, height, self.camera, self._colours, rgb(theme.card), self._selected, rgb(theme.ink))

    def _draw(self, samples: int) -> None:
        if self._drawing or self._renderer is None:
            return

        def drawn() -> None:
            self._drawing = False
            if self._outdated:
                self._draw(1)
            elif samples == 1:
                self._settle.start()
            else:
                self.settled = True

        self._drawing, self._outdated = True, False
        self._render(self._shot(samples * self.devicePixelRatioF() if samples > 1 else 1), drawn)

    def _render(self, shot: Shot, drawn: Callable[[], None]) -> None:
        renderer = self._renderer
        assert renderer is not None

        def render() -> QImage:
            pixels = renderer.render(shot)
            image = QImage(pixels.data, shot.width, shot.height, 3 * shot.width, QImage.Format.Format_RGB888)
            return image.convertToFormat(QImage.Format.Format_RGB32)

        def show(frame: QImage) -> None:
            self.frame, self._frame_camera = frame, shot.camera
            self.update()
            drawn()

        self._ask(render, show)

    def _ask(self, work: Callable[[], object], answer: Callable[..., None]) -> None:
        number = self._atlas_number

        def answered(future: Future[object]) -> None:
            if number != self._atlas_number:
                return
            try:
                answer(future.result())
            except RenderingUnavailable:
                self._atlas_number += 1
                if self._renderer:
                    self._renderer.close()
                self._renderer = self.frame = None
                self.unavailable.emit()

        self._background.call(work, answered)

    def _pick(self, position: QPoint, picked: Callable[[int | None], None]) -> None:
        if (renderer := self._renderer) and self.frame:
            shot = self._shot(1)
            self._ask(lambda: renderer.pick(shot, position.x(), position.y()), picked)

    def _hover(self, position: QPoint) -> None:
        def picked(row: int | None) -> None:
            self._picking = False
            self.hovered.emit(position, row)
            if self._hover_at != position:
                self._hover(self._hover_at)

        self._hover_at = position
        if self.frame and not self._picking:
            self._picking = True
            self._pick(position, picked)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last_at = event.position().toPoint()
        self._dragged = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if not event.buttons():
            self._hover(position)
        elif self._dragged or (position - self._pressed_at).manhattanLength() > QApplication.startDragDistance() / 2:
            moved, self._last_at, self._dragged = position - self._last_at, position, True
            self.set_camera(self.camera.turned(-moved.x() * DEGREES_PER_PIXEL, moved.y() * DEGREES_PER_PIXEL))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._dragged and event.button() == Qt.MouseButton.LeftButton:
            self._pick(event.position().toPoint(), self.clicked.emit)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._dragged = True  # the release that follows is not a click
        self.set_camera(Camera())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.set_camera(self.camera.zoomed(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            if self.frame is None:
                painter.setPen(QColor(current_theme().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Building the 3D atlas…")
            else:
                painter.drawImage(self.rect(), self.frame)
                self._paint_compass(painter)

    def _paint_compass(self, painter: QPainter) -> None:
        theme, reach = current_theme(), COMPASS_RADIUS + 9
        centre = QPointF(reach + 8, self.height() - reach - 8)
        right, up, _ = self._frame_camera.basis()
        for axis, letters in enumerate(AXIS_LETTERS):
            direction, length = QPointF(right[axis], -up[axis]), float(np.hypot(right[axis], up[axis]))
            if length < 0.3:  # it points at the viewer
                continue
            painter.setPen(QPen(QColor(theme.muted), 1.2))
            painter.drawLine(centre - direction * COMPASS_RADIUS, centre + direction * COMPASS_RADIUS)
            painter.setPen(QColor(theme.ink))
            for sign, letter in zip((-1, 1), letters, strict=True):
                end = centre + direction * sign * (COMPASS_RADIUS + 9 / length)
                painter.drawText(QRectF(end.x() - 10, end.y() - 10, 20, 20), Qt.AlignmentFlag.AlignCenter, letter)
