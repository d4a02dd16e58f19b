"""Makes the README's picture from the real window: python docs/make_screenshot.py"""

from pathlib import Path

from tgal_gui.app import open_window


def main() -> None:
    window = open_window()
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    def pose() -> None:
        assert window.state.study is not None
        window.state.set_step(4)
        window.state.set_region([region.name for region in window.state.study.regions].index("Secondary motor area L"))
        QTimer.singleShot(2000, save)

    def save() -> None:
        window.grab().save(str(Path(__file__).with_name("screenshot.png")))
        window.close()

    window.resize(1440, 800)
    window.workflows.succeeded.connect(pose)
    window.workflows.open_example()
    QApplication.exec()


if __name__ == "__main__":
    main()
