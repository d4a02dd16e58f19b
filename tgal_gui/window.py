"""The main window: the start page until a study is open, then the workspace."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from tgal_engine.io.drafts import Draft
from tgal_engine.settings import ReadingSettings
from tgal_gui.actions import PROJECTS, STUDIES, Actions
from tgal_gui.follower import Follower
from tgal_gui.layout_memory import LayoutMemory
from tgal_gui.menus import Menus
from tgal_gui.panels.import_page import ImportPage
from tgal_gui.panels.start_page import StartPage
from tgal_gui.panels.status import StatusBar
from tgal_gui.recovery import Recovery
from tgal_gui.selection import Change
from tgal_gui.state import AppState
from tgal_gui.workflows import Workflows
from tgal_gui.workspace import Workspace

APP_NAME = "TGAL Studio"
STARTING_SIZE = QSize(1500, 880)
SMALLEST_SIZE = QSize(1200, 620)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.state = AppState(self)
        self.workflows = Workflows(self.state, self)
        self.start_page, self.workspace = StartPage(APP_NAME), Workspace(self.workflows)
        self.status = StatusBar(self.workflows)
        self.commands = Actions(self, self.workflows, self.workspace)
        self.import_page: ImportPage | None = None  # made when it is first needed
        self._may_close = False
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self.workspace)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.setWindowTitle(APP_NAME)
        self.setAcceptDrops(True)
        self.setMinimumSize(SMALLEST_SIZE)
        self.resize(STARTING_SIZE.boundedTo(self.screen().availableSize() * 0.96))
        self.layout_memory, self.recovery = LayoutMemory(self), Recovery(self)
        self.menus = Menus(self, self.workflows, self.workspace, self.commands, self._reset_layout)
        self.layout_memory.restore()
        self._rehearse_workspace()
        self._offer_recovery()
        self._pages.currentChanged.connect(self.menus.refresh)
        self.recovery.failed.connect(self.status.message.setText)
        self.start_page.recover.clicked.connect(self._recover)
        self.start_page.discard.clicked.connect(self._discard)

        self.start_page.example.clicked.connect(self.commands.open_example)
        self.start_page.folder.clicked.connect(self.commands.choose_folder)
        self.workflows.draft_proposed.connect(self._show_draft)
        self.start_page.study.clicked.connect(lambda: self.commands.choose_file(STUDIES))
        self.start_page.project.clicked.connect(lambda: self.commands.choose_file(PROJECTS))
        self.start_page.recent_chosen.connect(self.commands.open)
        self.state.changed.connect(self._follow)

    def _rehearse_workspace(self) -> None:
        """A first layout and paint is slow. It is done before the window shows, not while a study loads."""
        self._pages.setCurrentWidget(self.workspace)
        self.grab()
        self._pages.setCurrentWidget(self.start_page)

    def _reset_layout(self) -> None:
        self.workspace.left.show()
        self.workspace.explore.reset()
        self.layout_memory.reset()

    def _offer_recovery(self) -> None:
        self._orphan = next(iter(self.recovery.orphans()), None)
        self.start_page.offer_recovery(datetime.fromtimestamp(self._orphan.stat().st_mtime) if self._orphan else None)

    def _recover(self) -> None:
        if orphan := self._orphan:
            self.workflows.recover(orphan, lambda: self.recovery.adopt(orphan))

    def _discard(self) -> None:
        if self._orphan:
            self._orphan.unlink(missing_ok=True)
        self._offer_recovery()

    def _show_draft(self, draft: Draft, reading: ReadingSettings) -> None:
        if (page := self.import_page) is None:
            page = self.import_page = ImportPage()
            page.accepted.connect(self.commands.import_study)
            page.save_requested.connect(self.commands.save_draft)
            page.back.clicked.connect(self._leave_import)
            self.workflows.import_failed.connect(page.show_failure)
            self._pages.addWidget(page)
        page.show_draft(draft, reading)
        self._pages.setCurrentWidget(page)

    def _leave_import(self) -> None:
        self._pages.setCurrentWidget(self.workspace if self.state.project else self.start_page)

    def _follow(self, change: Change) -> None:
        study = self.state.study
        if study and Change.FILE in change:
            self.recovery.keep(self.state.project if self.commands.work_at_risk else None)
            name = self.state.path.name if self.state.path else study.name
            marks = (" (simulated)" if study.simulated else "") + (" *" if self.state.unsaved else "")
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}{marks} - {APP_NAME}")
        if Change.STUDY in change:
            self._pages.setCurrentWidget(self.workspace)
            self.workspace.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.commands.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.commands.work_at_risk and not self._may_close:
            event.ignore()
            self.commands.after_offering_to_save(self.close_without_asking)
            return
        self.layout_memory.save()
        self.hide()  # a job may need a moment to notice that it is cancelled
        self.workflows.shut_down()
        self.recovery.shut_down()
        for follower in self.findChildren(Follower):
            follower.shut_down()
        if self.import_page:
            self.import_page.shut_down()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()
