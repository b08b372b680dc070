"""Before b85f1bc05, the allocation took every queue for an in-order one."""

from adapter.defects.defect import Defect, seen
from adapter.v2.ordered_memory import reuse_waits


def never(in_order: bool) -> bool:
    return False


DEFECT = Defect(
    "ordered-block-reused-early",
    ["v2"],
    [reuse_waits.replaced_by(never)],
    shipped=seen("2025.3.0", "2025.3.3"),
)
