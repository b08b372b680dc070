"""v2's cache of driver lists."""

from collections import defaultdict
from typing import NamedTuple

from adapter.common.device import Device
from adapter.common.failures import on_failure
from adapter.common.locks import AdapterLock
from l0sim import (
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    CommandQueuePriority,
    Driver,
    ZeCommandList,
    ZeContext,
)


class ImmediateKind(NamedTuple):
    device: Device
    mode: CommandQueueMode
    priority: CommandQueuePriority = CommandQueuePriority.NORMAL
    compute_index: int | None = None


class RegularKind(NamedTuple):
    device: Device
    in_order: bool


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
            return self._ze.command_list_create(*where, flags)
        flags = CommandQueueFlag.IN_ORDER | self._offload * CommandQueueFlag.COPY_OFFLOAD_HINT
        flags |= (kind.compute_index is not None) * CommandQueueFlag.EXPLICIT_ONLY
        index = kind.compute_index or 0
        return self._ze.command_list_create_immediate(
            *where, index, flags, kind.mode, kind.priority
        )
