"""Host functions and timestamps."""

from collections.abc import Sequence
from functools import partial

from l0sim.device.objects import CommandList, Event
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import converts
from l0sim.spec.types import ZeResult
from l0sim.ze.declaration import EVENTS


class CommandFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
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
        self._process.write(result, layouts.KERNEL_TIMESTAMP.body.pack(*span, *span))
        return ZeResult.SUCCESS
