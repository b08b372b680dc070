"""Rules on the arguments of one call. Each test makes the right call, then the wrong one."""

import pytest
from ze_rig import LINK_COPY, MAIN_COPY, NOT_READY, SIZE, SUCCESS, Rig, refused

from l0sim import CounterFlag, EventPoolFlag, ZeResult

ARGUMENT, NULL_HANDLE = ZeResult.INVALID_ARGUMENT, ZeResult.INVALID_NULL_HANDLE
UNSUPPORTED = ZeResult.UNSUPPORTED_FEATURE


@pytest.fixture
def rig():
    """No schedule affects these rules."""
    return Rig()


def test_a_handle_is_destroyed_once(rig):
    event = rig.event()
    rig.ze.event_destroy(event)
    assert not rig.findings
    refused(NULL_HANDLE, rig.ze.event_destroy, event)
    rig.found("ZE-HANDLE-STALE", "ze_event[0], which no longer exists", "by zeEventDestroy")


def test_a_wait_list_holds_live_events(rig):
    commands, event = rig.regular(), rig.event()
    rig.ze.command_list_append_barrier(commands, wait=[event])
    rig.ze.event_destroy(event)
    assert not rig.findings
    refused(NULL_HANDLE, rig.ze.command_list_append_barrier, commands, wait=[event])
    rig.found("ZE-HANDLE-STALE", "zeCommandListAppendBarrier was given ze_event[0]")


def test_a_handle_is_not_null(rig):
    rig.ze.event_host_signal(rig.event())
    assert not rig.findings
    refused(NULL_HANDLE, rig.ze.event_host_signal, None)
    rig.found("ZE-HANDLE-NULL", "zeEventHostSignal was given a null handle")


@pytest.mark.parametrize("size", [SIZE, 2 * SIZE])
def test_a_pointer_is_not_null_whatever_else_is_wrong(rig, size):
    commands, buffer = rig.regular(), rig.buffer()
    rig.copy(commands, buffer, rig.buffer())
    assert not rig.findings
    refused(ZeResult.INVALID_NULL_POINTER, rig.copy, commands, buffer, None, size=size)
    rig.found("ZE-HANDLE-NULL", "a null pointer")


def test_nothing_is_appended_to_a_closed_list(rig):
    commands = rig.regular()
    rig.ze.command_list_close(commands)
    rig.ze.command_list_reset(commands)
    rig.fill(commands, rig.buffer())
    assert not rig.findings
    rig.ze.command_list_close(commands)
    rig.fill(commands, rig.buffer())
    rig.found("ZE-LIST-APPEND-CLOSED", "list[0], which is closed", "The fill will never run")


def test_an_open_list_is_not_executed(rig):
    queue = rig.submit(rig.regular())
    assert not rig.findings
    refused(ARGUMENT, rig.ze.command_queue_execute_command_lists, queue, [rig.regular()])
    rig.found("ZE-LIST-EXEC-OPEN", "list[1], which is still open", "returned INVALID_ARGUMENT")


def test_an_immediate_list_is_not_executed(rig):
    rig.submit(rig.regular())
    assert not rig.findings
    refused(ARGUMENT, rig.submit, rig.immediate())
    rig.found("ZE-LIST-EXEC-IMMEDIATE", "list[1], which is an immediate list")


def test_a_regular_list_is_not_synchronized(rig):
    assert rig.ze.command_list_host_synchronize(rig.immediate()) is SUCCESS
    assert not rig.findings
    refused(ARGUMENT, rig.ze.command_list_host_synchronize, rig.regular())
    rig.found("ZE-LIST-SYNC-REGULAR", "list[1], which is a regular list")


def test_a_list_runs_on_its_own_ordinal(rig):
    queue = rig.submit(rig.regular(MAIN_COPY), rig.queue(MAIN_COPY))
    assert not rig.findings
    rig.submit(rig.regular(), queue)
    rig.found("ZE-QUEUE-ORDINAL", "list[1], made for ordinal 0, on ordinal 1")


@pytest.mark.parametrize(("ordinal", "index"), [(3, 0), (LINK_COPY, 7), (-1, 0)])
def test_a_queue_has_an_engine(rig, ordinal, index):
    rig.queue(LINK_COPY, 6)
    assert not rig.findings
    refused(ARGUMENT, rig.queue, ordinal, index)
    rig.found("ZE-QUEUE-RANGE", f"ordinal {ordinal}, index {index}", "have 1, 1, 7 queues")


