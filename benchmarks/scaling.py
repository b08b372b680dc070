"""The figures of docs/figures.md on how time and memory grow, and on the steps of a round.

Run `python benchmarks/scaling.py [replay] [shapes] [fill] [moves] [steps]`. Each run has a fresh
process. Its time is CPU time, and its memory what it adds to the peak resident size, both without
start-up. The two sizes take turns, and the quickest of each counts. The exit status is 1 if ten
times the work takes over twelve times either.
"""

import gc
import re
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import simpy

from l0lab import Setup, replay_log, run_scenario
from l0lab.programs.features import features_of
from l0lab.programs.generator import generate
from l0lab.programs.moves import MOVES

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import shape_rig

COMMANDS, QUEUES, STEPS, FILL_BYTES = 5_000, 1_000, 200, 2**26
"""The smaller sizes."""
ALSO_LAZY = shape_rig.in_flight, shape_rig.with_barriers, shape_rig.chain_of_queues
MOST_GROWTH, REPEATS = 12, 3
ADAPTERS = "v1", "v2"


def write_log(path, rounds):
    def call(function, **arguments):
        listed = ", ".join(f".{name} = {value}" for name, value in arguments.items())
        file.write(f"   ---> {function}\n   <--- {function}({listed}) -> UR_RESULT_SUCCESS;\n")

    owners = {"hContext": "0x2000", "hDevice": "0x1000"}
    with path.open("w") as file:
        call("urContextCreate", phDevices="0x10 {0x1000}", phContext="0x10 (0x2000)")
        call("urQueueCreate", **owners, pProperties="nullptr", phQueue="0x10 (0x3000)")
        call("urUSMDeviceAlloc", **owners, pool="nullptr", size=64, ppMem="0x10 (0x4000)")
        for turn in range(rounds):
            event = hex(0x55AA00000000 + 256 * turn)
            fill = {"pMem": "0x4000", "patternSize": 1, "pPattern": "0x20", "size": 64}
            waits = {"numEventsInWaitList": 0, "phEventWaitList": "nullptr"}
            call("urEnqueueUSMFill", hQueue="0x3000", **fill, **waits, phEvent=f"0x10 ({event})")
            call("urEventWait", numEvents=1, phEventWaitList=f"0x10 {{{event}}}")
            call("urEventRelease", hEvent=event)
        call("urUSMFree", hContext="0x2000", pMem="0x4000")
        call("urQueueRelease", hQueue="0x3000")
        call("urContextRelease", hContext="0x2000")


def _peak_mib():
    """`getrusage` would count the parent's too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _measure(work, size):
    work(2)  # This imports what it needs.
    gc.freeze()
    began, before_mib = time.process_time(), _peak_mib()
    run = work(size)
    assert run.findings + run.notes == [], run
    return time.process_time() - began, _peak_mib() - before_mib


def compare(name, work, size):
    """Print the seconds and the MiB of both sizes, and return whether they are within the limit."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        taken = [*pool.map(partial(_measure, work), [size, 10 * size] * REPEATS)]
    (few_s, few_mib), (many_s, many_mib) = min(taken[::2]), min(taken[1::2])
    ratios = many_s / few_s, max(many_mib, 1) / max(few_mib, 1)
    cells = (
        f"{size:,}",
        f"{few_s:.2f} s",
        f"{ratios[0]:.1f}",
        f"{few_mib:.0f} MiB",
        f"{ratios[1]:.1f}",
    )
    is_within = max(ratios) <= MOST_GROWTH
    print("|", " | ".join((name, *cells)), "|", "OVER" * (not is_within), flush=True)
    return is_within


def _replay(folder, rounds):
    return replay_log(Path(folder, f"{rounds}.log"), Setup(adapter="v1"))


def replay():
    with TemporaryDirectory() as folder:
        for rounds in (2, COMMANDS, 10 * COMMANDS):
            write_log(Path(folder, f"{rounds}.log"), rounds)
        yield compare("A log of rounds, v1", partial(_replay, folder), COMMANDS)


def _run_shape(shape, setup, count):
    return run_scenario(partial(shape, count=count), setup)


def shapes():
    for shape in (*shape_rig.OF_COMMANDS, *shape_rig.OF_QUEUES):
        size = QUEUES if shape in shape_rig.OF_QUEUES else COMMANDS
        device = "pvc:8" if shape is shape_rig.ring_of_queues else "pvc"
        for adapter, schedule in product(ADAPTERS, ["timed", *["lazy"] * (shape in ALSO_LAZY)]):
            work = partial(
                _run_shape, shape, Setup(adapter=adapter, schedule=schedule, device=device)
            )
            yield compare(f"{shape.__name__}, {adapter}, {schedule}", work, size)


def _fill(size):
    def scenario(sim):
        sim.ur.enqueue_usm_fill(queue := sim.queue(), sim.usm("device", size), b"*", size)
        sim.ur.queue_finish(queue)

    return run_scenario(scenario)


def fill():
    yield compare("One fill, in bytes", _fill, FILL_BYTES)


def moves():
    """Random programs that mostly make one move. Their work is their calls and their commands."""

    def seconds_of_a_unit(move, adapter, steps):
        program, commands = generate(1, frozenset({"core", move.feature}), steps, move), []
        counter = (lambda machine, _: machine.hooks.submitted.append(lambda _: commands.append(0)),)
        setup = program.setup | Setup(adapter=adapter, schedule="lazy", observers=counter)
        scenario, times = program.scenario(), []
        gc.freeze()
        for _ in range(REPEATS):
            commands.clear()
            began = time.process_time()
            run = run_scenario(scenario, setup)
            times.append(time.process_time() - began)
        return min(times) / (sum({**run.ur_calls, **run.ze_calls}.values()) + len(commands))

    for move, adapter in product(MOVES, ADAPTERS):
        if move.feature in features_of(adapter):
            few, many = (seconds_of_a_unit(move, adapter, n) for n in (STEPS, 10 * STEPS))
            is_within = 10 * many <= MOST_GROWTH * few
            name = f"{move.write.__name__.strip('_')}, {adapter}"
            print(f"| {name} | {10 * many / few:.1f} |", "OVER" * (not is_within), flush=True)
            yield is_within


def count_steps(name, step):
    """Print the Python calls and the bytecodes of one step, once it has warmed up."""
    counts = Counter()

    def trace(frame, event, _):
        frame.f_trace_opcodes = True
        counts[event] += 1
        return trace

    for _ in range(10):
        step()
    sys.settrace(trace)
    for _ in range(100):
        step()
    sys.settrace(None)
    print(f"| {name} | {counts['call'] / 100:.0f} | {counts['opcode'] / 100:,.0f} |")


def steps():
    def timeouts():
        while True:
            yield env.timeout(1)

    def rounds(name, sim):
        def one_round():
            event = ur.enqueue_usm_fill(queue, memory, b"*", 64, event=True)
            ur.event_wait([event])
            ur.event_release(event)

        ur, queue, memory = sim.ur, sim.queue(), sim.usm("shared", 64)
        count_steps(name, one_round)

    env = simpy.Environment()
    env.process(timeouts())
    count_steps("A bare SimPy timeout", env.step)
    for name, checks in (("A round, checks on", True), ("A round, checks off", False)):
        run_scenario(partial(rounds, name), Setup(adapter="v1", checks=checks))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (replay, shapes, fill, moves, steps)}
    held = [each for part in sys.argv[1:] or parts for each in parts[part]() or ()]
    sys.exit(not all(held))
