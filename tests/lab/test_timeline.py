"""The trace for Perfetto, read as Perfetto reads it."""

import json
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner

from adapter import QueueFlag
from l0lab import Setup, run_scenario
from l0lab.cli import main
from l0lab.reports import timeline
from l0sim import KernelCode

LOG = str(Path(__file__).parents[1] / "data" / "blocking-idle-2025.2.2.log.gz")


def ns(microseconds):
    return round(microseconds * 1000)


class Trace:
    def __init__(self, path):
        self.phases = defaultdict(list)
        for record in json.loads(path.read_text())["traceEvents"]:
            self.phases[record["ph"]].append(record)
        self.tracks = {m["tid"]: m["args"]["name"] for m in self.phases["M"] if "tid" in m}

    def open_at(self, point):
        """Return the names of the slices that are open there, outermost first."""
        return [
            each["name"]
            for each in self.phases["X"]
            if each["tid"] == point["tid"] and 0 <= ns(point["ts"] - each["ts"]) < ns(each["dur"])
        ]

    def arrows(self):
        pairs = list(zip(self.phases["s"], self.phases["f"], strict=True))
        assert all(start["id"] == end["id"] and start["ts"] <= end["ts"] for start, end in pairs)
        return [(self.open_at(start), self.open_at(end)) for start, end in pairs]

    def counter(self, name):
        values = [c["args"][name] for c in self.phases["C"] if name in c["args"]]
        return [values[0], *(b for a, b in pairwise(values) if a != b)]

    def marks(self):
        return [mark["name"] for mark in self.phases["i"]]


@pytest.fixture
def trace_of(tmp_path):
    def trace_of(scenario, **choices):
        run_scenario(scenario, Setup(adapter="v1", timeline=tmp_path / "trace.json", **choices))
        return Trace(tmp_path / "trace.json")

    return trace_of


def fill_then_copy(sim):
    ur, source, destination = sim.ur, sim.usm("shared", 64), sim.usm("shared", 64)
    first, second = sim.queue(), sim.queue()
    filled = ur.enqueue_usm_fill(first, source, b"x", 64, event=True)
    copied = ur.enqueue_usm_memcpy(second, destination, source, 64, wait=[filled], event=True)
    sim.host.join(sim.host.spawn(ur.event_wait, [copied], name="waiter"))
    ur.queue_finish(first)
    ur.queue_finish(second)
    ur.event_release(filled)
    ur.event_release(copied)


@pytest.mark.parametrize("schedule", ["timed", "lazy", "random:1"])
def test_it_follows_work_from_call_to_wait(trace_of, schedule):
    trace = trace_of(fill_then_copy, schedule=schedule)
    assert {"thread[0]", "waiter", "device[0].compute[0]"} < set(trace.tracks.values())
    assert (["fill"], ["copy"]) in trace.arrows()
    assert (["copy"], ["urEventWait", "zeEventHostSynchronize", "woken"]) in trace.arrows()
    assert (trace.counter("live"), trace.marks()) == ([0, 1, 2, 1, 0], [])
    assert trace.counter("cached")[-4:] == [1, 2, 1, 0]


def test_a_signal_from_the_host_has_an_arrow(trace_of):
    def scenario(sim):
        ze = sim.ze
        context = ze.context_create()
        commands = ze.command_list_create_immediate(context, ze.device_get()[0])
        event = ze.event_create(ze.event_pool_create(context, 1), 0)
        ze.command_list_append_wait_on_events(commands, [event])
        ze.event_host_signal(event)
        sim.host.sleep(10_000)

    for schedule in ("timed", "eager"):
        assert trace_of(scenario, schedule=schedule).arrows() == [(["zeEventHostSignal"], ["wait"])]


def test_overlapping_commands_get_lanes(trace_of):
    def scenario(sim):
        queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
        for memory in [sim.usm("device", 2**25) for _ in range(3)]:
            sim.ur.enqueue_usm_fill(queue, memory, b"x" * 64, 2**25)

    trace = trace_of(scenario)
    fills = [each for each in trace.phases["X"] if each["name"] == "fill"]
    assert [trace.open_at(fill) for fill in fills] == [["fill"]] * 6
    assert "device[0].compute[0] lane 3" in trace.tracks.values()


def test_a_wait_for_a_lock_has_its_name(trace_of):
    def scenario(sim):
        kernel = sim.kernel(KernelCode("shared"))
        queues = sim.queue(), sim.queue()
        for queue in queues:
            sim.ur.enqueue_kernel_launch(queue, kernel)
        for queue in queues:
            sim.host.spawn(sim.ur.enqueue_kernel_launch, queue, kernel)

    trace = trace_of(scenario)
    (wait,) = [each for each in trace.phases["X"] if each["name"].startswith("wait for")]
    assert trace.tracks[wait["tid"]] == "thread[2]"
    names = ["urEnqueueKernelLaunch", "wait for the lock of the kernel shared"]
    assert trace.open_at(wait) == names


def test_a_hang_shows_its_finding_and_the_stuck_commands(trace_of):
    trace = trace_of(fill_then_copy, faults=["stall:1"])
    assert trace.marks() == ["error ZE-ENGINE-STALLED"]
    stuck = [each["name"] for each in trace.phases["X"] if "never" in each["name"]]
    assert stuck == ["fill (never ended)", "copy (never ended)"]


def test_a_long_run_is_cut_off(trace_of, monkeypatch):
    monkeypatch.setattr(timeline, "_MAX_SLICES", 20)
    trace = trace_of(fill_then_copy)
    assert (len(trace.phases["X"]), trace.marks()) == (20, ["timeline cut off after 20 slices"])


@pytest.mark.parametrize(
    ("words", "marks"),
    [
        (["replay", LOG], []),
        (["repro", "blocking-copy-left-in-batch"], ["error UR-BLOCKING-RETURNED-EARLY"]),
    ],
)
def test_commands_write_it(tmp_path, words, marks):
    assert CliRunner().invoke(main, [*words, "--timeline", tmp_path / "t.json"]).exit_code == 0
    trace = Trace(tmp_path / "t.json")
    assert trace.marks()[:1] == marks
    assert "urEnqueueUSMMemcpy" in {each["name"] for each in trace.phases["X"]}


@pytest.mark.parametrize(
    "words",
    [
        ["repro", "--all", "--timeline", "t.json"],
        ["replay", "app.log", "--timeline", "app.log"],
        ["replay", "app.log", "--timeline", "-"],
        ["replay", "app.log", "--timeline", "missing/t.json"],
        ["replay", "app.log", "--timeline", "t.json", "--json", "t.json"],
    ],
)
def test_a_bad_place_for_it_is_refused(tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    Path("app.log").write_bytes(log := Path(LOG).read_bytes())
    assert CliRunner().invoke(main, words).exit_code == 2
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [log]
