"""Behaviours 12 to 30 of Intel's level-zero-tests, restated: lists, fences and copies."""

import pytest
from ze_rig import ADD, MS, NOT_READY, SIZE, SUCCESS

from l0sim import CommandQueueMode, CounterFlag


def assert_expires_on_time(rig, wait, handle):
    start_ns = rig.host.now_ns
    assert wait(handle, 5 * MS) is NOT_READY
    assert rig.host.now_ns - start_ns == pytest.approx(5 * MS, rel=0.02)


def transfer(rig, kind, commands, destination, size, signal=None, wait=()):
    """Append a command of that `kind` which sets `size` bytes to 9."""
    source = rig.host.malloc(b"\x09" * SIZE)
    if kind == "fill":
        rig.fill(commands, destination, 9, signal, wait, size)
    elif kind == "copy":
        rig.copy(commands, destination, source, signal, wait, size)
    else:
        rig.ze.command_list_append_memory_copy_region(
            commands, destination, 8, source, 8, 8, size // 8, signal, wait
        )


def test_12_closed_lists_can_be_executed_many_times(clean):
    buffer, queue, lists = clean.buffer(), clean.queue(), [clean.regular(), clean.regular()]
    for value, commands in enumerate(lists):
        clean.fill(commands, buffer, value)
        clean.ze.command_list_close(commands)
    seen = []
    for commands in lists * 5:
        clean.ze.command_queue_execute_command_lists(queue, [commands])
        clean.ze.command_queue_synchronize(queue)
        seen.append(clean.value(buffer))
    assert seen == [0, 1] * 5


def test_13_an_append_after_close_succeeds_and_never_runs(rig):
    buffer, commands = rig.buffer(), rig.regular()
    rig.fill(commands, buffer, 1)
    rig.ze.command_list_close(commands)
    rig.fill(commands, buffer, 2)
    rig.run(commands)
    assert rig.value(buffer) == 1
    rig.found("ZE-LIST-APPEND-CLOSED")


def test_14_a_list_that_was_reset_and_closed_stays_empty(rig):
    buffer, commands = rig.buffer(), rig.regular()
    rig.ze.command_list_reset(commands)
    rig.ze.command_list_close(commands)
    rig.fill(commands, buffer, 1)
    rig.run(commands)
    assert rig.value(buffer) == 0
    rig.found("ZE-LIST-APPEND-CLOSED")


@pytest.mark.parametrize("kind", ["regular", "immediate"])
def test_15_only_commands_since_the_reset_take_effect(clean, kind):
    commands, buffers = getattr(clean, kind)(), [clean.buffer() for _ in range(4)]
    finish = clean.run if kind == "regular" else clean.ze.command_list_host_synchronize
    for count in (4, 3, 2):
        for buffer in buffers:
            clean.host.write(buffer, bytes(SIZE))
        for buffer in buffers[:count]:
            clean.fill(commands, buffer, count)
        finish(commands)
        assert [clean.value(buffer) for buffer in buffers] == [count] * count + [0] * (4 - count)
        clean.ze.command_list_reset(commands)


def test_16_one_counter_based_event_serves_four_lists_without_a_reset(clean):
    event, queue = clean.event(counter_based=CounterFlag.NON_IMMEDIATE), clean.queue()
    for amount in (1, 2, 3, 4):
        commands, total = clean.regular(in_order=True), clean.buffer()
        clean.launch(commands, ADD, total, 10)
        clean.launch(commands, ADD, total, amount, signal=event)
        clean.submit(commands, queue)
        assert clean.ze.event_host_synchronize(event) is SUCCESS
        assert clean.value(total) == 10 + amount


def test_17_batches_of_regular_lists_run_on_an_immediate_list(clean):
    ze, immediate, first_done = clean.ze, clean.immediate(), clean.event()
    sources, results = [clean.buffer(), clean.buffer()], [clean.buffer(), clean.buffer()]
    fills, copies = [clean.regular(), clean.regular()], [clean.regular(), clean.regular()]
    for n in range(2):
        clean.fill(fills[n], sources[n], n + 1)
        clean.copy(copies[n], results[n], sources[n])
    for commands in fills + copies:
        ze.command_list_close(commands)

    ze.command_list_immediate_append_command_lists_exp(immediate, fills, signal=first_done)
    ze.command_list_immediate_append_command_lists_exp(immediate, copies, wait=[first_done])
    assert ze.command_list_host_synchronize(immediate) is SUCCESS
    assert [clean.value(result) for result in results] == [1, 2]


def test_18_close_and_reset_leave_an_immediate_list_usable(clean):
    commands, buffer = clean.immediate(), clean.buffer()
    clean.ze.command_list_reset(commands)
    clean.ze.command_list_close(commands)
    clean.fill(commands, buffer, 3)
    clean.ze.command_list_host_synchronize(commands)
    assert clean.value(buffer) == 3


def test_19_a_synchronous_append_has_run_when_it_returns(clean):
    buffer = clean.buffer()
    clean.fill(clean.immediate(in_order=True, mode=CommandQueueMode.SYNCHRONOUS), buffer, 4)
    assert clean.value(buffer) == 4


@pytest.mark.parametrize("mode", CommandQueueMode)
def test_20_an_in_order_round_trip_needs_no_events(clean, mode):
    data = bytes(range(256)) * 16
    commands, on_device = clean.immediate(in_order=True, mode=mode), clean.device_buffer(4096)
    result = clean.host.malloc(4096)
    clean.copy(commands, on_device, clean.host.malloc(data), size=4096)
    clean.copy(commands, result, on_device, size=4096)
    if mode is not CommandQueueMode.SYNCHRONOUS:
        clean.ze.command_list_host_synchronize(commands)
    assert clean.host.read(result, 4096) == data


