"""A study as one HTML page that needs no other file and runs no script."""

import math
from collections.abc import Callable, Iterable
from html import escape

from l0lab.bench.pooling import report
from l0lab.bench.pooling.cases import Result
from l0lab.bench.pooling.plots import ranking_plot
from l0lab.bench.pooling.ranking import rank, time_ratio
from l0lab.bench.pooling.study import Study, own_strategy
from l0lab.bench.pooling.workloads import WORKLOADS

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 960px; margin: 0 auto; padding: 16px 16px 48px; overflow-wrap: anywhere }
h2 { margin-top: 2em; border-bottom: 1px solid #dfe3e8 }
h3 { margin: 1.6em 0 .2em }
p { margin: .4em 0 }
.note { color: #5c6673 }
.wide { overflow-x: auto; margin: 10px 0 }
svg { min-width: 760px; display: block }
table { border-collapse: collapse; width: 100%; font-size: 13.5px; overflow-wrap: normal;
        font-variant-numeric: tabular-nums }
th, td { padding: 3px 9px; text-align: right; border-bottom: 1px solid #e8ebef }
td, tbody th { white-space: nowrap }
thead th { vertical-align: bottom; border-bottom-color: #5c6673 }
th:first-child { text-align: left }
tbody th { font-weight: 400 }
.heat th + th { width: 10% }
summary { cursor: pointer; padding: 3px 0 }
summary .note { margin-left: .8em }
"""
_METHOD = (
    "Every figure is simulated. Host time is the time inside UR's enqueue, event and queue calls, "
    "less the time asleep on the device. The first quarter of each workload is a warm-up. A "
    "strategy that draws an error finding is unsafe, and has no rank on that adapter."
)

Cell = Callable[[Result, Result], tuple[float, float]]
"""From a result and that of the adapter's own strategy, to a figure and a shade from -1 to 1."""


def render_page(study: Study) -> str:
    plan = study.plan
    body = ["<h1>Event pooling strategies</h1>"]
    body.append(_note(f"Device {plan.device or 'pvc'}, scale {plan.scale}. {_METHOD}"))
    body.append(_note(report.ranking_key(study)))
    for adapter in study.workloads:
        standings = rank(study, adapter)
        body += [
            f"<h2>Ranking on {adapter}</h2>",
            f'<div class="wide">{ranking_plot(standings)}</div>',
            _note(report.ranking_caption(standings)),
            _table(report.ranking_table(study, standings)),
            _bullets(report.verdicts(study, standings)),
        ]
    for strategy in report.challengers(study):
        body.append(f"<h2>{escape(report.loss_heading(strategy))}</h2>")
        body.append(_bullets(report.loss_lines(study, strategy)))
    for adapter in study.workloads:
        body += _workloads(study, adapter)
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">'
        f'<title>Event pooling strategies</title><link rel="icon" href="data:,"><style>{_STYLE}'
    )
    text = "\n".join(body)
    return f'<!doctype html>\n<html lang="en"><head>{head}</style></head><body>\n{text}\n</html>\n'


def _workloads(study: Study, adapter: str) -> list[str]:
    key = f"Blue is less than {own_strategy(adapter)}, and orange is more."
    parts = [
        f"<h2>Workloads on {adapter}</h2>",
        "<h3>Mean host time per command, in ns</h3>",
        _note(key),
        _heat_map(study, adapter, _time_cell),
        "<h3>Peak driver events</h3>",
        _note(key),
        _heat_map(study, adapter, _events_cell),
        "<h3>All figures</h3>",
        _note("Times and driver calls are per command. Only cold includes the warm-up."),
    ]
    for name in study.workloads[adapter]:
        about = WORKLOADS[name].summary if name in WORKLOADS else ""
        summary = f'<summary>{escape(name)} <span class="note">{escape(about)}</span></summary>'
        figures = _table(report.workload_table(study, adapter, name))
        parts.append(f"<details>{summary}{figures}</details>")
    return parts


def _time_cell(result: Result, own: Result) -> tuple[float, float]:
    return result.host_ns_per_command, math.log(time_ratio(result, own), 1.25)


def _events_cell(result: Result, own: Result) -> tuple[float, float]:
    return result.peak_events, math.log(max(result.peak_events, 1) / max(own.peak_events, 1), 100)


def _heat_map(study: Study, adapter: str, cell: Cell) -> str:
    strategies = study.plan.strategies
    rows = [["workload", *(report.label(study, adapter, name) for name in strategies)]]
    shades = {}
    columns = [study.row(adapter, name) for name in strategies]
    for row, own in enumerate(study.row(adapter, own_strategy(adapter)), 1):
        rows.append([own.workload])
        for column, results in enumerate(columns, 1):
            figure, shade = cell(results[row - 1], own)
            rows[-1].append(f"{figure:,.0f}")
            colour = "230,120,20" if shade > 0 else "30,130,210"
            shades[row, column] = f"rgba({colour},{min(abs(shade), 1) * 0.6:.2f})"
    return _table(rows, shades)


def _table(rows: report.Table, shades: dict[tuple[int, int], str] | None = None) -> str:
    head = "".join(f'<th scope="col">{escape(text)}</th>' for text in rows[0])
    lines = []
    for row, (name, *figures) in enumerate(rows[1:], 1):
        line = f'<tr><th scope="row">{escape(name)}</th>'
        for column, figure in enumerate(figures, 1):
            style = f' style="background:{shades[row, column]}"' if shades else ""
            line += f"<td{style}>{escape(figure)}</td>"
        lines.append(f"{line}</tr>")
    body = "\n".join(lines)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>"
    return f'<div class="wide{" heat" * bool(shades)}">{table}</div>'


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _bullets(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"
