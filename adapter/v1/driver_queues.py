"""A queue's driver queues: one for each engine, made at first use."""

from collections.abc import Iterator

from adapter.common.device import Engine
from adapter.v1.core import QueueCore
from adapter.v1.engines import Rotations
from l0sim import CommandQueueFlag, CommandQueueMode, ZeCommandQueue


class DriverQueues:
    def __init__(self, rotations: Rotations, queue: QueueCore) -> None:
        self.rotations = rotations
        self._queue = queue
        self._made: dict[Engine, ZeCommandQueue] = {}
        self._borrowed: ZeCommandQueue | None = None

    def __getitem__(self, engine: Engine) -> ZeCommandQueue:
        return self._made[engine]

    def __iter__(self) -> Iterator[ZeCommandQueue]:
        """Give those that there are now, in the order of their engines."""
        return iter([self._made[engine] for engine in self.engines()])

    def engines(self) -> list[Engine]:
        return sorted(self._made)

    def adopt(self, engine: Engine, ze: ZeCommandQueue, owned: bool) -> None:
        self._made[engine] = ze
        self._borrowed = None if owned else ze

    def pick(self, is_copy: bool, forced: Engine | None) -> Engine:
        """Return `forced` or the next engine in turn, which has a driver queue by then."""
        queue, rotation = self._queue, self.rotations[is_copy]
        engine = forced or rotation[0]
        if forced is None:
            rotation.rotate(-1)
        if engine not in self._made:
            flags = bool(engine.slot) * CommandQueueFlag.EXPLICIT_ONLY
            where = queue.context.ze, queue.device.ze, *engine
            self._made[engine] = queue.driver.command_queue_create(
                *where, flags, CommandQueueMode.ASYNCHRONOUS, queue.mode.priority
            )
        return engine

    def destroy(self) -> None:
        for ze in self:
            if ze is not self._borrowed:
                self._queue.driver.command_queue_destroy(ze)
