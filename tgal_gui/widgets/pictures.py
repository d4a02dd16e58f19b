"""Widgets as PNG files."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from tgal_engine.errors import FileError
from tgal_engine.io.files import writing
from tgal_gui.theme import current_theme

PICTURE_SCALE = 3
DOTS_PER_METRE = round(300 / 0.0254)


def picture_of(widget: QWidget) -> QImage:
    """Text and lines are drawn again at the larger size, not enlarged."""
    image = QImage(widget.size() * PICTURE_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(PICTURE_SCALE)
    image.fill(QColor(current_theme().card))
    with QPainter(image) as painter:
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    image.setDotsPerMeterX(DOTS_PER_METRE)
    image.setDotsPerMeterY(DOTS_PER_METRE)
    return image


def save_png(image: QImage, path: Path) -> None:
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png")
    if not writer.write(image):
        raise FileError(path, f"it could not be written ({writer.errorString()}).")
    with writing(path) as file:
        file.write(buffer.data().data())
