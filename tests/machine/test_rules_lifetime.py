"""Lifetime rules. They judge by happens-before, so each fires under every schedule."""

from types import SimpleNamespace

import pytest
from ze_rig import MS, SIZE, SUCCESS, Rig, spin

from l0sim import Holdings


def submitted_fill(rig):
    job = SimpleNamespace(
        queue=rig.queue(), commands=rig.regular(), event=rig.event(), buffer=rig.buffer()
    )
    job.fence = rig.ze.fence_create(job.queue)
    rig.fill(job.commands, job.buffer, signal=job.event)
    rig.submit(job.commands, job.queue, job.fence)
    return job


TOO_EARLY = [
    ("ZE-LIST-RESET-IN-USE", "command_list_reset", "commands", "reset list[0]"),
    ("ZE-LIST-DESTROY-IN-USE", "command_list_destroy", "commands", "destroyed list[0]"),
    ("ZE-FENCE-IN-USE", "fence_reset", "fence", "reset fence[0]"),
    ("ZE-FENCE-IN-USE", "fence_destroy", "fence", "destroyed fence[0]"),
    ("ZE-EVENT-RESET-IN-USE", "event_host_reset", "event", "reset ze_event[0]"),
    ("ZE-EVENT-DESTROY-IN-USE", "event_destroy", "event", "destroyed ze_event[0]"),
]
WAITS = {
    "event": lambda ze, job: ze.event_host_synchronize(job.event),
    "fence": lambda ze, job: ze.fence_host_synchronize(job.fence),
    "queue": lambda ze, job: ze.command_queue_synchronize(job.queue),
    "polling": lambda ze, job: spin(ze.fence_query_status, job.fence),
}


@pytest.mark.parametrize(("rule", "call", "name", "phrase"), TOO_EARLY)
def test_sleeping_does_not_make_an_object_idle(rig, rule, call, name, phrase):
    job = submitted_fill(rig)
    rig.host.sleep(10 * MS)
    getattr(rig.ze, call)(getattr(job, name))
    rig.found(rule, phrase, "the fill in list[0] may still need it", "AppendMemoryFill")


@pytest.mark.parametrize("wait", WAITS)
def test_any_wait_that_covers_the_work_makes_every_object_idle(rig, wait):
    for _, call, name, _ in TOO_EARLY:
        job = submitted_fill(rig)
        WAITS[wait](rig.ze, job)
        getattr(rig.ze, call)(getattr(job, name))
    assert rig.findings == []


@pytest.mark.parametrize(("schedule", "state"), [("eager", "ended by luck"), ("lazy", "running")])
def test_a_finding_says_where_the_work_stood(schedule, state):
    rig = Rig(schedule)
    rig.ze.event_destroy(submitted_fill(rig).event)
    rig.found("ZE-EVENT-DESTROY-IN-USE", state)


def test_a_list_runs_again_only_after_a_wait(rig, twin):
    commands = rig.regular(in_order=True)
    rig.fill(commands, rig.buffer())
    queue = rig.submit(commands)
    if twin.right:
        rig.ze.command_queue_synchronize(queue)
    rig.submit(commands, queue)
    twin.expect("ZE-LIST-EXEC-IN-FLIGHT", "ran again list[0] while the fill")


def test_a_queue_outlives_its_work(rig, twin):
    commands = rig.regular()
    rig.fill(commands, rig.buffer())
    queue = rig.submit(commands)
    if twin.right:
        rig.ze.command_queue_synchronize(queue)
    rig.ze.command_queue_destroy(queue)
    twin.expect("ZE-QUEUE-DESTROY-IN-USE", "destroyed ze_queue[0] while the fill")


def test_a_queue_outlives_its_fences(rig, twin):
    queue = rig.queue()
    fence = rig.ze.fence_create(queue)
    if twin.right:
        rig.ze.fence_destroy(fence)
    rig.ze.command_queue_destroy(queue)
    twin.expect("ZE-QUEUE-DESTROY-IN-USE", "fence[0] is still alive")


def test_a_pool_outlives_its_events(rig, twin):
    pool = rig.pool(3)
    events = [rig.ze.event_create(pool, index) for index in range(3)]
    for event in events if twin.right else ():
        rig.ze.event_destroy(event)
    rig.ze.event_pool_destroy(pool)
    twin.expect("ZE-POOL-DESTROY-LIVE", "ze_event[0] and 2 more are still alive")


def test_a_context_outlives_its_objects(rig, twin):
    buffer = rig.buffer()
    if twin.right:
        rig.ze.mem_free(rig.context, buffer)
    rig.ze.context_destroy(rig.context)
    twin.expect("ZE-CONTEXT-CHILDREN", "shared[0] is still alive", "made by zeMemAllocShared")


def test_everything_is_destroyed_by_the_end(rig, twin):
    if twin.right:
        rig.ze.context_destroy(rig.context)
    rig.machine.finish()
    twin.expect("ZE-LEAK", "ze_context[0], made by zeContextCreate(), was never destroyed")


def test_memory_outlives_its_commands(rig, twin):
    job = submitted_fill(rig)
    if twin.right:
        rig.ze.event_host_synchronize(job.event)
    rig.ze.mem_free(rig.context, job.buffer)
    twin.expect("ZE-MEM-FREE-IN-USE", "freed shared[0] while the fill")


def test_a_recorded_event_is_alive_when_its_list_runs(rig, twin):
    commands, event = rig.regular(), rig.event()
    rig.ze.command_list_append_signal_event(commands, event)
    if not twin.right:
        rig.ze.event_destroy(event)
    rig.run(commands)
    twin.expect("ZE-HANDLE-STALE", "the signal in list[0], which uses the destroyed ze_event[0]")


