"""The help that ships with the app."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from tgal_engine.resources import resource_path


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget, topic: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("TGAL Studio help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 560)
        pages = ("\n" + resource_path("help.md").read_text(encoding="utf-8")).split("\n# ")[1:]
        titles = [page.partition("\n")[0] for page in pages]
        self.topics, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self.text.document().setDocumentMargin(14)
        self.topics.setFixedWidth(200)
        self.topics.addItems(titles)
        self.topics.currentRowChanged.connect(lambda place: self.text.setMarkdown(f"## {pages[place]}"))
        self.topics.setCurrentRow(titles.index(topic) if topic in titles else 0)
        row = QHBoxLayout(self)
        row.addWidget(self.topics)
        row.addWidget(self.text, 1)
