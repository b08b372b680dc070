"""Random UR programs that are valid: free of races, leaks and deadlocks under any schedule."""

import textwrap

from attrs import evolve

from l0lab.programs import fault_moves, memory_moves, native_moves, recording_moves
from l0lab.programs.moves import (
    MOVES,
    SIZE,
    Move,
    Span,
    add_queue,
    add_usm,
    fill_call,
    read_on_host,
)
from l0lab.programs.order import Touch
from l0lab.programs.source import Program
from l0lab.programs.writer import Dice, Writer
from l0lab.running.setup import Setup

# A module adds its moves as it is imported, and a seed's program depends on their order.
__all__ = ["generate", "native_moves", "recording_moves"]

_CARDS = ("pvc", "pvc", "dg2", "bmg", "lnl"), ("pvc:2", "pvc:2", "bmg:2", "bmg,lnl", "lnl,dg2")
"""The machines with one device, and with two."""
_IN_THREADS = frozenset({"core"})
_ROUNDS = 160
_KERNEL = """\
def add_one_to(data, size):
    data[:size] += 1"""
_VARIABLES = (
    ("UR_L0_USE_DRIVER_INORDER_LISTS", ("1",), 0.4),
    ("UR_L0_DISABLE_EVENTS_CACHING", ("1",), 0.1),
    ("UR_L0_MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL", ("4",), 0.2),
    ("UR_L0_BATCH_SIZE", ("2", "4"), 0.1),
    ("UR_L0_COPY_BATCH_SIZE", ("2", "4"), 0.1),
    ("UR_L0_USE_COPY_ENGINE", ("0", "1"), 0.15),
    ("UR_L0_IMMEDIATE_COMMANDLISTS_EVENT_CLEANUP_THRESHOLD", ("4",), 0.15),
    ("UR_L0_USE_IMMEDIATE_COMMANDLISTS", ("0", "1"), 0.1),
    ("UR_L0_REUSE_DISCARDED_EVENTS", ("0",), 0.05),
    ("UR_L0_IN_ORDER_BARRIER_BY_SIGNAL", ("0",), 0.05),
    ("UR_L0_USE_COPY_ENGINE_FOR_FILL", ("1",), 0.05),
    ("UR_L0_USE_COPY_ENGINE_FOR_IN_ORDER_QUEUE", ("0",), 0.05),
    ("UR_L0_DEVICE_SCOPE_EVENTS", ("1", "2"), 0.1),
    ("UR_L0_SERIALIZE", ("2",), 0.05),
    ("UR_L0_COMMANDLISTS_CLEANUP_THRESHOLD", ("2",), 0.1),
    ("UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH", ("0", "1", "1"), 0.25),
)


