"""The event of a map or an unmap that is on no list is cleaned up only by a wait, if at all."""

from adapter.defects._listless import leave
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.maps import end_listless

DEFECT = Defect(
    "listless-map-leaks-event",
    ["v1"],
    [end_listless.replaced_by(leave)],
    shipped=seen(FIRST, LATEST),
)
