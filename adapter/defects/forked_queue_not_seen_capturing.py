"""Before 22ad8ed76, the capture query read a flag that only the queue's own begin call set."""

from adapter.defects.defect import Defect
from adapter.v2.capture import Capture
from adapter.v2.graph import Graph


class OwnFlag(Capture):
    _begun = False

    def begin(self, graph: Graph | None) -> None:
        super().begin(graph)
        self._begun = True

    def end(self) -> Graph:
        self._begun = False
        return super().end()

    def is_active(self) -> bool:
        return self._begun


DEFECT = Defect("forked-queue-not-seen-capturing", {"v2": {"capture": OwnFlag}})
