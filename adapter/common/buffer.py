"""Buffers. The bytes of one are valid on a single device, and move when another needs them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import cast

from adapter.api import handles
from adapter.api.commands import Place
from adapter.api.types import MapFlag, MemFlag, UrError, UrResult
from adapter.common.context import Context
from adapter.common.device import Device
from l0sim import CommandQueueMode, MemoryType, Pointer, ZeError


class Storage:
    """The memory that a buffer shares with its sub-buffers."""

    def __init__(self, context: Context, size: int) -> None:
        self.serial = context.backend.next_buffer_id()
        self.lock = context.backend.lock("a buffer's lock")
        self.home: Device | None = None
        self._context = context
        self._size = size
        self._copies: dict[Device, Pointer] = {}
        self._users: dict[handles.Queue, None] = {}
        """The queues that may still have commands on the valid copy."""

    def on(self, device: Device) -> Pointer:
        """Return the copy on `device`, valid or not. It stays where it is until the end."""
        if device not in self._copies:
            self._copies[device] = self._context.allocate(MemoryType.DEVICE, self._size, device)
        return self._copies[device]

    def bring_to(self, device: Device, queue: handles.Queue | None, exactly: bool) -> None:
        """Make the valid copy one that `device` reaches, or with `exactly` its own."""
        home = self.home
        if home is None:
            self.on(device)
            self.home = device
        elif home is not device and (exactly or not self._context.reaches(device, home)):
            # Commands on other parts of the buffer need not be in the caller's wait list.
            for user in self._users:
                if not user.destroyed and user.held:
                    user.hold()
                    try:
                        user.finish()
                    finally:
                        user.drop()
            self._users.clear()
            self._move(home, device)
            self.home = device
        if queue is not None:
            self._users[queue] = None

    def free(self) -> None:
        for pointer in self._copies.values():
            self._context.free(pointer)

    def _move(self, home: Device, device: Device) -> None:
        context, ze, size = self._context, self._context.driver, self._size
        if context.can_copy(device, home):
            context.copy_now(device, self.on(device), self.on(home), size)
            return
        # Each device reaches only its own memory, so the bytes go through the host.
        staged = context.backend.machine.host.malloc(size)
        legs = (home, staged, self.on(home)), (device, self.on(device), staged)
        for mover, to, source in legs:
            own = ze.command_list_create_immediate(
                context.ze, mover.ze, mode=CommandQueueMode.SYNCHRONOUS
            )
            try:
                ze.command_list_append_memory_copy(own, to, source, size)
            finally:
                ze.command_list_destroy(own)


class Buffer(handles.Buffer):
    """As upstream, its memory goes with its last reference, whatever commands are pending."""

    context: Context
    parent: "Buffer | None"

    def __init__(
        self, context: Context, size: int, parent: "Buffer | None" = None, start: int = 0
    ) -> None:
        self.context = context
        self.size = size
        self.parent = parent
        self.start = start
        self.storage: Storage = parent.storage if parent else Storage(context, size)
        self.host: Pointer | None = parent.host + start if parent and parent.host else None
        """The program's own memory, which maps go through."""
        self._maps: defaultdict[Pointer, list[tuple[int, int, MapFlag]]] = defaultdict(list)
        (parent or context).hold()

    def initialize(self, flags: MemFlag, host: Pointer) -> None:
        device = self.context.devices[0]
        self.storage.bring_to(device, None, True)
        self.context.copy_now(device, self.storage.on(device), host, self.size)
        self.host = host if MemFlag.USE_HOST_POINTER in flags else None

    def partition(self, flags: MemFlag, origin: int, size: int) -> "Buffer":
        return Buffer(self.context, size, self, origin)

    def map(self, offset: int, size: int, flags: MapFlag) -> Pointer:
        view = self.host + offset if self.host else self.context.backend.machine.host.malloc(size)
        self._maps[view].append((offset, size, flags))
        return view

    def mapping(self, view: Pointer) -> tuple[int, int, MapFlag]:
        """Return the offset, size and flags of the oldest mapping at `view`."""
        if view not in self._maps:
            raise UrError(UrResult.INVALID_ARGUMENT, f"{view} is no mapping of {self}")
        return self._maps[view][0]

    def unmap(self, view: Pointer, newest: bool = False) -> None:
        del self._maps[view][-1 if newest else 0]
        if not self._maps[view]:
            del self._maps[view]

    def destroy(self) -> None:
        if self.parent is None:
            self.storage.free()
        (self.parent or self.context).drop()


def create_buffer(context: Context, flags: MemFlag, size: int, host: Pointer | None) -> Buffer:
    buffer = Buffer(context, size)
    if host is not None:
        try:
            buffer.initialize(flags, host)
        except (UrError, ZeError):
            buffer.drop()
            raise
    return buffer


def address_of(place: Place) -> Pointer:
    """Return where the valid bytes of `place` are now."""
    if isinstance(place, Pointer):
        return place
    buffer = cast(Buffer, place.buffer)
    assert buffer.storage.home is not None
    return buffer.storage.on(buffer.storage.home) + buffer.start + place.offset


@contextmanager
def resident(
    buffers: Sequence[handles.Buffer], device: Device, queue: handles.Queue | None, exactly: bool
) -> Iterator[None]:
    """Keep `buffers` within reach of `device` while a command is appended."""
    storages = {cast(Buffer, buffer).storage for buffer in buffers}
    with ExitStack() as locks:
        for storage in sorted(storages, key=lambda storage: storage.serial):
            locks.enter_context(storage.lock)
            storage.bring_to(device, queue, exactly)
        yield
