"""UR's result codes, by their numbers in ur_api.h, and its profiling and type queries."""

import pytest
from ur_rig import BATCHED, PROFILING, SIZE, clean, each_adapter, each_kind, refused

from adapter import CommandType, EventInfo, MemFlag, ProfilingInfo, QueueInfo, UrError
from l0sim import SPIRV_MAGIC, KernelCode

BAD_CALLS = {
    "null queue": (46, lambda s: s.ur.queue_finish(None)),
    "null event": (46, lambda s: s.ur.event_release(None)),
    "null context": (46, lambda s: s.ur.queue_create(None, s.device)),
    "null device": (46, lambda s: s.ur.queue_create(s.context, None)),
    "no devices": (49, lambda s: s.ur.context_create([])),
    "unknown queue flag": (53, lambda s: s.queue(1 << 20)),
    "both priorities": (2, lambda s: s.queue(32 | 64)),
    "both submission modes": (2, lambda s: s.queue(128 | 256)),
    "unknown query": (53, lambda s: s.ur.queue_get_info(s.q, 99)),
    "device queue's query": (54, lambda s: s.ur.queue_get_info(s.q, QueueInfo.SIZE)),
    "wait for no events": (4, lambda s: s.ur.event_wait([])),
    "wait for a null list": (48, lambda s: s.ur.event_wait(None)),
    "null in a wait list": (13, lambda s: s.fill(s.q, s.memory, wait=[None])),
    "copy from null": (48, lambda s: s.copy(s.q, s.memory, None)),
    "pointers before handles": (48, lambda s: s.copy(None, None, s.memory)),
    "copy of nothing": (49, lambda s: s.ur.enqueue_usm_memcpy(s.q, s.memory, s.memory, 0)),
    "copy past the end": (49, lambda s: s.copy(s.q, s.memory + 1, s.usm("host", SIZE))),
    "empty pattern": (49, lambda s: s.ur.enqueue_usm_fill(s.q, s.memory, b"", 8)),
    "pattern over the size": (49, lambda s: s.ur.enqueue_usm_fill(s.q, s.memory, b"abcd", 2)),
    "pattern not dividing": (49, lambda s: s.ur.enqueue_usm_fill(s.q, s.memory, b"abcd", 6)),
    "null pattern": (48, lambda s: s.ur.enqueue_usm_fill(s.q, s.memory, None, 8)),
    "prefetch past the end": (49, lambda s: s.ur.enqueue_usm_prefetch(s.q, s.memory, SIZE + 1)),
    "pitch under width": (49, lambda s: s.ur.enqueue_usm_fill_2d(s.q, s.memory, 4, b"a", 8, 2)),
    "empty USM": (64, lambda s: s.usm("host", 0)),
    "huge USM": (64, lambda s: s.usm("device", 2**50)),
    "alignment": (4, lambda s: s.ur.usm_host_alloc(s.context, 8, align=3)),
    "free of an inner pointer": (11, lambda s: s.ur.usm_free(s.context, s.memory + 1)),
    "empty buffer": (10, lambda s: s.ur.mem_buffer_create(s.context, 0)),
    "flag, no pointer": (63, lambda s: s.ur.mem_buffer_create(s.context, 8, 8)),
    "pointer, no flag": (63, lambda s: s.ur.mem_buffer_create(s.context, 8, 1, s.memory)),
    "read past the end": (49, lambda s: s.ur.enqueue_mem_buffer_read(s.q, s.b, 1, SIZE, s.memory)),
    "sub-buffer outside": (10, lambda s: s.ur.mem_buffer_partition(s.b, 1, SIZE)),
    "empty IL": (49, lambda s: s.ur.program_create_with_il(s.context, b"")),
    "bad IL": (7, lambda s: s.ur.program_create_with_il(s.context, b"not SPIR-V")),
    "unknown kernel": (29, lambda s: s.ur.kernel_create(s.program, "absent")),
    "argument index": (30, lambda s: s.ur.kernel_set_arg_value(s.k, 1, 0)),
    "zero global size": (26, lambda s: s.ur.enqueue_kernel_launch(s.q, s.k, (0,))),
    "four dimensions": (26, lambda s: s.ur.enqueue_kernel_launch(s.q, s.k, (1, 1, 1, 1))),
    "zero local size": (15, lambda s: s.ur.enqueue_kernel_launch(s.q, s.k, local_size=(0,))),
    "null properties": (48, lambda s: s.ur.enqueue_kernel_launch(s.q, s.k, (1,), None)),
    "unknown property": (53, lambda s: s.ur.enqueue_kernel_launch(s.q, s.k, (1,), [(9, 1)])),
}
MISUSES_OF_BLOCKS = {
    "copy past the end": ["USM-OUT-OF-BOUNDS"],
    "prefetch past the end": ["USM-OUT-OF-BOUNDS"],
    "free of an inner pointer": ["USM-INVALID-FREE"],
}


@each_adapter
@pytest.mark.parametrize("name", BAD_CALLS)
def test_a_bad_call_gets_its_code_and_leaves_the_queue_usable(adapter, name):
    code, call = BAD_CALLS[name]
    with clean(adapter, finds=MISUSES_OF_BLOCKS.get(name, ())) as sim:
        ur, kernel = sim.ur, KernelCode("one_argument", lambda value: None)
        sim.q, sim.memory, sim.k = sim.queue(), sim.usm("host", SIZE), sim.kernel(kernel, [0])
        sim.b = ur.mem_buffer_create(sim.context, SIZE, MemFlag.READ_WRITE)
        sim.program = ur.program_create_with_il(sim.context, [kernel])
        ur.program_build(sim.context, sim.program)
        with pytest.raises(UrError) as caught:
            call(sim)
        assert caught.value.result == code
        sim.round(sim.q, sim.memory)
        assert sim.holds(sim.memory, 7)
        ur.mem_release(sim.b)
        ur.program_release(sim.program)


