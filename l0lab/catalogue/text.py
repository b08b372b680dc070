"""Catalogue entries and their reproductions as people read them."""

import inspect
import textwrap
from collections.abc import Iterable

import click

from l0lab.catalogue.entry import Entry
from l0lab.catalogue.known import link_of, spelt
from l0lab.catalogue.observations import observations
from l0lab.catalogue.reproduction import Outcome, Reproduction
from l0lab.reports.text import remarks, render_finding, table, verdict, wrap
from l0sim import format_ns


def render_catalogue(entries: Iterable[Entry]) -> str:
    rows = [(entry.name, entry.adapter, entry.title) for entry in entries]
    return table([("NAME", "ADAPTER", "WHAT GOES WRONG"), *rows], "<<<")


def render_entry(entry: Entry, name: str) -> str:
    facts = [("Adapter", entry.adapter), ("Upstream", entry.upstream), ("Releases", entry.releases)]
    if entry.risk:
        facts.append(("It takes", f"{entry.risk.reach.value}: {entry.risk.takes}"))
        facts.append(("Harm", entry.risk.harm.value))
    if seen := observations().get(entry.name):
        facts.append(("Needs", spelt(seen.variables)))
        facts.append(("Avoid it", ", or ".join(map(spelt, seen.workarounds))))
    facts.append(("Link", link_of(entry) or ""))
    if entry.needs_expectation:
        facts.append(("Found by", "the scenario's own expectation; no general check can know it"))
    if entry.timing_dependent:
        facts.append(("Timing", "the symptom needs a certain interleaving"))
    blocks = [
        _heading(entry),
        "\n".join(wrap(text, f"  {label:<10}", " " * 12) for label, text in facts if text),
        *(wrap(paragraph, "  ") for paragraph in inspect.cleandoc(entry.story).split("\n\n")),
    ]
    cases = []
    for case in entry.cases:
        words = [f"{case.scenario.__name__}(sim)", *case.setup.options()]
        cases.append(f"  {case.label}\n    {' '.join(words)}")
        if case.draws:
            on_intel = f"; on Intel's binaries, {' or '.join(case.on_intel)}" * bool(case.on_intel)
            on_v2 = f"; on v2, {case.on_v2}" * bool(case.on_v2)
            cases.append(wrap(f"must draw {case.draws}{on_v2}{on_intel}", "    ", "      "))
    blocks += ["\n".join(cases), *_scenario_sources(entry)]
    return "\n\n".join([*blocks, f"  Run it: l0sim repro {name}"])


def render_reproduction(reproduction: Reproduction, again: str) -> str:
    entry = reproduction.entry
    blocks = [_render_outcome(reproduction, outcome) for outcome in reproduction.outcomes]
    body = textwrap.indent("\n\n".join([*blocks, f"again: {again}"]), "  ")
    return f"{_heading(entry)}\n\n{body}"


def render_verdicts(reproductions: Iterable[Reproduction]) -> str:
    said = ((each.entry.name, *said_of(each)) for each in reproductions)
    return table([(status, name, why) for name, status, why in said], "<<<")


def said_of(reproduction: Reproduction) -> tuple[str, str]:
    """Return the result in a few words, and the reason for it."""
    if not reproduction.has_an_after:
        has_bug, why = reproduction.before
        return {True: "has the bug", False: "free of it", None: "cannot tell"}[has_bug], why
    if shortfall := reproduction.shortfall:
        return "NOT REPRODUCED", shortfall
    if reproduction.by_rule:
        return "reproduced", f"{reproduction.before.why} before, and gone after"
    errors = reproduction.outcomes[0].before.errors
    return "reproduced", f"{', '.join(dict.fromkeys(e.rule for e in errors))} before, none after"


def _scenario_sources(entry: Entry) -> list[str]:
    """Return the functions of the entry's module, as its scenarios share some."""
    module = inspect.getmodule(entry.cases[0].scenario)
    functions = (value for value in vars(module).values() if inspect.isfunction(value))
    own = (function for function in functions if inspect.getmodule(function) is module)
    return [textwrap.indent(inspect.getsource(function).rstrip(), "    ") for function in own]


def _heading(entry: Entry) -> str:
    return f"{click.style(entry.name, bold=True)}: {entry.title}"


def _render_outcome(reproduction: Reproduction, outcome: Outcome) -> str:
    sides = reproduction.sides_of(outcome)
    runs, figures = sides.values(), reproduction.entry.figures
    rows: list[tuple[str, ...]] = [(outcome.case.label, *sides)]
    if reproduction.by_rule:
        rows.append(("  adapter", *(run.adapter for run in runs)))
    rows += [(f"  {f}", *(f"{run.ze_calls.get(f, 0):,}" for run in runs)) for f in figures]
    if any(run.schedule != "timed" for run in runs):
        rows.append(("  schedule", *(run.schedule for run in runs)))
    rows.append(("  simulated time", *(format_ns(run.simulated_ns) for run in runs)))
    rows.append(("  result", *map(verdict, runs)))
    lines = [table(rows, "<" + ">" * len(sides))]
    for side, run in sides.items():
        lines += [f"  {side + ':':<8}{note}" for note in (*run.inconclusive, *remarks(run))]
    for side, run in sides.items():
        for finding in run.findings:
            lines.append("\n" + textwrap.indent(f"{side}: {render_finding(finding)}", "  "))
    return "\n".join(lines)
