"""v2's buffers: one allocation, on the first device to use it or else in the host's memory."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from adapter.api import handles
from adapter.api.types import CommandType, MapFlag, MemFlag
from adapter.common.buffer import Buffer, Mapping, Request, Storage, Use, map_reads, unmap_writes
from adapter.common.context import Context, submit_before_free
from adapter.common.device import Device
from adapter.common.work import Work, wait_then_signal
from adapter.steps import step
from l0sim import MemoryType, Pointer, ZeCommandList

if TYPE_CHECKING:
    from adapter.v2.queue import Queue

Transfer = Callable[[ZeCommandList], None]


class OnDevice(Storage):
    """Other devices use it where it is, as peers."""

    def __init__(self, context: Context, size: int) -> None:
        super().__init__(context, size)
        self.home: Device | None = None
        self._copies: dict[Device, Pointer] = {}
        """By card. Command buffers keep the addresses that they were recorded with."""

    def initialize(self, flags: MemFlag, host: Pointer) -> None:
        device = self.context.devices[0]
        self.settle_on(device)
        self.context.copy_now(device, self.address, host, self.size)
        self.host = host if self.steps[maps_through_host_pointer](flags) else None

    def bring(self, use: Use) -> None:
        if self.home is None:
            self.settle_on(use.device)
        elif not self.context.can_copy(use.device, self.home):
            self.steps[move_through_host](self, use)

    def settle_on(self, device: Device) -> None:
        self.address, self.home = self.copy_on(device), device

    def copy_on(self, device: Device) -> Pointer:
        if device.root not in self._copies:
            self._copies[device.root] = self.allocate(device, self.size)
        return self._copies[device.root]

    def open_mapping(self, buffer: Buffer, offset: int, size: int, flags: MapFlag) -> Mapping:
        if self.host is None:
            return Mapping(self.allocate(None, size), offset, size, flags, True)
        return Mapping(self.steps[view_in](self.host, offset), offset, size, flags, False)

    def enqueue_map(self, mapping: Mapping, request: Request) -> handles.Event | None:
        copy = None
        if self.home is not None and self.steps[map_reads](mapping.flags):
            copy = _copy(self.context, mapping.view, self._reach(mapping, request), mapping.size)
        return _submit(request, CommandType.MEM_BUFFER_MAP, copy)

    def enqueue_unmap(self, mapping: Mapping, request: Request) -> handles.Event | None:
        copy = None
        if self.steps[unmap_writes](mapping.flags):
            if self.home is None and self.steps[unmap_allocates](mapping.flags):
                self.settle_on(self.context.devices[0])
            if self.home is not None:
                to = self._reach(mapping, request)
                copy = _copy(self.context, to, mapping.view, mapping.size)
        event = _submit(request, CommandType.MEM_UNMAP, copy)
        queue = cast("Queue", request.queue)
        # A graph may copy from the view again, so that stays until the buffer's end.
        if not queue.records_commands():
            self.steps[end_view](self, mapping)
        return event

    def _reach(self, mapping: Mapping, request: Request) -> Pointer:
        self.bring(request.of_a_map(reads=True, writes=True))
        self.note_user(request)
        return self.address + mapping.offset


class OnHost(Storage):
    """An integrated GPU uses host memory as its own, so only a host pointer needs copies."""

    def __init__(self, context: Context, size: int) -> None:
        super().__init__(context, size)
        self.address = self.allocate(None, size)

    def initialize(self, flags: MemFlag, host: Pointer) -> None:
        self.context.copy_now(self.context.devices[0], self.address, host, self.size)
        self.host = host if self.steps[maps_through_host_pointer](flags) else None

    def bring(self, use: Use) -> None:
        pass

    def open_mapping(self, buffer: Buffer, offset: int, size: int, flags: MapFlag) -> Mapping:
        view = self.host + offset if self.host else self.at(offset)
        return Mapping(view, offset, size, flags, False)

    def enqueue_map(self, mapping: Mapping, request: Request) -> handles.Event | None:
        copy = None
        if self.host and self.steps[map_reads](mapping.flags):
            ends = mapping.view, self.address + mapping.offset
            copy = _copy(self.context, *ends, mapping.size)
        self.note_user(request)
        return _submit(request, CommandType.MEM_BUFFER_MAP, copy)

    def enqueue_unmap(self, mapping: Mapping, request: Request) -> handles.Event | None:
        copy = None
        # Not by `unmap_writes`, whose defect only a discrete GPU has.
        if self.host and mapping.flags != MapFlag.READ:
            ends = self.address + mapping.offset, mapping.view
            copy = _copy(self.context, *ends, mapping.size)
        self.note_user(request)
        return _submit(request, CommandType.MEM_UNMAP, copy)

    def let_go(self) -> None:
        super().let_go()
        if self._writes_back():
            with self.lock:
                self.steps[before_write_back](self)

    def free(self) -> None:
        try:
            if self.host and self._writes_back():
                self.context.copy_now(self.context.devices[0], self.host, self.address, self.size)
        finally:
            super().free()

    def _writes_back(self) -> bool:
        """As upstream, it trusts only USM to be there still."""
        return bool(self.host and self.context.memory_type(self.host) is not MemoryType.UNKNOWN)


def _copy(context: Context, destination: Pointer, source: Pointer, size: int) -> Transfer:
    append = context.driver.command_list_append_memory_copy
    return lambda target: append(target, destination, source, size)


def _submit(request: Request, kind: CommandType, copy: Transfer | None) -> handles.Event | None:
    queue = cast("Queue", request.queue)
    work = Work(kind, wait_then_signal(queue.context.driver, copy))
    return queue.submit_work(work, request.wait, request.want_event, request.blocking)


@step
def new_storage(context: Context, size: int) -> Storage:
    """Choose where a new buffer lives."""
    return OnHost(context, size) if context.shares_host_memory else OnDevice(context, size)


@step
def maps_through_host_pointer(flags: MemFlag) -> bool:
    """Memory that a buffer was only copied from is the program's again."""
    return MemFlag.USE_HOST_POINTER in flags


@step
def view_in(host: Pointer, offset: int) -> Pointer:
    """Each part of a buffer is mapped to the same part of its host memory."""
    return host + offset


@step
def unmap_allocates(flags: MapFlag) -> bool:
    """What the host wrote may be the first bytes that the buffer gets."""
    return True


@step
def end_view(storage: OnDevice, mapping: Mapping) -> None:
    """Free the memory that a mapping was given, which waits for the unmap's copy."""
    if mapping.is_staged:
        storage.steps[submit_before_free](storage.context)
        storage.give_back(mapping.view)


@step
def move_through_host(storage: OnDevice, use: Use) -> None:
    """Without peer access each device reaches only its own memory."""
    context, size = storage.context, storage.size
    storage.finish_users()
    staged = context.backend.machine.host.malloc(size)
    context.copy_now(cast(Device, storage.home), staged, storage.address, size)
    context.copy_now(use.device, storage.copy_on(use.device), staged, size)
    storage.settle_on(use.device)


@step
def before_write_back(storage: OnHost) -> None:
    """The host pointer is to get the buffer's final bytes."""
    storage.finish_users()
