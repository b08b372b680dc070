"""Record the pooling benchmark's real workloads afresh, from the programs in `programs/`.

It installs the SYCL compiler and dpnp on first use, as the tests do:

    PYTHONPATH=tests python benchmarks/record_workloads.py
"""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

from sycl_rig import compiled, python_with_dpnp

from l0lab.bench.pooling.recording import record
from l0lab.bench.pooling.workloads.recorded import RECORDED, path_of
from l0lab.running.setup import Setup

PROGRAMS = Path(__file__).resolve().with_name("programs")


def command_of(workload: str) -> list[str]:
    runtime, _, name = workload.partition("-")
    if runtime == "sycl":
        return [str(compiled(PROGRAMS / f"{name}.cpp"))]
    return [str(python_with_dpnp()), str(PROGRAMS / f"{name}.py")]


def main() -> None:
    for workload in RECORDED:
        with TemporaryDirectory() as folder:
            log = Path(folder, "log")
            record(command_of(workload), Setup(), str(log))
            path_of(workload).write_bytes(gzip.compress(log.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
