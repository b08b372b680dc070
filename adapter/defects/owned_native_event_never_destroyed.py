"""The end of an imported event gave up the driver's event where it meant to destroy it."""

from adapter.common.imported import end_owned_event
from adapter.defects.defect import Defect, seen
from l0sim import Driver, ZeEvent


def let_go(driver: Driver, event: ZeEvent) -> None:
    pass


DEFECT = Defect(
    "owned-native-event-never-destroyed",
    ["v2"],
    [end_owned_event.replaced_by(let_go)],
    shipped=seen("2025.2.0", "2026.1.2"),
)
