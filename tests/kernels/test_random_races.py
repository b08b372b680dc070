"""Random SYCL programs race just where a plain oracle says so. benchmarks/races.py runs more."""

import pytest
from race_rig import disagreements, races_of, random_program


def test_every_second_program_races():
    assert [bool(races_of(random_program(seed))) for seed in range(20)] == [False, True] * 10


@pytest.mark.parametrize(("adapter", "seeds"), [("v1", range(30)), ("v2", range(30, 60))])
def test_exec_agrees_with_the_oracle(adapter, seeds):
    assert disagreements(seeds, adapter)[0] == {}


def test_an_order_that_the_adapter_lost_hides_no_race_of_the_programs_at_the_same_lines():
    assert disagreements([358, 629], "v2") == ({}, 2)
