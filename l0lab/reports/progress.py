"""A line of progress on standard error."""

import sys
from time import monotonic
from typing import Self

_TERMINAL_EVERY_S = 0.1
_LOG_EVERY_S = 10.0


class Progress:
    """Counts work done, as in `with Progress("runs", 80) as progress: progress.advance()`.

    A terminal has one line, which is erased at the end. A log gets a line every ten seconds.
    """

    def __init__(self, noun: str, total: int | None = None) -> None:
        self._noun = noun
        self._total = total
        self._done = 0
        self._terminal = sys.stderr.isatty()
        self._started = self._shown = monotonic()
        self._width = 0

    def advance(self) -> None:
        self._done += 1
        now = monotonic()
        if now - self._shown < (_TERMINAL_EVERY_S if self._terminal else _LOG_EVERY_S):
            return
        self._shown = now
        total = "" if self._total is None else f" of {self._total:,}"
        line = f"{self._done:,}{total} {self._noun} in {now - self._started:.0f} s"
        if self._terminal:
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
