"""Before 7c96ad0d3, each capture call took the next list in turn, as a command does."""

from adapter.defects.defect import Defect
from adapter.v2.out_of_order import OutOfOrderQueue

DEFECT = Defect("graph-capture-on-wrong-list", {"v2": {"capture_list": OutOfOrderQueue.next_list}})
