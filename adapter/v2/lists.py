"""v2's driver lists: the context's cache, and those that a queue has taken from it."""

from collections import defaultdict
from typing import NamedTuple

from adapter.api.handles import NativeQueue
from adapter.api.types import UrError, UrResult
from adapter.common.device import Device
from adapter.common.failures import on_failure
from adapter.common.locks import AdapterLock
from adapter.steps import Steps, step
from l0sim import (
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    CommandQueuePriority,
    Driver,
    ZeCommandList,
    ZeContext,
    ZeResult,
)


class ImmediateKind(NamedTuple):
    device: Device
    mode: CommandQueueMode
    priority: CommandQueuePriority = CommandQueuePriority.NORMAL
    compute_index: int | None = None


class RegularKind(NamedTuple):
    device: Device
    in_order: bool
    mutable: bool = False


class ListCache:
    """Every list is on the compute ordinal. The newest idle one of a kind goes first."""

    def __init__(self, ze: Driver, context: ZeContext, lock: AdapterLock, offload: bool) -> None:
        self.idle: defaultdict[ImmediateKind | RegularKind, list[ZeCommandList]]
        self.idle = defaultdict(list)
        self._ze = ze
        self._context = context
        self._lock = lock
        self._offload = offload

    def take(self, kind: ImmediateKind | RegularKind) -> ZeCommandList:
        with self._lock:
            cached = self.idle[kind].pop() if self.idle[kind] else None
            if not self.idle[kind]:
                del self.idle[kind]
        if cached is None:
            return self._create(kind)
        if isinstance(kind, RegularKind):
            with on_failure(self.put, kind, cached):
                self._ze.command_list_reset(cached)
        return cached

    def put(self, kind: ImmediateKind | RegularKind, command_list: ZeCommandList) -> None:
        with self._lock:
            self.idle[kind].append(command_list)

    def close(self) -> None:
        # Upstream's hash map gives the newest kind first, unless kinds share a bucket.
        for lists in reversed(self.idle.values()):
            for command_list in lists:
                self._ze.command_list_destroy(command_list)

    def _create(self, kind: ImmediateKind | RegularKind) -> ZeCommandList:
        where = self._context, kind.device.ze, kind.device.compute_engines[0].ordinal
        if isinstance(kind, RegularKind):
            flags = kind.in_order * CommandListFlag.IN_ORDER
            flags |= self._offload * CommandListFlag.COPY_OFFLOAD_HINT
            return self._ze.command_list_create(*where, flags, 0 if kind.mutable else None)
        flags = CommandQueueFlag.IN_ORDER | self._offload * CommandQueueFlag.COPY_OFFLOAD_HINT
        flags |= (kind.compute_index is not None) * CommandQueueFlag.EXPLICIT_ONLY
        index = kind.compute_index or 0
        return self._ze.command_list_create_immediate(
            *where, index, flags, kind.mode, kind.priority
        )


class QueueLists:
    """The immediate lists of one queue. Graphs are captured on the first."""

    def __init__(
        self, driver: Driver, cache: ListCache, kind: ImmediateKind, has_graphs: bool
    ) -> None:
        self.driver = driver
        self.cache = cache
        self.ze: list[ZeCommandList] = []
        self._kind = kind
        self._has_graphs = has_graphs

    def take(self, count: int) -> None:
        for _ in range(count):
            self.ze.append(self.cache.take(self._kind))

    def first_captures(self) -> bool:
        ask = self.driver.command_list_is_graph_capture_enabled
        return self._has_graphs and bool(self.ze) and ask(self.ze[0])

    def synchronize(self) -> None:
        for command_list in self.ze:
            self.driver.command_list_host_synchronize(command_list)

    def are_idle(self) -> bool:
        poll = self.driver.command_list_host_synchronize
        return all(poll(command_list, 0) is ZeResult.SUCCESS for command_list in self.ze)

    def give_back(self) -> None:
        while self.ze:
            self.cache.put(self._kind, self.ze.pop())


@step
def is_immediate(driver: Driver, native: ZeCommandList) -> bool:
    """A queue never closes or executes the list that it was made around."""
    return driver.command_list_is_immediate(native)


@step
def is_in_order(driver: Driver, native: ZeCommandList) -> bool:
    """A queue leaves the order of its commands to its list."""
    return CommandQueueFlag.IN_ORDER in driver.command_list_immediate_get_flags(native)


def importable(native: NativeQueue, driver: Driver, steps: Steps) -> ZeCommandList:
    """Return the program's list if a queue can be made around it."""
    if (
        isinstance(native, ZeCommandList)
        and steps[is_immediate](driver, native)
        and steps[is_in_order](driver, native)
    ):
        return native
    reason = f"only an in-order immediate list can be imported, which {native} is not"
    raise UrError(UrResult.UNSUPPORTED_FEATURE, reason)
