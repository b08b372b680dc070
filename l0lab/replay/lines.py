"""A log file as a stream of lines, less colour codes and the lines of other MPI ranks."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from l0sim import InputError

MAX_LINE_CHARS = 4 * 2**20
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[A-Za-z]")
# Intel MPI and MPICH, Open MPI, torchrun; then Slurm and PALS.
_RANK = re.compile(r"\[(?:\d{1,9},|rank ?|default)?(\d{1,9})\]|(?:^|\s)(\d{1,9}): ")
_CALL = re.compile(r"(?:--->|<---) ur|\(\.\w+ = ")
_PREFIX_CHARS = 300
_MAX_RANKS_NAMED = 16


class LogLines:
    """Iterating gives each line with its number in the file."""

    def __init__(self, path: str, rank: int | None) -> None:
        self.name = "<stdin>" if path == "-" else path
        self.has_nul = False
        self.cut_short = False
        """Whether a gzip stream ended early."""
        self.ranks: set[int] = set()
        self._path = path
        self._rank = rank

    def __iter__(self) -> Iterator[tuple[int, str]]:
        lines = self._read()
        ranked = None
        current = self._rank
        for number, line in lines:
            if ranked is not False and (call := _CALL.search(line)):
                rank = _rank_of(line, call.start())
                # The first call decides, so that a program's own `step 3: ` is no rank.
                # Line 1 may have lost its prefix to a cut.
                if rank is not None or number > 1:
                    ranked = ranked or rank is not None
                if rank is not None:
                    self.ranks.add(current := rank)
                    if self._rank is None and len(self.ranks) > 1:
                        raise self._choose_a_rank(lines)
            if self._rank is None or (ranked and current == self._rank):
                yield number, line
        if self._rank is not None and self._rank not in self.ranks:
            found = f"Its ranks: {self._named_ranks()}" if self.ranks else "It has no rank prefixes"
            raise InputError(f"{self.name} has no call of rank {self._rank}. {found}")

    def _read(self) -> Iterator[tuple[int, str]]:
        try:
            # Only a line feed ends a line, so that a progress bar does not shift the numbers.
            with io.TextIOWrapper(self._open(), "utf-8-sig", "replace", "\n") as file:
                for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARS), ""), 1):
                    self.has_nul = self.has_nul or "\0" in line
                    if len(line) == MAX_LINE_CHARS:
                        raise InputError(
                            f"{self.name}:{number}: the line is longer than the limit of 4 MiB"
                        )
                    yield number, _COLOUR.sub("", line) if "\x1b" in line else line
        except EOFError:
            self.cut_short = True
        except (OSError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"cannot read {self.name}: {reason}. Give a log file, a .gz of one, or -"
            ) from None

    def _open(self) -> BinaryIO | gzip.GzipFile:
        if self._path == "-":
            return open(sys.stdin.fileno(), "rb", closefd=False)
        is_packed = self._path.lower().endswith(".gz")
        return gzip.open(self._path) if is_packed else open(self._path, "rb")

    def _choose_a_rank(self, rest: Iterator[tuple[int, str]]) -> InputError:
        for _, line in rest:
            call = _CALL.search(line)
            if call and (rank := _rank_of(line, call.start())) is not None:
                self.ranks.add(rank)
        return InputError(
            f"{self.name} holds the calls of several ranks ({self._named_ranks()}). "
            f"Choose one, as in --rank {min(self.ranks)}"
        )

    def _named_ranks(self) -> str:
        ranks = sorted(self.ranks)
        more = f", ... {ranks[-1]}" if len(ranks) > _MAX_RANKS_NAMED else ""
        return ", ".join(map(str, ranks[:_MAX_RANKS_NAMED])) + more


def _rank_of(line: str, end: int) -> int | None:
    match = _RANK.search(line, 0, min(end, _PREFIX_CHARS))
    return int(match[1] or match[2]) if match else None
