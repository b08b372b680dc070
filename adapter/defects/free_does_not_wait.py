"""Memory goes back to the driver at once, whatever commands are pending."""

from adapter.common.context import free_waits
from adapter.defects.defect import FIRST, LATEST, Defect, seen


def never() -> bool:
    return False


DEFECT = Defect(
    "free-does-not-wait", ["v1"], [free_waits.replaced_by(never)], shipped=seen(FIRST, LATEST)
)
