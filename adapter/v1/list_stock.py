"""The regular lists of a batched queue: where each comes from, and when it is idle again."""

from adapter.common.device import Engine
from adapter.common.failures import on_failure, unless_lost
from adapter.steps import step
from adapter.v1.batching import RegularList
from adapter.v1.core import QueueCore
from adapter.v1.driver_queues import DriverQueues
from adapter.v1.event import Event
from adapter.v1.list_cache import ListCache
from adapter.v1.lists import ListKind, retire
from l0sim import CommandListFlag, Driver, ZeCommandList, ZeError, ZeResult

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
def undo_list_creation(driver: Driver, ze: ZeCommandList | None) -> None:
    """The driver has refused a new list, or a fence for `ze`."""
    if ze is not None:
        driver.command_list_destroy(ze)


class ListStock:
    def __init__(self, cache: ListCache, ze_queues: DriverQueues, queue: QueueCore) -> None:
        self._cache = cache
        self._ze_queues = ze_queues
        self._queue = queue
        self._driver, self._steps, self._mode = queue.driver, queue.steps, queue.mode
        self._lists: dict[ZeCommandList, RegularList] = {}
        """Each list that it has used, with its own fence. Idle ones may be with other queues."""

    def __len__(self) -> int:
        return len(self._lists)

    def in_use(self) -> list[RegularList]:
        return [each for each in self._lists.values() if each.in_use]

    def obtain(self, is_copy: bool, engine: Engine | None) -> tuple[RegularList, bool]:
        """Return an empty list, and whether it is fresh and not a finished one of its own."""
        cached = self._from_cache(is_copy, engine)
        engine = self._steps[engine_after_miss](engine)
        own = None if cached else self._own_finished_list(is_copy, engine)
        return cached or own or self._create_list(is_copy, engine), own is None

    def reclaim(self) -> None:
        events = []
        # Upstream's hash map gives the newest list first, and the order decides what is reused.
        try:
            for command_list in reversed(self._lists.values()):
                if self._has_finished(command_list):
                    events += self.make_idle(command_list)
        finally:
            retire(events)

    def give_up(self, destroys_fences: bool) -> list[Event]:
        events = []
        while self._lists:
            _, command_list = self._lists.popitem()
            if command_list.in_use:
                events += self.make_idle(command_list)
            if destroys_fences:
                self._driver.fence_destroy(command_list.fence)
        return events

    def warm_up(self) -> None:
        for is_copy, rotation in enumerate(self._ze_queues.rotations):
            for _ in range(_WARM_LISTS * len(rotation)):
                self.make_idle(self._create_list(bool(is_copy), None))

    def _has_finished(self, command_list: RegularList) -> bool:
        poll = self._driver.fence_query_status
        return command_list.in_use and poll(command_list.fence) is ZeResult.SUCCESS

    def _reset(self, command_list: RegularList) -> list[Event]:
        with unless_lost():
            self._driver.fence_reset(command_list.fence)
            self._driver.command_list_reset(command_list.ze)
        command_list.closed, command_list.behind_barrier = False, 0
        return command_list.take_events()

    def make_idle(self, command_list: RegularList) -> list[Event]:
        events = self._reset(command_list)
        command_list.in_use = False
        self._cache.put(self._queue.device, command_list)
        return events

    def _from_cache(self, is_copy: bool, engine: Engine | None) -> RegularList | None:
        ordinal = (engine or self._ze_queues.rotations[is_copy][0]).ordinal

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
            return self._adopt(*cached, self._ze_queues.pick(is_copy, engine), is_copy)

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
        engine = self._ze_queues.pick(is_copy, engine)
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
