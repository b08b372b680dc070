"""A command buffer keeps a fence on each driver queue that has run it, but not that queue."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.run_by_events import Fences, new_fences
from l0sim import Driver, ZeCommandQueue, ZeFence


class KeptFences(Fences):
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._fences: dict[ZeCommandQueue, ZeFence] = {}
        self._latest: ZeFence | None = None

    def on(self, ze_queue: ZeCommandQueue) -> ZeFence:
        if ze_queue in self._fences:
            self._driver.fence_reset(self._fences[ze_queue])
        else:
            self._fences[ze_queue] = self._driver.fence_create(ze_queue)
        self._latest = self._fences[ze_queue]
        return self._latest

    def latest(self) -> ZeFence | None:
        return self._latest

    def close(self) -> None:
        for fence in reversed(self._fences.values()):
            self._driver.fence_destroy(fence)


DEFECT = Defect(
    "command-buffer-fence-outlives-queue",
    ["v1"],
    [new_fences.replaced_by(KeptFences)],
    shipped=seen(FIRST, LATEST),
)
