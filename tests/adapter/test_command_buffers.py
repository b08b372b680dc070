"""Command buffers give the right bytes in each way that they are run, and after each failure."""

import pytest
from ur_rig import (
    ADD_ONE,
    BATCHED,
    DISCARD,
    IMMEDIATE,
    OUT_OF_ORDER,
    PROFILING,
    SCHEDULES,
    SIZE,
    Rig,
    clean,
    each_adapter,
    refused,
)

from adapter import ProfilingInfo, UrError
from adapter.defects import find_defect
from l0lab import Setup, run_scenario
from l0lab.catalogue import entries
from l0sim import KernelCode

APPENDED = {"UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH": "1"}
IN_ORDER_LISTS = {"UR_L0_USE_DRIVER_INORDER_LISTS": "1"}
WAYS = {
    "v1": ("v1", {}),
    "v1, in-order lists": ("v1", IN_ORDER_LISTS),
    "v1, appended": ("v1", APPENDED),
    "v1, appended to in-order lists": ("v1", APPENDED | IN_ORDER_LISTS),
    "v2": ("v2", {}),
}
each_way = pytest.mark.parametrize(("adapter", "env"), WAYS.values(), ids=list(WAYS))
each_order = pytest.mark.parametrize("in_order", [False, True])


def record_increment(rig, data, in_order=False, **traits):
    """Record a copy of host `data` to the device, an increment there, and a copy back."""
    ur, scratch = rig.ur, rig.usm("device", SIZE)
    commands = ur.command_buffer_create_exp(rig.context, rig.device, in_order=in_order, **traits)
    point = ur.command_buffer_append_usm_memcpy_exp(commands, scratch, data, SIZE, sync_point=True)
    point = ur.command_buffer_append_kernel_launch_exp(
        commands,
        rig.kernel(ADD_ONE),
        arguments=[scratch],
        after=[point] * (not in_order),
        sync_point=True,
    )
    after = [point] * (not in_order)
    ur.command_buffer_append_usm_memcpy_exp(commands, data, scratch, SIZE, after=after)
    ur.command_buffer_finalize_exp(commands)
    return commands


@each_way
@each_order
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_executions_follow_their_queue_and_each_other(adapter, env, in_order, schedule):
    kinds = [IMMEDIATE, IMMEDIATE | DISCARD, IMMEDIATE | OUT_OF_ORDER]
    kinds += [] if APPENDED.keys() & env.keys() else [BATCHED, BATCHED | OUT_OF_ORDER]
    with clean(adapter, env, schedule=schedule) as rig:
        ur, data = rig.ur, rig.usm("host", SIZE)
        commands = record_increment(rig, data, in_order)
        for kind in kinds:
            queue = rig.queue(kind)
            rig.fill(queue, data, 7)
            ur.enqueue_events_wait_with_barrier(queue)
            ur.enqueue_command_buffer_exp(queue, commands)
            rig.settle(ur.enqueue_command_buffer_exp(queue, commands, event=True))
            assert rig.holds(data, 9)
            ur.queue_release(queue)
        ur.enqueue_command_buffer_exp(rig.queue(IMMEDIATE), commands)
        ur.command_buffer_release_exp(commands)
        assert rig.holds(data, 10)


@pytest.mark.parametrize(
    ("device", "env", "ordinals"),
    [
        ("pvc", {}, [0, 0, 1]),
        ("pvc", {"UR_L0_USE_COPY_ENGINE": "1:3"}, [0, 0, 1]),
        ("pvc", {"UR_L0_USE_COPY_ENGINE": "0"}, [0, 0]),
        ("bmg", {}, [0, 0, 1]),
        ("dg2", {}, [0, 0]),
        ("lnl", {}, [0, 0]),
    ],
)
def test_v1_gives_copies_to_the_main_copy_engine_where_upstream_does(device, env, ordinals):
    with clean("v1", env, device=device) as rig:
        commands = record_increment(rig, rig.usm("host", SIZE))
        rig.settle(rig.ur.enqueue_command_buffer_exp(rig.queue(IMMEDIATE), commands, event=True))
        executed = rig.arguments("zeCommandQueueExecuteCommandLists")
        assert [arguments[0].ordinal for arguments in executed] == ordinals
        rig.ur.command_buffer_release_exp(commands)


