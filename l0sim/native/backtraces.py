"""Where a native call was made. Frames get their names only when a report needs them."""

import re
from array import array
from collections.abc import Callable
from copy import copy
from functools import cache, cached_property, lru_cache, partial
from itertools import dropwhile, islice, takewhile

from attrs import define, field

from l0sim.core.places import Frame, Location, Stack
from l0sim.core.scheduler import Tenant
from l0sim.native.symbols import AdapterLine, Site, describe

_SYSTEM = r"lib(ze_|stdc\+\+|c\.so|c-\d|pthread|gcc_s|[atl]san\.|clang_rt\.)"
_BELOW_THE_CALLER = re.compile(_SYSTEM)
_RUNTIME = re.compile(rf"{_SYSTEM}|lib(ur_|umf|sycl|ffi)|_ctypes\.")
_UR = re.compile(r"lib(ur_|umf)")
_ABOVE_THE_DRIVER = re.compile(r"lib(ur_|umf|sycl)")
_INTERPRETER = re.compile(r"(lib)?python\d")
_UNTELLING = re.compile(r"lib(ze_|ffi|c\.so|c-\d|[at]san\.)|(lib)?python\d")
_MAX_FRAMES = 16


@define(eq=False)
class Life:
    """What became of a process."""

    exit_status: int | None = None
    """What it gave `exit`, once all its destructors have run."""
    has_ended: bool = False
    was_aborted: bool = False
    """Whether the driver ended it, for a failed assertion in a kernel."""
    uses_dpctl: bool = False
    ran_its_tests: bool = False
    """Whether it is a GoogleTest program that got to the end of them, however they went."""
    tenant: Tenant = field(factory=Tenant)


class Backtrace(Stack):
    def __init__(self, life: Life, find_sites: Callable[[], list[Site]]) -> None:
        self.life = life
        self._find_sites = find_sites

    def __str__(self) -> str:
        site = self._own_site or next(reversed(self.sites), None)
        if site is None:
            return "native code"
        return "Python code" if _INTERPRETER.match(site.module) else describe(site).frame.place

    @cached_property
    def sites(self) -> list[Site]:
        """Innermost first, from the caller of the driver, the log or the C library."""
        return list(dropwhile(lambda s: _BELOW_THE_CALLER.match(s.module), self._find_sites()))

    @property
    def frames(self) -> list[Frame]:
        """Innermost first, as far as the C library or an interpreter."""
        sites = takewhile(lambda site: not _UNTELLING.match(site.module), self.sites)
        # UR's logger is on the stack only because that is how we learn of a UR call.
        told = dropwhile(lambda each: each.in_a_header, map(describe, sites))
        frames = (frame for frame, _ in told if "logger::" not in frame.function)
        return list(islice(frames, _MAX_FRAMES))

    @property
    def source(self) -> Location | None:
        site = self._own_site
        if site is None or _INTERPRETER.match(site.module):
            return None
        return describe(site).frame.source

    @property
    def adapter_source(self) -> Location | None:
        lines = (describe(site).frame.source for site in self.sites if _UR.match(site.module))
        return next((line for line in lines if isinstance(line, AdapterLine)), None)

    @property
    def ends_in_the_program(self) -> bool:
        return bool(self.sites) and not _ABOVE_THE_DRIVER.match(self.sites[0].module)

    @property
    def ends_in_ur(self) -> bool:
        return bool(self.sites and _UR.match(self.sites[0].module))

    def in_test(self, test: str | None) -> "Backtrace":
        same = copy(self)
        same.test = test
        return same

    @property
    def _own_site(self) -> Site | None:
        """Much of SYCL is compiled into the program from headers, and is not the user's code."""
        sites = [site for site in self.sites if not _RUNTIME.match(site.module)]
        own = (s for s in sites if _INTERPRETER.match(s.module) or not describe(s).in_a_header)
        return next(own, sites[0] if sites else None)


class Backtraces:
    """Those of one process. A place that calls again costs one look-up."""

    def __init__(self, pid: int, life: Life) -> None:
        self._life = life
        self._pid = pid
        self._maps = ""
        self._known: dict[bytes, Backtrace] = {}

    def of(self, addresses: bytes, test: str | None = None) -> Backtrace:
        known = self._known.get(addresses)
        if known is None:
            self._read_maps()
            known = Backtrace(self._life, cache(partial(_sites_at, addresses, self._maps)))
        if known.test != test:
            known = known.in_test(test)
        self._known[addresses] = known
        return known

    def _read_maps(self) -> None:
        """Libraries come and go, and the process may be gone by the time of the report."""
        try:
            with open(f"/proc/{self._pid}/maps", errors="replace") as file:
                maps = file.read()
        except OSError:
            return
        if maps and maps != self._maps:
            self._maps = maps
            self._life.uses_dpctl |= "/libDPCTLSyclInterface" in maps


def _sites_at(addresses: bytes, maps: str) -> list[Site]:
    return [
        # A return address belongs to the line after the call.
        Site(path, address - 1 - base, base)
        for address in array("Q", addresses)
        for start, end, base, path in _mappings(maps)
        if start <= address < end
    ]


@lru_cache(maxsize=16)
def _mappings(maps: str) -> list[tuple[int, int, int, str]]:
    """Return the start, end, file's base and file of each range of code."""
    bases: dict[str, int] = {}
    found, previous = [], ""
    for fields in (line.split(maxsplit=5) for line in maps.splitlines()):
        if len(fields) == 6:
            start, end = (int(address, 16) for address in fields[0].split("-"))
            # Some linkers start several segments in the file's first page.
            if not int(fields[2], 16) and fields[5] != previous:
                bases[fields[5]] = start
            if "x" in fields[1]:
                found.append((start, end, bases.get(fields[5], start), fields[5]))
        previous = fields[-1]
    return found
