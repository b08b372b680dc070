"""The lists of a batched queue: commands gather in an open one, which is executed with a fence."""

from collections.abc import Sequence
from functools import partial

from adapter.common.device import Engine
from adapter.common.failures import on_failure
from adapter.common.locks import unlocked
from adapter.common.settings import ScopeMode
from adapter.steps import step
from adapter.v1 import barriers, discard, proxies
from adapter.v1.batching import Batch, RegularList, batch_stays_open
from adapter.v1.core import QueueCore
from adapter.v1.driver_queues import DriverQueues
from adapter.v1.engines import Rotations
from adapter.v1.event import Event, Waited
from adapter.v1.health import health
from adapter.v1.idleness import idleness
from adapter.v1.list_cache import ListCache
from adapter.v1.list_stock import ListStock
from adapter.v1.lists import CommandList, Lists, retire
from adapter.v1.mode import QueueMode
from l0sim import ZeCommandQueue, ZeResult


@step
def lags_barrier(queue: QueueCore, command_list: RegularList) -> bool:
    """An open or recycled list has yet to wait for a barrier that went to another one."""
    return command_list.behind_barrier != queue.barriers


@step
def end_batch_early(batch: Batch) -> None:
    """An open batch that is executed because its queue is idle takes no more commands."""
    batch.open = None


@step
def is_reserved(command_list: RegularList, reserved: Sequence[RegularList]) -> bool:
    """A list that a barrier has taken stays open, even if the barrier's next list waits for it."""
    return command_list in reserved


@step
def outlasts_last_command(mode: QueueMode) -> bool:
    """A batch's proxy is signalled after its last command."""
    return mode.scope is ScopeMode.PROXY_PER_BATCH


@step
def blocking_order(lists: Sequence[CommandList]) -> Sequence[CommandList]:
    """A barrier's first list waits for its others, so to block on that one first would hang."""
    return lists[::-1]


@step
def identity_of(last: Event | None) -> object:
    """What tells a finish whether another thread has enqueued a command while it waited."""
    return last


