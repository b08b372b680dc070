"""What a study comes to, in sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from l0lab.bench.pooling.plan import UPSTREAM, own_strategy
from l0lab.bench.pooling.ranking import Loss, Standing, losses
from l0lab.bench.pooling.results import OWN_WORK, Result
from l0lab.bench.pooling.stock import HOLDERS
from l0lab.bench.pooling.study import Study
from l0lab.bench.pooling.sweep import PROFILE
from l0lab.bench.pooling.tables import label
from l0sim import plural

_LEAST_SHARE = 0.05


def answer(study: Study, standings: Sequence[Standing]) -> list[str]:
    """Return the few lines that a reader needs about one adapter."""
    adapter, safe = standings[0].adapter, [each for each in standings if each.rank]
    own = study.row(adapter, own_strategy(adapter))
    lines = [*_choice(study, safe), _host_time(safe, own), _holders(own)] if safe else []
    lines += [f"{s.strategy} is unsafe: {s.disqualified}" for s in standings if s.disqualified]
    lines += [
        f"{s.strategy} is ranked, but fails as a queue ends: {s.caveat}" for s in safe if s.caveat
    ]
    return [*filter(None, lines), *_doubts(study, adapter)]


def _choice(study: Study, safe: Sequence[Standing]) -> Iterator[str]:
    own = own_strategy(safe[0].adapter)
    unbeaten = [each.strategy for each in safe if each.unbeaten]
    yield f"Nothing beats {_listing(unbeaten or [safe[0].strategy])} on both time and memory."
    if len(fastest := [each.strategy for each in safe if each.rank[PROFILE.name] == 1]) > 1:
        tied = "All the safe strategies" if len(fastest) == len(safe) else _listing(fastest)
        yield f"{tied} tie for the least host time."
    if reference := next((each for each in safe if each.strategy == own), None):
        faster = [_margin(each) for each in safe if own in each.always_beats]
        slower = [_margin(each) for each in safe if each.strategy in reference.always_beats]
        costs = "At every cost tried" if study.plan.choices.sweep else "At the profile's costs"
        line = f"{costs}, {_listing(faster or ['no strategy'])} "
        line += f"{'are' if len(faster) > 1 else 'is'} faster than {own}"
        verb = "are" if len(slower) > 1 else "is"
        yield f"{line}, and {_listing(slower)} {verb} slower." if slower else f"{line}."


def _margin(standing: Standing) -> str:
    shares = [abs(time - 1) for time in standing.relative_time.values()]
    low, high = f"{min(shares):.1%}", f"{max(shares):.1%}"
    return f"{standing.strategy} (by {low if low == high else f'{low[:-1]} to {high}'})"


def _host_time(safe: Sequence[Standing], own: Sequence[Result]) -> str:
    times = [each.relative_end_to_end or 1 for each in safe]
    idle = mean(r.device_idle_ns / max(r.end_to_end_ns, 1) for r in own)
    shares: defaultdict[str, float] = defaultdict(float)
    for result in own:
        for cause, ns in result.host_ns_by_cause.items():
            shares[cause] += ns / max(result.host_ns_per_command, 1) / len(own)
    largest = sorted(shares.items(), key=lambda each: -each[1])
    locks = [each for each in largest if each[0] != OWN_WORK and not each[0].startswith("ze")]
    shown = dict(largest[:2] + [lock for lock in locks[:1] if lock[1] >= _LEAST_SHARE])
    causes = _listing([f"{cause} ({share:.0%})" for cause, share in shown.items()] or ["nothing"])
    return (
        f"End to end, the slowest takes {max(times) / min(times) - 1:.1%} longer than the fastest. "
        f"Under {own[0].strategy} the device is idle {idle:.0%} of the time, and most host time "
        f"goes to {causes}."
    )


def _holders(own: Sequence[Result]) -> str:
    held: Counter[str] = Counter()
    for result in own:
        held.update(result.held_at_peak)
    if not held.total():
        return ""
    parts = [f"{count:,} with {HOLDERS[holder]}" for holder, count in held.most_common() if count]
    peaks = f"{own[0].strategy} peaks at {plural(held.total(), 'event')}"
    return f"{peaks}{' in all' * (len(own) > 1)}: {_listing(parts)}."


def _doubts(study: Study, adapter: str) -> Iterator[str]:
    names = study.plan.workloads_on[adapter]
    if cold := [name for name in names if not study.warms_up(adapter, name)]:
        yield (
            f"{_listing(cold)} never warm{'s' * (len(cold) == 1)} up, so the time that is ranked "
            "there is the whole run's, with set-up and teardown."
        )
    if fixed := [name for name in study.plan.unscaled if name in names]:
        yield f"--scale did not make {_listing(fixed)} longer."
    if probes := [probe for on, probe in study.unsearched if on == adapter]:
        yield f"Races were not looked for in {_listing(probes)}, which fail on the adapter itself."
    inherited = {name: rules for (on, name), rules in study.inherited.items() if on == adapter}
    if inherited:
        rules = sorted({rule for rules in inherited.values() for rule in rules})
        yield (
            f"The {'program' if adapter in UPSTREAM else 'release or the program'} itself breaks "
            f"{_listing(rules)}, in {_listing(inherited)}. That counts against no strategy."
        )


def upsets(study: Study, standings: Sequence[Standing]) -> Iterator[str]:
    """Say which rankings the sweep overturns."""
    own = own_strategy(standings[0].adapter)
    for point in study.plan.choices.points[1:]:
        first = [each for each in standings if each.rank.get(point.name) == 1]
        if first and all(each.rank[PROFILE.name] > 1 for each in first):
            yield f"At {point.name}, the lead goes to {_listing(s.strategy for s in first)}."
        if fallen := [s.strategy for s in standings if own in s.overtaken_by.get(point.name, ())]:
            yield f"At {point.name}, {own} overtakes {_listing(fallen)}."


def build_remarks(study: Study) -> Iterator[str]:
    for build in study.plan.builds:
        for result in study.row(build, own_strategy(build)):
            if rules := study.inherited.get((build, result.workload)):
                yield f"In {result.workload}, {build} breaks {_listing(rules)}."
            if result.errors:
                yield f"{result.workload} was cut short on {build}: {result.errors[-1]}"


def loss_heading(strategy: str) -> str:
    return f"Where {strategy} loses to {' or '.join(UPSTREAM.values())}"


def loss_lines(study: Study, strategy: str) -> list[str]:
    """Say where `strategy` loses: in full at the profile's costs, and then what the sweep adds."""
    lines, told = [], set()
    further: defaultdict[tuple[str, str, str, str], list[str]] = defaultdict(list)
    for loss in losses(study, strategy):
        place = loss.adapter, loss.workload, loss.rival, loss.figure
        rival = label(study, loss.adapter, loss.rival)
        if loss.costs == PROFILE.name:
            told.add(place)
            lines.append(f"{loss.adapter} {loss.workload}: {_gap(loss)} for {rival}.")
        elif place not in told:
            how = "holds more than" if loss.figure == "peak_events" else "is slower than"
            further[loss.costs, loss.adapter, how, rival].append(loss.workload)
    for (costs, adapter, how, rival), workloads in further.items():
        lines.append(f"At {costs}, on {adapter}, it also {how} {rival} in {_listing(workloads)}.")
    if not any(r.strategy == strategy and not r.errors for r in study.results):
        return ["It was not compared, as each of its runs drew an error."]
    return lines or ["Nowhere: it is as fast as both, and holds no more events than either."]


def _gap(loss: Loss) -> str:
    unit = "events" if loss.figure == "peak_events" else "ns a command"
    return f"{loss.value:,.0f} {unit}, against {loss.rivals_value:,.0f}"


def _listing(names: Iterable[str]) -> str:
    *first, last = names
    return " and ".join(filter(None, [", ".join(first), last]))
