"""A study as data, and as the tables and sentences that the terminal and the page share."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import asdict, fields_dict

from adapter.pooling.registry import STRATEGIES
from l0lab.bench.pooling.cases import BUILT_IN, Result
from l0lab.bench.pooling.ranking import TIE, Loss, Standing, losses, rank
from l0lab.bench.pooling.study import UPSTREAM, Study, own_strategy
from l0lab.bench.pooling.sweep import PROFILE
from l0lab.reports.text import plural
from l0lab.results.run import FORMAT

Table = list[list[str]]
"""A row of headings, then the rows. The first column is text and the rest are figures."""

BUILDS_KEY = (
    "A build keeps its own cache, so nothing is ranked. A time is simulated, per command, and "
    "counts the driver's calls and a fixed cost for each UR call, but not the build's own C++."
)
_NOT_IN_CSV = "ze_calls", "ran_to_its_end"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def challengers(study: Study) -> list[str]:
    """Return the strategies whose losses to upstream's are listed."""
    names = next(map(study.plan.strategies_on, study.ranked), [])
    return [name for name in names if name == "adaptive" or name not in STRATEGIES]


def as_data(study: Study) -> dict[str, Any]:
    rows = [
        asdict(result) | {"disqualified": (result.adapter, result.strategy) in study.faults}
        for result in study.results
    ]
    return {
        "format": FORMAT,
        "device": study.plan.device_name,
        "env": dict(study.plan.env),
        "scale": study.plan.scale,
        "results": [row for row in rows if row["costs"] == PROFILE.name],
        "sweep": [row for row in rows if row["costs"] != PROFILE.name],
        "ranking": [asdict(each) for adapter in study.ranked for each in rank(study, adapter)],
        "losses": [asdict(loss) for name in challengers(study) for loss in losses(study, name)],
        "inherited": [
            {"adapter": adapter, "workload": workload, "rules": rules}
            for (adapter, workload), rules in study.inherited.items()
        ],
    }


def as_csv(study: Study) -> str:
    data, text = as_data(study), io.StringIO()
    columns = [
        "format",
        *(key for key in fields_dict(Result) if key not in _NOT_IN_CSV),
        "disqualified",
    ]
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in data["results"] + data["sweep"]:
        row |= {"format": FORMAT, "errors": "; ".join(row["errors"])}
        writer.writerow(_inert(row[column]) for column in columns)
    return text.getvalue()


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running a file's name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def ranking_table(study: Study, standings: Sequence[Standing]) -> Table:
    points = [point.name for point in study.plan.points]
    places = [each.rank.get(PROFILE.name) for each in standings]
    rows = [["strategy", "rank", *points, "peak events"]]
    for each, place in zip(standings, places, strict=True):
        shown = "unsafe" if place is None else f"{'=' * (places.count(place) > 1)}{place}"
        times = ["-" if place is None else f"{each.relative_time[p]:.3f}" for p in points]
        rows.append([each.strategy, shown, *times, f"{each.peak_events:,}"])
    return rows


def ranking_key(study: Study) -> str:
    sweep = " Each later column changes one uncertain cost." * study.plan.sweep
    return (
        "A time is the simulated host time per command, as a geometric mean over the workloads; "
        "less is better. The rank goes by the profile column, which has the device's own costs, "
        f"and = marks a tie within {TIE:.1%}.{sweep} Peak events are summed over the workloads."
    )


def ranking_caption(standings: Sequence[Standing]) -> str:
    own, needed = own_strategy(standings[0].adapter), max(each.peak_needed for each in standings)
    return f"Times are relative to {own}. The workloads need {plural(needed, 'event')}."


def workload_table(study: Study, adapter: str, workload: str) -> Table:
    results = (study.get(adapter, workload, name) for name in study.plan.strategies_on(adapter))
    return _figures("strategy", {label(study, adapter, r.strategy): r for r in results if r})


def build_table(study: Study, build: str) -> Table:
    results = study.row(build, own_strategy(build))
    return _figures("workload", {r.workload + " (cut short)" * bool(r.errors): r for r in results})


def build_remarks(study: Study, build: str) -> list[str]:
    own = {name: rules for (on, name), rules in study.inherited.items() if on == build}
    cut_short = (r for r in study.row(build, own_strategy(build)) if r.errors)
    return [f"In {name}, it breaks {_listing(rules)}." for name, rules in own.items()] + [
        f"{result.workload} was cut short: {result.errors[-1]}" for result in cut_short
    ]


def _figures(heading: str, results: Mapping[str, Result]) -> Table:
    rows = [[heading, "mean ns", "p50", "p99", "cold", "lock wait", "calls", "hits"]]
    rows[0] += ["events/need", "pools/need"]
    for name, r in results.items():
        times = r.host_ns_per_command, r.host_ns_p50, r.host_ns_p99, r.cold_ns_per_command
        rows.append(
            [
                name,
                *(f"{ns:,.0f}" for ns in (*times, r.lock_wait_ns_per_command)),
                f"{r.driver_calls_per_command:.2f}",
                "-" if r.hit_rate is None else f"{r.hit_rate:.0%}",
                f"{r.peak_events:,}/{r.peak_needed:,}",
                # A build does not tell which pool an event of the program's is in.
                f"{r.peak_pools:,}/" + ("-" if r.strategy == BUILT_IN else f"{r.pools_needed:,}"),
            ]
        )
    return rows


def label(study: Study, adapter: str, strategy: str) -> str:
    return strategy + " (unsafe)" * ((adapter, strategy) in study.faults)


def verdicts(study: Study, standings: Sequence[Standing]) -> list[str]:
    """Say who is disqualified, and which rankings survive the sweep."""
    lines = [f"{s.strategy} is disqualified: {s.disqualified}" for s in standings if s.disqualified]
    adapter = standings[0].adapter
    inherited = {name: rules for (on, name), rules in study.inherited.items() if on == adapter}
    if inherited:
        rules = sorted({rule for rules in inherited.values() for rule in rules})
        lines.append(
            f"The release itself breaks {_listing(rules)}, in {_listing(list(inherited))}. "
            "Those findings count against no strategy."
        )
    own = own_strategy(adapter)
    if not study.plan.sweep or (adapter, own) in study.faults:
        return lines
    winners = [each.strategy for each in standings if own in each.always_beats]
    beat = "beats" if len(winners) <= 1 else "beat"
    lines.append(f"{_listing(winners or ['No strategy'])} {beat} {own} in every column.")
    for point in study.plan.points[1:]:
        first = [each for each in standings if each.rank.get(point.name) == 1]
        if all(each.rank[PROFILE.name] > 1 for each in first):
            lines.append(
                f"At {point.name}, the lead goes to {_listing([s.strategy for s in first])}."
            )
        if fallen := [s.strategy for s in standings if own in s.overtaken_by.get(point.name, ())]:
            lines.append(f"At {point.name}, {own} overtakes {_listing(fallen)}.")
    return lines


def loss_heading(strategy: str) -> str:
    return f"Where {strategy} loses to {' or '.join(UPSTREAM.values())}"


def loss_lines(study: Study, strategy: str) -> list[str]:
    """Say where `strategy` loses: in full at the profile's costs, and then what the sweep adds."""
    found = losses(study, strategy)
    lines, told = [], set()
    further: defaultdict[tuple[str, str, str, str], list[str]] = defaultdict(list)
    for loss in found:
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


def _listing(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
