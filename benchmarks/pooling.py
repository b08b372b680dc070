"""Run the default pooling benchmark, and rewrite the figures and plots of docs/pooling.md.

Run it after any change to the costs, the adapters, the strategies or the workloads:

    python benchmarks/pooling.py
"""

import time
from pathlib import Path

from l0lab.bench.pooling import report
from l0lab.bench.pooling.plots import ranking_plot
from l0lab.bench.pooling.ranking import rank
from l0lab.bench.pooling.study import UPSTREAM, Plan, Study, run_study
from l0lab.bench.pooling.workloads import WORKLOADS
from l0lab.executors import open_executor
from l0lab.reports.files import write_text
from l0lab.reports.pages import markdown, rewrite_blocks
from l0lab.reports.text import wrap

DOCS = Path(__file__).resolve().parent.parent / "docs"


def bullets(lines: list[str]) -> str:
    return "\n".join(wrap(line, "- ", "  ") for line in lines)


def by_workload(study: Study) -> report.Table:
    shown = [(adapter, name) for adapter, own in UPSTREAM.items() for name in (own, "adaptive")]
    rows = [["Workload", "What it does", *map(" ".join, shown)]]
    for results in zip(*(study.row(*column) for column in shown), strict=True):
        name = results[0].workload
        cells = [f"{r.host_ns_per_command:,.0f}&nbsp;/&nbsp;{r.peak_events:,}" for r in results]
        rows.append([f"`{name}`", WORKLOADS[name].summary, *cells])
    return rows


def main() -> None:
    cpu_s = time.process_time()
    with open_executor() as executor:
        study = run_study(Plan(), executor)
    cpu_s = time.process_time() - cpu_s
    blocks = {
        "losses": bullets(report.loss_lines(study, "adaptive")),
        "workloads": markdown(by_workload(study), "<<>>>>"),
        "key": wrap(report.ranking_key(study)),
        "time": f"The default run takes {cpu_s:.0f} s of CPU, measured on two-core Linux.",
    }
    (DOCS / "images").mkdir(exist_ok=True)
    for adapter in UPSTREAM:
        standings = rank(study, adapter)
        write_text(str(DOCS / "images" / f"pooling-{adapter}.svg"), ranking_plot(standings))
        blocks[adapter] = "\n\n".join(
            [
                wrap(report.ranking_caption(standings)),
                markdown(report.ranking_table(study, standings)),
                bullets(report.verdicts(study, standings)),
            ]
        )
    rewrite_blocks(DOCS / "pooling.md", "pooling", blocks)
    print(blocks["time"])


if __name__ == "__main__":
    main()