@each_way
@each_order
@pytest.mark.parametrize("kind", [IMMEDIATE, BATCHED])
def test_whichever_call_of_an_enqueue_fails_the_next_one_is_right(adapter, env, in_order, kind):
    kind = IMMEDIATE if APPENDED.keys() & env.keys() else kind
    failures = 0
    for nth in range(1, 20):
        with clean(adapter, env) as rig:
            ur, queue, data = rig.ur, rig.queue(kind), rig.usm("host", SIZE)
            commands = record_increment(rig, data, in_order)
            rig.round(queue, data)
            try:
                with rig.machine.faults.during(f"out-of-host-memory:{nth}"):
                    ur.enqueue_command_buffer_exp(queue, commands)
            except UrError:
                failures += 1
            rig.fill(queue, data, 7)
            rig.settle(ur.enqueue_command_buffer_exp(queue, commands, event=True))
            assert rig.holds(data, 8), nth
            ur.command_buffer_release_exp(commands)
    assert failures


@each_way
def test_finalizing_goes_on_from_the_call_that_failed(adapter, env):
    with clean(adapter, env) as rig:
        ur, data = rig.ur, rig.usm("host", SIZE)
        commands = ur.command_buffer_create_exp(rig.context, rig.device)
        ur.command_buffer_append_usm_fill_exp(commands, data, b"\x07", SIZE)
        fault = "out-of-host-memory:1:zeCommandListAppendBarrier"
        with refused("OUT_OF_HOST_MEMORY"), rig.machine.faults.during(fault):
            ur.command_buffer_finalize_exp(commands)
        with refused("INVALID_OPERATION"):
            ur.command_buffer_append_usm_fill_exp(commands, data, b"\x08", SIZE)
        ur.command_buffer_finalize_exp(commands)
        for _ in range(2):
            ur.enqueue_command_buffer_exp(rig.queue(IMMEDIATE), commands)
        ur.command_buffer_release_exp(commands)
        assert rig.holds(data, 7)


@each_way
def test_the_times_of_an_execution_span_its_commands_and_outlast_the_next(adapter, env):
    with clean(adapter, env, schedule="timed") as rig:
        ur, queue = rig.ur, rig.queue(IMMEDIATE | PROFILING)
        slow = rig.kernel(KernelCode("slow", duration_ns=100_000))
        commands = ur.command_buffer_create_exp(rig.context, rig.device, profiling=True)
        point = ur.command_buffer_append_kernel_launch_exp(commands, slow, sync_point=True)
        ur.command_buffer_append_kernel_launch_exp(commands, slow, after=[point])
        ur.command_buffer_finalize_exp(commands)
        events = [ur.enqueue_command_buffer_exp(queue, commands, event=True) for _ in range(2)]
        ur.event_wait(events)
        moments = ProfilingInfo.COMMAND_START, ProfilingInfo.COMMAND_END
        times = [ur.event_get_profiling_info(e, moment) for e in events for moment in moments]
        assert times == sorted(set(times))
        if adapter == "v1":
            assert 200_000 <= times[1] - times[0] < 220_000
        rig.release(*events)
        ur.command_buffer_release_exp(commands)


def test_on_v1_only_a_profiling_command_buffer_has_times():
    with clean("v1") as rig:
        commands = record_increment(rig, rig.usm("host", SIZE))
        ran = rig.ur.enqueue_command_buffer_exp(rig.queue(PROFILING), commands, event=True)
        rig.ur.command_buffer_release_exp(commands)
        with refused("PROFILING_INFO_NOT_AVAILABLE"):
            rig.ur.event_get_profiling_info(ran, ProfilingInfo.COMMAND_END)
        rig.release(ran)


def test_a_batched_queue_refuses_a_command_buffer_that_must_be_appended():
    with clean("v1", APPENDED) as rig:
        commands = record_increment(rig, rig.usm("host", SIZE))
        with refused("UNSUPPORTED_FEATURE"):
            rig.ur.enqueue_command_buffer_exp(rig.queue(BATCHED), commands)
        rig.ur.command_buffer_release_exp(commands)


