"""Run the pooling benchmark, and write docs/reference/pooling-results.md with its plot.

Run it on an idle machine after any change to the costs, the adapters, the strategies or the
workloads. It installs Intel's newest release on first use.

    python benchmarks/pooling.py
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from l0lab.bench.pooling import answer, tables
from l0lab.bench.pooling.curve_plot import curve_plot
from l0lab.bench.pooling.curves import curves
from l0lab.bench.pooling.plan import UPSTREAM, Choices, make_plan, own_strategy
from l0lab.bench.pooling.ranking import rank
from l0lab.bench.pooling.results import Result
from l0lab.bench.pooling.study import Study, run_study
from l0lab.bench.pooling.sweep import PROFILE, SWEEP, Point
from l0lab.bench.pooling.workloads import HALVES
from l0lab.bench.pooling.workloads.recorded import RECORDED
from l0lab.executors import open_executor
from l0lab.reports.files import write_text
from l0lab.reports.pages import Page, markdown
from l0lab.reports.text import wrap

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "2026.2.1"
TUNED = "thread-shards(limit=4)"
"""The fastest on the tuning half, where `--vary` tried `limit`, `size` and `reset_early`."""
SHOWN = "no-cache", "keyed-lifo", "bounded", "adaptive", "lock-free", "freed-pools", "doubling"
GROUPING = {"UR_L0_IMMEDIATE_COMMANDLISTS_BATCH_EVENT_COMPLETIONS": "1"}
MOST_MAPPINGS = 65_530


def study_of(choices: Choices) -> Study:
    with open_executor(2) as executor:
        return run_study(make_plan(choices), executor)


def one(study: Study, adapter: str, strategy: str = "", point: Point = PROFILE) -> Result:
    return study.row(adapter, strategy or own_strategy(adapter), point)[0]


def halves(adapter: str, tuning: Study, held_out: Study) -> str:
    """The ranking is that of the held-out half, with the other half's time beside it."""
    standings = rank(held_out, adapter)
    tuned = {each.strategy: each.relative_time.get(PROFILE.name) for each in rank(tuning, adapter)}
    rows = tables.ranking_table(standings)
    rows[0] += ["sweep", "tuning half"]
    for row, each in zip(rows[1:], standings, strict=True):
        times, time = each.relative_time.values(), tuned[each.strategy]
        row += [f"{min(times):.2f}-{max(times):.2f}", f"{time:.3f}"] if time else ["-", "-"]
    lines = [line for line in answer.answer(held_out, standings) if " peaks at " not in line]
    return "\n".join([markdown(rows), "", *(wrap(line, "- ", "  ") for line in lines)])


def recorded() -> str:
    """Two differences from Intel's adapters are known.

    Its v1 holds more in `sycl-stream`, which is `profiling-events-never-reused`. The model makes
    more calls in `sycl-buffers`, as it sets each buffer argument twice.
    """
    builds = [f"intel:{RELEASE}:{adapter}" for adapter in UPSTREAM]
    adapters = [*builds, *UPSTREAM]
    study = study_of(Choices(adapters=adapters, workloads=[*RECORDED], pools=["lock-free"]))
    rows = [["", *(f"`{name}`" for name in RECORDED)]]
    for adapter, build in zip(UPSTREAM, builds, strict=True):
        for on, strategy in (build, ""), (adapter, ""), (adapter, "lock-free"):
            results = study.row(on, strategy or own_strategy(on))
            name = f"Intel's {adapter}" if on == build else f"{on}, `{results[0].strategy}`"
            cells = (
                f"{r.peak_events:,} / {r.peak_pools} / {r.driver_calls_per_command:.1f}"
                for r in results
            )
            rows.append([name, *cells])
    return markdown(rows)


