"""From 668c5e5df to 197d158fc, a barrier on an in-order list left out events for all devices."""

from collections.abc import Sequence

from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.barriers import awaited_by_barrier
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList


def those_of_one_device(command_list: CommandList, waits: Sequence[Waited]) -> Sequence[Waited]:
    kept = list(waits)
    for place in reversed(range(len(kept))) if command_list.kind.in_order else ():
        event = kept[place]
        if isinstance(event, Event) and event.key.device is None:
            kept[place] = kept[-1]
            kept.pop()
    return kept


DEFECT = Defect(
    "in-order-barrier-skips-multi-device-events",
    ["v1"],
    [awaited_by_barrier.replaced_by(those_of_one_device)],
    shipped=seen(FIRST, "2025.2.2"),
)
