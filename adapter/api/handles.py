"""What an adapter implements. Programs treat these objects as opaque handles."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from adapter.api.types import CommandType, ProfilingInfo, QueueFlag, UrResult
from l0sim import Call, KernelCode, MemoryType, Pointer

if TYPE_CHECKING:
    from adapter.api.commands import Command


class Device(ABC):
    """A GPU, or one tile of it."""

    @abstractmethod
    def partition(self) -> Sequence["Device"]: ...


class Handle(ABC):
    """An object with a reference count. The fields here belong to the API, not the adapter."""

    kind: ClassVar[str]
    invalid: ClassVar[UrResult]
    """What a call returns when it is given one that the program has released."""
    context: "Context"
    name = ""
    held = 0
    """How many references the program holds."""
    origin: Call
    released_by: Call

    def __repr__(self) -> str:
        return self.name or f"an internal {self.kind}"

    @abstractmethod
    def retain(self) -> None: ...

    @abstractmethod
    def release(self) -> None: ...


class Kernel(Handle):
    kind = "kernel"
    invalid = UrResult.INVALID_KERNEL

    @abstractmethod
    def set_argument(self, index: int, value: object) -> None: ...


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

    @abstractmethod
    def command_queue(self) -> "Queue | None": ...

    @abstractmethod
    def reference_count(self) -> int: ...

    @abstractmethod
    def is_complete(self) -> bool: ...

    @abstractmethod
    def time_ns(self, moment: ProfilingInfo) -> int: ...


class Queue(Handle):
    """Each enqueue returns its event if `want_event`, else None."""

    kind = "queue"
    invalid = UrResult.INVALID_QUEUE
    device: Device
    flags: QueueFlag

    @abstractmethod
    def reference_count(self) -> int: ...

    @abstractmethod
    def enqueue(
        self, command: "Command", wait: Sequence[Event], want_event: bool, blocking: bool
    ) -> Event | None: ...

    @abstractmethod
    def events_wait(self, wait: Sequence[Event], want_event: bool) -> Event | None: ...

    @abstractmethod
    def barrier(self, wait: Sequence[Event], want_event: bool) -> Event | None: ...

    @abstractmethod
    def flush(self) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    @abstractmethod
    def is_empty(self) -> bool: ...


class Context(Handle):
    kind = "context"
    invalid = UrResult.INVALID_CONTEXT

    @abstractmethod
    def create_queue(
        self, device: Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue: ...

    @abstractmethod
    def create_program(self, il: bytes | Sequence[KernelCode]) -> Program: ...

    @abstractmethod
    def allocate(self, memory_type: MemoryType, size: int, device: Device | None) -> Pointer: ...

    @abstractmethod
    def free(self, pointer: Pointer) -> None: ...


class Backend(ABC):
    """An adapter, with its one platform."""

    name: str
    cleanup_interval = 0
    """How many finished events it may leave on a list before it looks at them."""

    @abstractmethod
    def devices(self) -> Sequence[Device]: ...

    @abstractmethod
    def create_context(self, devices: Sequence[Device]) -> Context: ...

    @abstractmethod
    def wait(self, events: Sequence[Event]) -> None: ...
