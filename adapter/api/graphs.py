"""Graph capture: a queue records its commands instead of running them."""

from collections.abc import Sequence

from adapter.api.base import entry
from adapter.api.commands import RunGraph
from adapter.api.handles import Context, Event, ExecutableGraph, Graph, Queue
from adapter.api.queues import OutEvent, QueueCalls


class GraphCalls(QueueCalls):
    @entry("urGraphCreateExp")
    def graph_create_exp(self, context: Context) -> Graph:
        self._check(context, Context)
        return self._hand_out(context.create_graph())

    @entry("urGraphDestroyExp")
    def graph_destroy_exp(self, graph: Graph) -> None:
        self._release(graph, Graph)

    @entry("urGraphIsEmptyExp")
    def graph_is_empty_exp(self, graph: Graph) -> bool:
        self._check(graph, Graph)
        return graph.is_empty()

    @entry("urGraphInstantiateGraphExp")
    def graph_instantiate_graph_exp(self, graph: Graph) -> ExecutableGraph:
        self._check(graph, Graph)
        return self._hand_out(graph.instantiate())

    @entry("urGraphExecutableGraphDestroyExp")
    def graph_executable_graph_destroy_exp(self, graph: ExecutableGraph) -> None:
        self._release(graph, ExecutableGraph)

    @entry("urQueueBeginGraphCaptureExp")
    def queue_begin_graph_capture_exp(self, queue: Queue) -> None:
        self._check(queue, Queue)
        self._begin_capture(queue, None)

    @entry("urQueueBeginCaptureIntoGraphExp")
    def queue_begin_capture_into_graph_exp(self, queue: Queue, graph: Graph) -> None:
        self._check(queue, Queue)
        self._check(graph, Graph)
        self._begin_capture(queue, graph)

    @entry("urQueueEndGraphCaptureExp")
    def queue_end_graph_capture_exp(self, queue: Queue) -> Graph:
        self._check(queue, Queue)
        self._promises.capture.begun.pop(queue, None)
        return self._the_programs(queue.end_capture())

    @entry("urQueueIsGraphCaptureEnabledExp")
    def queue_is_graph_capture_enabled_exp(self, queue: Queue) -> bool:
        """Return whether the queue is recording, which it also is once it has been forked."""
        self._check(queue, Queue)
        return self._promises.capture.check_query(self._call, queue, queue.is_capturing())

    @entry("urQueueGetGraphExp")
    def queue_get_graph_exp(self, queue: Queue) -> Graph:
        self._check(queue, Queue)
        return self._the_programs(queue.captured_graph())

    @entry("urEnqueueGraphExp")
    def enqueue_graph_exp(
        self,
        queue: Queue,
        graph: ExecutableGraph,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        self._check_enqueue(queue, wait)
        self._check(graph, ExecutableGraph)
        return self._enqueue(queue, RunGraph(graph), wait, event)

    def _begin_capture(self, queue: Queue, graph: Graph | None) -> None:
        queue.begin_capture(graph)
        self._promises.capture.begun[queue] = self._call

    def _the_programs(self, graph: Graph) -> Graph:
        """A graph is destroyed once, however often it is handed out."""
        return graph if graph.held else self._hand_out(graph)
