"""What would order two things, in the terms of the interface that the program uses."""

from enum import Enum, auto

from l0sim.core.calls import Call
from l0sim.core.places import Stack
from l0sim.device.commands import Command


class Interface(Enum):
    LEVEL_ZERO = auto()
    UR = auto()
    SYCL = auto()
    DPCTL = auto()

    @classmethod
    def of(cls, call: Call) -> "Interface":
        place = call.location
        if isinstance(place, Stack) and place.through_sycl:
            source = place.source
            return cls.DPCTL if source and source.file.endswith(".py") else cls.SYCL
        return cls.UR if call.is_of_ur else cls.LEVEL_ZERO


def is_of_sycl(call: Call) -> bool:
    return Interface.of(call) in (Interface.SYCL, Interface.DPCTL)


def for_the_user(earlier: Command, later: Command | Call) -> str:
    first = earlier.call
    second = later.call if isinstance(later, Command) else later
    interface = Interface.of(first)
    is_a_command = isinstance(later, Command)
    if interface is Interface.LEVEL_ZERO or (is_a_command and not second.is_of_ur):
        return for_the_driver(earlier, later)
    event, there = f"the event of {first.location}", second.location
    if isinstance(later, Command) and first is second and earlier.op.call is not later.op.call:
        ends = earlier.op.call.location, later.op.call.location
        edge = "a sync point" if interface is Interface.UR else "an edge of the graph"
        span = "between them" if str(ends[0]) == str(ends[1]) else f"from {ends[0]} to {ends[1]}"
        return f"Missing: {edge} {span}."
    if interface is Interface.UR:
        if not is_a_command:
            return f"Missing: urEventWait on {event}, or urQueueFinish on its queue."
        return (
            f"Missing: {event} in the wait list at {there}, a wait for it before then, or one "
            "in-order queue for both."
        )
    if is_a_command and interface is Interface.SYCL:
        return (
            f"Missing: {event} in depends_on at {there}, wait() on it before then, or one in-order "
            "queue for both."
        )
    if is_a_command:
        return (
            f"Missing: wait() on {event}, or on its queue, before {there}; that event among the "
            "dependencies there (dEvents, depends); or one in-order queue for both."
        )
    if is_in_a_host_task(second):
        return f"Missing: {event} in depends_on of that host task, or wait() on it before then."
    return f"Missing: wait() on {event}, or on its queue, before {there}."


def is_in_a_host_task(call: Call) -> bool:
    """Whether it is an access by code that SYCL has called."""
    return not call.is_of_ur and Interface.of(call) is Interface.SYCL


def for_the_driver(earlier: Command, later: Command | Call, lead: str = "Missing:") -> str:
    signal = earlier.op.signal_event
    if not isinstance(later, Command):
        return f"{lead} a host wait for {signal or 'its list or queue'}."
    ours, theirs, home = earlier.stream, later.stream, later.op.home
    if ours is theirs:
        why = f"They may overlap on their list or queue. {lead} a barrier between them, or"
    elif ours.engine is theirs.engine:
        why = f"{ours.engine} may take their lists in either order. {lead}"
    else:
        why = f"They run apart, on {ours.engine} and {theirs.engine}. {lead}"
    if signal:
        return f"{why} a wait in {home} for {signal}, which the first signals."
    return f"{why} an event that the first signals and {home} waits for."
