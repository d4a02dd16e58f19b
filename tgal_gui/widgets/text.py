"""Text widgets that never read a user's names as markup."""

import html

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QPushButton, QSizePolicy, QToolTip, QWidget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setText(text)
    widget.setWordWrap(wrap)
    if wrap:  # a long name must not widen the window
        policy = widget.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        widget.setSizePolicy(policy)
    return widget


def breakable(name: str) -> str:
    """Lets a label wrap a name whose words are joined by dots or underscores."""
    return name.translate({ord(joint): joint + "\N{ZERO WIDTH SPACE}" for joint in "._"})


def primary_button(text: str) -> QPushButton:
    button = QPushButton(text)
    button.setProperty("role", "primary")
    return button


def tooltip(text: str) -> str:
    return f"<p style='white-space:pre'>{html.escape(text)}</p>" if text else ""


def show_hover(widget: QWidget, position: QPoint, text: str) -> None:
    """Empty text hides it."""
    QToolTip.showText(widget.mapToGlobal(position), tooltip(text), widget)


def message_box(parent: QWidget, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
