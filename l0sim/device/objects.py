"""The objects behind Level Zero handles."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import ClassVar, NamedTuple

from attrs import Factory, define, field

from l0sim.core.calls import Call
from l0sim.core.findings import Side
from l0sim.core.places import Stack
from l0sim.core.scheduler import Thread
from l0sim.device.commands import Command, Flag, Op, Stream
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Allocation
from l0sim.device.ordering import Unseen
from l0sim.device.topology import Device
from l0sim.spec.types import CounterFlag, EventPoolFlag

_TIMESTAMP_FLAGS = int(EventPoolFlag.KERNEL_TIMESTAMP | EventPoolFlag.KERNEL_MAPPED_TIMESTAMP)


@define(eq=False, repr=False)
class Handle:
    """A driver object. Where UR has an object of the same kind, the name starts with `ze_`."""

    kind: ClassVar[str]
    label: ClassVar[str]
    context: "Context" = field(init=False)
    index: int = field(init=False)
    origin: Call = field(init=False)
    made_within: Stack | None = field(init=False, default=None)
    destroyed_by: Call | None = field(init=False, default=None)
    destroyed_within: Stack | None = field(init=False, default=None)

    def __repr__(self) -> str:
        return f"{self.label}[{self.index}]"

    @property
    def destruction(self) -> Side:
        assert self.destroyed_by is not None
        return Side("destroyed", self.destroyed_by, within=self.destroyed_within)


@define(eq=False, repr=False)
class Context(Handle):
    kind = "context"
    label = "ze_context"


@define(eq=False, repr=False)
class CommandQueue(Handle):
    kind = "command_queue"
    label = "ze_queue"
    ordinal: int
    stream: Stream
    synchronous: bool
    queue_index: int
    work: Unseen[Command] = field(factory=Unseen)
    fences: dict["Fence", None] = field(factory=dict)


@define(eq=False, repr=False)
class CommandList(Handle):
    kind = "command_list"
    label = "list"
    device: Device
    ordinal: int
    in_order: bool
    stream: Stream | None = None
    """Only an immediate list has one."""
    synchronous: bool = False
    queue_index: int = 0
    queue_flags: int = 0
    offloads_copies: bool = False
    has_dependencies: bool = False
    """Whether it has had a barrier or a wait since the CPU last copied pageable memory for it."""
    closed: bool = False
    ops: list[Op] = field(factory=list)
    in_flight: Unseen[Command] = field(factory=Unseen)
    branch: "Branch | None" = None
    """Its part in the capture that it is in."""
    mutable: "Mutable | None" = None
    last_change: tuple[Thread, str, int] | None = None
    """The thread, function and end time of that call. Kept once there are several threads."""

    @property
    def can_capture(self) -> bool:
        return self.stream is not None and not self.synchronous


@define(eq=False, repr=False)
class Fence(Handle):
    kind = label = "fence"
    queue: CommandQueue
    flag: Flag | None = None
    """None unless it was submitted since its last reset."""
    work: Unseen[Command] = field(factory=Unseen)


class EventKind(NamedTuple):
    """All that makes two events interchangeable."""

    context: Context
    flags: int
    counter_flags: int
    interrupt: bool
    devices: tuple[Device, ...]


@define(eq=False, repr=False)
class EventPool(Handle):
    kind = label = "event_pool"
    event_kind: EventKind
    count: int
    shared_slots: dict[int, Flag] = field(factory=dict)
    """Only a pool for IPC keeps its own."""
    events: dict["Event", None] = field(factory=dict)
    occupants: dict[int, "Event"] = field(factory=dict)
    is_imported: bool = False
    """Whether its slots are those of another process's pool."""


@define(eq=False, repr=False)
class Event(Handle):
    kind = "event"
    label = "ze_event"
    event_kind: EventKind
    pool: EventPool | None
    """Only a counter-based event can do without one."""
    slot: int
    flag: Flag
    may_become_counter: bool
    implicit_counter: bool = False
    seen_by_host: bool = False
    reset_on_device: bool = False
    scopes: int = 0
    has_signal_scope: bool = False
    signalled_in: CommandList | None = None
    """The list that its latest signal was appended to."""
    captured: "CapturedSignal | None" = None
    """Its latest signal in a capture that has not ended."""
    takes_timestamps: bool = field(init=False)
    slot_flag: Flag = field(init=False, default=Factory(attrgetter("flag"), takes_self=True))
    """Its `flag`, but for while it is an implicit counter."""

    def has(self, flag: CounterFlag) -> bool:
        return bool(self.event_kind.counter_flags & flag.value)

    @takes_timestamps.default
    def _has_a_timestamp_flag(self) -> bool:
        return bool(self.event_kind.flags & _TIMESTAMP_FLAGS)

    @property
    def acts_as_counter(self) -> bool:
        """Whether it is counter-based, or an in-order immediate list has made it so."""
        return bool(self.event_kind.counter_flags) or self.implicit_counter

    @property
    def is_external(self) -> bool:
        return self.has(CounterFlag.EXTERNAL)


