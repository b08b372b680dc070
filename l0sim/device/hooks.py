"""Where checks and tools listen to the machine. An empty hook costs next to nothing."""

from collections.abc import Callable, Sequence

from attrs import define, field

from l0sim.core.locks import HeldUp
from l0sim.device.commands import Command, Op
from l0sim.device.memory import Access, Allocation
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
