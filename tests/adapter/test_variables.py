"""Each environment variable changes what upstream says that it changes."""

from functools import partial

import pytest
from ur_rig import ADD_ONE, BATCHED, DISCARD, OUT_OF_ORDER, SIZE, Rig, clean, profile

from adapter.common.settings import variable_names
from l0sim import CommandQueueFlag, InputError

EXECUTE = "zeCommandQueueExecuteCommandLists"
IMMEDIATE_LIST = "zeCommandListCreateImmediate"
BARRIER = "zeCommandListAppendBarrier"
IN_ORDER_LISTS = {"UR_L0_USE_DRIVER_INORDER_LISTS": 1}
GROUPED = {"UR_L0_IMMEDIATE_COMMANDLISTS_BATCH_EVENT_COMPLETIONS": 1}


def fills(function, sim, flags=0, count=9):
    queue, memory = sim.queue(flags), sim.usm("device", count * SIZE)
    for n in range(count):
        sim.fill(queue, memory + n * SIZE)
    return sim.calls[function]


def copies(sim, flags=0, destination="host"):
    queue, source = sim.queue(flags), sim.usm("device", SIZE)
    for _ in range(9):
        sim.copy(queue, sim.usm(destination, SIZE), source)


def rounds(function, sim):
    queue, memory = sim.queue(), sim.usm("device", SIZE)
    for _ in range(9):
        sim.round(queue, memory)
    return sim.calls[function]


def copy_batches(sim):
    copies(sim, BATCHED)
    return sim.calls[EXECUTE]


def engines(work, sim):
    work(sim)
    return sorted({args[2:4] for args in sim.arguments(IMMEDIATE_LIST)[1:]})


def lists_of_two_threads(sim):
    queue = sim.queue(OUT_OF_ORDER)
    for _ in range(2):
        sim.host.join(sim.host.spawn(sim.fill, queue, sim.usm("device", SIZE)))
    return sim.calls[IMMEDIATE_LIST] - 1


def waits_for_finished_work(sim):
    filled = sim.fill(sim.queue(), sim.usm("device", SIZE), event=True)
    sim.host.sleep(1_000_000)
    sim.fill(sim.queue(), sim.usm("device", SIZE), wait=[filled])
    sim.release(filled)
    return len(sim.arguments("zeCommandListAppendMemoryFill")[-1][-1])


def barriers_over_two_engines(sim):
    queue, source = sim.queue(OUT_OF_ORDER), sim.usm("device", SIZE)
    sim.fill(queue, sim.usm("device", SIZE))
    sim.copy(queue, sim.usm("host", SIZE), source)
    sim.ur.enqueue_events_wait_with_barrier(queue)
    return sim.calls[BARRIER]


def lists_reclaimed(sim):
    queue = sim.queue(BATCHED)
    sim.fill(queue, source := sim.usm("device", SIZE))
    sim.copy(queue, sim.usm("host", SIZE), source)
    return sim.calls["zeFenceReset"]


def in_order_barriers(sim):
    filled = sim.fill(sim.queue(), sim.usm("device", SIZE), event=True)
    sim.ur.enqueue_events_wait_with_barrier(sim.queue(), [filled])
    sim.release(filled)
    return sim.calls[BARRIER]


def is_locked_out_by_a_finish(flags, sim):
    """Whether a flush has to wait while another thread finishes a kernel of 10 ms."""
    queue = sim.queue(flags)
    slow = sim.kernel(type(ADD_ONE)("slow", duration_ns=10_000_000))
    sim.ur.enqueue_kernel_launch(queue, slow)
    sim.host.spawn(sim.ur.queue_finish, queue)
    sim.host.sleep(1_000_000)
    sim.ur.queue_flush(queue)
    return sim.host.now_ns > 10_000_000


def spends_time_on_locks(sim):
    queue, start = sim.queue(), sim.host.now_ns
    sim.ur.queue_flush(queue)
    return sim.host.now_ns - start > sim.machine.profile.costs.adapter_call_ns


def lists_of_a_new_queue(sim):
    sim.queue(BATCHED)
    return sim.calls["zeCommandListCreate"]


def hints_at_copy_offload(sim):
    sim.queue()
    return bool(sim.arguments(IMMEDIATE_LIST)[-1][4] & CommandQueueFlag.COPY_OFFLOAD_HINT)


def launches_in_one_call(sim):
    arguments = [sim.usm("device", SIZE)]
    sim.ur.enqueue_kernel_launch_with_args_exp(sim.queue(), sim.kernel(ADD_ONE), (1,), arguments)
    return sim.calls["zeCommandListAppendLaunchKernelWithArguments"]