def test_21_kernel_arguments_are_captured_at_the_append(clean):
    ze, commands, total = clean.ze, clean.immediate(in_order=True), clean.buffer()
    kernel = clean.kernel(ADD)
    ze.kernel_set_argument_value(kernel, 0, total)
    for amount in range(101):
        ze.kernel_set_argument_value(kernel, 1, amount)
        ze.command_list_append_launch_kernel(commands, kernel)
    ze.command_list_host_synchronize(commands)
    assert clean.value(total) == sum(range(101)) % 256


def test_22_an_appended_reset_clears_a_host_signal(clean):
    ze, commands, (event, done) = clean.ze, clean.immediate(), clean.events(2)
    ze.event_host_signal(event)
    ze.command_list_append_event_reset(commands, event)
    ze.command_list_append_barrier(commands, done)
    ze.event_host_synchronize(done)
    assert ze.event_query_status(event) is NOT_READY


@pytest.mark.parametrize("kind", ["wait", "barrier"])
def test_23_a_list_synchronize_expires_on_time(clean, kind):
    ze, commands, gate = clean.ze, clean.immediate(), clean.event()
    if kind == "wait":
        ze.command_list_append_wait_on_events(commands, [gate])
    else:
        ze.command_list_append_barrier(commands, wait=[gate])
    assert_expires_on_time(clean, ze.command_list_host_synchronize, commands)
    ze.event_host_signal(gate)
    assert ze.command_list_host_synchronize(commands) is SUCCESS


def test_24_an_out_of_order_list_waits_for_a_counter_based_event(clean):
    counter, done = clean.event(counter_based=CounterFlag.IMMEDIATE), clean.event()
    first, second = clean.buffer(), clean.buffer()
    clean.launch(clean.immediate(in_order=True), ADD, first, 5, signal=counter)
    clean.copy(clean.immediate(), second, first, done, [counter])
    clean.ze.event_host_synchronize(done)
    assert (clean.value(first), clean.value(second)) == (5, 5)


def test_25_a_fence_is_ready_until_it_is_reset(clean):
    ze, queue, commands = clean.ze, clean.queue(), clean.regular()
    fence = ze.fence_create(queue)
    clean.copy(commands, clean.buffer(), clean.buffer())
    clean.submit(commands, queue, fence)
    assert ze.fence_host_synchronize(fence) is SUCCESS
    assert ze.fence_query_status(fence) is SUCCESS
    ze.fence_reset(fence)
    assert ze.fence_query_status(fence) is NOT_READY


def test_26_each_engine_has_its_own_fence(clean):
    ze, gated = clean.ze, []
    for ordinal, group in enumerate(ze.device_get_command_queue_group_properties(clean.device)):
        for index in range(group.num_queues):
            queue, commands = clean.queue(ordinal, index), clean.regular(ordinal)
            gate, fence, buffer = clean.event(), ze.fence_create(queue), clean.buffer()
            clean.fill(commands, buffer, 8, wait=[gate])
            clean.submit(commands, queue, fence)
            gated.append((gate, fence, buffer))

    assert len(gated) == 9
    for gate, fence, buffer in gated:
        assert ze.fence_host_synchronize(fence, MS) is NOT_READY
        ze.event_host_signal(gate)
        assert ze.fence_host_synchronize(fence) is SUCCESS
        assert clean.value(buffer) == 8


def test_27_fence_and_queue_waits_expire_on_time(clean):
    ze, queue, commands, gate = clean.ze, clean.queue(), clean.regular(), clean.event()
    fence = ze.fence_create(queue)
    ze.command_list_append_wait_on_events(commands, [gate])
    clean.submit(commands, queue, fence)
    assert_expires_on_time(clean, ze.fence_host_synchronize, fence)
    assert_expires_on_time(clean, ze.command_queue_synchronize, queue)
    ze.event_host_signal(gate)
    assert ze.fence_host_synchronize(fence) is SUCCESS
    assert ze.command_queue_synchronize(queue) is SUCCESS


@pytest.mark.parametrize("kind", ["fill", "region"])
def test_28_the_event_of_a_transfer_covers_its_data(clean, kind):
    commands, destination, done = clean.regular(), clean.buffer(), clean.event()
    transfer(clean, kind, commands, destination, SIZE, signal=done)
    clean.submit(commands)
    clean.ze.event_host_synchronize(done)
    assert clean.value(destination) == 9


@pytest.mark.parametrize("kind", ["fill", "copy"])
def test_29_a_transfer_moves_nothing_before_its_wait_is_over(clean, kind):
    commands, destination, gate = clean.regular(), clean.buffer(), clean.event()
    transfer(clean, kind, commands, destination, SIZE, wait=[gate])
    queue = clean.submit(commands)
    assert clean.ze.command_queue_synchronize(queue, MS) is NOT_READY
    assert clean.peek(destination) == 0
    clean.ze.event_host_signal(gate)
    clean.ze.command_queue_synchronize(queue)
    assert clean.value(destination) == 9


@pytest.mark.parametrize("kind", ["fill", "copy", "region"])
def test_30_an_empty_transfer_still_signals(clean, kind):
    commands, destination, event = clean.regular(), clean.buffer(), clean.event()
    transfer(clean, kind, commands, destination, 0, signal=event)
    transfer(clean, kind, commands, destination, SIZE, wait=[event])
    clean.run(commands)
    assert clean.ze.event_query_status(event) is SUCCESS
    assert clean.value(destination) == 9
