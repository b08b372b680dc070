"""Before ffcc438a4, the wait for an active barrier had an event on the list, and no signal."""

from adapter.common.work import Append
from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.barriers import hold_back_list
from l0sim import Driver


def without_its_signal(driver: Driver) -> Append:
    return lambda target, signal, wait: driver.command_list_append_barrier(target, None, wait)


DEFECT = Defect(
    "active-barrier-event-never-signalled",
    ["v1"],
    [hold_back_list.replaced_by(without_its_signal)],
    shipped=seen(FIRST, "2025.1.1"),
)
