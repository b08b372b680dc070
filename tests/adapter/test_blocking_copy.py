"""The blocking copy of intel/llvm #18876, against what Intel's releases were seen to do."""

import pytest
from ur_rig import BATCHED, OUT_OF_ORDER, SCHEDULES, SIZE, Rig, clean

DEFECT = ["blocking-copy-left-in-batch"]
REGULAR_LISTS = {"UR_L0_USE_IMMEDIATE_COMMANDLISTS": "0"}
COLUMNS = {
    "2025.2": (DEFECT, {}),
    "2025.2 traced": (DEFECT, {"SYCL_UR_TRACE": "2"}),
    "2025.3": ([], {}),
    "2025.3 traced": ([], {"SYCL_UR_TRACE": "2"}),
}
TABLE = {
    "new": ("ok", "stale", "ok", "ok"),
    "busy": ("stale", "stale", "ok", "ok"),
    "waited": ("ok", "stale", "ok", "ok"),
    "finished": ("ok", "stale", "ok", "ok"),
}


def outcome(before, env, defects=DEFECT, flags=0, adapter="v1", schedule="lazy"):
    sim = Rig(adapter, REGULAR_LISTS | env, defects=defects, schedule=schedule)
    source, destination, other = (sim.usm(kind, SIZE) for kind in ("device", "host", "device"))
    sim.round(sim.queue(), source)
    queue = sim.queue(flags)
    if before == "waited":
        sim.settle(sim.fill(queue, other, event=True))
    elif before != "new":
        sim.fill(queue, other)
    if before == "finished":
        sim.ur.queue_finish(queue)
    sim.copy(queue, destination, source, blocking=True)
    reported, fresh = "UR-BLOCKING-RETURNED-EARLY" in sim.rules, sim.holds(destination, 7)
    assert reported is not fresh
    sim.ur.queue_finish(queue)
    assert sim.holds(destination, 7)
    return "ok" if fresh else "stale"


@pytest.mark.parametrize("flags", [0, OUT_OF_ORDER], ids=["in-order", "out-of-order"])
@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("before", TABLE)
def test_each_cell_holds_under_every_schedule(before, column, flags):
    defects, env = COLUMNS[column]
    seen = {outcome(before, env, defects, flags, schedule=each) for each in SCHEDULES}
    assert seen == {TABLE[before][list(COLUMNS).index(column)]}


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"SYCL_UR_TRACE": "-1"}, "stale"),
        ({"SYCL_PI_TRACE": "2"}, "stale"),
        ({"SYCL_PI_TRACE": "-1"}, "stale"),
        ({"SYCL_UR_TRACE": "1"}, "ok"),
        ({"SYCL_UR_TRACE": "3"}, "ok"),
        ({"SYCL_UR_TRACE": "1", "SYCL_PI_TRACE": "2"}, "ok"),
        ({"UR_L0_DEBUG": "1"}, "ok"),
        ({"UR_ENABLE_LAYERS": "UR_LAYER_TRACING"}, "ok"),
        ({"UR_L0_COPY_BATCH_SIZE": "2"}, "stale"),
        ({"UR_L0_BATCH_SIZE": "2"}, "ok"),
    ],
    ids=str,
)
def test_what_shows_it_on_a_new_queue(env, expected):
    assert outcome("new", env) == expected


@pytest.mark.parametrize(
    "env",
    [
        {"UR_L0_USE_IMMEDIATE_COMMANDLISTS": "1"},
        {"UR_L0_BATCH_SIZE": "1", "UR_L0_COPY_BATCH_SIZE": "1"},
        {"UR_L0_SERIALIZE": "2"},
    ],
    ids=str,
)
def test_what_hides_it_on_a_busy_traced_queue(env):
    assert outcome("busy", env | {"SYCL_UR_TRACE": "2"}) == "ok"


def test_having_no_copy_engine_hides_it_unless_traced():
    env = {"UR_L0_USE_COPY_ENGINE": "0"}
    assert outcome("busy", env, schedule="eager") == "ok"
    assert outcome("busy", env | {"SYCL_UR_TRACE": "2"}, schedule="eager") == "stale"


@pytest.mark.parametrize("flags", [0, BATCHED])
def test_v2_does_not_have_it(flags):
    assert outcome("busy", {"SYCL_UR_TRACE": "2"}, [], flags, "v2") == "ok"


@pytest.mark.parametrize("defects", [DEFECT, []])
def test_the_driver_sees_the_append_and_then_nothing(defects):
    sim = Rig("v1", {"SYCL_UR_TRACE": "2"}, defects=defects)
    queue, ends = sim.queue(BATCHED), (sim.usm("host", SIZE), sim.usm("device", SIZE))
    with sim.watch() as calls:
        sim.copy(queue, *ends, blocking=True)
    fixed = ["zeCommandListClose", "zeCommandQueueExecuteCommandLists", "zeCommandQueueSynchronize"]
    assert calls[calls.index("zeCommandListAppendMemoryCopy") + 1 :] == ([] if defects else fixed)


@pytest.mark.parametrize("defects", [DEFECT, []])
@pytest.mark.parametrize("call", ["enqueue_mem_buffer_read", "enqueue_mem_buffer_write"])
def test_buffer_transfers_share_the_path(call, defects):
    sim = Rig("v1", {"SYCL_UR_TRACE": "2"}, defects=defects)
    buffer, host = sim.ur.mem_buffer_create(sim.context, SIZE), sim.usm("host", SIZE)
    getattr(sim.ur, call)(sim.queue(BATCHED), buffer, 0, SIZE, host, blocking=True)
    assert sim.rules == ["UR-BLOCKING-RETURNED-EARLY"] * len(defects)


def test_the_fix_still_batches_commands_that_do_not_block():
    with clean("v1") as sim:
        queue, ends = sim.queue(BATCHED), (sim.usm("host", SIZE), sim.usm("device", SIZE))
        submissions = []
        for _ in range(9):
            sim.copy(queue, *ends)
            submissions.append(sim.calls["zeCommandQueueExecuteCommandLists"])
        # The first goes out alone, as the queue is idle. The rest go in fours.
        assert submissions == [1, 1, 1, 1, 2, 2, 2, 2, 3]
