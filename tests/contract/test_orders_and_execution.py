"""The contract checks, against adapters that are made faulty at the driver's door."""

import pytest

from adapter import QueueFlag
from l0lab import Setup, run_scenario
from l0sim import KernelCode

OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
FILL = "command_list_append_memory_fill"


@pytest.fixture(params=["timed", "eager", "random:3"])
def rules_of(request):
    def rules_of(scenario, adapter, function=None, fault=None):
        """Run with `fault(real, *arguments)` in place of a driver function."""

        def damage(machine, _):
            real = getattr(machine.ze, function)
            setattr(machine.ze, function, lambda *arguments: fault(real, *arguments))

        setup = Setup(adapter=adapter, schedule=request.param, observers=(damage,) * bool(fault))
        return {(f.rule, f.severity) for f in run_scenario(scenario, setup).findings}

    return rules_of


def fill(sim, queue, **options):
    """Each has memory of its own, so that only the promise is broken and there is no race."""
    return sim.ur.enqueue_usm_fill(queue, sim.usm("device", 64), b"*", 64, **options)


def through_a_wait_list(sim):
    producer, consumer = sim.queue(), sim.queue()
    first = fill(sim, producer, event=True)
    fill(sim, consumer, wait=[first])
    sim.host.sleep(10**7)
    sim.ur.queue_finish(producer)
    sim.ur.queue_finish(consumer)
    sim.ur.event_release(first)


def in_order(sim):
    queue = sim.queue()
    fill(sim, queue)
    fill(sim, queue)
    sim.host.sleep(10**7)


def behind_a_barrier(sim):
    queue = sim.queue(OUT_OF_ORDER)
    fill(sim, queue)
    sim.ur.enqueue_events_wait_with_barrier(queue)
    fill(sim, queue)
    sim.host.sleep(10**7)


def behind_two_barriers_and_a_late_wait(sim):
    queue = sim.queue(OUT_OF_ORDER)
    fill(sim, queue)
    first = sim.ur.enqueue_events_wait_with_barrier(queue, event=True)
    sim.ur.enqueue_events_wait_with_barrier(queue)
    sim.ur.enqueue_kernel_launch(queue, sim.kernel(KernelCode("slow", duration_ns=10**6)))
    sim.ur.event_wait([first])
    sim.ur.event_release(first)
    sim.host.sleep(10**7)


def one_batched_fill(sim):
    fill(sim, sim.queue(QueueFlag.SUBMISSION_BATCHED))


def without_waits(real, *arguments):
    real(*arguments[:-1], ())


@pytest.mark.parametrize(
    "scenario", [through_a_wait_list, in_order, behind_a_barrier, one_batched_fill]
)
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_the_correct_adapters_keep_every_promise(rules_of, scenario, adapter):
    assert rules_of(scenario, adapter) == set()


@pytest.mark.parametrize(("scenario", "adapter"), [(through_a_wait_list, "v2"), (in_order, "v1")])
def test_a_dropped_wait_breaks_the_order(rules_of, scenario, adapter):
    assert ("UR-ORDER", "error") in rules_of(scenario, adapter, FILL, without_waits)


def test_a_barrier_that_holds_nothing_back(rules_of):
    found = rules_of(behind_a_barrier, "v2", "command_list_append_wait_on_events", lambda *_: None)
    assert found == {("UR-BARRIER", "error")}


@pytest.mark.parametrize("adapter", ["v2", "v2@2025.3.2"])
def test_a_wait_for_a_barrier_does_not_excuse_what_was_enqueued_before_it(adapter):
    run = run_scenario(behind_two_barriers_and_a_late_wait, Setup(adapter=adapter, schedule="lazy"))
    assert [error.rule for error in run.errors] == ["UR-BARRIER"] * ("@" in adapter)


def test_a_command_that_never_reaches_the_driver(rules_of):
    assert rules_of(in_order, "v2", FILL, lambda *_: None) == {("UR-RUNS-ONCE", "error")}


def test_a_command_that_is_appended_twice(rules_of):
    def twice(real, *arguments):
        real(*arguments)
        real(*arguments)

    assert rules_of(in_order, "v2", FILL, twice) == {("UR-RUNS-ONCE", "error")}


@pytest.mark.parametrize("times", [0, 2])
def test_a_batch_that_is_not_submitted_once(rules_of, times):
    def submit(real, *arguments):
        for _ in range(times):
            real(*arguments)

    function = "command_list_immediate_append_command_lists_exp"
    assert ("UR-RUNS-ONCE", "error") in rules_of(one_batched_fill, "v2", function, submit)


def test_a_stale_handle_shows_its_history():
    def scenario(sim):
        event = fill(sim, sim.queue(), event=True)
        sim.ur.event_retain(event)
        sim.ur.event_release(event)
        sim.ur.event_release(event)
        sim.ur.event_wait([event])

    finding = run_scenario(scenario).findings[0]
    steps = [line.split()[0] for line in finding.details[1:]]
    assert (finding.rule, steps[:4]) == (
        "UR-USE-AFTER-RELEASE",
        ["made", "retained", "released", "released"],
    )
