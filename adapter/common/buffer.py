"""Buffers, as far as they are the same in every adapter. Each adapter has its own `Storage`."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import NamedTuple, cast

from adapter.api import handles
from adapter.api.commands import Command, Copy, CopyBox, Fill, InBuffer, Map, Place, Unmap
from adapter.api.types import MapFlag, MemFlag, UrError, UrResult
from adapter.common.context import Context, submit_before_free
from adapter.common.device import Device
from adapter.steps import step
from l0sim import MemoryType, Pointer, ZeError


class Request(NamedTuple):
    """How the program enqueued a command."""

    queue: handles.Queue
    wait: Sequence[handles.Event]
    want_event: bool
    blocking: bool

    @property
    def device(self) -> Device:
        return cast(Device, self.queue.device)

    def of_a_map(self, *, reads: bool, writes: bool, size: int = 0) -> "Use":
        return Use(self.device, self, reads, writes, size, maps=True)


class Use(NamedTuple):
    """What one command does with a buffer. The defaults are those of a kernel."""

    device: Device
    request: Request | None = None
    """None if the command is being recorded."""
    reads: bool = True
    writes: bool = True
    size: int = 0
    """How many bytes it is sure to write."""
    maps: bool = False
    """Whether it is the copy of a map or an unmap."""


class Mapping(NamedTuple):
    view: Pointer
    offset: int
    """From the start of the storage."""
    size: int
    flags: MapFlag
    is_staged: bool
    """Whether the view was allocated for this mapping."""


class Storage:
    """The memory that a buffer shares with its sub-buffers. Hold `lock` to use it."""

    unknown_mapping = UrResult.INVALID_ARGUMENT
    address: Pointer
    """Where the latest `bring` found or put the bytes."""

    def __init__(self, context: Context, size: int) -> None:
        self.context = context
        self.size = size
        self.steps = context.backend.steps
        self.serial = context.backend.next_buffer_id()
        self.lock = context.backend.lock("a buffer's lock")
        self.host: Pointer | None = None
        """The program's own memory, which maps go through."""
        self.users: dict[handles.Queue, None] = {}
        """The queues that may still have commands on it."""
        self.mappings: list[Mapping] = []
        self.blocks: dict[Pointer, None] = {}
        """What it has from the driver."""

    @abstractmethod
    def initialize(self, flags: MemFlag, host: Pointer) -> None: ...

    @abstractmethod
    def bring(self, use: Use) -> None:
        """Set `address` to bytes that are valid, and within reach of the device."""

    @abstractmethod
    def open_mapping(self, buffer: "Buffer", offset: int, size: int, flags: MapFlag) -> Mapping:
        """Choose the host's view. `offset` is from the start of the storage."""

    @abstractmethod
    def enqueue_map(self, mapping: Mapping, request: Request) -> handles.Event | None: ...

    @abstractmethod
    def enqueue_unmap(self, mapping: Mapping, request: Request) -> handles.Event | None: ...

    def at(self, offset: int) -> Pointer:
        return self.address + offset

    def let_go(self) -> None:
        """Prepare for `free`, in the program's own call, where no queue is locked."""
        self.steps[submit_before_free](self.context)

    def free(self) -> None:
        for block in list(self.blocks):
            self.give_back(block)

    def allocate(self, device: Device | None, size: int) -> Pointer:
        """Return memory on `device`, or on the host, which lasts until `give_back` or `free`."""
        memory_type = MemoryType.DEVICE if device else MemoryType.HOST
        self.blocks[block := self.context.obtain(memory_type, size, device)] = None
        return block

    def give_back(self, block: Pointer) -> None:
        del self.blocks[block]
        self.context.give_back(block)

    def note_user(self, request: Request | None) -> None:
        if request is not None:
            self.users[request.queue] = None

    def finish_users(self) -> None:
        for user in self.users:
            if not user.destroyed and user.held:
                user.hold()
                try:
                    user.finish()
                finally:
                    user.drop()
        self.users.clear()

    def map(self, command: Map, request: Request) -> handles.Event | None:
        buffer = cast(Buffer, command.place.buffer)
        with self.lock:
            offset = buffer.start + command.place.offset
            mapping = self.open_mapping(buffer, offset, command.size, command.flags)
            event = self.enqueue_map(mapping, request)
            self.mappings.append(mapping)
            command.result = mapping.view
            return event

    def unmap(self, command: Unmap, request: Request) -> handles.Event | None:
        """End the oldest mapping at that address."""
        with self.lock:
            mapping = next((each for each in self.mappings if each.view == command.mapped), None)
            if mapping is None:
                reason = f"{command.mapped} is no mapping of {command.buffer}"
                raise UrError(self.unknown_mapping, reason)
            event = self.enqueue_unmap(mapping, request)
            self.mappings.remove(mapping)
            return event


