"""A UR command as driver appends, for whichever list an adapter picks."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import define

from adapter.api.handles import Event, Handle
from adapter.api.types import CommandType
from l0sim import Driver, Pointer, ZeCommandList, ZeEvent

Append = Callable[[ZeCommandList, ZeEvent | None, Sequence[ZeEvent]], None]
"""Appends a command to a list, with a signal event and the events to wait for."""


@define
class Work:
    """To append it, call `append(target, *operands, signal, wait)`, as with the driver's own."""

    type: CommandType
    append: Callable[..., None]
    operands: tuple[Any, ...] = ()
    keeps: Sequence[Handle] = ()
    """What must live until it has run."""
    batchable: bool = True
    reads_pattern: bool = False
    """Whether it copies from the caller's fill pattern, which v1 then waits for."""
    timestamp: Pointer | None = None
    """Where it writes the device's ticks."""
    reuses: Event | None = None
    """The reusable event that it signals, in place of a new one."""
    appended: Callable[[Any], None] | None = None
    """It is told the command's event, or None, before anything else is done with the list."""


Submit = Callable[[Work, Sequence[Event], bool], Event | None]
"""Gives a queue work and its wait list. It returns the work's event, if that is wanted."""


def wait_then_signal(ze: Driver, between: Callable[[ZeCommandList], None] | None = None) -> Append:
    """Return the appends for a command whose own driver call, if any, takes no events."""

    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        if wait:
            ze.command_list_append_wait_on_events(target, wait)
        if between is not None:
            between(target)
        if signal is not None:
            ze.command_list_append_signal_event(target, signal)

    return append


def marker(ze: Driver, command_type: CommandType) -> Work:
    """Return a command that does nothing but take its place in the order."""
    return Work(command_type, wait_then_signal(ze), batchable=False)
