"""The study, the few settings that matter, and the Train button."""

from collections import Counter
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tgal_engine.data.project import Project
from tgal_engine.errors import TgalError
from tgal_engine.limits import MAX_COMMUNITIES, MAX_EPOCHS, MAX_STEPS, MAX_VOLUMES
from tgal_engine.settings import DEFAULT_STEPS, DEVICES, MAX_SEED, MEASURES, METHODS, PRESETS, TR_RANGE
from tgal_engine.wording import count_of, some_of
from tgal_gui.follower import Follower
from tgal_gui.state import Change
from tgal_gui.widgets.text import label, primary_button
from tgal_gui.workflows import TRAINING, Workflows

Field = QSpinBox | QDoubleSpinBox | QComboBox
DEVICE_NAMES = dict(zip(DEVICES, ("Automatic", "NVIDIA GPU", "Apple GPU", "CPU"), strict=True))
FOR_SIGNALS = ("measure", "steps", "tr", "injection", "band_low", "band_high")


def _whole(low: int, high: int, suffix: str = "") -> QSpinBox:
    return QSpinBox(minimum=low, maximum=high, suffix=suffix)


def _decimal(low: float, high: float, step: float, decimals: int, suffix: str = "") -> QDoubleSpinBox:
    return QDoubleSpinBox(decimals=decimals, minimum=low, maximum=high, singleStep=step, suffix=suffix)


def _choice(options: dict[str, str]) -> QComboBox:
    box = QComboBox()
    for value, text in options.items():
        box.addItem(text.removesuffix(" correlation"), value)
    return box


