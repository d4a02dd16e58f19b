"""Progress on a console: one changing line on a terminal, a line for each stage elsewhere."""

import threading
from typing import Self, TextIO

from tgal_engine.progress import Progress


class ConsoleReport:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._live = stream, stream.isatty()
        self._stage = self._shown = ""
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._show("")

    def __call__(self, progress: Progress) -> None:
        with self._lock:
            if progress.device:
                self.say(f"{progress.stage} on {progress.device}")
            elif progress.title != self._stage and not self._live:
                self.say(progress.title)
            self._stage = progress.title
            self._show(f"{progress.title} {progress.done / progress.total:.0%}" if progress.total else progress.title)

    def say(self, line: str) -> None:
        self._show("")
        encoding = self._stream.encoding or "utf-8"
        print(line.encode(encoding, "replace").decode(encoding), file=self._stream, flush=True)

    def _show(self, text: str) -> None:
        if self._live and text != self._shown:
            print(f"\r{' ' * len(self._shown)}\r{text}", end="", file=self._stream, flush=True)
            self._shown = text
