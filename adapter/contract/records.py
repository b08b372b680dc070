"""A UR call as the checker takes it, whether a scenario, a log or a native program made it."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any

from attrs import define, field

from adapter.api.handles import Context, Event, Handle, Queue
from adapter.contract.promise import Promise
from l0sim import Call, Op


class Role(IntEnum):
    """What a function means to the checker. Its subject is its first argument.

    Any function may also make a handle, and none may be given a released one.
    """

    PLAIN = auto()
    RETAIN = auto()
    RELEASE = auto()
    ALLOCATION = auto()
    FREE = auto()
    EVENT_IMPORT = auto()
    EVENT_CREATION = auto()
    """It makes a reusable event."""

    COMMAND = auto()
    SINGLE_COMMAND = auto()
    """One that stands for exactly one copy, fill or kernel."""
    EVENTS_WAIT = auto()
    """One that only orders others. With no wait list, it follows all earlier ones of its queue."""
    BARRIER = auto()
    """The same, and later commands follow it."""
    ORDERED_ALLOCATION = auto()
    ORDERED_FREE = auto()
    EXECUTION = auto()
    """One that runs a command buffer."""

    RECORDING = auto()
    """It appends to a command buffer."""
    CAPTURE_START = auto()
    CAPTURE_END = auto()
    QUEUE_EXPORT = auto()
    """It gives the program the driver's own list or queue."""

    WAIT = auto()
    FINISH = auto()
    EVENT_QUERY = auto()
    TIME_QUERY = auto()
    QUEUE_QUERY = auto()
    CAPTURE_QUERY = auto()


MARKERS = frozenset({Role.EVENTS_WAIT, Role.BARRIER})
COMMANDS = MARKERS | {
    Role.COMMAND,
    Role.SINGLE_COMMAND,
    Role.ORDERED_ALLOCATION,
    Role.ORDERED_FREE,
    Role.EXECUTION,
}
QUERIES = frozenset({Role.EVENT_QUERY, Role.TIME_QUERY, Role.QUEUE_QUERY, Role.CAPTURE_QUERY})


@define(eq=False)
class Interim:
    """What happened during a call whose arguments were known only once it had returned."""

    began_ns: int
    ops: list[Op] = field(factory=list)
    earlier: dict[Queue, list[Promise]] = field(factory=dict)
    """What each queue held when the call began, if another thread has added to it since."""


class Record:
    """It lasts as long as the call, whereas findings and ops keep the `Call`.

    Its maker sets the fields one by one: an `__init__` would slow down every call.
    """

    call: Call
    role: Role = Role.PLAIN
    subject: Any = None
    operand: Any = None
    """What a query asks for, the size to allocate, the memory to free or the buffer to run."""
    given: Any = None
    """A handle that it may do without: the pool to allocate from, or the event to signal."""
    blocking: bool = False
    wait: Sequence[Event | None] = ()
    """The events to follow or to wait for. One that a native program got unseen is None."""
    made: Handle | None = None
    """The handle that it gave the program."""
    result: Any = None
    """What else it returned."""
    error: BaseException | None = None
    """What it failed with."""
    interim: Interim | None = None

    # The checker's notes, from before the call to after it.
    promise: Promise | None = None
    covered: Sequence[Promise] = ()
    freed: tuple[Context, Call] | None = None
