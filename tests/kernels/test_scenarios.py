"""A scenario that loads a SPIR-V module."""

import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sycl_rig import spirv_of

from l0lab import Setup, run_scenario
from l0sim import InputError, ZeError, ZeResult
from l0sim.compiled.spirv import read_images
from l0sim.compiled.styles import Style, Styles

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def module():
    return spirv_of(HERE / "modules.cl")


def ints(sim, memory, count):
    return [*struct.unpack(f"{count}i", sim.host.read(memory, 4 * count))]


def outcome(scenario, **choices):
    """Return the rules of its findings. It says what it saw with `sim.expect`."""
    return [finding.rule for finding in run_scenario(scenario, Setup(**choices)).findings]


def launched(module, name, arguments, size, group=None, kind="i", count=None):
    """Return what a kernel leaves in the memory that `arguments` is given, which counts up."""
    seen = []

    def scenario(sim):
        queue, data = sim.queue(), sim.usm("shared", 1024)
        sim.host.write(data, np.arange(256, dtype="i").tobytes())
        kernel = sim.kernel(module, arguments(data), name)
        sim.ur.enqueue_kernel_launch(queue, kernel, size, local_size=group)
        sim.ur.queue_finish(queue)
        seen.extend(np.frombuffer(sim.host.read(data, 1024), kind)[: count or size[0]])

    assert outcome(scenario) == []
    return seen


@pytest.mark.parametrize("adapter", ["v1", "v2", "intel:2026.2.1:v1", "intel:2026.2.1:v2"])
def test_a_kernel_computes_in_device_memory_on_each_adapter(module, adapter):
    def scenario(sim):
        ur, queue = sim.ur, sim.queue()
        data, result = sim.usm("device", 16), sim.usm("host", 16)
        ur.enqueue_usm_fill(queue, data, struct.pack("i", 40), 16)
        kernel = sim.kernel(module, [data + 4, 2], "add")
        ur.enqueue_kernel_launch(queue, kernel, [3])
        ur.kernel_set_arg_value(kernel, 1, -50)
        ur.enqueue_kernel_launch(queue, kernel, [1])
        ur.enqueue_usm_memcpy(queue, result, data, 16, blocking=True)
        sim.expect(ints(sim, result, 4), [40, -8, 42, 42])

    assert outcome(scenario, adapter=adapter) == []


def test_a_number_takes_the_type_that_the_kernel_declares(module):
    def arguments(data):
        return data, -3, 2**20, 0.5, 1

    assert launched(module, "scalars", arguments, [1], kind="d") == [2**20 - 1.5]


def test_a_tuple_is_a_structure_and_may_hold_a_pointer(module):
    def arguments(data):
        return [(np.int32(3), np.int32(10), data)]

    assert launched(module, "by_value", arguments, [1], count=4) == [0, 10, 20, 3]


def test_an_integer_is_the_size_of_local_memory(module):
    assert launched(module, "reverse", lambda data: [data, 12], [6], [3]) == [2, 1, 0, 5, 4, 3]


