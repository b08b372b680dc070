"""Applies the contract checks to the UR calls that the tracing layer logs, as they happen.

The layer names a call as it begins, but gives its arguments only as it returns. So the driver's
work is collected in between, and the promise is made afterwards.
"""

import re
from collections import Counter, defaultdict
from typing import Any

from attrs import define, field

from adapter import QueueFlag
from adapter.contract import rules
from adapter.contract.ledger import Ledger
from adapter.contract.promises import Promise, PromiseCheck
from l0lab.native.handles import KINDS, HeldHandles
from l0lab.native.saved_log import SavedLog
from l0lab.replay.call import LoggedCall
from l0lab.replay.scanner import Scanner
from l0lab.replay.signs import shows_sycl
from l0sim import Call, Holdings, InputError, Location, Machine, Op, Pointer, Thread
from l0sim.native import Client, Life

_NO_LINE = Location("native code", 0)
_OPENING = re.compile(r"---> \w+$")
_COUNTING = re.compile(rf"ur({'|'.join(KINDS)})(Retain|Release)")
_ALLOCATORS = ("urUSMHostAlloc", "urUSMDeviceAlloc", "urUSMSharedAlloc")
_FREES = ("urUSMFree", "urEnqueueUSMFreeExp")
_BLOCKING = ("blocking", "blockingRead", "blockingWrite", "blockingMap")


@define(eq=False)
class _Open:
    """A call that has begun."""

    call: Call
    ops: list[Op] = field(factory=list)
    earlier: dict[object, list[Promise]] = field(factory=dict)
    """What each queue held when the call began, if another thread has added to it since."""


@define(eq=False)
class _Reader:
    """One thread's part of the log."""

    scanner: Scanner = field(factory=lambda: Scanner(()))
    text: str = ""
    uncopied: str = ""
    """The start of a line, which 2025.0 writes as a call begins."""
    life: Life | None = None
    open: list[_Open] = field(factory=list)


