"""A study as one HTML page that needs no other file and runs no script."""

import math
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

from l0lab.bench.pooling import answer, tables
from l0lab.bench.pooling.curve_plot import curve_plot
from l0lab.bench.pooling.curves import curves
from l0lab.bench.pooling.plan import own_strategy
from l0lab.bench.pooling.plots import ranking_plot
from l0lab.bench.pooling.ranking import rank
from l0lab.bench.pooling.report import challengers
from l0lab.bench.pooling.results import Result
from l0lab.bench.pooling.study import Study
from l0lab.bench.pooling.workloads import SUMMARIES
from l0lab.reports.templates import render_template


class _Cell(NamedTuple):
    figure: float
    shade: float
    """From -1 to 1: how much less or more that is than with the adapter's own strategy."""


class _HeatMap(NamedTuple):
    strategies: list[str]
    rows: dict[str, list[_Cell]]
    """By workload."""


def render_page(study: Study) -> str:
    adapters = study.plan.ranked
    return render_template(
        "l0lab.bench.pooling",
        "page.html.jinja",
        study=study,
        answer=answer,
        tables=tables,
        challengers=challengers(study),
        curves={adapter: curves(study, adapter) for adapter in study.plan.workloads_on},
        curve_plot=curve_plot,
        standings={adapter: rank(study, adapter) for adapter in adapters},
        ranking_plot=ranking_plot,
        own_strategy=own_strategy,
        times={
            adapter: _heat_map(study, adapter, partial(_time_cell, study)) for adapter in adapters
        },
        events={adapter: _heat_map(study, adapter, _events_cell) for adapter in adapters},
        summaries=SUMMARIES,
    )


def _time_cell(study: Study, result: Result, own: Result) -> _Cell:
    ns, own_ns = (geometric_mean(study.times_ns(each)) for each in (result, own))
    return _cell(ns, math.log(ns / own_ns, 1.25))


def _events_cell(result: Result, own: Result) -> _Cell:
    ratio = max(result.peak_events, 1) / max(own.peak_events, 1)
    return _cell(result.peak_events, math.log(ratio, 100))


def _cell(figure: float, excess: float) -> _Cell:
    return _Cell(figure, max(-1, min(excess, 1)))


def _heat_map(study: Study, adapter: str, cell: Callable[[Result, Result], _Cell]) -> _HeatMap:
    strategies = study.plan.strategies_on(adapter)
    columns = [study.row(adapter, name) for name in strategies]
    rows = {
        own.workload: [cell(results[row], own) for results in columns]
        for row, own in enumerate(study.row(adapter, own_strategy(adapter)))
    }
    return _HeatMap([tables.label(study, adapter, name) for name in strategies], rows)
