"""Where a native call was made. Frames get their names only when a report needs them."""

import os
import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, dropwhile, islice, takewhile

from attrs import define, field

from l0sim.core import authorship
from l0sim.core.authorship import INTERPRETER, SYSTEM
from l0sim.core.places import Frame, Location, Stack
from l0sim.core.scheduler import Tenant
from l0sim.native.procfs import mappings_in
from l0sim.native.protocol import ONEMKL
from l0sim.native.symbols import AdapterLine, Site, describe, levels_at, location_of

_BELOW_THE_CALLER = re.compile(SYSTEM)
_UR = re.compile(r"lib(ur_|umf)")
_ABOVE_THE_DRIVER = re.compile(r"lib(ur_|umf|sycl)")
_UP_TO_SYCL = re.compile(rf"{SYSTEM}|{_UR.pattern}|libsycl[.-]")
_OURS = re.compile(r"lib(ze_|[at]san\.)")
_UNTELLING = re.compile(rf"{_OURS.pattern}|lib(ffi|c\.so|c-\d)|{INTERPRETER.pattern}")
_TRACING = re.compile(r"logger::|context_t::notify|^xpti")
"""These are on the stack only because that is how we learn of a UR call."""
_MAX_FRAMES = 16
_MAX_USERS_FRAMES = 8
# A place's bytes, as `c/places.h` describes them.
_END_OF_ADDRESSES = b"\xff" * 8
_LINE = re.compile(rb"(.)(.{4})([^\0]*)\0([^\0]*)\0", re.DOTALL)
_OF_PYTHON, _OF_SYCL = b"P", b"S"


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
    def __init__(
        self, life: Life, find_sites: Callable[[], list[Site]], lines: bytes = b""
    ) -> None:
        """`lines` are those that Python and SYCL knew of."""
        self.life = life
        self._find_sites = find_sites
        self._lines = lines

    def __str__(self) -> str:
        if frame := self._own_frame or next(self._told(_OF_PYTHON), None):
            return frame.place
        if any(INTERPRETER.match(site.module) for site in self.sites):
            return "Python code"
        if self.through_sycl:
            return "SYCL's own code"
        outer = (s for s in reversed(self.sites) if not _BELOW_THE_CALLER.match(s.module))
        return next((describe(site).frame.place for site in outer), "native code")

    @cached_property
    def sites(self) -> list[Site]:
        """Innermost first, from the caller of the driver, the log or the C library."""
        return list(dropwhile(lambda s: _BELOW_THE_CALLER.match(s.module), self._find_sites()))

    @property
    def frames(self) -> list[Frame]:
        """Innermost first: any that a signal interrupted, the libraries', and the user's."""
        users = list(islice(self._users_frames(), _MAX_USERS_FRAMES))
        below = takewhile(lambda frame: not frame.is_users, self._frames_below())
        return [*islice(below, _MAX_FRAMES - len(users)), *users]

    @property
    def source(self) -> Location | None:
        return self._own_frame.source if self._own_frame else None

    @property
    def adapter_source(self) -> Location | None:
        lines = (describe(site).frame.source for site in self.sites if _UR.match(site.module))
        return next((line for line in lines if isinstance(line, AdapterLine)), None)

    @property
    def ends_in_the_program(self) -> bool:
        return bool(self.sites) and not _ABOVE_THE_DRIVER.match(self.sites[0].module)

    @property
    def ends_in_the_users_code(self) -> bool:
        return bool(self.sites) and authorship.is_users_module(self.sites[0].path)

    @property
    def through_sycl(self) -> bool:
        return any(site.module.startswith(("libsycl.", "libsycl-")) for site in self.sites)

    @property
    def through_onemkl(self) -> bool:
        return any(site.module.startswith(ONEMKL) for site in self.sites)

    @property
    def through_dpnp(self) -> bool:
        return any("/dpnp/" in site.path and ".cpython-" in site.module for site in self.sites)

    @property
    def ends_in_ur(self) -> bool:
        return bool(self.sites and _UR.match(self.sites[0].module))

    def in_test(self, test: str | None) -> "Backtrace":
        same = copy(self)
        same.test = test
        return same

    @cached_property
    def _own_frame(self) -> Frame | None:
        """The user's innermost that has a line, or else the user's innermost."""
        with_a_line = (frame for frame in self._users_frames() if frame.source)
        return next(chain(with_a_line, self._users_frames()), None)

    def _users_frames(self) -> Iterator[Frame]:
        python = list(self._told(_OF_PYTHON))
        # What lies beyond an interpreter is further out than its lines. A stack with lines ends in
        # one, which a program may have built in under a name of its own.
        built_in = self.sites[-1].path if python and self.sites else None
        inner = takewhile(
            lambda site: site.path != built_in and not INTERPRETER.match(site.module), self.sites
        )
        sites = (site for site in inner if authorship.is_users_module(site.path))
        native = (each.frame for site in sites for each in levels_at(site) if each.frame.is_users)
        first = next(native, None)
        if not (first and first.source) and self._calls_sycl_itself:
            # SYCL knows the line where the program has none, or the compiler merged two calls.
            call = next((each for each in self._told(_OF_SYCL) if each.is_users), None)
            first = call or first
        if first:
            yield first
            yield from native
        typed_in = (f._replace(is_users=True) for f in python if authorship.is_typed_in(f.module))
        yield from [frame for frame in python if frame.is_users] or list(typed_in)[-1:]

    @property
    def _calls_sycl_itself(self) -> bool:
        """A library between the two would give SYCL a line of its own."""
        beyond = (site for site in self.sites if not _UP_TO_SYCL.match(site.module))
        return any(authorship.is_users_module(site.path) for site in islice(beyond, 1))

    def _frames_below(self) -> Iterator[Frame]:
        """Less those of headers, which are many and tell nothing."""
        sites = list(takewhile(lambda site: not _UNTELLING.match(site.module), self.sites))
        for first in self._find_sites()[:1]:
            if not _OURS.match(first.module):  # Then a signal interrupted it.
                yield levels_at(first)[0].frame
                sites = sites[sites[:1] == [first] :]
        for frame, in_a_header in map(describe, sites):
            if not in_a_header and not _TRACING.search(frame.function):
                yield frame
        if self._own_frame is None:
            yield from self._told(_OF_PYTHON)

    def _told(self, wanted: bytes) -> Iterator[Frame]:
        path = ""
        for kind, number, function, file in _LINE.findall(self._lines):
            path = os.fsdecode(file) or path
            if kind == wanted:
                source = location_of(path, int.from_bytes(number, "little"))
                if kind == _OF_PYTHON:
                    is_users = authorship.is_users_script(path)
                else:
                    is_users = not authorship.is_library_header(path)
                name = function.decode(errors="replace")
                yield Frame(os.path.basename(path), 0, name, source, is_users)


