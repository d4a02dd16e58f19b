"""The layout of the panels and views around an open study."""

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabWidget, QWidget

from tgal_gui.jobs import Job
from tgal_gui.panels.cleaning import CleaningPanel
from tgal_gui.panels.evaluation import EvaluationPanel
from tgal_gui.panels.notice import Notice
from tgal_gui.panels.region_list import RegionList
from tgal_gui.panels.settings import SettingsPanel
from tgal_gui.panels.timeline import Timeline
from tgal_gui.views.alignment import AlignmentView
from tgal_gui.views.animals import AnimalsView
from tgal_gui.views.brain import BrainView
from tgal_gui.views.card import Card
from tgal_gui.views.count import CountView
from tgal_gui.views.evaluation import EvaluationView
from tgal_gui.views.losses import LossView
from tgal_gui.views.matrix import MatrixView
from tgal_gui.views.network_check import NetworkCheck
from tgal_gui.views.quality_table import QualityTable
from tgal_gui.views.region import RegionView
from tgal_gui.views.traces import TracesView
from tgal_gui.widgets.layouts import ACROSS, DOWN, GAP, column_of, split
from tgal_gui.workflows import TRAINING, Workflows

SIDE_WIDTH = 250


class Workspace(QWidget):
    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        state = workflows.state
        self.settings, self.notice = SettingsPanel(workflows), Notice(state)
        self.timeline, self.region_list = Timeline(state), RegionList(state)
        self.brain, self.matrix, self.losses = BrainView(state), MatrixView(state), LossView(state)
        self.region, self.animals = RegionView(state), AnimalsView(state)
        self.count, self.evaluation = CountView(state), EvaluationView(state)
        self.evaluation_panel = EvaluationPanel(workflows)
        self.cleaning, self.quality = CleaningPanel(workflows), QualityTable(workflows)
        self.network_check, self.alignment, self.traces = NetworkCheck(state), AlignmentView(state), TracesView(state)

        self.animal_tabs = QTabWidget()
        self.animal_tabs.addTab(self.alignment, "Alignment and coverage")
        self.animal_tabs.addTab(self.traces, "Motion and cleaning")
        self._quality_page = split(DOWN, (self.quality, 250, 1), (self.animal_tabs, 400, 2))
        pictures = split(ACROSS, (self.brain, 410, 1), (self.matrix, 410, 1))
        self.tabs = QTabWidget()
        self.tabs.addTab(self._quality_page, "Quality")
        self.tabs.setCurrentIndex(self.tabs.addTab(split(DOWN, (pictures, 420, 1), (self.losses, 165, 0)), "Explore"))
        self.tabs.addTab(column_of((self.evaluation_panel, 0), (self.evaluation, 1)), "Evaluate")
        self.tabs.addTab(self.animals, "Animals and notes")
        self.notice.details_requested.connect(lambda: self.tabs.setCurrentWidget(self.animals))
        self.tabs.currentChanged.connect(self._fit_page)
        middle = column_of((self.notice, 0), (self.tabs, 1), (self.timeline, 0))
        self._side = side = split(DOWN, (self.region, 270, 0), (self.region_list, 400, 1))
        self._left = steps = QStackedWidget()
        steps.addWidget(split(DOWN, (self.settings, 505, 1), (self.count, 165, 0)))
        steps.addWidget(split(DOWN, (self.cleaning, 440, 1), (self.network_check, 230, 0)))
        workflows.runner.started.connect(self._job_started)
        workflows.imported.connect(self._after_import)
        for panel in (steps, side):
            panel.setMinimumWidth(SIDE_WIDTH)
        row = QHBoxLayout(self)
        row.setContentsMargins(GAP, GAP, GAP, 0)
        row.addWidget(split(ACROSS, (steps, SIDE_WIDTH, 0), (middle, 820, 1), (side, SIDE_WIDTH, 0)))

    @property
    def cards(self) -> tuple[Card, ...]:
        explored = self.brain, self.matrix, self.losses, self.count, self.region
        return *explored, self.quality, self.alignment, self.traces, self.network_check, self.evaluation, self.animals

    def _job_started(self, job: Job) -> None:
        if job.title == TRAINING:
            self.reveal(self.losses)

    def _after_import(self) -> None:
        """Scans are worth a look before they are trained on."""
        subject = self.quality.state.subject
        self.reveal(self.alignment if subject and subject.scan else self.brain)

    def start_evaluation(self) -> None:
        self.reveal(self.evaluation)
        self.evaluation_panel.evaluate()

    def _fit_page(self) -> None:
        """Quality and evaluation concern no one step or region, and their tables need the room."""
        page = self.tabs.currentWidget()
        self._left.setCurrentIndex(int(page is self._quality_page))
        for widget in (self._side, self.timeline):
            widget.setVisible(page is not self._quality_page and not page.isAncestorOf(self.evaluation))

    def reveal(self, card: Card) -> None:
        stand_in = {self.network_check: self.quality, self.count: self.brain, self.region: self.brain}.get(card, card)
        for tabs in (self.tabs, self.animal_tabs):
            for place in range(tabs.count()):
                if (page := tabs.widget(place)) and page.isAncestorOf(stand_in):
                    tabs.setCurrentIndex(place)
