"""A buffer never leaves its first device. A command is refused, and a map does not even ask."""

from typing import cast

from adapter.api.types import CommandType, UrError, UrResult
from adapter.common.buffer import Use
from adapter.common.queue import Queue
from adapter.common.work import Work
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.buffer import OnDevice, move_through_host


def stay(storage: OnDevice, use: Use) -> None:
    def refuse(*_: object) -> None:
        reason = f"the buffer is on {storage.home}, which is no peer of {use.device}"
        raise UrError(UrResult.UNSUPPORTED_FEATURE, reason)

    if use.request is None:
        refuse()
    elif not use.maps:
        # Upstream finds out only once the command has its list and its event.
        queue, wait, want_event, _ = use.request
        cast(Queue, queue).submit_work(Work(CommandType.MEM_BUFFER_COPY, refuse), wait, want_event)


DEFECT = Defect(
    "buffer-stuck-without-peer-access",
    ["v2"],
    [move_through_host.replaced_by(stay)],
    shipped=seen("2025.2.0", LATEST),
)
