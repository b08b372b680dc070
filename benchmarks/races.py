"""Judges random SYCL programs with `l0sim exec` and with a plain oracle, and compares the two.

    python benchmarks/races.py [--programs 1000] [--first 0] [--adapter v1] [--show SEED]

Every second program lacks one dependency that it needs. tests/race_rig.py has both the programs
and the oracle.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from race_rig import BUGS, disagreements, races_of, random_program

BATCH = 50


def measure(seeds, adapter, jobs):
    batches = [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]
    differing = broken = 0
    with ProcessPoolExecutor(jobs) as pool:
        for problems, with_the_bug in pool.map(partial(disagreements, adapter=adapter), batches):
            differing, broken = differing + len(problems), broken + with_the_bug
            for name, wrong in problems.items():
                print(f"  {name}: {'; '.join(wrong)}", flush=True)
    print(f"{adapter}: {len(seeds) - differing:,} of {len(seeds):,} are judged as the oracle does")
    print(f"  In {broken:,}, the adapter was also blamed for {BUGS[adapter][0]}.")
    return differing


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--adapter", choices=["v1", "v2"], action="append")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program and its races")
    options = parser.parse_args()
    if options.show is not None:
        program = random_program(options.show)
        print(program.text(), end="")
        print(sorted(races_of(program)), file=sys.stderr)
    else:
        seeds = range(options.first, options.first + options.programs)
        adapters = options.adapter or ["v1", "v2"]
        sys.exit(sum(measure(seeds, adapter, options.jobs) for adapter in adapters) > 0)