class Buffer(handles.Buffer):
    context: Context
    parent: "Buffer | None"

    def __init__(
        self, storage: Storage, size: int, parent: "Buffer | None" = None, start: int = 0
    ) -> None:
        self.context = storage.context
        self.storage = storage
        self.size = size
        self.parent = parent
        self.start = start
        self._let_parent_go = storage.steps[hold_parent](parent) if parent else None
        if parent is None:
            self.context.hold()

    def partition(self, flags: MemFlag, origin: int, size: int) -> "Buffer":
        return Buffer(self.storage, size, self, origin)

    def release(self) -> None:
        try:
            if not self.held:
                self.storage.let_go()
        finally:
            self.drop()

    def destroy(self) -> None:
        if self._let_parent_go is not None:
            self._let_parent_go()
            return
        try:
            self.storage.free()
        finally:
            self.context.drop()


def create_buffer(storage: Storage, flags: MemFlag, host: Pointer | None) -> Buffer:
    buffer = Buffer(storage, storage.size)
    if host is not None:
        try:
            storage.initialize(flags, host)
        except (UrError, ZeError):
            buffer.drop()
            raise
    return buffer


def storage_of(buffer: handles.Buffer) -> Storage:
    return cast(Buffer, buffer).storage


def address_of(place: Place) -> Pointer:
    """Return where the bytes of `place` are, for the command that keeps it resident."""
    if isinstance(place, Pointer):
        return place
    buffer = cast(Buffer, place.buffer)
    return buffer.storage.at(buffer.start + place.offset)


def resident(buffers: Sequence[handles.Buffer], device: Device) -> AbstractContextManager[None]:
    """Keep `buffers` within reach of `device`, to be read and written, while work is appended."""
    return _resident([(buffer, Use(device)) for buffer in buffers])


def resident_for(
    command: Command, device: Device, request: Request | None = None
) -> AbstractContextManager[None]:
    """As `resident`, with each buffer taken only for what `command` does to it."""
    source: Place | None
    match command:
        case Copy(destination, source, size):
            pass
        case CopyBox(to, origin, region):
            destination, source, size = to.place, origin.place, math.prod(region)
        case Fill(destination, _, size):
            source = None
        case _:
            return _resident([(buffer, Use(device, request)) for buffer in command.buffers])
    uses = [
        (source, Use(device, request, writes=False)),
        (destination, Use(device, request, reads=False, size=size)),
    ]
    return _resident([(end.buffer, use) for end, use in uses if isinstance(end, InBuffer)])


@contextmanager
def _resident(uses: Sequence[tuple[handles.Buffer, Use]]) -> Iterator[None]:
    storages = {storage_of(buffer) for buffer, _ in uses}
    with ExitStack() as locks:
        for storage in sorted(storages, key=lambda storage: storage.serial):
            locks.enter_context(storage.lock)
        for buffer, use in uses:
            storage_of(buffer).bring(use)
        # Only now, so that a second move does not finish the queue for a command yet to come.
        for buffer, use in uses:
            storage_of(buffer).note_user(use.request)
        yield


@step
def map_reads(flags: MapFlag) -> bool:
    """A map for writing shows the bytes too, as the host need not write them all."""
    return MapFlag.WRITE_INVALIDATE_REGION not in flags


@step
def unmap_writes(flags: MapFlag) -> bool:
    """Other commands may read a buffer while the host does."""
    return flags != MapFlag.READ


@step
def hold_parent(parent: Buffer) -> Callable[[], None]:
    """A sub-buffer holds its parent. Return what it calls at its own end."""
    parent.hold()
    return parent.drop
