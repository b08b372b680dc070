"""Pools, reusable events and updates on Intel's binaries."""

import pytest
from extension_rig import pool, signalled_in_turn, timed_twice, updated
from finding_rig import each_twin
from log_rig import rules_of
from ur_rig import each_kind

from l0lab import Setup, run_scenario

V1, V2 = "intel:2026.2.1:v1", "intel:2026.2.1:v2"


def rules_on(adapter, scenario):
    return rules_of(run_scenario(scenario, Setup(adapter=adapter, schedule="lazy")))


@each_twin
@pytest.mark.parametrize("adapter", ["intel:2025.0.4", V1, V2])
def test_memory_is_freed_before_its_pool(adapter, right):
    assert rules_on(adapter, pool(right))[:1] == ["UR-POOL-IN-USE"] * (not right)


@each_kind
def test_a_reusable_event_orders_each_round(kind):
    assert rules_on(V2, signalled_in_turn(kind)) == []


def test_a_reusable_event_has_the_latest_times():
    assert rules_on(V2, timed_twice) == []


def test_an_update():
    assert rules_on(V2, updated) == []


def test_on_v1_an_update_meets_the_bug_that_ends_a_second_execution_early():
    assert rules_on(V1, updated)[0] == "ZE-MUTABLE-IN-USE"
