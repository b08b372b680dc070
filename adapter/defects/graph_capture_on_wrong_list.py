"""Before 7c96ad0d3, each capture call took the next list in turn, as a command does."""

from adapter.defects.defect import Defect, seen
from adapter.v2.out_of_order import OutOfOrder, capture_list

DEFECT = Defect(
    "graph-capture-on-wrong-list",
    ["v2"],
    [capture_list.replaced_by(OutOfOrder.next_list)],
    shipped=seen("2026.1.1", "2026.1.2"),
)
