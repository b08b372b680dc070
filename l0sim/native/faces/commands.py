"""Host functions and timestamps."""

from collections.abc import Sequence
from functools import partial

from l0sim.device.objects import CommandList, Event
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import answers, converts
from l0sim.spec.types import KernelTimestamp, ZeResult
from l0sim.ze.declaration import EVENTS
from l0sim.ze.parts.barriers import STAMPS_BYTES


class CommandFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
        self._caller = caller
        self._process = caller.process

    @converts("zeCommandListAppendHostFunction", "target function data:Q -", EVENTS)
    def append_host_function(
        self,
        target: CommandList,
        function: Address,
        data: int,
        signal: Event | None,
        wait: Sequence[Event],
    ) -> None:
        body = partial(self._process.call_back, function, data)
        self._ze.command_list_append_host_function(target, body, signal, wait)

    @converts("zeEventQueryKernelTimestamp")
    def query_kernel_timestamp(self, event: Event, result: Address) -> ZeResult:
        span = self._ze.event_query_kernel_timestamp(event)
        if span is None:
            return ZeResult.NOT_READY
        self._process.write(result, span.packed())
        return ZeResult.SUCCESS

    @answers("zeEventQueryTimestampsExp", "event device count results?")
    def query_timestamps(
        self, event: Event, device: Device, count: Address, results: Address
    ) -> ZeResult:
        """A command has one set of stamps, however many tiles it runs on."""
        is_wanted = results and self._process.load(count, "I")[0]
        self._process.store(count, "I", 1)
        return self.query_kernel_timestamp(event, results) if is_wanted else ZeResult.SUCCESS

    @answers("zeEventQueryKernelTimestampsExt", "event device count results?")
    def query_synchronized_timestamps(
        self, event: Event, device: Device, count: Address, results: Address
    ) -> ZeResult:
        buffers = self._process.unpack(results, layouts.TIMESTAMP_BUFFERS) if results else None
        result = self.query_timestamps(
            event, device, count, Address(buffers.ticks if buffers else 0)
        )
        if buffers and buffers.host_ns and result is ZeResult.SUCCESS:
            start_ns, end_ns = event.flag.span_ns
            self._process.write(buffers.host_ns, KernelTimestamp(start_ns, end_ns).packed())
        return result

    @converts(
        "zeCommandListAppendQueryKernelTimestamps", "target events destination offsets?", EVENTS
    )
    def append_query_kernel_timestamps(
        self,
        target: CommandList,
        events: Sequence[Event],
        destination: Address,
        offsets: Address,
        signal: Event | None,
        wait: Sequence[Event],
    ) -> None:
        places: Sequence[int] = range(0, len(events) * STAMPS_BYTES, STAMPS_BYTES)
        places = self._process.load(offsets, "Q", len(events)) if offsets else places
        pointers = (self._caller.pointer(destination + at, STAMPS_BYTES) for at in places)
        pairs = list(zip(events, pointers, strict=True))
        self._ze.command_list_append_query_kernel_timestamps(target, pairs, signal, wait)
