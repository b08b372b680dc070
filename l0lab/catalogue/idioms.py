"""What many scenarios share.

Commands here always ask for their event. Some releases mishandle the internal event that a command
gets otherwise, and a scenario should show one bug only.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from adapter import Event, NativeProperties, Queue, QueueFlag, UrError
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0sim import KernelCode, Pointer, ZeContext, ZeDevice, ZeError, ZeEvent

__tracebackhide__ = True

SIZE = 4096
SLOW = KernelCode("slow", duration_ns=1_000_000)
BATCHED = QueueFlag.SUBMISSION_BATCHED
OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
IN_ORDER_LISTS = Setup(env={"UR_L0_USE_DRIVER_INORDER_LISTS": "1"})
NO_IN_ORDER_LISTS = Setup(env={"UR_L0_USE_DRIVER_INORDER_LISTS": "0"})
NO_CACHING = Setup(env={"UR_L0_DISABLE_EVENTS_CACHING": "1"})
SERIALIZED = Setup(env={"UR_L0_SERIALIZE": "2"})
ALL_COPY_ENGINES = Setup(env={"UR_L0_USE_COPY_ENGINE": "1"})
MAIN_COPY_ENGINE = Setup(env={"UR_L0_USE_COPY_ENGINE": "0:0"})
TWO_DEVICES = Setup(device="pvc:2")


def fill(sim: Sim, queue: Queue, memory: Pointer | None = None) -> Event:
    """Fill `memory`, or a new block, with 2a."""
    memory = memory or sim.usm("host", SIZE)
    return sim.ur.enqueue_usm_fill(queue, memory, b"\x2a", SIZE, event=True)


def copy(sim: Sim, queue: Queue, source: Pointer, *wait: Event) -> tuple[Pointer, Event]:
    """Copy `source` to a new block of host memory."""
    to = sim.usm("host", SIZE)
    return to, sim.ur.enqueue_usm_memcpy(queue, to, source, SIZE, wait=wait, event=True)


def release(sim: Sim, *events: Event) -> None:
    for event in events:
        sim.ur.event_release(event)


def settle(sim: Sim, *events: Event) -> None:
    sim.ur.event_wait(events)
    release(sim, *events)


def note_contents(sim: Sim, memory: Pointer) -> None:
    """Read memory that should hold what `fill` writes."""
    seen = sim.host.read(memory, SIZE)
    state = "fresh" if seen == b"\x2a" * SIZE else "stale"
    sim.note(f"the host read {seen[:8].hex(' ')} ... ({state}); the fill writes 2a")


def repeat_fill(sim: Sim, queue: Queue, rounds: int, *, with_event: bool = True) -> None:
    """Fill and finish, over and over, holding nothing in between."""
    ur, memory = sim.ur, sim.usm("device", 64)
    for _ in range(rounds):
        event = ur.enqueue_usm_fill(queue, memory, b"\x07", 64, event=with_event)
        ur.queue_finish(queue)
        if with_event:
            ur.event_release(event)


def fill_then_copy(sim: Sim, producer: Queue, consumer: Queue) -> None:
    """Copy on one queue what a fill on another wrote, and read the result."""
    source = sim.usm("host", SIZE)
    filled = fill(sim, producer, source)
    result, copied = copy(sim, consumer, source, filled)
    sim.ur.event_wait([copied])
    note_contents(sim, result)
    sim.ur.queue_finish(producer)
    release(sim, filled, copied)


def own_list_place(sim: Sim) -> tuple[ZeContext, ZeDevice, int]:
    """Return where the program makes a list of its own."""
    ur = sim.ur
    return ur.context_get_native_handle(sim.context), ur.device_get_native_handle(sim.device), 0


@contextmanager
def host_controlled_event(sim: Sim) -> Iterator[tuple[ZeEvent, Event]]:
    """Give an unsignalled driver event, and the same imported into UR, which then owns neither."""
    pool = sim.ze.event_pool_create(sim.ur.context_get_native_handle(sim.context), 1)
    native = sim.ze.event_create(pool, 0)
    imported = sim.ur.event_create_with_native_handle(native, sim.context, NativeProperties())
    yield native, imported
    sim.ur.event_release(imported)
    sim.ze.event_destroy(native)
    sim.ze.event_pool_destroy(pool)


@contextmanager
def refusing(sim: Sim, function: str) -> Iterator[None]:
    """Have the block's first call of a driver function run out of memory, and note the error."""
    try:
        with sim.machine.faults.during(f"out-of-host-memory:1:{function}"):
            yield
    except UrError as error:
        sim.note(f"{function} failed, and the program got {error.result.name}")


@contextmanager
def losing_the_device(sim: Sim, function: str) -> Iterator[None]:
    """Lose the device in the block's first call of a driver function."""
    with suppress(UrError, ZeError), sim.machine.faults.during(f"device-lost:1:{function}"):
        yield


def poll_until(sim: Sim, is_done: Callable[[], object], what: str) -> None:
    """Poll for 10 ms, which is long enough for `SLOW`."""
    for _ in range(100):
        if is_done():
            return
        sim.host.sleep(100_000)
    sim.expect("pending", "done", f"{what} after 10 ms of polling")


def launch_slow(sim: Sim, queue: Queue, *wait: Event) -> Event:
    """Keep a queue busy, so that a batched one gathers the commands that follow."""
    kernel = sim.kernel(SLOW)
    return sim.ur.enqueue_kernel_launch_with_args_exp(queue, kernel, [1], [], wait=wait, event=True)


def scope(mode: int) -> Setup:
    """With 1 the host sees an event through a proxy made on demand, and with 2 its batch's."""
    return Setup(env={"UR_L0_DEVICE_SCOPE_EVENTS": str(mode)})