class UrObserver:
    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        self.calls: Counter[str] = Counter()
        self.unreadable: Counter[str] = Counter()
        """The calls that were logged in a form that we do not know."""
        self.copy: SavedLog | None = None
        """Where the log goes on to."""
        self.under_sycl = False
        self.ledger = Ledger(machine.findings, holdings)
        self._machine = machine
        self._holdings = holdings
        self._promises = PromiseCheck(machine, after_the_fact=True)
        self._readers: defaultdict[Thread, _Reader] = defaultdict(_Reader)
        self._open: dict[Call, _Open] = {}
        self._handles: defaultdict[Life, HeldHandles] = defaultdict(
            lambda: HeldHandles(self.ledger, self._promises)
        )
        self._usm: dict[tuple[Life, int], Pointer] = {}
        machine.hooks.appended.append(self._note_op)

    @property
    def open_calls(self) -> list[Call]:
        return list(self._open)

    def read(self, client: Client, text: str) -> None:
        """Take what the current thread has logged."""
        thread = self._machine.host.current_thread
        reader = self._readers[thread]
        reader.text += text
        if not (reader.text.endswith("\n") or _OPENING.search(reader.text)):
            return
        text, reader.text = reader.text, ""
        if self.copy is not None:
            reader.life, reader.uncopied = client.life, reader.uncopied + text
            if text.endswith("\n"):
                self._copy(reader)
        assert thread.location is not None
        try:
            for logged in reader.scanner.scan(text, _NO_LINE):
                if reader.open:
                    self._end(client, self._open.pop(reader.open.pop().call), logged)
        except InputError:
            self.unreadable[thread.call.function if thread.call else "a call"] += 1
        for begun in reader.scanner.open[len(reader.open) :]:
            if not self.calls:
                self._machine.judge_growth_against(self._holdings)
            self.calls[begun.function] += 1
            call = Call(begun.function, None, thread.location)
            reader.open.append(self._open.setdefault(call, _Open(call)))
        thread.call = reader.open[-1].call if reader.open else None

    def copy_the_rest(self) -> None:
        for reader in self._readers.values():
            if reader.uncopied:
                reader.uncopied += "\n"
                self._copy(reader)

    def _copy(self, reader: _Reader) -> None:
        assert self.copy is not None
        self.copy.write(reader.life, reader.uncopied)
        reader.uncopied = ""

    def _note_op(self, op: Op) -> None:
        begun = self._open.get(op.call)
        is_captured = op.home is not None and op.home.branch is not None
        if begun and (op.is_work or op.accesses) and not is_captured:
            begun.ops.append(op)

    def _end(self, client: Client, begun: _Open, logged: LoggedCall) -> None:
        call, handles = begun.call, self._handles[client.life]
        given: dict[str, Any] = {}
        for kind in KINDS:
            if value := logged.get(f"h{kind}"):
                given[kind] = handles.find(kind, value.number, call)
                call.subject = call.subject or given[kind]
        listed = logged.get("phEventWaitList")
        found = (
            [handles.find("Event", item.number, call) for item in listed.items] if listed else []
        )
        wait = [event for event in found if event]
        if call.subject is None and wait:
            call.subject = wait[0] if len(wait) == 1 else f"{wait[0]}, ..."

        made = self._account(client, call, logged, given)
        if not logged.succeeded:
            return
        if call.function == "urEventWait":
            promises = self._promises.of_events(wait)
            self._promises.require(rules.WAIT_RETURNED_EARLY, call, "{call} returned", promises)
        elif given.get("Queue") and listed:
            self._enqueued(begun, logged, given["Queue"], wait, made.get("Event"), not found)
        else:
            self._queried(begun, logged, given.get("Queue"), given.get("Event"))

    def _account(
        self, client: Client, call: Call, logged: LoggedCall, given: dict[str, Any]
    ) -> dict[str, Any]:
        """Keep the ledger. Return the handles that the call made."""
        function, handles = call.function, self._handles[client.life]
        owner = next(filter(None, given.values()), None)
        made = {}
        # A link that fails may still give a program, for its log.
        if logged.succeeded or function.startswith("urProgramLink"):
            for kind in KINDS:
                output = logged.get(f"ph{kind}")
                if output and " (" in output.text and output.target.number:
                    made[kind] = handles.hand_out(kind, output.target.number, call, owner)
        if not logged.succeeded:
            return made
        if counting := _COUNTING.fullmatch(function):
            kind, address = counting[1], logged[f"h{counting[1]}"].number
            if counting[2] == "Retain":
                handles.hand_out(kind, address, call, owner)
            else:
                handles.take_back(kind, address, call)
        elif function == "urQueueCreate":
            is_out_of_order = "OUT_OF_ORDER" in logged["pProperties"].text
            made["Queue"].flags = QueueFlag(is_out_of_order)
        elif function.endswith("GetInfo"):
            self.under_sycl |= shows_sycl(logged)
            handles.lend(logged)
        elif function in _ALLOCATORS and owner and logged["pool"].is_null:
            address = logged["ppMem"].target.number
            if pointer := client.pointer_at(address):
                self._usm[client.life, address] = pointer
                self.ledger.usm[pointer] = owner, call
        elif function in _FREES and (
            pointer := self._usm.pop((client.life, logged["pMem"].number), None)
        ):
            self.ledger.usm.pop(pointer, None)
        return made

    def _enqueued(
        self, begun: _Open, logged: LoggedCall, queue: Any, wait: list[Any], event: Any, alone: bool
    ) -> None:
        call, promises = begun.call, self._promises
        covers_queue = alone and call.function.startswith("urEnqueueEventsWait")
        promise = promises.begin(call, queue, wait, covers_queue)
        promise.ops = begun.ops
        if queue in begun.earlier:
            # Which of two overlapping calls came first is not known, so neither follows the other.
            follows_queue = covers_queue or not queue.flags
            promise.after = promises.of_events(wait) + begun.earlier[queue] * follows_queue
            promise.barrier = None
        for other in self._open.values():
            other.earlier.setdefault(queue, promises.of_queue(queue))
        promises.commit(call, queue, promise, event, covers_queue)
        if (blocking := logged.get(*_BLOCKING)) and blocking.number:
            claim = f"{call.function}({queue}, blocking) returned"
            promises.require(rules.BLOCKING_RETURNED_EARLY, call, claim, (promise,))

    def _queried(self, begun: _Open, logged: LoggedCall, queue: Any, event: Any) -> None:
        call, promises = begun.call, self._promises
        if event and call.function == "urEventGetInfo" and "EVENT_STATUS_COMPLETE" in logged.text:
            covered = promises.of_events((event,))
            promises.require(rules.COMPLETE_TOO_EARLY, call, "{call} said COMPLETE", covered)
        elif queue:
            covered = begun.earlier.get(queue, promises.of_queue(queue))
            if call.function == "urQueueFinish":
                promises.require(rules.WAIT_RETURNED_EARLY, call, "{call} returned", covered)
            elif "UR_QUEUE_INFO_EMPTY" in logged.text and re.search(r"\((true|1)\)", logged.text):
                promises.require(rules.COMPLETE_TOO_EARLY, call, "{call} said EMPTY", covered)
