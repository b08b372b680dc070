"""v2 deals an events-wait to the next list like any command, even if it has no wait list."""

from adapter.api.types import CommandType
from adapter.common.work import marker
from adapter.defects.defect import Defect
from adapter.v2.event import Event
from adapter.v2.out_of_order import OutOfOrderQueue


def on_the_next_list(queue: OutOfOrderQueue) -> Event | None:
    return queue.submit_work(marker(queue.driver, CommandType.EVENTS_WAIT), None, (), True)


DEFECT = Defect(
    "events-wait-covers-one-list", {"v2": {"wait_for_earlier_commands": on_the_next_list}}
)