@each_adapter
def test_a_kernel_needs_a_built_program(adapter):
    with clean(adapter) as sim:
        program = sim.ur.program_create_with_il(sim.context, SPIRV_MAGIC)
        with refused("INVALID_PROGRAM_EXECUTABLE"):
            sim.ur.kernel_create(program, "any")
        sim.ur.program_build(sim.context, program)
        sim.ur.kernel_release(sim.ur.kernel_create(program, "any"))
        sim.ur.program_release(program)


def test_v1_has_no_graphs_and_no_host_tasks():
    with clean("v1") as sim:
        ur, queue = sim.ur, sim.queue()
        for call in (
            lambda: ur.graph_create_exp(sim.context),
            lambda: ur.queue_begin_graph_capture_exp(queue),
            lambda: ur.queue_is_graph_capture_enabled_exp(queue),
            lambda: ur.enqueue_host_task_exp(queue, print),
        ):
            with refused("UNSUPPORTED_FEATURE"):
                call()


@each_kind
def test_a_host_task_of_v2_runs_between_its_neighbours(kind):
    with clean("v2") as sim:
        queue, memory, seen = sim.queue(kind), sim.usm("host", SIZE), []
        filled = sim.fill(queue, memory, event=True)
        task = sim.ur.enqueue_host_task_exp(
            queue, lambda: seen.append(sim.holds(memory, 7)), wait=[filled], event=True
        )
        sim.settle(sim.fill(queue, memory, 9, wait=[task], event=True), task, filled)
        assert seen == [True]


@pytest.mark.parametrize(
    ("adapter", "types"),
    [("v1", ["MEM_BUFFER_FILL", "MEM_BUFFER_COPY"]), ("v2", ["USM_FILL", "USM_MEMCPY"])],
)
def test_the_type_and_queue_of_an_event(adapter, types):
    with clean(adapter) as sim:
        queue, memory, info = sim.queue(), sim.usm("host", SIZE), sim.ur.event_get_info
        events = [sim.fill(queue, memory, event=True)]
        events.append(sim.copy(queue, sim.usm("host", SIZE), memory, event=True))
        assert [info(e, EventInfo.COMMAND_TYPE) for e in events] == [CommandType[t] for t in types]
        assert [info(e, EventInfo.COMMAND_QUEUE) for e in events] == [queue, queue]
        sim.settle(*events)


def timed_kernel(sim, flags):
    kernel = sim.kernel(KernelCode("slow", duration_ns=80_000))
    event = sim.ur.enqueue_kernel_launch(sim.queue(flags), kernel, event=True)
    sim.ur.event_wait([event])
    return event, lambda name: sim.ur.event_get_profiling_info(event, ProfilingInfo[name])


@each_adapter
def test_profiling_gives_the_kernels_duration(adapter):
    with clean(adapter, schedule="timed") as sim:
        event, time_of = timed_kernel(sim, PROFILING)
        assert time_of("COMMAND_END") - time_of("COMMAND_START") == 80_000
        assert time_of("COMMAND_QUEUED") == time_of("COMMAND_SUBMIT") == 0
        if adapter == "v2":
            assert time_of("COMMAND_COMPLETE") == time_of("COMMAND_END")
        else:
            with refused("UNSUPPORTED_ENUMERATION"):
                time_of("COMMAND_COMPLETE")
        sim.release(event)


@each_adapter
def test_the_end_is_corrected_for_a_wrap_of_the_timer(adapter):
    with clean(adapter, schedule="timed") as sim:
        queue, kernel = sim.queue(PROFILING), sim.kernel(KernelCode("slow", duration_ns=8_000_000))
        sim.host.sleep(80 * 2**32 - 4_000_000)
        event = sim.ur.enqueue_kernel_launch(queue, kernel, event=True)
        sim.ur.event_wait([event])
        start, end = (sim.ur.event_get_profiling_info(event, moment) for moment in (2, 3))
        assert start < 80 * 2**32 < end
        assert abs(end - start - 8_000_000) <= 80
        sim.release(event)


@pytest.mark.parametrize(("adapter", "flags"), [("v1", 0), ("v2", 0), ("v2", BATCHED)])
def test_profiling_is_not_available(adapter, flags):
    with clean(adapter) as sim:
        event, time_of = timed_kernel(sim, flags)
        with refused("PROFILING_INFO_NOT_AVAILABLE"):
            time_of("COMMAND_START")
        sim.release(event)


@each_adapter
@each_kind
def test_a_recorded_timestamp_is_zero_and_then_one_value(adapter, kind):
    with clean(adapter) as sim:
        event = sim.ur.enqueue_timestamp_recording_exp(sim.queue(kind))
        enqueued_ns = sim.host.now_ns
        assert sim.ur.event_get_profiling_info(event, ProfilingInfo.COMMAND_END) == 0
        sim.ur.event_wait([event])
        (value,) = {sim.ur.event_get_profiling_info(event, moment) for moment in ProfilingInfo}
        assert enqueued_ns - 80 <= value <= sim.host.now_ns
        sim.release(event)
