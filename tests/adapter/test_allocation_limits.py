"""DG2's largest allocation, and when each adapter asks for more."""

import pytest
from variables_rig import GRANTS, LIMIT, granted
from ze_rig import Rig, refused

from l0sim import ZeResult


def test_the_driver_refuses_a_byte_more_unless_limits_are_relaxed():
    rig = Rig(device="dg2", moves_bytes=False)
    allocate = rig.ze.mem_alloc_device
    rig.device_buffer(LIMIT)
    allocate(rig.context, LIMIT + 1, rig.device, relaxed=True)
    refused(ZeResult.UNSUPPORTED_SIZE, rig.device_buffer, LIMIT + 1)
    rig.found("ZE-MEM-SIZE", "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1")
    refused(ZeResult.UNSUPPORTED_SIZE, allocate, rig.context, 16 * 2**30, rig.device, relaxed=True)


@pytest.mark.parametrize("device", ["pvc", "bmg", "lnl"])
def test_later_devices_have_no_such_limit(device):
    rig = Rig(device=device, moves_bytes=False)
    assert rig.device_buffer(2 * LIMIT).allocation.size == 2 * LIMIT


@pytest.mark.parametrize(("adapter", "env", "kinds"), [*GRANTS, ("v1", {}, ["shared"])])
def test_each_adapter_relaxes_the_limit_for_its_own_kinds(adapter, env, kinds):
    assert granted(adapter, env) == (kinds, {"ZE-MEM-SIZE"} if len(kinds) < 3 else set())
