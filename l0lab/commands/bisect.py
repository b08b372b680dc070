"""`l0sim bisect`."""

from collections.abc import Mapping, Sequence

import click

from l0lab.commands.guards import guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import device_option, env_option, find_modules_here, rank_option
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.reporting import conclude
from l0lab.commands.variables import read_variables
from l0lab.reports.digest import Check, Digest, Shown
from l0lab.reports.progress import Progress
from l0lab.reports.text import render_doubts, render_finding, render_run, table
from l0lab.results.run import FORMAT
from l0lab.running.again import again
from l0lab.running.rulebook import all_rules
from l0lab.running.runner import running_users_code
from l0lab.running.setup import Setup
from l0lab.search.releases import ReleaseSearch, Trial
from l0lab.search.targets import find_target
from l0sim import InputError


@click.command(
    "bisect",
    cls=Command,
    examples=[
        "l0sim bisect blocking-copy-left-in-batch",
        "l0sim bisect app.log --adapter v2 --rule UR-BARRIER",
    ],
)
@click.argument("name", metavar="TARGET")
@click.option(
    "--adapter",
    type=click.Choice(["v1", "v2"]),
    help="Which adapter of each release. By default the target's own, or else the device's.",
)
@click.option("--rule", metavar="ID", help="The fault is a finding of this rule, and no other.")
@env_option
@device_option
@click.option("--schedule", metavar="NAME", help="timed (default), eager, lazy or random:SEED.")
@rank_option
@output_options
def command(
    name: str,
    adapter: str | None,
    rule: str | None,
    env: tuple[str, ...],
    device: str | None,
    schedule: str | None,
    rank: int | None,
    outputs: Outputs,
) -> None:
    """Name the first and last of Intel's releases on which TARGET has a fault.

    TARGET is an entry's name, a script or a log. It follows --rule, or else the entry's, or else
    the first error that a release draws. It takes faulty releases to be consecutive, and tries all
    of them only to say that none is. An entry also gets its twins, and other schedules if it
    depends on timing.

    Exits with 1 if a release has it, else 0. The JSON report has `rule`, `first_faulty`,
    `last_faulty`, `fixed_in`, and `tried` with each release's `run`.
    """
    if rule is not None and rule not in all_rules():
        raise InputError.unknown("rule", rule, all_rules())
    setup = Setup(env=read_variables(env, any_name=True), device=device, schedule=schedule)
    find_modules_here([name])
    with running_users_code(outputs.take_stdout), Progress("releases tried") as progress:
        target = find_target(name, rank)
        guard_outputs(target.setup | setup, outputs.by_option, [name])
        search = ReleaseSearch(target, setup, adapter, rule)
        span = search.span(progress.advance)

    releases, trials, fault = search.releases, search.trials, next(iter(search.rules), None)
    first, last = span or (None, None)
    fixed = next(iter(releases[releases.index(last) + 1 :]), None) if last else None
    blocks = [table([(release, trial.outcome) for release, trial in trials.items()], "<<")]
    if first and last:
        run, (before, after) = trials[last].run, target.command()
        searched = run.schedule if run.schedule != (target.setup.schedule or "timed") else None
        repeat = again(before, setup | Setup(adapter=run.adapter, schedule=searched), after)
        finding = next(found for found in run.findings if found.rule in search.rules)
        fault = finding.rule
        blocks += [render_finding(finding, repeat), _conclusion(releases, first, last, fixed)]
    else:
        doubts = dict.fromkeys(why for each in trials.values() for why in each.run.inconclusive)
        if unable := [release for release, each in trials.items() if each.lacks_a_feature]:
            doubts[f"These releases cannot run it: {', '.join(unable)}."] = None
        if hidden := [release for release, each in trials.items() if each.on_the_twin_too]:
            doubts[f"On these releases the twin fails too: {', '.join(hidden)}."] = None
        blocks += filter(None, [render_doubts(doubts)])
        has = "shows" if doubts else "has"
        blocks.append(
            f"No release from {releases[0]} to {releases[-1]} {has} {fault or 'an error'}."
        )
    data: Mapping[str, object] = {
        "format": FORMAT,
        "rule": fault,
        "first_faulty": first,
        "last_faulty": last,
        "fixed_in": fixed,
        "tried": [
            {"release": release, "faulty": trial.is_faulty, "run": trial.run.as_data()}
            for release, trial in trials.items()
        ],
    }

    def digest() -> Digest:
        checks = [_check(release, trial) for release, trial in trials.items()]
        shown = [Shown(each.run, is_history=release != last) for release, each in trials.items()]
        return Digest("bisect", name, blocks[-1].replace("\n", "; "), checks, shown)

    files = outputs.render(digest)
    conclude("\n\n".join(blocks), data, outputs.json, span is not None, files=files)


def _check(release: str, trial: Trial) -> Check:
    outcome = trial.outcome
    return Check(
        release, outcome * trial.is_faulty, outcome * trial.is_doubtful, render_run(trial.run)
    )


def _conclusion(releases: Sequence[str], first: str, last: str, fixed: str | None) -> str:
    oldest = " (the oldest that there is to try)" * (first == releases[0])
    end = f"fixed in {fixed}" if fixed else "the newest; not fixed"
    return f"first faulty: {first}{oldest}\nlast faulty:  {last} ({end})"