class SettingsPanel(Follower):
    follows = Change.STUDY | Change.SETTINGS | Change.RESULT | Change.NETWORKS

    def __init__(self, workflows: Workflows) -> None:
        super().__init__(workflows.state)
        self._workflows = workflows
        self.fields: dict[str, Field] = {}
        self.summary, self.error = label(wrap=True), label(role="warning", wrap=True)
        self.more = QToolButton(autoRaise=True)
        self.more.setText("More settings")
        self.more.setCheckable(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._show_rows)
        self.train = primary_button("Train")
        self.train.clicked.connect(self._train_or_cancel)
        content = QWidget()
        self._form = QFormLayout(content)
        self._form.setContentsMargins(0, 0, 2, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._folded: list[str] = []
        self._add_rows()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(content)
        content.setAutoFillBackground(False)
        scroll.viewport().setAutoFillBackground(False)
        QVBoxLayout(self).addWidget(scroll)
        workflows.runner.started.connect(self._update_button)
        workflows.runner.ended.connect(self._update_button)

    def _add_rows(self) -> None:
        add = self._add_field
        self._add_heading("1  Study")
        self._form.addRow(self.summary)
        self._add_heading("2  Networks")
        add("measure", "Measure", _choice(MEASURES), "How the link between two regions' signals is measured.")
        add("steps", "Time steps", _whole(1, MAX_STEPS), "How many equal parts each run is split into.")
        add("tr", "TR", _decimal(0, TR_RANGE[1], 0.5, 3, " s"), "Seconds from one volume to the next.")
        before = "before the drug was given. No step crosses the injection."
        add("injection", "Injection after", _whole(0, MAX_VOLUMES, " vol."), f"Volumes acquired {before}")
        add("injection_step", "Injection after", _whole(0, MAX_STEPS, " steps"), f"Time steps {before}")
        self._add_heading("3  Train")
        count = _whole(1, MAX_COMMUNITIES)
        count.setSpecialValueText("Automatic")  # a field with such a text shows it at its lowest value, for None
        add(
            "communities",
            "Communities",
            count,
            "How many to find. Automatic takes the number that fits held-out data best.",
        )
        self._form.addRow(self.error)
        self._form.addRow(self.train)
        self._form.addRow(self.more)
        shown = len(self.fields)
        add("method", "Method", _choice(METHODS), "TGAL, or a method to compare it with. The others are tuned first.")
        paper = "The paper's settings train for 1000 epochs on the signals, do not decode, and are far less accurate."
        add("preset", "Preset", _choice({name: name.capitalize() for name in PRESETS}), paper)
        add("band_low", "Band from", _decimal(0, 10, 0.005, 3, " Hz"), "The lowest frequency in coherence.")
        add("band_high", "Band to", _decimal(0.001, 10, 0.01, 3, " Hz"), "The highest frequency in coherence.")
        add("epochs", "Epochs", _whole(1, MAX_EPOCHS), "How many times training passes over the study.")
        add("density", "Edges kept", _decimal(0.01, 0.5, 0.01, 2), "The share of strongest connections in each graph.")
        add("seed", "Seed", _whole(0, MAX_SEED), "The same seed gives the same result on this computer.")
        add("device", "Device", _choice(DEVICE_NAMES), "Automatic takes an NVIDIA GPU, then Apple's, then the CPU.")
        self._folded = list(self.fields)[shown:]

    def _add_heading(self, text: str) -> None:
        heading = label(text, "heading")
        heading.setContentsMargins(0, 12 if self._form.rowCount() else 0, 0, 0)
        self._form.addRow(heading)

    def _add_field(self, name: str, title: str, field: Field, explanation: str) -> None:
        self.fields[name] = field
        field.setToolTip(f"<p>{explanation}</p>")
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if isinstance(field, QComboBox):
            field.currentIndexChanged.connect(lambda: self._apply(name))
        else:
            field.setKeyboardTracking(False)
            field.installEventFilter(self)
            field.valueChanged.connect(lambda: self._apply(name))
        self._form.addRow(title, field)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:  # noqa: N802
        """Typing replaces a field's text; digits added to 'Automatic' would be refused without a word."""
        if event.type() == QEvent.Type.FocusIn and isinstance(watched, QAbstractSpinBox):
            QTimer.singleShot(0, watched, watched.selectAll)
        return False

    def start_training(self) -> None:
        """With any number that is typed but not yet entered."""
        for field in self.fields.values():
            if isinstance(field, QAbstractSpinBox):
                field.interpretText()
        self._workflows.train()

    def redraw(self, changes: Change) -> None:
        project = self.state.project
        if project is None:
            return
        self.summary.setText(_summary(project))
        if changes & (Change.STUDY | Change.SETTINGS):
            values = vars(project.network_settings) | vars(project.model_settings)
            values["preset"] = project.model_settings.preset
            values["steps"] = values["steps"] or DEFAULT_STEPS
            self.error.hide()
            for name, field in self.fields.items():
                with QSignalBlocker(field):
                    if isinstance(field, QComboBox):
                        field.setCurrentIndex(field.findData(values[name]))
                    else:
                        field.setValue(values[name] or field.minimum())  # type: ignore[arg-type]
            self._name_study_values(project)
        self._show_rows()
        self._update_button()

    def _name_study_values(self, project: Project) -> None:
        """An unset field says what the study itself gives."""
        subjects = project.study.subjects
        for name, values, unit, none in (
            ("tr", {s.tr for s in subjects}, "s", "Not given"),
            ("injection", {s.injection for s in subjects}, "vol.", "None"),
            ("injection_step", {s.injection for s in subjects}, "steps", "None"),
        ):
            field, given = self.fields[name], [value for value in values if value]
            assert not isinstance(field, QComboBox)
            field.setSpecialValueText(
                f"Study: {given[0]:g} {unit}" if len(given) == 1 else "From study" if given else none
            )

    def _show_rows(self) -> None:
        project = self.state.project
        signals = project is not None and project.study.has_signals
        in_steps = not signals or (project is not None and project.network_settings.injection_step is not None)
        self.more.setArrowType(Qt.ArrowType.DownArrow if self.more.isChecked() else Qt.ArrowType.RightArrow)
        for name, field in self.fields.items():
            applies = {"injection": not in_steps, "injection_step": in_steps}.get(
                name, signals or name not in FOR_SIGNALS
            )
            self._form.setRowVisible(field, applies and (self.more.isChecked() or name not in self._folded))

    def _apply(self, name: str) -> None:
        project, field = self.state.project, self.fields[name]
        if project is None:
            return
        value: Any
        if isinstance(field, QComboBox):
            value = field.currentData()
        else:
            value = None if field.specialValueText() and field.value() == field.minimum() else field.value()
        change: dict[str, Any] = {name: None if (name, value) == ("steps", DEFAULT_STEPS) else value}
        networks, model = project.network_settings, project.model_settings
        try:
            if name == "preset":
                kept = {own: getattr(model, own) for own in ("method", "seed", "device")}
                self._workflows.change_settings(networks, replace(PRESETS[value], **kept))
            elif hasattr(networks, name):
                self._workflows.change_settings(replace(networks, **change), model)
            else:
                self._workflows.change_settings(networks, replace(model, **change))
            self.error.hide()
        except TgalError as error:
            self.redraw(Change.SETTINGS)  # the field goes back to the value in force
            self.error.setText(str(error))
            self.error.show()

    def _is_training(self) -> bool:
        job = self._workflows.runner.job
        return job is not None and job.title == TRAINING

    def _update_button(self) -> None:
        self.train.setText(
            "Cancel training" if self._is_training() else "Train again" if self.state.result else "Train"
        )
        self.train.setEnabled(self._is_training() or self._workflows.can_train)

    def _train_or_cancel(self) -> None:
        (self._workflows.runner.cancel if self._is_training() else self.start_training)()


def _summary(project: Project) -> str:
    study, subjects = project.study, project.subjects or project.study.subjects
    groups = Counter(subject.group for subject in subjects)
    lines = [study.name + (" (simulated)" if study.simulated else "")]
    lines.append(f"{count_of(len(subjects), 'animal')}, {len(study.regions)} regions")
    if len(groups) > 1:
        lines.append(some_of(f"{count} {group}" for group, count in groups.items()))
    return "\n".join(lines)
