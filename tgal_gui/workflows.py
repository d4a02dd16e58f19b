"""What the user can ask for, as jobs that end by setting the state. There are no dialogs here."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from tgal_engine.data.project import Project
from tgal_engine.data.study import Study
from tgal_engine.errors import TgalError
from tgal_engine.evaluation.experiments import evaluate
from tgal_engine.io.project_file import SUFFIX, open_project, save_project
from tgal_engine.io.truth import with_truth
from tgal_engine.pipeline.fitting import train_project, with_networks
from tgal_engine.pipeline.loading import AtlasNeeded, load_study
from tgal_engine.progress import Progress, Report
from tgal_engine.settings import EvaluationSettings, ModelSettings, NetworkSettings
from tgal_gui.jobs import Background, Job, JobRunner
from tgal_gui.recent import remember
from tgal_gui.state import AppState
from tgal_gui.widgets.pictures import save_png

TRAINING = "Training"
EVALUATING = "Evaluating"
BUILDING = "Building networks"


class Workflows(QObject):
    failed = Signal(str, str)  # what was being done, and why it failed
    atlas_needed = Signal(Path)
    succeeded = Signal(str)

    def __init__(self, state: AppState, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = state
        self.runner = JobRunner(self)
        self._background = Background(self)
        self.table: Path | None = None  # the study table that is open, if one is
        self.showing_example = False
        self.runner.started.connect(self._job_started)
        self.runner.progressed.connect(self._job_progressed)
        self.runner.ended.connect(self._job_ended)

    @property
    def can_train(self) -> bool:
        job = self.runner.job
        return self.state.project is not None and (job is None or job.title == BUILDING)

    @property
    def can_evaluate(self) -> bool:
        return self.state.networks is not None and self.runner.job is None

    def open_example(self) -> None:
        def simulate(report: Report) -> Project:
            from tgal_engine.example.simulation import simulate_example  # SciPy would delay the first window

            return with_networks(Project(simulate_example(report=report).study), report)

        def opened(project: Project) -> None:
            self._show(project, example=True)
            self.train()

        self._start("Opening the example", simulate, opened)

    def open(self, path: Path, atlas: Path | None = None, labels: Path | None = None) -> None:
        """A saved project, or a study table."""

        def opened_project(project: Project) -> None:
            remember(path)
            self._show(project)
            self.state.mark_saved(project, path)
            self._refresh_networks()

        def opened_study(study: Study) -> None:
            remember(path)
            self._show(Project(study), table=path)
            self._refresh_networks()

        def refused(error: TgalError) -> None:
            if isinstance(error, AtlasNeeded):
                self.atlas_needed.emit(path)
            else:
                self.failed.emit(title, str(error))

        title = f"Opening {path.name}"
        if path.suffix.lower() == SUFFIX:
            self._start(title, lambda report: open_project(path, report), opened_project)
        else:
            self.runner.start(Job(title, lambda report: load_study(path, atlas, labels, report), opened_study, refused))

    def change_settings(self, networks: NetworkSettings, model: ModelSettings) -> None:
        if project := self.state.project:
            self.state.set_project(replace(project, network_settings=networks, model_settings=model))
            if networks != project.network_settings:
                self._refresh_networks()

    def train(self) -> None:
        project = self.state.project
        if project is None:
            return

        def trained(new: Project) -> None:
            assert new.result is not None
            self._adopt(new)
            self.succeeded.emit(f"Found {new.result.count} communities. Press Play to watch them change.")

        self._start(TRAINING, lambda report: train_project(project, report), trained)

    def evaluate(self, settings: EvaluationSettings, truth: Path | None) -> None:
        project = self.state.project
        if project is None:
            return

        def work(report: Report) -> Project:
            return evaluate(
                replace(project, study=with_truth(project.study, truth)) if truth else project, settings, report
            )

        def evaluated(new: Project) -> None:
            self._adopt(new)
            self.succeeded.emit("The evaluation is done.")

        self._start(EVALUATING, work, evaluated)

    def save_picture(self, image: QImage, path: Path) -> None:
        """Not a job, so that it can be done while training goes on."""

        def written(future: Future[None]) -> None:
            if error := future.exception():
                self.failed.emit(f"Saving {path.name}", str(error))
            else:
                self.succeeded.emit(f"Saved {path.name}")

        self._background.call(lambda: save_png(image, path), written)

    def shut_down(self) -> None:
        self.runner.shut_down()
        self._background.shut_down()

    def save(self, path: Path, then: Callable[[], object] | None = None) -> None:
        project = self.state.project
        if project is None:
            return

        def saved(_: None) -> None:
            remember(path)
            self.state.mark_saved(project, path)
            self.succeeded.emit(f"Saved {path.name}")
            if then:
                then()

        self._start(f"Saving {path.name}", lambda report: save_project(project, path, report), saved, yields=False)

    def export_results(self, folder: Path, write: Callable[[Project, Path, Report], None]) -> None:
        def exported(_: None) -> None:
            self.succeeded.emit(f"Wrote the results to {folder}")

        if project := self.state.project:
            self._start("Exporting", lambda report: write(project, folder, report), exported, yields=False)

    def _start(
        self, title: str, work: Callable[[Report], object], done: Callable[..., None], yields: bool = True
    ) -> None:
        self.runner.start(Job(title, work, done, lambda error: self.failed.emit(title, str(error)), yields))

    def _show(self, project: Project, table: Path | None = None, example: bool = False) -> None:
        self.table, self.showing_example = table, example
        self.state.set_project(project)

    def _adopt(self, computed: Project) -> None:
        """Takes what a job computed, but keeps any settings that were changed while it ran."""
        assert self.state.project is not None
        self.state.set_obstacle("")
        parts = {name: getattr(computed, name) for name in ("networks", "result", "evaluation")}
        self.state.set_project(replace(self.state.project, **parts))

    def _refresh_networks(self) -> None:
        """Until there is a result, the matrices follow the settings. A result is kept, and marked stale."""
        project = self.state.project
        if project is None or project.result or project.evaluation or not self.can_train:
            return

        def refused(error: TgalError) -> None:
            assert self.state.project is not None
            self.state.set_project(replace(self.state.project, networks=None))
            self.state.set_obstacle(str(error))

        self.runner.start(Job(BUILDING, lambda report: with_networks(project, report), self._adopt, refused))

    def _job_started(self, job: Job) -> None:
        if job.title == TRAINING:
            self.state.set_live_losses([])

    def _job_progressed(self, progress: Progress) -> None:
        if progress.losses:
            self.state.add_losses(progress.losses)

    def _job_ended(self, job: Job, cancelled: bool) -> None:
        self.state.set_live_losses(None)
        project, networks = self.state.project, self.state.networks
        if (
            cancelled
            and job.title in (TRAINING, EVALUATING)
            and project
            and networks
            and networks.settings != project.network_settings
        ):
            self._refresh_networks()
