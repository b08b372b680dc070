"""A driver event as pooling sees it, and what makes two of them interchangeable."""

from enum import Enum
from typing import NamedTuple

from attrs import define, field

from l0sim import InputError, ZeDevice, ZeEvent, ZeEventPool


class EventKind(Enum):
    REGULAR = "regular"
    COUNTER = "counter-based, for immediate lists"
    COUNTER_FOR_REGULAR_LISTS = "counter-based, for regular lists"
    COUNTER_FOR_ANY_LIST = "counter-based, for both kinds of list"

    __hash__ = object.__hash__  # Enum's own is Python code, and every command looks up a key.


class EventKey(NamedTuple):
    """All that makes two events interchangeable."""

    kind: EventKind
    host_visible: bool
    profiling: bool
    interrupt: bool
    device: ZeDevice | None
    """None for an event that every device of the context can use."""


@define(eq=False)
class DriverPool:
    """A pool of the driver's that a strategy has made. The strategy's own lock guards it."""

    key: EventKey
    ze: ZeEventPool
    size: int
    """Its slots."""
    used: int = 0
    """How many of its slots have an event."""
    _returned: list[int] = field(factory=list)

    def take_slot(self) -> int:
        if self.used == self.size:
            raise InputError(f"an event was to be made in {self.ze}, which is full")
        self.used += 1
        return self._returned.pop() if self._returned else self.used - 1

    def return_slot(self, index: int) -> None:
        self.used -= 1
        self._returned.append(index)


@define(eq=False)
class PooledEvent:
    """A driver event and the slot that it occupies if it has a pool."""

    key: EventKey
    """What it is interchangeable with."""
    ze: ZeEvent
    pool: ZeEventPool | None = None
    index: int = 0
    home: DriverPool | None = None
    """Its pool, if the strategy made that."""
