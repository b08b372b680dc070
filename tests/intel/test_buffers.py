"""Buffers and frees on Intel's latest binaries, against their presets."""

import pytest
from attrs import evolve
from ur_rig import SIZE

from l0lab import Setup, run_scenario
from l0lab.compare.agreement import comparable_rules, compare_on
from l0lab.programs.generator import generate

LATEST = "2026.2.1"
MEMORY = frozenset({"core", "buffers", "frees", "hints", "odd-fills", "ordered-memory", "rows"})


def free_under_a_copy(sim):
    queue, old = sim.queue(), sim.usm("device", SIZE)
    sim.ur.enqueue_usm_memcpy(queue, sim.usm("device", SIZE), old, SIZE)
    sim.ur.usm_free(sim.context, old)


@pytest.mark.parametrize(("adapter", "rules"), [("v1", {"ZE-MEM-FREE-IN-USE"}), ("v2", set())])
def test_only_v2_waits_in_a_free(adapter, rules):
    for name in (f"{adapter}@{LATEST}", f"intel:{LATEST}:{adapter}"):
        assert comparable_rules(run_scenario(free_under_a_copy, Setup(adapter=name))) == rules


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("machine", ["pvc:2", "lnl", "bmg,lnl"])
def test_a_preset_treats_memory_as_its_binary(adapter, machine):
    features = MEMORY if machine == "lnl" else MEMORY | {"devices"}
    programs = (generate(seed, features) for seed in range(40))
    for program in [each for each in programs if "mem_buffer_map" in each.text()][:3]:
        on_machine = evolve(program, setup=program.setup | Setup(device=machine))
        comparison = compare_on(on_machine, adapter, LATEST)
        ours, theirs = (comparable_rules(side.run) for side in comparison.sides)
        assert (comparison.same, ours) == (True, theirs)


def test_the_addresses_of_devices_rise_with_their_numbers():
    def scenario(sim):
        addresses = [device.foreign.address for device in sim.devices]
        sim.expect(addresses, sorted(addresses))

    # Every other block is freed, which leaves holes that a device would fit.
    blocks = [bytearray(600 + 50 * n) for n in range(200)][::2]
    run = run_scenario(scenario, Setup(adapter=f"intel:{LATEST}:v2", device="pvc:4"))
    assert (run.findings, len(blocks)) == ([], 100)
