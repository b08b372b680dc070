"""What the checker tells the machine of the program's blocks, and of the adapter's own memory."""

import pickle

import contract_rig
import pytest
from finding_rig import each_twin
from player_rig import Player
from ur_rig import SIZE, refused

from adapter import UrError, UrResult
from adapter.api.handles import Buffer
from adapter.contract.records import Role
from adapter.contract.usm import OutOfRange
from l0sim import Call
from l0sim.checks.blocks.check import LoggedRun

MIB = 2**20
PITCHED = "urUSMPitchedAllocExp"


@pytest.fixture
def rig():
    return Player()


@each_twin
def test_a_range_that_leaves_its_allocation_is_refused_and_reported(right):
    rig = contract_rig.Rig()
    queue, memory = rig.queue(), rig.usm("host", SIZE)
    with refused("INVALID_SIZE") as caught:
        rig.ur.enqueue_usm_fill(queue, memory + 8, b"x", 0 if right else SIZE)
    if right:
        assert rig.rules == []
        return
    assert caught.value.reason == "64 bytes at host[0]+8 reach outside the allocation"
    (found,) = rig.machine.findings
    assert (found.rule, found.span) == ("USM-OUT-OF-BOUNDS", ("host[0]", SIZE, 8))
    assert (found.sides[0].call.function, found.sides[0].touch.writes) == (
        "urEnqueueUSMFill",
        False,
    )


def test_that_refusal_reaches_another_process_as_a_plain_error(rig):
    error = OutOfRange(rig.buffer(), 2 * SIZE)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.result, copy.reason) == (UrError, UrResult.INVALID_SIZE, error.reason)


@each_twin
def test_a_free_that_does_not_wait_is_the_adapters_fault(rig, right):
    block, commands = rig.allocate(rig.buffer(2 * SIZE), SIZE), rig.immediate()
    rig.work("urFill", rig.ur_queue(), memory=block, on=commands)
    with rig.call("urUSMFree", Role.FREE, rig.ur_context, operand=block):
        if right:
            rig.ze.command_list_host_synchronize(commands)
    assert rig.blames == [("USM-FREE-IN-USE", "adapter")] * (not right)


@pytest.mark.parametrize(
    ("kind", "size", "blame"),
    [
        ("host", 2 * MIB, "runtime"),
        ("host", 2 * MIB + 1, "adapter"),
        ("device", 4 * MIB, "runtime"),
        ("device", 4 * MIB + 1, "adapter"),
        ("shared", 1, "adapter"),
    ],
)
def test_in_a_log_the_free_of_a_block_that_is_kept_for_reuse_did_not_wait(rig, kind, size, blame):
    allocate = {
        "shared": rig.buffer,
        "device": rig.device_buffer,
        "host": lambda size: rig.ze.mem_alloc_host(rig.context, size),
    }[kind]
    rig.machine.blocks.read_log(LoggedRun("runtime", lambda *_: None), False)
    block, commands = rig.allocate(allocate(size + 2 * SIZE) + SIZE, size), rig.immediate()
    with rig.call("urFill", Role.COMMAND, rig.ur_queue()):
        rig.fill(commands, block, size=1)
    rig.free(block)
    assert rig.blames == [("USM-FREE-IN-USE", blame)]


@pytest.mark.parametrize("outcome", ["done", "failed", "captured"])
def test_an_ordered_free_ends_its_block_unless_it_fails_or_goes_into_a_graph(rig, outcome):
    block, capturing = rig.allocate(rig.buffer(), 8), rig.capturing()
    with rig.call("urFree", Role.ORDERED_FREE, rig.ur_queue(), operand=block) as record:
        if outcome == "captured":
            rig.ze.command_list_append_barrier(capturing)
        elif outcome == "failed":
            record.error = UrError(UrResult.OUT_OF_HOST_MEMORY, "there is none left")
    free = block.block_at().free
    assert (free and free.call) == (record.call if outcome == "done" else None)


def test_a_free_in_the_wrong_context_leaves_the_block_alive():
    rig = contract_rig.Rig()
    block = rig.usm("host", SIZE)
    with refused("INVALID_MEM_OBJECT"):
        rig.ur.usm_free(rig.ur.context_create(rig.devices), block)
    rig.host.write(block, b"x")
    assert (block.block_at().free, rig.rules) == (None, [])


@pytest.mark.parametrize("role", [Role.FREE, Role.ORDERED_FREE])
@pytest.mark.parametrize("observed", [False, True])
def test_a_native_program_frees_an_address_that_is_no_usm(rig, role, observed):
    rig.do("urFree", role, rig.ur_queue(), operand=0x1000, observed=observed)
    messages = [finding.message for finding in rig.findings]
    assert messages == ["urFree frees memory that is no block of USM"] * observed


def test_what_the_program_has_from_the_driver_may_be_freed_through_ur(rig):
    rig.free(rig.buffer())
    assert rig.blames == []


@pytest.mark.parametrize("pitched", [False, True])
def test_an_address_inside_a_slab_may_be_a_block_once_pitched_memory_was_allocated(rig, pitched):
    block = rig.allocate(rig.buffer(), 16)
    rig.do(PITCHED if pitched else "urOther")
    rig.free(block + 8)
    problem = f"urUSMFree frees {block.block_at()}+8, which is not the start of that block"
    assert [finding.message for finding in rig.findings] == [problem] * (not pitched)
    gap = "uses of freed blocks in a slab, once pitched memory was allocated"
    assert list(rig.machine.sight.gaps) == [gap] * pitched


def doubted(rig):
    """Return the functions whose work may be on the adapter's own part of a slab."""
    functions = "host.read", "urEnqueueUSMFill", "urEnqueueMemBufferRead"
    calls = (Call(function, None, ("app.cpp", 1)) for function in functions)
    return [call.function for call in calls if rig.machine.blocks.may_be_the_adapters(call)]


def test_the_adapter_has_memory_of_its_own_only_for_buffers_and_their_views(rig):
    queue = rig.ur_queue()
    assert doubted(rig) == []
    rig.make(Buffer)
    rig.do("urEnqueueMemBufferRead", Role.COMMAND, queue)
    assert doubted(rig) == ["urEnqueueMemBufferRead"]
    rig.do("urEnqueueMemBufferMap", Role.COMMAND, queue)
    rig.do("urEnqueueMemUnmap", Role.COMMAND, queue)
    assert doubted(rig) == ["host.read", "urEnqueueMemBufferRead"]


@pytest.mark.parametrize("buffers", [0, 1])
def test_after_pitched_memory_any_access_may_be_to_a_block_that_was_not_seen(rig, buffers):
    for _ in range(buffers):
        rig.make(Buffer)
    rig.do(PITCHED)
    assert doubted(rig) == ["host.read", "urEnqueueUSMFill", "urEnqueueMemBufferRead"]


def test_a_launch_may_use_that_memory_unless_it_is_known_to_have_no_buffer(rig):
    queue, buffer = rig.ur_queue(), rig.make(Buffer)
    calls = [
        rig.do("urEnqueueKernelLaunch", Role.COMMAND, queue, buffers=buffers).call
        for buffers in ([buffer], None, [])
    ]
    assert [*map(rig.machine.blocks.may_be_the_adapters, calls)] == [True, True, False]
