"""What `l0sim exec` and `explore` cost a SYCL program with small kernels, with all checks on.

python benchmarks/exec_speed.py [stream] [start] [search] [memory]

`stream` times a launch of launches.cpp, and `start` a whole program with one kernel, each against
the same binary on `opencl:cpu`. `search` sets the schedules that `explore` tries in a second
against a fresh `exec` of each. `memory` compares the peaks at 50,000 and 500,000 launches.

Times are medians of the wall clock, of runs that take turns. The kernels are built beforehand, and
Python keeps its bytecode. The exit status is 1 if a figure is over its limit.
"""

import json
import os
import subprocess
import sys
import time
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from l0lab.executors import open_executor
from l0lab.running.setup import Setup
from l0lab.search.exploration import Plan, explore
from l0lab.search.reruns import RERUNS
from l0lab.search.targets import CommandTarget

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parent / "tests/kernels/programs"
EXEC = sys.executable, "-m", "l0lab", "exec"
SHAPES = {"empty": "No arguments, no event", "device": "64 items on device USM"}
ROUNDS, LAUNCHES, SCHEDULES = 5, 10_000, 200
MOST_SLOWDOWN, MOST_ADDED_S, LEAST_GAIN, MOST_MEMORY = 25, 1, 5, 1.1


def run(*words, variables=()):
    """Return its output, its seconds, and the peak MiB of the largest of its processes."""
    start, shell = time.perf_counter(), os.environ | dict(variables)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*map(str, words)], env=shell, text=True, **streams) as process:
        output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    return output, time.perf_counter() - start, usage.ru_maxrss / 1024


def checked(*words):
    """Return the same. v1 does leak pools under launches with no event, which is no failure."""
    with TemporaryDirectory() as folder:
        result = run(*EXEC, "--json", report := Path(folder, "report"), *words)
        found = json.loads(report.read_text())
    if found["status"] or {each["rule"] for each in found["findings"]} - {"ZE-GROWTH"}:
        sys.exit(f"{words} failed: {found}")
    return result


def on_cpu(program, *words):
    return run(program, *words, variables=only_on_the_cpu(program))


def medians(figure, *jobs):
    rounds = [[figure(job()) for job in jobs] for _ in range(1 + ROUNDS)]
    return [median(each) for each in zip(*rounds[1:], strict=True)]


def row(is_within, *cells):
    print("|", " | ".join(cells), "|", "OVER" * (not is_within), flush=True)
    return is_within


def stream():
    program = compiled(HERE / "launches.cpp")
    for shape, adapter in product(SHAPES, ("v1", "v2")):
        words = program, shape, LAUNCHES
        jobs = partial(on_cpu, *words), partial(checked, adapter_option(adapter), "--", *words)
        theirs, ours = medians(lambda result: 1e6 * float(result[0]) / LAUNCHES, *jobs)
        cells = f"{theirs:.1f} us", f"{ours:.0f} us", f"{ours / theirs:.0f}"
        yield row(ours <= MOST_SLOWDOWN * theirs, f"{SHAPES[shape]}, {adapter}", *cells)


def start():
    program = compiled(PROGRAMS / "one_kernel.cpp")
    jobs = partial(on_cpu, program), partial(checked, "--", program)
    theirs, ours = medians(lambda result: result[1], *jobs)
    yield row(ours - theirs <= MOST_ADDED_S, "One kernel", f"{theirs:.2f} s", f"{ours:.2f} s")


def search():
    program = compiled(PROGRAMS / "kernel_barrier_kernel.cpp")
    (afresh_s,) = medians(lambda r: r[1], partial(checked, "--schedule=random:1", "--", program))
    began = time.perf_counter()
    with open_executor(1, None, {}) as executor:
        found = explore(
            CommandTarget((str(program),)), Setup(), Plan(schedules=SCHEDULES), executor
        )
    taken_s = time.perf_counter() - began
    assert (found.tried, found.failure) == (SCHEDULES, None)
    for name, count in ("tried", SCHEDULES), ("really run", SCHEDULES - RERUNS.skipped):
        gain = count / taken_s * afresh_s
        cells = f"{1 / afresh_s:.1f} a second", f"{count / taken_s:.1f} a second", f"{gain:.1f}"
        yield row(gain >= LEAST_GAIN, f"{count} schedules {name}", *cells)


def memory():
    program = compiled(HERE / "launches.cpp")
    for shape, adapter in ("empty", "v1"), ("device", "v2"):
        words = adapter_option(adapter), "--", program, shape
        (_, few_s, few), (_, many_s, many) = (checked(*words, n) for n in (50_000, 500_000))
        cells = f"{few_s:.0f} s", f"{many_s:.0f} s", f"{few:.0f} MiB", f"{many:.0f} MiB"
        yield row(many <= MOST_MEMORY * few, f"{SHAPES[shape]}, {adapter}", *cells)


if __name__ == "__main__":
    sys.path.append(str(HERE.parent / "tests"))
    from sycl_rig import adapter_option, compiled, only_on_the_cpu

    parts = {each.__name__: each for each in (stream, start, search, memory)}
    with TemporaryDirectory() as bytecode:
        os.environ |= {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        held = [each for part in sys.argv[1:] or parts for each in parts[part]()]
    sys.exit(not all(held))
