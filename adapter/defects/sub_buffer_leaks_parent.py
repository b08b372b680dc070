"""Before 555831685, a sub-buffer retained its parent and never released it."""

from collections.abc import Callable

from adapter.common.buffer import Buffer, hold_parent
from adapter.defects._leaks import outlive_context
from adapter.defects.defect import Defect, seen


def for_ever(parent: Buffer) -> Callable[[], None]:
    outlive_context(parent)
    return lambda: None


DEFECT = Defect(
    "sub-buffer-leaks-parent",
    ["v1"],
    [hold_parent.replaced_by(for_ever)],
    shipped=seen("2025.0.1", "2025.0.5"),
)
