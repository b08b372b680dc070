"""The table that `UR_L0_LEAKS_DEBUG=1` prints at exit."""

import re
from collections.abc import Mapping

from l0lab.catalogue.observations import Kind
from l0lab.symptoms.evidence import MANY_POOLS, Evidence
from l0sim import plural

ROWS = {
    "context": (("zeContextCreate",), ("zeContextDestroy",)),
    "command queue": (("zeCommandQueueCreate",), ("zeCommandQueueDestroy",)),
    "module": (("zeModuleCreate",), ("zeModuleDestroy",)),
    "kernel": (("zeKernelCreate",), ("zeKernelDestroy",)),
    "event pool": (("zeEventPoolCreate",), ("zeEventPoolDestroy",)),
    "command list": (
        ("zeCommandListCreateImmediate", "zeCommandListCreate"),
        ("zeCommandListDestroy",),
    ),
    "event": (
        ("zeEventCreate", "zexCounterBasedEventCreate2", "zeEventCounterBasedCreate"),
        ("zeEventDestroy",),
    ),
    "fence": (("zeFenceCreate",), ("zeFenceDestroy",)),
    "image": (("zeImageCreate", "zeImageViewCreateExt"), ("zeImageDestroy",)),
    "sampler": (("zeSamplerCreate",), ("zeSamplerDestroy",)),
    "allocation": (
        ("zeMemAllocDevice", "zeMemAllocHost", "zeMemAllocShared"),
        ("zeMemFree", "zeMemFreeExt"),
    ),
}
"""The functions that make each kind of object, and those that destroy it."""
_FUNCTIONS = {function for row in ROWS.values() for functions in row for function in functions}
_OF_ANY = "context", "module", "kernel", "allocation"
_COUNT = re.compile(r"\b(zex?[A-Z]\w{1,40})[^\S\n]{1,40}=[^\S\n]{1,40}(\d{1,18})\b")
_EVENTS_IN_A_POOL = 256
_MANY_EVENTS = {False: 16, True: 512}
"""By whether they are v2's, which makes 64 at a time for each queue."""
_MAX_TABLES = 8


def read_leak_tables(text: str, evidence: Evidence) -> None:
    tables: list[dict[str, int]] = [{}]
    for function, count in _COUNT.findall(text):
        if function in _FUNCTIONS:
            tables += [{}] * (function in tables[-1])
            tables[-1][function] = int(count)
    whole = [each for each in tables if _balances(each)]
    # Of the tables of many processes, those that leak matter.
    chosen = [each for each in whole if any(_balances(each).values())] or whole[-1:]
    for table in [*{tuple(_balances(each).items()): each for each in chosen}.values()][
        :_MAX_TABLES
    ]:
        judge_counts(table, evidence)


def judge_counts(table: Mapping[str, int], evidence: Evidence) -> None:
    balances = _balances(table)
    # Every program makes a context and allocates, and what it destroys is the symptom itself.
    makers = (name for kind, (names, _) in ROWS.items() if kind not in _OF_ANY for name in names)
    evidence.words |= {f"table:{name}" for name in makers if table.get(name)}
    evidence.words |= {"table:any"} if "allocation" in balances else set()
    if "event" in balances and "zexCounterBasedEventCreate2" not in table:
        evidence.words.add("table:the form of older releases")
    events, pools = _made(table, "event"), _made(table, "event pool")
    if pools > -(-events // _EVENTS_IN_A_POOL) > 0 and pools < MANY_POOLS:
        evidence.words.add("table:several kinds of event")
    leaked = {kind: count for kind, count in balances.items() if count > 0}
    remarks = evidence.remarks
    if leaked:
        counts = (
            f"{count:,} of {plural(_made(table, kind), kind)}" for kind, count in leaked.items()
        )
        remarks.append(
            f"The leak table has objects that were never destroyed: {', '.join(counts)}."
        )
        shown = (f"balanced:{kind}" for kind in balances if kind not in leaked)
        evidence.show(Kind.LEAK, *(f"leaked:{kind}" for kind in leaked), *shown)
    if "context" in leaked:
        remarks.append(
            "The context itself is among them, and its caches go only with it. So either one "
            "object that was never released holds it, or the table was printed before the SYCL "
            "runtime let go of its default context, as on Windows."
        )
    if surplus := [kind for kind, count in balances.items() if count < 0]:
        remarks.append(
            f"The leak table destroys more than it makes of: {', '.join(surplus)}. It does not "
            "count what the program made itself and handed over, or what an extension made."
        )
    if not any(balances.values()):
        remarks.append("The leak table balances: each object in it was destroyed by the exit.")
    if len(balances) < len(ROWS) - 2:
        remarks.append(f"The table is cut short: it has {plural(len(balances), 'whole row')}.")
    if not leaked:
        _judge_growth(events, pools, events > table.get("zeEventCreate", 0), evidence)


def _judge_growth(events: int, pools: int, of_v2: bool, evidence: Evidence) -> None:
    piles = ["event"] * (events >= _MANY_EVENTS[of_v2])
    piles += ["event pool"] * (pools >= MANY_POOLS)
    if piles:
        evidence.show(Kind.GROWTH, *piles)
        evidence.remarks.append(
            f"It made {plural(events, 'event')} in {plural(pools, 'pool')}. If the program held "
            "far fewer at a time, they piled up while it ran, which this table calls no leak."
        )


def _made(table: Mapping[str, int], kind: str) -> int:
    return sum(table.get(function, 0) for function in ROWS[kind][0])


def _balances(table: Mapping[str, int]) -> dict[str, int]:
    """Return how many of each kind are left, for the rows that are whole."""
    return {
        kind: _made(table, kind) - sum(table.get(function, 0) for function in destroyers)
        for kind, (makers, destroyers) in ROWS.items()
        if makers[0] in table and destroyers[0] in table
    }
