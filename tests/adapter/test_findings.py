"""Leaks, hangs, growth and misuse in UR programs, each beside its correct twin."""

import pytest
from ur_rig import BATCHED, OUT_OF_ORDER, SIZE, each_adapter, each_kind

from adapter import EventInfo, EventStatus, PoolStrategy
from l0lab import Setup, run_scenario
from l0sim import SPIRV_MAGIC

pytestmark = [each_adapter, pytest.mark.parametrize("right", [False, True])]
MAKERS = {
    "urEnqueueEventsWait": (
        lambda s: s.ur.enqueue_events_wait(s.queue(), event=True),
        "event_release",
    ),
    "urQueueCreate": (lambda s: s.ur.queue_create(s.context, s.device), "queue_release"),
    "urMemBufferCreate": (lambda s: s.ur.mem_buffer_create(s.context, 8), "mem_release"),
    "urProgramCreateWithIL": (
        lambda s: s.ur.program_create_with_il(s.context, SPIRV_MAGIC),
        "program_release",
    ),
    "urCommandBufferCreateExp": (
        lambda s: s.ur.command_buffer_create_exp(s.context, s.device),
        "command_buffer_release_exp",
    ),
}


def check(scenario, adapter, right, rule, *phrases, **setup):
    findings = run_scenario(scenario, Setup(adapter=adapter, **setup)).findings
    assert [finding.rule for finding in findings] == ([] if right else [rule])
    for finding in findings:
        assert all(each in " ".join([finding.message, *finding.details]) for each in phrases)
        assert finding.locations[0].startswith("test_findings.py:")


def fill(sim, queue, memory, **options):
    return sim.ur.enqueue_usm_fill(queue, memory, b"\7", SIZE, **options)


@pytest.mark.parametrize("function", MAKERS)
def test_a_leak_names_the_call_that_made_it(adapter, right, function):
    make, release = MAKERS[function]

    def scenario(sim):
        handle = make(sim)
        if right:
            getattr(sim.ur, release)(handle)

    check(scenario, adapter, right, "UR-LEAK", function)


def test_usm_that_is_never_freed(adapter, right):
    def scenario(sim):
        memory = sim.ur.usm_host_alloc(sim.context, SIZE)
        if right:
            sim.ur.usm_free(sim.context, memory)

    check(scenario, adapter, right, "UR-LEAK", "urUSMHostAlloc", "never freed")


def test_all_that_lives_under_a_kept_context_is_one_warning(adapter, right):
    def scenario(sim):
        context = sim.ur.context_create(sim.devices)
        queue = sim.ur.queue_create(context, sim.device)
        if right:
            sim.ur.queue_release(queue)
            sim.ur.context_release(context)

    check(scenario, adapter, right, "UR-CONTEXT-KEPT", "queue x1")


@each_kind
def test_a_wait_behind_an_event_that_is_never_signalled(adapter, right, kind):
    def scenario(sim):
        ur, ze = sim.ur, sim.ze
        pool = ze.event_pool_create(ur.context_get_native_handle(sim.context), 1)
        gate = ur.event_create_with_native_handle(native := ze.event_create(pool, 0), sim.context)
        fill(sim, queue := sim.queue(kind), sim.usm("device", SIZE), wait=[gate])
        if right:
            ze.event_host_signal(native)
        ur.queue_finish(queue)
        ur.event_release(gate)
        ze.event_destroy(native)
        ze.event_pool_destroy(pool)

    check(scenario, adapter, right, "ZE-EVENT-NEVER-SIGNALLED", "urQueueFinish", "fill")


def test_polling_for_a_batch_that_nothing_submits(adapter, right):
    def scenario(sim):
        queue = sim.queue(BATCHED)
        event = fill(sim, queue, sim.usm("device", SIZE), event=True)
        if right:
            sim.ur.queue_flush(queue)
        status = EventInfo.COMMAND_EXECUTION_STATUS
        while sim.ur.event_get_info(event, status) is not EventStatus.COMPLETE:
            sim.host.sleep(1_000_000)
        sim.ur.event_release(event)

    check(scenario, adapter, True, "ZE-LIST-NEVER-SUBMITTED")
    faulty = ["event-poll-leaves-batch-open"]
    check(scenario, "v2", right, "ZE-LIST-NEVER-SUBMITTED", "urEventGetInfo", defects=faulty)


def test_growth_needs_an_adapter_at_fault_not_a_program_that_holds_events(adapter, right):
    class Hoarding(PoolStrategy):
        def __init__(self, source):
            super().__init__(source)
            self.idle = []

        def acquire(self, key, queue):
            return self.source.create(key)

        def release(self, event, queue, internal):
            self.idle.append(event)

        def close(self):
            for event in self.idle:
                self.source.destroy(event)

    def scenario(sim):
        queue, memory, held = sim.queue(), sim.usm("device", SIZE), []
        for _ in range(400):
            held.append(fill(sim, queue, memory, event=True))
            sim.ur.event_wait(held[-1:])
            if not right:
                sim.ur.event_release(held.pop())
        for event in held:
            sim.ur.event_release(event)

    check(scenario, adapter, right, "ZE-GROWTH", pool=Hoarding)


def test_a_released_event_is_used_again(adapter, right):
    def scenario(sim):
        event = fill(sim, sim.queue(), sim.usm("device", SIZE), event=True)
        sim.ur.event_retain(event)
        for _ in range(1 if right else 2):
            sim.ur.event_release(event)
        try:
            sim.ur.event_release(event)
        except Exception as error:
            sim.note(error)

    check(scenario, adapter, right, "UR-USE-AFTER-RELEASE", "urEnqueueUSMFill")


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_a_missing_dependency_is_a_race_whatever_the_timing(adapter, right, schedule):
    def scenario(sim):
        queue, memory = sim.queue(OUT_OF_ORDER), sim.usm("device", SIZE)
        first = fill(sim, queue, memory, event=True)
        fill(sim, queue, memory, wait=[first] * right)
        sim.ur.event_release(first)

    check(scenario, adapter, right, "ZE-MEM-RACE", schedule=schedule)
