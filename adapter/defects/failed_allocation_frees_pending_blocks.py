"""Before 5d24c2c25, an allocation that failed gave back every freed block and tried again."""

from adapter.api.commands import Allocate
from adapter.common.ordered_memory import FreedBlock, OrderedMemory, new_block
from adapter.defects.defect import Defect, seen
from l0sim import Pointer, ZeError


def make_room(memory: OrderedMemory, command: Allocate, alike: list[FreedBlock]) -> Pointer:
    try:
        return new_block.correct(memory, command, alike)
    except ZeError:
        if not alike:
            raise
    for block in alike:
        memory.context.freed_blocks.remove(block)
        del memory.context.usm[block.start]
        memory.context.driver.mem_free(memory.context.ze, block.start)
        if block.freed:
            block.freed.drop()
    return new_block.correct(memory, command, alike)


DEFECT = Defect(
    "failed-allocation-frees-pending-blocks",
    ["v1"],
    [new_block.replaced_by(make_room)],
    shipped=seen("2025.2.0", "2025.2.2"),
)