def test_recorded_memory_is_alive_when_its_list_runs(rig, twin):
    commands, buffer = rig.regular(), rig.buffer()
    rig.fill(commands, buffer)
    if not twin.right:
        rig.ze.mem_free(rig.context, buffer)
    rig.run(commands)
    twin.expect("ZE-MEM-ACCESS", "the fill in list[0], which touches shared[0], which is freed")


def test_an_event_outlives_its_waiters_too(rig, twin):
    event, waiter = rig.event(), rig.immediate()
    rig.ze.command_list_append_wait_on_events(waiter, [event])
    rig.ze.event_host_signal(event)
    if twin.right:
        rig.ze.command_list_host_synchronize(waiter)
    rig.ze.event_destroy(event)
    twin.expect("ZE-EVENT-DESTROY-IN-USE", "the wait in list[0] may still need it")


def test_an_appended_reset_follows_the_signal(rig, twin):
    event, commands = rig.event(), rig.immediate()
    rig.fill(commands, rig.buffer(), signal=event)
    if twin.right:
        rig.ze.command_list_append_barrier(commands)
    rig.ze.command_list_append_event_reset(commands, event)
    rig.ze.command_list_host_synchronize(commands)
    twin.expect("ZE-EVENT-RESET-IN-USE", "of ze_event[0] is not ordered after the fill")


def test_an_event_is_reset_between_signals(rig, twin):
    event, commands = rig.event(), rig.immediate()
    for _ in range(2):
        rig.ze.command_list_append_signal_event(commands, event)
        rig.ze.command_list_host_synchronize(commands)
        if twin.right:
            rig.ze.event_host_reset(event)
    twin.expect("ZE-EVENT-REUSE-NO-RESET", "not reset since its last signal", severity="warning")


def test_a_host_read_follows_the_command_that_writes(rig, twin):
    job = submitted_fill(rig)
    if twin.right:
        rig.ze.event_host_synchronize(job.event)
    rig.host.read(job.buffer + 8, 4)
    twin.expect("ZE-MEM-RACE", "host.read of 4 bytes at shared[0]+8", "which writes them")


def test_the_host_may_read_but_not_write_what_a_command_reads(rig):
    source = rig.buffer()
    rig.copy(rig.immediate(), rig.buffer(), source)
    rig.value(source)
    assert not rig.findings
    rig.host.write(source, b"x")
    rig.found("ZE-MEM-RACE", "host.write of 1 byte", "which reads them")


def test_the_gaps_between_rows_do_not_race(rig):
    destination = rig.buffer()
    rig.ze.command_list_append_memory_copy_region(
        rig.immediate(), destination, 16, rig.buffer(), 4, 4, 3
    )
    rig.host.read(destination + 4, 12)
    rig.host.read(destination + 36, SIZE - 36)
    assert not rig.findings
    rig.host.read(destination + 4, 13)
    rig.found("ZE-MEM-RACE", "the copy in list[0]")


def test_a_later_signal_covers_earlier_work_only_in_order(rig, twin):
    commands, buffer, event = rig.immediate(in_order=twin.right), rig.buffer(), rig.event()
    rig.fill(commands, buffer)
    rig.ze.command_list_append_signal_event(commands, event)
    rig.ze.event_host_synchronize(event)
    rig.value(buffer)
    twin.expect("ZE-MEM-RACE", "not ordered after the fill")


def test_a_wait_orders_the_later_commands_of_an_out_of_order_list(clean):
    commands, buffer, (filled, done) = clean.immediate(), clean.buffer(), clean.events(2)
    clean.fill(clean.immediate(), buffer, 3, signal=filled)
    clean.fill(commands, clean.buffer(), wait=[filled])
    clean.fill(commands, clean.buffer(), signal=done)
    clean.ze.event_host_synchronize(done)
    assert clean.value(buffer) == 3


def test_an_expired_wait_orders_nothing():
    rig = Rig(moves_bytes=False)
    commands, buffer = rig.immediate(), rig.buffer()
    rig.fill(commands, rig.device_buffer(2**33), size=2**33)
    rig.fill(commands, buffer)
    assert rig.ze.command_list_host_synchronize(commands, MS) is not SUCCESS
    rig.value(buffer)
    rig.found("ZE-MEM-RACE", "ended by luck")


def test_destroying_an_immediate_list_waits_for_it(clean):
    commands, buffer = clean.immediate(), clean.buffer()
    clean.fill(commands, buffer, 2)
    clean.ze.command_list_destroy(commands)
    assert clean.value(buffer) == 2


def use_an_event_each_round(rig, destroy):
    commands, pool = rig.immediate(), rig.pool(200)
    for index in range(200):
        rig.begin_a_call()
        event = rig.ze.event_create(pool, index)
        rig.ze.command_list_append_signal_event(commands, event)
        rig.ze.event_host_synchronize(event)
        if destroy:
            rig.ze.event_destroy(event)


def test_growth_is_a_warning_when_holdings_are_unknown(rig, twin):
    use_an_event_each_round(rig, destroy=twin.right)
    twin.expect("ZE-GROWTH", "driver events keep growing", "lay spare", severity="warning")


def test_growth_is_an_error_when_the_program_holds_no_more(rig, twin):
    rig.act_as_an_adapter(Holdings(events=200 if twin.right else 1, queues=1))
    use_an_event_each_round(rig, destroy=False)
    twin.expect("ZE-GROWTH", "while the program holds no more than before", "made ze_event")


def test_lists_that_pile_up_are_growth(rig, twin):
    rig.act_as_an_adapter(Holdings(queues=1))
    for _ in range(300):
        commands = rig.regular()
        if twin.right:
            rig.ze.command_list_destroy(commands)
    twin.expect("ZE-GROWTH", "driver command lists keep growing", "300 were alive")
