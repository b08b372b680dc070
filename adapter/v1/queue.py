"""What immediate and batched queues share: the path of a command, and the queue's lifetime."""

from abc import abstractmethod
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, cast

from adapter.api import handles
from adapter.api.commands import Command
from adapter.api.types import CommandType, QueueFlag
from adapter.common import queue
from adapter.common.device import Device
from adapter.common.failures import wind_down
from adapter.common.settings import ALL_HOST_VISIBLE, ScopeMode
from adapter.common.work import Work
from adapter.pooling.strategy import EventKey, EventKind, PooledEvent
from adapter.v1 import barriers, discard, engines
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList, retire
from adapter.v1.recovery import Attempt, settle
from l0sim import ZeDevice, ZeError, ZeResult

if TYPE_CHECKING:
    from adapter.v1.context import Context

# v1 sends USM commands through its buffer code, and labels them so.
_LABELS = {
    CommandType.USM_FILL: CommandType.MEM_BUFFER_FILL,
    CommandType.USM_MEMCPY: CommandType.MEM_BUFFER_COPY,
    CommandType.USM_MEMCPY_2D: CommandType.MEM_BUFFER_COPY_RECT,
}
_OUT_OF_MEMORY = (ZeResult.OUT_OF_HOST_MEMORY, ZeResult.OUT_OF_DEVICE_MEMORY)


