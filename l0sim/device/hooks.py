"""Where checks and tools listen to the machine. An empty hook costs next to nothing."""

from collections.abc import Callable, Sequence

from attrs import define, field

from l0sim.core.locks import HeldUp
from l0sim.device.commands import Command, Op
from l0sim.device.memory import Access, Allocation, Pointer
from l0sim.device.objects import CommandList, ExecutableGraph, Handle
from l0sim.device.ordering import Node


@define
class Hooks:
    """Lists of callbacks. Each runs before the driver acts, unless named in the past tense."""

    calling: list[Callable[[str, tuple[object, ...]], None]] = field(factory=list)
    """Any driver call, with its real name and its positional arguments."""
    returned: list[Callable[[str, int], None]] = field(factory=list)
    """A call of the driver or of a layer above it ended, well or not. With the time it began."""
    created: list[Callable[[Handle], None]] = field(factory=list)
    destroying: list[Callable[[Handle], None]] = field(factory=list)
    released: list[Callable[[Allocation], None]] = field(factory=list)
    """Freed memory can be used again, which a free with a policy puts off until it is idle."""
    resetting: list[Callable[[Handle], None]] = field(factory=list)
    """The host resets an event, a list or a fence."""
    appended: list[Callable[[Op], None]] = field(factory=list)
    """An append that is not captured. Each replay of a graph appends its ops afresh."""
    captured: list[Callable[[Op], None]] = field(factory=list)
    """An append went into a graph. That op itself never runs."""
    replaying: list[Callable[[ExecutableGraph], None]] = field(factory=list)
    executing: list[Callable[[CommandList], None]] = field(factory=list)
    submitted: list[Callable[[Command], None]] = field(factory=list)
    ending: list[Callable[[Command], None]] = field(factory=list)
    overwriting: list[Callable[[Command], None]] = field(factory=list)
    """A command ends, and is about to reset a flag or to set one that is set already."""
    seeing: list[Callable[[Sequence[Command]], None]] = field(factory=list)
    """A wait or a query has succeeded, and will order these before the host. This one may block."""
    synchronized: list[Callable[[Command], None]] = field(factory=list)
    """A blocking host wait ended, and named this command or its stream up to it."""
    held_up: list[HeldUp] = field(factory=list)
    """This and the next two hear only of the locks that are made while one has a listener."""
    published: list[Callable[[object], None]] = field(factory=list)
    """What the running thread did so far is known through this lock, atomic or thread."""
    observed: list[Callable[[object], None]] = field(factory=list)
    """The running thread now knows what was last published through it."""
    accessed: list[Callable[[Node, Sequence[Access]], None]] = field(factory=list)
    """What a command or a step of the host touches, in an order that happens-before agrees with."""
    misplaced: list[Callable[[Op | Command | None, Access], bool]] = field(factory=list)
    """An append, a command or the host (None) touches freed memory or leaves its allocation.

    A listener that returns True has reported that, so the caller does not.
    """
    wrote_unseen: list[Callable[[], None]] = field(factory=list)
    """A kernel may have written bytes that `accessed` does not tell of."""
    block_made: list[Callable[[Pointer, int], None]] = field(factory=list)
    """The program got that many bytes of USM from an adapter."""
    block_freed: list[Callable[[Pointer, int], None]] = field(factory=list)
