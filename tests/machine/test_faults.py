"""Failures that the driver is told to have."""

from contextlib import ExitStack
from functools import partial

import pytest
from ze_rig import MAIN_COPY, MS, NOT_READY, SUCCESS, Rig, hangs, refused, spin

from l0sim import FreePolicy, InputError, Machine, ZeError, ZeResult

LOST = ZeResult.DEVICE_LOST
RESULTS = {
    "out-of-host-memory": ZeResult.OUT_OF_HOST_MEMORY,
    "out-of-device-memory": ZeResult.OUT_OF_DEVICE_MEMORY,
    "out-of-resources": ZeResult.UNKNOWN,
    "device-lost": LOST,
}


def tidy_program(machine):
    """Give back all that was made, whichever call fails."""
    ze = machine.ze
    (device,) = ze.device_get()
    with ExitStack() as stack:

        def own(made, destroy):
            stack.callback(destroy, made)
            return made

        context = own(ze.context_create(), ze.context_destroy)
        buffer = own(ze.mem_alloc_device(context, 64, device), partial(ze.mem_free, context))
        pool = own(ze.event_pool_create(context, 1), ze.event_pool_destroy)
        event = own(ze.event_create(pool, 0), ze.event_destroy)
        commands = own(ze.command_list_create_immediate(context, device), ze.command_list_destroy)
        ze.command_list_append_memory_fill(commands, buffer, b"x", 64, event)
        ze.event_host_synchronize(event)


@pytest.mark.parametrize("kind", RESULTS)
def test_each_point_can_be_tried_in_turn(schedule, kind):
    tidy_program(plain := Machine("pvc", schedule))
    points = plain.faults.points
    assert list(points.values()) == [6, 4, 3, 7, 1]
    for number in range(1, points[kind] + 1):
        machine = Machine("pvc", schedule, faults=[f"{kind}:{number}"])
        refused(RESULTS[kind], tidy_program, machine)
        machine.finish()
        assert (machine.faults.unreached, list(machine.findings)) == ([], [])
    beyond = f"{kind}:{points[kind] + 1}"
    tidy_program(machine := Machine("pvc", schedule, faults=[beyond]))
    assert machine.faults.unreached == [beyond]


def test_a_named_function_fails_once_and_does_nothing():
    rig = Rig(faults=["out-of-host-memory:2:zeCommandListAppendMemoryFill"])
    commands, buffer = rig.immediate(in_order=True), rig.buffer()
    rig.fill(commands, buffer, 1)
    refused(ZeResult.OUT_OF_HOST_MEMORY, rig.fill, commands, buffer, 2)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.value(buffer) == 1
    rig.fill(commands, buffer, 3)
    assert not rig.findings


def test_a_lost_device_refuses_work_but_lets_go_of_it(schedule):
    rig = Rig(schedule, faults=["device-lost:1:zeFenceQueryStatus"])
    ze, queue, commands, buffer = rig.ze, rig.queue(), rig.regular(), rig.buffer()
    fence, gate, done = ze.fence_create(queue), rig.event(), rig.event()
    rig.fill(commands, buffer, signal=done, wait=[gate])
    rig.submit(commands, queue, fence)
    refused(LOST, ze.fence_query_status, fence)
    refused(LOST, ze.event_host_signal, gate)
    refused(LOST, ze.command_queue_synchronize, queue)
    refused(LOST, rig.buffer)
    rig.host.sleep(MS)
    assert rig.value(buffer) == 0
    assert not commands.ops[0].ordered_before_host
    ze.mem_free(rig.context, buffer)
    ze.event_destroy(done)
    ze.command_list_destroy(commands)
    ze.fence_destroy(fence)
    ze.command_queue_destroy(queue)
    assert not rig.findings


def test_running_work_never_ends_on_a_lost_device():
    rig = Rig(faults=["device-lost:1:zeCommandListHostSynchronize"])
    commands, buffer = rig.immediate(), rig.buffer()
    rig.fill(commands, buffer)
    refused(LOST, rig.ze.command_list_host_synchronize, commands)
    rig.host.sleep(MS)
    assert rig.value(buffer) == 0


def test_blocked_waits_return_the_loss_and_blocked_destroys_succeed(schedule):
    rig = Rig(schedule, faults=["device-lost:1:zeEventHostSignal"])
    ze, gate, commands, buffer = rig.ze, rig.event(), rig.immediate(), rig.buffer()
    rig.fill(commands, buffer, wait=[gate])
    rig.host.spawn(refused, LOST, ze.event_host_synchronize, gate)
    rig.host.spawn(refused, LOST, ze.event_host_synchronize, gate, 1000 * MS)
    rig.host.spawn(ze.mem_free_ext, rig.context, buffer, FreePolicy.BLOCKING)
    rig.host.spawn(ze.command_list_destroy, commands)
    rig.host.sleep(10 * MS)
    with pytest.raises(ZeError, match="lost to the fault device-lost:1:zeEventHostSignal"):
        ze.event_host_signal(gate)
    rig.machine.join_threads()
    assert rig.host.now_ns < 100 * MS
    assert (buffer.allocation.freed, bool(commands.destroyed_by), rig.findings) == (True, True, [])


def test_a_stall_holds_one_engine_for_a_time(schedule):
    rig = Rig(schedule, faults=["stall:1:50ms"])
    first, neighbour, copier = rig.immediate(), rig.immediate(), rig.immediate(MAIN_COPY)
    for commands in (first, neighbour, copier):
        rig.fill(commands, rig.buffer())
    wait = rig.ze.command_list_host_synchronize
    assert [wait(c, 10 * MS) for c in (copier, first, neighbour)] == [SUCCESS, *[NOT_READY] * 2]
    assert [wait(first), wait(neighbour)] == [SUCCESS, SUCCESS]
    assert rig.host.now_ns > 50 * MS
    assert (rig.machine.faults.unreached, rig.findings) == ([], [])


def test_polling_through_a_stall_is_no_hang():
    rig = Rig(faults=["stall:1:3ms"])
    rig.fill(rig.immediate(), rig.buffer(), signal=(event := rig.event()))
    spin(rig.ze.event_query_status, event)
    assert rig.ze.calls["zeEventQueryStatus"] > 100_000
    assert not rig.findings


def test_a_stall_for_ever_is_named_in_the_hang(schedule):
    rig = Rig(schedule, faults=["stall:2"])
    commands, (first, second) = rig.immediate(in_order=True), rig.events(2)
    rig.fill(commands, rig.buffer(), signal=first)
    rig.fill(commands, rig.buffer(), signal=second)
    assert rig.ze.event_host_synchronize(first) is SUCCESS
    hangs(rig.ze.event_host_synchronize, second)
    rig.found("ZE-ENGINE-STALLED", "waits for its engine, device[0].compute[0]", "fault stall:2")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("out-of-memory:1", "Did you mean out-of-host-memory"),
        ("device-lost", "write KIND:N"),
        ("device-lost:0", "counts from 1"),
        ("stall:1:2", "ns, us, ms or s"),
        ("out-of-device-memory:1:zeMemAllocHost", "Valid: .*zeMemAllocDevice"),
        ("device-lost:1:zeEventDestroy", "unknown function"),
    ],
)
def test_a_bad_fault_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        Machine(faults=[spec])
