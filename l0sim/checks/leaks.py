"""Driver objects that are still alive at the end, as one finding for each root.

An object keeps alive what it was made from, as that cannot be destroyed before it. An adapter's
own references are out of sight. So what it leaves of one context, or of one queue, is one leak.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import Protocol

from l0sim.checks import rules
from l0sim.core.calls import Call
from l0sim.core.findings import Evidence, Findings, Side
from l0sim.core.places import LogLine
from l0sim.device.objects import CommandList, CommandQueue, Context, Event, Fence, Handle
from l0sim.device.registry import Registry

_MAX_NAMED = 2
_MAX_MAKERS = 8
_UNTOLD = "Which reference of the adapter's was never given back cannot be told from outside."


class OfAKind(Protocol):
    @property
    def kind(self) -> str: ...


def listing(things: Iterable[OfAKind]) -> str:
    """Return their names, or only a count where there are many of a kind."""
    by_kind: defaultdict[str, dict[OfAKind, None]] = defaultdict(dict)
    for thing in things:
        by_kind[thing.kind][thing] = None
    return ", ".join(
        ", ".join(map(str, alike))
        if len(alike) <= _MAX_NAMED
        else f"{len(alike):,} {kind.replace('_', ' ')}s"
        for kind, alike in by_kind.items()
    )


def line_of(origin: Call) -> Hashable:
    """Return what leaks have in common if they are repeats. A log does not show lines."""
    line = None if isinstance(origin.where, LogLine) else str(origin.location)
    return origin.function, origin.test, line


def report_leaks(
    registry: Registry, findings: Findings, told: Collection[Call], judges: Callable[[Call], bool]
) -> None:
    """Report the live objects, but none that a call in `told` made, or whose context it made."""
    left = {
        handle: parent
        for handles in registry.live.values()
        for handle, parent in handles.items()
        if handle.context.origin not in told and handle.origin not in told and judges(handle.origin)
    }
    heads = _heads_of_adapters_groups([each for each in left if not _is_the_programs(each)])
    with_head: defaultdict[Handle, list[Handle]] = defaultdict(list)
    for handle, head in heads.items():
        with_head[head] += [handle] * (handle is not head)
    kept_by = {handle: [*_ancestors(handle, left)] for handle in left}
    kept = {parent for parents in kept_by.values() for parent in parents}
    repeats: defaultdict[Hashable, list[Handle]] = defaultdict(list)
    for handle in left:
        if heads.get(handle) is handle or not (handle in heads or handle in kept):
            repeats[handle.kind, line_of(handle.origin)].append(handle)
    for cause, roots in repeats.items():
        company = [each for root in roots for each in with_head[root]]
        shown = {*roots, *company}
        parents = [
            parent for each in (*roots, *company) for parent in kept_by[each] if parent not in shown
        ]
        evidence = [*_explain(len(roots), parents, company)]
        for root in roots:
            findings.add(
                rules.LEAK,
                root.origin,
                f"{root}, made by {root.origin}, was never destroyed",
                *evidence,
                cause=cause,
                objects=[root],
                within=root.made_within,
            )


def _is_the_programs(handle: Handle) -> bool:
    return handle.origin.is_the_programs_own


def _ancestors(handle: Handle, left: dict[Handle, Handle | None]) -> Iterator[Handle]:
    parents = dict.fromkeys((left[handle], handle.context))
    return (parent for parent in parents if parent and parent is not handle and parent in left)


def _heads_of_adapters_groups(left: list[Handle]) -> dict[Handle, Handle]:
    """Return the object that stands for each of those that are in a group."""
    contexts = {each for each in left if isinstance(each, Context)}
    lists: dict[Hashable, Handle] = {}
    for handle in left:
        if isinstance(handle, CommandList | CommandQueue) and handle.origin.subject is not None:
            lists.setdefault(_made_for(handle), handle)
    heads: dict[Handle, Handle] = {}
    for handle in left:
        if handle.context in contexts:
            heads[handle] = handle.context
        elif isinstance(handle, CommandList | CommandQueue | Event | Fence):
            owner = handle.queue if isinstance(handle, Fence) else handle
            if head := lists.get(_made_for(owner)):
                heads[handle] = head
    return heads


def _made_for(handle: Handle) -> Hashable:
    return handle.context, str(handle.origin.subject)


def _explain(roots: int, parents: list[Handle], company: list[Handle]) -> Iterator[Evidence]:
    if company:
        yield f"Left with {'it' if roots == 1 else 'them'}: {listing(company)}."
        by_maker: defaultdict[Hashable, list[Handle]] = defaultdict(list)
        for handle in company:
            by_maker[line_of(handle.origin)].append(handle)
        for made in list(by_maker.values())[:_MAX_MAKERS]:
            first = made[0]
            sentence = f"  {listing(made)}: made by {first.origin.located}"
            yield Side("made", first.origin, sentence=sentence, within=first.made_within)
        yield _UNTOLD
    if parents:
        yield f"{'It keeps' if roots == 1 else 'They keep'} alive: {listing(parents)}."