def test_sub_groups_are_consecutive_work_items_whatever_the_shape_of_the_group(module):
    seen = launched(module, "sub_group_of", lambda data: [data], [8, 8], [8, 8], count=64)
    assert seen == [1600 + item // 16 for item in range(64)]


def test_a_sub_group_shares_local_memory_with_no_barrier(module):
    seen = launched(module, "in_lock_step", lambda data: [data, 128], [32], [32])
    assert seen == [item ^ 15 for item in range(32)]


@pytest.mark.parametrize("names_its_language", [True, False])
def test_the_barrier_of_one_sub_group_holds_no_other(module, names_its_language):
    language = struct.pack("3I", 3 << 16 | 3, 3, 200_000)
    assert language in module
    code = module if names_its_language else module.replace(language, b"")
    seen = launched(code, "first_sub_group", lambda data: [data, 128], [32], [32])
    assert seen == [*range(31, 15, -1), *range(100, 116)]


def test_a_variable_lasts_through_launches_of_any_shape():
    def scenario(sim):
        queue, out = sim.queue(), sim.usm("host", 4)
        kernel = sim.kernel(spirv_of(HERE / "modules.cl", "-DCOUNTS"), [out], "count")
        for shape in ([32, 1], [4, 8], [16, 2]):
            sim.ur.enqueue_kernel_launch(queue, kernel, shape, local_size=shape)
        sim.ur.queue_finish(queue)
        sim.expect(ints(sim, out, 1), [3])

    assert outcome(scenario) == []


@pytest.mark.parametrize(
    ("name", "group", "style", "has_groups"),
    [
        ("add", (8, 8, 1), Style(), False),
        ("in_fours", (4, 1, 1), Style(), True),
        ("reverse", (8, 8, 1), Style(), True),
        ("sub_group_of", (8, 1, 1), Style(), True),
        ("sub_group_of", (32, 2, 1), Style(), True),
        ("sub_group_of", (8, 1, 2), Style(packed=True), True),
        ("in_lock_step", (32, 1, 1), Style(lock_step=True), True),
    ],
)
def test_only_a_launch_that_could_tell_pays_for_a_gpus_ways(module, name, group, style, has_groups):
    (image,) = read_images(module)
    styles, entry = Styles([image]), next(e for e in image.entry_points if e.name == name.encode())
    assert (styles.of_launch(entry, group), styles.has_groups(entry)) == (style, has_groups)


def test_what_a_kernel_prints_comes_out(module, capsys):
    launched(module, "greet", lambda _: [7], [1])
    assert capsys.readouterr().out == "kernel 7\n"


def test_a_value_of_the_wrong_type_is_named(module):
    with pytest.raises(InputError, match="'add' takes a pointer or None as argument 0, not 5"):
        launched(module, "add", lambda _: [5, 1], [1])


@pytest.mark.parametrize(("waits", "value"), [(False, 0), (True, 5)])
def test_a_kernel_runs_when_the_device_executes_it(module, waits, value):
    def scenario(sim):
        queue, data = sim.queue(), sim.usm("host", 4)
        sim.ur.enqueue_kernel_launch(queue, sim.kernel(module, [data, 5], "add"))
        if waits:
            sim.ur.queue_finish(queue)
        sim.expect(ints(sim, data, 1), [value])
        sim.ur.queue_finish(queue)

    assert outcome(scenario, schedule="lazy") == ([] if waits else ["ZE-MEM-RACE"])


def test_a_wild_pointer_is_shown_at_its_launch_and_the_device_is_lost(module):
    def scenario(sim):
        queue = sim.queue()
        sim.ur.enqueue_kernel_launch(queue, sim.kernel(module, [None, 5], "add"))
        sim.ur.queue_finish(queue)

    fault, *rest = run_scenario(scenario).findings
    assert (fault.rule, fault.message) == ("KERNEL-FAULT", "the kernel add used a null pointer")
    assert fault.source.line == scenario.__code__.co_firstlineno + 2
    assert "DEVICE_LOST" in rest[0].message


def test_a_group_size_that_the_kernel_requires_is_suggested_and_enforced(module):
    def scenario(sim):
        ze = sim.ze
        made = ze.module_create(ze.context_create(), ze.devices[0], module)
        kernel = ze.kernel_create(made, "in_fours")
        assert ze.kernel_suggest_group_size(kernel, [64]) == (4,)
        ze.kernel_set_group_size(kernel, [4])
        with pytest.raises(ZeError) as refusal:
            ze.kernel_set_group_size(kernel, [8])
        assert refusal.value.result == ZeResult.INVALID_GROUP_SIZE_DIMENSION

    assert set(outcome(scenario)) == {"ZE-LEAK"}


SCRIPT = """
from pathlib import Path
from adapter import QueueFlag

def scenario(sim):
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    data, copy = sim.usm("device", 4), sim.usm("host", 4)
    kernel = sim.kernel(Path("module.spv").read_bytes(), [data, 5], "add")
    sim.ur.enqueue_kernel_launch(queue, kernel)
    sim.ur.enqueue_usm_memcpy(queue, copy, data, 4, blocking=True)
    sim.expect(sim.host.read(copy, 1), b"\\5")
"""


@pytest.mark.parametrize(
    ("options", "status"), [((), 0), (["--defect=blocking-copy-left-in-batch"], 1)]
)
def test_explore_searches_and_shrinks_a_script_with_a_module(module, here, options, status):
    (here / "module.spv").write_bytes(module)
    (here / "mine.py").write_text(SCRIPT)
    l0sim = sys.executable, "-m", "l0lab"
    run = subprocess.run([*l0sim, "explore", "--schedules=4", *options, "mine.py"])
    assert run.returncode == status
    if status:
        assert subprocess.run([*l0sim, "run", *options, "shrunk_scenario.py"]).returncode == 1