class Queue(queue.Queue):
    """Each event holds its queue. All but the API's own methods need `lock` to be held."""

    context: "Context"
    immediate: bool
    scope_mode = ScopeMode.ALL_HOST_VISIBLE
    event_kind = EventKind.REGULAR

    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, compute_index: int | None
    ) -> None:
        super().__init__(context, device, flags)
        self.settings = settings = context.backend.settings
        self.steps = context.backend.steps
        self.discards = QueueFlag.DISCARD_EVENTS in flags
        self.in_order_lists = self.in_order and context.backend.in_order_lists
        self.reuses_discarded = self.in_order and self.discards and settings.reuse_discarded
        self.interrupts = self.in_order_lists and QueueFlag.LOW_POWER_EVENTS_SUPPORT_EXP in flags
        self.rotations = engines.rotations(context.backend, device, compute_index)
        """The compute engines, then the copy engines: index it with `is_copy`."""
        self.user_references = 1
        self.last: Event | None = None
        """The latest command's event, until it is cleaned up. None means an idle queue."""
        self.last_list: CommandList | None = None
        self.entered_after: Event | None = None
        """A discard queue's last command when it last changed lists. It is not held."""
        self.leftovers: list[Waited] | None = None
        """Not None once a command has failed part way: see `recovery`."""
        self.active_barriers: list[Waited] = []
        self.discarded: defaultdict[ZeDevice | None, deque[PooledEvent]] = defaultdict(deque)
        """The driver events that its lists have reset, by the device that can use them."""
        self._keys: dict[tuple[bool, ZeDevice | None], EventKey] = {}
        context.hold()

    @abstractmethod
    def acquire_list(self, is_copy: bool, batchable: bool, waits: list[Waited]) -> CommandList:
        """Return the list for the next command, which `waits` holds the dependencies of."""

    @abstractmethod
    def lists_on_busy_engines(self) -> Sequence[CommandList]:
        """Return a list to append to for each engine that the queue has used."""

    @abstractmethod
    def submit(self, command_list: CommandList, blocking: bool, batchable: bool) -> None:
        """Finish the command that was just appended: run its list, or leave it to fill."""

    @abstractmethod
    def submit_together(self, lists: Sequence[CommandList]) -> None:
        """As `submit`, for one command that spans several lists."""

    @abstractmethod
    def prepare_switch(self, is_copy: bool) -> None:
        """Make the last command of an in-order queue something that another list can wait for."""

    @abstractmethod
    def synchronize(self) -> None:
        """Wait for all that is submitted."""

    @abstractmethod
    def wait_for_engines(self) -> None:
        """As `synchronize`, but trust no event, keep the lock and retire nothing."""

    @abstractmethod
    def reclaim(self) -> None:
        """Retire what has finished, without waiting."""

    @abstractmethod
    def give_up_lists(self) -> list[Event]:
        """Hand the lists of a finished queue to the context. Return the events left on them."""

    @abstractmethod
    def warm_up(self) -> None:
        """Create lists ahead of their first use."""

    @abstractmethod
    def engines_are_idle(self) -> bool: ...

    def owns(self, event: Waited) -> bool:
        return isinstance(event, Event) and event.queue is self

    def list_keeps_order(self, is_copy: bool) -> bool:
        """Whether the driver itself puts the next command after the last one."""
        return False

    def submit_batch_of(self, event: Event, unless_copy_is: bool | None = None) -> None:
        """Submit the open batch that holds `event`, if there is one."""

    def submit_batches(self) -> None:
        """Submit the open batches."""

    def gather_stray_lists(self) -> None:
        """See that the lists which a failed command had taken are still run."""

    def submit_work(
        self,
        work: Work,
        command: Command | None,
        wait: Sequence[handles.Event],
        want_event: bool,
        blocking: bool = False,
    ) -> Event | None:
        with self.lock:
            is_copy = command is not None and engines.uses_copy_engine(self, command)
            try:
                return self.run(work, cast("Sequence[Waited]", wait), want_event, blocking, is_copy)
            except ZeError:
                # Its first pieces may be on a list. It blocks anyway, so it can wait for them.
                if work.reads_pattern:
                    settle(self)
                raise

    def run(
        self,
        work: Work,
        wait: Sequence[Waited],
        want_event: bool,
        blocking: bool = False,
        is_copy: bool = False,
    ) -> Event | None:
        """Take one command from its dependencies to its submission."""
        backend = self.context.backend
        backend.spend(backend.costs.v1_command_ns)
        with Attempt(self) as attempt:
            attempt.waits = gather_dependencies(self, wait, is_copy)
            command_list = self.acquire_list(is_copy, work.batchable, attempt.waits)
            command_type = _LABELS.get(work.type, work.type)
            event = self.command_event(
                command_type, command_list, want_event, work.timestamp is not None
            )
            attempt.record(event, work.append)
            event.timestamp = work.timestamp
            event.keeps = work.keeps
            for kept in work.keeps:
                kept.hold()
            self.submit(command_list, blocking or work.reads_pattern, work.batchable)
        return event if want_event else None

    def command_event(
        self,
        command_type: CommandType,
        home: CommandList | None,
        want_event: bool,
        multi_device: bool = False,
    ) -> Event:
        """Return the event of a command: the program's, or else a discarded one."""
        host_visible = want_event and self.scope_mode is ALL_HOST_VISIBLE
        event = self.create_event(command_type, home, not want_event, host_visible, multi_device)
        if want_event:
            event.for_program = True
            event.retain()
        return event

    def create_event(
        self,
        command_type: CommandType,
        home: CommandList | None,
        discarded: bool,
        host_visible: bool,
        multi_device: bool,
    ) -> Event:
        device = None if multi_device else self.device.ze
        # With one left, the next command would signal the event that the last is still resetting.
        if discarded and len(self.discarded[device]) >= 2:
            pooled = self.discarded[device].popleft()
        else:
            key = self._keys.get((host_visible, device)) or self._new_key(host_visible, device)
            if discarded and not self.in_order:
                pooled = self._acquire_with_retry(key)
            else:
                pooled = self.context.events.acquire(key, self)
        event = Event(self, command_type, pooled, discarded)
        if home is not None:
            home.add(event)
        return event

    def note_submission(self, command_list: CommandList) -> None:
        """Make the newest command of `command_list` the queue's last."""
        self.last_list = command_list
        if command_list.events and self.last is not command_list.events[-1]:
            self.last = command_list.events[-1]
            if self.reuses_discarded:
                discard.recycle_last_event(self, command_list)

    def events_wait(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        with self.lock:
            return barriers.events_wait(self, cast("Sequence[Waited]", wait), want_event)

    def barrier(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        with self.lock:
            return barriers.barrier(self, cast("Sequence[Waited]", wait), want_event)

    def flush(self) -> None:
        with self.lock:
            self.submit_batches()

    def finish(self) -> None:
        if self.leftovers is not None:
            with self.lock:
                settle(self)
        super().finish()

    def is_empty(self) -> bool:
        with self.lock:
            if self.in_order and not (self.last and self.last.discarded):
                return self.last is None or self.last.ask_driver()
            return self.engines_are_idle()

    def retain(self) -> None:
        self.user_references += 1
        self.hold()

    def release(self) -> None:
        self.user_references -= 1
        try:
            if not self.user_references:
                self._close()
        finally:
            self.drop()

    def destroy(self) -> None:
        self.release_recycled()
        self.context.drop()

    def release_recycled(self) -> None:
        for pooled in chain.from_iterable(self.discarded.values()):
            self.steps.release_recycled(self, pooled)
        self.discarded.clear()

    def _close(self) -> None:
        try:
            with self.lock:
                try:
                    wind_down(self._wait_for_all)
                finally:
                    retire(self.give_up_lists())
                    barriers.set_active_barriers(self, [])
                    for event in self.leftovers or ():
                        event.drop()
        finally:
            self.ordered_memory.give_back(self.ordered_memory.mark())
            self.context.events.retire_queue(self)

    def _wait_for_all(self) -> None:
        settle(self)
        self.submit_batches()
        self.synchronize()

    def _new_key(self, host_visible: bool, device: ZeDevice | None) -> EventKey:
        key = EventKey(self.event_kind, host_visible, self.profiling, self.interrupts, device)
        return self._keys.setdefault((host_visible, device), key)

    def _acquire_with_retry(self, key: EventKey) -> PooledEvent:
        try:
            return self.context.events.acquire(key, self)
        except ZeError as error:
            if error.result not in _OUT_OF_MEMORY:
                raise
        self.reclaim()
        return self.context.events.acquire(key, self)
