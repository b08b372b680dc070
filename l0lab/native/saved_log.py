"""The copy of a program's UR log that `exec --log` saves."""

from contextlib import ExitStack
from typing import Self

from l0lab.replay.labels import tag_of
from l0lab.reports.files import open_output
from l0sim import InputError


class SavedLog:
    """A failure to write is kept in `problem`, so that the program and its checks go on."""

    def __init__(self, path: str) -> None:
        self.problem: str | None = None
        self._stack = ExitStack()
        self._file = self._stack.enter_context(open_output(path))
        self._processes: dict[object, str] = {}
        self._unended: dict[tuple[object, object], str] = {}
        """By process and thread: the start of a line, which 2025.0 writes as a call begins."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._close(error)

    def take(self, process: object, thread: object, text: str) -> None:
        """Add what one thread has logged, once it has ended the line."""
        text = self._unended.pop((process, thread), "") + text
        if text.endswith("\n"):
            self.write(process, text)
        else:
            self._unended[process, thread] = text

    def end_lines(self) -> None:
        for process, thread in list(self._unended):
            self.take(process, thread, "\n")

    def write(self, process: object, lines: str) -> None:
        """Add whole lines. Each process but the first gets a tag, as addresses may agree."""
        tag = self._processes.setdefault(process, tag_of(len(self._processes)))
        try:
            if self.problem is None:
                self._file.write(
                    "".join(tag + line for line in lines.splitlines(True)) if tag else lines
                )
        except OSError as error:
            self._close(error)

    def _close(self, error: BaseException | None) -> None:
        """After an `error`, an older file of that name stays as it was."""
        try:
            self._stack.__exit__(type(error) if error else None, error, None)
        except InputError as failure:
            self.problem = str(failure)