@define(eq=False, repr=False)
class Memory(Handle):
    kind = "allocation"
    allocation: Allocation

    def __repr__(self) -> str:
        return self.allocation.name


@define(eq=False, repr=False)
class PhysicalMemory(Handle):
    kind = label = "physical_memory"
    allocation: Allocation


@define(eq=False, repr=False)
class Module(Handle):
    kind = label = "module"
    kernels: dict[str, KernelCode] | None
    """None if its code names none. Any name then gives a kernel that only takes time."""
    device: Device


@define(eq=False, repr=False)
class BuildLog:
    """No check follows its life, so it is no `Handle`."""

    text: str = ""

    def __repr__(self) -> str:
        return "a build log"


@define(eq=False, repr=False)
class Kernel(Handle):
    kind = "kernel"
    label = "ze_kernel"
    code: KernelCode
    device: Device
    arguments: dict[int, object] = field(factory=dict)
    group_size: Sequence[int] = (1,)
    offset: Sequence[int] = ()
    indirect_access: int = 0

    @property
    def group_items(self) -> int:
        return math.prod(self.group_size)


@define(eq=False)
class MutableLaunch:
    """A command of a mutable list. Until a launch is appended, it is only an id."""

    allowed: int
    """`MutableFlag` bits."""
    alternatives: Sequence[Kernel]
    op: Op | None = None
    kernel: Kernel = field(init=False)
    state: Kernel = field(init=False)
    """A copy of the kernel, with the arguments and sizes of this launch."""
    groups: Sequence[int] = ()
    cooperative: bool = False
    signal: Event | None = None
    wait: Sequence[Event] = ()


@define(eq=False)
class Mutable:
    commands: list[MutableLaunch] = field(factory=list)
    """An id is a position here, plus 1."""
    updated_by: Call | None = None
    """The latest update, unless the list was closed since."""


@define(eq=False, repr=False)
class Branch:
    """One list's part in a graph. Positions are those in the graph's steps, or -1 for none."""

    graph: "Graph"
    command_list: CommandList
    origin: Call
    parent: "Branch | None"
    last_work: int = -1
    joined_through: int = -1
    """The last of its signals that its parent waits for."""

    @property
    def since(self) -> Side:
        how = "began to capture" if self.parent is None else "was forked into"
        return Side("captured", self.origin, f"{self.command_list} {how} {self.graph} in")


class CapturedSignal(NamedTuple):
    branch: Branch
    position: int
    flag: Flag


class Step(NamedTuple):
    """A captured op. Each replay runs a copy of it."""

    branch: Branch
    op: Op
    external_waits: Sequence[Event]
    """Events whose signal is looked up at each replay."""


@define(eq=False, repr=False)
class Graph(Handle):
    kind = "graph"
    label = "ze_graph"
    branches: list[Branch] = field(factory=list)
    """The primary one comes first."""
    steps: list[Step] = field(factory=list)
    lists: list[tuple[CommandList, list[Op]]] = field(factory=list)
    """The regular lists that were appended, with what they held then."""
    ended: bool = False
    instances: dict["ExecutableGraph", None] = field(factory=dict)

    def add_branch(self, command_list: CommandList, origin: Call, parent: Branch | None) -> Branch:
        branch = command_list.branch = Branch(self, command_list, origin, parent)
        self.branches.append(branch)
        return branch

    def unjoined_fork(self) -> Branch | None:
        for fork in self.branches[1:]:
            if not self.ended or fork.joined_through < max(fork.last_work, 0):
                return fork
        return None

    def end(self) -> None:
        """Give the lists and the events back to ordinary use."""
        self.ended = True
        for branch in self.branches:
            branch.command_list.branch = None
        for step in self.steps:
            event = step.op.signal_event
            if event and event.captured and event.captured.branch.graph is self:
                event.captured = None


@define(eq=False, repr=False)
class ExecutableGraph(Handle):
    kind = "executable_graph"
    label = "ze_executable_graph"
    graph: Graph
    primary: Branch
    steps: Sequence[Step]
    streams: dict[Branch, Stream]
    """Where each fork runs."""
    end: Flag | None = None
    """Set when its latest replay has ended."""
    in_flight: Unseen[Command] = field(factory=Unseen)
