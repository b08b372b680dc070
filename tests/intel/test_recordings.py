"""Command buffers on the presets and on the binaries."""

from functools import partial

import pytest

from l0lab import Setup, run_scenario
from l0lab.catalogue.recordings import APPENDED, ON_DRIVER_QUEUES
from l0lab.compare.difference import compare


def scenario(sim):
    ur, queue = sim.ur, sim.queue()
    scratch, data = sim.usm("device", 64), sim.usm("host", 64)
    for in_order in (False, True):
        commands = ur.command_buffer_create_exp(sim.context, sim.device, in_order=in_order)
        point = ur.command_buffer_append_usm_fill_exp(commands, scratch, b"a", 64, sync_point=True)
        ur.command_buffer_append_usm_memcpy_exp(commands, data, scratch, 64, after=[point])
        ur.command_buffer_finalize_exp(commands)
        ur.enqueue_usm_fill(queue, data, b"b", 64)
        for _ in range(2):
            ur.enqueue_command_buffer_exp(queue, commands)
        ur.command_buffer_release_exp(commands)
    ur.queue_finish(queue)


@pytest.mark.parametrize(
    ("adapter", "setup"), [("v1", ON_DRIVER_QUEUES), ("v1", APPENDED), ("v2", Setup())]
)
def test_the_latest_preset_makes_the_calls_of_its_binary(adapter, setup):
    names = f"{adapter}@2026.2.1", f"intel:2026.2.1:{adapter}"
    setups = (setup | Setup(adapter=name, schedule="eager") for name in names)
    comparison = compare(partial(run_scenario, scenario), *setups)
    assert comparison.same
    assert comparison.shared > 50
