"""The status bar: what is being done, how far along it is, Cancel, and the device."""

import time

from PySide6.QtWidgets import QProgressBar, QPushButton, QSizePolicy, QStatusBar

from tgal_engine.progress import Progress
from tgal_gui.jobs import Job
from tgal_gui.selection import Change
from tgal_gui.widgets.text import label
from tgal_gui.workflows import Workflows

BAR_STEPS = 1000
SECONDS_BEFORE_ESTIMATE = 0.5


def time_left(elapsed: float, share: float) -> str:
    if elapsed < SECONDS_BEFORE_ESTIMATE or share <= 0:
        return ""
    seconds = elapsed * (1 - share) / share
    return f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {max(seconds, 1):.0f} s left"


class StatusBar(QStatusBar):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._state = workflows.state
        self.message, self.device = label(), label(role="muted")
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.message.setIndent(8)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(220, 12)
        self.cancel = QPushButton("Cancel")
        self.cancel.clicked.connect(workflows.runner.cancel)
        self.cancel.clicked.connect(lambda: self.message.setText("Cancelling…"))
        self.addWidget(self.message, 1)
        for widget in (self.bar, self.cancel, self.device):
            self.addPermanentWidget(widget)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)  # so that the views do not jump
        self._stage, self._stage_began = "", 0.0
        self._set_busy(False)
        workflows.runner.started.connect(self._started)
        workflows.runner.progressed.connect(self._progressed)
        workflows.runner.ended.connect(self._ended)
        workflows.succeeded.connect(self.message.setText)
        workflows.state.changed.connect(self._follow)

    def _set_busy(self, busy: bool) -> None:
        self.bar.setVisible(busy)
        self.cancel.setVisible(busy)

    def _started(self, job: Job) -> None:
        self._progressed(Progress(job.title))
        self._set_busy(True)

    def _progressed(self, progress: Progress) -> None:
        if progress.stage != self._stage or not progress.total:
            self._stage, self._stage_began = progress.stage, time.monotonic()
        if progress.device:
            self.device.setText(f"Device: {progress.device}")
        share = progress.done / progress.total if progress.total else 0
        self.bar.setMaximum(BAR_STEPS if progress.total else 0)
        self.bar.setValue(round(share * BAR_STEPS))
        left = time_left(time.monotonic() - self._stage_began, share)
        self.message.setText(f"{progress.title}: {left}" if left else f"{progress.title}…")

    def _ended(self, job: Job, cancelled: bool) -> None:
        self._set_busy(False)
        self.message.setText(f"{job.title} was cancelled." if cancelled else "")

    def _follow(self, change: Change) -> None:
        if change & (Change.RESULT | Change.STUDY):
            self.device.setText(f"Trained on {self._state.result.device}" if self._state.result else "")