class Backtraces:
    """Those of one process. A place that calls again costs one look-up."""

    def __init__(self, pid: int, life: Life) -> None:
        self._life = life
        self._pid = pid
        self._maps = ""
        self._seen: set[int] = set()
        self._sites: dict[bytes, Callable[[], list[Site]]] = {}
        self._known: dict[bytes, Backtrace] = {}

    def of(self, place: bytes, test: str | None = None) -> Backtrace:
        """`place` is what the shim's `take_place` gives, or return addresses alone."""
        known = self._known.get(place)
        if known is None:
            addresses, _, lines = place.partition(_END_OF_ADDRESSES)
            known = self._known[place] = Backtrace(self._life, self._finder_of(addresses), lines)
        if known.test != test:
            known = self._known[place] = known.in_test(test)
        return known

    def _finder_of(self, addresses: bytes) -> Callable[[], list[Site]]:
        """Many lines of Python share one native stack, and many of those the same addresses."""
        if addresses not in self._sites:
            new = set(array("Q", addresses)) - self._seen
            self._seen |= new
            if not self._are_in_known_files(new):
                self._read_maps()
            self._sites[addresses] = cache(partial(_sites_at, addresses, self._maps))
        return self._sites[addresses]

    def _are_in_known_files(self, addresses: set[int]) -> bool:
        """To ask for a few mappings is far quicker than to read all."""
        mappings = _mappings(self._maps)
        found = {bisect_left(mappings, (each + 1,)) - 1: each for each in sorted(addresses)}
        for index, highest in found.items():
            if index < 0 or highest >= mappings[index][1]:
                return False
            start, end, _, path = mappings[index]
            try:
                if os.readlink(f"/proc/{self._pid}/map_files/{start:x}-{end:x}") != path:
                    return False
            except OSError:
                return False
        return True

    def _read_maps(self) -> None:
        """Libraries come and go, and the process may be gone by the time of the report."""
        try:
            with open(f"/proc/{self._pid}/maps", errors="replace") as file:
                maps = "\n".join(line for line in file.read().split("\n") if _is_of_a_file(line))
        except OSError:
            return
        if maps and maps != self._maps:
            self._maps = maps
            self._life.uses_dpctl |= "/libDPCTLSyclInterface" in maps


def _is_of_a_file(mapping: str) -> bool:
    """The others change all the time, and each new text would be kept."""
    return "/" in mapping and "/memfd:" not in mapping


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
    for start, end, access, offset, path in mappings_in(maps):
        # Some linkers start several segments in the file's first page.
        if not offset and path != previous:
            bases[path] = start
        if "x" in access:
            found.append((start, end, bases.get(path, start), path))
        previous = path
    return found
