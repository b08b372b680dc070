"""What the scenarios of v2's entries share."""

from collections.abc import Iterator
from contextlib import contextmanager

from adapter import Context, Event, NativeProperties, Queue, QueueFlag, UrError
from l0lab.catalogue.idioms import SIZE, copy, fill, release, repeat_fill
from l0lab.running.sim import Sim
from l0sim import ZeCommandList

__tracebackhide__ = True

RUN_BATCH = "zeCommandListImmediateAppendCommandListsExp"


@contextmanager
def owned_event(sim: Sim, owned: bool = True) -> Iterator[Event]:
    """Give a signalled driver event as an imported one, which the block must release."""
    pool = sim.ze.event_pool_create(sim.ur.context_get_native_handle(sim.context), 1)
    native = sim.ze.event_create(pool, 0)
    sim.ze.event_host_signal(native)
    yield sim.ur.event_create_with_native_handle(native, sim.context, NativeProperties(owned=owned))
    if not owned:
        sim.ze.event_destroy(native)
    sim.ze.event_pool_destroy(pool)


@contextmanager
def recording(sim: Sim, queue: Queue) -> Iterator[None]:
    """Capture the block's commands in a graph, which is never run."""
    sim.ur.queue_begin_graph_capture_exp(queue)
    yield
    sim.ur.graph_destroy_exp(sim.ur.queue_end_graph_capture_exp(queue))


def fork_a_capture(sim: Sim, flags: QueueFlag) -> None:
    """Pull a second queue into a capture, and join it again."""
    ur, first, second = sim.ur, sim.queue(), sim.queue(flags)
    source = sim.usm("host", SIZE)
    repeat_fill(sim, second, 1)
    with recording(sim, first):
        filled = fill(sim, first, source)
        _, copied = copy(sim, second, source, filled)
        sim.note(f"the fork is capturing: {ur.queue_is_graph_capture_enabled_exp(second)}")
        ur.enqueue_events_wait(first, [copied])
    release(sim, filled, copied)


def fill_twice_on(sim: Sim, native: ZeCommandList) -> None:
    """Make an in-order queue around the program's list, and use it unless it is refused."""
    ur, memory = sim.ur, sim.usm("host", SIZE)
    try:
        queue = ur.queue_create_with_native_handle(native, sim.context, sim.device)
    except UrError as error:
        sim.note(f"the list was refused with {error.result.name}")
    else:
        for byte in b"\x01", b"\x02":
            ur.enqueue_usm_fill(queue, memory, byte, SIZE)
        ur.queue_release(queue)
    sim.ze.command_list_destroy(native)


def used_queue(sim: Sim, flags: QueueFlag) -> tuple[Context, Queue]:
    """Return a new context and a queue in it, which has made its events."""
    ur = sim.ur
    context = ur.context_create([sim.device])
    queue = ur.queue_create(context, sim.device, flags)
    ur.event_release(ur.enqueue_events_wait_with_barrier(queue, event=True))
    return context, queue


def release_both(sim: Sim, context: Context, queue: Queue, context_first: bool) -> None:
    if context_first:
        sim.ur.context_release(context)
    sim.ur.queue_release(queue)
    if not context_first:
        sim.ur.context_release(context)
