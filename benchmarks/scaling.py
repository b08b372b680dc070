"""The figures of docs/speed.md on how time and memory grow, and on start-up.

Run `python benchmarks/scaling.py [replay] [flight] [queues] [help] [steps]`. Each size runs in a
fresh process, and the time is its CPU time without start-up.
"""

import resource
import subprocess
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

from adapter import QueueFlag
from l0lab import Setup, replay_log, run_scenario

SMALL, LARGE = 10_000, 100_000
BARRIER_EVERY = 100


def write_log(path, rounds):
    def call(function, **arguments):
        listed = ", ".join(f".{name} = {value}" for name, value in arguments.items())
        file.write(f"   ---> {function}\n   <--- {function}({listed}) -> UR_RESULT_SUCCESS;\n")

    owners = {"hContext": "0x2000", "hDevice": "0x1000"}
    with path.open("w") as file:
        call("urContextCreate", phDevices="0x10 {0x1000}", phContext="0x10 (0x2000)")
        call("urQueueCreate", **owners, pProperties="nullptr", phQueue="0x10 (0x3000)")
        call("urUSMDeviceAlloc", **owners, size=64, ppMem="0x10 (0x4000)")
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


def in_flight(count, barriers, sim):
    """Nothing is waited for until the end. Each fill has bytes of its own, so none races."""
    ur, queue = sim.ur, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    memory = sim.usm("device", 8 * count)
    for turn in range(count):
        ur.enqueue_usm_fill(queue, memory + 8 * turn, b"*", 8)
        if barriers and turn % BARRIER_EVERY == 0:
            ur.enqueue_events_wait_with_barrier(queue)
    ur.queue_finish(queue)


def ring(count, queues, sim):
    """Each command waits for the one before, on the next queue. The host waits every 640."""
    ur, devices = sim.ur, sim.devices
    homes = [devices[index % len(devices)] for index in range(queues)]
    lanes = [(sim.queue(0, device), sim.usm("device", 64, device)) for device in homes]
    last = []
    for turn in range(1, count + 1):
        queue, memory = lanes[turn % queues]
        event = ur.enqueue_usm_fill(queue, memory, b"*", 64, wait=last, event=True)
        if last:
            ur.event_release(last[0])
        last = [event]
        if turn % 640 == 0 or turn == count:
            ur.event_wait(last)
    ur.event_release(last[0])


def _measure(work):
    began = time.process_time()
    run = work()
    seconds = time.process_time() - began
    assert run.findings + run.notes == [], run
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def compare(name, work_of):
    """Print both sizes' seconds, their ratio and their peak MiB."""
    figures = []
    for size, repeats in ((SMALL, 3), (LARGE, 1)):
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            figures.append(sorted(pool.map(_measure, [work_of(size)] * repeats))[repeats // 2])
    (small_s, small_mib), (large_s, large_mib) = figures
    times = f"{small_s:.2f} s | {large_s:.1f} s | {large_s / small_s:.1f}"
    print(f"| {name} | {times} | {small_mib:.0f} MiB | {large_mib:.0f} MiB |", flush=True)


def compare_scenario(name, scenario, option, setup):
    compare(name, lambda size: partial(run_scenario, partial(scenario, size, option), setup))


def replay():
    with TemporaryDirectory() as folder:
        for size in (SMALL, LARGE):
            write_log(Path(folder, f"{size}.log"), size)
        compare(
            "Replay, v1",
            lambda size: partial(replay_log, Path(folder, f"{size}.log"), Setup(adapter="v1")),
        )


def flight():
    for adapter, schedule, barriers in product(("v1", "v2"), ("timed", "lazy"), (False, True)):
        name = f"In flight, {adapter}, `{schedule}`" + ", barriers" * barriers
        compare_scenario(name, in_flight, barriers, Setup(adapter=adapter, schedule=schedule))


def queues():
    for adapter in ("v1", "v2"):
        setup = Setup(adapter=adapter, device="pvc:8")
        compare_scenario(f"64 queues on 8 devices, {adapter}", ring, 64, setup)


def start_up():
    commands = {
        "l0sim --help": [Path(sys.executable).with_name("l0sim"), "--help"],
        "import simpy, numpy, attrs": [sys.executable, "-c", "import simpy, numpy, attrs"],
    }
    best = dict.fromkeys(commands, float("inf"))
    for _, (name, words) in product(range(15), commands.items()):
        began = time.perf_counter()
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        best[name] = min(best[name], time.perf_counter() - began)
    for name, seconds in best.items():
        print(f"| `{name}` | {seconds * 1000:.0f} ms |")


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
    parts = {"replay": replay, "flight": flight, "queues": queues, "help": start_up, "steps": steps}
    for part in sys.argv[1:] or parts:
        parts[part]()
