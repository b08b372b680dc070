"""What the program still holds when it ends."""

from collections import Counter, defaultdict
from collections.abc import Callable

from adapter.api.handles import Context
from adapter.contract import rules
from adapter.contract.ledger import Ledger
from l0sim import Blame, Call, Findings

_KEPT_WITH_A_CONTEXT = ("program", "kernel", "queue")
"""SYCL never releases its default context or the code cached there, nor a framework its queues."""


def report_leaks(
    ledger: Ledger,
    findings: Findings,
    under_sycl: bool = False,
    judges: Callable[[Call], bool] = lambda _: True,
) -> set[Call]:
    """Report what is still held, of what the calls made that it `judges`.

    Return the calls that made the contexts that this keeps alive.
    """
    held = [handle for handle in ledger.held if judges(handle.origin)]
    left = [
        *((h, h.kind, h.context, h.origin) for h in held if h is not h.context),
        *((at, "USM", *made) for at, made in ledger.usm.items() if judges(made[1])),
    ]
    # A SYCL queue that is kept holds on to its last event and its last barrier.
    events = Counter(origin.subject for _, kind, _, origin in left if kind == "event")
    kept_queues = {
        each for each in held if under_sycl and each.kind == "queue" and events[each] <= 2
    }
    cached: defaultdict[Context, Counter[str]] = defaultdict(Counter)
    for thing, kind, context, origin in left:
        is_a_queues = kind == "event" and origin.subject in kept_queues
        if context.held and (kind in _KEPT_WITH_A_CONTEXT or is_a_queues):
            cached[context][kind] += 1
        else:
            verb = "freed" if kind == "USM" else "destroyed" if "graph" in kind else "released"
            message = f"{thing}, made by {origin}, was never {verb}"
            findings.add(rules.LEAK, origin, message, cause=kind, objects=[thing])
    blame: Blame | None = None if under_sycl else "program"
    for context in (handle for handle in held if isinstance(handle, Context)):
        listing = ", ".join(f"{kind} x{count:,}" for kind, count in cached[context].items())
        details = [f"Still held under it: {listing}."] if listing else []
        message = f"{context} was never released"
        findings.add(
            rules.CONTEXT_KEPT,
            context.origin,
            message,
            *details,
            blame=blame,
            objects=[context],
        )
    return {handle.context.origin for handle in ledger.held}
