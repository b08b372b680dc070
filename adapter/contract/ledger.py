"""What the program holds: it names each handle, and finds stale ones and leaks."""

from collections import Counter, defaultdict
from typing import TypeVar

from adapter.api.handles import Context, Handle
from adapter.api.types import UrError
from adapter.contract import rules
from l0sim import Call, Findings, Holdings, Pointer

H = TypeVar("H", bound=Handle)
_MAX_HISTORY = 12


def note(handle: Handle, verb: str, call: Call) -> None:
    """Add to the latest steps of a handle's life."""
    history = handle.history + ((verb, call),)  # noqa: RUF005 (unpacking is slower)
    handle.history = history if len(history) <= _MAX_HISTORY else history[1:]


def history_of(handle: Handle) -> list[str]:
    """Return a finding's lines on what has happened to `handle`."""
    steps = [("made", handle.origin)] if handle.name else []
    lines = [f"  {verb} by {call.located}" for verb, call in (*steps, *handle.history)]
    return [f"The history of {handle}:", *lines]


class Ledger:
    def __init__(self, findings: Findings, holdings: Holdings, checks: bool = True) -> None:
        """Without `checks` it only names handles and counts the program's references."""
        self.usm: dict[Pointer, tuple[Context, Call]] = {}
        """Each live allocation, with its context and the call that made it."""
        self._findings = findings
        self._holdings = holdings
        self._checks = checks
        self._held: dict[Handle, None] = {}
        self._named: defaultdict[str, int] = defaultdict(int)

    def hand_out(self, handle: H, call: Call) -> H:
        """Note that `call` gave the program a reference."""
        kind, held = handle.kind, handle.held
        if not handle.name:
            number = self._named[kind]
            self._named[kind] = number + 1
            handle.name = f"{kind}[{number}]"
        handle.held = held + 1
        if not held:
            handle.origin = call
            if self._checks:
                self._held[handle] = None
                self._count(kind, 1)
        elif self._checks:
            note(handle, "retained", call)
        return handle

    def take_back(self, handle: Handle, call: Call) -> None:
        handle.held -= 1
        if self._checks:
            note(handle, "released", call)
            if not handle.held:
                del self._held[handle]
                self._count(handle.kind, -1)
                if call.subject is handle and handle.kind == "event":
                    # It reads the same, and spares the collector a cycle through the history.
                    call.subject = handle.name

    def refuse_stale(self, handle: Handle, call: Call) -> UrError:
        """Report a released handle. A real adapter would read freed or recycled memory."""
        problem = f"{call} was given {handle}, which the program no longer holds"
        if self._checks:
            self._findings.add(rules.USE_AFTER_RELEASE, call, problem, *history_of(handle))
        return UrError(handle.invalid, problem)

    def report_leaks(self) -> set[Call]:
        """Report what is still held. Return the calls that made the contexts that it keeps."""
        leaked = [
            *((str(h), h.kind, h.context, h.origin) for h in self._held if h is not h.context),
            *((str(pointer), "USM", *origin) for pointer, origin in self.usm.items()),
        ]
        for name, kind, context, origin in leaked:
            if not context.held:
                verb = "freed" if kind == "USM" else "destroyed" if "graph" in kind else "released"
                message = f"{name}, made by {origin}, was never {verb}"
                self._findings.add(rules.LEAK, origin, message, cause=kind)
        # SYCL programs often keep their context, and all that it owns, to the very end.
        for context in (handle for handle in self._held if isinstance(handle, Context)):
            kinds = Counter(kind for _, kind, owner, _ in leaked if owner is context)
            listing = ", ".join(f"{kind} x{count:,}" for kind, count in kinds.items())
            details = [f"Still held under it: {listing}."] if kinds else []
            message = f"{context} was never released"
            self._findings.add(rules.CONTEXT_KEPT, context.origin, message, *details)
        return {handle.context.origin for handle in self._held}

    def _count(self, kind: str, change: int) -> None:
        if kind == "event":
            self._holdings.events += change
        elif kind == "queue":
            self._holdings.queues += change
