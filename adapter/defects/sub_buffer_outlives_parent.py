"""Before ae7f58e37, a sub-buffer only pointed to its parent."""

from collections.abc import Callable

from adapter.common.buffer import Buffer, hold_parent
from adapter.defects.defect import FIRST, Defect, seen


def not_at_all(parent: Buffer) -> Callable[[], None]:
    return lambda: None


DEFECT = Defect(
    "sub-buffer-outlives-parent",
    ["v1"],
    [hold_parent.replaced_by(not_at_all)],
    shipped=seen(FIRST, "2025.0.0"),
)
