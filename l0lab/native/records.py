"""Gives the checker the record of each UR call that one native process has logged."""

from typing import Any

from adapter import Event, EventInfo, EventStatus, Queue, QueueFlag, QueueInfo, UsmPool
from adapter.api.handles import Handle
from adapter.contract.checker import Checker
from adapter.contract.records import Record, Role
from adapter.ur.declaration import BLOCKING, C_ARGUMENTS, C_OUTPUTS
from adapter.ur.entry import name_of_list
from adapter.ur.functions import FUNCTIONS
from l0lab.native.handles import KINDS, HeldHandles
from l0lab.replay.answers import asked_time, said_complete, said_empty, said_time
from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers.lifetimes import DEFAULT_POOL, SIGNALLING_BARRIER
from l0sim import Pointer
from l0sim.native import Client

_MAKE_EVEN_IF_THEY_FAIL = ("urProgramLink", "urProgramLinkExp")
"""The program is there for its log."""


class Recorder:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._handles = HeldHandles(checker.ledger)
        self._usm: dict[int, Pointer] = {}

    def submit(self, record: Record, logged: LoggedCall, client: Client) -> None:
        """Fill in the record of a call that has returned, and have it judged."""
        given = self._find_handles(record, logged)
        if logged.succeeded or logged.function in _MAKE_EVEN_IF_THEY_FAIL:
            self._find_made(record, logged, next(filter(None, given.values()), None))
        if logged.succeeded:
            self._find_role(record, logged, given)
            self._find_memory(record, logged, client)
            self._find_answer(record, logged)
        self._checker.judge(record)
        if record.role is Role.RELEASE and not record.subject.held:
            kind = type(record.subject)
            self._handles.let_go(kind, logged[C_ARGUMENTS[kind]].number)

    def _find_handles(self, record: Record, logged: LoggedCall) -> dict[type, Any]:
        """Look up the handles among the arguments, by kind, and the events of the wait list."""
        call, given = record.call, {}
        for kind in KINDS:
            if (value := logged.get(*C_ARGUMENTS[kind])) and not value.has_target:
                given[kind] = self._handles.find(kind, value.number, call)
                call.subject = call.subject or given[kind]
        if listed := logged.get("phEventWaitList"):
            record.wait = [self._handles.find(Event, item.number, call) for item in listed.items]
        if call.subject is None:
            known = list(filter(None, record.wait))
            call.subject = known[0] if len(known) == 1 else name_of_list(known)
        return given

    def _find_made(self, record: Record, logged: LoggedCall, owner: Handle | None) -> None:
        for kind in KINDS:
            output = logged.get(*C_OUTPUTS[kind])
            if not (output and output.has_target and (address := output.target.number)):
                continue
            if logged.function == DEFAULT_POOL:
                self._handles.lend(output)
            elif logged.function == SIGNALLING_BARRIER and (
                event := self._handles.reusable(address)
            ):
                record.given = event
            else:
                record.made = self._handles.take_up(kind, address, record.call, owner)
        if isinstance(record.made, Queue) and logged.function == "urQueueCreate":
            record.made.flags = QueueFlag("OUT_OF_ORDER" in logged["pProperties"].text)

    def _find_role(self, record: Record, logged: LoggedCall, given: dict[type, Any]) -> None:
        if function := FUNCTIONS.get(logged.function):
            role, kind = function.role, function.subject
        else:
            role, kind = Role.COMMAND if logged.get("phEventWaitList") else Role.PLAIN, Queue
        record.subject = given.get(kind)
        if role is Role.RETAIN and kind in given:
            address = logged[C_ARGUMENTS[kind]].number
            record.subject = self._handles.take_up(kind, address, record.call, record.subject)
        record.given = record.given or given.get(UsmPool)
        if record.subject is not None or role is Role.WAIT:
            record.role = role
        elif role in (Role.FREE, Role.ORDERED_FREE):
            record.role = Role.FREE
        record.blocking = bool((flag := logged.get(*BLOCKING)) and flag.number)

    def _find_memory(self, record: Record, logged: LoggedCall, client: Client) -> None:
        if record.role is Role.ALLOCATION:
            address = logged["ppMem"].target.number
            if pointer := client.pointer_at(address):
                record.result = self._usm[address] = pointer
                record.operand = logged["size"].number
            else:
                record.role = Role.PLAIN
        elif record.role in (Role.FREE, Role.ORDERED_FREE):
            record.operand = self._usm.pop(logged["pMem"].number, None)

    def _find_answer(self, record: Record, logged: LoggedCall) -> None:
        """Of all that a query can answer, only these are judged."""
        if record.role is Role.EVENT_QUERY and said_complete(logged):
            record.operand = EventInfo.COMMAND_EXECUTION_STATUS
            record.result = EventStatus.COMPLETE
        elif record.role is Role.QUEUE_QUERY and said_empty(logged):
            record.operand, record.result = QueueInfo.EMPTY, True
        elif record.role is Role.TIME_QUERY:
            record.operand, record.result = asked_time(logged), said_time(logged)
        if answer := logged.get("pPropValue"):
            self._handles.lend(answer)
