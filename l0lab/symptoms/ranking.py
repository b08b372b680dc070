"""Which entries fit some evidence, and how well.

An entry fits only if it showed a like symptom. Among those, what else the program did counts by how
few entries do it, and a bug that default settings can meet comes before one that takes more.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from adapter.defects.defect import FIRST
from l0lab.catalogue import entries
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY, Entry
from l0lab.catalogue.observations import Kind, Observation, Symptom, observations
from l0lab.catalogue.risk import Harm, Reach
from l0lab.symptoms.evidence import Evidence

_SYMPTOM = 10
_BY_REACH = {Reach.DEFAULT: 0, Reach.VARIABLE: -1, Reach.DIRECT: -2, Reach.FAILURE: -4}
_UNSHIPPED = -4
_IF_REPORTED = 0.5
"""Someone has met such a bug, where most others were only found by a search."""
_FOR_A_VARIABLE = 4
_IF_ABSENT = {True: 1.5, False: 0.1}
"""The share of its weight that a missing word costs, by whether its source is whole."""
_MARGIN = 12
_OF_EVENTS = ("in:urEvent", "in:urQueueRelease", "in:urQueueFinish")
_LEAST_OF_A_LEAK = 0.3
_OUT_OF_MEMORY = Symptom(Kind.GROWTH, frozenset())
_RARE = 1.5


class Fit(NamedTuple):
    entry: Entry
    score: float
    why: str
    rarest_lack: float
    """The weight of the rarest UR call that its trigger makes, and the program is known not to."""


def rank(evidence: Evidence) -> list[Fit]:
    """Return those that fit, the best first, less any that is far behind."""
    fits = sorted(_fits(evidence), key=lambda fit: (-fit.score, fit.entry.name))
    return [fit for fit in fits if fit.score > fits[0].score - _MARGIN]


def _fits(evidence: Evidence) -> Iterator[Fit]:
    for name, seen in observations().items():
        entry = entries()[name]
        if not _can_have(entry, evidence):
            continue
        likenesses = [_likeness(entry, seen, shown) for shown in evidence.symptoms]
        best = {why: share for share, why in sorted(likenesses) if share}
        if not best:
            continue
        shares = sorted(best.values(), reverse=True)
        score = _SYMPTOM * (shares[0] + sum(shares[1:3]) / 4) + _likelihood(entry, seen, evidence)
        shared, lacks = seen.words & evidence.words, seen.words - evidence.words
        sources = {word.partition(":")[0] for word in evidence.words}
        lacks = frozenset(word for word in lacks if word.partition(":")[0] in sources)
        whole = frozenset(word for word in lacks if evidence.is_whole(word.partition(":")[0]))
        score += sum(map(_weight, shared)) / 2
        score -= sum(_weight(word) * _IF_ABSENT[word in whole] for word in lacks)
        reasons = [*reversed(best)][:2] + _conditions(entry, seen, shared, evidence)
        rarest = max((_weight(word) for word in whole if word.startswith("ur:")), default=0)
        yield Fit(entry, score, " ".join(reasons), rarest)


def _can_have(entry: Entry, evidence: Evidence) -> bool:
    defect = entry.find_defect()
    assert defect is not None
    if evidence.adapter and evidence.adapter not in defect.adapters:
        return False
    if not evidence.releases:
        return defect.shipped is None or defect.shipped.first == FIRST
    if defect.shipped is None:
        return evidence.releases[0] == FIRST
    return any(map(defect.shipped.covers, evidence.releases))


def _likelihood(entry: Entry, seen: Observation, evidence: Evidence) -> float:
    needed, span, releases = seen.variables.items(), entry.span, evidence.releases
    reach = entry.risk.reach if entry.risk else Reach.VARIABLE if needed else Reach.DEFAULT
    score: float = 0 if reach is Reach.FAILURE and _has_a_failure(evidence) else _BY_REACH[reach]
    if span and releases:
        # More people have a later release.
        users = {release: number for number, release in enumerate(releases, 1)}
        score += math.log(sum(users[r] for r in users if span.covers(r)) / sum(users.values())) / 2
    elif releases:
        score += _UNSHIPPED
    score += _IF_REPORTED * (" #" in entry.upstream and not entry.upstream.startswith("not fixed"))
    score += _FOR_A_VARIABLE * len(needed & evidence.variables.items())
    avoided = (each for each in seen.workarounds if each.items() <= evidence.variables.items())
    return score - _FOR_A_VARIABLE * any(avoided)


def _has_a_failure(evidence: Evidence) -> bool:
    return any(word.startswith("failure:") for word in evidence.words)


def _likeness(entry: Entry, seen: Observation, shown: Symptom) -> tuple[float, str]:
    """Return how like the entry's symptoms this one is, where 1 is the same, and in what."""
    if shown == _OUT_OF_MEMORY:
        risk, piles_up = entry.risk, any(own.kind is Kind.GROWTH for own in seen.symptoms)
        # What takes a failure would follow from this one, and not cause it.
        if risk and risk.reach is Reach.FAILURE:
            return 0, ""
        if not piles_up:
            grows = risk is not None and risk.harm is Harm.GROWTH
            return 0.2 * grows, "It leaks, which uses memory up in a long run."
    found = [_compared(own, shown) for own in seen.symptoms]
    frees = entry.cases[0].on_intel == SYMPTOMS_OF_FREED_MEMORY or "HEAP" in str(
        entry.cases[0].draws
    )
    is_of_events = any(mark == "heap" or mark.startswith(_OF_EVENTS) for mark in shown.marks)
    if frees and shown.kind is Kind.CRASH and is_of_events:
        share = 0.5 if "heap" in shown.marks else 0.3
        found.append((share, "It uses freed memory, which can crash in many places."))
    return max(found, default=(0, ""))


