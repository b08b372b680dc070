"""Queues and command buffers of Intel's adapter."""

from collections.abc import Sequence
from ctypes import addressof
from typing import cast

from adapter.api import handles
from adapter.api.commands import Allocate, Command, Launch, LaunchUpdate, Map
from adapter.api.types import QueueInfo, UrError, UrResult
from adapter.intel import interface
from adapter.intel.commands import describe_enqueue, describe_recording
from adapter.intel.foreign import Foreign, addresses, handle_at
from adapter.intel.launches import pack_update
from adapter.intel.library import Block, array, block, number_in
from adapter.intel.objects import Event, Graph
from adapter.ur.declaration import BLOCKING


class Queue(handles.Queue):
    foreign: Foreign

    def retain(self) -> None:
        self.foreign.call("urQueueRetain")

    def release(self) -> None:
        self.foreign.release("urQueueRelease", self)

    def enqueue(
        self, command: Command, wait: Sequence[handles.Event], want_event: bool, blocking: bool
    ) -> Event | None:
        function, arguments = describe_enqueue(self.foreign.ur, command)
        memory = block(8)
        arguments |= dict.fromkeys(BLOCKING, bool(blocking)) | {
            "ppMem": memory,
            "ppRetMap": memory,
        }
        event = self._submit(function, wait, want_event, arguments)
        if isinstance(command, Map | Allocate):
            command.result = self.foreign.ur.driver.adopt(number_in(memory), command.size)
        return event

    def events_wait(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        return self._submit("urEnqueueEventsWait", wait, want_event, {})

    def barrier(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        return self._submit("urEnqueueEventsWaitWithBarrier", wait, want_event, {})

    def signal(self, wait: Sequence[handles.Event], event: handles.Event) -> None:
        assert isinstance(event, Event)
        self.foreign.call(
            "urEnqueueEventsWaitWithBarrierExt",
            numEventsInWaitList=len(wait),
            phEventWaitList=addresses(wait),
            phEvent=addresses([event]),
        )
        event.queue = self

    def flush(self) -> None:
        self.foreign.call("urQueueFlush")

    def finish(self) -> None:
        self.foreign.call("urQueueFinish")

    def reference_count(self) -> int:
        return self.foreign.query("urQueueGetInfo", QueueInfo.REFERENCE_COUNT, 4)

    def is_empty(self) -> bool:
        return bool(self.foreign.query("urQueueGetInfo", QueueInfo.EMPTY, 1))

    def native(self) -> handles.NativeQueue:
        is_immediate = block(4)
        desc = interface.NATIVE_QUEUE_DESC(addressof(is_immediate))
        native = self.foreign.fetch("urQueueGetNativeHandle", "phNativeQueue", pDesc=desc)
        return cast(handles.NativeQueue, self.foreign.ur.driver.object_of(native))

    def begin_capture(self, graph: handles.Graph | None) -> None:
        if graph is None:
            self.foreign.call("urQueueBeginGraphCaptureExp")
        else:
            self.foreign.call("urQueueBeginCaptureIntoGraphExp", hGraph=graph)

    def end_capture(self) -> Graph:
        return self._graph_from("urQueueEndGraphCaptureExp")

    def is_capturing(self) -> bool:
        return bool(self.foreign.fetch("urQueueIsGraphCaptureEnabledExp", "pResult"))

    def captured_graph(self) -> Graph:
        return self._graph_from("urQueueGetGraphExp")

    def _graph_from(self, function: str) -> Graph:
        address = self.foreign.fetch(function, "phGraph")
        return handle_at(Graph, self.foreign.ur, address, self.context)

    def _submit(
        self,
        function: str,
        wait: Sequence[handles.Event],
        want_event: bool,
        arguments: dict[str, object],
    ) -> Event | None:
        output = block(8)
        self.foreign.ur(
            function,
            hQueue=self,
            numEventsInWaitList=len(wait),
            phEventWaitList=addresses(wait),
            phEvent=output if want_event else None,
            **arguments,
        )
        address = number_in(output)
        return (
            handle_at(Event, self.foreign.ur, address, self.context, queue=self)
            if address
            else None
        )


class CommandBuffer(handles.CommandBuffer):
    foreign: Foreign
    launches: dict[str, tuple[int, int]]
    """By label: the handle of each launch that can be updated, and its number of dimensions."""

    def retain(self) -> None:
        self.foreign.call("urCommandBufferRetainExp")

    def release(self) -> None:
        self.foreign.release("urCommandBufferReleaseExp", self)

    def append(self, command: Command, after: Sequence[int], want_point: bool) -> int | None:
        function, arguments = describe_recording(self.foreign.ur, command)
        point, made = block(4), block(8)
        labelled = command if isinstance(command, Launch) and command.label is not None else None
        if labelled:
            arguments |= {
                "phCommand": made,
                "numKernelAlternatives": len(labelled.alternatives),
                "phKernelAlternatives": addresses(labelled.alternatives),
            }
        self.foreign.call(
            function,
            numSyncPointsInWaitList=len(after),
            pSyncPointWaitList=array("I", after),
            pSyncPoint=point if want_point else None,
            **arguments,
        )
        self.buffers |= dict.fromkeys(command.buffers)
        if labelled:
            self.launches[str(labelled.label)] = number_in(made), len(labelled.global_size)
        return number_in(point) if want_point else None

    def update(self, change: LaunchUpdate) -> None:
        if change.label not in self.launches:
            result = UrResult.INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP
            raise UrError(result, f"no launch is labelled {change.label!r}")
        command, dimensions = self.launches[change.label]
        dimensions = len(change.global_size or ()) or dimensions
        kept: list[Block] = []
        desc = pack_update(self.foreign.ur, change, command, dimensions, kept)
        self.foreign.call(
            "urCommandBufferUpdateKernelLaunchExp", numKernelUpdates=1, pUpdateKernelLaunch=desc
        )
        self.launches[change.label] = command, dimensions
        self.buffers |= dict.fromkeys(change.buffers)

    def finalize(self) -> None:
        self.foreign.call("urCommandBufferFinalizeExp")
