"""The tables that the terminal, the page and the manual share."""

from collections.abc import Mapping, Sequence

from l0lab.bench.pooling.cases import BUILT_IN
from l0lab.bench.pooling.curves import CurvePoint
from l0lab.bench.pooling.plan import own_strategy
from l0lab.bench.pooling.ranking import TIE, Standing
from l0lab.bench.pooling.results import Result
from l0lab.bench.pooling.stock import HOLDERS
from l0lab.bench.pooling.study import Study
from l0lab.bench.pooling.sweep import PROFILE
from l0sim import format_ns

Table = list[list[str]]
"""A row of headings, then the rows. The first column is text and the rest are figures."""

RANKING_KEY = (
    "All figures are simulated. Host time per command and end-to-end time are geometric means over "
    "the workloads, relative to the adapter's own strategy. The spread is over jittered durations. "
    f"= marks a tie: neither leads by {TIE:.1%} in every such run. Memory is the sum of the "
    "workloads' peaks, and * marks those that nothing beats on both."
)
SWEEP_KEY = "Relative host time, with one uncertain cost changed in each column after the first."
FIGURES_KEY = (
    "Times are host nanoseconds per command. Only the total has the warm-up and the teardown. Need "
    "is the least that would do for the events that the program held at once."
)
CURVES_KEY = "Host time is as ranked, and the total has the warm-up and the teardown too."
BUILDS_KEY = (
    "A build keeps its own cache, and its C++ takes no simulated time. So it is compared by its "
    "peaks of events, pools and mappings, and by its driver calls per command."
)
_MOST_CAUSES = 8


def label(study: Study, adapter: str, strategy: str) -> str:
    return strategy + " (unsafe)" * ((adapter, strategy) in study.faults)


def kib(size: int) -> str:
    return f"{size // 1024:,}"


def ranking_table(standings: Sequence[Standing]) -> Table:
    places = [each.rank.get(PROFILE.name) for each in standings]
    rows = [["strategy", "rank", "host time", "spread", "end to end"]]
    rows[0] += ["events", "pool KiB", "mappings"]
    for each, place in zip(standings, places, strict=True):
        times = ["unsafe", "-", "-", "-"]
        if place is not None:
            low, high = each.spread
            times = [
                f"{'=' * (places.count(place) > 1)}{place}",
                f"{each.relative_time[PROFILE.name]:.3f}",
                "-" if low == high else f"{low:.3f}-{high:.3f}",
                f"{each.relative_end_to_end:.3f}",
            ]
        memory = f"{each.peak_events:,}", kib(each.peak_pool_bytes), f"{each.peak_mappings:,}"
        rows.append([each.strategy + " *" * each.unbeaten, *times, *memory])
    return rows


def sweep_table(standings: Sequence[Standing]) -> Table:
    safe = [each for each in standings if each.relative_time]
    rows = [[s.strategy, *(f"{time:.3f}" for time in s.relative_time.values())] for s in safe]
    return [["strategy", *(safe[0].relative_time if safe else ())], *rows]


def curve_table(points: Sequence[CurvePoint]) -> Table:
    rows = [["strategy", points[0].parameter, "host ns", "spread", "total", "events", "pool KiB"]]
    for each in points:
        rows.append(
            [
                each.series + " (unsafe)" * each.disqualified,
                str(each.value),
                f"{each.host_ns_per_command:,.0f}",
                _spread(each.host_ns_low, each.host_ns_high),
                f"{each.total_ns_per_command:,.0f}",
                f"{each.peak_events:,}",
                kib(each.peak_pool_bytes),
            ]
        )
    return rows


def workload_tables(study: Study, adapter: str, workload: str) -> list[Table]:
    """Return its times, its counts, who holds its events, and what its host time goes to."""
    found = (study.get(adapter, workload, name) for name in study.plan.strategies_on(adapter))
    results = {label(study, adapter, each.strategy): each for each in found if each}
    return [_times(results), _counts(results), _holders(results), *_causes(study, results)]


def builds_table(study: Study) -> Table:
    """Each build stands beside the Python adapters with their own strategies, and those named."""
    plan = study.plan
    named = [name for name, each in plan.strategies.items() if each.is_named]
    rows = [["workload", "adapter", "events", "pools", "pool KiB", "mappings", "calls"]]
    for workload in plan.workloads:
        for adapter in (*plan.builds, *plan.ranked):
            for strategy in dict.fromkeys([own_strategy(adapter), *named]):
                if r := study.get(adapter, workload, strategy):
                    name = adapter if strategy == BUILT_IN else f"{adapter} {strategy}"
                    name += " (cut short)" * bool(r.errors)
                    counts = f"{r.peak_events:,}", f"{r.peak_pools:,}", kib(r.peak_pool_bytes)
                    calls = f"{r.driver_calls_per_command:.2f}"
                    rows.append([workload, name, *counts, f"{r.peak_mappings:,}", calls])
    return rows


def _spread(low: float | None, high: float | None) -> str:
    return "-" if low == high else f"{low:,.0f}-{high:,.0f}"


def _times(results: Mapping[str, Result]) -> Table:
    rows = [["strategy", "mean ns", "spread", "p50", "p99", "slowest", "total", "lock wait"]]
    rows[0] += ["end to end", "idle"]
    for name, r in results.items():
        times = r.host_ns_p50, r.host_ns_p99, r.slowest_enqueue_ns, r.total_ns_per_command
        rows.append(
            [
                name,
                f"{r.host_ns_per_command:,.0f}",
                _spread(r.host_ns_low, r.host_ns_high),
                *(f"{ns:,.0f}" for ns in (*times, r.lock_wait_ns_per_command)),
                format_ns(r.end_to_end_ns),
                f"{r.device_idle_ns / max(r.end_to_end_ns, 1):.0%}",
            ]
        )
    return rows


def _counts(results: Mapping[str, Result]) -> Table:
    rows = [["strategy", "calls", "hits", "events/need", "pools/need", "pool KiB", "mappings"]]
    for name, r in results.items():
        rows.append(
            [
                name,
                f"{r.driver_calls_per_command:.2f}",
                "-" if r.hit_rate is None else f"{r.hit_rate:.0%}",
                f"{r.peak_events:,}/{r.peak_needed:,}",
                f"{r.peak_pools:,}/{r.pools_needed:,}",
                kib(r.peak_pool_bytes),
                f"{r.peak_mappings:,}",
            ]
        )
    return rows


def _holders(results: Mapping[str, Result]) -> Table:
    rows = [["events at the peak", *(holder.replace("_", " ") for holder in HOLDERS)]]
    for name, r in results.items():
        rows.append([name, *(f"{r.held_at_peak.get(holder, 0):,}" for holder in HOLDERS)])
    return rows


def _causes(study: Study, results: Mapping[str, Result]) -> list[Table]:
    """It has a column for the adapter's own strategy, and one for each that was named."""
    shown = {
        name: r.host_ns_by_cause
        for name, r in results.items()
        if r.strategy == own_strategy(r.adapter) or study.plan.strategies[r.strategy].is_named
    }
    causes = dict.fromkeys(cause for each in shown.values() for cause in [*each][:_MOST_CAUSES])
    rows = [[cause, *(f"{each.get(cause, 0):,.0f}" for each in shown.values())] for cause in causes]
    return [[["host ns by cause", *shown], *rows]] * bool(rows)
