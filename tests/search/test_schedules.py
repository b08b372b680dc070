"""Schedule search on a scenario with a lost update, which only some interleavings show."""

import pytest

from l0lab import Setup, run_scenario
from l0lab.executors import open_executor
from l0lab.running.scripts import ScriptFile
from l0lab.search.exploration import Plan, explore
from l0lab.search.targets import ScriptTarget
from l0sim import InputError, Machine, choices

SCRIPT = """
def scenario(sim):
    lock, total = sim.host.lock(), [0]

    def add(start_ns):
        sim.host.sleep(start_ns)
        with lock:
            seen = total[0]
            {atomic}
        with lock:
            {racy}

    threads = [sim.host.spawn(add, start_ns) for start_ns in (0, 500_000)]
    for thread in threads:
        sim.host.join(thread)
    sim.expect(total, [2])
"""
STORE = "total[0] = seen + 1"


@pytest.fixture
def racy(tmp_path):
    (path := tmp_path / "racy.py").write_text(SCRIPT.format(atomic="pass", racy=STORE))
    return path


@pytest.fixture
def correct(tmp_path):
    (path := tmp_path / "correct.py").write_text(SCRIPT.format(atomic=STORE, racy="pass"))
    return path


@pytest.mark.parametrize("strategy", ["mixed", "random", "pct", "exhaustive"])
def test_each_strategy_finds_it_and_the_token_replays_it(l0sim, racy, strategy):
    assert l0sim("run", racy)[0] == 0
    status, report = l0sim("explore", racy, "--strategy", strategy)
    failure = report["failure"]
    assert (status, failure["findings"][0]["rule"]) == (1, "SCENARIO-EXPECTATION")
    assert len(choices.parse_token(failure["token"])) <= 2
    status, again = l0sim("run", racy, "--schedule", failure["token"])
    assert (status, again["findings"]) == (1, failure["findings"])


def test_the_twin_passes_every_schedule(l0sim, correct):
    status, report = l0sim("explore", correct, "--schedules", 60)
    assert (status, report["schedules"], report["failure"]) == (0, 60, None)


def test_an_exhaustive_search_tries_each_schedule_once(l0sim, correct):
    """The two threads take the lock four times in all, and any of those may stall."""
    reports = [
        l0sim("explore", correct, "--strategy=exhaustive", "--bound", n)[1] for n in (0, 1, 2, 4)
    ]
    assert [report["schedules"] for report in reports] == [1, 1 + 4, 1 + 4 + 6, 2**4]
    assert all(report["exhausted"] for report in reports)
    assert not l0sim("explore", correct, "--strategy=exhaustive", "--schedules=3")[1]["exhausted"]


def test_workers_give_the_same_report(l0sim, racy):
    common = racy, "--strategy=random", "--seed=5", "--output=out.py"
    assert l0sim("explore", *common, "--jobs=2") == l0sim("explore", *common)


def test_an_interrupt_keeps_what_was_found(racy):
    class Interrupted(ScriptTarget):
        def sources(self, setup):
            raise KeyboardInterrupt

    with open_executor() as executor:
        found = explore(Interrupted(ScriptFile.read(str(racy))), Setup(), Plan(), executor)
    assert found.interrupt
    assert found.failure.token.startswith("t1:s")


def test_a_cut_that_makes_a_loop_endless_is_rejected():
    body = "n = 0", "while n < 3: n += 1", "sim.expect(n == 3, False)"
    text = "\n    ".join(["def scenario(sim):", *body])

    class OwnSource(ScriptTarget):
        """As a catalogue entry, whose own code is what is shrunk."""

        def sources(self, setup):
            yield text, Setup()

    with open_executor() as executor:
        found = explore(OwnSource(ScriptFile("loop.py", text.encode())), Setup(), Plan(), executor)
    assert "n += 1" in found.failure.scenario


@pytest.mark.parametrize("schedule", ["random:7", "pct:7", "pct:8:20"])
def test_recorded_choices_repeat_the_run(schedule):
    def scenario(sim):
        def work():
            queue, memory = sim.queue(), sim.usm("device", 64)
            for _ in range(5):
                sim.ur.enqueue_usm_fill(queue, memory, b"*", 64)
            sim.ur.queue_finish(queue)

        assert sim.context
        sim.host.spawn(work)
        work()

    first = run_scenario(scenario, Setup(schedule=schedule))
    token = choices.format_token(choices.unpack_choices(first.choices))
    second = run_scenario(scenario, Setup(schedule=token))
    assert token != "t1:0"
    assert (second.choices, second.simulated_ns) == (first.choices, first.simulated_ns)


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("t2:r0.4", "start with t1:"),
        ("t1:r0.9", "one like r3.4"),
        ("t1:", "one like r3.4"),
        ("t1:o0.14", "one like"),
    ],
)
def test_a_bad_token_is_refused(token, message):
    with pytest.raises(InputError, match=message):
        Machine(schedule=token)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "give one of"),
        (("--generate", "a.py"), "give one of"),
        (("no-such-entry",), "event-cache-mixed-kinds"),
        (("--generate", "--strategy=exhaustive"), "needs one program"),
        (("--generate", "--adapter=v9"), "unknown adapter"),
    ],
)
def test_bad_usage(l0sim, words, message):
    status, text = l0sim("explore", *words)
    assert status == 2
    assert message in text
