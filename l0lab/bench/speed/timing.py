"""Times one round of a program, with the checks and without, and one bare SimPy timeout."""

import gc
from collections.abc import Generator
from time import process_time_ns

import simpy
from attrs import frozen

from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim

_FILL_BYTES = 64
# A sample of SimPy must last about as long as the others, or it would dodge more of the noise.
_TIMEOUTS_PER_ROUND = 50


@frozen
class Speed:
    """CPU time of this process. The fields are the keys of the JSON report."""

    bare_simpy_ns: float
    round_checked_ns: float
    round_unchecked_ns: float


def measure(rounds: int, samples: int) -> Speed:
    """Take the three figures in turn, `samples` times, and return the best of each."""
    taken = [
        (
            _timeout_ns(rounds * _TIMEOUTS_PER_ROUND),
            _round_ns(rounds, True),
            _round_ns(rounds, False),
        )
        for _ in range(samples)
    ]
    return Speed(*(round(min(column), 1) for column in zip(*taken, strict=True)))


def _timeout_ns(count: int) -> float:
    env = simpy.Environment()

    def process() -> Generator[simpy.Event, None, None]:
        for _ in range(count):
            yield env.timeout(1)

    env.process(process())
    began_ns = _start()
    env.run()
    return (process_time_ns() - began_ns) / count


def _round_ns(count: int, checks: bool) -> float:
    elapsed_ns = 0

    def scenario(sim: Sim) -> None:
        nonlocal elapsed_ns
        ur, queue, memory = sim.ur, sim.queue(), sim.usm("shared", _FILL_BYTES)
        began_ns = _start()
        for _ in range(count):
            event = ur.enqueue_usm_fill(queue, memory, b"*", _FILL_BYTES, event=True)
            ur.event_wait([event])
            ur.event_release(event)
        elapsed_ns = process_time_ns() - began_ns
        sim.expect(sim.host.read(memory, _FILL_BYTES), b"*" * _FILL_BYTES, "the filled memory")

    run = run_scenario(scenario, Setup(adapter="v1", checks=checks))
    if run.findings:
        raise RuntimeError(f"the timed program is not clean: {run.findings[0].message}")
    return elapsed_ns / count


def _start() -> int:
    """The collector stays on, but a sample does not pay for the garbage of the one before."""
    gc.collect()
    return process_time_ns()