def _compared(own: Symptom, shown: Symptom) -> tuple[float, str]:
    common = own.marks & shown.marks
    kinds = (Kind.HANG, Kind.CRASH) if shown.kind is Kind.STOP else (shown.kind,)
    if own.kind not in kinds:
        return 0, ""
    match own.kind:
        case Kind.ABORT:
            is_same = min(shown.marks).startswith(min(own.marks))
            return 1.5 * is_same, "It aborts with the same words."
        case Kind.LEAK:
            return _compared_leaks(own, shown)
        case Kind.GROWTH:
            share = 0.6 * len(common) / len(own.marks | shown.marks) if shown.marks else 0.3
            return (
                share,
                f"It makes {' and '.join(f'{each}s' for each in sorted(own.marks))} pile up.",
            )
        case Kind.ERROR | Kind.FINDING:
            return _compared_names(own, shown)
    return _compared_places(own, shown)


def _compared_names(own: Symptom, shown: Symptom) -> tuple[float, str]:
    """An error has its code among its marks, and a finding its rule."""
    (name,) = (each for each in own.marks if ":" not in each)
    ours, theirs = own.of("in"), shown.of("in")
    if "UNKNOWN" in shown.marks and ours & theirs and name != "UNKNOWN":
        return 0.5, f"It makes {min(ours)} fail, with a code that older releases lack."
    share = 0.4 + 0.6 * len(own.marks & shown.marks) / len(own.marks | shown.marks)
    if ours and theirs and ours != theirs:
        share *= 0.5 * (own.kind is Kind.FINDING)
    return share * (name in shown.marks), f"It ends in {name} too."


def _compared_leaks(own: Symptom, shown: Symptom) -> tuple[float, str]:
    ours, theirs = own.of("leaked"), shown.of("leaked")
    if not ours & theirs or ("context" in theirs) != ("context" in ours):
        return 0, ""
    share = len(ours & theirs) / len(theirs | (ours & shown.of("balanced")))
    share *= share >= _LEAST_OF_A_LEAK
    return share, f"It leaks {' and '.join(f'{each}s' for each in sorted(ours & theirs))} too."


def _compared_places(own: Symptom, shown: Symptom) -> tuple[float, str]:
    """A wait that cannot end shows wherever the program waits. Other faults have their place."""
    function, frames = own.of("in") & shown.of("in"), own.of("at") & shown.of("at")
    verb, manner = "hangs" if own.kind is Kind.HANG else "crashes", own.marks & shown.marks
    waits_alike = bool(manner & {"device", "poll", "lock"})
    if not (function or frames or waits_alike) or (shown.kind is Kind.HANG and not waits_alike):
        return 0, ""
    if own.kind is Kind.CRASH and own.of("at") and shown.of("at") and not frames:
        return 0.3, f"It crashes under {min(function)} too, though in another function."
    appends = own.of("after") | shown.of("after")
    tail = len(own.of("after") & shown.of("after")) / len(appends) if shown.of("after") else 0
    share = (
        0.4
        + 0.3 * bool(function)
        + 0.3 * bool(frames) * (own.kind is Kind.CRASH or not waits_alike)
    )
    share += 0.4 * tail + 0.1 * bool(frames) + 0.1 * ("unsubmitted" in manner)
    place = " under ".join(min(each) for each in (frames, function) if each) or "a wait"
    return share, f"It {verb} in {place} too{', after the same appends' * (tail > 0.6)}."


def _conditions(
    entry: Entry, seen: Observation, shared: frozenset[str], evidence: Evidence
) -> list[str]:
    rare = sorted(
        (word for word in shared if _weight(word) > _RARE), key=lambda w: (-_weight(w), w)
    )
    things = [*dict.fromkeys(word.partition(":")[2] for word in rare)][:3]
    reasons = [f"Its trigger also has {', '.join(things)}."] * bool(things)
    if entry.risk and entry.risk.reach is Reach.FAILURE and not _has_a_failure(evidence):
        reasons.append("It takes a driver call that fails, which is not shown.")
    for name, value in seen.variables.items():
        is_set = evidence.variables.get(name) == value
        reasons.append(f"It takes {name}={value}, which {'is set' if is_set else 'is not shown'}.")
    return reasons


@cache
def _weights() -> dict[str, float]:
    counts = Counter(word for each in observations().values() for word in each.words)
    return {word: math.log(len(observations()) / count) for word, count in counts.items()}


def _weight(word: str) -> float:
    return _weights()[word]
