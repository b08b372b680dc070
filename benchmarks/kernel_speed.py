"""Times kernels on `opencl:cpu` and under `l0sim exec`, and a first run against a second.

Their accesses are not checked here: access_checks.py measures that.

python benchmarks/kernel_speed.py [ROUNDS]
"""

import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from l0sim.compiled.builds import Builds
from l0sim.system.cache import cache_directory

HERE = Path(__file__).resolve().parent
EXEC = sys.executable, "-m", "l0lab", "exec", "--skip-check=kernels"


def seconds_of(command, variables):
    """Return the time of each part of the program, and the rest of the run's."""
    start = time.perf_counter()
    shell = os.environ | variables
    output = subprocess.run(command, env=shell, capture_output=True, text=True, check=True).stdout
    parts = {name: float(seconds) for name, seconds in map(str.split, output.splitlines())}
    total = sum(parts.values())
    return parts | {"all of them": total, "the rest": time.perf_counter() - start - total}


@contextmanager
def cache_without_kernels():
    """Give the variables of a cache that has all else."""
    with TemporaryDirectory() as folder:
        for entry in cache_directory().iterdir():
            if entry.name != "kernels":
                Path(folder, entry.name).symlink_to(entry)
        yield {"L0SIM_CACHE": folder}


def main(rounds):
    from sycl_rig import compiled, only_on_the_cpu

    program = compiled(HERE / "kernel_bound.cpp")
    cpu = only_on_the_cpu(program)
    Builds().library()
    subprocess.run([*EXEC, "true"], capture_output=True, check=True)
    with cache_without_kernels() as ours:
        folder, times = ours["L0SIM_CACHE"], defaultdict(lambda: ([], []))
        first = seconds_of([*EXEC, program], ours)["the rest"]
        built = {path: path.stat().st_mtime_ns for path in Path(folder, "kernels").iterdir()}
        for _ in range(rounds):
            for side, run in enumerate((([program], cpu), ([*EXEC, program], ours))):
                for name, seconds in seconds_of(*run).items():
                    times[name][side].append(seconds)
        after = {path: path.stat().st_mtime_ns for path in Path(folder, "kernels").iterdir()}
    print(f"{'':16}{'opencl:cpu':>12}{'exec':>10}{'ratio':>8}")
    for name, sides in times.items():
        theirs, mine = map(median, sides)
        print(f"{name:16}{theirs:11.2f}s{mine:9.2f}s{mine / theirs:8.2f}")
    print(f"The first run built {len(built)} modules, and its rest took {first:.2f} s.")
    print(f"Later runs built {len(after.items() - built.items())}.")


if __name__ == "__main__":
    sys.path.append(str(HERE.parent / "tests"))
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