def test_a_fence_stays_on_its_queue(rig):
    queue = rig.queue()
    fence = rig.ze.fence_create(queue)
    rig.submit(rig.regular(), queue, fence)
    assert not rig.findings
    refused(ZeResult.INVALID_SYNCHRONIZATION_OBJECT, rig.submit, rig.regular(), rig.queue(), fence)
    rig.found("ZE-FENCE-QUEUE", "fence[0] on ze_queue[1], but it belongs to ze_queue[0]")


def test_an_unsubmitted_fence_is_not_awaited(rig):
    fence = rig.ze.fence_create(rig.queue(), signalled=True)
    assert rig.ze.fence_host_synchronize(fence) is SUCCESS
    rig.ze.fence_reset(fence)
    assert rig.ze.fence_host_synchronize(fence, 0) is NOT_READY
    assert not rig.findings
    assert rig.ze.fence_host_synchronize(fence) is NOT_READY
    rig.found("ZE-FENCE-UNSUBMITTED", "fence[0], which is not submitted", "NOT_READY at once")


def test_a_pool_has_a_slot(rig):
    rig.pool(1)
    assert not rig.findings
    rig.pool(0)
    rig.found("ZE-POOL-COUNT", "a pool of 0 events")


def test_an_index_lies_inside_its_pool(rig):
    pool = rig.pool(4)
    rig.ze.event_create(pool, 3)
    assert not rig.findings
    refused(ARGUMENT, rig.ze.event_create, pool, 4)
    rig.found("ZE-POOL-INDEX-RANGE", "index 4 of event_pool[0], which has 4 slots")


def test_a_slot_holds_one_event(rig):
    pool = rig.pool()
    rig.ze.event_destroy(rig.ze.event_create(pool, 0))
    first = rig.ze.event_create(pool, 0)
    assert not rig.findings
    rig.ze.event_host_signal(rig.ze.event_create(pool, 0))
    assert rig.ze.event_query_status(first) is SUCCESS
    rig.found("ZE-POOL-INDEX-ALIAS", "index 0 of event_pool[0], which ze_event[1] still has")


def test_timestamps_need_their_flag(rig):
    assert rig.ze.event_query_kernel_timestamp(rig.timestamp_event()) is None
    assert not rig.findings
    rig.ze.event_query_kernel_timestamp(rig.event())
    rig.found("ZE-TS-NO-FLAG", "ze_event[1], which records no timestamps")


@pytest.mark.parametrize(
    ("call", "rule"),
    [("event_host_reset", "ZE-CB-HOST-RESET"), ("event_host_signal", "ZE-CB-HOST-SIGNAL")],
)
def test_the_host_leaves_a_counter_based_event_alone(rig, call, rule):
    getattr(rig.ze, call)(rig.event())
    assert not rig.findings
    refused(UNSUPPORTED, getattr(rig.ze, call), rig.event(counter_based=0))
    rig.found(rule, "ze_event[1], which is counter-based")


def test_no_list_resets_a_counter_based_event(rig):
    commands = rig.immediate(in_order=True)
    rig.ze.command_list_append_event_reset(commands, rig.event())
    assert not rig.findings
    refused(ARGUMENT, rig.ze.command_list_append_event_reset, commands, rig.event(counter_based=0))
    rig.found("ZE-CB-APPEND-RESET", "ze_event[1], which is counter-based")


def test_only_an_in_order_list_signals_a_counter_based_event(rig):
    signal, event = rig.ze.command_list_append_signal_event, rig.event(counter_based=0)
    signal(rig.immediate(in_order=True), event)
    assert not rig.findings
    refused(ARGUMENT, signal, rig.immediate(), event)
    rig.found("ZE-CB-OUT-OF-ORDER", "from out-of-order list[1]")


@pytest.mark.parametrize(
    ("flag", "right", "wrong"),
    [
        (CounterFlag.IMMEDIATE, "immediate", "regular"),
        (CounterFlag.NON_IMMEDIATE, "regular", "immediate"),
    ],
)
def test_a_counter_based_event_names_its_kind_of_list(rig, flag, right, wrong):
    signal, event = rig.ze.command_list_append_signal_event, rig.event(counter_based=flag)
    signal(getattr(rig, right)(in_order=True), event)
    assert not rig.findings
    refused(ARGUMENT, signal, getattr(rig, wrong)(in_order=True), event)
    rig.found("ZE-CB-LIST-KIND", f"it is not for {wrong} lists")


