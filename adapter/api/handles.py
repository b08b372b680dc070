"""What an adapter implements. Programs treat these objects as opaque handles."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, NoReturn

from adapter.api.types import (
    CommandType,
    LaunchCapability,
    MemFlag,
    NativeProperties,
    ProfilingInfo,
    QueueFlag,
    UrError,
    UrResult,
)
from l0sim import (
    Call,
    KernelCode,
    MemoryType,
    Pointer,
    ZeCommandList,
    ZeCommandQueue,
    ZeContext,
    ZeDevice,
    ZeEvent,
)

if TYPE_CHECKING:
    from adapter.api.commands import Command, LaunchUpdate


NativeQueue = ZeCommandList | ZeCommandQueue


def unsupported(what: str) -> NoReturn:
    raise UrError(UrResult.UNSUPPORTED_FEATURE, f"this adapter has no {what}")


class Device:
    """A GPU, or one tile of it."""

    @abstractmethod
    def partition(self) -> Sequence["Device"]: ...

    @abstractmethod
    def launch_capabilities(self) -> LaunchCapability: ...

    @abstractmethod
    def native(self) -> ZeDevice: ...


class Handle:
    """An object that ends when its last reference is dropped. It starts with one.

    An adapter that keeps its counts elsewhere overrides `retain`, `release` and `reference_count`.

    It is no `ABC`, as that makes each `isinstance` five times slower. mypy still demands the
    abstract methods.
    """

    kind: ClassVar[str]
    invalid: ClassVar[UrResult]
    """What a call returns when it is given one that the program has released."""
    context: "Context"
    references = 1
    """The program's and the adapter's together."""
    destroyed = False
    """Like a weak pointer, this may be read at any time."""
    parts: Sequence["Part"] = ()

    # These belong to the API, not the adapter.
    name = ""
    held = 0
    """How many references the program holds."""
    origin: Call
    history: tuple[tuple[str, Call], ...] = ()
    """What has happened to it lately, and in which calls."""

    def __repr__(self) -> str:
        return self.name or f"an internal {self.kind}"

    def hold(self) -> None:
        """Take a reference for the adapter."""
        self.references += 1

    def drop(self) -> None:
        """Give back a reference of the adapter's."""
        self.references -= 1
        if not (self.references or self.destroyed):
            self.context.heap.free(self)

    def retain(self) -> None:
        """Take a reference for the program."""
        self.hold()

    def release(self) -> None:
        """Give back a reference of the program's."""
        self.drop()

    def reference_count(self) -> int:
        return self.references

    def destroy(self) -> None:
        """Give back all that it holds. Only the heap calls this."""


class Part:
    """State of a handle that other objects point to. It is freed with that handle."""

    handle: Handle


class Heap:
    """Ends the objects whose last reference has gone."""

    def free(self, handle: Handle) -> None:
        try:
            handle.destroy()
        finally:
            handle.destroyed = True

    def read_freed(self, owner: Handle, what: str) -> None:
        """A defect reads `what`, which went with the last release of `owner`."""


class Buffer(Handle):
    kind = "buffer"
    invalid = UrResult.INVALID_MEM_OBJECT
    size: int
    parent: "Buffer | None" = None

    @abstractmethod
    def partition(self, flags: MemFlag, origin: int, size: int) -> "Buffer": ...


class UsmPool(Handle):
    kind = "pool"
    invalid = UrResult.INVALID_NULL_HANDLE


class Kernel(Handle):
    kind = "kernel"
    invalid = UrResult.INVALID_KERNEL
    buffers: dict[int, Buffer]
    """The arguments that are buffers, by index."""

    @abstractmethod
    def set_argument(self, index: int, value: object) -> None: ...

    @abstractmethod
    def max_cooperative_groups(self, device: Device, local_size: Sequence[int]) -> int: ...


class Program(Handle):
    kind = "program"
    invalid = UrResult.INVALID_PROGRAM

    @abstractmethod
    def build(self) -> None: ...

    @abstractmethod
    def create_kernel(self, name: str) -> Kernel: ...


class Event(Handle):
    kind = "event"
    invalid = UrResult.INVALID_EVENT
    type: CommandType
    reusable = False
    """Whether the program made it, for barriers to signal. This belongs to the API."""

    @abstractmethod
    def command_queue(self) -> "Queue | None": ...

    @abstractmethod
    def is_complete(self) -> bool: ...

    @abstractmethod
    def time_ns(self, moment: ProfilingInfo) -> int: ...

    @abstractmethod
    def native(self) -> ZeEvent: ...

    def set_callback(self, status: int, notify: Callable[[], object]) -> None:
        """Call `notify` once the command has reached `status`, a `ur_execution_info_t`.

        Upstream's v1 and v2 both refuse this, and so do the Python adapters.
        """
        unsupported("event callbacks")


