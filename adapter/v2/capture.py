"""A queue's part in graph capture. The driver does the recording, and knows who records."""

from collections.abc import Callable

from adapter.steps import step
from adapter.v2.graph import Graph, Graphs
from adapter.v2.lists import QueueLists
from l0sim import ZeCommandList, ZeError, ZeGraph


class Capture:
    def __init__(
        self, graphs: Graphs, lists: QueueLists, pick: Callable[[], ZeCommandList]
    ) -> None:
        """`pick` returns the list that the queue captures on."""
        self._graphs = graphs
        self._lists = lists
        self._pick = pick
        self._driver = lists.driver
        self.began = False
        """Whether the queue itself began a capture that it has not ended."""

    def begin(self, graph: Graph | None) -> None:
        if graph is None:
            self._driver.command_list_begin_graph_capture(self._list())
        else:
            self._driver.command_list_begin_capture_into_graph(self._list(), graph.ze)
        self.began = True

    def end(self) -> Graph:
        try:
            ended = self._driver.command_list_end_graph_capture(self._list())
        except ZeError as error:
            # The driver ends a capture with unjoined forks, and still makes the graph.
            if isinstance(error.output, ZeGraph) and error.output not in self._graphs.live:
                self._driver.graph_destroy(error.output)
            raise
        self.began = False
        return self._graphs.wrap(ended)

    def is_active(self) -> bool:
        return self._driver.command_list_is_graph_capture_enabled(self._list())

    def graph(self) -> Graph:
        """Return the graph of the active capture."""
        return self._graphs.wrap(self._driver.command_list_get_graph(self._list()))

    def abandon(self) -> None:
        """Destroy the graph of a capture that was never ended, unless the program has it."""
        if self.began and self._lists.first_captures():
            graph = self._driver.command_list_get_graph(self._lists.ze[0])
            if graph not in self._graphs.live:
                self._driver.graph_destroy(graph)

    def _list(self) -> ZeCommandList:
        self._graphs.require()
        self._graphs.may_capture = True
        return self._pick()


@step
def new_capture(graphs: Graphs, lists: QueueLists, pick: Callable[[], ZeCommandList]) -> Capture:
    """Make the part of a queue that begins, ends and reports a capture."""
    return Capture(graphs, lists, pick)
