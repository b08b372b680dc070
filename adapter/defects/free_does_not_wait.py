"""Memory goes back to the driver at once, whatever commands are pending."""

from adapter.common.context import Context, free_memory
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from l0sim import Pointer


def free_at_once(context: Context, pointer: Pointer) -> None:
    context.driver.mem_free(context.ze, pointer)


DEFECT = Defect(
    "free-does-not-wait",
    ["v1"],
    [free_memory.replaced_by(free_at_once)],
    shipped=seen(FIRST, LATEST),
)
