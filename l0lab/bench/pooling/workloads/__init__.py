"""The built-in workloads, in two halves: one to tune on, and one to report on."""

from l0lab.bench.pooling.workloads.held_out import HELD_OUT, ON_REQUEST
from l0lab.bench.pooling.workloads.recorded import RECORDED
from l0lab.bench.pooling.workloads.tuning import TUNING

WORKLOADS = {each.name: each for each in (*TUNING, *HELD_OUT, *ON_REQUEST)}
"""Those that are written in Python."""
SUMMARIES = {name: each.summary for name, each in WORKLOADS.items()} | RECORDED
"""Of every built-in workload."""
HALVES = {
    "tuning": [each.name for each in TUNING],
    "held-out": [*(each.name for each in HELD_OUT), *RECORDED],
}
