"""Compares SYCL's three ways of knowing whether a queue is recording a graph.

    python benchmarks/capture_state.py

It prints the table in docs/figures.md. Every figure is simulated, and the same on any computer.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from adapter import QueueFlag, SyclContext, SyclError
from l0lab import Setup, Sim, run_scenario
from l0sim import KernelCode

WAYS = "ask-every-time", "cached-flag", "ask-while-possible"
SUBMISSIONS = 1000


class Cost(NamedTuple):
    ur_calls: float
    simulated_ns: float

    def __str__(self) -> str:
        return f"{self.ur_calls:g}, {self.simulated_ns:,.0f} ns"


class Row(NamedTuple):
    way: str
    idle: Cost
    beside_a_recording: Cost
    right_under_fork: bool
    right_under_native_capture: bool


def cost(sim: Sim, sycl: SyclContext, other_records: bool) -> Cost:
    """Return the host's cost of submitting one kernel with a buffer accessor."""
    ur, own = sim.ur, sim.queue()
    queue, other = sycl.queue(own), sycl.queue(sim.queue())
    kernel, buffer = sim.kernel(KernelCode("empty")), ur.mem_buffer_create(sim.context, 64)

    def submit() -> None:
        queue.submit(lambda group: group.parallel_for((1,), kernel, group.accessor(buffer)))

    # The first one allocates the buffer.
    submit()
    if other_records:
        other.begin_recording()
    calls, start_ns = ur.calls.total(), sim.host.now_ns
    for _ in range(SUBMISSIONS):
        submit()
    calls, elapsed_ns = ur.calls.total() - calls, sim.host.now_ns - start_ns
    if other_records:
        ur.graph_destroy_exp(other.end_recording())
    ur.queue_finish(own)
    ur.mem_release(buffer)
    return Cost(calls / SUBMISSIONS, elapsed_ns / SUBMISSIONS)


def is_right_under_fork(sim: Sim, sycl: SyclContext) -> bool:
    origin, fork = (sycl.queue(sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)) for _ in "12")
    memory = sim.usm("device", 64)
    origin.begin_recording()
    filled = origin.submit(lambda group: group.fill(memory, b"\x07", 64), event=True)
    forked = fork.submit(lambda group: group.depends_on(filled), event=True)
    refused_inside = refuses_a_host_task(fork.submit)
    origin.submit(lambda group: group.depends_on(forked))
    sim.ur.graph_destroy_exp(origin.end_recording())
    sim.ur.event_release(filled)
    sim.ur.event_release(forked)
    return refused_inside and not refuses_a_host_task(fork.submit)


def is_right_under_native_capture(sim: Sim, sycl: SyclContext) -> bool:
    queue = sycl.queue(sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE))
    native = queue.get_native()
    sim.ze.command_list_begin_graph_capture(native)
    refused_inside = refuses_a_host_task(queue.submit)
    sim.ze.graph_destroy(sim.ze.command_list_end_graph_capture(native))
    return refused_inside and not refuses_a_host_task(queue.submit)


def refuses_a_host_task(submit: Callable[..., object]) -> bool:
    try:
        submit(lambda group: group.host_task(lambda: None))
    except SyclError:
        return True
    return False


def outcome(way: str, case: Callable[[Sim, SyclContext], object]) -> object:
    results = []
    run = run_scenario(
        lambda sim: results.append(case(sim, SyclContext(sim.ur, way))), Setup(adapter="v2")
    )
    if run.findings:
        raise RuntimeError(f"a case of {way} drew a finding: {run.findings[0].message}")
    return results[0]


def measure() -> list[Row]:
    costs = (partial(cost, other_records=other_records) for other_records in (False, True))
    cases = *costs, is_right_under_fork, is_right_under_native_capture
    return [Row._make([way, *(outcome(way, case) for case in cases)]) for way in WAYS]


def table(rows: list[Row]) -> str:
    lines = [
        "| Way | UR calls and time, nothing recording | While another queue records "
        "| Correct under a fork | Correct under a native capture |",
        "|---|--:|--:|---|---|",
    ]
    for way, idle, beside, *verdicts in rows:
        cells = f"`{way}`", str(idle), str(beside), *("yes" if v else "no" for v in verdicts)
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table(measure()))
