"""The files opened last, remembered between launches."""

from pathlib import Path

from PySide6.QtCore import QSettings

KEY = "recent_files"
KEPT = 6


def recent_files() -> list[Path]:
    names = QSettings().value(KEY, [], list)
    assert isinstance(names, list)
    return [Path(name) for name in names]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue(KEY, [str(path) for path in paths][:KEPT])
