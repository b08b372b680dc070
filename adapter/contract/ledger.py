"""What the program holds: it names each handle, and finds stale ones and leaks."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TypeVar

from adapter.api.handles import Context, Handle
from adapter.api.types import UrError
from adapter.contract import rules
from l0sim import Call, Findings, Holdings, Pointer

H = TypeVar("H", bound=Handle)
_MAX_HISTORY = 12
_KEPT_WITH_A_CONTEXT = ("program", "kernel", "queue")
"""SYCL never releases its default context or the code cached there, nor a framework its queues."""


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

    def report_leaks(
        self, under_sycl: bool = False, judges: Callable[[Call], bool] = lambda _: True
    ) -> set[Call]:
        """Report what is still held, of what the calls made that it `judges`.

        Return the calls that made the contexts that this keeps alive.
        """
        held = [handle for handle in self._held if judges(handle.origin)]
        left = [
            *((str(h), h.kind, h.context, h.origin) for h in held if h is not h.context),
            *((str(at), "USM", *made) for at, made in self.usm.items() if judges(made[1])),
        ]
        # A SYCL queue that is kept holds on to its last event and its last barrier.
        events = Counter(origin.subject for _, kind, _, origin in left if kind == "event")
        kept_queues = {
            each for each in held if under_sycl and each.kind == "queue" and events[each] <= 2
        }
        cached: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        for name, kind, context, origin in left:
            is_a_queues = kind == "event" and origin.subject in kept_queues
            if context.held and (kind in _KEPT_WITH_A_CONTEXT or is_a_queues):
                cached[context][kind] += 1
            else:
                verb = "freed" if kind == "USM" else "destroyed" if "graph" in kind else "released"
                message = f"{name}, made by {origin}, was never {verb}"
                self._findings.add(rules.LEAK, origin, message, cause=kind)
        for context in (handle for handle in held if isinstance(handle, Context)):
            listing = ", ".join(f"{kind} x{count:,}" for kind, count in cached[context].items())
            details = [f"Still held under it: {listing}."] if listing else []
            message = f"{context} was never released"
            self._findings.add(rules.CONTEXT_KEPT, context.origin, message, *details)
        return {handle.context.origin for handle in self._held}

    def _count(self, kind: str, change: int) -> None:
        if kind == "event":
            self._holdings.events += change
        elif kind == "queue":
            self._holdings.queues += change
