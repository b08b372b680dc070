"""Graph capture: a queue records its commands instead of running them."""

from collections.abc import Sequence

from adapter.api.commands import RunGraph
from adapter.api.handles import Context, Event, ExecutableGraph, Graph, Queue
from adapter.contract.records import Role
from adapter.ur.declaration import OutEvent, UrFunction


class Graphs:
    @UrFunction("urGraphCreateExp")
    def graph_create_exp(self, context: Context) -> Graph:
        """Return an empty graph, for a queue to record into."""
        return context.create_graph()

    @UrFunction("urGraphDestroyExp", Role.RELEASE)
    def graph_destroy_exp(self, graph: Graph) -> None:
        """Destroy the graph, however many calls have returned it."""
        graph.release()

    @UrFunction("urGraphIsEmptyExp")
    def graph_is_empty_exp(self, graph: Graph) -> bool:
        """Return whether the graph holds no command."""
        return graph.is_empty()

    @UrFunction("urGraphInstantiateGraphExp", logged={"return": "phExecGraph"})
    def graph_instantiate_graph_exp(self, graph: Graph) -> ExecutableGraph:
        """Return the form of the graph that can be enqueued."""
        return graph.instantiate()

    @UrFunction("urGraphExecutableGraphDestroyExp", Role.RELEASE)
    def graph_executable_graph_destroy_exp(self, graph: ExecutableGraph) -> None:
        """Destroy the executable graph."""
        graph.release()

    @UrFunction("urQueueBeginGraphCaptureExp", Role.CAPTURE_START)
    def queue_begin_graph_capture_exp(self, queue: Queue) -> None:
        """Make the queue record its commands in a new graph."""
        queue.begin_capture(None)

    @UrFunction("urQueueBeginCaptureIntoGraphExp", Role.CAPTURE_START)
    def queue_begin_capture_into_graph_exp(self, queue: Queue, graph: Graph) -> None:
        """Make the queue record its commands in `graph`."""
        queue.begin_capture(graph)

    @UrFunction("urQueueEndGraphCaptureExp", Role.CAPTURE_END)
    def queue_end_graph_capture_exp(self, queue: Queue) -> Graph:
        """Make the queue run its commands again, and return the graph that it recorded."""
        return queue.end_capture()

    @UrFunction("urQueueIsGraphCaptureEnabledExp", Role.CAPTURE_QUERY)
    def queue_is_graph_capture_enabled_exp(self, queue: Queue) -> bool:
        """Return whether the queue is recording, which it also is once it has been forked."""
        return queue.is_capturing()

    @UrFunction("urQueueGetGraphExp")
    def queue_get_graph_exp(self, queue: Queue) -> Graph:
        """Return the graph that the queue is recording."""
        return queue.captured_graph()

    @UrFunction("urEnqueueGraphExp", Role.COMMAND, logged={"graph": "hGraph"})
    def enqueue_graph_exp(
        self,
        queue: Queue,
        graph: ExecutableGraph,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Run the commands of an executable graph."""
        return queue.enqueue(RunGraph(graph), wait, event, False)