def generate(
    seed: int, features: frozenset[str], steps: int = 40, favourite: Move | None = None
) -> Program:
    """Return the program of that seed. It ends by reading all of its memory on the host.

    A `favourite` takes most of the steps.
    """
    dice = Dice(seed)
    devices = 1 + ("devices" in features and dice.chance(0.5))
    cards = _CARDS[devices - 1]
    machine = dice.pick(cards) if "cards" in features else cards[0]
    env = {
        name: dice.pick(values)
        for name, values, probability in _VARIABLES
        if "variables" in features and dice.chance(probability)
    }
    # A few features at a time reach deeper into each than all at once would.
    chosen = frozenset(f for f in sorted(features) if f == "core" or dice.chance(0.5))
    w = Writer(dice, features if favourite else chosen, [], [])
    w.env, w.machine = env, machine
    for _ in range(2 + dice.below(3)):
        add_queue(w, devices)
    _add_memory(w, devices)
    if "kernels" in w.features:
        code = 'KernelCode("add_one", add_one_to, reads=(0,), writes=(0,))'
        w.lines += [_KERNEL, f"add_one = sim.kernel({code})"]
    if "buffers" in w.features:
        memory_moves.add_buffers(w)
    _take_steps(w, steps, favourite)
    if "rounds" in chosen and dice.chance(0.15):
        _repeat_a_round(w)
    if "threads" in chosen and dice.chance(0.5):
        _run_threads(w, devices, steps // 4)
    _conclude(w)
    if "device-loss" in chosen and dice.chance(0.2):
        fault_moves.lose_the_device(w)
    return Program(w.lines, Setup(env=env, device=machine))


def _add_memory(w: Writer, devices: int) -> None:
    add_usm(w, "host")
    add_usm(w, "host")
    for device in range(devices):
        add_usm(w, "device", device)
        add_usm(w, w.dice.pick(("device", "shared")), device)
    # Only the simulated driver gives memory that is all zero.
    for memory in w.memory:
        if memory.kind == "host":
            w.lines.append(f"sim.host.write({memory.name}, bytes({SIZE}))")
        elif queues := [queue for queue in w.queues if queue.device == memory.device]:
            queue = w.dice.pick(queues)
            call = f"enqueue_usm_fill({queue.name}, {memory.name}, b'\\0', {SIZE}"
            w.enqueue(queue, call, Touch(writes=memory.cells))


def _take_steps(w: Writer, steps: int, favourite: Move | None = None) -> None:
    moves = [move for move in MOVES if move.feature in w.features for _ in range(move.weight)]
    moves += [favourite] * 2 * len(moves) if favourite else []
    for _ in range(steps):
        w.dice.pick(moves).write(w)


def _repeat_a_round(w: Writer) -> None:
    """Repeat one command, which shows an adapter that keeps something from each."""
    queue = w.dice.pick(w.queues)
    arguments, touch = fill_call(w, queue.device)
    w.await_commands(touch.conflicts())
    fill, event = f"ur.enqueue_usm_fill({queue.name}, {arguments}", w.dice.name("e")
    lines = [
        f"{event} = {fill}, event=True)",
        f"ur.event_wait([{event}])",
        f"ur.event_release({event})",
    ]
    if w.dice.chance(0.3):
        lines = [f"{fill})"]
    body = textwrap.indent("\n".join([*lines, f"ur.queue_finish({queue.name})"]), "    ")
    w.lines.append(f"for _ in range({_ROUNDS}):\n{body}")


def _run_threads(w: Writer, devices: int, steps: int) -> None:
    """Run two threads that share the queues, each on memory of its own."""
    names = []
    for _ in range(2):
        queues = [evolve(queue, commands=0, floor=0) for queue in w.queues]
        thread = Writer(w.dice, _IN_THREADS, queues, [])
        _add_memory(thread, devices)
        _take_steps(thread, steps)
        _conclude(thread)
        names.append(w.dice.name("body"))
        w.lines.append(f"def {names[-1]}():\n" + textwrap.indent("\n".join(thread.lines), "    "))
    w.lines += [f"thread_of_{name} = sim.host.spawn({name})" for name in names]
    w.lines += [f"sim.host.join(thread_of_{name})" for name in names]


def _conclude(w: Writer) -> None:
    scratch = Span(w.memory[0], 0, SIZE)
    for memory in w.memory:
        whole = Span(memory, 0, memory.size)
        queues = [queue for queue in w.queues if memory.device in (None, queue.device)]
        if memory.kind == "host":
            read_on_host(w, whole)
        elif queues and memory.kind != "sub-buffer":
            queue = w.dice.pick(queues)
            call = f"enqueue_usm_memcpy({queue.name}, {scratch}, {whole}, {SIZE}"
            if memory.is_buffer:
                call = f"enqueue_mem_buffer_read({queue.name}, {whole}, 0, {SIZE}, {scratch}"
            w.enqueue(queue, call, Touch(whole.cells, scratch.cells), may_block=True)
            read_on_host(w, scratch)
    for queue in w.queues:
        w.finish(queue)
    w.release_all()
    w.lines += [f"ur.usm_free(sim.context, {m.name})" for m in w.memory if m.kind == "ordered"]
    w.lines += w.last_lines
