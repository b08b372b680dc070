"""Correct programs of any size, in shapes that a simulator may well take quadratic time over."""

from adapter import QueueFlag
from l0sim import Access, KernelCode

OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
BARRIER_EVERY = 100
ROWS = 4


def in_flight(sim, count, barriers=False):
    """Nothing is waited for until the end. Each fill has bytes of its own, so none races."""
    ur, queue, memory = sim.ur, sim.queue(OUT_OF_ORDER), sim.usm("device", 8 * count)
    for turn in range(count):
        ur.enqueue_usm_fill(queue, memory + 8 * turn, b"*", 8)
        if barriers and turn % BARRIER_EVERY == 0:
            ur.enqueue_events_wait_with_barrier(queue)
    ur.queue_finish(queue)


def with_barriers(sim, count):
    in_flight(sim, count, barriers=True)


def events_waits(sim, count):
    ur, queue, memory = sim.ur, sim.queue(OUT_OF_ORDER), sim.usm("device", 64 * count)
    for turn in range(count):
        ur.enqueue_usm_fill(queue, memory + 64 * turn, b"*", 64)
        ur.event_release(ur.enqueue_events_wait(queue, event=True))
    ur.queue_finish(queue)


def ring_of_queues(sim, count):
    """Each command waits for the one before, on the next of 64 queues. The host waits every 640."""
    ur, devices = sim.ur, sim.devices
    homes = [devices[index % len(devices)] for index in range(64)]
    lanes = [(sim.queue(0, device), sim.usm("device", 64, device)) for device in homes]
    last = []
    for turn in range(1, count + 1):
        queue, memory = lanes[turn % len(lanes)]
        event = ur.enqueue_usm_fill(queue, memory, b"*", 64, wait=last, event=True)
        if last:
            ur.event_release(last[0])
        last = [event]
        if turn % 640 == 0 or turn == count:
            ur.event_wait(last)
    ur.event_release(last[0])


def chain_of_queues(sim, count):
    ur, memory, events = sim.ur, sim.usm("device", 64), []
    for _ in range(count):
        wait = events[-1:]
        events.append(ur.enqueue_usm_fill(sim.queue(), memory, b"*", 64, wait=wait, event=True))
    ur.event_wait(events[-1:])
    for event in events:
        ur.event_release(event)


def fan_of_queues(sim, count):
    """All read what one command wrote, and one queue waits for each in turn."""
    ur, source, parts = sim.ur, sim.usm("device", 64), sim.usm("device", 64 * count)
    last, result = sim.queue(), sim.usm("device", 64)
    first = ur.enqueue_usm_fill(sim.queue(OUT_OF_ORDER), source, b"*", 64, event=True)
    for part in (parts + 64 * turn for turn in range(count)):
        event = ur.enqueue_usm_memcpy(sim.queue(), part, source, 64, wait=[first], event=True)
        ur.enqueue_usm_memcpy(last, result, part, 64, wait=[event])
        ur.event_release(event)
    ur.queue_finish(last)
    ur.event_release(first)


def _copy_columns(sim, queue, to, source, count, pitch_of):
    for turn in range(count):
        pitch = pitch_of(turn)
        sim.ur.enqueue_usm_memcpy_2d(queue, to + 8 * turn, pitch, source + 8 * turn, pitch, 8, 2)


def columns(sim, count, pitch_of=None):
    queue, ends = sim.queue(OUT_OF_ORDER), [sim.usm("device", 8 * ROWS * count) for _ in "ab"]
    _copy_columns(sim, queue, *ends, count, pitch_of or (lambda _: 8 * count))
    sim.ur.queue_finish(queue)


def columns_of_two_pitches(sim, count):
    columns(sim, count, lambda turn: 8 * count * (1 + turn % 2))


def columns_of_many_pitches(sim, count):
    columns(sim, count, lambda turn: 8 * (count + turn))


def columns_then_rows(sim, count):
    """Each phase meets all of the one before, behind a barrier."""
    ur, queue = sim.ur, sim.queue(OUT_OF_ORDER)
    a, b, c = (sim.usm("device", 16 * count) for _ in "abc")
    _copy_columns(sim, queue, b, a, count, lambda _: 8 * count)
    ur.enqueue_events_wait_with_barrier(queue)
    for turn in range(count):
        ur.enqueue_usm_memcpy(queue, c + 16 * turn, b + 16 * turn, 16)
    ur.enqueue_events_wait_with_barrier(queue)
    _copy_columns(sim, queue, c, a, count, lambda _: 8 * count)
    ur.queue_finish(queue)


def _reader_of_prefixes(sim, queue, memory):
    """A kernel that moves no bytes, as those would grow with the square of the count."""
    kernel = sim.kernel(KernelCode("read", touches=lambda at, size: [Access(at, size, False)]))
    sim.ur.kernel_set_arg_pointer(kernel, 0, memory)

    def read(size):
        sim.ur.kernel_set_arg_value(kernel, 1, size)
        sim.ur.enqueue_kernel_launch(queue, kernel)

    return read


def prefixes_as_written(sim, count):
    queue, memory = sim.queue(), sim.usm("device", count)
    read = _reader_of_prefixes(sim, queue, memory)
    for turn in range(count):
        sim.ur.enqueue_usm_fill(queue, memory + turn, b"*", 1)
        read(turn + 1)
    sim.ur.queue_finish(queue)


def prefixes_after_a_barrier(sim, count):
    """The pieces are written in no order, and their readers have none either."""
    queue, memory = sim.queue(OUT_OF_ORDER), sim.usm("device", count)
    read = _reader_of_prefixes(sim, queue, memory)
    for turn in range(count):
        sim.ur.enqueue_usm_fill(queue, memory + turn, b"*", 1)
    sim.ur.enqueue_events_wait_with_barrier(queue)
    for turn in range(count):
        read(turn + 1)
    sim.ur.queue_finish(queue)


OF_COMMANDS = (
    in_flight,
    with_barriers,
    events_waits,
    ring_of_queues,
    columns,
    columns_of_two_pitches,
    columns_of_many_pitches,
    columns_then_rows,
    prefixes_as_written,
    prefixes_after_a_barrier,
)
OF_QUEUES = chain_of_queues, fan_of_queues
"""On v2 each queue takes 64 events, so these are best kept smaller."""
