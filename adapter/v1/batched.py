"""A queue on regular lists: commands gather in an open list, which is executed with a fence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import define

from adapter.api.types import QueueFlag
from adapter.common.device import Device, Engine
from adapter.common.failures import on_failure, unless_lost
from adapter.common.locks import unlocked
from adapter.common.settings import ScopeMode
from adapter.v1 import barriers, discard, proxies
from adapter.v1.batching import Batch
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList, ListKind, retire
from adapter.v1.queue import Queue
from l0sim import (
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    ZeCommandList,
    ZeCommandQueue,
    ZeFence,
    ZeResult,
)

if TYPE_CHECKING:
    from adapter.v1.context import Context

_WARM_LISTS = 10


@define(eq=False)
class RegularList(CommandList):
    fence: ZeFence
    in_use: bool = True
    closed: bool = False


def is_of_group(kind: ListKind, ordinal: int) -> bool:
    """A list may run only on the engine group that it was made for."""
    return kind.ordinal == ordinal


def engine_after_miss(engine: Engine | None) -> Engine | None:
    """A barrier needs a list on the engine that it named, whether or not the cache has one."""
    return engine


def identity_of(last: Event | None) -> object:
    """What tells a finish whether another thread has enqueued a command while it waited."""
    return last


class BatchedQueue(Queue):
    immediate = False

    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, compute_index: int | None
    ) -> None:
        super().__init__(context, device, flags, compute_index)
        self.scope_mode = ScopeMode(self.settings.scope_mode)
        self._batches = Batch(self.settings.compute_batch), Batch(self.settings.copy_batch)
        self._ze_queues: dict[Engine, ZeCommandQueue] = {}
        self._lists: dict[ZeCommandList, RegularList] = {}
        """Each list that it has used, with its own fence. Idle ones may be with other queues."""
        self._reserved: list[RegularList] = []
        """The lists that a barrier is about to append to, which must not be closed yet."""
        self._due: list[RegularList] = []
        """The lists to execute before anything else is done. Only a failure leaves one here."""

    def acquire_list(
        self, is_copy: bool, batchable: bool, waits: list[Waited], engine: Engine | None = None
    ) -> RegularList:
        self._execute_due()
        if len(self._lists) > self.settings.list_threshold:
            self.reclaim()
        command_list = self._batches[is_copy].open
        is_fresh = False
        if not (command_list and batchable and engine in (None, command_list.engine)):
            self._submit_open(is_copy)
            command_list = self._from_cache(is_copy, engine)
            engine = self.steps.engine_after_miss(engine)
            own = None if command_list else self._own_finished_list(is_copy, engine)
            command_list = command_list or own or self._create_list(is_copy, engine)
            is_fresh = own is None
        discard.enter_list(self, command_list, waits)
        # As upstream, an open or recycled list does not wait for a barrier on another engine.
        if is_fresh:
            barriers.follow_active_barriers(self, command_list)
        return command_list

    def lists_on_busy_engines(self) -> Sequence[CommandList]:
        try:
            for engine in sorted(self._ze_queues):
                is_copy = engine in self.device.copy_engines
                self._reserved.append(self.acquire_list(is_copy, True, [], engine))
            return self._reserved
        finally:
            self._reserved = []

    def submit(self, command_list: CommandList, blocking: bool, batchable: bool) -> None:
        assert isinstance(command_list, RegularList)
        if command_list.closed:
            return
        settings, batch = self.settings, self._batches[command_list.is_copy]
        # Work for an idle queue goes out at once. Tracing turns that off, to be repeatable.
        hurry = batch.adapts and self.last is None and not settings.print_trace
        self.note_submission(command_list)
        if batchable and batch.size and not hurry and not settings.always_block:
            if self.steps.batch_stays_open(batch, len(command_list.events), blocking):
                batch.open = command_list
                return
            batch.closed_full()
        if batch.open is command_list:
            batch.open = None
        self._due.append(command_list)
        self._execute_due()
        if blocking or settings.always_block:
            self.driver.command_queue_synchronize(self._ze_queues[command_list.engine])

    def submit_together(self, lists: Sequence[CommandList]) -> None:
        # Waiting at once for the first would hang, as it waits for the others.
        for each in reversed(lists) if self.settings.always_block else lists:
            self.submit(each, False, self._batches[each.is_copy].open is each)

    def submit_batch_of(self, event: Event, unless_copy_is: bool | None = None) -> None:
        self._execute_due()
        home = event.home
        in_open_batch = home and not event.completed and self._batches[home.is_copy].open is home
        if home and in_open_batch and home.is_copy is not unless_copy_is:
            self._submit_open(home.is_copy)

    def submit_batches(self) -> None:
        self._execute_due()
        self._submit_open(False)
        self._submit_open(True)

    def gather_stray_lists(self) -> None:
        placed = [*self._due, *(batch.open for batch in self._batches)]
        self._due += [
            each
            for each in self._lists.values()
            if each.in_use and not (each.closed or each in placed)
        ]

    def prepare_switch(self, is_copy: bool) -> None:
        if self.last is not None:
            self.submit_batch_of(self.last, unless_copy_is=is_copy)

    def drain(self) -> None:
        with self.lock:
            self.submit_batches()
            last = self.steps.identity_of(self.last)
            self._wait_for_engines(unlock=not self.settings.finish_holds_lock)
            if self.steps.identity_of(self.last) is last:
                self.last = None
            self.reclaim()

    def synchronize(self) -> None:
        last, passed = self.last, self.active_barriers
        # A batch's proxy is signalled after its last command.
        last_is_all = self.in_order and self.scope_mode is not ScopeMode.PROXY_PER_BATCH
        if last_is_all and last and not last.discarded:
            self.driver.event_host_synchronize(last.ze)
        elif last or (self._may_have_work() and any(e.in_use for e in self._lists.values())):
            self._wait_for_engines(unlock=self.settings.unlock_to_wait)
        if self.last is last:
            self.last = None
        barriers.forget_barriers(self, passed)

    def wait_for_engines(self) -> None:
        self._wait_for_engines(unlock=False)

    def reclaim(self) -> None:
        events = []
        # Upstream's hash map gives the newest list first, and the order decides what is reused.
        try:
            for command_list in reversed(self._lists.values()):
                if self._has_finished(command_list):
                    events += self._make_idle(command_list)
        finally:
            retire(events)

    def give_up_lists(self) -> list[Event]:
        events = []
        while self._lists:
            _, command_list = self._lists.popitem()
            if command_list.in_use:
                events += self._make_idle(command_list)
            self.driver.fence_destroy(command_list.fence)
        return events

    def native(self) -> ZeCommandQueue:
        with self.lock:
            return self._ze_queues[self._pick_engine(False, None)]

    def warm_up(self) -> None:
        for is_copy, rotation in enumerate(self.rotations):
            for _ in range(_WARM_LISTS * len(rotation.engines)):
                self._make_idle(self._create_list(bool(is_copy), None))

    def engines_are_idle(self) -> bool:
        unsubmitted = self._due or any(batch.open for batch in self._batches)
        return not unsubmitted and all(
            self.driver.command_queue_synchronize(ze_queue, 0) is ZeResult.SUCCESS
            for ze_queue in self._queues_in_order()
        )

    def destroy(self) -> None:
        self.release_recycled()
        for ze_queue in self._queues_in_order():
            self.driver.command_queue_destroy(ze_queue)
        super().destroy()

    def _may_have_work(self) -> bool:
        return self.steps.idleness.may_be_busy(self) or self.scope_mode is ScopeMode.PROXY_PER_BATCH

    def _submit_open(self, is_copy: bool) -> None:
        batch = self._batches[is_copy]
        command_list, batch.open = batch.open, None
        if command_list is not None:
            batch.closed_early(len(command_list.events))
            if command_list not in self._reserved:
                self.submit(command_list, False, False)

    def _execute_due(self) -> None:
        while self._due:
            self._execute(self._due[0])
            del self._due[0]

    def _execute(self, command_list: RegularList) -> None:
        if not command_list.closed:
            if not proxies.end_batch_with_proxy(self, command_list):
                discard.leave_list(self, command_list)
            self.driver.command_list_close(command_list.ze)
            command_list.closed = True
            self.last_list = None
        ze_queue = self._ze_queues[command_list.engine]
        self.driver.command_queue_execute_command_lists(
            ze_queue, [command_list.ze], command_list.fence
        )

    def _queues_in_order(self) -> list[ZeCommandQueue]:
        return [self._ze_queues[engine] for engine in sorted(self._ze_queues)]

    def _wait_for_engines(self, unlock: bool) -> None:
        ze_queues = self._queues_in_order()
        with unlocked(self.lock, unlock):
            for ze_queue in ze_queues:
                self.driver.command_queue_synchronize(ze_queue)

    def _has_finished(self, command_list: RegularList) -> bool:
        poll = self.driver.fence_query_status
        return command_list.in_use and poll(command_list.fence) is ZeResult.SUCCESS

    def _reset(self, command_list: RegularList) -> list[Event]:
        with unless_lost():
            self.driver.fence_reset(command_list.fence)
            self.driver.command_list_reset(command_list.ze)
        command_list.closed = False
        return command_list.take_events()

    def _make_idle(self, command_list: RegularList) -> list[Event]:
        events = self._reset(command_list)
        command_list.in_use = False
        self.context.lists.put(self.device, command_list)
        return events

    def _from_cache(self, is_copy: bool, engine: Engine | None) -> RegularList | None:
        ordinal = (engine or self.rotations[is_copy].peek()).ordinal

        def suits(ze: ZeCommandList, kind: ListKind) -> bool:
            if not self.steps.is_regular(kind) or (self.in_order_lists and not kind.in_order):
                return False
            if known := self._lists.get(ze):
                return engine in (None, known.engine)
            return self.steps.is_of_group(kind, ordinal)

        cached = self.context.lists.take(self.device, is_copy, suits)
        if cached is None:
            return None
        if known := self._lists.get(cached[0]):
            known.in_use = True
            return known
        with on_failure(self.driver.command_list_destroy, cached[0]):
            return self._adopt(*cached, self._pick_engine(is_copy, engine), is_copy)

    def _own_finished_list(self, is_copy: bool, engine: Engine | None) -> RegularList | None:
        for each in reversed(self._lists.values()):
            suits = each.is_copy is is_copy and engine in (None, each.engine)
            # As upstream, even an idle list's fence is asked. It is never signalled.
            if suits and self.driver.fence_query_status(each.fence) is ZeResult.SUCCESS:
                retire(self._reset(each))
                return each
        return None

    def _create_list(self, is_copy: bool, engine: Engine | None) -> RegularList:
        engine = self._pick_engine(is_copy, engine)
        flags = self.in_order_lists * CommandListFlag.IN_ORDER
        ze = self.driver.command_list_create(self.context.ze, self.device.ze, engine.ordinal, flags)
        with on_failure(self.driver.command_list_destroy, ze):
            return self._adopt(ze, ListKind(engine.ordinal, self.in_order_lists), engine, is_copy)

    def _adopt(
        self, ze: ZeCommandList, kind: ListKind, engine: Engine, is_copy: bool
    ) -> RegularList:
        fence = self.driver.fence_create(self._ze_queues[engine])
        command_list = self._lists[ze] = RegularList(ze, kind, engine, is_copy, fence)
        return command_list

    def _pick_engine(self, is_copy: bool, forced: Engine | None) -> Engine:
        engine = forced or self.rotations[is_copy].take()
        if engine not in self._ze_queues:
            flags = bool(engine.slot) * CommandQueueFlag.EXPLICIT_ONLY
            mode = CommandQueueMode.ASYNCHRONOUS
            self._ze_queues[engine] = self.driver.command_queue_create(
                self.context.ze, self.device.ze, *engine, flags, mode, self.priority
            )
        return engine
