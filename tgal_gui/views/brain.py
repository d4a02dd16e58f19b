"""The regions in 3D: solid or as nodes in a glass brain, whole or cut open."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QSlider

from tgal_engine.scene.shot import Camera, Cut
from tgal_gui.selection import Change
from tgal_gui.state import AppState
from tgal_gui.views.brain_canvas import BrainCanvas
from tgal_gui.views.panel_view import PanelView
from tgal_gui.widgets.choices import Choices
from tgal_gui.widgets.pictures import PICTURE_SCALE

ANGLES = {
    "Oblique": Camera(),
    "Top": Camera(180, 90),
    "Bottom": Camera(0, -90),
    "Left": Camera(90, 0),
    "Right": Camera(270, 0),
    "Front": Camera(0, 0),
    "Back": Camera(180, 0),
}
GLASS = "Glass"
# For a cutaway: its axis, whether the low side stays, and a camera that looks at the cut.
STYLES = {
    "Solid": None,
    GLASS: None,
    "Cut the top": (2, True, Camera(62, 50)),
    "Cut the left": (0, False, Camera(75, 15)),
    "Cut the front": (1, True, Camera(30, 20)),
}
NO_ANATOMY = "There is no 3D view, since the study has no atlas image or region centres."
NO_OPENGL = "There is no 3D view, since this computer has no OpenGL."


class BrainView(PanelView):
    unavailable = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "Brain")
        self.solid, self._has_opengl = BrainCanvas(), True
        self.angle = Choices("Drag the brain to turn it, scroll to zoom, and double-click to reset", ANGLES)
        self.style_choice = Choices("Solid regions, nodes and the strongest connections, or a cutaway", STYLES)
        self.cut_at = QSlider(Qt.Orientation.Horizontal)
        self.cut_at.setRange(5, 95)
        self.cut_at.setValue(50)
        self.cut_at.setToolTip("Where to cut")
        self.cut_at.setAccessibleName("Where to cut")
        self.cut_at.setFixedWidth(80)
        self.angle.activated.connect(lambda: self._aim(ANGLES[self.angle.currentText()]))
        self.style_choice.activated.connect(self._restyle)
        self.cut_at.valueChanged.connect(lambda: self._aim(self.solid.camera))
        self.add_toolbar(self.style_choice, self.angle, self.cut_at)
        self.cut_at.hide()
        self.solid.unavailable.connect(self._lose_opengl)
        self.set_canvas(self.solid)

    @property
    def in_3d(self) -> bool:
        return bool(self.state.study and self.state.study.has_anatomy and self._has_opengl)

    def redraw(self, changes: Change) -> None:
        study = self.state.study
        if study is None:
            return
        for widget in (self.angle, self.style_choice):
            widget.setEnabled(self.in_3d)
        self.legend.setVisible(self.in_3d)
        if not self.in_3d:
            self.solid.message = NO_OPENGL if study.has_anatomy else NO_ANATOMY
            self.solid.update()
            self.set_study_caption()
            return
        if Change.STUDY in changes:
            self.angle.setCurrentIndex(0)
            self.solid.load(study.volume, study.regions)
        self.solid.show_panels(*self.panels())
        if study.volume and study.volume.schematic:
            self.caption.setText(f"{self.caption.text()} · schematic atlas")

    def capture(self, captured: Callable[[QImage], None]) -> None:
        self.catch_up()
        finish = super().capture
        if self.in_3d:
            self.solid.draw_for_picture(PICTURE_SCALE, lambda: finish(captured))
        else:
            finish(captured)

    def shut_down(self) -> None:
        self.solid.shut_down()

    def _restyle(self) -> None:
        cutaway = STYLES[self.style_choice.currentText()]
        self.solid.glass = self.style_choice.currentText() == GLASS
        self.cut_at.setVisible(cutaway is not None)
        self._aim(cutaway[2] if cutaway else self.solid.camera)

    def _aim(self, camera: Camera) -> None:
        cutaway = STYLES[self.style_choice.currentText()]
        self.solid.move_camera(camera, Cut(cutaway[0], self.cut_at.value() / 100, cutaway[1]) if cutaway else None)

    def _lose_opengl(self) -> None:
        self._has_opengl = False
        self.catch_up(Change.STEP)
        self.unavailable.emit()
