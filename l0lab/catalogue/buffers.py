"""What the scenarios on buffers share. As in `idioms`, each command asks for its event."""

from collections.abc import Iterator
from contextlib import contextmanager

from adapter import Buffer, Event, MapFlag, MemFlag, Queue
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0sim import Pointer

__tracebackhide__ = True

HALF = SIZE // 2
INTEGRATED = Setup(device="lnl")
NO_PEERS = Setup(device="bmg-no-peer:2")
READ_WRITE = MapFlag.READ | MapFlag.WRITE


@contextmanager
def new_buffer(
    sim: Sim, host: Pointer | None = None, flags: MemFlag = MemFlag.USE_HOST_POINTER
) -> Iterator[Buffer]:
    """Give a buffer, and release it. `flags` say what `host` is for, if it is given."""
    buffer = sim.ur.mem_buffer_create(
        sim.context, SIZE, MemFlag.READ_WRITE | (flags if host else 0), host
    )
    yield buffer
    sim.ur.mem_release(buffer)


def holding(sim: Sim, byte: bytes) -> Pointer:
    """Return host USM that is full of `byte`."""
    sim.host.write(memory := sim.usm("host", SIZE), byte * SIZE)
    return memory


def queue_on_each(sim: Sim) -> list[Queue]:
    return [sim.queue(0, device) for device in sim.devices]


def write(sim: Sim, queue: Queue, buffer: Buffer, byte: bytes, size: int = SIZE) -> Event:
    """Fill the buffer's first bytes."""
    return sim.ur.enqueue_mem_buffer_fill(queue, buffer, byte, 0, size, event=True)


def read(sim: Sim, queue: Queue, buffer: Buffer, *wait: Event) -> bytes:
    copy = sim.usm("host", buffer.size)
    ur = sim.ur
    settle(
        sim, ur.enqueue_mem_buffer_read(queue, buffer, 0, buffer.size, copy, wait=wait, event=True)
    )
    return sim.host.read(copy, buffer.size)


@contextmanager
def mapped(
    sim: Sim, queue: Queue, buffer: Buffer, flags: int, offset: int = 0, size: int = SIZE
) -> Iterator[Pointer]:
    """Give the host's view, and unmap it. The host waits for both commands."""
    view, event = sim.ur.enqueue_mem_buffer_map(queue, buffer, flags, offset, size, event=True)
    settle(sim, event)
    yield view
    settle(sim, sim.ur.enqueue_mem_unmap(queue, buffer, view, event=True))
