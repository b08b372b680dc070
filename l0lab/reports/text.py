"""A run as people read it."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import click

from adapter.presets import spans_of
from l0lab.reports import quotes
from l0lab.reports.live import render_piles
from l0lab.results.finding import KnownBug, ReportedFinding
from l0lab.results.run import Run
from l0sim import format_ns, plural

WIDTH = 100
_MAX_LOCATIONS = 3
_MAX_OF_A_RULE = 20
_MAX_DOUBTS = 10
CULPRITS = {"program": "the program", "runtime": "the SYCL runtime", "adapter": "the adapter"}
EVENT_MAKERS = ("zeEventCreate", "zexCounterBasedEventCreate2")


def wrap(text: str, indent: str = "", later: str | None = None) -> str:
    later = indent if later is None else later
    # A word that is too long for a line is a path or a command, which people copy.
    wrapper = textwrap.TextWrapper(
        WIDTH, indent, later, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(text)


def table(rows: Sequence[Sequence[str]], aligns: str) -> str:
    """Return columns two spaces apart. `aligns` has a `<` or `>` for each."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{align}{width}" for align, width in zip(aligns, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in rows)


def explanation(finding: ReportedFinding) -> list[str]:
    """Return the lines that follow the message: the evidence, and then the native stacks."""
    lines = list(finding.details)
    for side in finding.sides:
        line = side.adapter_source
        if line not in (None, finding.adapter_source) and str(line) not in " ".join(lines):
            lines.append(f"In the adapter, {side.call} ({side.role}) was at {line}.")
    lines += quotes.other_lines(finding)
    culprit = "the fault" if quotes.is_a_fault(finding) else "the call"
    stacks = {culprit: finding.stack} if quotes.needs_a_backtrace(finding) else {}
    # Where threads wait for each other, none of them is the one at fault.
    if (
        len(waiting := [side for side in finding.sides if side.role == "waiting" and side.stack])
        > 1
    ):
        stacks = {f"waiter {n}, in {side.call}": side.stack for n, side in enumerate(waiting, 1)}
    for whose, frames in stacks.items():
        lines += [f"Backtrace of {whose}:"] * bool(frames)
        shown = quotes.frames_to_show(finding, frames)
        lines += (f"  #{number} {frame}" for number, frame in shown)
    return lines


def describe_known(known: KnownBug) -> list[str]:
    fix = f"fixed in {known.fixed_in}" if known.fixed_in else "not fixed in any release"
    releases = f"{known.releases}; {fix}" if known.releases else f"none since {known.fixed_in}"
    return [
        f"releases: {releases}",
        *[f"upstream: {known.link}"] * bool(known.link),
        *[f"workaround: {', or '.join(known.workarounds)}"] * bool(known.workarounds),
    ]


def naming(finding: ReportedFinding) -> list[str]:
    """Return the lines on its entry in the catalogue."""
    if finding.known is None:
        return []
    if finding.known.confirmed:
        first = f"known bug: {finding.entry}, as the model shows with and without it"
    else:
        first = f"known bug, a guess: {finding.entry}"
    return [first, *(f"  {line}" for line in describe_known(finding.known))]


def render_finding(finding: ReportedFinding, again: str | None = None) -> str:
    colour = "red" if finding.severity == "error" else "yellow"
    title = click.style(f"{finding.severity} {finding.rule}", fg=colour, bold=True)
    repeats = f", {finding.count:,} times" if finding.count > 1 else ""
    places = finding.locations
    where = ", ".join(places[:_MAX_LOCATIONS]) + (", ..." if len(places) > _MAX_LOCATIONS else "")
    headline = f"{finding.message}      {where}".rstrip()
    lines = [*quotes.opening(finding), headline, *explanation(finding)]
    if finding.test:
        lines.append(f"test: {finding.test}")
    if finding.adapter_source:
        lines.append(f"in the adapter: {finding.adapter_source}")
    if finding.blame != "unknown":
        lines.append(f"blame: {CULPRITS[finding.blame]}")
    if finding.releases:
        lines.append(f"on: {spans_of(finding.releases)}")
    lines += naming(finding)
    if again:
        lines.append(f"again: {again}")
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{title}  at {format_ns(finding.at_ns)}{repeats}\n{body}"


