"""A run as people read it."""

import textwrap
from collections.abc import Mapping, Sequence

import click

from l0lab.running.result import ReportedFinding, Run
from l0sim import format_ns

WIDTH = 100
_MAX_LOCATIONS = 3
_EVENT_MAKERS = ("zeEventCreate", "zexCounterBasedEventCreate2")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def wrap(text: str, indent: str = "", later: str | None = None) -> str:
    later = indent if later is None else later
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=later, break_on_hyphens=False
    )


def table(rows: Sequence[Sequence[str]], aligns: str) -> str:
    """Return columns two spaces apart. `aligns` has a `<` or `>` for each."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{align}{width}" for align, width in zip(aligns, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in rows)


def render_finding(finding: ReportedFinding, again: str | None = None) -> str:
    colour = "red" if finding.severity == "error" else "yellow"
    title = click.style(f"{finding.severity} {finding.rule}", fg=colour, bold=True)
    repeats = f", {finding.count:,} times" if finding.count > 1 else ""
    places = finding.locations
    where = ", ".join(places[:_MAX_LOCATIONS]) + (", ..." if len(places) > _MAX_LOCATIONS else "")
    lines = [f"{finding.message}      {where}".rstrip(), *finding.details]
    if again:
        lines.append(f"again: {again}")
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{title}  at {format_ns(finding.at_ns)}{repeats}\n{body}"


def verdict(run: Run) -> str:
    """Return a phrase such as `1 error, 2 warnings`, or `clean`."""
    errors = len(run.errors)
    counts = ((errors, "error"), (len(run.findings) - errors, "warning"))
    text = ", ".join(plural(count, noun) for count, noun in counts if count) or "clean"
    return f"{text} ({len(run.suppressed):,} suppressed)" if run.suppressed else text


def remarks(run: Run) -> list[str]:
    """Return the run's notes, and what became of its faults and suppressions."""
    return [
        *run.notes,
        *(
            f"The fault {spec} never happened. This run had "
            f"{plural(run.fault_points[spec.partition(':')[0]], 'point')} for its kind."
            for spec in run.faults_unreached
        ),
        *(f"{finding.rule} is suppressed: {finding.reason}" for finding in run.suppressed),
        *(f"The suppression of {entry} matched nothing." for entry in run.unused_suppressions),
    ]


def events_created(run: Run) -> int:
    return sum(run.ze_calls.get(function, 0) for function in _EVENT_MAKERS)


def render_run(run: Run, again: str | None = None) -> str:
    """Return the findings, notes and totals. The last error carries the `again` command."""
    last_error = run.errors[-1] if run.errors else None
    blocks = [render_finding(f, again if f is last_error else None) for f in run.findings]
    notes = [wrap(f"note: {note}", "", "  ") for note in remarks(run)]
    if run.not_modelled:
        notes.append(wrap(f"counted but not modelled: {_counts(run.not_modelled)}", "", "  "))
    if notes:
        blocks.append("\n".join(notes))
    adapter = " + ".join([run.adapter, *run.defects])
    ur_calls, ze_calls = sum(run.ur_calls.values()), sum(run.ze_calls.values())
    unchecked = "" if run.checks else ", checks off"
    peak = run.peak_live.get("event", 0)
    blocks.append(
        f"{adapter} on {run.device}, {run.schedule} schedule{unchecked}: {verdict(run)}\n"
        f"  {plural(ur_calls, 'UR call')} and {plural(ze_calls, 'driver call')} "
        f"in {format_ns(run.simulated_ns)} of simulated time\n"
        f"  {plural(events_created(run), 'driver event')} created, at most {peak:,} alive; "
        f"{plural(run.ze_calls.get('zeEventPoolCreate', 0), 'event pool')}"
    )
    return "\n\n".join(blocks)


def _counts(calls: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in calls.items())
