"""v2 deals an events-wait to the next list like any command, even if it has no wait list."""

from adapter.common.work import Work
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Event
from adapter.v2.out_of_order import OutOfOrder, wait_for_earlier_commands


def on_the_next_list(dispatch: OutOfOrder, work: Work) -> Event | None:
    return dispatch.run(work, (), True, False)


DEFECT = Defect(
    "events-wait-covers-one-list",
    ["v2"],
    [wait_for_earlier_commands.replaced_by(on_the_next_list)],
    shipped=seen("2025.3.0", LATEST),
)
