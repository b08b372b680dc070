"""Gives the checker the record of each UR call of one native process, before and after it."""

from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakSet

from adapter import (
    Buffer,
    CommandBuffer,
    Context,
    Event,
    EventInfo,
    EventStatus,
    Kernel,
    Queue,
    QueueFlag,
    QueueInfo,
    UrError,
    UrResult,
    UsmPool,
)
from adapter.api.handles import Handle
from adapter.contract.checker import Checker
from adapter.contract.records import QUERIES, Record, Role
from adapter.intel.interface import COMMAND_BUFFER, QUEUE, REGION
from adapter.ur.declaration import BLOCKING
from adapter.ur.entry import name_of_list
from l0lab.native.arguments import Arguments
from l0lab.native.handles import HeldHandles
from l0lab.native.kernel_buffers import KernelBuffers
from l0lab.replay.handlers.lifetimes import DEFAULT_POOL, SIGNALLING_BARRIER
from l0sim import Call, Machine, ZeEvent
from l0sim.native import Client, Fault

_MAKE_EVEN_IF_THEY_FAIL = ("urProgramLink", "urProgramLinkExp")
"""The program is there for its log."""
_LEND_A_POOL = (DEFAULT_POOL, "urUSMPoolGetDevicePoolExp")
_NEED_NO_DEVICE = frozenset({Role.RETAIN, Role.RELEASE, Role.EVENT_CREATION})
_WITHOUT_MEMORY = {Role.ALLOCATION: Role.PLAIN, Role.ORDERED_ALLOCATION: Role.COMMAND}
_FREES = {Role.FREE: Role.PLAIN, Role.ORDERED_FREE: Role.COMMAND}
"""These two say what is left of a role when its pointer is null."""
_RESULTS = {result.value: result for result in UrResult}
_STATUSES = {status.value: status for status in EventStatus}
_MAX_LENT = 64


class OpenCall(NamedTuple):
    record: Record
    arguments: Arguments
    given: list[Any]
    """The handle for each of its signature's inputs, or None."""


