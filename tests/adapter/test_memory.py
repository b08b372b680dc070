"""Buffers, 2D commands, hints, queue-ordered allocation and command buffers."""

import pytest
from ur_rig import ADD_ONE, OUT_OF_ORDER, SIZE, clean, each_adapter, each_kind, profile, refused

from adapter import MapFlag, MemFlag

pytestmark = each_adapter
DATA = bytes(range(SIZE))


def contents(sim, queue, buffer, size=SIZE):
    sim.ur.queue_finish(queue)
    sim.ur.enqueue_mem_buffer_read(
        queue, buffer, 0, size, copy := sim.host.malloc(size), blocking=1
    )
    return sim.host.read(copy, size)


def holding(sim, data, flags=MemFlag.ALLOC_COPY_HOST_POINTER):
    return sim.ur.mem_buffer_create(sim.context, len(data), flags, sim.host.malloc(data))


@each_kind
def test_write_fill_and_copy_at_offsets(adapter, kind):
    with clean(adapter) as sim:
        ur, queue = sim.ur, sim.queue(kind)
        source, target = holding(sim, DATA), holding(sim, bytes(SIZE))
        ur.enqueue_mem_buffer_write(queue, target, 1, 3, sim.host.malloc(b"abc"))
        ur.enqueue_mem_buffer_fill(queue, target, b"xy", 4, 4)
        ur.enqueue_mem_buffer_copy(queue, source, target, 10, 8, 2)
        assert contents(sim, queue, target, 11) == b"\0abcxyxy\x0a\x0b\0"
        ur.mem_release(source)
        ur.mem_release(target)


@each_kind
@pytest.mark.parametrize("flags", [MemFlag.USE_HOST_POINTER, MemFlag.ALLOC_COPY_HOST_POINTER])
@pytest.mark.parametrize("access", [MapFlag.READ, MapFlag.WRITE, MapFlag.WRITE_INVALIDATE_REGION])
def test_a_map_shows_the_bytes_and_an_unmap_writes_them_back(adapter, kind, flags, access):
    with clean(adapter) as sim:
        ur, queue, buffer = sim.ur, sim.queue(kind), holding(sim, DATA, flags)
        sim.settle(ur.enqueue_mem_buffer_fill(queue, buffer, b"f", 8, 4, event=True))
        view, _ = ur.enqueue_mem_buffer_map(queue, buffer, access, 8, 4, blocking=True)
        if access is not MapFlag.WRITE_INVALIDATE_REGION:
            assert sim.host.read(view, 4) == b"ffff"
        if access is not MapFlag.READ:
            sim.host.write(view, b"host")
        ur.enqueue_mem_unmap(queue, buffer, view)
        middle = b"ffff" if access is MapFlag.READ else b"host"
        assert contents(sim, queue, buffer) == DATA[:8] + middle + DATA[12:]
        with refused("INVALID_VALUE" if adapter == "v1" else "INVALID_ARGUMENT"):
            ur.enqueue_mem_unmap(queue, buffer, view)
        ur.mem_release(buffer)


@each_kind
def test_rectangles_of_two_slices_leave_the_rest_alone(adapter, kind):
    with clean(adapter) as sim:
        ur, queue, region = sim.ur, sim.queue(kind), (1, 2, 2)
        first, second = holding(sim, b"." * 16), holding(sim, b"-" * 5)
        letters, back = sim.host.malloc(b"abcd"), sim.host.malloc(b"????????")
        layout = (1, 1, 0), (0, 0, 0), region, 2, 8
        ur.enqueue_mem_buffer_write_rect(queue, first, *layout, 0, 0, letters)
        assert contents(sim, queue, first, 16) == b"...a.b.....c.d.."
        ur.enqueue_mem_buffer_read_rect(queue, first, *layout, 2, 4, back, blocking=True)
        assert sim.host.read(back, 8) == b"a?b?c?d?"
        ur.enqueue_mem_buffer_copy_rect(queue, first, second, *layout, 0, 0)
        assert contents(sim, queue, second, 5) == b"abcd-"
        for origin, size in (((0, 0, 1), region), ((0, 0, 0), (3, 1, 1)), ((0, 0), region)):
            with refused("INVALID_SIZE"):
                ur.enqueue_mem_buffer_write_rect(
                    queue, first, origin, (0, 0, 0), size, 2, 8, 0, 0, letters
                )
        ur.mem_release(first)
        ur.mem_release(second)


