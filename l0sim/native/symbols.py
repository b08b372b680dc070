"""The function and the line of an instruction, from `llvm-symbolizer` or `addr2line`."""

import atexit
import os
import re
import shutil
import struct
import subprocess
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from l0sim.core.authorship import is_library_function, is_library_header, is_users_module
from l0sim.core.places import Frame, Location

_ADAPTERS = "/source/adapters/"
_ELF_HEADER = struct.Struct("<16xH22xQ12xH2x")  # The type, and where and how many sections are.
_SECTION = struct.Struct("<4xI56x")
_FIXED_ADDRESSES = 2  # The type of a program that is not position-independent.
_SYMBOL_TABLE = 2
_OPERATOR = re.compile(r"\boperator(\(\)|[<>=-]+| )")
_HIDDEN, _SHOWN = str.maketrans("<>() ", "\1\2\3\4\5"), str.maketrans("\1\2\3\4\5", "<>() ")
_BRACKETED = re.compile(r"<[^<>]*>|\([^()]*\)( const)?")
_MAX_NAME = 80
_MAX_READERS = 16
_NOT_INHERITED = ("LD_PRELOAD", "DEBUGINFOD_URLS", "LLVM_SYMBOLIZER_OPTS")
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


class Level(NamedTuple):
    """A function that an instruction is part of. Inlining makes it part of several."""

    frame: Frame
    in_a_header: bool = False


@cache
def levels_at(site: Site) -> list[Level]:
    """Innermost first. There is always one."""
    try:
        reader = _reader_of(site.path)
        told = reader.levels(site.offset + site.base * reader.has_fixed_addresses)
    except (OSError, ValueError, struct.error):
        return [_level(site, "", "")]
    # With no symbols, the name is that of the nearest export, which may be far off.
    return [
        _level(site, "" if reader.is_stripped and place[:1] == "?" else function, place)
        for function, place in told
    ]


def describe(site: Site) -> Level:
    """Of the functions that are inlined there, it takes the innermost that is in no header."""
    return min(levels_at(site), key=lambda level: level.in_a_header)


def _level(site: Site, function: str, place: str) -> Level:
    name, source = short_name(function), None
    if found := re.match(r"([^?].*):([1-9]\d*)", place):
        source = location_of(found[1], int(found[2]))
    # Code that the compiler has merged or made up has a file, but no line.
    path = found[1] if found else place.rpartition(":")[0]
    in_the_program = is_users_module(site.path)
    by_its_name = in_the_program and not found and is_library_function(name)
    in_a_header = by_its_name or is_library_header(path)
    is_users = in_the_program and not (in_a_header or isinstance(source, AdapterLine))
    return Level(Frame(site.module, site.offset, name, source, is_users), in_a_header)


def short_name(function: str) -> str:
    """Return a C++ name without its return type, parameters and template arguments."""
    name = function.replace("(anonymous namespace)::", "").strip("?")
    name, count = _OPERATOR.sub(_hide_brackets, name), 1
    while count:
        name, count = _BRACKETED.subn("", name)
    name = name.partition(" [clone")[0].strip().rpartition(" ")[2]
    return name.translate(_SHOWN)[:_MAX_NAME]


def _hide_brackets(operator: re.Match[str]) -> str:
    return operator[0].translate(_HIDDEN)


def location_of(path: str, line: int) -> Location:
    path = os.path.normpath(path)
    if _ADAPTERS in f"/{path}":
        return AdapterLine(os.path.join("/", path), line)
    return Location(path if os.path.isabs(path) else os.path.basename(path), line)


def _tool_for(path: str) -> list[str]:
    """addr2line starts faster, but that of binutils 2.40 loses inlined calls in Clang's DWARF 5."""
    if (is_users_module(path) or not shutil.which("addr2line")) and (llvm := llvm_symbolizer()):
        return [llvm, "--output-style=GNU"]
    return ["addr2line"]


@cache
def llvm_symbolizer() -> str | None:
    """Intel's compiler has one, in a folder that is not on the path."""
    folders = [*os.get_exec_path(), *(f"{each}/compiler" for each in os.get_exec_path() if each)]
    return shutil.which("llvm-symbolizer", path=os.pathsep.join(folders))


class _Reader:
    """It is kept running, as it needs seconds to read the debug information of an adapter."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            kind, sections_at, count = _ELF_HEADER.unpack(file.read(_ELF_HEADER.size))
            file.seek(sections_at)
            sections = _SECTION.iter_unpack(file.read(count * _SECTION.size))
        self.has_fixed_addresses = kind == _FIXED_ADDRESSES
        self.is_stripped = (_SYMBOL_TABLE,) not in sections
        self._process = subprocess.Popen(
            [*_tool_for(path), "-a", "-f", "-C", "-i", "-e", path],
            env={name: value for name, value in os.environ.items() if name not in _NOT_INHERITED},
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
                raise OSError("the reader has ended")
            lines.append(line)
        told.readline(), told.readline()
        functions = lines[1::2]
        if len(functions) > 1 and functions[0] == functions[-1]:
            functions[0] = ""  # With line tables alone, addr2line gives it the outermost's name.
        return list(zip(functions, lines[2::2], strict=False)) or [("", "")]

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
