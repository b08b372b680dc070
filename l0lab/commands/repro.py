"""`l0sim repro`."""

from collections import Counter
from collections.abc import Mapping

import click

from adapter.defects.defect import LATEST
from l0lab.catalogue import entries, find_entry
from l0lab.catalogue.entry import Entry
from l0lab.catalogue.reproduction import Reproduction, reproduce
from l0lab.catalogue.text import render_reproduction, render_verdicts, said_of
from l0lab.commands.guards import guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import find_modules_here, run_options
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.reporting import conclude
from l0lab.reports.digest import Check, Digest, Shown
from l0lab.reports.progress import Progress
from l0lab.reports.text import wrap
from l0lab.results.run import FORMAT
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.again import again
from l0lab.running.runner import running_users_code
from l0lab.running.setup import Setup
from l0sim import InputError

_SECOND = "the second adapter"


@click.command(
    "repro",
    cls=Command,
    examples=[
        "l0sim repro blocking-copy-left-in-batch",
        "l0sim repro --all --adapter ./build  # which of them your build has",
        "l0sim repro event-cache-mixed-kinds --before ./old --after ./new",
    ],
)
@click.argument("names", metavar="NAME...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Run every entry, and print a line each.")
@click.option("--after", metavar="NAME", help="The release, preset or build that has the fix.")
@run_options
@output_options
def command(
    names: tuple[str, ...], everything: bool, after: str | None, setup: Setup, outputs: Outputs
) -> None:
    """Run catalogue entries before and after their fix, side by side.

    NAME may be module:OBJECT, for an entry of your own. A preset such as --adapter v1@2025.0.3 runs
    as it is, against the plain adapter. Of a release or a build, it says whether that has each bug.
    With --all, an adapter's :v1 or :v2 leaves out the entries of the other. An entry that depends
    on timing also gets random:0 to random:99, unless --schedule is given.

    Exits with 0 when each draws its own rule before its fix, and not after. The JSON report has
    `bugs`, each with `name`, `reproduced`, the runs `before` and `after`, and `cases`. On a release
    or a build it adds `has_bug` and `has_bug_after`, which are null where it cannot tell.
    """
    if bool(names) == everything:
        raise InputError(f"give either --all or some of: {', '.join(entries())}")
    if len(later := [*click.get_current_context().meta[_SECOND], *filter(None, [after])]) > 1:
        raise InputError("give at most two adapters: one before the fix, and one after")
    after = next(iter(later), None)
    find_modules_here(names)
    with running_users_code(outputs.take_stdout), Progress("entries") as progress:
        chosen = {name: find_entry(name) for name in names or entries()}
        if everything and (adapter := plain_adapter(setup.adapter) or plain_adapter(after)):
            chosen = {name: e for name, e in chosen.items() if _is_of(e, adapter)} or chosen
        if setup.timeline is not None and len(chosen) > 1:
            raise InputError("--timeline shows one run, so give one entry")
        guard_outputs(setup, outputs.by_option)
        results = {}
        for name, entry in chosen.items():
            results[name] = reproduce(entry, setup, after)
            progress.advance()
    options = [] if after is None else ["--after", after]
    lines = {name: again(["repro", name, *options], setup) for name in results}
    blocks = [
        render_reproduction(result, lines[name])
        for name, result in results.items()
        if names or (result.has_an_after and not result.reproduced)
    ]
    blocks += [render_verdicts(results.values()), *[_totals(results)] * everything]
    conclude(
        "\n\n".join(blocks),
        {"format": FORMAT, "bugs": [result.as_data() for result in results.values()]},
        outputs.json,
        not all(result.reproduced for result in results.values()),
        files=outputs.render(lambda: _digest(results, lines)),
        unwritten=next(iter(results.values())).outcomes[0].before.unwritten,
    )


def _is_of(entry: Entry, adapter: str) -> bool:
    defect = entry.find_defect()
    return adapter in (defect.adapters if defect else [entry.adapter])


def _counts(results: Mapping[str, Reproduction]) -> str:
    counts = Counter(said_of(result)[0].lower() for result in results.values())
    return ", ".join(f"{status}: {count}" for status, count in counts.items())


def _totals(results: Mapping[str, Reproduction]) -> str:
    """Of a build's bugs, those that a release has fixed are the ones to look at first."""
    fixed = [
        name
        for name, each in results.items()
        if not each.has_an_after and each.before.has_bug and each.entry.risk is None
    ]
    old = f"Of those that it has, {LATEST} lacks {', '.join(fixed)}." * bool(fixed)
    return wrap(f"In all, {_counts(results)}. {old}")


def _digest(results: Mapping[str, Reproduction], lines: Mapping[str, str]) -> Digest:
    checks: list[Check] = []
    runs: list[Shown] = []
    for name, result in results.items():
        said, text = ": ".join(said_of(result)), render_reproduction(result, lines[name])
        if result.has_an_after:
            checks.append(Check(name, said * (not result.reproduced), text=text))
        else:
            has_bug = result.before.has_bug
            checks.append(Check(name, said * bool(has_bug), said * (has_bug is None), text))
        runs += (
            Shown(run, f"{name}, {each.case.title}, {side}", lines[name], side == "before")
            for each in result.outcomes
            for side, run in result.sides_of(each).items()
            if run.findings or len(results) == 1
        )
    subject = next(iter(results)) if len(results) == 1 else f"{len(results)} entries"
    return Digest(
        "repro", subject, _counts(results), checks, runs, render_verdicts(results.values())
    )


def _take_the_first(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> str | None:
    ctx.meta[_SECOND] = given[1:]
    return next(iter(given), None)


command.params = [
    click.Option(
        ["--adapter", "--before", "adapter"],
        metavar="NAME",
        multiple=True,
        callback=_take_the_first,
        help="The adapter, preset, release or build that has the bug. A second one is --after.",
    ),
    *(each for each in command.params if each.name != "adapter"),
]
