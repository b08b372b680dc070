"""What the program still holds when it ends: one finding for each root, with what that keeps."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

from adapter.api.handles import Buffer, Context, Event, Handle, Kernel, Program, Queue
from adapter.api.types import QueueFlag, UrError
from adapter.contract import rules
from adapter.contract.ledger import Ledger
from adapter.contract.records import Record
from adapter.contract.roots import roots_under_sycl
from l0sim import (
    Blame,
    Call,
    Evidence,
    Findings,
    Pointer,
    Side,
    ZeCommandList,
    ZeContext,
    format_bytes,
    line_of,
    listing,
)
from l0sim import rules as ze_rules

_HELD_BY_A_QUEUE = 2
"""A SYCL queue holds on to its last event and its last barrier."""
_MAX_QUEUES = 4
_OUTLIVED = (ze_rules.POOL_DESTROY_LIVE.id, ze_rules.CONTEXT_CHILDREN.id)
_UNASKED = "The SYCL runtime takes an event for each async_malloc, and may never release it."
_SYCL_TYPES = {
    "event": "sycl::event",
    "buffer": "sycl::buffer or sycl::stream",
    "queue": "sycl::queue",
    "kernel": "sycl::kernel",
    "program": "sycl::kernel_bundle",
    "command_buffer": "command_graph",
}


def report_leaks(
    ledger: Ledger,
    findings: Findings,
    under_sycl: bool = False,
    judges: Callable[[Call], bool] = lambda _: True,
) -> set[Call]:
    """Report what is still held, of what the calls made that it `judges`.

    Return the calls that made the driver's contexts and memory that this accounts for.
    """
    leftovers = _Leftovers(ledger, findings, under_sycl, judges)
    leftovers.withdraw_consequences()
    leftovers.report_handles()
    slabs = leftovers.report_memory()
    leftovers.report_contexts()
    return slabs | {handle.context.origin for handle in ledger.held}


class _Leftovers:
    def __init__(
        self, ledger: Ledger, findings: Findings, under_sycl: bool, judges: Callable[[Call], bool]
    ) -> None:
        self._machine = machine = ledger.inventory.machine
        self._findings = findings
        self._inventory = ledger.inventory
        self._under_sycl = under_sycl
        self._judges = judges
        held = [handle for handle in ledger.held if judges(handle.origin)]
        self._contexts = [handle for handle in held if isinstance(handle, Context)]
        self._roots = roots = roots_under_sycl(held, ledger.inventory) if under_sycl else {}
        self._kept_by: defaultdict[Handle, list[Handle]] = defaultdict(list)
        for handle, root in roots.items():
            self._kept_by[root].append(handle)
        loose = [each for each in held if each not in roots and each is not each.context]
        events = Counter(each.origin.subject for each in loose if isinstance(each, Event))
        self._cached: defaultdict[Context, list[Handle]] = defaultdict(list)
        self._leaked: list[Handle] = []
        for handle in loose:
            is_cached = handle.context.held and self._may_stay(handle, events)
            (self._cached[handle.context] if is_cached else self._leaked).append(handle)
        # A leak explains why SYCL kept a context, unless a queue that is no part of it does too.
        self._explained = {
            context
            for context in {handle.context for handle in self._leaked}
            if not context.held or (under_sycl and not self._queues_of(context))
        }
        self._in_the_driver = defaultdict(list)
        self._memory = memory = machine.registry.memory()
        usm = ledger.inventory.usm
        own = {memory.get(at.allocation) for at in usm if usm[at][0] >= at.allocation.size}
        for each in machine.registry.everything():
            if each not in own:
                self._in_the_driver[each.context.origin].append(each)
        self._with_lists = {
            each.origin.subject for each in machine.registry.live[ZeCommandList.kind]
        }

    def _may_stay(self, handle: Handle, events: Counter[object]) -> bool:
        """SYCL may keep its default context and the code in that, and a framework its queues."""
        if not isinstance(handle, Event):
            return isinstance(handle, Program | Kernel | Queue)
        queue = handle.origin.subject
        if not (self._under_sycl and isinstance(queue, Queue) and queue.held):
            return False
        # Where a leak keeps the queue, the benefit of the doubt would only hide a second leak.
        if queue in self._roots and queue.flags & QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE:
            return "Barrier" in handle.origin.function and events[queue] <= _HELD_BY_A_QUEUE
        return events[queue] <= _HELD_BY_A_QUEUE

    def _queues_of(self, context: Context) -> list[Handle]:
        return [each for each in self._cached[context] if isinstance(each, Queue)]

    def withdraw_consequences(self) -> None:
        """An adapter ends its pools and its context in spite of what a leak keeps in them."""
        kept = {str(each) for at in self._explained for each in self._in_the_driver[at.origin]}
        self._findings.withdraw(
            lambda found: (
                found.rule in _OUTLIVED
                and found.blame != "program"
                and not kept.isdisjoint(found.objects)
            )
        )

    def report_handles(self) -> None:
        repeats: defaultdict[Hashable, list[Handle]] = defaultdict(list)
        for root in self._leaked:
            blamed = self._failure_under(root) is not None
            repeats[root.kind, line_of(root.origin), blamed].append(root)
        for cause, roots in repeats.items():
            first = roots[0]
            failure = self._failure_under(first)
            # SYCL takes an event from each such allocation, also where it gives the program none.
            is_unasked = self._under_sycl and "Alloc" in first.origin.function
            why = [_UNASKED] if is_unasked else self._holder_of(first)
            retained = next((each for each in roots if each in self._inventory.references), first)
            evidence = [
                *self._references_of(retained),
                *(_why_it_stays(failure) if failure else why),
                *self._kept_alive_by(roots),
            ]
            verb = "destroyed" if "graph" in first.kind else "released"
            for root in roots:
                self._findings.add(
                    rules.LEAK,
                    root.origin,
                    f"{root}, made by {root.origin}, was never {verb}",
                    *evidence,
                    cause=cause,
                    severity="warning" if is_unasked else None,
                    blame="runtime" if failure or is_unasked else None,
                    objects=[root],
                )

    def report_memory(self) -> set[Call]:
        """Return the calls that made the driver's allocations in which it lies."""
        usm, memory = self._inventory.usm, self._memory
        repeats: defaultdict[Hashable, list[Pointer]] = defaultdict(list)
        for pointer, (_, origin) in usm.items():
            if self._judges(origin):
                repeats["USM", line_of(origin)].append(pointer)
        for cause, pointers in repeats.items():
            size = format_bytes(sum(usm[pointer][0] for pointer in pointers))
            evidence = [f"It has {size}." if len(pointers) == 1 else f"They have {size} in all."]
            slabs = {
                each: None
                for at in pointers
                if (each := memory.get(at.allocation)) and usm[at][0] < at.allocation.size
            }
            if slabs:
                whole = format_bytes(sum(each.allocation.size for each in slabs))
                evidence += [f"{_keep(pointers)} alive in the driver: {listing(slabs)} ({whole})."]
            for pointer in pointers:
                origin = usm[pointer][1]
                message = f"{pointer}, made by {origin}, was never freed"
                self._findings.add(
                    rules.LEAK,
                    origin,
                    message,
                    *evidence,
                    cause=cause,
                    blame="program",
                    objects=[pointer],
                )
        return {memory[at.allocation].origin for at in usm if at.allocation in memory}

    def report_contexts(self) -> None:
        if self._contexts or any(self._in_the_driver[each.origin] for each in self._explained):
            self._machine.sight.miss(
                "driver objects that the adapter leaks in a context that is kept"
            )
        for context in (each for each in self._contexts if each not in self._explained):
            evidence = self._references_of(context)
            kinds = Counter(each.kind for each in self._cached[context])
            if counts := ", ".join(f"{kind} x{count:,}" for kind, count in kinds.items()):
                evidence.append(f"Still held under it: {counts}.")
            blame: Blame | None = None if self._under_sycl else "program"
            if self._under_sycl and (queues := self._queues_of(context)):
                blame = "unknown"
                evidence += (
                    Side("made", queue.origin, f"It is kept alive by {queue}, which was made by")
                    for queue in queues[:_MAX_QUEUES]
                )
                evidence += self._holder_of(queues[0])
            self._findings.add(
                rules.CONTEXT_KEPT,
                context.origin,
                f"{context} was never released",
                *evidence,
                blame=blame,
                objects=[context],
            )

    def _references_of(self, handle: Handle) -> list[Evidence]:
        references = self._inventory.references.get(handle)
        return references.explain(handle) if references else []

    def _failure_under(self, root: Handle) -> Record | None:
        """Return the command that SYCL could not submit, if it has a buffer that is left."""
        buffers = (each for each in (root, *self._kept_by[root]) if isinstance(each, Buffer))
        failures = (self._inventory.uses[buffer].refused for buffer in buffers)
        return next(filter(None, failures), None) if self._under_sycl else None

    def _holder_of(self, handle: Handle) -> Iterator[str]:
        if self._under_sycl and handle.kind in _SYCL_TYPES:
            yield (
                f"SYCL holds it for a {_SYCL_TYPES[handle.kind]}, which the program never "
                "destroyed or the runtime lost."
            )

    def _kept_alive_by(self, roots: list[Handle]) -> Iterator[str]:
        contexts = dict.fromkeys(each.context for each in roots if each.context in self._explained)
        below = [each for context in contexts for each in self._in_the_driver[context.origin]]
        kept = [each for root in roots for each in self._kept_by[root]]
        for root in roots:
            made_from = root.origin.subject
            if isinstance(made_from, Handle) and not (made_from.held or made_from.destroyed):
                # Only some adapters' events keep their queue.
                is_kept = made_from in self._with_lists or isinstance(made_from, Program | Buffer)
                kept += [made_from] * (is_kept and made_from is not root.context)
        for context in contexts:
            left = self._in_the_driver[context.origin]
            if context.held or any(isinstance(each, ZeContext) for each in left):
                kept += context, *self._cached[context]
        if kept:
            yield f"{_keep(roots)} alive: {listing(kept)}."
        if below:
            yield f"Still alive in the driver: {listing(below)}."


def _keep(roots: list[Handle] | list[Pointer]) -> str:
    return "It keeps" if len(roots) == 1 else "They keep"


def _why_it_stays(failure: Record) -> Iterator[Evidence]:
    error = failure.error
    result = f" with {error.result.name}" if isinstance(error, UrError) else ""
    sentence = f"It was for {failure.call.located}, which failed{result}."
    yield Side("failed", failure.call, sentence=sentence)
    yield "The SYCL runtime kept that command, and so its buffers. A valid submission avoids this."
