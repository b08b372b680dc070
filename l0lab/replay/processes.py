"""Sorts the calls of a log by process, and those of a process into stretches with no gap."""

import re
from collections import defaultdict
from collections.abc import Iterator

from attrs import define, field

from l0lab.replay.call import LoggedCall
from l0lab.replay.scanner import OpenCall, Style
from l0lab.replay.signs import Signs
from l0lab.replay.spool import Spool
from l0sim import InputError, Location, LogLine

_ADDRESS = r"(?:0x[0-9a-f]{1,16}|[0-9A-F]{16})\b"
# A native handle is the driver's, and may be the same in every process.
_GIVEN = re.compile(rf"\.h(?!Native)[A-Z]\w* = ({_ADDRESS})|\.ph\w+ = (?:\w+ )?\{{({_ADDRESS})")
_MADE = re.compile(rf"\.ph(?!Native)\w+ = \w+ \(({_ADDRESS})\)")
_LISTED = re.compile(_ADDRESS)
_LISTING = ("urAdapterGet", "urPlatformGet", "urDeviceGet", "urDeviceGetSelected")
_REGION_BITS = 26  # The size of a thread's arena in glibc.

_Record = tuple[str, str, str, int, int]


@define(eq=False)
class Part:
    """Calls of one process, with no gap between them."""

    file: str
    process: "Process"
    first_line: int
    follows_a_gap: bool = False
    gap: Location | None = None
    """The mark that ends it."""
    open: list[OpenCall] = field(factory=list)
    """The calls that had not returned when the log ended."""
    cut_short: bool = False
    overlapped: bool = False
    _records: Spool[_Record] = field(factory=Spool)

    def append(self, call: LoggedCall) -> None:
        self._records.append(
            (call.function, call.text, call.result, call.location.line, call.began)
        )

    def __iter__(self) -> Iterator[LoggedCall]:
        for function, text, result, line, began in self._records:
            yield LoggedCall(function, text, result, LogLine(self.file, line), began)

    def queue_from_before(self, address: int) -> LoggedCall | None:
        """Return the latest call that made a queue at `address` ahead of this part."""
        earlier = reversed(self.process.queues.get(address, ()))
        return next((call for call in earlier if call.location.line < self.first_line), None)


@define(eq=False)
class Process:
    parts: list[Part] = field(factory=list)
    signs: Signs = field(factory=Signs)
    queues: defaultdict[int, list[LoggedCall]] = field(factory=lambda: defaultdict(list))
    adapters: set[str] = field(factory=set)
    adapter_references: int = 0
    starts: int = 0
    contexts: set[str] = field(factory=set)
    """Those that it has made, and never released once."""

    @property
    def has_ended(self) -> bool:
        return self.signs.has_start and bool(self.adapters) and self.adapter_references <= 0

    def add(self, call: LoggedCall, style: Style | None) -> None:
        if not self.parts or self.parts[-1].gap:
            self.parts.append(Part(call.location.file, self, call.location.line, bool(self.parts)))
        self.parts[-1].append(call)
        self.signs.note(call, style)
        if call.function in _KEPT_TRACK_OF and call.succeeded:
            self._keep_track(call)

    def _keep_track(self, call: LoggedCall) -> None:
        made = _MADE.search(call.text)
        if call.function in ("urAdapterRetain", "urAdapterRelease"):
            self.adapter_references += 1 if call.function == "urAdapterRetain" else -1
        elif call.function == "urContextRelease":
            self.contexts.discard(call.text.rpartition(" ")[2])
        elif made and call.function == "urQueueCreate":
            self.queues[int(made[1], 16)].append(call)
        elif made:
            if made[1] in self.contexts and self.starts > 1 and len(self.parts) == 1:
                raise InputError(
                    f"{call.location}: several processes with the same addresses wrote this log, "
                    "and their calls cannot be told apart. Give each a log file of its own"
                )
            self.contexts.add(made[1])


_KEPT_TRACK_OF = (
    "urAdapterRetain",
    "urAdapterRelease",
    "urContextCreate",
    "urContextRelease",
    "urQueueCreate",
)


class Sorter:
    """Tells apart the processes whose lines look alike.

    Each gets adapters of its own as it starts. From then on, a call belongs to the process that
    was given its first handle, or else one near to that.
    """

    def __init__(self) -> None:
        self.processes: list[Process] = []
        self._latest = Process()
        self._owners: dict[str, Process] = {}
        self._regions: dict[int, Process] = {}

    def add(self, call: LoggedCall, style: Style | None) -> Process:
        given = _GIVEN.search(call.text)
        handle = given and (given[1] or given[2])
        if handle and call.function == "urAdapterGet":
            process = self._starting(set(_listed(call)), handle)
        else:
            process = (self._owner(handle) if handle else None) or self._latest
        self._latest = process
        if not process.parts:
            self.processes.append(process)
        process.add(call, style)
        if handle:
            self._regions.setdefault(int(handle, 16) >> _REGION_BITS, process)
        if call.function == "urEventRelease":
            self._owners.pop(handle or "", None)
        elif ".ph" in call.text:
            outputs = _listed(call) if call.function in _LISTING else _MADE.findall(call.text)
            self._owners.update(dict.fromkeys(outputs, process))
        return process

    def _owner(self, handle: str) -> Process | None:
        return self._owners.get(handle) or self._regions.get(int(handle, 16) >> _REGION_BITS)

    def _starting(self, adapters: set[str], first: str) -> Process:
        process = self._owner(first) or self._latest
        is_other = process.adapters.isdisjoint(adapters) and (
            bool(process.adapters) or (bool(self._regions) and self._owner(first) is None)
        )
        if is_other or process.has_ended:
            process = self._regions[int(first, 16) >> _REGION_BITS] = Process()
        process.adapters |= adapters
        process.adapter_references += len(adapters)
        process.starts += 1
        return process


def _listed(call: LoggedCall) -> list[str]:
    return _LISTED.findall(call.text.rpartition("{")[2].partition("}")[0]) * ("{" in call.text)
