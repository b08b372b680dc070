"""The function and the line of an instruction, from `addr2line`."""

import atexit
import os
import re
import subprocess
from contextlib import suppress
from functools import cache
from mmap import PROT_READ, mmap
from typing import NamedTuple

from l0sim.core.places import Frame, Location

_LIBRARY_HEADER = re.compile(r"/include/(sycl|c\+\+)/")
_ADAPTERS = "/source/adapters/"
_FIXED_ADDRESSES = b"\x02\x00"  # The ELF type of a program that is not position-independent.
_MAX_NAME = 80
_MAX_READERS = 16
_NOWHERE = "0x" + "f" * 16


class Site(NamedTuple):
    """An instruction, before anyone has looked up its name."""

    path: str
    offset: int
    """From the start of the file's first mapping, so it is the same in every run."""
    base: int

    @property
    def module(self) -> str:
        return os.path.basename(self.path)


class AdapterLine(Location):
    """A line in UR's tree. v1 and v2 have files of the same names, so it shows its folders."""

    @property
    def short_file(self) -> str:
        return self.file[self.file.rindex(_ADAPTERS) + 1 :]


class Description(NamedTuple):
    frame: Frame
    in_a_header: bool = False


@cache
def describe(site: Site) -> Description:
    """Of the functions that are inlined there, it takes the innermost that the user wrote."""
    frame = Frame(site.module, site.offset)
    try:
        reader = _reader_of(site.path)
        levels = reader.levels(site.offset + site.base * reader.has_fixed_addresses)
    except (OSError, ValueError):
        return Description(frame)
    function, source = min(levels, key=lambda level: bool(_LIBRARY_HEADER.search(level[1])))
    if line := re.match(r"([^?].*):([1-9]\d*)", source):
        frame = frame._replace(source=_location(os.path.normpath(line[1]), int(line[2])))
    elif reader.is_stripped:
        return Description(frame)  # The nearest export, which would name it, may be far off.
    name = function.replace("(anonymous namespace)::", "").partition("(")[0]
    frame = frame._replace(function=name.strip("?")[:_MAX_NAME])
    return Description(frame, bool(_LIBRARY_HEADER.search(source)))


def _location(path: str, line: int) -> Location:
    if _ADAPTERS in f"/{path}":
        return AdapterLine(os.path.join("/", path), line)
    return Location(path if os.path.isabs(path) else os.path.basename(path), line)


class _Reader:
    """It is kept running, as it needs seconds to read the debug information of an adapter."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file, mmap(file.fileno(), 0, prot=PROT_READ) as image:
            self.has_fixed_addresses = image[16:18] == _FIXED_ADDRESSES
            self.is_stripped = image.rfind(b".symtab\0") < 0
        self._process = subprocess.Popen(
            ["addr2line", "-afCi", "-e", path],
            env={name: value for name, value in os.environ.items() if name != "LD_PRELOAD"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            errors="replace",
            start_new_session=True,  # The report is written after Ctrl-C too.
        )

    def levels(self, address: int) -> list[tuple[str, str]]:
        """Return the function and the place of each level of inlining, innermost first."""
        asked, told = self._process.stdin, self._process.stdout
        assert asked is not None
        assert told is not None
        # Nothing ends an answer but the start of the next.
        asked.write(f"{address:#x}\n{_NOWHERE}\n")
        asked.flush()
        lines = []
        while (line := told.readline().rstrip("\n")) != _NOWHERE:
            if self._process.poll() is not None:
                raise OSError("addr2line has ended")
            lines.append(line)
        told.readline(), told.readline()
        return list(zip(lines[1::2], lines[2::2], strict=False)) or [("", "")]

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


_readers: dict[str, _Reader] = {}


def _reader_of(path: str) -> _Reader:
    _readers[path] = _readers.pop(path) if path in _readers else _Reader(path)
    if len(_readers) > _MAX_READERS:
        _readers.pop(next(iter(_readers))).close()
    return _readers[path]


@atexit.register
def _close_readers() -> None:
    while _readers:
        _readers.popitem()[1].close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_readers.clear)