def verdict(run: Run) -> str:
    """Return a phrase such as `1 error, 2 warnings`, `inconclusive` or `clean`."""
    errors = len(run.errors)
    counts = ((errors, "error"), (len(run.findings) - errors, "warning"))
    parts = [plural(count, noun) for count, noun in counts if count]
    text = ", ".join(parts + [run.verdict] * (run.verdict in ("clean", "inconclusive")))
    return f"{text} ({len(run.suppressed):,} suppressed)" if run.suppressed else text


def conditions(run: Run) -> str:
    adapter, unchecked = " + ".join([run.adapter, *run.defects]), ", checks off" * (not run.checks)
    return f"{adapter} on {run.device}, {run.schedule} schedule{unchecked}"


def remarks(run: Run) -> list[str]:
    """Return the run's notes, and what became of its suppressions."""
    reasons = set(run.inconclusive)
    suppressed = Counter((finding.rule, finding.reason) for finding in run.suppressed)
    return [
        *(note for note in run.notes if note not in reasons),
        *quotes.advice_on_lines(run.findings),
        *(
            f"{rule} is suppressed{f', {count:,} times' * (count > 1)}: {reason}"
            for (rule, reason), count in suppressed.items()
        ),
        *(f"The suppression of {entry} matched nothing." for entry in run.unused_suppressions),
    ]


def events_created(run: Run) -> int:
    return sum(run.ze_calls.get(function, 0) for function in EVENT_MAKERS)


def render_run(run: Run, again: str | None = None) -> str:
    """Return the doubts, findings, notes and totals. The last error has the `again` command."""
    doubts = render_doubts(run.inconclusive)
    blocks = [*filter(None, [doubts]), *render_findings(run.findings, again)]
    blocks += render_piles(run.live)
    notes = [wrap(f"note: {note}", "", "  ") for note in remarks(run)]
    if run.not_modelled:
        notes.append(wrap(f"counted but not modelled: {_counts(run.not_modelled)}", "", "  "))
    if notes:
        blocks.append("\n".join(notes))
    ur_calls, ze_calls = sum(run.ur_calls.values()), sum(run.ze_calls.values())
    peak = run.peak_live.get("event", 0)
    blocks.append(
        f"{conditions(run)}: {verdict(run)}\n"
        f"  {plural(ur_calls, 'UR call')} and {plural(ze_calls, 'driver call')} "
        f"in {format_ns(run.simulated_ns)} of simulated time\n"
        f"  {plural(events_created(run), 'driver event')} created, at most {peak:,} alive; "
        f"{plural(run.ze_calls.get('zeEventPoolCreate', 0), 'event pool')}\n"
        + _tally_of_tests(run)
        + render_coverage(run.checked, run.not_checked)
    )
    return "\n\n".join(blocks)


def _tally_of_tests(run: Run) -> str:
    faulty = len({error.test for error in run.errors}.intersection(run.tests))
    return f"  {plural(len(run.tests), 'test')}, {faulty:,} with an error\n" * bool(run.tests)


def render_doubts(reasons: Iterable[str]) -> str:
    lines = [wrap(f"could not judge: {reason}", "", "  ") for reason in reasons]
    if len(lines) > _MAX_DOUBTS:
        lines[_MAX_DOUBTS:] = [f"{len(lines) - _MAX_DOUBTS:,} more reasons are in the JSON report."]
    return "\n".join(lines)


def render_coverage(checked: Sequence[str], not_checked: Sequence[str]) -> str:
    lines = f"checked: {', '.join(checked) or 'nothing'}", f"not checked: {'; '.join(not_checked)}"
    return "\n".join(wrap(line, "  ", "    ") for line in lines)


def render_findings(findings: Sequence[ReportedFinding], again: str | None = None) -> list[str]:
    seen: Counter[tuple[str, str]] = Counter()
    shown = []
    for finding in findings:
        seen[kind := (finding.severity, finding.rule)] += 1
        shown += [finding] * (seen[kind] <= _MAX_OF_A_RULE)
    last_error = next((each for each in reversed(shown) if each.severity == "error"), None)
    return [render_finding(each, again if each is last_error else None) for each in shown] + [
        f"{count - _MAX_OF_A_RULE:,} more of {severity} {rule} are in the JSON report."
        for (severity, rule), count in seen.items()
        if count > _MAX_OF_A_RULE
    ]


def _counts(calls: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in calls.items())
