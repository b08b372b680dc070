"""Random valid programs read the bytes that a sequential interpreter gives, with no finding."""

import pytest
from ur_rig import BATCHED, DISCARD, OUT_OF_ORDER, PROFILING, each_adapter

from l0lab import Setup, run_scenario
from l0lab.programs.features import features_of
from l0lab.programs.generator import generate
from l0lab.programs.interpreter import with_checked_reads
from l0lab.search.strategies import for_program
from l0lab.search.targets import GeneratedTarget

SEEDS = range(100)


def run(seed, adapter, queues=None, defects=()):
    program = generate(seed, features_of(adapter))

    def scenario(sim):
        create = sim.ur.queue_create

        def noting(context, device, flags):
            queues.add((flags, sim.devices.index(device)))
            return create(context, device, flags)

        if queues is not None:
            sim.ur.queue_create = noting
        with_checked_reads(program.scenario())(sim)

    setup = Setup(adapter=adapter, schedule=f"random:{seed}", defects=defects)
    return run_scenario(scenario, program.setup | setup)


@each_adapter
def test_random_programs_draw_no_finding(adapter):
    queues, functions = set(), set()
    for seed in SEEDS:
        result = run(seed, adapter, queues)
        # As upstream, v2 waits for the counter of a card that it has no peer access to.
        allowed = {"ZE-CB-PEER"} if adapter == "v2" and "," in result.device else set()
        assert {finding.rule for finding in result.findings} <= allowed, f"seed {seed}"
        functions |= set(result.ur_calls)
    kinds = {(flags & (BATCHED | OUT_OF_ORDER), device) for flags, device in queues}
    assert kinds == {(b | o, d) for b in (0, BATCHED) for o in (0, OUT_OF_ORDER) for d in (0, 1)}
    assert all(any(flags & flag for flags, _ in queues) for flag in (DISCARD, PROFILING))
    assert {"urEnqueueCommandBufferExp", "urEnqueueMemBufferMap", "urEnqueueUSMFreeExp"} < functions
    assert ("urEnqueueGraphExp" in functions) is (adapter == "v2")


@pytest.mark.parametrize("rule", ["UR-BLOCKING-RETURNED-EARLY", "PROGRAM-WRONG-BYTES"])
def test_the_same_programs_catch_a_defect(rule):
    runs = (run(seed, "v1", defects="blocking-copy-left-in-batch") for seed in SEEDS)
    assert any(error.rule == rule for result in runs for error in result.errors)


@pytest.mark.parametrize("seed", [806, 1454, 1544, 2362])
def test_programs_with_rare_paths_of_proxies_maps_and_command_buffers(seed):
    setup = Setup(adapter="v1", schedule=for_program("mixed", seed))
    assert GeneratedTarget(seed, "v1").run(setup).errors == []
