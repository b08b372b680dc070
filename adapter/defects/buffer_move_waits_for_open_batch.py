"""The host waits for a move's wait list before anything has submitted those commands."""

from collections.abc import Sequence

from adapter.api.handles import Event
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v1.buffer import submit_before_move


def leave_open(wait: Sequence[Event]) -> None:
    pass


DEFECT = Defect(
    "buffer-move-waits-for-open-batch",
    ["v1"],
    [submit_before_move.replaced_by(leave_open)],
    shipped=seen("2025.0.1", LATEST),
)
