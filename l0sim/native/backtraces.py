"""Where a native call was made. Frames get their names only when a report needs them."""

import os
import re
import subprocess
from array import array
from functools import cache, cached_property, lru_cache
from itertools import islice, takewhile
from mmap import PROT_READ, mmap
from typing import NamedTuple

from attrs import define, field

from l0sim.core.places import Frame, Location, Stack
from l0sim.core.scheduler import Tenant

_RUNTIME = re.compile(r"lib(ze_|ur_|umf|sycl|stdc\+\+|c\.so|c-\d|ffi)|_ctypes\.")
_ABOVE_THE_DRIVER = re.compile(r"lib(ur_|umf|sycl)")
_LOGGING = re.compile(r"libze_|libstdc\+\+")
_INTERPRETER = re.compile(r"(lib)?python\d")
_UNTELLING = re.compile(r"libffi|libc\.so|libc-\d|(lib)?python\d")
_LIBRARY_HEADER = re.compile(r"/include/(sycl|c\+\+)/")
_MAX_FRAMES = 16
_FIXED_ADDRESSES = b"\x02\x00"  # The ELF type of a program that is not position-independent.
_MAX_NAME = 80


class Site(NamedTuple):
    """An instruction, before anyone has looked up its name."""

    path: str
    offset: int
    """From the start of the file's first mapping, so it is the same in every run."""
    base: int

    @property
    def module(self) -> str:
        return os.path.basename(self.path)


@define(eq=False)
class Life:
    """What became of a process."""

    exit_status: int | None = None
    """What it gave `exit`, once all its destructors have run."""
    has_ended: bool = False
    was_aborted: bool = False
    """Whether the driver ended it, for a failed assertion in a kernel."""
    uses_dpctl: bool = False
    tenant: Tenant = field(factory=Tenant)


class Backtrace(Stack):
    def __init__(self, life: Life, addresses: bytes, maps: str) -> None:
        self.life = life
        self._addresses = addresses
        self._maps = maps

    def __str__(self) -> str:
        site = self._own_site or next(reversed(self.sites), None)
        if site is None:
            return "native code"
        return "Python code" if _INTERPRETER.match(site.module) else _describe(site).frame.place

    @cached_property
    def sites(self) -> list[Site]:
        """Innermost first, from the caller of the driver or of the log."""
        sites = [
            # A return address belongs to the line after the call.
            Site(path, address - 1 - base, base)
            for address in array("Q", self._addresses)
            for start, end, base, path in _mappings(self._maps)
            if start <= address < end
        ]
        while sites and _LOGGING.match(sites[0].module):
            del sites[0]
        return sites

    @property
    def frames(self) -> list[Frame]:
        """Innermost first, as far as the C library or an interpreter."""
        sites = takewhile(lambda site: not _UNTELLING.match(site.module), self.sites)
        # UR's logger is on the stack only because that is how we learn of a UR call.
        frames = (frame for frame, _ in map(_describe, sites) if "logger::" not in frame.function)
        return list(islice(frames, _MAX_FRAMES))

    @property
    def source(self) -> Location | None:
        site = self._own_site
        if site is None or _INTERPRETER.match(site.module):
            return None
        return _describe(site).frame.source

    @property
    def ends_in_the_program(self) -> bool:
        return bool(self.sites) and not _ABOVE_THE_DRIVER.match(self.sites[0].module)

    @property
    def _own_site(self) -> Site | None:
        """Much of SYCL is compiled into the program from headers, and is not the user's code."""
        sites = [site for site in self.sites if not _RUNTIME.match(site.module)]
        own = (s for s in sites if _INTERPRETER.match(s.module) or not _describe(s).in_a_header)
        return next(own, sites[0] if sites else None)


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
                self._life.uses_dpctl |= "/libDPCTLSyclInterface" in maps
            self._known[addresses] = Backtrace(self._life, addresses, self._maps)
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


class _Description(NamedTuple):
    frame: Frame
    in_a_header: bool = False


@cache
def _describe(site: Site) -> _Description:
    """Of the functions that are inlined there, it takes the innermost that the user wrote."""
    frame = Frame(site.module, site.offset)
    try:
        with open(site.path, "rb") as file, mmap(file.fileno(), 0, prot=PROT_READ) as image:
            address = site.offset + site.base * (image[16:18] == _FIXED_ADDRESSES)
            is_stripped = image.rfind(b".symtab\0") < 0
        command = ["addr2line", "-fCi", "-e", site.path, f"{address:#x}"]
        output = subprocess.run(command, capture_output=True, errors="replace", check=True).stdout
    except (OSError, ValueError, subprocess.CalledProcessError):
        return _Description(frame)
    levels = re.findall(r"(.*)\n(.*)\n", output) or [("", "")]
    function, source = min(levels, key=lambda level: bool(_LIBRARY_HEADER.search(level[1])))
    if line := re.match(r"([^?].*):([1-9]\d*)", source):
        frame = frame._replace(source=Location(os.path.basename(line[1]), int(line[2])))
    elif is_stripped:
        return _Description(frame)  # The nearest export, which would name it, may be far off.
    frame = frame._replace(function=function.partition("(")[0].strip("?")[:_MAX_NAME])
    return _Description(frame, bool(_LIBRARY_HEADER.search(source)))
