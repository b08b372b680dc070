"""Scenarios of pools, reusable events and updates, for the Python adapters and Intel's alike."""

from ur_rig import PROFILING, SIZE, refused

from adapter import ProfilingInfo
from l0sim import KernelCode


def _adding(name, sign):
    def body(data, amount):
        data[:SIZE] += sign * amount % 256

    return KernelCode(name, body, reads=(0,), writes=(0,))


def pool(frees_first):
    def scenario(sim):
        ur = sim.ur
        own = ur.usm_pool_create(sim.context)
        memory = ur.usm_shared_alloc(sim.context, sim.device, SIZE, pool=own)
        ur.usm_pool_retain(own)
        ur.usm_pool_release(own)
        if frees_first:
            ur.usm_free(sim.context, memory)
        ur.usm_pool_release(own)
        with refused("INVALID_NULL_HANDLE"):
            ur.usm_pool_retain(None)

    return scenario


def signalled_in_turn(flags):
    """One event stands for each round's fill, on one queue and then on the other."""

    def scenario(sim):
        ur, queues = sim.ur, [sim.queue(flags), sim.queue(flags)]
        on_device, on_host = sim.usm("device", SIZE), sim.usm("host", SIZE)
        event = ur.event_create_exp(sim.context, sim.device)
        ur.event_wait([event])
        for byte in range(1, 5):
            producer, consumer = queues[byte % 2], queues[1 - byte % 2]
            ur.enqueue_usm_fill(producer, on_device, bytes([byte]), SIZE)
            assert ur.enqueue_events_wait_with_barrier(producer, signal=event) is None
            ur.enqueue_usm_memcpy(consumer, on_host, on_device, SIZE, wait=[event], blocking=True)
            assert sim.host.read(on_host, SIZE) == bytes([byte]) * SIZE
        ur.event_release(event)

    return scenario


def timed_twice(sim):
    ur, queue, times = sim.ur, sim.queue(PROFILING), []
    event = ur.event_create_exp(sim.context, sim.device, profiling=True)
    for _ in range(2):
        ur.enqueue_usm_fill(queue, sim.usm("device", SIZE), b"*", SIZE)
        ur.enqueue_events_wait_with_barrier(queue, signal=event)
        ur.event_wait([event])
        times.append(ur.event_get_profiling_info(event, ProfilingInfo.COMMAND_START))
    assert 0 < times[0] < times[1]
    ur.event_release(event)


def updated(sim):
    """Each update comes while the previous execution may still be running."""
    ur, queue = sim.ur, sim.queue()
    first, second = sim.usm("shared", SIZE), sim.usm("shared", SIZE)
    for memory in (first, second):
        sim.host.write(memory, bytes(SIZE))
    add, subtract = sim.kernel(_adding("add", 1)), sim.kernel(_adding("subtract", -1))
    commands = ur.command_buffer_create_exp(sim.context, sim.device, updatable=True)
    ur.command_buffer_append_kernel_launch_exp(
        commands, add, (32,), arguments=[first, 1], label="step", alternatives=[subtract]
    )
    update = ur.command_buffer_update_kernel_launch_exp
    with refused("INVALID_OPERATION"):
        update(commands, "step", {1: 2})
    ur.command_buffer_finalize_exp(commands)
    ur.enqueue_command_buffer_exp(queue, commands)
    update(commands, "step", {0: second, 1: 9})
    ur.enqueue_command_buffer_exp(queue, commands)
    update(commands, "step", {0: second, 1: 4}, kernel=subtract, global_size=(64,))
    ur.enqueue_command_buffer_exp(queue, commands)
    with refused("INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP"):
        update(commands, "another")
    ur.queue_finish(queue)
    assert [sim.host.read(memory, 1)[0] for memory in (first, second)] == [1, 5]
    ur.command_buffer_release_exp(commands)
