"""Logs of real programs on Intel's runtimes, which `benchmarks/record_workloads.py` records.

A log replays on one thread, with empty kernels and no time between its calls. So it shows no lock
wait, and its end-to-end time is not the program's.
"""

from functools import cache
from pathlib import Path

from l0lab.replay.reading import Log, read_log

FOLDER = Path(__file__).with_name("logs")
RECORDED = {
    "sycl-stencil": "SYCL: a heat equation on USM, with an in-order queue and a test for the end.",
    "sycl-buffers": "SYCL: a graph of kernels on buffers, which the runtime orders by events.",
    "sycl-stream": "SYCL: chunks go up, through a kernel and down, three at a time, and are timed.",
    "dpnp-solver": "dpnp: conjugate gradients, which read a scalar in each turn.",
    "dpnp-kmeans": "dpnp: k-means, with many temporary arrays.",
}


def path_of(name: str) -> Path:
    return FOLDER / f"{name}.log.gz"


@cache
def recorded_log(name: str) -> Log:
    return read_log(path_of(name))
