"""Graph capture on each kind of v2 queue, and the SYCL layer above it."""

import runpy
from pathlib import Path

import pytest
from ur_rig import ADD_ONE, KINDS, SIZE, Rig, clean, each_kind, profile, refused

from adapter import SyclContext, SyclError
from l0sim import InputError

ROOT = Path(__file__).parents[2]
each_fork_kind = pytest.mark.parametrize("fork_kind", KINDS.values(), ids=list(KINDS))


def replay(sim, queue, graph, times=1):
    executable = sim.ur.graph_instantiate_graph_exp(graph)
    for _ in range(times):
        sim.settle(sim.ur.enqueue_graph_exp(queue, executable, event=True))
    sim.ur.graph_executable_graph_destroy_exp(executable)
    sim.ur.graph_destroy_exp(graph)


@each_kind
def test_captured_work_runs_only_when_replayed(kind):
    with clean("v2", schedule="eager") as sim:
        ur, queue, memory = sim.ur, sim.queue(kind), sim.usm("shared", SIZE)
        graph = ur.graph_create_exp(sim.context)
        assert ur.graph_is_empty_exp(graph)
        ur.queue_begin_capture_into_graph_exp(queue, graph)
        ur.enqueue_kernel_launch(queue, sim.kernel(ADD_ONE, [memory]))
        assert ur.queue_get_graph_exp(queue) is graph
        assert ur.queue_end_graph_capture_exp(queue) is graph
        assert not ur.graph_is_empty_exp(graph)
        ur.queue_finish(queue)
        assert sim.holds(memory, 0)
        replay(sim, queue, graph, 3)
        assert sim.holds(memory, 3)


@each_kind
def test_work_from_before_the_capture_stays_out_of_it(kind):
    with clean("v2") as sim:
        ur, queue, memory = sim.ur, sim.queue(kind), sim.usm("shared", SIZE)
        ur.enqueue_kernel_launch(queue, sim.kernel(ADD_ONE, [memory]))
        ur.queue_begin_graph_capture_exp(queue)
        graph = ur.queue_end_graph_capture_exp(queue)
        assert ur.graph_is_empty_exp(graph)
        ur.queue_finish(queue)
        assert sim.holds(memory, 1)
        ur.graph_destroy_exp(graph)


def forked(sim, kind, fork_kind):
    origin, fork, memory = sim.queue(kind), sim.queue(fork_kind), sim.usm("shared", SIZE)
    kernel = sim.kernel(ADD_ONE, [memory])
    sim.ur.queue_begin_graph_capture_exp(origin)
    filled = sim.fill(origin, memory, event=True)
    assert not sim.ur.queue_is_graph_capture_enabled_exp(fork)
    sim.ur.enqueue_kernel_launch(fork, kernel, wait=[filled])
    assert sim.ur.queue_is_graph_capture_enabled_exp(fork)
    # It needs no dependency to be captured.
    return origin, fork, memory, [filled, sim.ur.enqueue_kernel_launch(fork, kernel, event=True)]


@each_kind
@each_fork_kind
@pytest.mark.parametrize("join", ["enqueue_events_wait", "enqueue_events_wait_with_barrier"])
def test_a_fork_that_is_joined_is_part_of_the_graph(kind, fork_kind, join):
    with clean("v2") as sim:
        origin, fork, memory, events = forked(sim, kind, fork_kind)
        getattr(sim.ur, join)(origin, events[1:])
        graph = sim.ur.queue_end_graph_capture_exp(origin)
        assert not sim.ur.queue_is_graph_capture_enabled_exp(fork)
        sim.release(*events)
        replay(sim, origin, graph, 2)
        assert sim.holds(memory, 9)
        sim.round(fork, memory)
        assert sim.holds(memory, 7)


@each_kind
@each_fork_kind
def test_a_fork_that_is_not_joined_spoils_the_graph(kind, fork_kind):
    with clean("v2", finds=["ZE-GRAPH-UNJOINED"]) as sim:
        origin, fork, memory, events = forked(sim, kind, fork_kind)
        with refused("GRAPH_UNJOINED_FORKS"):
            sim.ur.queue_end_graph_capture_exp(origin)
        sim.release(*events)
        sim.round(fork, memory)
        assert sim.holds(memory, 7)


@each_kind
def test_two_captures_cannot_be_merged(kind):
    with clean("v2", finds=["ZE-GRAPH-MERGE"]) as sim:
        queues, memory = [sim.queue(kind), sim.queue(kind)], sim.usm("device", SIZE)
        for queue in queues:
            sim.ur.queue_begin_graph_capture_exp(queue)
        filled = sim.fill(queues[0], memory, event=True)
        with refused("GRAPH_CAPTURE_MERGE_ATTEMPT"):
            sim.fill(queues[1], memory, wait=[filled], event=True)
        for queue in queues:
            sim.ur.graph_destroy_exp(sim.ur.queue_end_graph_capture_exp(queue))
        sim.release(filled)


