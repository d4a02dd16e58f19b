"""Builds a study's connectivity matrices, step by step."""

from collections import Counter

import numpy as np

from tgal_engine.connectivity.coherence import plan_welch
from tgal_engine.connectivity.measures import choose_estimator, connectivity_by_step
from tgal_engine.connectivity.steps import lay_steps, steps_before
from tgal_engine.data.project import Networks, StepLayout
from tgal_engine.data.study import Problem, Study, Subject
from tgal_engine.errors import FileError, TgalError
from tgal_engine.limits import MAX_NETWORK_VALUES, MIN_REGIONS
from tgal_engine.pipeline.refusals import most_common, none_left
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.settings import DEFAULT_STEPS, MEASURES, NetworkSettings
from tgal_engine.wording import count_of, some_of


def build_networks(study: Study, settings: NetworkSettings | None = None, report: Report = silent) -> Networks:
    """An animal whose data cannot give a network is left out, and listed in the result's `problems`."""
    plan = _Plan(study, settings or NetworkSettings())
    shape = (len(study.subjects), plan.steps, len(study.regions), len(study.regions))
    if np.prod(shape, dtype=float) > MAX_NETWORK_VALUES:
        raise TgalError(f"{' x '.join(map(str, shape))} connections are past the limit of {MAX_NETWORK_VALUES:,}.")
    matrices = np.empty(shape, np.float32)
    kept: list[Subject] = []
    problems = []
    for done, subject in enumerate(study.subjects):
        report(Progress("Building networks", done, len(study.subjects)))
        try:
            matrices[len(kept)] = plan.matrices(subject)
            _check_matrices(subject, matrices[len(kept)])
            kept.append(subject)
        except FileError as error:
            problems.append(Problem.of(subject.name, error))
    if not kept:
        raise none_left([*study.problems, *problems])
    matrices = matrices[: len(kept)]
    return Networks(
        settings=plan.settings,
        subjects=tuple(subject.name for subject in kept),
        matrices=matrices,
        steps_before_injection=plan.before,
        layouts=tuple(plan.layout(subject) for subject in kept if subject.has_signals),
        noise_floor=plan.noise_floor(kept),
        problems=tuple(problems),
        notes=(*plan.notes(kept), *_missing_notes(study, kept, matrices)),
    )