class Recorder:
    def __init__(self, checker: Checker, client: Client, machine: Machine) -> None:
        self._checker = checker
        self._client = client
        self._sight = machine.sight
        self._handles = HeldHandles(checker.ledger)
        self._kernels = KernelBuffers(checker.ledger, self._handles)
        self._simulated: WeakSet[Context] = WeakSet()
        """Those whose calls have reached the driver. Others are of other backends, like OpenCL."""

    def begin(self, call: Call, arguments: Arguments) -> OpenCall:
        record = Record()
        record.call, record.observed = call, True
        begun = OpenCall(record, arguments, [])
        try:
            self._find_handles(begun)
            self._find_role(begun)
            self._find_operands(begun)
        except Fault:
            # The adapter will crash on that pointer, or refuse it.
            record.role = Role.PLAIN
        self._checker.begin(record)
        if record.role is Role.RELEASE and not record.subject.held:
            # Another thread may be given this address before the call returns.
            self._handles.let_go(arguments.get(arguments.signature.inputs[0].name))
        return begun

    def end(self, begun: OpenCall, result: int) -> None:
        record, signature = begun.record, begun.arguments.signature
        if result:
            record.error = UrError(_RESULTS.get(result, UrResult.UNKNOWN), "the adapter said so")
        with suppress(Fault):
            if not result or signature.function in _MAKE_EVEN_IF_THEY_FAIL:
                self._find_made(begun)
            if not result:
                self._find_result(begun)
        if record.result is None and not result:
            record.role = _WITHOUT_MEMORY.get(record.role, record.role)
        if record.call.within and (owner := record.made or _owner(begun)):
            self._simulated.add(owner.context)
        if not signature.places:
            self._handles.forget_released()
            self._sight.miss("some UR calls, as a stripped library does not name their arguments")
        self._checker.end(record)

    def abandon(self, begun: OpenCall) -> None:
        """End a call that an exception has left. The loader gives the program an error for it."""
        begun.record.error = UrError(UrResult.UNKNOWN, "the adapter threw an exception")
        self._checker.end(begun.record)

    def _find_handles(self, begun: OpenCall) -> None:
        record, arguments, given = begun
        call, find = record.call, self._handles.find
        for name, kind in arguments.signature.inputs:
            given.append(handle := find(kind, arguments.get(name), call))
            call.subject = call.subject or handle
        if "phEventWaitList" in arguments:
            count = arguments.get("numEventsInWaitList", "I") or arguments.get("numEvents", "I")
            record.wait = [
                find(Event, at, call) for at in arguments.array("phEventWaitList", count)
            ]
        for address in arguments.array(
            "phKernelAlternatives", arguments.get("numKernelAlternatives", "I")
        ):
            find(Kernel, address, call)
        if call.subject is None:
            known = list(filter(None, record.wait))
            call.subject = known[0] if len(known) == 1 else name_of_list(known)

    def _find_role(self, begun: OpenCall) -> None:
        record, arguments, given = begun
        role, inputs = arguments.signature.role, arguments.signature.inputs
        record.subject = subject = given[0] if given else None
        if role is Role.RETAIN and inputs and (address := arguments.get(inputs[0].name)):
            record.subject = self._handles.take_up(inputs[0].kind, address, record.call, None)
            record.role = role
        elif role is Role.WAIT or (
            subject is not None and (role in _NEED_NO_DEVICE or subject.context in self._simulated)
        ):
            record.role = role

    def _find_operands(self, begun: OpenCall) -> None:
        record, arguments, given = begun
        role, kernel = record.role, _first(Kernel, given)
        record.operand, record.given = next(iter(given[1:]), None), _first(UsmPool, given)
        record.blocking = any(arguments.get(name, "?") for name in BLOCKING if name in arguments)
        record.buffers = [each for each in given if isinstance(each, Buffer)]
        if "pGlobalWorkSize" in arguments and role is not Role.PLAIN:
            record.buffers = None
            if kernel is not None:
                self._kernels.note_launch(kernel, arguments, record)
        elif kernel is not None and "argIndex" in arguments:
            self._kernels.note_argument(kernel, arguments, _first(Buffer, given))

        if role in QUERIES:
            record.operand = arguments.get("propName", "I")
        elif role in _WITHOUT_MEMORY:
            record.operand = arguments.get("size")
        elif role in _FREES:
            address = arguments.get("pMem")
            record.operand = self._client.pointer_at(address)
            record.role = role if address else _FREES[role]
        elif (role is Role.SINGLE_COMMAND and _is_empty(arguments)) or (
            role is Role.EXECUTION and record.operand is None
        ):
            record.role = Role.COMMAND
        elif record.call.function == SIGNALLING_BARRIER:
            record.given = self._handles.reusable(arguments.target("phEvent") or 0)
        elif role is Role.RECORDING:
            count = arguments.get("numSyncPointsInWaitList", "I")
            record.sync_points = arguments.array("pSyncPointWaitList", count, "I")
        elif role is Role.EVENT_IMPORT:
            native = self._client.dispatcher.caller.handles.get(arguments.get("hNativeEvent"))
            record.subject = native if isinstance(native, ZeEvent) else None

    def _find_made(self, begun: OpenCall) -> None:
        record, arguments, _ = begun
        output = arguments.signature.output
        if output is None or isinstance(record.given, Event):
            return
        if not (address := arguments.target(output.name)):
            return
        record.made = made = self._handles.take_up(output.kind, address, record.call, _owner(begun))
        if record.call.function == "urQueueCreate" and isinstance(made, Queue):
            made.flags = QueueFlag(arguments.members("pProperties", QUEUE).get("flags", 0))
        elif isinstance(made, CommandBuffer):
            traits = arguments.members("pCommandBufferDesc", COMMAND_BUFFER)
            made.in_order = traits.get("isInOrder", False)
        elif isinstance(made, Buffer):
            made.size = arguments.members("pRegion", REGION).get("size") or arguments.get("size")
            made.parent = _first(Buffer, begun.given)

    def _find_result(self, begun: OpenCall) -> None:
        """Of all that a query can answer, only what is judged is read."""
        record, arguments, given = begun
        role, asked = record.role, record.operand
        if role in _WITHOUT_MEMORY:
            record.result = self._client.pointer_at(arguments.target("ppMem") or 0)
        elif role is Role.RECORDING:
            record.result = arguments.target("pSyncPoint", "I")
        elif role is Role.CAPTURE_QUERY:
            record.result = arguments.target("pResult", "?")
        elif role is Role.TIME_QUERY:
            record.result = arguments.target("pPropValue")
        elif role is Role.QUEUE_QUERY and asked == QueueInfo.EMPTY:
            record.result = arguments.target("pPropValue", "?")
        elif role is Role.EVENT_QUERY and asked == EventInfo.COMMAND_EXECUTION_STATUS:
            status = arguments.target("pPropValue", "I")
            record.result = None if status is None else _STATUSES.get(status)
        elif record.call.function in _LEND_A_POOL:
            self._handles.lend(arguments.array("pPool", 1))
        elif record.call.function == "urEventSetCallback" and _owner(begun):
            if given[0].context in self._simulated:
                self._sight.miss("when the callbacks of a native program's events are called")
        elif given and "pPropValue" in arguments:
            self._find_lent(record, arguments)

    def _find_lent(self, record: Record, arguments: Arguments) -> None:
        count = min(arguments.get("propSize") // 8, _MAX_LENT) if arguments.get("pPropValue") else 0
        addresses = arguments.array("pPropValue", count)
        if record.role is Role.EVENT_QUERY and record.operand == EventInfo.COMMAND_QUEUE:
            if not addresses:
                record.operand = None
            elif addresses[0]:
                record.result = self._handles.queue_at(addresses[0], record.subject)
        self._handles.lend(addresses)


def _first(kind: type, handles: list[Any]) -> Any:
    return next((each for each in handles if isinstance(each, kind)), None)


def _owner(begun: OpenCall) -> Handle | None:
    return next(filter(None, begun.given), None)


def _is_empty(arguments: Arguments) -> bool:
    """Return whether a copy, fill or launch covers nothing, so that it may need no work."""
    if "size" in arguments:
        return not arguments.get("size")
    return 0 in arguments.array("pGlobalWorkSize", min(arguments.get("workDim", "I"), 3))
