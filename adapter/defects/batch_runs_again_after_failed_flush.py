"""A flush gets the next list before it puts the executed one aside."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import Batched, replace_batch


def next_list_first(dispatch: Batched) -> None:
    dispatch.retire(dispatch.take_list())


DEFECT = Defect(
    "batch-runs-again-after-failed-flush",
    ["v2"],
    [replace_batch.replaced_by(next_list_first)],
    shipped=seen("2026.0.0", LATEST),
)
