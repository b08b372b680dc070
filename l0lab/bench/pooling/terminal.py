"""A study as text."""

from collections.abc import Iterable, Iterator, Sequence

import click

from l0lab.bench.pooling import answer, tables
from l0lab.bench.pooling.curves import curves
from l0lab.bench.pooling.ranking import Standing, rank
from l0lab.bench.pooling.report import challengers
from l0lab.bench.pooling.study import Study
from l0lab.reports.text import table, wrap

_MORE = "--details adds the sweep, and each workload's times, counts, locks and holders."


def render_study(study: Study, details: bool) -> str:
    """Return the answers, and then the tables behind them."""
    plan = study.plan
    standings = {adapter: rank(study, adapter) for adapter in plan.ranked}
    blocks = [
        _section(f"On {adapter}", _bullets(answer.answer(study, ranked)))
        for adapter, ranked in standings.items()
    ]
    if plan.builds:
        compared = _table(tables.builds_table(study), texts=2)
        blocks += [_section("Builds", wrap(tables.BUILDS_KEY), compared)]
        blocks += [_bullets(answer.build_remarks(study))]
    for adapter in plan.workloads_on:
        if points := curves(study, adapter):
            heading = f"By {points[0].parameter} on {adapter}"
            blocks.append(_section(heading, _table(tables.curve_table(points))))
    blocks += [wrap(f"{tables.CURVES_KEY} --plot draws these.")] * bool(plan.varied)
    if standings and (details or not plan.varied):
        for adapter, ranked in standings.items():
            blocks.append(_section(f"Ranking on {adapter}", _table(tables.ranking_table(ranked))))
        blocks.append(wrap(tables.RANKING_KEY))
    if standings:
        blocks += _details(study, standings.values()) if details else [_MORE]
    return "\n\n".join(filter(None, blocks))


def _details(study: Study, standings: Iterable[Sequence[Standing]]) -> Iterator[str]:
    for ranked in standings if study.plan.choices.sweep else ():
        upsets = _bullets(answer.upsets(study, ranked))
        swept = _table(tables.sweep_table(ranked))
        yield _section(f"The sweep on {ranked[0].adapter}", wrap(tables.SWEEP_KEY), swept, upsets)
    for strategy in challengers(study):
        yield _section(answer.loss_heading(strategy), _bullets(answer.loss_lines(study, strategy)))
    yield wrap(tables.FIGURES_KEY)
    for adapter in study.plan.ranked:
        for workload in study.plan.workloads_on[adapter]:
            shown = map(_table, tables.workload_tables(study, adapter, workload))
            yield _section(f"{workload} on {adapter}", "\n\n".join(shown))


def _section(heading: str, *parts: str) -> str:
    return "\n".join([click.style(heading, bold=True), *filter(None, parts)])


def _table(rows: tables.Table, texts: int = 1) -> str:
    return table(rows, ("<" * texts).ljust(len(rows[0]), ">"))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(wrap(line, "- ", "  ") for line in lines)
