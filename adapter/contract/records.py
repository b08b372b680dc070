"""A UR call as the checker takes it, whether a scenario, a log or a native program made it."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any

from adapter.api.handles import Buffer, Context, Event, Handle
from adapter.contract.promise import Promise
from l0sim import Call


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


class Record:
    """It lasts as long as the call, whereas findings and ops keep the `Call`.

    Its maker sets the fields one by one: an `__init__` would slow down every call.
    """

    call: Call
    role: Role = Role.PLAIN
    subject: Any = None
    arguments: Sequence[object] = ()
    """Those that a scenario or a replay gave by place."""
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
    observed: bool = False
    """Whether it is a native program's, which goes ahead whatever the checks make of it."""
    buffers: Sequence[Buffer] | None = None
    """Those that a command uses, where that is known."""
    declares_writes: bool | None = None
    """Whether a launch has a buffer that is not marked as read-only, where that is known."""
    sync_points: Sequence[int] | None = None
    """Those that a recorded command follows. Its own is the result."""

    # The checker's notes, from before the call to after it.
    promise: Promise | None = None
    covered: Sequence[Promise] = ()
    freed: tuple[Context, Call] | None = None
