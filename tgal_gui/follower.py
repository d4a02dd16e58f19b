"""The base of every widget that shows the state."""

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from tgal_gui.state import AppState, Change

TURN_MS = 30


class Follower(QFrame):
    """Gathers the changes that it follows and redraws once for them, and only while it is visible."""

    follows = Change(0)
    redraw_delay = 0  # milliseconds
    # A new study makes every view draw from scratch. They take turns, so that input gets through between them.
    turn = 0

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self._pending = ~Change(0)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.catch_up)
        state.changed.connect(self._note)

    def redraw(self, changes: Change) -> None:
        raise NotImplementedError

    def catch_up(self) -> None:
        changes, self._pending = self._pending, Change(0)
        if changes:
            self.redraw(changes)

    def shut_down(self) -> None:
        """Stops any thread or process of the widget's own."""

    def _note(self, change: Change) -> None:
        self._pending |= change & (self.follows | Change.THEME)
        if self._pending and self.isVisible() and not self._timer.isActive():
            self._timer.start(self.redraw_delay + (self.turn * TURN_MS if Change.STUDY in self._pending else 0))

    def showEvent(self, event: QShowEvent) -> None:
        self._note(Change(0))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._note(Change.THEME)
        super().changeEvent(event)