def test_a_counter_based_pool_is_not_ipc(rig):
    refused(UNSUPPORTED, rig.pool, flags=EventPoolFlag.IPC, counter_based=0)


@pytest.mark.parametrize("name", ["shared[0]", "shared[1]+8", "pageable[0]"])
def test_only_the_start_of_live_usm_is_freed(rig, name):
    freed = rig.buffer()
    rig.ze.mem_free(rig.context, freed)
    assert not rig.findings
    pointers = {repr(p): p for p in (freed, rig.buffer() + 8, rig.host.malloc(8))}
    refused(ARGUMENT, rig.ze.mem_free, rig.context, pointers[name])
    rig.found("ZE-MEM-FREE-UNKNOWN", f"{name}, which is not the start of live USM")


@pytest.mark.parametrize(("size", "text"), [(0, "0 bytes"), (2**40, "1,024 GiB")])
def test_an_allocation_has_a_possible_size(rig, size, text):
    rig.device_buffer(rig.ze.device_get_properties(rig.device).max_alloc_bytes)
    assert not rig.findings
    refused(ZeResult.UNSUPPORTED_SIZE, rig.device_buffer, size)
    rig.found("ZE-MEM-SIZE", f"asked for {text}")


def test_a_command_stays_in_bounds(rig):
    commands, buffer = rig.immediate(in_order=True), rig.buffer()
    rig.fill(commands, buffer, 1)
    assert not rig.findings
    rig.fill(commands, buffer + 1, 2)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.value(buffer) == 1
    rig.found("ZE-MEM-ACCESS", "64 bytes at shared[0]+1, but shared[0] has 64 bytes")


def test_the_host_avoids_device_memory(rig):
    rig.value(rig.ze.mem_alloc_host(rig.context, SIZE))
    assert not rig.findings
    rig.value(rig.device_buffer())
    rig.found("ZE-MEM-ACCESS", "host.read touches device_mem[0], which is device memory")


def test_the_host_avoids_freed_memory(rig):
    buffer = rig.buffer()
    rig.host.write(buffer, b"x")
    rig.ze.mem_free(rig.context, buffer)
    assert not rig.findings
    rig.host.write(buffer, b"x")
    rig.found("ZE-MEM-ACCESS", "host.write touches shared[0], which is freed")


def test_a_pattern_fits_its_engine(rig):
    fill, buffer = rig.ze.command_list_append_memory_fill, rig.buffer()
    fill(rig.regular(), buffer, b"ab", SIZE)
    assert not rig.findings
    refused(ZeResult.INVALID_SIZE, fill, rig.regular(MAIN_COPY), buffer, b"ab", SIZE)
    rig.found("ZE-FILL-PATTERN-MAX", "a pattern of 2 bytes, where list[1] takes 1")


@pytest.mark.parametrize(("pattern", "size"), [(b"abc", 6), (b"abcd", 6)])
def test_a_pattern_is_a_power_of_two_that_divides_the_size(rig, pattern, size):
    fill, commands, buffer = rig.ze.command_list_append_memory_fill, rig.regular(), rig.buffer()
    fill(commands, buffer, b"abcd", 8)
    assert not rig.findings
    fill(commands, buffer, pattern, size)
    rig.found("ZE-FILL-SHAPE", f"fills 6 bytes with a pattern of {len(pattern)} bytes")


def test_an_empty_pattern_is_refused(rig):
    fill = rig.ze.command_list_append_memory_fill
    refused(ZeResult.INVALID_SIZE, fill, rig.regular(), rig.buffer(), b"", SIZE)
    rig.found("ZE-FILL-SHAPE", "has an empty pattern")


def test_repeats_of_one_cause_are_one_finding_at_the_callers_line(rig):
    for _ in range(3):
        rig.ze.event_pool_create(rig.context, 0)
    finding = rig.found("ZE-POOL-COUNT")
    assert finding.count == 3
    assert [location.file for location in finding.locations] == [__file__]
