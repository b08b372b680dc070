"""The meaning of a native UR call's parameters follows from their names."""

import pytest

from adapter import Buffer, CommandBuffer, Event, Kernel, Queue, UsmPool
from adapter.api.handles import ExecutableGraph
from adapter.contract.records import Role
from l0lab.native.signatures import signature_of

EVENTS = "numEventsInWaitList phEventWaitList phEvent"


def signature(function, names):
    return signature_of(function, ", ".join(f".{name} = nullptr" for name in names.split()))


@pytest.mark.parametrize(
    ("function", "names", "role", "inputs", "output"),
    [
        ("urEnqueueNewThing", f"hQueue hMem {EVENTS}", Role.COMMAND, [Queue, Buffer], Event),
        ("urCommandBufferAppendNewExp", "hCommandBuffer", Role.RECORDING, [CommandBuffer], None),
        (
            "urCommandBufferEnqueueExp",
            f"hCommandBuffer hQueue {EVENTS}",
            Role.EXECUTION,
            [Queue, CommandBuffer],
            Event,
        ),
        ("urEnqueueGraphExp", "hQueue hGraph", Role.COMMAND, [Queue, ExecutableGraph], None),
        ("urKernelSetArgMemObj", "hKernel hArgValue", Role.PLAIN, [Kernel, Buffer], None),
        ("urKernelSetArgSampler", "hKernel hArgValue", Role.PLAIN, [Kernel], None),
        ("urUSMPoolCreateExp", "pPool", Role.PLAIN, [], UsmPool),
        ("urUSMPoolRelease", "pPool", Role.RELEASE, [UsmPool], None),
        ("urUSMPoolGetDefaultDevicePoolExp", "pPool", Role.PLAIN, [], None),
        ("urDeviceGetInfo", "hDevice", Role.PLAIN, [], None),
        ("urMemImageCreate", "phMem", Role.PLAIN, [], Buffer),
    ],
)
def test_the_handles_and_the_role(function, names, role, inputs, output):
    found = signature(function, names)
    assert (found.role, [slot.kind for slot in found.inputs]) == (role, inputs)
    assert (found.output and found.output.kind) is output


def test_a_structure_that_is_passed_by_value_is_one_parameter():
    printed = ".hQueue = nullptr, .region = (struct r){.width = 0, .height = 0}, .pDst = nullptr"
    assert signature_of("urAny", printed).places == {"hQueue": 0, "region": 1, "pDst": 2}


def test_a_stripped_library_is_taken_for_the_newest_release_that_has_the_function():
    assert signature_of("urEnqueueKernelLaunch", "").places["phEvent"] == 9
    assert not signature_of("urEnqueueNewThing", "").places
