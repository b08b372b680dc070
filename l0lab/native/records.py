"""Gives the checker the record of each UR call of one native process, before and after it."""

from typing import Any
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
from adapter.contract.records import QUERIES, Role
from adapter.intel.interface import COMMAND_BUFFER, QUEUE, REGION
from adapter.ur.declaration import BLOCKING
from adapter.ur.entry import name_of_list
from l0lab.native.calls import NativeCall
from l0lab.native.handles import HeldHandles
from l0lab.native.kernel_buffers import KernelBuffers
from l0lab.native.signatures import Slot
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
_WITHOUT_OPERANDS = frozenset({Role.PLAIN, Role.RETAIN, Role.RELEASE})
_WITH_RESULTS = QUERIES | {Role.RECORDING, *_WITHOUT_MEMORY}
_PLAIN, _RELEASE = Role.PLAIN, Role.RELEASE  # To get a member from its enumeration is slow.
_RESULTS = {result.value: result for result in UrResult}
_STATUSES = {status.value: status for status in EventStatus}
_MAX_LENT = 64


class Recorder:
    def __init__(self, checker: Checker, client: Client, machine: Machine) -> None:
        self._checker = checker
        self._client = client
        self._sight = machine.sight
        self._handles = HeldHandles(checker.ledger)
        self._kernels = KernelBuffers(checker.ledger, self._handles)
        self._simulated: WeakSet[Context] = WeakSet()
        """Those whose calls have reached the driver. Others are of other backends, like OpenCL."""

    def begin(self, call: Call, begun: NativeCall) -> None:
        record, signature = begun.record, begun.signature
        record.call, record.observed = call, True
        try:
            if len(begun.values) < len(signature.places):
                begun.read_values()
            self._find_handles(begun)
            if signature.role is not _PLAIN:
                self._find_role(begun)
            if signature.role not in _WITHOUT_OPERANDS:
                self._find_operands(begun)
            elif "argIndex" in signature.places and (kernel := _first(Kernel, begun.given)):
                self._kernels.note_argument(kernel, begun, _first(Buffer, begun.given))
        except Fault:
            # The adapter will crash on that pointer, or refuse it.
            record.role = _PLAIN
        self._checker.begin(record)
        if record.role is _RELEASE and not record.subject.held:
            # Another thread may be given this address before the call returns.
            self._handles.let_go(begun.get(signature.inputs[0].name))

    def end(self, begun: NativeCall, result: int) -> None:
        record, signature = begun.record, begun.signature
        if result:
            record.error = UrError(_RESULTS.get(result, UrResult.UNKNOWN), "the adapter said so")
        try:
            if signature.output and (not result or signature.function in _MAKE_EVEN_IF_THEY_FAIL):
                self._find_made(begun, signature.output)
            if not result:
                self._find_result(begun)
        except Fault:
            pass
        if record.role in _WITHOUT_MEMORY and record.result is None and not result:
            record.role = _WITHOUT_MEMORY[record.role]
        if record.call.within and (owner := record.made or _owner(begun)):
            self._simulated.add(owner.context)
        if not signature.places:
            self._handles.forget_released()
            self._sight.miss("some UR calls, as a stripped library does not name their arguments")
        self._checker.end(record)

    def abandon(self, begun: NativeCall) -> None:
        """End a call that an exception has left. The loader gives the program an error for it."""
        begun.record.error = UrError(UrResult.UNKNOWN, "the adapter threw an exception")
        self._checker.end(begun.record)

    def _find_handles(self, begun: NativeCall) -> None:
        record, given = begun.record, begun.given
        call, find, places = record.call, self._handles.find, begun.signature.places
        for name, kind in begun.signature.inputs:
            given.append(handle := find(kind, begun.values[places[name]], call))
            call.subject = call.subject or handle
        if "phEventWaitList" in places:
            if count := begun.get("numEventsInWaitList", "I") or begun.get("numEvents", "I"):
                record.wait = [
                    find(Event, at, call) for at in begun.items("phEventWaitList", count)
                ]
            if call.subject is None:
                known = list(filter(None, record.wait))
                call.subject = known[0] if len(known) == 1 else name_of_list(known)
        if "phKernelAlternatives" in places:
            count = begun.get("numKernelAlternatives", "I")
            for address in begun.items("phKernelAlternatives", count):
                find(Kernel, address, call)

    def _find_role(self, begun: NativeCall) -> None:
        record, given = begun.record, begun.given
        role, inputs = begun.signature.role, begun.signature.inputs
        record.subject = subject = given[0] if given else None
        if role is Role.RETAIN and inputs and (address := begun.get(inputs[0].name)):
            record.subject = self._handles.take_up(inputs[0].kind, address, record.call, None)
            record.role = role
        elif role is Role.WAIT or (
            subject is not None and (role in _NEED_NO_DEVICE or subject.context in self._simulated)
        ):
            record.role = role

    def _find_operands(self, begun: NativeCall) -> None:
        record, given = begun.record, begun.given
        role = record.role
        places = begun.signature.places
        record.operand, record.given = given[1] if len(given) > 1 else None, _first(UsmPool, given)
        for name in places.keys() & BLOCKING:
            record.blocking = bool(begun.get(name, "?"))
        if "pGlobalWorkSize" not in places or role is _PLAIN:
            record.buffers = [each for each in given if isinstance(each, Buffer)]
        elif kernel := _first(Kernel, given):
            self._kernels.note_launch(kernel, begun)

        if role in QUERIES:
            record.operand = begun.get("propName", "I")
        elif role in _WITHOUT_MEMORY:
            record.operand = begun.get("size")
        elif role in _FREES:
            address = begun.get("pMem")
            record.operand = self._client.pointer_at(address)
            record.role = role if address else _FREES[role]
        elif (role is Role.SINGLE_COMMAND and _is_empty(begun)) or (
            role is Role.EXECUTION and record.operand is None
        ):
            record.role = Role.COMMAND
        elif record.call.function == SIGNALLING_BARRIER:
            record.given = self._handles.reusable(begun.target("phEvent") or 0)
        elif role is Role.RECORDING:
            count = begun.get("numSyncPointsInWaitList", "I")
            record.sync_points = begun.items("pSyncPointWaitList", count, "I")
        elif role is Role.EVENT_IMPORT:
            native = self._client.dispatcher.caller.handles.get(begun.get("hNativeEvent"))
            record.subject = native if isinstance(native, ZeEvent) else None

    def _find_made(self, begun: NativeCall, output: Slot) -> None:
        record = begun.record
        if isinstance(record.given, Event):
            return
        if not (address := begun.target(output.name)):
            return
        record.made = made = self._handles.take_up(output.kind, address, record.call, _owner(begun))
        if record.call.function == "urQueueCreate" and isinstance(made, Queue):
            made.flags = QueueFlag(begun.members("pProperties", QUEUE).get("flags", 0))
        elif isinstance(made, CommandBuffer):
            traits = begun.members("pCommandBufferDesc", COMMAND_BUFFER)
            made.in_order = traits.get("isInOrder", False)
        elif isinstance(made, Buffer):
            made.size = begun.members("pRegion", REGION).get("size") or begun.get("size")
            made.parent = _first(Buffer, begun.given)

    def _find_result(self, begun: NativeCall) -> None:
        """Of all that a query can answer, only what is judged is read."""
        record, given = begun.record, begun.given
        if record.role in _WITH_RESULTS and self._find_answer(begun):
            return
        if record.call.function in _LEND_A_POOL:
            self._handles.lend(begun.items("pPool", 1))
        elif record.call.function == "urEventSetCallback" and _owner(begun):
            if given[0].context in self._simulated:
                self._sight.miss("when the callbacks of a native program's events are called")
        elif given and "pPropValue" in begun.signature.places:
            self._find_lent(begun)

    def _find_answer(self, begun: NativeCall) -> bool:
        """Return whether its role and its question are among those that are judged."""
        record = begun.record
        role, asked = record.role, record.operand
        if role in _WITHOUT_MEMORY:
            record.result = self._client.pointer_at(begun.target("ppMem") or 0)
        elif role is Role.RECORDING:
            record.result = begun.target("pSyncPoint", "I")
        elif role is Role.CAPTURE_QUERY:
            record.result = begun.target("pResult", "?")
        elif role is Role.TIME_QUERY:
            record.result = begun.target("pPropValue")
        elif role is Role.QUEUE_QUERY and asked == QueueInfo.EMPTY:
            record.result = begun.target("pPropValue", "?")
        elif role is Role.EVENT_QUERY and asked == EventInfo.COMMAND_EXECUTION_STATUS:
            status = begun.target("pPropValue", "I")
            record.result = None if status is None else _STATUSES.get(status)
        else:
            return False
        return True

    def _find_lent(self, begun: NativeCall) -> None:
        record = begun.record
        count = min(begun.get("propSize") // 8, _MAX_LENT) if begun.get("pPropValue") else 0
        addresses = begun.items("pPropValue", count)
        if record.role is Role.EVENT_QUERY and record.operand == EventInfo.COMMAND_QUEUE:
            if not addresses:
                record.operand = None
            elif addresses[0]:
                record.result = self._handles.queue_at(addresses[0], record.subject)
        self._handles.lend(addresses)


def _first(kind: type, handles: list[Any]) -> Any:
    for each in handles:
        if isinstance(each, kind):
            return each
    return None


def _owner(begun: NativeCall) -> Handle | None:
    return next(filter(None, begun.given), None)


def _is_empty(begun: NativeCall) -> bool:
    """Return whether a copy, fill or launch covers nothing, so that it may need no work."""
    if "size" in begun.signature.places:
        return not begun.get("size")
    return 0 in begun.items("pGlobalWorkSize", min(begun.get("workDim", "I"), 3))
