"""A free leaves the waiting to the driver, which knows nothing of an open batch."""

from adapter.common.context import Context, submit_before_free
from adapter.defects.defect import LATEST, Defect, seen


def leave_open(context: Context) -> None:
    pass


DEFECT = Defect(
    "free-misses-open-batch",
    ["v2"],
    [submit_before_free.replaced_by(leave_open)],
    shipped=seen("2026.0.0", LATEST),
)