@each_kind
def test_a_queue_that_is_not_capturing_has_no_graph(kind):
    with clean("v2", finds=["ZE-GRAPH-END-IDLE"]) as sim:
        queue = sim.queue(kind)
        with refused("INVALID_OPERATION"):
            sim.ur.queue_get_graph_exp(queue)
        with refused("COMMAND_LIST_NOT_CAPTURING"):
            sim.ur.queue_end_graph_capture_exp(queue)


@pytest.mark.parametrize("kind", KINDS)
def test_only_a_batched_queue_can_be_finished_while_it_captures(kind):
    sim = Rig("v2")
    sim.ur.queue_begin_graph_capture_exp(queue := sim.queue(KINDS[kind]))
    sim.fill(queue, sim.usm("device", SIZE))
    if kind == "batched":
        sim.ur.queue_finish(queue)
    else:
        with refused("GRAPH_CAPTURE_UNSUPPORTED"):
            sim.ur.queue_finish(queue)
    assert sim.rules == ["ZE-GRAPH-HOST-SYNC"] * (kind != "batched")


@each_kind
def test_an_event_released_during_a_capture_does_not_break_other_work(kind):
    with clean("v2") as sim:
        queue, other, memory = sim.queue(kind), sim.queue(kind), sim.usm("shared", SIZE)
        sim.ur.queue_begin_graph_capture_exp(queue)
        sim.release(sim.fill(queue, memory, 9, event=True))
        sim.round(other, memory)
        assert sim.holds(memory, 7)
        graph = sim.ur.queue_end_graph_capture_exp(queue)
        sim.round(queue, memory)
        replay(sim, other, graph)
        assert sim.holds(memory, 9)


@each_kind
def test_capture_needs_the_drivers_extension(kind, tmp_path):
    device = profile(
        tmp_path, 'driver.extensions = ["ZE_experimental_immediate_command_list_append"]'
    )
    with clean("v2", device=device) as sim, refused("UNSUPPORTED_FEATURE"):
        sim.ur.queue_begin_graph_capture_exp(sim.queue(kind))


@each_kind
@pytest.mark.parametrize("state", ["ask-every-time", "cached-flag", "ask-while-possible"])
@pytest.mark.parametrize("what", ["host task", "buffer accessor"])
def test_sycl_refuses_only_while_recording(kind, state, what):
    with clean("v2") as sim:
        queue, memory = SyclContext(sim.ur, state).queue(sim.queue(kind)), sim.usm("host", SIZE)
        buffer, kernel, ran = sim.ur.mem_buffer_create(sim.context, SIZE), sim.kernel(ADD_ONE), []

        def group(handler):
            if what == "host task":
                handler.host_task(lambda: ran.append(1))
            else:
                handler.parallel_for((1,), kernel, handler.accessor(buffer))

        queue.begin_recording()
        queue.submit(lambda handler: handler.fill(memory, b"\7", SIZE))
        with pytest.raises(SyclError, match=what):
            queue.submit(group)
        replay(sim, sim.queue(), queue.end_recording())
        assert sim.holds(memory, 7)
        sim.settle(queue.submit(group, event=True))
        assert len(ran) + sim.ur.calls["urEnqueueKernelLaunchWithArgsExp"] == 1
        sim.ur.mem_release(buffer)


@each_kind
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_sycl_host_task_follows_its_dependencies(adapter, kind):
    with clean(adapter) as sim:
        queue, memory, seen = SyclContext(sim.ur).queue(sim.queue(kind)), sim.usm("host", SIZE), []
        filled = queue.submit(lambda h: h.fill(memory, b"\7", SIZE), event=True)
        queue.submit(
            lambda h: (h.depends_on(filled), h.host_task(lambda: seen.append(sim.holds(memory, 7))))
        )
        assert seen == [True]
        sim.release(filled)


def test_sycl_refuses_two_actions_and_an_unknown_capture_state():
    with clean("v2") as sim:
        with pytest.raises(SyclError, match="one action"):
            SyclContext(sim.ur).queue(sim.queue()).submit(lambda h: [*map(h.host_task, [id, id])])
        with pytest.raises(InputError, match="ask-every-time"):
            SyclContext(sim.ur, "guess")


def test_which_ways_of_knowing_the_capture_state_are_correct():
    benchmark = runpy.run_path(str(ROOT / "benchmarks/capture_state.py"))
    rows = benchmark["measure"]()
    assert {row.way: (row.right_under_fork, row.right_under_native_capture) for row in rows} == {
        "ask-every-time": (True, True),
        "cached-flag": (False, False),
        "ask-while-possible": (True, True),
    }
    assert benchmark["table"](rows) in (ROOT / "docs/figures.md").read_text()