@each_adapter
def test_dg2_refuses_to_update_arguments(adapter):
    with clean(adapter, device="dg2") as rig:
        ur, data = rig.ur, rig.usm("host", SIZE)
        commands = ur.command_buffer_create_exp(rig.context, rig.device, updatable=True)
        kernel = rig.kernel(ADD_ONE)
        ur.command_buffer_append_kernel_launch_exp(commands, kernel, arguments=[data], label="a")
        ur.command_buffer_finalize_exp(commands)
        with refused("UNSUPPORTED_FEATURE"):
            ur.command_buffer_update_kernel_launch_exp(commands, "a", {0: data})
        ur.command_buffer_update_kernel_launch_exp(commands, "a", global_size=[2])
        ur.command_buffer_release_exp(commands)


def test_the_event_of_an_appended_execution_is_not_taken_for_the_one_that_starts_its_resets():
    rig = Rig("v1@2026.2.1", APPENDED, schedule="eager")
    commands, queue = record_increment(rig, rig.usm("host", SIZE)), rig.queue()
    for _ in range(2):
        rig.ur.enqueue_command_buffer_exp(queue, commands, event=True)
    assert rig.rules == ["ZE-LIST-EXEC-IN-FLIGHT"]


@pytest.mark.parametrize(
    ("defect", "kind", "rule"),
    [("skips-in-order-queue", 0, "UR-ORDER"), ("started-by-host", OUT_OF_ORDER, "UR-BARRIER")],
)
def test_an_execution_that_passes_its_queue_is_found_with_no_race(defect, kind, rule):
    rig = Rig("v1", defects=[find_defect(f"command-buffer-{defect}")])
    commands, queue = record_increment(rig, rig.usm("host", SIZE)), rig.queue(kind)
    rig.fill(queue, rig.usm("host", SIZE))
    rig.ur.enqueue_events_wait_with_barrier(queue)
    rig.ur.enqueue_command_buffer_exp(queue, commands)
    rig.ur.queue_finish(queue)
    assert set(rig.rules) == {rule}


@pytest.mark.parametrize(
    ("adapter", "count", "size"), [("v1@2026.2.1", 150, 1), ("v2", 150, 1), ("v2", 4, 2000)]
)
def test_command_buffers_that_the_program_holds_are_no_growth(adapter, count, size):
    def scenario(sim):
        ur, data = sim.ur, sim.usm("shared", SIZE)
        held = []
        for _ in range(count):
            held.append(ur.command_buffer_create_exp(sim.context, sim.device))
            for _ in range(size):
                ur.command_buffer_append_usm_fill_exp(held[-1], data, b"a", 1, sync_point=True)
        for commands in held:
            ur.command_buffer_release_exp(commands)

    assert run_scenario(scenario, Setup(adapter=adapter)).findings == []


@pytest.mark.parametrize(
    ("name", "device", "faulty"),
    [
        ("ends-before-its-resets", "pvc", ["2025.1.1"]),
        ("ends-before-its-resets", "dg2", []),
        ("start-reset-early", "pvc", ["2025.0.5"]),
        ("start-reset-early", "dg2", ["2025.0.5", "2025.1.1"]),
    ],
)
def test_with_no_variable_only_2025_1_appends_and_only_on_pvc(name, device, faulty):
    case = entries()[f"command-buffer-{name}"].cases[0]
    setup = Setup(device=device, schedule=case.setup.schedule)
    releases = "2025.0.5", "2025.1.1", "2025.2.2"
    runs = {r: run_scenario(case.scenario, setup | Setup(adapter=f"v1@{r}")) for r in releases}
    assert [release for release, run in runs.items() if case.shows_in(run)] == faulty


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_launch_that_the_driver_refuses_leaves_its_label_free(adapter):
    with clean(adapter) as sim:
        commands = sim.ur.command_buffer_create_exp(sim.context, sim.device, updatable=True)
        kernel, append = (
            sim.kernel(KernelCode("idle")),
            sim.ur.command_buffer_append_kernel_launch_exp,
        )
        with refused("OUT_OF_HOST_MEMORY"), sim.machine.faults.during("out-of-host-memory:1"):
            append(commands, kernel, [1], label="first")
        append(commands, kernel, [1], label="first")
        with refused("INVALID_VALUE"):
            append(commands, kernel, [1], label="first")
        sim.ur.command_buffer_release_exp(commands)