class BatchedLists(Lists):
    def __init__(self, cache: ListCache, rotations: Rotations, queue: QueueCore) -> None:
        self._queue = queue
        self._driver, self._steps = queue.driver, queue.steps
        self._mode, self._settings = queue.mode, queue.settings
        self._idleness = queue.steps[idleness](queue.mode)
        self._health = queue.steps[health]()
        self._batches = Batch(self._settings.compute_batch), Batch(self._settings.copy_batch)
        self._ze_queues = DriverQueues(rotations, queue)
        self._stock = ListStock(cache, self._ze_queues, queue)
        self._reserved: list[RegularList] = []
        """The lists that a barrier is about to append to, which must not be closed yet."""
        self._due: list[RegularList] = []
        """The lists to execute before anything else is done. Only a failure leaves one here."""

    def acquire(
        self, is_copy: bool, batchable: bool, waits: list[Waited], engine: Engine | None = None
    ) -> RegularList:
        self._execute_due()
        if len(self._stock) > self._settings.list_threshold:
            self.reclaim()
        command_list = self._batches[is_copy].open
        is_fresh = False
        if not (command_list and batchable and engine in (None, command_list.engine)):
            self._submit_open(is_copy)
            command_list, is_fresh = self._stock.obtain(is_copy, engine)
        discard.enter_list(self._queue, command_list, waits)
        if is_fresh or self._steps[lags_barrier](self._queue, command_list):
            barriers.follow_active_barriers(self._queue, command_list)
        return command_list

    def on_busy_engines(self) -> Sequence[CommandList]:
        try:
            for engine in self._ze_queues.engines():
                is_copy = engine in self._queue.device.copy_engines
                self._reserved.append(self.acquire(is_copy, True, [], engine))
            return self._reserved
        finally:
            self._reserved = []

    def submit(self, command_list: CommandList, blocking: bool, batchable: bool) -> None:
        assert isinstance(command_list, RegularList)
        if command_list.closed:
            return
        settings, batch = self._settings, self._batches[command_list.is_copy]
        # Work for an idle queue goes out at once. Tracing turns that off, to be repeatable.
        hurry = batch.adapts and self._queue.last is None and not settings.print_trace
        self._queue.note_submission(command_list)
        if batchable and batch.size and not hurry and not settings.always_block:
            if self._steps[batch_stays_open](batch, len(command_list.events), blocking):
                batch.open = command_list
                return
            batch.closed_full()
            batch.open = None if batch.open is command_list else batch.open
        elif batch.open is command_list:
            self._steps[end_batch_early](batch)
        self._due.append(command_list)
        self._execute_due()
        if blocking or settings.always_block:
            self._driver.command_queue_synchronize(self._ze_queues[command_list.engine])

    def submit_together(self, lists: Sequence[CommandList]) -> None:
        for each in self._steps[blocking_order](lists) if self._settings.always_block else lists:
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

    def make_visible(self, event: Event) -> None:
        needs_proxy = proxies.needs_proxy
        if self._mode.scope is ScopeMode.PROXY_PER_BATCH:
            self.submit_batches()
            needs_proxy = proxies.missed_its_batch
        if self._steps[needs_proxy](event):
            proxies.append_proxy(event)

    def gather_strays(self) -> None:
        placed = [*self._due, *(batch.open for batch in self._batches)]
        self._due += [each for each in self._stock.in_use() if not (each.closed or each in placed)]

    def prepare_switch(self, is_copy: bool) -> None:
        if self._queue.last is not None:
            self.submit_batch_of(self._queue.last, unless_copy_is=is_copy)

    def keeps_order(self, is_copy: bool) -> bool:
        return False

    def drain(self) -> None:
        queue, identify = self._queue, self._steps[identity_of]
        self.submit_batches()
        last = identify(queue.last)
        self._wait_for_engines(unlock=not self._settings.finish_holds_lock)
        if identify(queue.last) is last:
            queue.last = None
        self.reclaim()

    def synchronize(self) -> None:
        if not self._health.is_sound():
            return
        last, passed = self._queue.last, self._queue.active_barriers
        has_tail = self._steps[outlasts_last_command](self._mode)
        last_is_all = self._mode.in_order and not has_tail
        may_have_work = has_tail or self._idleness.may_be_busy()
        if last_is_all and last and not last.discarded:
            self._driver.event_host_synchronize(last.ze)
        elif last or (may_have_work and self._stock.in_use()):
            with self._queue.may_fail_unlocked(self._settings.unlock_to_wait):
                self._wait_for_engines(unlock=self._settings.unlock_to_wait)
        if self._queue.last is last:
            self._queue.last = None
        self._queue.timestamps.note_idle()
        barriers.forget_barriers(self._queue, passed)

    def wait_for_engines(self) -> None:
        self._wait_for_engines(unlock=False)

    def reclaim(self) -> None:
        self._stock.reclaim()

    def give_up(self) -> list[Event]:
        return self._stock.give_up(destroys_fences=self._health.is_sound())

    def warm_up(self) -> None:
        self._stock.warm_up()

    def native(self) -> ZeCommandQueue:
        return self.driver_queue(False)

    def driver_queue(self, is_copy: bool, engine: Engine | None = None) -> ZeCommandQueue:
        return self._ze_queues[self._ze_queues.pick(is_copy, engine)]

    def engines_are_idle(self) -> bool:
        unsubmitted = self._due or any(batch.open for batch in self._batches)
        return not unsubmitted and all(
            self._driver.command_queue_synchronize(ze_queue, 0) is ZeResult.SUCCESS
            for ze_queue in self._ze_queues
        )

    def destroy(self) -> None:
        self._ze_queues.destroy()

    def _submit_open(self, is_copy: bool) -> None:
        batch = self._batches[is_copy]
        command_list, batch.open = batch.open, None
        if command_list is not None:
            batch.closed_early(len(command_list.events))
            if not self._steps[is_reserved](command_list, self._reserved):
                self.submit(command_list, False, False)

    def _execute_due(self) -> None:
        while self._due:
            self._execute(self._due[0])
            del self._due[0]

    def _execute(self, command_list: RegularList) -> None:
        if not command_list.closed:
            with on_failure(
                self._health.note_failed_close, partial(self._due.remove, command_list)
            ):
                if not proxies.end_batch_with_proxy(self._queue, command_list):
                    self._steps[discard.leave_list](self._queue, command_list)
                self._driver.command_list_close(command_list.ze)
            command_list.closed = True
            self._queue.last_list = None
        ze_queue = self._ze_queues[command_list.engine]
        with on_failure(self._health.note_refusal, partial(self._abandon, command_list)):
            self._driver.command_queue_execute_command_lists(
                ze_queue, [command_list.ze], command_list.fence
            )

    def _abandon(self, command_list: RegularList) -> None:
        self._due.remove(command_list)
        retire(self._stock.make_idle(command_list))

    def _wait_for_engines(self, unlock: bool) -> None:
        ze_queues = list(self._ze_queues)
        with unlocked(self._queue.lock, unlock):
            for ze_queue in ze_queues:
                self._driver.command_queue_synchronize(ze_queue)
