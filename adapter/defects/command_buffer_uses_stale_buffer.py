"""A buffer is brought to the device when a command on it is recorded, and not when that runs."""

from contextlib import AbstractContextManager, nullcontext

from adapter.api.commands import RunCommandBuffer
from adapter.common.buffer import Request
from adapter.common.queue import bring_recorded_buffers
from adapter.defects.defect import FIRST, LATEST, Defect, seen


def as_recorded(run: RunCommandBuffer, request: Request) -> AbstractContextManager[None]:
    return nullcontext()


DEFECT = Defect(
    "command-buffer-uses-stale-buffer",
    ["v1"],
    [bring_recorded_buffers.replaced_by(as_recorded)],
    shipped=seen(FIRST, LATEST),
)
