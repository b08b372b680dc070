"""v1's buffers: a copy on each device that uses one, filled from the latest by the host."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from adapter.api import handles
from adapter.api.types import MapFlag, MemFlag, UrResult
from adapter.common import buffer
from adapter.common.buffer import Buffer, Mapping, Request, Use, map_reads, unmap_writes
from adapter.common.device import Device
from adapter.steps import step
from adapter.v1 import maps
from adapter.v1.event import Event, Waited
from l0sim import Pointer

if TYPE_CHECKING:
    from adapter.v1.context import Context


class Storage(buffer.Storage):
    context: "Context"
    unknown_mapping = UrResult.INVALID_VALUE

    def __init__(self, context: "Context", size: int) -> None:
        super().__init__(context, size)
        self.latest: Device | None = None
        """The device whose copy was last made valid. Others are filled from there."""
        self._on_host = context.shares_host_memory
        self._copies: dict[Device | None, Pointer] = {}
        """By device, with None for the host."""
        self._valid: set[Device | None] = set()

    def initialize(self, flags: MemFlag, host: Pointer) -> None:
        device = self.context.devices[0]
        self.bring(Use(device, reads=False, size=self.size))
        if self._on_host:
            self._copy_on_host(self.address, host, self.size)
        else:
            self.context.copy_now(device, self.address, host, self.size)
        self.host = host if MemFlag.USE_HOST_POINTER in flags else None

    def bring(self, use: Use) -> None:
        device = use.device
        self.address = self._copy_on(None if self._on_host else device)
        if self._on_host:
            return
        if self._must_move(use):
            self._move(use)
        if device not in self._valid:
            self._valid.add(device)
            self.latest = device
        if use.writes:
            self.latest = self.steps[written_copy](self, device)
            self._valid = {self.latest}

    def open_mapping(self, buffer: Buffer, offset: int, size: int, flags: MapFlag) -> Mapping:
        # As upstream, a sub-buffer knows neither its parent's host pointer nor where that lives.
        if buffer.parent is not None or not (self.host or self._on_host):
            return Mapping(self.allocate(None, size), offset, size, flags, True)
        return Mapping((self.host or self._copy_on(None)) + offset, offset, size, flags, False)

    def enqueue_map(self, mapping: Mapping, request: Request) -> Event | None:
        view, offset, size, flags, is_staged = mapping
        reads = self.steps[map_reads](flags)
        if self._on_host and not is_staged:
            source = self._copy_on(None) + offset
            return maps.map_on_host(request, lambda: self._copy_on_host(view, source, size * reads))
        if not reads:
            return self.steps[maps.map_without_copy](request)
        use = request.of_a_map(reads=True, writes=MapFlag.WRITE in flags)
        self._prepare(use)
        return maps.map_by_copy(request, view, lambda: self._brought(use) + offset, size)

    def enqueue_unmap(self, mapping: Mapping, request: Request) -> Event | None:
        view, offset, size, flags, is_staged = mapping
        size *= self.steps[unmap_writes](flags)
        if self._on_host and not is_staged:
            to = self._copy_on(None) + offset
            return maps.unmap_on_host(request, lambda: self._copy_on_host(to, view, size))
        use = request.of_a_map(reads=False, writes=True, size=size)
        if size:
            self._prepare(use)
        owns = [maps.StagedView(self.context, view)] * is_staged
        event = maps.unmap_by_copy(request, lambda: self._brought(use) + offset, view, size, owns)
        if is_staged:
            del self.blocks[view]
        return event

    def _prepare(self, use: Use) -> None:
        """Do the part of `bring` that cannot be done under a queue's lock."""
        self._copy_on(None if self._on_host else use.device)
        if self._must_move(use):
            self.steps[await_users](self)

    def _brought(self, use: Use) -> Pointer:
        self.bring(use)
        self.note_user(use.request)
        return self.address

    def _copy_on(self, device: Device | None) -> Pointer:
        if device not in self._copies:
            self._copies[device] = self.allocate(device, self.size)
        return self._copies[device]

    def _must_move(self, use: Use) -> bool:
        is_stale = self.latest is not None and use.device not in self._valid
        return is_stale and self.steps[needs_old_bytes](use, self.size)

    def _move(self, use: Use) -> None:
        context, device, home = self.context, use.device, cast(Device, self.latest)
        self.steps[await_earlier](self, use)
        source = self._copies[home]
        if not context.can_copy(device, home):
            if None not in self._valid:
                context.copy_now(home, self._copy_on(None), source, self.size)
                self._valid.add(None)
            source = self._copies[None]
        context.copy_now(device, self._copies[device], source, self.size)

    def _copy_on_host(self, destination: Pointer, source: Pointer, size: int) -> None:
        machine = self.context.backend.machine
        if size and destination != source and machine.moves_bytes:
            machine.host.write(destination, machine.host.read(source, size))


@step
def needs_old_bytes(use: Use, size: int) -> bool:
    """Only a command that overwrites the whole buffer can do without them."""
    return use.reads or use.size < size


@step
def written_copy(storage: Storage, device: Device) -> Device:
    """Return whose copy stays valid when `device` writes."""
    return device


@step
def await_earlier(storage: Storage, use: Use) -> None:
    """The host moves a buffer at once, so it must first wait for what the command follows."""
    context, wait = (
        storage.context,
        cast("Sequence[Waited]", use.request.wait if use.request else ()),
    )
    # A map has its list by now, and with that its wait list is on the way.
    if not use.maps:
        storage.steps[submit_before_move](wait)
    unseen = [
        each
        for each in wait
        if isinstance(each, Event)
        and not each.host_visible
        and context.has_list_for(each.queue.device)
    ]
    for event in wait:
        if event not in unseen:
            context.driver.event_host_synchronize(event.ze)
    if unseen:
        context.wait_now([event.ze for event in unseen])
    storage.steps[await_users](storage)


@step
def submit_before_move(wait: Sequence[handles.Event]) -> None:
    """The host is about to wait for these events."""
    for event in wait:
        if isinstance(event, Event):
            with event.queue.lock:
                event.queue.lists.submit_batch_of(event)


@step
def await_users(storage: Storage) -> None:
    """A command may follow others on the buffer through its queue, and not by its wait list."""
    storage.finish_users()
