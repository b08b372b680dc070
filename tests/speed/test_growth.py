"""Four times the work takes about four times the steps. This counts, and takes no time."""

import cProfile
import tracemalloc
from functools import partial

import pytest
import shape_rig

from l0lab import Setup, run_scenario
from l0sim import file_and_line

SHAPES = (*shape_rig.OF_COMMANDS, *shape_rig.OF_QUEUES)


def python_calls(shape, count, setup):
    profile = cProfile.Profile()
    assert profile.runcall(run_scenario, partial(shape, count=count), setup).findings == []
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_the_steps_grow_as_the_work_does(shape, adapter):
    setup = Setup(adapter=adapter, schedule="lazy")
    count = 30 if adapter == "v2" and shape in shape_rig.OF_QUEUES else 150
    python_calls(shape, 2, setup)  # The first run imports.
    assert python_calls(shape, 4 * count, setup) < 4.7 * python_calls(shape, count, setup)


def peak_bytes(scenario):
    tracemalloc.start()
    try:
        assert run_scenario(scenario, Setup(adapter="v1")).findings == []
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_chain_of_queues_takes_memory_as_its_length():
    few, many = (peak_bytes(partial(shape_rig.chain_of_queues, count=n)) for n in (200, 800))
    assert many < 4.5 * few


@pytest.mark.parametrize("pattern", [b"*", b"abcd", bytes(range(128))])
def test_a_fill_takes_no_memory_but_what_it_fills(pattern):
    size = 2**24 + 128

    def scenario(sim):
        queue, memory = sim.queue(), sim.usm("shared", size + 2)
        sim.ur.enqueue_usm_fill(queue, memory + 1, pattern, size)
        sim.ur.queue_finish(queue)
        for start in 1, 1 + 2**18 - 128, size - 255:
            assert sim.host.read(memory + start, 256) == pattern * (256 // len(pattern))
        assert sim.host.read(memory, 1) == sim.host.read(memory + size + 1, 1) == b"\0"

    assert size < peak_bytes(scenario) < 1.25 * size


def test_a_line_far_down_a_function_is_the_one_that_python_gives():
    pairs = []
    body = "    note(sys._getframe())\n\n    note(\n        sys._getframe())\n" * 200
    names = {"note": lambda frame: pairs.append((file_and_line(frame), frame.f_lineno))}
    exec(compile(f"import sys\ndef long():\n{body}long()", "long.py", "exec"), names)
    assert len(pairs) == 400
    assert all(found == ("long.py", line) for found, line in pairs)
