"""Blocks of USM under compiled kernels: what only looks wrong, and one finding for each misuse."""

from pathlib import Path

import pytest
from sycl_rig import adapter_option, compiled, spirv_of
from ze_rig import Rig

SOURCE = Path(__file__).parent / "faulty/blocks.cpp"
each_adapter = pytest.mark.parametrize("adapter", ["v1", "v2"])


def told(run):
    findings = (each for each in run.report["findings"] if each["rule"] != "UR-CONTEXT-KEPT")
    return [(each["rule"], each["source"]["line"], each["blame"]) for each in findings]


@each_adapter
def test_offset_pointers_buffers_padding_and_host_tasks_are_clean(execute, adapter):
    run = execute(adapter_option(adapter), compiled(SOURCE), "valid")
    assert (run.status, told(run)) == (0, []), run.err


@each_adapter
def test_a_block_may_be_freed_in_its_queues_order(execute, adapter):
    # This SYCL runtime leaks the event of each such allocation.
    run = execute(adapter_option(adapter), compiled(SOURCE), "ordered")
    assert run.report["ur_calls"]["urEnqueueUSMFreeExp"] == 3
    assert not [rule for rule in run.rules if rule.startswith(("USM-", "ZE-MEM-"))], run.err


@pytest.mark.parametrize(
    ("story", "adapter", "rule"),
    [
        ("reused", "v1", "USM-FREE-IN-USE"),
        ("large", "v2", "USM-USE-AFTER-FREE"),
        ("twice", "v1", "USM-DOUBLE-FREE"),
        ("inner", "v2", "USM-INVALID-FREE"),
        ("pageable", "v1", "USM-INVALID-FREE"),
        ("rows", "v2", "USM-OUT-OF-BOUNDS"),
        ("neighbour", "v1", "USM-OUT-OF-BOUNDS"),
        ("host", "v2", "USM-OUT-OF-BOUNDS"),
        ("unwritten", "v2", "USM-UNWRITTEN"),
    ],
)
def test_a_misuse_is_one_finding_at_its_line(execute, story, adapter, rule):
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    line = next(number for number, text in lines if text.endswith(f"// {story}"))
    run = execute(adapter_option(adapter), compiled(SOURCE), story)
    assert told(run) == [(rule, line, "program")], run.err


@pytest.mark.parametrize(
    ("story", "by", "rule", "phrase"),
    [
        ("valid", 0, None, ""),
        ("valid", 1, "ZE-MEM-ACCESS", "reads 4 bytes at device_mem[0]+64, but"),
        ("valid", -2, "ZE-MEM-ACCESS", "reads 8 bytes at device_mem[0]-8, but"),
        ("freed before", 0, "ZE-MEM-ACCESS", "reads device_mem[0], which is freed"),
        ("freed under", 0, "ZE-MEM-FREE-IN-USE", "freed device_mem[0] while the kernel shift"),
        ("unwritten", 0, "USM-UNWRITTEN", "reads 64 bytes at device_mem[0], which nothing"),
    ],
)
def test_a_program_of_level_zeros_own_has_exact_ends_too(story, by, rule, phrase):
    rig = Rig("lazy")
    ze, commands = rig.ze, rig.immediate(in_order=True)
    module = ze.module_create(rig.context, rig.device, spirv_of(SOURCE.with_suffix(".cl")))
    kernel, source = ze.kernel_create(module, "shift"), rig.device_buffer()
    if story != "unwritten":
        rig.fill(commands, source)
        ze.command_list_host_synchronize(commands)
    for index, value in enumerate((rig.buffer(), source, by.to_bytes(4, "little", signed=True))):
        ze.kernel_set_argument_value(kernel, index, value)
    if story == "freed before":
        ze.mem_free(rig.context, source)
    ze.command_list_append_launch_kernel(commands, kernel, [16])
    if story == "freed under":
        ze.mem_free(rig.context, source)
    ze.command_list_host_synchronize(commands)
    rig.machine.scheduler.stop()
    assert [(each.rule, phrase in each.message) for each in rig.findings] == [(rule, True)] * bool(
        rule
    )
