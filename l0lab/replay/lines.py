"""A log file as a stream of lines, less its packing, colour codes and Docker's JSON."""

import gzip
import io
import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from l0lab.replay.gaps import PIECES_OF_MARKS
from l0sim import InputError

MAX_LINE_CHARS = 4 * 2**20
_BLOCK_CHARS = 2**15
_MAX_IDLE_MIB = 256
_MAX_IDLE_LINES = 1_000_000
_GZIP = b"\x1f"  # The first byte, which no text starts with. A pipe may show only one at first.
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[A-Za-z]")
_MAY_MATTER = ("UR_RESULT_", "ur", "(.", '{"', *PIECES_OF_MARKS)

Line = tuple[int, str]


class LogLines:
    """Iterating gives each line that may matter, with its number in the file. That works once."""

    def __init__(self, path: str) -> None:
        self.path = path if path == "-" or os.path.isfile(path) else "-"
        """What a command can name it by. A pipe will be gone by then."""
        self.name = "<stdin>" if path == "-" else path
        self.has_nul = False
        self.cut_short = False
        """Whether a gzip stream ended early."""
        self._given = path
        self._unended: defaultdict[str, str] = defaultdict(str)
        """For each of a container's streams, the start of a line that Docker has split."""

    def __iter__(self) -> Iterator[Line]:
        number = 1
        idle_chars = idle_lines = 0
        for block, is_cut in self._blocks():
            count = block.count("\n")
            if is_cut:
                raise self._too_long(number + count - block.endswith("\n"))
            self.has_nul = self.has_nul or "\0" in block
            if not block.isspace() and any(piece in block for piece in _MAY_MATTER):
                idle_lines += count
                yield from self._split(block, number)
            number += count
            idle_chars += len(block)
            if "UR_RESULT_" in block:
                idle_chars = idle_lines = 0
            elif idle_chars > _MAX_IDLE_MIB * 2**20 or idle_lines > _MAX_IDLE_LINES:
                raise InputError(
                    f"{self.name}:{number}: past the limit of {_MAX_IDLE_MIB} MiB or "
                    f"{_MAX_IDLE_LINES:,} lines with no UR call. Log to a file of its own"
                )
        yield from ((number - 1, text) for text in self._unended.values() if text)

    def whole_text(self, max_mib: int) -> str:
        """Return every line, in place of iterating."""
        blocks, size = list[str](), 0
        for block, _ in self._blocks():
            if (size := size + len(block)) > max_mib * 2**20:
                limit = f"{self.name} is larger than the limit of {max_mib} MiB"
                raise InputError(f"{limit}. Give its end, as in tail -c 50M")
            lines = io.StringIO(block, "\n") if '{"log"' in block else [block]
            blocks += (self._unwrap(each) if each.startswith('{"') else each for each in lines)
        return "".join([*blocks, *self._unended.values()])

    def _split(self, block: str, first: int) -> Iterator[Line]:
        # Only a line feed ends a line, so that a progress bar does not shift the numbers.
        for number, line in enumerate(io.StringIO(block, "\n"), first):
            if line.startswith('{"'):
                line = self._unwrap(line)
            if len(line) >= MAX_LINE_CHARS:
                raise self._too_long(number)
            if len(line) > 1:
                yield number, _COLOUR.sub("", line) if "\x1b" in line else line

    def _unwrap(self, line: str) -> str:
        """Return the text in a record of Docker's `json-file`, once that text is a whole line."""
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
            if isinstance(text := record.get("log"), str):
                stream = str(record.get("stream"))
                text = self._unended.pop(stream, "") + text
                if text.endswith("\n") or len(text) >= MAX_LINE_CHARS:
                    return text
                self._unended[stream] = text
                return ""
        return line

    def _blocks(self) -> Iterator[tuple[str, bool]]:
        """Yield whole lines, many at a time, and whether the last of them is past the limit."""
        try:
            with self._opened() as file:
                while block := file.read(_BLOCK_CHARS):
                    rest = "" if block.endswith("\n") else file.readline(MAX_LINE_CHARS)
                    yield block + rest, len(rest) == MAX_LINE_CHARS
        except (OSError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"cannot read {self.name}: {reason}. Give a log file, a .gz of one, or -"
            ) from None

    @contextmanager
    def _opened(self) -> Iterator[io.TextIOWrapper]:
        is_stdin = self._given == "-"
        with open(0 if is_stdin else self._given, "rb", closefd=not is_stdin) as file:
            is_packed = file.peek(1).startswith(_GZIP) or self._given.lower().endswith(".gz")
            data = io.BufferedReader(_Unpacked(file, self)) if is_packed else file
            with io.TextIOWrapper(data, "utf-8-sig", "replace", "\n") as text:
                yield text

    def _too_long(self, number: int) -> InputError:
        return InputError(f"{self.name}:{number}: the line is longer than the limit of 4 MiB")


class _Unpacked(io.RawIOBase):
    """Gives all that there is of a gzip stream that ends early, as a killed program's does."""

    def __init__(self, file: BinaryIO, lines: LogLines) -> None:
        self._packed = gzip.GzipFile(fileobj=file)
        self._lines = lines

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._packed.readinto1(buffer)
        except EOFError:
            self._lines.cut_short = True
            return 0
