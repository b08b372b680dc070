"""A command waits for an event that was made for a null handle, and does not hold it."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from adapter.common.imported import ImportedEvent
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Waited
from adapter.v2.queue import waits_for_complete
from l0sim import ZeEvent


class BareHandle(NamedTuple):
    ze: ZeEvent


def only_the_handle(event: ImportedEvent) -> Sequence[Waited]:
    return (cast(Waited, BareHandle(event.ze)),)


DEFECT = Defect(
    "empty-native-event-reset-in-use",
    ["v2"],
    [waits_for_complete.replaced_by(only_the_handle)],
    shipped=seen("2026.0.0", LATEST),
)
