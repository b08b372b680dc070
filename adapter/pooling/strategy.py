"""The interface that a pooling strategy implements, and what it works with."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from attrs import define

from l0sim import ZeDevice, ZeEvent, ZeEventPool

if TYPE_CHECKING:
    from adapter.pooling.source import EventSource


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
class PooledEvent:
    """A driver event and the slot that it occupies if it has a pool."""

    key: EventKey
    ze: ZeEvent
    pool: ZeEventPool | None = None
    index: int = 0


class PoolStrategy(ABC):
    """Decides which driver events are kept for reuse. Each context has one.

    Several threads may call it at once, and any call on `source` lets the others run.
    """

    def __init__(self, source: "EventSource") -> None:
        self.source = source

    @abstractmethod
    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        """Return an event of `key` for `queue`: a new one, or one that was reset since its use."""

    @abstractmethod
    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        """Keep or destroy an event that is no longer needed.

        An `internal` one was made for the adapter's own use, and upstream would not keep it.
        """

    def open_queue(self, queue: object, keys: Sequence[EventKey]) -> None:  # noqa: B027
        """Note a new queue, and the keys that it is known to need."""

    def retire_queue(self, queue: object) -> None:  # noqa: B027
        """Note that `queue` will acquire no more. Its events may still be released later."""

    @abstractmethod
    def close(self) -> None:
        """Destroy every kept event, as the context is ending."""
