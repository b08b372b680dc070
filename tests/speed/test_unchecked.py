"""Without the checks a run is the same run, and only hangs and crashes are found."""

import json

import pytest
from attrs import evolve
from click.testing import CliRunner
from log_rig import Log, replay_text, rules_of

from adapter import EventInfo, UrError, open_adapter
from l0lab import Setup, run_scenario
from l0lab.catalogue import entries
from l0lab.cli import main
from l0lab.programs.features import features_of
from l0lab.programs.generator import generate
from l0lab.programs.interpreter import with_checked_reads
from l0lab.running import rules as run_rules
from l0lab.search.targets import EntryTarget
from l0sim import Command, Machine, rules

STILL_FOUND = {
    "UR-CRASH",
    run_rules.EXPECTATION.id,
    run_rules.CALL_FAILED.id,
    rules.HOST_DEADLOCK.id,
    rules.EVENT_CYCLE.id,
    rules.EVENT_NEVER_SIGNALLED.id,
    rules.LIST_NEVER_SUBMITTED.id,
}


def watched(run, setup):
    """Return the run, and each driver call, command's end and host read with its time."""
    story = []

    def observe(machine, _):
        def tell(*what):
            story.append((machine.host.now_ns, *what))

        def accessed(node, accesses):
            if not isinstance(node, Command):
                tell(str(accesses), accesses[0].pointer.view(accesses[0].size).tobytes())

        machine.hooks.calling.append(lambda function, args: tell(function, str(args[:1])[:12]))
        machine.hooks.ending.append(lambda command: tell(str(command.op), command.start_ns))
        machine.hooks.accessed.append(accessed)

    result = run(setup | Setup(observers=(observe,)))
    return result, [*story, result.ze_calls, result.ur_calls, result.simulated_ns, result.choices]


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("schedule", ["timed", "eager", "lazy", "random:7"])
def test_generated_programs_run_alike(adapter, schedule):
    for seed in range(15):
        program = generate(seed, features_of(adapter))

        def run(setup, program=program):
            return run_scenario(with_checked_reads(program.scenario()), program.setup | setup)

        _, checked = watched(run, Setup(adapter=adapter, schedule=schedule))
        result, unchecked = watched(run, Setup(adapter=adapter, schedule=schedule, checks=False))
        assert unchecked == checked, seed
        assert not result.findings


@pytest.mark.parametrize("name", list(entries()))
def test_a_defect_runs_alike_and_only_its_hang_or_crash_is_found(name):
    run = EntryTarget(name).run
    with_checks, checked = watched(run, Setup(defects=name))
    without, unchecked = watched(run, Setup(defects=name, checks=False))
    assert unchecked == checked
    # The ledger keeps only the name of an event whose last release has begun.
    ours, theirs = ([evolve(f, objects=[]) for f in run.findings] for run in (without, with_checks))
    assert ours == [finding for finding in theirs if finding.rule in STILL_FOUND]


@pytest.mark.parametrize("checks", [True, False])
def test_only_the_checks_listen_to_the_machine(checks):
    machine = Machine(checks=checks)
    open_adapter(machine)
    hooks = machine.hooks
    listeners = hooks.created, hooks.appended, hooks.submitted, hooks.accessed, hooks.overwriting
    assert {bool(each) for each in listeners} == {checks}


@pytest.mark.parametrize("checks", [True, False])
def test_a_released_handle_is_refused_either_way(checks):
    def scenario(sim):
        queue = sim.queue()
        event = sim.ur.enqueue_usm_fill(queue, sim.usm("host", 8), b"*", 8, event=True)
        assert sim.ur.event_get_info(event, EventInfo.COMMAND_QUEUE) is queue
        sim.ur.event_release(event)
        with pytest.raises(UrError, match="no longer holds"):
            sim.ur.event_wait([event])

    assert (
        rules_of(run_scenario(scenario, Setup(checks=checks))) == ["UR-USE-AFTER-RELEASE"] * checks
    )


def test_the_wait_that_a_log_ends_in_is_still_tried(tmp_path):
    log = Log()
    log.fill(log.queue(), log.usm())
    log.begin("EventWait")
    run = replay_text(tmp_path, log.text, checks=False)
    assert run.ze_calls["zeEventHostSynchronize"] == 1
    assert any("Without the checks" in note for note in run.notes)


@pytest.mark.parametrize("command", ["run", "replay"])
def test_the_option_turns_them_off_and_the_report_says_so(command, tmp_path):
    log = Log()
    log.fill(log.queue(), log.usm())
    log.owned.pop()
    (tmp_path / "leak.log").write_text(log.end())
    words = {
        "run": ["event-cache-mixed-kinds", "--defect", "event-cache-mixed-kinds"],
        "replay": [str(tmp_path / "leak.log")],
    }

    def invoke(*more):
        return CliRunner().invoke(main, [command, *words[command], *more])

    assert invoke().exit_code == 1
    result = invoke("--no-checks")
    assert result.exit_code == 0
    assert "checks off: inconclusive" in result.stdout
    assert json.loads(invoke("--no-checks", "--json", "-").stdout)["checks"] is False
    assert invoke("--no-checks", "--pedantic").exit_code == 2
