"""Asks for a label image and the table that names its regions."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QGridLayout, QLineEdit, QPushButton, QWidget

from tgal_gui.widgets.text import label

EXPLANATION = (
    "An atlas is an image in which each voxel holds the number of its region. "
    "Scans must already be registered to it. The table of names is optional."
)


class AtlasDialog(QDialog):
    def __init__(self, parent: QWidget, table: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Choose the atlas for {table.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)
        self._folder = table.parent
        self._grid = QGridLayout(self)
        self._grid.addWidget(label(EXPLANATION, wrap=True), 0, 0, 1, 3)
        self.image = self._add_file_row("Label image", "NIfTI images (*.nii *.nii.gz *.hdr)")
        self.names = self._add_file_row("Region names", "Label tables (*.tsv *.csv *.txt *.label)")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._grid.addWidget(buttons, 3, 0, 1, 3)

    def paths(self) -> tuple[Path | None, Path | None]:
        image, names = (field.text().strip().strip('"') for field in (self.image, self.names))
        return (self._folder / image if image else None), (self._folder / names if names else None)

    def _add_file_row(self, title: str, kinds: str) -> QLineEdit:
        field, browse, row = QLineEdit(), QPushButton("Browse…"), self._grid.rowCount()
        field.setAccessibleName(title)
        browse.setAutoDefault(False)

        def choose() -> None:
            if name := QFileDialog.getOpenFileName(self, title, str(self._folder), f"{kinds};;All files (*)")[0]:
                field.setText(name)

        browse.clicked.connect(choose)
        for column, widget in enumerate((label(title), field, browse)):
            self._grid.addWidget(widget, row, column)
        return field
