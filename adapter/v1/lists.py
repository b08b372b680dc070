"""A queue's record of a driver list, the engines that it rotates over, and the list cache."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrs import define, field

from adapter.common.device import Device, Engine
from adapter.common.locks import AdapterLock
from l0sim import CommandQueuePriority, ZeCommandList

if TYPE_CHECKING:
    from adapter.v1.event import Event


class ListKind(NamedTuple):
    """What a cached list must match."""

    ordinal: int
    in_order: bool
    immediate: tuple[int, CommandQueuePriority] | None = None
    """An immediate list's engine index and priority."""


def is_regular(kind: ListKind) -> bool:
    return kind.immediate is None


@define(eq=False)
class CommandList:
    ze: ZeCommandList
    kind: ListKind
    engine: Engine
    is_copy: bool
    events: deque["Event"] = field(factory=deque, init=False)
    """The events of its commands that have yet to be retired, oldest first."""
    appended: int = field(default=0, init=False)

    def add(self, event: "Event") -> None:
        event.home = self
        event.position = self.appended = self.appended + 1
        event.hold()
        self.events.append(event)

    def take_events(self, through: int | None = None) -> list["Event"]:
        """Remove and return the events up to the position `through`, or all."""
        events, taken = self.events, []
        while events and (through is None or events[0].position <= through):
            taken.append(events.popleft())
        return taken


def retire(events: Sequence["Event"]) -> None:
    """Clean up finished events that were taken off their list."""
    for event in events:
        backend = event.context.backend
        event.clean_up()
        event.drop()
        backend.spend(backend.costs.v1_retire_ns)


class Rotation:
    """Deals out a queue's engines of one type in turn."""

    def __init__(self, engines: Sequence[Engine]) -> None:
        self.engines = engines
        self._turn = 0

    def peek(self) -> Engine:
        return self.engines[self._turn]

    def take(self) -> Engine:
        engine = self.engines[self._turn]
        self._turn = (self._turn + 1) % len(self.engines)
        return engine


class ListCache:
    """The idle lists of a context, by device and engine type. The oldest match goes first."""

    def __init__(self, lock: AdapterLock) -> None:
        self._lock = lock
        self._idle: defaultdict[tuple[Device, bool], dict[ZeCommandList, ListKind]]
        self._idle = defaultdict(dict)

    def put(self, device: Device, command_list: CommandList) -> None:
        with self._lock:
            self._idle[device, command_list.is_copy][command_list.ze] = command_list.kind

    def take(
        self, device: Device, is_copy: bool, suits: Callable[[ZeCommandList, ListKind], bool]
    ) -> tuple[ZeCommandList, ListKind] | None:
        with self._lock:
            idle = self._idle[device, is_copy]
            found = next((entry for entry in idle.items() if suits(*entry)), None)
            if found is not None:
                del idle[found[0]]
            return found

    def everything(self) -> list[ZeCommandList]:
        """Compute lists come first, and of each type those of the newest device, as upstream."""
        places = [p for is_copy in (False, True) for p in reversed(self._idle) if p[1] == is_copy]
        return [command_list for place in places for command_list in self._idle[place]]