def test_a_sub_buffer_is_a_view_that_keeps_its_parent(adapter):
    with clean(adapter) as sim:
        ur, queue, parent = sim.ur, sim.queue(), holding(sim, DATA * 3)
        part = ur.mem_buffer_partition(parent, SIZE, SIZE)
        ur.enqueue_kernel_launch(queue, sim.kernel(ADD_ONE, [part]))
        raised = bytes(byte + 1 for byte in DATA)
        assert contents(sim, queue, parent, 3 * SIZE) == DATA + raised + DATA
        with refused("INVALID_MEM_OBJECT"):
            ur.mem_buffer_partition(part, 0, 1)
        ur.mem_release(parent)
        assert contents(sim, queue, part) == raised
        ur.mem_release(part)


@each_kind
@pytest.mark.parametrize("peers", [True, False])
def test_a_buffer_follows_its_commands_between_devices(adapter, kind, peers, tmp_path):
    device = profile(tmp_path, f"peer_access = {peers}".lower()) + ":2"
    # As upstream, v2 hands one device's counter-based event to the other even so.
    warnings = ["ZE-CB-PEER"] * (adapter == "v2" and not peers)
    with clean(adapter, device=device, finds=warnings) as sim:
        queues, buffer = [sim.queue(kind, each) for each in sim.devices], holding(sim, bytes(SIZE))
        kernel, events = sim.kernel(ADD_ONE, [buffer]), []
        for queue in queues * 2:
            events.append(sim.ur.enqueue_kernel_launch(queue, kernel, wait=events[-1:], event=True))
        sim.settle(*events)
        assert contents(sim, queues[0], buffer) == b"\4" * SIZE
        # v2 leaves a buffer where it is if the other device can reach it.
        assert sim.calls["zeMemAllocDevice"] == (1 if adapter == "v2" and peers else 2)
        sim.ur.mem_release(buffer)


@each_kind
def test_a_release_waits_for_the_commands_on_the_buffer(adapter, kind):
    with clean(adapter) as sim:
        queue, buffer, copy = sim.queue(kind), holding(sim, DATA), sim.usm("host", SIZE)
        sim.fill(queue, sim.usm("host", SIZE))
        sim.ur.enqueue_mem_buffer_read(queue, buffer, 0, SIZE, copy)
        sim.ur.mem_release(buffer)
        assert sim.host.read(copy, SIZE) == DATA


@each_kind
def test_a_free_waits_for_the_commands_on_the_memory(adapter, kind):
    with clean(adapter) as sim:
        queue, old, new = sim.queue(kind), sim.usm("device", SIZE), sim.usm("host", SIZE)
        filled = sim.fill(queue, old, event=True)
        sim.copy(queue, new, old, wait=[filled])
        sim.ur.usm_free(sim.context, old)
        assert sim.holds(new, 7)
        sim.release(filled)


@each_kind
@pytest.mark.parametrize(("pattern", "rows"), [(b"a", b"aaa.aaa."), (b"ab", b"aba.bab.")])
def test_2d_commands_leave_the_padding_alone(adapter, kind, pattern, rows):
    with clean(adapter) as sim:
        ur, queue, wide, tight = sim.ur, sim.queue(kind), sim.usm("host", 8), sim.usm("host", 6)
        sim.host.write(wide, b"." * 8)
        filled = ur.enqueue_usm_fill_2d(queue, wide, 4, pattern, 3, 2, event=True)
        ur.enqueue_usm_memcpy_2d(queue, tight, 3, wide, 4, 3, 2, blocking=True, wait=[filled])
        assert (sim.host.read(wide, 8), sim.host.read(tight, 6)) == (rows, rows.replace(b".", b""))
        sim.release(filled)


@each_kind
def test_hints_reach_the_driver_and_a_prefetch_keeps_its_wait_list(adapter, kind):
    with clean(adapter) as sim:
        ur, queue, memory = sim.ur, sim.queue(kind), sim.usm("shared", SIZE)
        filled = sim.fill(sim.queue(), memory, event=True)
        sim.settle(ur.enqueue_usm_prefetch(queue, memory, SIZE, wait=[filled], event=True))
        assert sim.holds(memory, 7)
        sim.settle(ur.enqueue_usm_advise(queue, memory, SIZE, event=True), filled)
        assert sim.calls["zeCommandListAppendMemoryPrefetch"] == 1
        assert sim.calls["zeCommandListAppendMemAdvise"] == 1


