"""A queue's part in graph capture. The driver does the recording, and knows who records."""

from typing import TYPE_CHECKING

from adapter.v2.graph import Graph
from l0sim import ZeError, ZeGraph

if TYPE_CHECKING:
    from adapter.v2.queue import Queue


class Capture:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._driver = queue.driver
        self._began = False

    def begin(self, graph: Graph | None) -> None:
        command_list = self._queue.capture_list()
        if graph is None:
            self._driver.command_list_begin_graph_capture(command_list)
        else:
            self._driver.command_list_begin_capture_into_graph(command_list, graph.ze)
        self._began = True

    def end(self) -> Graph:
        context = self._queue.context
        try:
            ended = self._driver.command_list_end_graph_capture(self._queue.capture_list())
        except ZeError as error:
            # The driver ends a capture with unjoined forks, and still makes the graph.
            if isinstance(error.output, ZeGraph) and error.output not in context.graphs:
                self._driver.graph_destroy(error.output)
            raise
        self._began = False
        return context.graph_of(ended)

    def is_active(self) -> bool:
        return self._driver.command_list_is_graph_capture_enabled(self._queue.capture_list())

    def abandon(self) -> None:
        """Destroy the graph of a capture that was never ended, unless the program has it."""
        if self._began and self._queue.first_list_captures():
            graph = self._driver.command_list_get_graph(self._queue.lists[0])
            if graph not in self._queue.context.graphs:
                self._driver.graph_destroy(graph)
