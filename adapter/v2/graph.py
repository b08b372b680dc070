"""Graphs, which v2 leaves to the driver."""

from adapter.api import handles
from adapter.api.types import UrError, UrResult
from adapter.common.context import Context
from l0sim import ZeExecutableGraph, ZeGraph


class ExecutableGraph(handles.ExecutableGraph):
    context: Context

    def __init__(self, context: Context, ze: ZeExecutableGraph) -> None:
        self.context = context
        self.ze = ze
        context.hold()

    def destroy(self) -> None:
        self.context.driver.executable_graph_destroy(self.ze)
        self.context.drop()


class Graph(handles.Graph):
    context: Context

    def __init__(self, context: Context, ze: ZeGraph, live: dict[ZeGraph, "Graph"]) -> None:
        self.context = context
        self.ze = ze
        self._live = live
        context.hold()

    def instantiate(self) -> ExecutableGraph:
        return ExecutableGraph(self.context, self.context.driver.graph_instantiate(self.ze))

    def is_empty(self) -> bool:
        return self.context.driver.graph_is_empty(self.ze)

    def destroy(self) -> None:
        del self._live[self.ze]
        self.context.driver.graph_destroy(self.ze)
        self.context.drop()


class Graphs:
    """The graphs of one context."""

    def __init__(self, context: Context, available: bool) -> None:
        self.available = available
        self.may_capture = False
        """Whether a capture has been begun, or the program has had a list to begin one on."""
        self.live: dict[ZeGraph, Graph] = {}
        self._context = context

    def require(self) -> None:
        if not self.available:
            raise UrError(UrResult.UNSUPPORTED_FEATURE, "the driver has no graph extension")

    def wrap(self, ze: ZeGraph) -> Graph:
        """Return the one UR graph for a driver's graph."""
        if ze not in self.live:
            self.live[ze] = Graph(self._context, ze, self.live)
        return self.live[ze]
