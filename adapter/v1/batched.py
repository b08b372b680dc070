"""The lists of a batched queue: commands gather in an open one, which is executed with a fence."""

from collections.abc import Sequence
from functools import partial

from adapter.common.device import Engine
from adapter.common.failures import on_failure, unless_lost
from adapter.common.locks import unlocked
from adapter.common.settings import ScopeMode
from adapter.steps import step
from adapter.v1 import barriers, discard, proxies
from adapter.v1.batching import Batch, RegularList, batch_stays_open
from adapter.v1.core import QueueCore
from adapter.v1.engines import Rotations
from adapter.v1.event import Event, Waited
from adapter.v1.health import health
from adapter.v1.idleness import idleness
from adapter.v1.list_cache import ListCache
from adapter.v1.lists import CommandList, ListKind, Lists, create_driver_queue, retire
from adapter.v1.mode import QueueMode
from l0sim import (
    CommandListFlag,
    Driver,
    ZeCommandList,
    ZeCommandQueue,
    ZeError,
    ZeResult,
)

_WARM_LISTS = 10


@step
def is_regular(kind: ListKind) -> bool:
    """The cache holds immediate lists too, which a driver queue cannot execute."""
    return kind.immediate is None


@step
def is_of_group(kind: ListKind, ordinal: int) -> bool:
    """A list may run only on the engine group that it was made for."""
    return kind.ordinal == ordinal


@step
def engine_after_miss(engine: Engine | None) -> Engine | None:
    """A barrier needs a list on the engine that it named, whether or not the cache has one."""
    return engine


@step
def lags_barrier(queue: QueueCore, command_list: RegularList) -> bool:
    """An open or recycled list has yet to wait for a barrier that went to another one."""
    return command_list.behind_barrier != queue.barriers


