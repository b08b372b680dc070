"""An in-order barrier retains the last event for its caller, even if the caller wants none."""

from adapter.defects._leaks import leak
from adapter.defects.defect import Defect

DEFECT = Defect("barrier-without-event-leaks-last", {"v1": {"note_unwanted_barrier": leak}})
