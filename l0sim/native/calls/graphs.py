"""Graph capture and replay."""

from l0sim.device.objects import CommandList, ExecutableGraph, Graph
from l0sim.native.calls.base import CallsBase, answers, passes, serves
from l0sim.native.calls.lists import EVENTS
from l0sim.spec.types import ZeError
from l0sim.ze.driver import Driver

_QUERY_TRUE = 0x78000022
_QUERY_FALSE = 0x78000023

passes("zeGraphCreateExt", "context - >handle", Driver.graph_create)
passes("zeGraphDestroyExt", "graph", Driver.graph_destroy)
passes("zeGraphInstantiateExt", "graph - >handle", Driver.graph_instantiate)
passes("zeExecutableGraphDestroyExt", "executable", Driver.executable_graph_destroy)
passes("zeCommandListBeginGraphCaptureExt", "list -", Driver.command_list_begin_graph_capture)
passes(
    "zeCommandListBeginCaptureIntoGraphExt",
    "list graph -",
    Driver.command_list_begin_capture_into_graph,
)
passes("zeCommandListGetGraphExt", "list >handle", Driver.command_list_get_graph)
passes(
    "zeCommandListAppendGraphExt", f"list executable - {EVENTS}", Driver.command_list_append_graph
)


class GraphCalls(CallsBase):
    @serves("zeCommandListEndGraphCaptureExt", "list - ptr?")
    def end_capture(self, target: CommandList, graph_out: int) -> None:
        graph: object = None
        try:
            graph = self._ze.command_list_end_graph_capture(target)
        except ZeError as error:
            graph = error.output
            raise
        finally:
            if graph and graph_out:
                self._process.store(graph_out, "Q", self.handles.number_of(graph))

    @serves("zeCommandListIsGraphCaptureEnabledExt", "list")
    def is_capturing(self, target: CommandList) -> int:
        capturing = self._ze.command_list_is_graph_capture_enabled(target)
        return _QUERY_TRUE if capturing else _QUERY_FALSE

    @serves("zeGraphIsEmptyExt", "graph")
    def is_empty(self, graph: Graph) -> int:
        return _QUERY_TRUE if self._ze.graph_is_empty(graph) else _QUERY_FALSE

    @answers("zeExecutableGraphGetSourceGraphExt", "executable >handle")
    def get_source(self, executable: ExecutableGraph) -> Graph:
        return executable.graph
