"""What `l0sim exec` costs with all checks on: against `opencl:cpu`, and as the job grows.

python benchmarks/access_checks.py [ROUNDS]

Times are medians of the wall clock, with the kernels built beforehand. Memory is the sum of the
proportional set sizes of all processes, which counts a shared page once. It is taken when the last
launch has ended, before anything is freed. The exit status is 1 if a figure is over its limit.
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
EXEC = sys.executable, "-m", "l0lab", "exec", "--"
FLOATS, LAUNCHES = 2**22, 100
STENCILS = {"line": "3-point stencil", "square": "5-point stencil"}
SHAPES = STENCILS | {"strided": "every other float", "scattered": "one float in 8, at random"}
MOST_TIME, MOST_MEMORY, MOST_GROWTH = 10, 4, 12


class Cost(NamedTuple):
    launches_s: float
    whole_s: float
    memory_mb: float


def memory_kb(pid):
    """Of a process and all that it has started."""
    own = re.search(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    lists = (each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children"))
    return int(own[1]) + sum(memory_kb(child) for text in lists for child in text.split())


def cost_of(command, variables):
    start, words = time.perf_counter(), [str(word) for word in command]
    with TemporaryFile("w+") as errors:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        with subprocess.Popen(words, env=os.environ | variables, text=True, **streams) as run:
            if launches_s := run.stdout.readline():
                memory_mb = memory_kb(run.pid) / 1024
        errors.seek(0)
        if run.returncode or "what the kernel" in errors.read():
            errors.seek(0)
            sys.exit(f"{' '.join(words)} failed, or was not checked:\n{errors.read()}")
    return Cost(float(launches_s), time.perf_counter() - start, memory_mb)


def medians(rounds, *jobs):
    """They take turns, so that a change in the machine's load falls on all of them."""
    costs = [[cost_of(*job) for job in jobs] for _ in range(rounds)]
    return [Cost(*map(median, zip(*each, strict=True))) for each in zip(*costs, strict=True)]


def compare(title, before, after, limits):
    """Print a row, and return whether it is within the limits."""
    cells = [
        f"{a:7.4g} {b:7.4g} {b / a:5.1f}x {'OVER' if b > limit * a else '':4}"
        for a, b, limit in zip(before, after, limits, strict=True)
    ]
    print(f"{title:48}", *cells, sep="  ", flush=True)
    return not any("OVER" in cell for cell in cells)


def main(rounds):
    from sycl_rig import compiled, only_on_the_cpu

    program = compiled(HERE / "access_checks.cpp")
    cpu = only_on_the_cpu(program)

    def checked(shape, floats=FLOATS, launches=LAUNCHES):
        return (*EXEC, program, shape, floats, launches), {}

    cost_of(*checked("line", 1024, 1))
    headings = (
        f"{each:>22}     " for each in ("the launches, s", "the whole run, s", "memory, MB")
    )
    print(" " * 48, *headings, sep="  ")
    held = []
    for shape, name in STENCILS.items():
        costs = medians(rounds, ((program, shape, FLOATS, LAUNCHES), cpu), checked(shape))
        limits = MOST_TIME, MOST_TIME, MOST_MEMORY
        held.append(compare(f"{name}: opencl:cpu, exec", *costs, limits))
    for shape, name in SHAPES.items():
        few = LAUNCHES // 5
        jobs = (FLOATS, few), (10 * FLOATS, few), (FLOATS, 10 * few)
        base, *larger = medians(rounds, *(checked(shape, *job) for job in jobs))
        for what, cost in zip(("data", "launches"), larger, strict=True):
            held.append(compare(f"{name}: 10 times the {what}", base, cost, [MOST_GROWTH] * 3))
    costs = medians(rounds, *(checked("strided", 1024, launches) for launches in (500, 5000)))
    held.append(compare("small kernels: 500, 5,000 launches", *costs, [MOST_GROWTH] * 3))
    return all(held)


if __name__ == "__main__":
    sys.path.append(str(HERE.parent / "tests"))
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 3))
