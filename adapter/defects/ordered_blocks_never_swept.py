"""Before 343b765a2, the sweep of the pools stopped at the first that had nothing to free."""

from typing import cast

from adapter.common.ordered_memory import FreedBlock, OrderedMemory, sweep
from adapter.defects._listless import leave
from adapter.defects.defect import Defect, seen
from adapter.v1.event import Event
from l0sim import MemoryType


def _keep_until_the_end(block: FreedBlock) -> None:
    """The pool lets go of the free's event as its context ends, after the events and lists."""
    freed = cast(Event, block.freed)
    context, close_lists = freed.context, freed.context.close_lists

    def then_let_go() -> None:
        close_lists()
        context.hold()  # The event's queue may end now, and must not end the context again.
        block.forget_free()

    leave(freed)
    vars(context)["close_lists"] = then_let_go


def first_pool_only(memory: OrderedMemory, due: list[FreedBlock]) -> None:
    """The pools are in a hash map. With one device the shared one was seen to come first."""
    is_alone = len(memory.context.devices) == 1
    swept = [each for each in due if is_alone and each.start.allocation.type is MemoryType.SHARED]
    for block in due:
        if block not in swept:
            _keep_until_the_end(block)
    memory.dispose_of(swept)


DEFECT = Defect(
    "ordered-blocks-never-swept",
    ["v1"],
    [sweep.replaced_by(first_pool_only)],
    shipped=seen("2025.2.0", "2025.2.2"),
)
