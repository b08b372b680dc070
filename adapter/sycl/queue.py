"""SYCL-style queues, and the handler that a command group fills in."""

from collections.abc import Callable, Sequence
from functools import partial

from adapter.api.handles import Buffer, Event, Graph, Kernel, NativeQueue, Queue
from adapter.api.types import QueueFlag
from adapter.sycl.capture import CAPTURE_STATES, AskEveryTime, default_capture_state
from adapter.ur.declaration import OutEvent
from adapter.ur.facade import Ur
from l0sim import InputError, Pointer

__tracebackhide__ = True


class SyclError(Exception):
    """The SYCL layer refused a command group. A refused UR call is a `UrError` instead."""


class Handler:
    """Collects one command group: its dependencies, its accessors and at most one action."""

    def __init__(self, ur: Ur, queue: Queue) -> None:
        self.dependencies: list[Event] = []
        self.has_accessor = False
        self.task: Callable[[], object] | None = None
        self.command: Callable[..., OutEvent] | None = None
        self._ur = ur
        self._queue = queue

    def depends_on(self, *events: Event) -> None:
        """Make the action follow these events."""
        self.dependencies += events

    def accessor(self, buffer: Buffer) -> Buffer:
        """Return `buffer` as a kernel's argument. Order its users with `depends_on`."""
        self.has_accessor = True
        return buffer

    def fill(self, destination: Pointer, pattern: bytes, size: int) -> None:
        """The action is a fill of USM."""
        self._set(self._ur.enqueue_usm_fill, destination, pattern, size)

    def memcpy(self, destination: Pointer, source: Pointer, size: int) -> None:
        """The action is a copy of USM."""
        self._set(self._ur.enqueue_usm_memcpy, destination, source, size)

    def parallel_for(self, size: Sequence[int], kernel: Kernel, *arguments: object) -> None:
        """The action is a launch."""
        self._set(self._ur.enqueue_kernel_launch_with_args_exp, kernel, size, arguments)

    def host_task(self, task: Callable[[], object]) -> None:
        """The action is a call of `task` on the host."""
        self._require_no_action()
        self.task = task

    def _set(self, enqueue: Callable[..., OutEvent], *arguments: object) -> None:
        self._require_no_action()
        self.command = partial(enqueue, self._queue, *arguments)

    def _require_no_action(self) -> None:
        if self.command or self.task:
            raise SyclError("a command group has one action")


class SyclQueue:
    """A SYCL view of a UR queue, which the caller keeps owning. Get one from `SyclContext`."""

    def __init__(self, ur: Ur, queue: Queue, capture: AskEveryTime) -> None:
        self._ur = ur
        self._queue = queue
        self._capture = capture

    def submit(self, group: Callable[[Handler], object], *, event: bool = False) -> OutEvent:
        """Run `group(handler)` and enqueue what it asked for. Return the UR event if `event`.

        SYCL's runtime, not UR, runs a host task. Here it runs inside this call, once its
        dependencies have, so a graph would never hold it.
        """
        ur, queue = self._ur, self._queue
        handler = Handler(ur, queue)
        group(handler)
        if (handler.task or handler.has_accessor) and self._capture.is_recording(queue):
            what = "host task" if handler.task else "buffer accessor"
            raise SyclError(f"{queue} is recording a graph, which cannot hold a {what}")
        if handler.task is None:
            enqueue = handler.command or partial(ur.enqueue_events_wait, queue)
            return enqueue(wait=handler.dependencies, event=event)
        if QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE not in queue.flags:
            ur.queue_finish(queue)
        if handler.dependencies:
            ur.event_wait(handler.dependencies)
        handler.task()
        return ur.event_create_with_native_handle(None, queue.context) if event else None

    def begin_recording(self) -> None:
        """Record its commands in a graph. A host task or an accessor then raises `SyclError`."""
        self._ur.queue_begin_graph_capture_exp(self._queue)
        self._capture.recording.add(self._queue)

    def end_recording(self) -> Graph:
        """Return the UR graph."""
        # The driver ends a capture even when it refuses the graph.
        self._capture.recording.discard(self._queue)
        return self._ur.queue_end_graph_capture_exp(self._queue)

    def get_native(self) -> NativeQueue:
        """Return a driver list of the queue."""
        self._capture.gave_native_handle = True
        return self._ur.queue_get_native_handle(self._queue)


class SyclContext:
    """What the SYCL queues of one context share. It models only whether a queue records a graph.

    `capture_state` is how they know that. `ask-every-time` asks UR for each host task or accessor,
    and is the default unless a defect replaces it. `cached-flag` trusts SYCL's own begin and end.
    `ask-while-possible` asks while one of them records, or once `get_native` has been called, so it
    misses a capture that began through UR directly or on an imported list.
    """

    def __init__(self, ur: Ur, capture_state: str | None = None) -> None:
        if capture_state is None:
            kind = ur.layer_steps[default_capture_state]
        elif capture_state in CAPTURE_STATES:
            kind = CAPTURE_STATES[capture_state]
        else:
            raise InputError.unknown("capture state", capture_state, CAPTURE_STATES)
        self._ur = ur
        self._capture = kind(ur)

    def queue(self, queue: Queue) -> SyclQueue:
        """Return a SYCL view of a UR queue."""
        return SyclQueue(self._ur, queue, self._capture)
