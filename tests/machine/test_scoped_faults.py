"""A fault that is kept to one block."""

import pytest

from l0sim import InputError, Machine, ZeError, ZeResult


def test_it_counts_only_the_calls_of_its_block():
    machine = Machine()
    create = machine.ze.context_create
    create()
    with machine.faults.during("out-of-host-memory:2:zeContextCreate"):
        create()
        with pytest.raises(ZeError) as refusal:
            create()
    assert refusal.value.result is ZeResult.OUT_OF_HOST_MEMORY


def test_one_that_its_block_does_not_reach_is_gone():
    machine = Machine()
    with machine.faults.during("out-of-host-memory:1"):
        pass
    machine.ze.context_create()
    assert machine.faults.unreached == []


def test_a_stall_is_refused():
    with pytest.raises(InputError, match="a stall"), Machine().faults.during("stall:1"):
        pass
