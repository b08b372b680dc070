"""A study as text."""

from collections.abc import Iterable

import click

from l0lab.bench.pooling import report
from l0lab.bench.pooling.ranking import rank
from l0lab.bench.pooling.study import Study
from l0lab.reports.text import table, wrap

_KEY = (
    "Simulated host time per command, without the time asleep on the device. The first quarter of "
    "the commands is a warm-up, which only `cold` includes. `need` is the least that would do for "
    "the events that the program held at once."
)


def render_study(study: Study, details: bool) -> str:
    """Return the rankings. `details` puts each workload's figures first, to scroll away."""
    blocks = [wrap(_KEY)] if details else []
    for adapter in study.ranked if details else ():
        for workload in study.workloads[adapter]:
            rows = report.workload_table(study, adapter, workload)
            blocks.append(f"{_heading(f'{workload} on {adapter}')}\n{_table(rows)}")
    blocks += [wrap(report.BUILDS_KEY)] * bool(study.builds)
    for build in study.builds:
        blocks += [
            f"{_heading(f'Workloads on {build}')}\n{_table(report.build_table(study, build))}",
            _bullets(report.build_remarks(study, build)),
        ]
    blocks += [wrap(report.ranking_key(study))] * bool(study.ranked)
    for adapter in study.ranked:
        standings = rank(study, adapter)
        blocks += [
            f"{_heading(f'Ranking on {adapter}')}\n{wrap(report.ranking_caption(standings))}",
            _table(report.ranking_table(study, standings)),
            _bullets(report.verdicts(study, standings)),
        ]
    for strategy in report.challengers(study):
        heading = _heading(report.loss_heading(strategy))
        blocks.append(f"{heading}\n{_bullets(report.loss_lines(study, strategy))}")
    if study.ranked and not details:
        blocks.append("--details adds each workload's mean, p50, p99, hit rate and lock wait.")
    return "\n\n".join(filter(None, blocks))


def _heading(text: str) -> str:
    return click.style(text, bold=True)


def _table(rows: report.Table) -> str:
    return table(rows, "<".ljust(len(rows[0]), ">"))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(wrap(line, "- ", "  ") for line in lines)
