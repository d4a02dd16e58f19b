"""The few arrangements of widgets that every page uses."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSplitter, QVBoxLayout, QWidget

GAP = 8
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def split(orientation: Qt.Orientation, *parts: tuple[QWidget, int, int], name: str = "") -> QSplitter:
    """Each part is a widget, its starting size and its share of any further room. One with a name is remembered."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    splitter.setObjectName(name)
    for place, (widget, _, stretch) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(place, stretch)
    splitter.setSizes([size for _, size, _ in parts])
    return splitter


def column_of(*parts: tuple[QWidget, int]) -> QWidget:
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(GAP)
    for widget, stretch in parts:
        column.addWidget(widget, stretch)
    return holder


def scrolling(content: QWidget) -> QScrollArea:
    """Up and down only, on the colour of the card behind it."""
    scroll = QScrollArea(widgetResizable=True)
    scroll.setFrameShape(QFrame.Shape.NoFrame)
    scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroll.setWidget(content)
    content.setAutoFillBackground(False)
    scroll.viewport().setAutoFillBackground(False)
    return scroll


def card_of(*parts: QWidget | QLayout, stretching: QWidget | None = None) -> QFrame:
    card = QFrame()
    card.setProperty("role", "card")
    column = QVBoxLayout(card)
    column.setContentsMargins(14, 12, 14, 12)
    column.setSpacing(GAP)
    for part in parts:
        if isinstance(part, QLayout):
            column.addLayout(part)
        else:
            column.addWidget(part, int(part is stretching))
    return card
