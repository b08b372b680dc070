"""The figures of one run."""

import math
from collections.abc import Sequence

from attrs import frozen

from l0lab.bench.pooling.meter import Cost, Meter
from l0lab.bench.pooling.workloads.lanes import PERIODS
from l0lab.reports.text import events_created
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run

OWN_WORK = "the adapter's own work"
_FEWEST_WARM_COMMANDS = 8
_LATE_DEMAND = 0.05
"""A warm run needs a further event for at most this share of its commands."""


@frozen(kw_only=True)
class Result:
    """The fields are the keys of the report. Figures per command leave out the warm-up."""

    adapter: str
    workload: str
    strategy: str
    costs: str
    device: str
    commands: int
    threads: int
    warms_up: bool
    """False if its demand for events still rises after the first quarter. Its total is ranked."""
    host_ns_per_command: float
    """The mean time inside UR's calls on queues and events, less the time asleep on the device."""
    host_ns_low: float | None = None
    """The least mean over jittered durations, if it has threads."""
    host_ns_high: float | None = None
    """The greatest such mean."""
    host_ns_p50: float
    """The median command."""
    host_ns_p99: float
    """The 99th percentile."""
    slowest_enqueue_ns: float
    """The longest call that enqueued a command."""
    cold_ns_per_command: float
    """The mean with the warm-up."""
    total_ns_per_command: float
    """The mean with the warm-up and the teardown."""
    lock_wait_ns_per_command: float
    """The part of the mean spent waiting for a lock, the driver's too."""
    host_ns_by_cause: dict[str, float]
    """The mean by driver function, lock and atomic."""
    end_to_end_ns: int
    """The whole run."""
    device_idle_ns: int
    """The part of it in which no engine has work."""
    driver_calls_per_command: float
    """The mean number of driver calls."""
    hit_rate: float | None
    """The share of signalled events that had been used before."""
    events_created: int
    """Driver events, over the whole run."""
    peak_events: int
    """The most driver events alive."""
    peak_needed: int
    """The most distinct events that the program held at once."""
    held_at_peak: dict[str, int]
    """Who had them: `program`, `strategy`, `in_flight`, `awaiting_cleanup` or `reserved`."""
    peak_pools: int
    """The most pools alive."""
    pools_needed: int
    """The fewest that the held events would fit in."""
    peak_pool_bytes: int
    """What those alive took."""
    peak_mappings: int
    """The host's mappings of them."""
    errors: list[str]
    programs_rules: list[str]
    """Those that the run broke by the program's fault, if it ran to its end."""
    ze_calls: dict[str, int]
    """Counts by real function name."""
    ran_to_its_end: bool = True


def result_of(
    run: Run, meter: Meter, *, adapter: str, workload: str, strategy: str, costs: str
) -> Result:
    commands, stock = meter.commands, meter.stock
    warm = commands[len(commands) // PERIODS :]
    mean, times = _mean(warm), sorted(command.host_ns for command in warm) or [0.0]
    cold_ns = sum(command.host_ns for command in commands)
    ran_to_its_end = meter.ran_to_its_end
    programs = {each.rule for each in run.errors if each.blame == "program" and ran_to_its_end}
    return Result(
        adapter=adapter,
        workload=workload,
        strategy=strategy,
        costs=costs,
        device=run.device,
        commands=len(commands),
        threads=meter.threads,
        warms_up=_warms_up(commands, warm, stock.peak_demand),
        host_ns_per_command=round(mean.host_ns, 1),
        host_ns_p50=_percentile(times, 50),
        host_ns_p99=_percentile(times, 99),
        slowest_enqueue_ns=max((command.enqueue_ns for command in warm), default=0),
        cold_ns_per_command=round(cold_ns / max(len(commands), 1), 1),
        total_ns_per_command=round((cold_ns + meter.teardown_ns) / max(len(commands), 1), 1),
        lock_wait_ns_per_command=round(mean.lock_wait_ns, 1),
        host_ns_by_cause=_causes(mean),
        end_to_end_ns=run.simulated_ns,
        device_idle_ns=run.simulated_ns - meter.busy.ns,
        driver_calls_per_command=round(mean.driver_calls, 2),
        hit_rate=round(mean.hits / mean.signals, 3) if mean.signals else None,
        events_created=events_created(run),
        peak_events=run.peak_live.get("event", 0),
        peak_needed=stock.peak_needed,
        held_at_peak=stock.held_at_peak if stock.sees_a_strategy else {},
        peak_pools=run.peak_live.get("event_pool", 0),
        pools_needed=stock.pools_needed,
        peak_pool_bytes=stock.peak_pool_bytes,
        # The driver gives each pool an allocation of its own, and maps that for the host.
        peak_mappings=run.peak_live.get("event_pool", 0),
        errors=list(map(_line, run.errors)),
        programs_rules=sorted(programs),
        ze_calls=run.ze_calls,
        ran_to_its_end=ran_to_its_end,
    )


def rule_of(error: str) -> str:
    return error.partition(":")[0]


def _line(error: ReportedFinding) -> str:
    is_the_strategys = error.rule.startswith("POOL-")
    return f"{error.rule}: {error.message}" + f", at {error.source}" * is_the_strategys


def _warms_up(commands: Sequence[Cost], warm: Sequence[Cost], peak_demand: int) -> bool:
    early = max((each.demand for each in commands[: len(commands) - len(warm)]), default=0)
    return len(warm) >= _FEWEST_WARM_COMMANDS and peak_demand - early <= _LATE_DEMAND * len(warm)


def _causes(mean: Cost) -> dict[str, float]:
    causes = mean.causes | {OWN_WORK: mean.host_ns - sum(mean.causes.values())}
    largest_first = sorted(causes.items(), key=lambda cause: -cause[1])
    return {cause: round(ns, 1) for cause, ns in largest_first if round(ns, 1)}


def _mean(commands: Sequence[Cost]) -> Cost:
    mean = Cost()
    for command in commands:
        mean.add(command, 1 / len(commands))
    return mean


def _percentile(ordered: Sequence[float], percent: int) -> float:
    return round(ordered[math.ceil(len(ordered) * percent / 100) - 1], 1)
