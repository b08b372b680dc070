"""Before 725c3188b, the device decided that a command buffer is appended, and not the queue."""

from adapter.common.backend import APPENDED_LISTS
from adapter.defects.defect import Defect, seen
from adapter.v1.command_buffer import appends_lists
from adapter.v1.recorded_lists import RecordedLists


def on_pvc(wanted: bool | None, lists: RecordedLists) -> bool:
    if wanted is not None:
        return wanted
    can_append = APPENDED_LISTS in lists.context.backend.driver.extensions
    return can_append and lists.device.is_pvc and lists.modes.immediate_by_default(lists.device)


DEFECT = Defect(
    "command-buffer-appended-to-regular-list",
    ["v1"],
    [appends_lists.replaced_by(on_pvc)],
    shipped=seen("2025.1.0", "2025.1.1"),
)