def appended_command_buffers(sim):
    ur, queue = sim.ur, sim.queue()
    recorded = ur.command_buffer_create_exp(sim.context, sim.device)
    ur.command_buffer_append_usm_fill_exp(recorded, sim.usm("device", SIZE), b"\1", SIZE)
    ur.command_buffer_finalize_exp(recorded)
    ur.enqueue_command_buffer_exp(queue, recorded)
    ur.queue_finish(queue)
    ur.command_buffer_release_exp(recorded)
    return "zeCommandListImmediateAppendCommandListsExp" in sim.calls


def case(name, value, probe, unset, when_set, adapter="v1", env=None, toml="", schedule="timed"):
    name = name if name.startswith(("SYCL_", "UR_")) else f"UR_L0_{name}"
    values = name, value, probe, unset, when_set, adapter, env or {}, toml, schedule
    return pytest.param(*values, id=f"{name}={value}")


batches = partial(fills, EXECUTE, flags=BATCHED)
queries = partial(fills, "zeEventQueryStatus")
groups = partial(fills, BARRIER, flags=OUT_OF_ORDER, count=300)
fill_engines, copy_engines = partial(engines, partial(fills, "")), partial(engines, copies)
COMPUTE, MAIN_COPY = [(0, 0)], [(1, 0)]
CASES = [
    case("UR_LOADER_USE_LEVEL_ZERO_V2", 1, lambda sim: sim.ur.adapter, "v1", "v2", None),
    case("SYCL_UR_USE_LEVEL_ZERO_V2", 1, lambda sim: sim.ur.adapter, "v1", "v2", None),
    case("SYCL_UR_TRACE", 2, batches, 3, 2, schedule="lazy"),
    case("USE_IMMEDIATE_COMMANDLISTS", 0, lambda sim: fills(EXECUTE, sim) > 0, False, True),
    case("USE_IMMEDIATE_COMMANDLISTS", 2, lists_of_two_threads, 1, 2),
    case("USE_DRIVER_INORDER_LISTS", 1, partial(rounds, "zeEventHostReset"), 8, 0),
    case(
        *("USE_DRIVER_COUNTER_BASED_EVENTS", 0, partial(rounds, "zeEventHostReset"), 0, 8),
        env=IN_ORDER_LISTS,
    ),
    case("BATCH_SIZE", 2, batches, 3, 4, schedule="lazy"),
    case("BATCH_SIZE", "0:2", batches, 3, 5, schedule="lazy"),
    case("COPY_BATCH_SIZE", 2, copy_batches, 3, 4, schedule="lazy"),
    case("MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL", 4, partial(fills, "zeEventPoolCreate"), 1, 3),
    case("DISABLE_EVENTS_CACHING", 1, partial(rounds, "zeEventPoolCreate"), 1, 9),
    case("REUSE_DISCARDED_EVENTS", 0, partial(fills, "zeEventCreate", flags=DISCARD), 2, 9),
    case(
        *("DEVICE_SCOPE_EVENTS", 1, partial(rounds, "zeCommandListAppendSignalEvent"), 0, 9),
        env={"UR_L0_USE_IMMEDIATE_COMMANDLISTS": 0},
    ),
    case("SYCL_PI_LEVEL_ZERO_FILTER_EVENT_WAIT_LIST", 1, waits_for_finished_work, 1, 0),
    case("COMMANDLISTS_CLEANUP_THRESHOLD", 0, lists_reclaimed, 0, 1, schedule="eager"),
    case("IMMEDIATE_COMMANDLISTS_EVENT_CLEANUP_THRESHOLD", 4, lambda s: queries(s) > 0, 0, 1),
    case(
        *("IMMEDIATE_COMMANDLISTS_EVENT_CLEANUP_THRESHOLD", -1),
        *(lambda sim: queries(sim, count=1001) > 0, True, False),
    ),
    case("IMMEDIATE_COMMANDLISTS_BATCH_EVENT_COMPLETIONS", 1, groups, 0, 1),
    case("IMMEDIATE_COMMANDLISTS_EVENTS_PER_BATCH", 64, groups, 1, 4, env=GROUPED),
    case("IMMEDIATE_COMMANDLISTS_BATCH_MAX", 1, groups, 1, 0, env=GROUPED),
    case("USE_MULTIPLE_COMMANDLIST_BARRIERS", 0, barriers_over_two_engines, 3, 1),
    case("IN_ORDER_BARRIER_BY_SIGNAL", 0, in_order_barriers, 0, 1),
    case("USE_COMPUTE_ENGINE", 1, fill_engines, COMPUTE, [(0, 1)], toml="engines.compute = 2"),
    case(
        *("USE_COMPUTE_ENGINE", -1, fill_engines, COMPUTE, [(0, 0), (0, 1)]),
        toml="engines.compute = 2",
    ),
    case("USE_COPY_ENGINE", 0, copy_engines, MAIN_COPY, COMPUTE),
    case("USE_COPY_ENGINE", 1, copy_engines, MAIN_COPY, MAIN_COPY + [(2, n) for n in range(7)]),
    case("USE_COPY_ENGINE", "2:3", copy_engines, MAIN_COPY, [(2, 1), (2, 2)]),
    case("USE_COPY_ENGINE_FOR_IN_ORDER_QUEUE", 0, copy_engines, MAIN_COPY, COMPUTE),
    case(
        "USE_COPY_ENGINE_FOR_D2D_COPY",
        *(1, partial(engines, partial(copies, destination="device")), COMPUTE, MAIN_COPY),
    ),
    case("USE_COPY_ENGINE_FOR_FILL", 1, fill_engines, COMPUTE, MAIN_COPY),
    case("SERIALIZE", 2, partial(fills, "zeCommandQueueSynchronize", flags=BATCHED), 0, 9),
    case("QUEUE_FINISH_HOLD_LOCK", 1, partial(is_locked_out_by_a_finish, BATCHED), False, True),
    case(
        "QUEUE_SYNCHRONIZE_NON_BLOCKING",
        *(0, partial(is_locked_out_by_a_finish, OUT_OF_ORDER), False, True),
    ),
    case("EAGER_INIT", 1, lists_of_a_new_queue, 0, 20),
    case("SINGLE_THREAD_MODE", 1, spends_time_on_locks, True, False),
    case("CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH", 1, appended_command_buffers, False, True),
    case("V2_FORCE_BATCHED", 1, partial(fills, "zeCommandListCreate"), 0, 1, "v2"),
    case("V2_FORCE_DISABLE_COPY_OFFLOAD", 1, hints_at_copy_offload, True, False, "v2"),
    case(
        *("V2_DISABLE_ZE_LAUNCH_KERNEL_WITH_ARGS", 1, launches_in_one_call, 1, 0, "v2"),
        toml='driver.version = "1.14.37000"',
    ),
]
NOT_MODELLED = "UR_L0_TRACK_INDIRECT_ACCESS_MEMORY"
RELAXED = "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS"
"""Without it there is a finding, so test_allocation_limits.py has its cases."""
ALIASES = {names[0]: names[1:] for names in variable_names()}


