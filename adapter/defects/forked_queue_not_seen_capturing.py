"""Before 22ad8ed76, the capture query read a flag that only the queue's own begin call set."""

from adapter.defects.defect import Defect
from adapter.v2.capture import Capture, new_capture


class OwnFlag(Capture):
    def is_active(self) -> bool:
        return self.began


DEFECT = Defect("forked-queue-not-seen-capturing", ["v2"], [new_capture.replaced_by(OwnFlag)])
