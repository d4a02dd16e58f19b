"""The regions in their community colours: in 3D where that is possible, else as a flat network."""

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QComboBox, QStackedWidget

from tgal_engine.palette import COLOURS, community_name
from tgal_engine.scene.shot import Camera
from tgal_gui.state import AppState, Change
from tgal_gui.views.brain_canvas import BrainCanvas
from tgal_gui.views.card import Card
from tgal_gui.views.network_canvas import NetworkCanvas
from tgal_gui.widgets.pictures import PICTURE_SCALE
from tgal_gui.widgets.swatches import Legend
from tgal_gui.widgets.text import label, show_hover

ANGLES = {
    "Oblique": Camera(),
    "Top": Camera(180, 90),
    "Bottom": Camera(0, -90),
    "Left": Camera(90, 0),
    "Right": Camera(270, 0),
    "Front": Camera(0, 0),
    "Network": None,
}


class BrainView(Card):
    follows = Change.SHOWN | Change.REGION

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "Brain")
        self.solid, self.flat = BrainCanvas(), NetworkCanvas()
        self.legend, self.remark = Legend(), label(role="muted", wrap=True)
        self._has_opengl = True
        self.angle = QComboBox()
        self.angle.setToolTip("Drag the brain to turn it, scroll to zoom, and double-click to reset")
        self.angle.addItems(list(ANGLES))
        self.angle.textActivated.connect(self._choose_angle)
        self.add_control(self.angle)
        self._stack = QStackedWidget()
        for canvas in (self.solid, self.flat):
            self._stack.addWidget(canvas)
            canvas.clicked.connect(state.set_region)
            canvas.hovered.connect(self._name_region)
        self.solid.unavailable.connect(self._lose_opengl)
        self.body.addWidget(self._stack, 1)
        self.body.addWidget(self.remark)
        self.body.addWidget(self.legend)

    @property
    def in_3d(self) -> bool:
        return self._stack.currentWidget() is self.solid

    def redraw(self, changes: Change) -> None:
        state, study = self.state, self.state.study
        if study is None:
            return
        if Change.STUDY in changes:
            self.angle.setCurrentIndex(0)
            if study.has_anatomy and self._has_opengl:
                self.solid.load(study.volume, study.regions, state.colours())
        can_be_3d = study.has_anatomy and self._has_opengl
        self.angle.setVisible(can_be_3d)
        if can_be_3d and ANGLES[self.angle.currentText()]:
            self._stack.setCurrentWidget(self.solid)
            self.solid.show_regions(state.colours(), state.region)
            self.title.setText("Brain (schematic atlas)" if study.volume and study.volume.schematic else "Brain")
        else:
            self._stack.setCurrentWidget(self.flat)
            self.flat.show_network(state.networks, state.matrix(), state.colours(), state.region)
            self.title.setText("Network")
        self.remark.setText(
            "No 3D view: " + ("this computer has no OpenGL." if study.has_anatomy else "no atlas image or centres.")
        )
        self.remark.setVisible(not can_be_3d)
        self.caption.setText(state.caption())
        entries = [(COLOURS[c], str(c + 1)) for c in range(state.result.count)] if state.result else []
        self.legend.set_entries([(None, "Community" if entries else "Train to colour the communities."), *entries])

    def capture(self, captured: Callable[[QImage], None]) -> None:
        self.catch_up()
        finish = super().capture
        if self.in_3d:
            self.solid.draw_for_picture(PICTURE_SCALE, lambda: finish(captured))
        else:
            finish(captured)

    def shut_down(self) -> None:
        self.solid.shut_down()
        self.flat.shut_down()

    def _choose_angle(self, name: str) -> None:
        if camera := ANGLES[name]:
            self.solid.set_camera(camera)
        self.catch_up(Change.STEP)

    def _lose_opengl(self) -> None:
        self._has_opengl = False
        self.catch_up(Change.STEP)

    def _name_region(self, position: QPoint, row: int | None) -> None:
        study, labels, text = self.state.study, self.state.labels, ""
        if study and row is not None and row < len(study.regions):
            text = study.regions[row].name + ("" if labels is None else f"\n{community_name(labels[row])}")
        show_hover(self._stack, position, text)
