"""What is new in a build is not lost among the known bugs, nor put down to the program."""

from functools import partial

from attrs import evolve
from cli_rig import l0sim, report, shell

from adapter import MapFlag, MemFlag, QueueFlag
from l0lab import Setup, run_scenario
from l0lab.catalogue import entries
from l0lab.naming.sources import name_known_bugs

BARRIER = "ooo-barrier-holds-one-list"


def test_a_search_counts_only_what_an_earlier_adapter_lacks(here):
    search = "explore", "--generate", "--schedules=12", "--adapter=intel:2026.2.1:v2"
    assert l0sim(*search, "--no-shrink").exit_code == 1
    unchanged = l0sim(*search, "--before=intel:2026.2.1")
    assert (unchanged.exit_code, "an error was set aside" in unchanged.stdout) == (0, True)

    status, data = report(
        "explore", BARRIER, "--adapter=intel:2025.3.3", "--before=intel:2026.2.1:v2"
    )
    assert (status, data["failure"]["adapter"]) == (1, "intel:2025.3.3:v2")
    assert "UR-BARRIER" in {each["rule"] for each in data["failure"]["findings"]}


def test_a_guess_on_an_unknown_build_is_no_bug_that_has_been_fixed():
    setup = Setup(adapter="intel:2025.3.3:v2", schedule="lazy")
    for is_known, entry in (True, BARRIER), (False, None):
        run = run_scenario(entries()[BARRIER].cases[0].scenario, setup)
        name_known_bugs(run, setup, None, is_of_its_release=is_known)
        assert run.errors[0].entry == entry


def test_the_copies_of_two_maps_are_not_the_programs_race():
    def scenario(sim):
        ur, queue = sim.ur, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
        flags = MemFlag.READ_WRITE | MemFlag.ALLOC_COPY_HOST_POINTER
        buffer = ur.mem_buffer_create(sim.context, 2**16, flags, sim.host.malloc(2**16))
        ur.enqueue_mem_buffer_fill(queue, buffer, b"a", 0, 2**16)
        ur.queue_finish(queue)
        views = [ur.enqueue_mem_buffer_map(queue, buffer, MapFlag.READ, 0, 2**16)[0] for _ in "ab"]
        ur.queue_finish(queue)
        for view in views:
            ur.enqueue_mem_unmap(queue, buffer, view)
            ur.queue_finish(queue)
        ur.mem_release(buffer)

    assert run_scenario(scenario, Setup(adapter="v2")).findings == []
    errors = run_scenario(scenario, Setup(adapter="intel:2026.2.1:v2")).errors
    assert [(each.rule, each.blame) for each in errors] == [("ZE-MEM-RACE", "unknown")]


def test_a_releases_bugs_are_summed_up():
    words = " ".join(shell("l0sim repro --all --adapter=intel:2025.3.3:v2").stdout.split())
    assert "In all, " in words
    assert BARRIER in words.partition("Of those that it has, 2026.2.1 lacks")[2]


def test_a_secret_stays_out_of_the_pooling_report(here):
    bench = "bench", "pooling", "--adapter=intel:2026.2.1:v2", "--workload=steady"
    assert l0sim(*bench, "--env=MY_TOKEN=hunter2", "--json=old.json").exit_code == 0
    assert "hunter2" not in (here / "old.json").read_text()
    assert l0sim(*bench, "--env=MY_TOKEN=hunter2", "--baseline=old.json").exit_code == 0
    refused = l0sim(*bench, "--baseline=old.json")
    assert (refused.exit_code, "MY_TOKEN was (hidden)" in refused.stderr) == (2, True)


def test_a_read_of_freed_memory_confirms_only_a_crash_in_its_own_call():
    stale = "wait-reads-freed-list"
    scenario, setup = entries()[stale].cases[0].scenario, Setup(adapter="intel:2026.2.1:v1")
    crashed = run_scenario(scenario, setup)
    (crash,) = crashed.errors
    for function, is_confirmed in ("urEventWait", True), ("urQueueFinish", False):
        moved = evolve(crash, message=crash.message.replace("urEventWait", function))
        run = evolve(crashed, findings=[moved])
        name_known_bugs(run, setup, partial(run_scenario, scenario))
        known = run.errors[0].known
        assert bool(known and known.confirmed and run.errors[0].entry == stale) is is_confirmed
