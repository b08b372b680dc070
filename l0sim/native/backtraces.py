"""Where a native call was made. Frames get their names only when a report needs them."""

import os
import re
import subprocess
from array import array
from functools import cache, cached_property, lru_cache
from itertools import count, islice, takewhile
from mmap import PROT_READ, mmap
from typing import NamedTuple

from attrs import define

from l0sim.core.findings import Location

_RUNTIME = re.compile(r"lib(ze_|ur_|umf|sycl|stdc\+\+|c\.so|c-\d|ffi)|_ctypes\.")
_LOGGING = re.compile(r"libze_|libstdc\+\+")
_INTERPRETER = re.compile(r"(lib)?python\d")
_UNTELLING = re.compile(r"libffi|libc\.so|libc-\d|(lib)?python\d")
_MAX_LINES = 16
_FIXED_ADDRESSES = b"\x02\x00"  # The ELF type of a program that is not position-independent.
_MAX_NAME = 80
_SERIALS = count()


class Frame(NamedTuple):
    path: str
    offset: int
    """From the start of the file's first mapping, so it is the same in every run."""
    base: int

    @property
    def module(self) -> str:
        return os.path.basename(self.path)

    def __str__(self) -> str:
        function, place = _describe(self)
        return f"{function} ({place})" if function else place


@define(eq=False)
class Life:
    """What became of a process."""

    exit_status: int | None = None
    """What it gave `exit`, once all its destructors have run."""
    has_ended: bool = False


class Backtrace(Location):
    """A location that prints as the innermost frame of the program's own code."""

    life: Life
    _addresses: bytes
    _maps: str

    @classmethod
    def of(cls, life: Life, addresses: bytes, maps: str) -> "Backtrace":
        backtrace = cls("native code", next(_SERIALS))
        backtrace.life, backtrace._addresses, backtrace._maps = life, addresses, maps
        return backtrace

    @cached_property
    def frames(self) -> list[Frame]:
        """Innermost first, from the caller of the driver or of the log."""
        frames = [
            # A return address belongs to the line after the call.
            Frame(path, address - 1 - base, base)
            for address in array("Q", self._addresses)
            for start, end, base, path in _mappings(self._maps)
            if start <= address < end
        ]
        while frames and _LOGGING.match(frames[0].module):
            del frames[0]
        return frames

    def __str__(self) -> str:
        own = (frame for frame in self.frames if not _RUNTIME.match(frame.module))
        frame = next(own, self.frames[-1] if self.frames else None)
        if frame is None:
            return self.file
        return "Python code" if _INTERPRETER.match(frame.module) else _describe(frame)[1]

    def lines(self) -> list[str]:
        """Return a line for each frame, as far as the C library or an interpreter."""
        frames = takewhile(lambda frame: not _UNTELLING.match(frame.module), self.frames)
        # UR's logger is on the stack only because that is how we learn of a UR call.
        texts = (text for text in map(str, frames) if "logger::" not in text)
        return [f"#{number} {text}" for number, text in enumerate(islice(texts, _MAX_LINES))]


class Backtraces:
    """Those of one process. A place that calls again costs one look-up."""

    def __init__(self, pid: int, life: Life) -> None:
        self._life = life
        self._pid = pid
        self._maps = ""
        self._known: dict[bytes, Backtrace] = {}

    def of(self, addresses: bytes) -> Backtrace:
        if addresses not in self._known:
            # Libraries come and go, and the process may be gone by the time of the report.
            try:
                with open(f"/proc/{self._pid}/maps", errors="replace") as file:
                    maps = file.read()
            except OSError:
                maps = ""
            if maps and maps != self._maps:
                self._maps = maps
            self._known[addresses] = Backtrace.of(self._life, addresses, self._maps)
        return self._known[addresses]


@lru_cache(maxsize=16)
def _mappings(maps: str) -> list[tuple[int, int, int, str]]:
    """Return the start, end, file's base and file of each range of code."""
    bases: dict[str, int] = {}
    found = []
    for fields in (line.split(maxsplit=5) for line in maps.splitlines()):
        if len(fields) == 6:
            start, end = (int(address, 16) for address in fields[0].split("-"))
            if not int(fields[2], 16):
                bases[fields[5]] = start
            if "x" in fields[1]:
                found.append((start, end, bases.get(fields[5], start), fields[5]))
    return found


@cache
def _describe(frame: Frame) -> tuple[str, str]:
    """Return the function, if it is known, and the source line or else the offset."""
    place = f"{frame.module}+{frame.offset:#x}"
    try:
        with open(frame.path, "rb") as file, mmap(file.fileno(), 0, prot=PROT_READ) as image:
            address = frame.offset + frame.base * (image[16:18] == _FIXED_ADDRESSES)
            is_stripped = image.rfind(b".symtab\0") < 0
        command = ["addr2line", "-fCs", "-e", frame.path, f"{address:#x}"]
        output = subprocess.run(command, capture_output=True, errors="replace", check=True).stdout
    except (OSError, ValueError, subprocess.CalledProcessError):
        return "", place
    function, _, source = output.partition("\n")
    if line := re.match(r"[^?].*:[1-9]\d*", source):
        place = line[0]
    elif is_stripped:
        return "", place  # The name would be that of the nearest export, which may be far off.
    return function.partition("(")[0].strip("?")[:_MAX_NAME], place
