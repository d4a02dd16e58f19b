"""The layout of the panels and views around an open study."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QTabWidget, QVBoxLayout, QWidget

from tgal_gui.panels.evaluation import EvaluationPanel
from tgal_gui.panels.notice import Notice
from tgal_gui.panels.region_list import RegionList
from tgal_gui.panels.settings import SettingsPanel
from tgal_gui.panels.timeline import Timeline
from tgal_gui.views.animals import AnimalsView
from tgal_gui.views.brain import BrainView
from tgal_gui.views.card import Card
from tgal_gui.views.count import CountView
from tgal_gui.views.evaluation import EvaluationView
from tgal_gui.views.losses import LossView
from tgal_gui.views.matrix import MatrixView
from tgal_gui.views.region import RegionView
from tgal_gui.workflows import Workflows

GAP = 8
SIDE_WIDTH = 250
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def _split(orientation: Qt.Orientation, *parts: tuple[QWidget, int, int]) -> QSplitter:
    """Each part is a widget, its starting size and its share of any further room."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    for place, (widget, _, stretch) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(place, stretch)
    splitter.setSizes([size for _, size, _ in parts])
    return splitter


def _column(*parts: tuple[QWidget, int]) -> QWidget:
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(GAP)
    for widget, stretch in parts:
        column.addWidget(widget, stretch)
    return holder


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

        pictures = _split(ACROSS, (self.brain, 410, 1), (self.matrix, 410, 1))
        self.tabs = QTabWidget()
        self.tabs.addTab(_split(DOWN, (pictures, 420, 1), (self.losses, 165, 0)), "Explore")
        self.tabs.addTab(_column((self.evaluation_panel, 0), (self.evaluation, 1)), "Evaluate")
        self.tabs.addTab(self.animals, "Animals and notes")
        self.notice.details_requested.connect(lambda: self.tabs.setCurrentWidget(self.animals))
        self.tabs.currentChanged.connect(self._fit_page)
        middle = _column((self.notice, 0), (self.tabs, 1), (self.timeline, 0))
        self._side = side = _split(DOWN, (self.region, 270, 0), (self.region_list, 400, 1))
        steps = _split(DOWN, (self.settings, 505, 1), (self.count, 165, 0))
        for panel in (steps, side):
            panel.setMinimumWidth(SIDE_WIDTH)
        row = QHBoxLayout(self)
        row.setContentsMargins(GAP, GAP, GAP, 0)
        row.addWidget(_split(ACROSS, (steps, SIDE_WIDTH, 0), (middle, 820, 1), (side, SIDE_WIDTH, 0)))

    @property
    def cards(self) -> tuple[Card, ...]:
        return self.brain, self.matrix, self.losses, self.count, self.region, self.evaluation, self.animals

    def start_evaluation(self) -> None:
        self.reveal(self.evaluation)
        self.evaluation_panel.evaluate()

    def _fit_page(self) -> None:
        """An evaluation concerns the whole study, and its tables need the room."""
        for widget in (self._side, self.timeline):
            widget.setVisible(not self.tabs.currentWidget().isAncestorOf(self.evaluation))

    def reveal(self, card: Card) -> None:
        for place in range(self.tabs.count()):
            if (page := self.tabs.widget(place)) and page.isAncestorOf(card):
                self.tabs.setCurrentIndex(place)
