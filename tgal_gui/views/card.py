"""A view in a titled frame, which can be saved as a picture."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from tgal_gui.follower import Follower
from tgal_gui.state import AppState
from tgal_gui.widgets.pictures import PICTURE_SCALE, picture_of
from tgal_gui.widgets.text import label


class Card(Follower):
    save_requested = Signal()

    def __init__(self, state: AppState, name: str) -> None:
        super().__init__(state)
        self.name = name
        self.title, self.caption = label(name, "heading", wrap=True), label(role="muted", wrap=True)
        self.save_button = QToolButton(autoRaise=True)
        self.save_button.setText("PNG")
        self.save_button.setToolTip("Save this view as a picture")
        self.save_button.clicked.connect(self.save_requested)
        self._controls: list[QWidget] = []
        self._header = QHBoxLayout()
        self._header.addWidget(self.title, 1)
        self.add_control(self.save_button)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(10, 6, 8, 8)
        self.body.setSpacing(2)
        self.body.addLayout(self._header)
        self.body.addWidget(self.caption)

    def add_control(self, control: QWidget) -> None:
        """Controls stand beside the title, and are left out of pictures."""
        policy = control.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        control.setSizePolicy(policy)
        self._controls.append(control)
        self._header.insertWidget(1, control)

    def set_study_caption(self, text: str = "") -> None:
        """For a view of the whole study, which shows no one animal or step."""
        self.caption.setText(" · ".join(filter(None, [self.state.caption(scope=False, step=False), text])))

    def set_line_scale(self, scale: float) -> None:
        """pyqtgraph's pens are measured in device pixels, so a view with plots must widen them for a picture."""

    def capture(self, captured: Callable[[QImage], None]) -> None:
        self.catch_up()
        shown = [control for control in self._controls if not control.isHidden()]
        for control in shown:
            control.hide()
        image = picture_with_cards(self, [self])
        for control in shown:
            control.show()
        captured(image)


def picture_with_cards(widget: QWidget, cards: Sequence[Card]) -> QImage:
    """A picture of a widget that is, or holds, these cards, with their lines as thick as on screen."""
    cards = [card for card in cards if card.built]
    for card in cards:
        card.set_line_scale(PICTURE_SCALE)
    image = picture_of(widget)
    for card in cards:
        card.set_line_scale(card.devicePixelRatioF())
    return image
