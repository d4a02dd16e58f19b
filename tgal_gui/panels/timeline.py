"""Chooses the animal or group and the step, and plays the steps in turn."""

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QComboBox, QHBoxLayout

from tgal_gui.follower import Follower
from tgal_gui.state import AppState, Change
from tgal_gui.widgets.step_slider import StepSlider
from tgal_gui.widgets.text import label, primary_button

STEP_MS = 1000


class Timeline(Follower):
    follows = Change.NETWORKS | Change.SCOPE | Change.STEP | Change.PLAYING

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.play = primary_button("Play")
        self.play.setToolTip("Play or pause (Space)")
        self.play.setFixedWidth(80)
        self.play.clicked.connect(lambda: state.set_playing(not state.playing))
        self.slider = StepSlider()
        self.slider.valueChanged.connect(self._scrub)
        self.scope = QComboBox(maxVisibleItems=20)
        self.scope.setToolTip("A group's consensus, or one animal")
        self.scope.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.scope.setMinimumContentsLength(15)
        self.scope.activated.connect(self._choose_scope)
        self._clock = QTimer(self, interval=STEP_MS)
        self._clock.timeout.connect(lambda: state.set_step((state.step + 1) % max(state.steps, 1)))
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 3, 10, 5)
        for widget in (self.play, self.slider, label("Show"), self.scope):
            row.addWidget(widget)

    def redraw(self, changes: Change) -> None:
        state = self.state
        with QSignalBlocker(self.slider):
            if Change.NETWORKS in changes:
                self.slider.set_steps(state.steps, state.networks.steps_before_injection if state.networks else None)
                self.scope.clear()
                self.scope.addItems([scope.title for scope in state.scopes])
            self.slider.setValue(state.step)
        self.scope.setCurrentIndex(state.scopes.index(state.scope) if state.scope else -1)
        self.scope.setEnabled(bool(state.scopes))
        self.play.setEnabled(state.steps > 1)
        self.play.setText("Pause" if state.playing else "Play")
        if state.playing != self._clock.isActive():
            (self._clock.start if state.playing else self._clock.stop)()

    def shut_down(self) -> None:
        self._clock.stop()

    def _choose_scope(self, place: int) -> None:
        if self.up_to_date:  # otherwise the list is an earlier study's
            self.state.set_scope(self.state.scopes[place])

    def _scrub(self, step: int) -> None:
        self.state.set_playing(False)
        self.state.set_step(step)