class CommandBufferTraits(NamedTuple):
    """UR's descriptor, in its order."""

    updatable: bool
    in_order: bool
    profiling: bool


class CommandBuffer(Handle):
    kind = "command_buffer"
    invalid = UrResult.INVALID_COMMAND_BUFFER_EXP
    device: Device
    updatable: bool
    in_order = False
    """Whether each of its commands follows the one before, with or without sync points."""
    buffers: dict[Buffer, None]
    """The buffers that its commands use."""

    @abstractmethod
    def append(self, command: "Command", after: Sequence[int], want_point: bool) -> int | None:
        """Record `command` behind those sync points. Return its own if `want_point`."""

    @abstractmethod
    def finalize(self) -> None: ...

    @abstractmethod
    def update(self, change: "LaunchUpdate") -> None:
        """Change a recorded launch, for the executions that are enqueued from now on."""


class ExecutableGraph(Handle):
    kind = "executable_graph"
    invalid = UrResult.INVALID_GRAPH


class Graph(Handle):
    kind = "graph"
    invalid = UrResult.INVALID_GRAPH

    @abstractmethod
    def instantiate(self) -> ExecutableGraph: ...

    @abstractmethod
    def is_empty(self) -> bool: ...


class Queue(Handle):
    """Each enqueue returns its event if `want_event`, else None."""

    kind = "queue"
    invalid = UrResult.INVALID_QUEUE
    device: Device
    flags: QueueFlag

    @abstractmethod
    def enqueue(
        self, command: "Command", wait: Sequence[Event], want_event: bool, blocking: bool
    ) -> Event | None: ...

    @abstractmethod
    def events_wait(self, wait: Sequence[Event], want_event: bool) -> Event | None: ...

    @abstractmethod
    def barrier(self, wait: Sequence[Event], want_event: bool) -> Event | None: ...

    def signal(self, wait: Sequence[Event], event: Event) -> None:
        """Enqueue a barrier that the reusable `event` stands for from now on."""
        unsupported("reusable events")

    @abstractmethod
    def flush(self) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    @abstractmethod
    def is_empty(self) -> bool: ...

    @abstractmethod
    def native(self) -> NativeQueue: ...

    def begin_capture(self, graph: Graph | None) -> None:
        unsupported("graph capture")

    def end_capture(self) -> Graph:
        unsupported("graph capture")

    def is_capturing(self) -> bool:
        unsupported("graph capture")

    def captured_graph(self) -> Graph:
        unsupported("graph capture")


class Context(Handle):
    kind = "context"
    invalid = UrResult.INVALID_CONTEXT
    heap = Heap()

    @abstractmethod
    def create_queue(
        self, device: Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue: ...

    @abstractmethod
    def create_program(self, il: bytes | Sequence[KernelCode]) -> Program: ...

    @abstractmethod
    def create_pool(self, device: Device | None) -> UsmPool: ...

    @abstractmethod
    def allocate(
        self, memory_type: MemoryType, size: int, device: Device | None, pool: UsmPool | None = None
    ) -> Pointer: ...

    @abstractmethod
    def free(self, pointer: Pointer) -> None: ...

    @abstractmethod
    def create_buffer(self, flags: MemFlag, size: int, host: Pointer | None) -> Buffer: ...

    @abstractmethod
    def native(self) -> ZeContext: ...

    @abstractmethod
    def import_event(
        self, native: ZeEvent | None, properties: NativeProperties | None
    ) -> Event: ...

    @abstractmethod
    def import_queue(
        self, native: NativeQueue, device: Device, flags: QueueFlag, owned: bool
    ) -> Queue: ...

    def create_event(self, device: Device, profiling: bool) -> Event:
        unsupported("reusable events")

    def create_command_buffer(self, device: Device, traits: CommandBufferTraits) -> CommandBuffer:
        unsupported("command buffers")

    def create_graph(self) -> Graph:
        unsupported("graphs")


class Backend(ABC):
    """An adapter, with its one platform."""

    name: str
    cleanup_interval = 0
    """How many finished events it may leave on a list before it looks at them."""
    lends_events = False
    """Whether it makes events in bursts, and lends each queue a set."""

    @abstractmethod
    def devices(self) -> Sequence[Device]: ...

    @abstractmethod
    def create_context(self, devices: Sequence[Device]) -> Context: ...

    @abstractmethod
    def wait(self, events: Sequence[Event]) -> None: ...
