"""Catalogue entries and their reproductions as people read them."""

import inspect
import shlex
import textwrap
from collections.abc import Iterable

import click

from l0lab.catalogue.entry import Entry
from l0lab.catalogue.reproduction import Outcome, Reproduction
from l0lab.reports.text import render_finding, table, verdict, wrap
from l0sim import format_ns


def render_catalogue(entries: Iterable[Entry]) -> str:
    rows = [(entry.name, entry.adapter, entry.title) for entry in entries]
    return table([("NAME", "ADAPTER", "WHAT GOES WRONG"), *rows], "<<<")


def render_entry(entry: Entry) -> str:
    facts = [("Adapter", entry.adapter), ("Upstream", entry.upstream), ("Releases", entry.releases)]
    if entry.needs_expectation:
        facts.append(("Found by", "the scenario's own expectation; no general check can know it"))
    blocks = [
        _heading(entry),
        "\n".join(wrap(text, f"  {label:<10}", " " * 12) for label, text in facts),
        *(wrap(paragraph, "  ") for paragraph in inspect.cleandoc(entry.story).split("\n\n")),
    ]
    for case in entry.cases:
        options = shlex.join(case.setup.options())
        source = textwrap.indent(inspect.getsource(case.scenario).rstrip(), "    ")
        blocks.append(f"  {case.label}{f'  ({options})' if options else ''}\n\n{source}")
    return "\n\n".join([*blocks, f"  Run it: l0sim repro {entry.name}"])


def render_reproduction(reproduction: Reproduction, again: str) -> str:
    entry = reproduction.entry
    blocks = [_render_outcome(entry, outcome) for outcome in reproduction.outcomes]
    body = textwrap.indent("\n\n".join([*blocks, f"again: {again}"]), "  ")
    return f"{_heading(entry)}\n\n{body}"


def render_verdicts(reproductions: Iterable[Reproduction]) -> str:
    rows = []
    for each in reproductions:
        rules = ", ".join(dict.fromkeys(error.rule for error in each.outcomes[0].before.errors))
        status = "reproduced" if each.reproduced else "NOT REPRODUCED"
        rows.append((status, each.entry.name, each.shortfall or f"{rules} before, none after"))
    return table(rows, "<<<")


def _heading(entry: Entry) -> str:
    return f"{click.style(entry.name, bold=True)}: {entry.title}"


def _render_outcome(entry: Entry, outcome: Outcome) -> str:
    runs = outcome.before, outcome.after
    rows: list[tuple[str, ...]] = [(outcome.case.label, "before", "after")]
    rows += [(f"  {f}", *(f"{run.ze_calls.get(f, 0):,}" for run in runs)) for f in entry.figures]
    rows.append(("  simulated time", *(format_ns(run.simulated_ns) for run in runs)))
    rows.append(("  result", *map(verdict, runs)))
    lines = [table(rows, "<>>")]
    for side, run in zip(("before", "after"), runs, strict=True):
        lines += [f"  {side + ':':<8}{note}" for note in run.notes]
    for side, run in zip(("before", "after"), runs, strict=True):
        for finding in run.findings:
            lines.append("\n" + textwrap.indent(f"{side}: {render_finding(finding)}", "  "))
    return "\n".join(lines)