class _Plan:
    """What the settings and the study together say about steps, TR and injection."""

    def __init__(self, study: Study, settings: NetworkSettings) -> None:
        self.settings = settings
        self.steps = (settings.steps or DEFAULT_STEPS) if study.has_signals else len(study.subjects[0].data)
        listed = [subject.injection for subject in study.subjects if subject.injection]
        self._usual_injection = most_common(listed) if listed else None
        if not study.has_signals:
            self._check_matrix_settings(study)
        elif settings.measure == "coherence" and not any(self.tr(subject) for subject in study.subjects):
            cause = "coherence needs the TR (seconds between volumes), and neither the files nor the table give one"
            raise FileError(study.subjects[0].files[0], f"{cause}. Set the TR (--tr), or add a 'tr' column.")
        self.before = settings.injection_step or self._steps_before(study)
        if self.before is not None and self.before >= self.steps:
            total = count_of(self.steps, "step")
            raise TgalError(f"An injection after step {self.before} leaves no step after it: the study has {total}.")

    def _check_matrix_settings(self, study: Study) -> None:
        file = study.subjects[0].files[0]
        if self.settings.injection:
            raise FileError(file, "matrices have no volumes. Give the steps before the injection (--injection-step).")
        if self.settings.steps not in (None, self.steps):
            raise FileError(file, f"the study's matrices are already in {count_of(self.steps, 'step')}.")

    def _steps_before(self, study: Study) -> int | None:
        if not study.has_signals:
            return self._usual_injection
        runs = [(len(subject.data), at) for subject in study.subjects if (at := self.injection(subject))]
        if runs and self.steps < 2:
            raise TgalError("A study with an injection needs at least two steps, so that none crosses it.")
        possible = [steps_before(volumes, at, self.steps) for volumes, at in runs if at < volumes]
        return most_common(possible) if possible else None

    def tr(self, subject: Subject) -> float | None:
        return self.settings.tr or subject.tr

    def injection(self, subject: Subject) -> int | None:
        """In volumes. Controls with an empty cell are split where the other animals are."""
        if self.settings.injection_step:
            return None
        return self.settings.injection or subject.injection or self._usual_injection

    def layout(self, subject: Subject) -> StepLayout:
        volumes, injection = len(subject.data), self.injection(subject)
        if injection and injection >= volumes:
            cause = f"the injection comes after {injection} volumes, but the run has only {volumes}"
            raise FileError(subject.files[0], f"{cause}: too few volumes. Is the file cut off?")
        return lay_steps(volumes, self.steps, injection, self.before or 0)

    def matrices(self, subject: Subject) -> np.ndarray:
        if not subject.has_signals:
            if not self.settings.injection_step and subject.injection not in (None, self.before):
                cause = f"its injection follows step {subject.injection}, but the others' follows step {self.before}."
                raise FileError(subject.files[0], cause)
            return subject.data
        tr = self.tr(subject)
        if tr is None and self.settings.measure == "coherence":
            raise FileError(subject.files[0], "it has no TR, which coherence needs. Set it, or add a 'tr' column.")
        layout = self.layout(subject)
        estimate = choose_estimator(self.settings, layout.length, tr)
        if estimate is None:
            raise FileError(subject.files[0], self._too_short(subject, layout))
        return connectivity_by_step(subject.data, layout, estimate)

    def _too_short(self, subject: Subject, layout: StepLayout) -> str:
        """Says which setting would work."""
        tr, injection, settings = self.tr(subject), self.injection(subject), self.settings
        fixes = []
        for steps in range(self.steps - 1, 1 if injection else 0, -1):
            before = steps_before(layout.volumes, injection, steps) if injection else 0
            if choose_estimator(settings, lay_steps(layout.volumes, steps, injection, before).length, tr):
                fixes.append(f"{count_of(steps, 'step')} (--steps {steps})")
                break
        if choose_estimator(NetworkSettings("pearson"), layout.length, tr):
            fixes.append("Pearson correlation (--measure pearson)")
        measure = MEASURES[settings.measure].lower()
        if settings.measure == "coherence":
            measure += f" at {settings.band_low:g}-{settings.band_high:g} Hz with a TR of {tr:g} s"
        cause = f"too few volumes for {measure}: its {layout.volumes} give {layout.length} in each step."
        return f"{cause} Use {' or '.join(fixes)}." if fixes else f"{cause} A longer run is needed."

    def noise_floor(self, kept: list[Subject]) -> float | None:
        if not kept[0].has_signals or self.settings.measure != "coherence":
            return None
        band = self.settings.band_low, self.settings.band_high
        plans = [plan_welch(self.layout(subject).length, self.tr(subject) or 0, *band) for subject in kept]
        return float(np.mean([plan.noise_floor for plan in plans if plan]))

    def notes(self, kept: list[Subject]) -> list[str]:
        if not kept[0].has_signals:
            return []
        notes = []
        for layout, animals in Counter(self.layout(subject) for subject in kept).items():
            start, end = layout.left_over
            unused = f"{start} left over at the start and {end} at the end" if start or end else "none left over"
            notes.append(f"{count_of(animals, 'animal')}: {layout.steps} steps of {layout.length} volumes; {unused}.")
        sources = [(self.tr(s), "settings" if self.settings.tr else s.tr_source) for s in kept if self.tr(s)]
        for (tr, source), animals in Counter(sources).items():
            notes.append(f"{count_of(animals, 'animal')}: TR {tr:g} s, from the {source}.")
        if not self.settings.injection and (
            borrowed := [s.name for s in kept if self.injection(s) and not s.injection]
        ):
            notes.append(f"No injection is listed for {some_of(borrowed)}; the other animals' time was used.")
        return notes


def _check_matrices(subject: Subject, matrices: np.ndarray) -> None:
    """One empty matrix would spoil the weights that all animals share."""
    pairs = np.triu_indices(matrices.shape[-1], 1)
    for step, matrix in enumerate(matrices):
        values = matrix[pairs]
        values = values[np.isfinite(values)]
        if len(values) < MIN_REGIONS:
            cause = "the signals are flat or have missing values" if subject.has_signals else "it has no connections"
        elif np.ptp(values) <= 1e-5 * np.abs(values).max():
            cause = "every connection has the same value"
        elif values.max() <= 0:
            cause = "it has no positive connections"
        else:
            continue
        raise FileError(subject.file_of(step), f"the matrix of step {step + 1} is empty: {cause}.")


def _missing_notes(study: Study, kept: list[Subject], matrices: np.ndarray) -> list[str]:
    notes = []
    for subject, own in zip(kept, matrices, strict=True):
        absent = np.flatnonzero((np.isfinite(own).sum(-1) <= 1).any(0))
        if absent.size:
            names = some_of(study.regions[row].name for row in absent)
            notes.append(f"{subject.name} has no data at some steps for {names}. Their communities there are inferred.")
    return notes