@step
def undo_list_creation(driver: Driver, ze: ZeCommandList | None) -> None:
    """The driver has refused a new list, or a fence for `ze`."""
    if ze is not None:
        driver.command_list_destroy(ze)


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
        self._cache = cache
        self._rotations = rotations
        self._queue = queue
        self._driver, self._steps = queue.driver, queue.steps
        self._mode, self._settings = queue.mode, queue.settings
        self._idleness = queue.steps[idleness](queue.mode)
        self._health = queue.steps[health]()
        self._batches = Batch(self._settings.compute_batch), Batch(self._settings.copy_batch)
        self._ze_queues: dict[Engine, ZeCommandQueue] = {}
        self._lists: dict[ZeCommandList, RegularList] = {}
        """Each list that it has used, with its own fence. Idle ones may be with other queues."""
        self._reserved: list[RegularList] = []
        """The lists that a barrier is about to append to, which must not be closed yet."""
        self._due: list[RegularList] = []
        """The lists to execute before anything else is done. Only a failure leaves one here."""

    def acquire(
        self, is_copy: bool, batchable: bool, waits: list[Waited], engine: Engine | None = None
    ) -> RegularList:
        self._execute_due()
        if len(self._lists) > self._settings.list_threshold:
            self.reclaim()
        command_list = self._batches[is_copy].open
        is_fresh = False
        if not (command_list and batchable and engine in (None, command_list.engine)):
            self._submit_open(is_copy)
            command_list = self._from_cache(is_copy, engine)
            engine = self._steps[engine_after_miss](engine)
            own = None if command_list else self._own_finished_list(is_copy, engine)
            command_list = command_list or own or self._create_list(is_copy, engine)
            is_fresh = own is None
        discard.enter_list(self._queue, command_list, waits)
        if is_fresh or self._steps[lags_barrier](self._queue, command_list):
            barriers.follow_active_barriers(self._queue, command_list)
        return command_list

    def on_busy_engines(self) -> Sequence[CommandList]:
        try:
            for engine in sorted(self._ze_queues):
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
        if batch.open is command_list:
            batch.open = None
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
        if self._mode.scope is ScopeMode.PROXY_PER_BATCH:
            self.submit_batches()
        if self._steps[proxies.needs_proxy](event):
            proxies.append_proxy(event)

    def gather_strays(self) -> None:
        placed = [*self._due, *(batch.open for batch in self._batches)]
        self._due += [
            each
            for each in self._lists.values()
            if each.in_use and not (each.closed or each in placed)
        ]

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
        elif last or (may_have_work and any(e.in_use for e in self._lists.values())):
            with self._queue.may_fail_unlocked(self._settings.unlock_to_wait):
                self._wait_for_engines(unlock=self._settings.unlock_to_wait)
        if self._queue.last is last:
            self._queue.last = None
        self._queue.timestamps.note_idle()
        barriers.forget_barriers(self._queue, passed)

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

    def give_up(self) -> list[Event]:
        events = []
        while self._lists:
            _, command_list = self._lists.popitem()
            if command_list.in_use:
                events += self._make_idle(command_list)
            if self._health.is_sound():
                self._driver.fence_destroy(command_list.fence)
        return events

    def native(self) -> ZeCommandQueue:
        return self.driver_queue(False)

    def driver_queue(self, is_copy: bool, engine: Engine | None = None) -> ZeCommandQueue:
        return self._ze_queues[self._pick_engine(is_copy, engine)]

    def warm_up(self) -> None:
        for is_copy, rotation in enumerate(self._rotations):
            for _ in range(_WARM_LISTS * len(rotation)):
                self._make_idle(self._create_list(bool(is_copy), None))

    def engines_are_idle(self) -> bool:
        unsubmitted = self._due or any(batch.open for batch in self._batches)
        return not unsubmitted and all(
            self._driver.command_queue_synchronize(ze_queue, 0) is ZeResult.SUCCESS
            for ze_queue in self._queues_in_order()
        )

    def destroy(self) -> None:
        for ze_queue in self._queues_in_order():
            self._driver.command_queue_destroy(ze_queue)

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
        retire(self._make_idle(command_list))

    def _queues_in_order(self) -> list[ZeCommandQueue]:
        return [self._ze_queues[engine] for engine in sorted(self._ze_queues)]

    def _wait_for_engines(self, unlock: bool) -> None:
        ze_queues = self._queues_in_order()
        with unlocked(self._queue.lock, unlock):
            for ze_queue in ze_queues:
                self._driver.command_queue_synchronize(ze_queue)

    def _has_finished(self, command_list: RegularList) -> bool:
        poll = self._driver.fence_query_status
        return command_list.in_use and poll(command_list.fence) is ZeResult.SUCCESS

    def _reset(self, command_list: RegularList) -> list[Event]:
        with unless_lost():
            self._driver.fence_reset(command_list.fence)
            self._driver.command_list_reset(command_list.ze)
        command_list.closed, command_list.behind_barrier = False, 0
        return command_list.take_events()

    def _make_idle(self, command_list: RegularList) -> list[Event]:
        events = self._reset(command_list)
        command_list.in_use = False
        self._cache.put(self._queue.device, command_list)
        return events

    def _from_cache(self, is_copy: bool, engine: Engine | None) -> RegularList | None:
        ordinal = (engine or self._rotations[is_copy][0]).ordinal

        def suits(ze: ZeCommandList, kind: ListKind) -> bool:
            lacks_order = self._mode.in_order_lists and not kind.in_order
            if lacks_order or not self._steps[is_regular](kind):
                return False
            if known := self._lists.get(ze):
                return engine in (None, known.engine)
            return self._steps[is_of_group](kind, ordinal)

        with self._cache.taking(self._queue.device, is_copy, suits) as cached:
            if cached is None:
                return None
            if known := self._lists.get(cached[0]):
                known.in_use = True
                return known
            return self._adopt(*cached, self._pick_engine(is_copy, engine), is_copy)

    def _own_finished_list(self, is_copy: bool, engine: Engine | None) -> RegularList | None:
        for each in reversed(self._lists.values()):
            suits = each.is_copy is is_copy and engine in (None, each.engine)
            # As upstream, even an idle list's fence is asked. It is never signalled.
            if suits and self._driver.fence_query_status(each.fence) is ZeResult.SUCCESS:
                events, each.in_use = self._reset(each), False
                with on_failure(self._cache.put, self._queue.device, each):
                    retire(events)
                each.in_use = True
                return each
        return None

    def _create_list(self, is_copy: bool, engine: Engine | None) -> RegularList:
        engine = self._pick_engine(is_copy, engine)
        queue, kind = self._queue, ListKind(engine.ordinal, self._mode.in_order_lists)
        flags = kind.in_order * CommandListFlag.IN_ORDER
        ze = None
        try:
            ze = self._driver.command_list_create(
                queue.context.ze, queue.device.ze, kind.ordinal, flags
            )
            return self._adopt(ze, kind, engine, is_copy)
        except ZeError:
            self._steps[undo_list_creation](self._driver, ze)
            raise

    def _adopt(
        self, ze: ZeCommandList, kind: ListKind, engine: Engine, is_copy: bool
    ) -> RegularList:
        fence = self._driver.fence_create(self._ze_queues[engine])
        command_list = self._lists[ze] = RegularList(ze, kind, engine, is_copy, fence)
        return command_list

    def _pick_engine(self, is_copy: bool, forced: Engine | None) -> Engine:
        rotation = self._rotations[is_copy]
        engine = forced or rotation[0]
        if forced is None:
            rotation.rotate(-1)
        if engine not in self._ze_queues:
            self._ze_queues[engine] = create_driver_queue(self._queue, engine)
        return engine
