"""The driver's live objects."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypeVar

from l0sim.core.scheduler import Scheduler
from l0sim.device.census import Census, Measure
from l0sim.device.commands import Stream
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Allocation
from l0sim.device.objects import (
    CommandList,
    CommandQueue,
    Context,
    ExecutableGraph,
    Handle,
    Memory,
    PhysicalMemory,
)

H = TypeVar("H", bound=Handle)

_BYTES = Measure("driver", Memory.kind, "bytes")


class Registry:
    """The live objects of each kind, in order of creation."""

    def __init__(self, scheduler: Scheduler, hooks: Hooks) -> None:
        self.live: defaultdict[str, dict[Handle, Handle | None]] = defaultdict(dict)
        """Each with the object that it was made from, such as an event's pool."""
        self.peak: Counter[str] = Counter()
        self.census = Census(scheduler)
        self._made: Counter[str] = Counter()
        self._scheduler = scheduler
        self._hooks = hooks

    def add(self, handle: H, context: Context) -> H:
        """Note that the running thread's call has made `handle`."""
        kind = handle.kind
        handle.context = context
        handle.origin = self._scheduler.caller()
        handle.made_within = self._scheduler.current.within
        handle.index = self._made[kind]
        self._made[kind] += 1
        live = self.live[kind]
        parent = self._scheduler.current.driver_subject
        live[handle] = parent if isinstance(parent, Handle) else None
        if len(live) > self.peak[kind]:
            self.peak[kind] = len(live)
        self._count(handle, 1)
        for hook in self._hooks.created:
            hook(handle)
        return handle

    def remove(self, handle: Handle) -> None:
        for hook in self._hooks.destroying:
            hook(handle)
        handle.destroyed_by = self._scheduler.caller()
        handle.destroyed_within = self._scheduler.current.within
        if handle in (live := self.live[handle.kind]):
            del live[handle]
            self._count(handle, -1)

    def _count(self, handle: Handle, sign: int) -> None:
        self.census.note(Measure("driver", handle.kind), sign, handle.origin)
        if size := bytes_of(handle):
            self.census.note(_BYTES, sign * size, handle.origin)

    def everything(self) -> list[Handle]:
        return [handle for handles in self.live.values() for handle in handles]

    def memory(self) -> dict[Allocation, Memory]:
        live = self.live[Memory.kind]
        return {each.allocation: each for each in live if isinstance(each, Memory)}

    def streams(self) -> Iterator[Stream]:
        for handle in self.everything():
            if isinstance(handle, CommandList | CommandQueue) and handle.stream:
                yield handle.stream
            elif isinstance(handle, ExecutableGraph):
                yield from handle.streams.values()


def bytes_of(handle: Handle) -> int:
    """Return the memory that it takes. Reserved addresses and a view through IPC take none."""
    if not isinstance(handle, Memory | PhysicalMemory):
        return 0
    allocation = handle.allocation
    return allocation.size if allocation.mappings is None and not allocation.original else 0
