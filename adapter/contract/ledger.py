"""What the program holds: it names each handle, and finds stale ones and leaks."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from adapter.api.handles import CommandBuffer, Context, Event, Graph, Handle, Queue
from adapter.api.types import UrError, UrResult
from adapter.contract import rules
from adapter.contract.inventory import EVENTS, Inventory
from adapter.contract.records import Record
from l0sim import Call, Evidence, Findings, Holdings, Pointer, Side

_MAX_HISTORY = 12


def history_of(handle: Handle) -> list[Evidence]:
    """Return a finding's lines on what has happened to `handle`."""
    steps = [("made", handle.origin)] if handle.name else []
    steps += handle.history[-_MAX_HISTORY:]
    sides = (Side(role, call, sentence=f"  {role} by {call.located}") for role, call in steps)
    return [f"The history of {handle}:", *sides]


class Ledger:
    def __init__(
        self, findings: Findings, holdings: Holdings, inventory: Inventory, checks: bool
    ) -> None:
        """Without `checks` it only names handles and counts the program's references."""
        self.usm: dict[Pointer, tuple[Context, Call]] = {}
        """Each live allocation, with its context and the call that made it."""
        self.held: dict[Handle, None] = {}
        """The handles that the program has a reference to, oldest first."""
        self.on_last_release: Mapping[str, Sequence[Callable[[Any], None]]] = {}
        """By kind: what to tell of a handle that the program no longer holds."""
        self.inventory = inventory
        self._census = inventory.census
        self._findings = findings
        self._holdings = holdings
        self._checks = checks
        self._named: defaultdict[str, int] = defaultdict(int)

    def hand_out(self, handle: Handle, call: Call) -> None:
        """Note that `call` gave the program a reference."""
        kind = handle.kind
        if not handle.name:
            number = self._named[kind]
            self._named[kind] = number + 1
            handle.name = f"{kind}[{number}]"
        if not handle.held:
            handle.held, handle.origin = 1, call
            if self._checks:
                self.held[handle] = None
                if kind == Event.kind:
                    self._holdings.events += 1
                    # `Census.note` is inlined here and in `release`, as each command comes by.
                    census = self._census
                    census.changes.append((census.clock.now_ns, EVENTS, 1, call))
                    if len(census.changes) > census.BATCH:
                        census.catch_up()
                else:
                    if kind == Queue.kind:
                        self._holdings.queues += 1
                        self._holdings.queue_flags |= int(getattr(handle, "flags", 0))
                    self._holdings.recordings += kind == CommandBuffer.kind
                    self.inventory.count(handle, 1)
        # A graph is destroyed once, however often it is handed out.
        elif kind != Graph.kind:
            handle.held += 1
            if self._checks:
                handle.history = (*handle.history[-_MAX_HISTORY:], ("retained", call))
                self.inventory.retained(handle, call)

    def retain(self, record: Record) -> None:
        self.hand_out(record.subject, record.call)

    def release(self, record: Record) -> None:
        handle, call = record.subject, record.call
        handle.held -= 1
        if not self._checks:
            return
        handle.history = (*handle.history[-_MAX_HISTORY:], ("released", call))
        if handle in self.inventory.references:
            self.inventory.released(handle, call)
        if not handle.held:
            kind = handle.kind
            del self.held[handle]
            if kind == Event.kind:
                self._holdings.events -= 1
                # It reads the same, and spares the collector a cycle through the history.
                call.subject = handle.name
                census = self._census
                census.changes.append((census.clock.now_ns, EVENTS, -1, handle.origin))
            else:
                self._holdings.queues -= kind == Queue.kind
                self._holdings.recordings -= kind == CommandBuffer.kind
                self.inventory.count(handle, -1)
            for forget in self.on_last_release.get(kind, ()):
                forget(handle)

    def note_reusable(self, record: Record) -> None:
        if isinstance(record.made, Event):
            record.made.reusable = True

    def require_reusable(self, record: Record) -> None:
        """Refuse to signal the event of another command, which UR leaves undefined."""
        event = record.given
        if event is not None and not event.reusable:
            problem = f"{record.call} was given {event} to signal, which is not reusable"
            if self._checks:
                self._findings.add(
                    rules.NOT_REUSABLE, record.call, problem, *history_of(event), objects=[event]
                )
            raise UrError(UrResult.INVALID_ARGUMENT, problem)

    def allocated(self, record: Record) -> None:
        self.usm[record.result] = record.subject.context, record.call

    def free(self, record: Record) -> None:
        """Take back an allocation. Unless only observing, refuse what is none of its context."""
        pointer = record.operand
        if not record.observed:
            context = record.subject.context
            if pointer not in self.usm or self.usm[pointer][0] is not context:
                reason = f"{pointer} is not the start of live USM of {context}"
                raise UrError(UrResult.INVALID_MEM_OBJECT, reason)
        record.freed = self.usm.pop(pointer, None)

    def undo_free(self, record: Record) -> None:
        if record.freed is not None:
            self.usm[record.operand] = record.freed

    def refuse_stale(self, handle: Handle, call: Call) -> UrError:
        """Report a released handle. A real adapter would read freed or recycled memory."""
        problem = f"{call} was given {handle}, which the program no longer holds"
        if self._checks:
            self._findings.add(
                rules.USE_AFTER_RELEASE, call, problem, *history_of(handle), objects=[handle]
            )
        return UrError(handle.invalid, problem)
