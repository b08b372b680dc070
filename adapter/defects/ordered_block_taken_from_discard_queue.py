"""Before b85f1bc05, an allocation took another queue's block, and waited for its free's event."""

from adapter.common.ordered_memory import FreedBlock, OrderedMemory, reusable_blocks
from adapter.defects.defect import Defect, seen


def from_any_queue(memory: OrderedMemory, fitting: list[FreedBlock]) -> list[FreedBlock]:
    return reusable_blocks.correct(memory, fitting) or fitting


DEFECT = Defect(
    "ordered-block-taken-from-discard-queue",
    ["v1"],
    [reusable_blocks.replaced_by(from_any_queue)],
    shipped=seen("2025.2.0", "2025.3.3"),
)
