"""Before 21bf4befe, only a list cleaned events up, and an empty events-wait is on none."""

from adapter.defects.defect import Defect
from adapter.v1.event import Event


def leave_to_its_list(event: Event) -> None:
    pass


DEFECT = Defect("events-wait-out-event-leak", {"v1": {"clean_up_wait": leave_to_its_list}})