@each_kind
@pytest.mark.parametrize("memory_type", ["device", "shared", "host"])
def test_a_block_freed_in_order_serves_the_next_allocation(adapter, kind, memory_type):
    with clean(adapter, finds=["USM-DOUBLE-FREE"]) as sim:
        ur, queue, copies = sim.ur, sim.queue(kind), [sim.usm("host", SIZE) for _ in range(3)]
        allocate, blocks = getattr(ur, f"enqueue_usm_{memory_type}_alloc_exp"), set()
        for byte, copy in enumerate(copies, 1):
            block, ready = allocate(queue, SIZE, event=True)
            filled = sim.fill(queue, block, byte, wait=[ready], event=True)
            copied = sim.copy(queue, copy, block, wait=[filled], event=True)
            ur.enqueue_usm_free_exp(queue, block, wait=[copied])
            sim.release(ready, filled, copied)
            blocks.add(block)
        assert (len(blocks), sim.calls["zeMemFreeExt"]) == (1, 0)
        ur.queue_finish(queue)
        assert all(sim.holds(copy, byte) for byte, copy in enumerate(copies, 1))
        assert sim.calls["zeMemFreeExt"] == 1
        with refused("INVALID_MEM_OBJECT"):
            ur.enqueue_usm_free_exp(queue, block)


@each_kind
@pytest.mark.parametrize("in_order", [True, False])
def test_a_command_buffer_runs_again_and_again_behind_its_wait_list(adapter, kind, in_order):
    with clean(adapter) as sim:
        ur, queue = sim.ur, sim.queue(kind)
        memory, copy = sim.usm("device", SIZE), sim.usm("host", SIZE)
        commands = ur.command_buffer_create_exp(sim.context, sim.device, in_order=in_order)
        point = ur.command_buffer_append_kernel_launch_exp(
            commands, sim.kernel(ADD_ONE, [memory]), sync_point=True
        )
        ur.command_buffer_append_usm_memcpy_exp(commands, copy, memory, SIZE, after=[point])
        with refused("INVALID_OPERATION"):
            ur.enqueue_command_buffer_exp(queue, commands)
        ur.command_buffer_finalize_exp(commands)
        with refused("INVALID_OPERATION"):
            ur.command_buffer_finalize_exp(commands)
        with refused("INVALID_OPERATION"):
            ur.command_buffer_append_usm_fill_exp(commands, memory, b"a", SIZE)
        filled = sim.fill(sim.queue(), memory, event=True)
        for _ in range(3):
            ur.enqueue_command_buffer_exp(queue, commands, wait=[filled])
        ur.queue_finish(queue)
        assert sim.holds(copy, 10)
        sim.release(filled)
        ur.command_buffer_release_exp(commands)


@pytest.mark.parametrize("linked", [True, False])
def test_commands_with_no_sync_point_between_them_race(adapter, linked):
    with clean(adapter, finds=[] if linked else ["ZE-MEM-RACE"]) as sim:
        ur, memory = sim.ur, sim.usm("device", SIZE)
        commands = ur.command_buffer_create_exp(sim.context, sim.device)
        point = ur.command_buffer_append_usm_fill_exp(commands, memory, b"a", 8, sync_point=True)
        ur.command_buffer_append_usm_fill_exp(commands, memory, b"b", 8, after=[point] * linked)
        ur.command_buffer_finalize_exp(commands)
        sim.settle(ur.enqueue_command_buffer_exp(sim.queue(OUT_OF_ORDER), commands, event=True))
        ur.command_buffer_release_exp(commands)


def test_a_command_buffer_on_buffers(adapter):
    with clean(adapter) as sim:
        ur, first, second = sim.ur, holding(sim, bytes(8)), holding(sim, bytes(8))
        commands = ur.command_buffer_create_exp(sim.context, sim.device, in_order=True)
        ur.command_buffer_append_mem_buffer_write_exp(commands, first, 0, 4, sim.host.malloc(DATA))
        ur.command_buffer_append_mem_buffer_fill_exp(commands, first, b"f", 4, 4)
        ur.command_buffer_append_mem_buffer_copy_exp(commands, first, second, 2, 0, 4)
        ur.command_buffer_append_mem_buffer_read_exp(
            commands, second, 0, 4, to := sim.usm("host", 4)
        )
        ur.command_buffer_finalize_exp(commands)
        ur.mem_release(first)
        ur.mem_release(second)
        sim.settle(ur.enqueue_command_buffer_exp(sim.queue(), commands, event=True))
        assert sim.host.read(to, 4) == b"\2\3ff"
        ur.command_buffer_release_exp(commands)
