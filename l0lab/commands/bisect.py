"""`l0sim bisect`."""

from collections.abc import Mapping, Sequence

import click

from adapter.intel.releases import FIRST_WITH_V2, RELEASES
from l0lab.catalogue import find_entry
from l0lab.commands.options import device_option, find_modules_here, running_users_code
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.reporting import again, conclude, guard_outputs
from l0lab.commands.variables import read_variables
from l0lab.compare.bisection import find_span
from l0lab.reports.digest import Check, Digest, Shown
from l0lab.reports.progress import Progress
from l0lab.reports.text import render_doubts, render_finding, render_run, table
from l0lab.results.run import FORMAT, Run
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.rulebook import all_rules
from l0lab.running.setup import Setup
from l0lab.search.targets import EntryTarget, find_target
from l0sim import InputError


@click.command("bisect")
@click.argument("name", metavar="TARGET")
@click.option(
    "--adapter",
    type=click.Choice(["v1", "v2"]),
    help="Which adapter of each release. By default the target's own, or else the device's.",
)
@click.option("--rule", metavar="ID", help="The fault is a finding of this rule, and no other.")
@click.option("--env", metavar="NAME=VALUE", multiple=True, help="A variable to set. Repeatable.")
@device_option
@click.option("--schedule", metavar="NAME", help="timed (default), eager, lazy or random:SEED.")
@click.option("--rank", metavar="N", type=int, help="The MPI rank to take from a log.")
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

    TARGET is an entry's name, a script or a log. Exits with 1 if a release has it, else 0.
    """
    if rule is not None and rule not in all_rules():
        raise InputError.unknown("rule", rule, all_rules())
    setup = Setup(env=read_variables(env, any_name=True), device=device, schedule=schedule)
    runs: dict[str, Run] = {}
    faults: list[str] = [rule] if rule else []

    def is_faulty(release: str) -> bool:
        spelled = ":".join(filter(None, ("intel", release, adapter)))
        run = runs[release] = target.run(setup | Setup(adapter=spelled))
        progress.advance()
        # Like `git bisect`, it follows one fault: that of the first release to show any.
        if not faults and not _lacks_a_feature(run):
            faults.extend(error.rule for error in run.errors[:1])
        return _has(run, faults, rule is not None)

    find_modules_here([name])
    with running_users_code(outputs.take_stdout), Progress("releases tried") as progress:
        target = find_target(name, rank)
        guard_outputs(target.setup | setup, outputs.by_option, [name])
        if isinstance(target, EntryTarget) and not faults:
            faults += find_entry(name).cases[0].rules_on(f"intel:{RELEASES[-1]}")
        adapter = adapter or plain_adapter(target.setup.adapter)
        if adapter not in (None, "v1", "v2"):
            raise InputError(f"Intel's releases have v1 and v2, and {name} is about {adapter}")
        releases = RELEASES[RELEASES.index(FIRST_WITH_V2) if adapter == "v2" else 0 :]
        span = find_span(releases, is_faulty)

    runs = {release: runs[release] for release in releases if release in runs}
    first, last = span or (None, None)
    fixed = next(iter(releases[releases.index(last) + 1 :]), None) if last else None
    blocks = [table([(release, _outcome(run)) for release, run in runs.items()], "<<")]
    if first and last:
        before, after = target.command()
        repeat = again(before, setup | Setup(adapter=runs[last].adapter), after)
        finding = next(found for found in runs[last].findings if found.rule in faults)
        faults.insert(0, finding.rule)
        blocks += [render_finding(finding, repeat), _conclusion(releases, first, last, fixed)]
    else:
        fault = next(iter(faults), "an error")
        doubts = dict.fromkeys(why for run in runs.values() for why in run.inconclusive)
        if unable := [release for release, run in runs.items() if _lacks_a_feature(run)]:
            doubts[f"These releases cannot run it: {', '.join(unable)}."] = None
        blocks += filter(None, [render_doubts(doubts)])
        has = "shows" if doubts else "has"
        blocks.append(f"No release from {releases[0]} to {releases[-1]} {has} {fault}.")
    data: Mapping[str, object] = {
        "format": FORMAT,
        "rule": next(iter(faults), None),
        "first_faulty": first,
        "last_faulty": last,
        "fixed_in": fixed,
        "tried": [
            {"release": release, "faulty": _has(run, faults, bool(rule)), "run": run.as_data()}
            for release, run in runs.items()
        ],
    }

    def digest() -> Digest:
        checks = [_check(each, run, _has(run, faults, bool(rule))) for each, run in runs.items()]
        shown = [Shown(run, is_history=release != last) for release, run in runs.items()]
        return Digest("bisect", name, blocks[-1].replace("\n", "; "), checks, shown)

    files = outputs.render(digest)
    conclude("\n\n".join(blocks), data, outputs.json, span is not None, files=files)


def _check(release: str, run: Run, is_faulty: bool) -> Check:
    has_no_result = not is_faulty and (_lacks_a_feature(run) or run.verdict == "inconclusive")
    return Check(release, _outcome(run) * is_faulty, _outcome(run) * has_no_result, render_run(run))


def _has(run: Run, rules: Sequence[str], even_as_a_warning: bool) -> bool:
    return any(found.rule in rules for found in (run.findings if even_as_a_warning else run.errors))


def _lacks_a_feature(run: Run) -> bool:
    """Whether all that went wrong is that the release cannot run the target."""
    return bool(run.errors) and all(
        error.rule == "SCENARIO-CALL-FAILED" and "UNSUPPORTED_FEATURE" in error.message
        for error in run.errors
    )


def _outcome(run: Run) -> str:
    if _lacks_a_feature(run):
        return "cannot run it: UNSUPPORTED_FEATURE"
    return ", ".join(dict.fromkeys(error.rule for error in run.errors)) or (
        "inconclusive" if run.inconclusive else "no error"
    )


def _conclusion(releases: Sequence[str], first: str, last: str, fixed: str | None) -> str:
    oldest = " (the oldest that there is to try)" * (first == releases[0])
    end = f"fixed in {fixed}" if fixed else "the newest; not fixed"
    return f"first faulty: {first}{oldest}\nlast faulty:  {last} ({end})"
