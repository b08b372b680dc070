"""Graphs, which v2 leaves to the driver."""

from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.common.counted import Counted
from l0sim import ZeExecutableGraph, ZeGraph

if TYPE_CHECKING:
    from adapter.v2.context import Context


class ExecutableGraph(Counted, handles.ExecutableGraph):
    context: "Context"

    def __init__(self, context: "Context", ze: ZeExecutableGraph) -> None:
        self.context = context
        self.ze = ze
        context.hold()

    def destroy(self) -> None:
        self.context.driver.executable_graph_destroy(self.ze)
        self.context.drop()


class Graph(Counted, handles.Graph):
    context: "Context"

    def __init__(self, context: "Context", ze: ZeGraph) -> None:
        self.context = context
        self.ze = ze
        context.hold()

    def instantiate(self) -> ExecutableGraph:
        return ExecutableGraph(self.context, self.context.driver.graph_instantiate(self.ze))

    def is_empty(self) -> bool:
        return self.context.driver.graph_is_empty(self.ze)

    def destroy(self) -> None:
        del self.context.graphs[self.ze]
        self.context.driver.graph_destroy(self.ze)
        self.context.drop()