@pytest.mark.parametrize(
    ("name", "value", "probe", "unset", "when_set", "adapter", "env", "toml", "schedule"), CASES
)
def test_a_variable_and_its_alias_have_their_effect(
    name, value, probe, unset, when_set, adapter, env, toml, schedule, tmp_path
):
    def observe(more):
        with clean(adapter, env | more, device=profile(tmp_path, toml), schedule=schedule) as sim:
            return probe(sim)

    assert observe({}) == unset
    for spelling in (name, *ALIASES[name]):
        assert observe({spelling: value}) == when_set


def test_every_variable_has_a_case():
    assert {each.values[0] for each in CASES} | {NOT_MODELLED, RELAXED} == set(ALIASES)


def test_a_variable_that_is_not_modelled_is_refused():
    with pytest.raises(InputError, match="not modelled"):
        Rig("v1", {NOT_MODELLED: "1"})


def test_the_ur_name_wins_over_its_alias():
    with clean("v1", {"UR_L0_BATCH_SIZE": 3, "SYCL_PI_LEVEL_ZERO_BATCH_SIZE": 1}) as sim:
        assert batches(sim) == 3


def test_the_shells_variables_are_not_read(monkeypatch):
    monkeypatch.setenv("UR_LOADER_USE_LEVEL_ZERO_V2", "1")
    assert Rig(None).ur.adapter == "v1"


@pytest.mark.parametrize(
    ("device", "env", "adapter"),
    [
        ("pvc", {}, "v1"),
        ("pvc-1550", {}, "v1"),
        ("dg2", {}, "v1"),
        ("bmg", {}, "v2"),
        ("bmg", {"UR_LOADER_USE_LEVEL_ZERO_V2": "0"}, "v1"),
        ("pvc", {"UR_LOADER_USE_LEVEL_ZERO_V2": "0", "SYCL_UR_USE_LEVEL_ZERO_V2": "1"}, "v2"),
    ],
)
def test_the_device_chooses_the_adapter_unless_a_variable_does(device, env, adapter):
    assert Rig(None, env, device=device).ur.adapter == adapter


@pytest.mark.parametrize(
    ("base", "toml", "immediate"),
    [
        ("pvc", 'driver.version = "1.3.20000"', True),
        ("dg2", 'driver.version = "1.5.30820"', True),
        ("dg2", 'driver.version = "1.5.30819"', False),
        ("dg2", "device_id = 0x7D55\nip_version = 0x03118000", False),
    ],
    ids=["PVC", "DG2", "DG2 with an older driver", "Meteor Lake"],
)
def test_the_device_chooses_v1s_lists(base, toml, immediate, tmp_path):
    with clean("v1", device=profile(tmp_path, toml, base)) as sim:
        assert (fills(EXECUTE, sim) == 0) is immediate