def effects() -> str:
    """Nothing was fitted to these.

    Upstream's factor of three would take about 1 ms for each pool, where the published means for a
    PVC are 18 and 47 us. The third effect rests on an assumed cost for a poll.
    """
    preset, intel = f"v1@{RELEASE}", f"intel:{RELEASE}:v1"
    pools = ["keyed-lifo", "freed-pools"]
    long = study_of(
        Choices(adapters=[preset, intel], workloads=["no-events"], pools=pools, scale=64)
    )
    dear_pool = next(point for point in SWEEP if point.name.startswith("pool"))
    gains = [
        one(long, preset, "", point).host_ns_per_command
        / one(long, preset, "keyed-lifo", point).host_ns_per_command
        for point in (PROFILE, dear_pool)
    ]
    piling, freeing, real = one(long, preset), one(long, preset, "freed-pools"), one(long, intel)
    floods = [
        one(study_of(Choices(adapters=["v1"], workloads=["flood"], pools=pools, env=env)), "v1")
        for env in ({}, GROUPING)
    ]
    slowest = [f"{each.slowest_enqueue_ns / 1000:.0f} us" for each in floods]
    until = MOST_MAPPINGS * piling.commands / piling.peak_mappings
    return markdown(
        [
            ["Effect", "Upstream's figure", "Simulated", "Run"],
            [
                "A pool for every 256 commands (unified-runtime #1297)",
                "Caching internal events nearly tripled the speed on some systems",
                f"{gains[0]:.2f} times the host time, and {gains[1]:.2f} at {dear_pool.name}",
                f"`no-events` at `--scale 64` on `{preset}`: `keyed-fifo` against `keyed-lifo`",
            ],
            [
                "Pools that are never freed (intel/llvm #21340)",
                "1,584 pools in 120 s, and no mapping left in under 2 hours",
                f"After {piling.commands:,} commands, {piling.peak_mappings} mappings against "
                f"{freeing.peak_mappings}. Intel's v1 has {real.peak_mappings}. Linux's "
                f"{MOST_MAPPINGS:,} would last {until / 1e6:.0f} million commands",
                "The same, against `freed-pools`",
            ],
            [
                "Polling 1,000 events at once (unified-runtime #1298)",
                "Latency spikes, with no figure",
                f"The slowest enqueue takes {slowest[0]} and the median command "
                f"{floods[0].host_ns_p50 / 1000:.1f} us. With groups, the slowest is {slowest[1]}",
                f"`flood` on `v1`, without and with `{next(iter(GROUPING))}=1`",
            ],
        ],
        "<<<<",
    )


def bursts() -> None:
    study = study_of(
        Choices(
            adapters=["v2"],
            workloads=["three-queues(depth=10)"],
            pools=["queue-pools", "keyed-lifo"],
            vary=["burst=1,8,64,256"],
        )
    )
    write_text(str(ROOT / "docs/images/pooling-bursts.svg"), curve_plot([curves(study, "v2")]))


def default_run() -> str:
    command = sys.executable, "-m", "l0lab", "bench", "pooling"
    start_s = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    took_s = time.perf_counter() - start_s
    return f"The default run takes {took_s:.0f} s, measured on {os.cpu_count()} cores under Linux."


def main() -> None:
    both = [study_of(Choices(workloads=[half], pools=[*SHOWN, TUNED])) for half in HALVES]
    page = Page(
        "Pooling results",
        "These are simulated, on `pvc`. [The guide](../guides/pooling.md) has the method, and what "
        f"follows from them. {default_run()}",
        "Times are those of the held-out workloads, relative to the adapter's own strategy. Memory "
        "is summed over them, and `*` marks what nothing beats on both.",
    )
    for adapter in UPSTREAM:
        page.add(f"On {adapter}", halves(adapter, *both))
    page.add(
        "Real programs, beside Intel's adapters",
        f"Peak events / peak pools / driver calls for each command, with Intel's {RELEASE}.",
        recorded(),
    )
    page.add("Upstream's effects", effects())
    bursts()
    path = ROOT / "docs/reference/pooling-results.md"
    write_text(str(path), page.render("python benchmarks/pooling.py"))


if __name__ == "__main__":
    main()
