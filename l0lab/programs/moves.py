"""The steps that a generated program is made of. Each writes a few valid calls, or none."""

from collections.abc import Callable
from typing import NamedTuple

from l0lab.programs.order import BUFFERS, Cell, MemoryModel, QueueModel, Touch
from l0lab.programs.writer import Writer

CELL = 16
SIZE = 4 * CELL
_POLLING = """\
for _ in range(300):
    if {done}:
        break
    sim.host.sleep(100_000)
else:
    sim.expect("pending", "done", "{name} after 30 ms of polling")
    {instead}"""


class Move(NamedTuple):
    write: Callable[[Writer], None]
    weight: int
    feature: str


MOVES: list[Move] = []


def move(weight: int, feature: str = "core") -> Callable[[Callable[[Writer], None]], None]:
    return lambda write: MOVES.append(Move(write, weight, feature))


class Span(NamedTuple):
    memory: MemoryModel
    offset: int
    size: int

    @property
    def cells(self) -> list[Cell]:
        if self.memory.is_buffer:
            return self.memory.cells
        return self.memory.cells[self.offset // CELL : (self.offset + self.size) // CELL]

    def __str__(self) -> str:
        return f"{self.memory.name} + {self.offset}" if self.offset else self.memory.name


def span(w: Writer, device: int, size: int, *kinds: str, besides: Span | None = None) -> Span:
    """Pick `size` bytes that `device` can use. Every thread has two blocks of host USM."""
    memory = w.dice.pick(
        [
            memory
            for memory in w.memory
            if (memory.kind in kinds if kinds else not memory.is_buffer)
            and memory.device in (None, device)
            and not (besides and memory.cells is besides.memory.cells)
        ]
    )
    size = min(size, memory.size)
    return Span(memory, CELL * w.dice.below((memory.size - size) // CELL + 1), size)


def any_size(w: Writer) -> int:
    return CELL * w.dice.pick((1, 2, 4))


def pattern(w: Writer) -> bytes:
    return bytes(1 + w.dice.below(255) for _ in range(w.dice.pick((1, 1, 2, 4))))


def fill_call(w: Writer, device: int, *kinds: str) -> tuple[str, Touch]:
    """Return the arguments of a fill, and what it touches."""
    to = span(w, device, any_size(w), *kinds)
    return f"{to}, {pattern(w)!r}, {to.size}", Touch(writes=to.cells)


def copy_call(w: Writer, device: int, *kinds: str) -> tuple[str, Touch]:
    to = span(w, device, any_size(w), *kinds)
    source = span(w, device, to.size, *kinds, besides=to)
    return f"{to}, {source}, {to.size}", Touch(source.cells, to.cells)


def add_queue(w: Writer, devices: int) -> None:
    dice, flags = w.dice, []
    for flag, probability in (
        ("OUT_OF_ORDER_EXEC_MODE_ENABLE", 0.4),
        ("PROFILING_ENABLE", 0.2),
        ("DISCARD_EVENTS", 0.2),
        ("LOW_POWER_EVENTS_SUPPORT_EXP", 0.1 * ("low-power" in w.features)),
        ("SUBMISSION_BATCHED", 0.35),
    ):
        flags += [flag] * dice.chance(probability)
    in_order, batched = "OUT_OF_ORDER_EXEC_MODE_ENABLE" not in flags, "SUBMISSION_BATCHED" in flags
    queue = QueueModel(
        dice.name("q"), dice.below(devices), in_order, "PROFILING_ENABLE" in flags, batched
    )
    arguments = " | ".join(f"QueueFlag.{flag}" for flag in flags)
    if queue.device:
        arguments = f"{arguments or 0}, sim.devices[{queue.device}]"
    w.lines.append(f"{queue.name} = sim.queue({arguments})")
    w.queues.append(queue)


def add_usm(w: Writer, kind: str, device: int | None = None) -> None:
    memory = MemoryModel(w.dice.name("m"), kind, SIZE, [Cell() for _ in range(4)], device)
    where = f", sim.devices[{device}]" if device else ""
    w.lines.append(f'{memory.name} = sim.usm("{kind}", {SIZE}{where})')
    w.memory.append(memory)


def read_on_host(w: Writer, part: Span) -> None:
    w.await_commands(Touch(part.cells).conflicts())
    w.lines.append(f"sim.host.read({part}, {part.size})")


@move(14)
def _fill(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    arguments, touch = fill_call(w, queue.device)
    w.enqueue(queue, f"enqueue_usm_fill({queue.name}, {arguments}", touch)


@move(14)
def _copy(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    arguments, touch = copy_call(w, queue.device)
    w.enqueue(queue, f"enqueue_usm_memcpy({queue.name}, {arguments}", touch, may_block=True)


@move(6, "kernels")
def _launch(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    on_buffer = any(memory.is_buffer for memory in w.memory) and w.dice.chance(0.4)
    data = span(w, queue.device, SIZE, *(BUFFERS if on_buffer else ()))
    call = f"enqueue_kernel_launch_with_args_exp({queue.name}, add_one, [1], [{data}, {data.size}]"
    if "launch-properties" in w.features and w.dice.chance(0.2):
        call += ", [(LaunchProperty.COOPERATIVE, 1)]"
    w.enqueue(queue, call, Touch(data.cells, data.cells))


@move(6)
def _barrier(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    call = f"enqueue_events_wait_with_barrier({queue.name}"
    done = w.enqueue(queue, call, Touch(), covers_queue=w.dice.chance(0.6))
    queue.floor |= done.covers


@move(4)
def _events_wait(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    call = f"enqueue_events_wait({queue.name}"
    w.enqueue(queue, call, Touch(), covers_queue=w.dice.chance(0.4))


@move(7)
def _wait(w: Writer) -> None:
    if w.events:
        w.wait(list(dict.fromkeys(w.dice.pick(w.events) for _ in range(w.dice.pick((1, 1, 2))))))


@move(16)
def _release(w: Writer) -> None:
    if w.events:
        w.release(w.dice.pick(w.events))


@move(2)
def _retain(w: Writer) -> None:
    if w.events:
        event = w.dice.pick(w.events)
        event.references += 1
        w.lines.append(f"ur.event_retain({event.name})")


@move(4)
def _finish(w: Writer) -> None:
    w.finish(w.dice.pick(w.queues))


@move(2)
def _flush(w: Writer) -> None:
    w.lines.append(f"ur.queue_flush({w.dice.pick(w.queues).name})")


@move(4)
def _ask(w: Writer) -> None:
    if w.events and w.dice.chance(0.7):
        info = w.dice.pick(("COMMAND_EXECUTION_STATUS",) * 3 + ("COMMAND_QUEUE",))
        w.lines.append(f"ur.event_get_info({w.dice.pick(w.events).name}, EventInfo.{info})")
    else:
        w.lines.append(f"ur.queue_get_info({w.dice.pick(w.queues).name}, QueueInfo.EMPTY)")


@move(4)
def _ask_times(w: Writer) -> None:
    if timed := [event for event in w.events if event.has_times]:
        w.wait([event := w.dice.pick(timed)])
        moment = w.dice.pick(("START", "END"))
        w.lines.append(f"ur.event_get_profiling_info({event.name}, ProfilingInfo.COMMAND_{moment})")


@move(2, "polling")
def _poll(w: Writer) -> None:
    if w.events and w.dice.chance(0.5):
        event = w.dice.pick(w.events)
        status = f"ur.event_get_info({event.name}, EventInfo.COMMAND_EXECUTION_STATUS)"
        name, done, covers = event.name, f"{status} is EventStatus.COMPLETE", event.covers
        instead = f"ur.event_wait([{name}])"
    else:
        queue = w.dice.pick(w.queues)
        name, covers = queue.name, queue.commands
        done, instead = f"ur.queue_get_info({name}, QueueInfo.EMPTY)", f"ur.queue_finish({name})"
    w.lines.append(_POLLING.format(name=name, done=done, instead=instead))
    w.seen |= covers


@move(4)
def _use_on_host(w: Writer) -> None:
    part = span(w, 0, any_size(w), "host")
    if w.dice.chance(0.7):
        read_on_host(w, part)
    else:
        w.await_commands(Touch(writes=part.cells).conflicts())
        w.lines.append(f"sim.host.write({part}, {pattern(w)[:1]!r} * {part.size})")


@move(2, "queue-lifetimes")
def _replace_queue(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    if queue.imported:
        return
    last = None
    if w.dice.chance(0.5):
        w.finish(queue)
    else:
        call = f"enqueue_events_wait_with_barrier({queue.name}, event=True"
        last = w.enqueue(queue, call, Touch(), covers_queue=True, gives_event=True)
    w.lines.append(f"ur.queue_release({queue.name})")
    if last:
        w.wait([last])
    w.queues.remove(queue)
    add_queue(w, 1 + max(memory.device or 0 for memory in w.memory))


@move(2, "timestamps")
def _timestamp(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    call = f"enqueue_timestamp_recording_exp({queue.name}"
    w.enqueue(queue, call, Touch(), may_block=True, gives_event=True).has_times = True
