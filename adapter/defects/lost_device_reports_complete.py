"""v2 takes every answer of the driver but NOT_READY for completion."""

from adapter.common.imported import is_signalled
from adapter.defects.defect import LATEST, Defect, seen
from l0sim import Driver, ZeError, ZeEvent, ZeResult


def unless_not_ready(driver: Driver, event: ZeEvent) -> bool:
    try:
        return driver.event_query_status(event) is not ZeResult.NOT_READY
    except ZeError:
        return True


DEFECT = Defect(
    "lost-device-reports-complete",
    ["v2"],
    [is_signalled.replaced_by(unless_not_ready)],
    shipped=seen("2025.2.0", LATEST),
)
