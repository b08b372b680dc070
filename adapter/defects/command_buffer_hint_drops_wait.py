"""Before 996e60a0f, a prefetch or an advice waited for as many events as it named sync points."""

from collections.abc import Sequence

from adapter.api.commands import Advise, Command, Prefetch
from adapter.api.types import NullDereference
from adapter.defects.defect import Defect, seen
from adapter.v1.recorded_lists import waits_after_switch
from l0sim import ZeEvent


def by_count(command: Command, switch: Sequence[ZeEvent], sync_points: int) -> Sequence[ZeEvent]:
    if not isinstance(command, Prefetch | Advise):
        return switch
    if sync_points > len(switch):
        raise NullDereference("ze")
    return switch[:sync_points]


DEFECT = Defect(
    "command-buffer-hint-drops-wait",
    ["v1"],
    [waits_after_switch.replaced_by(by_count)],
    shipped=seen("2025.2.0", "2025.2.2"),
)
