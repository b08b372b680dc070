"""Limits, variables and the choice of adapter, as Intel's binaries have them."""

import pytest
from variables_rig import FATAL, GRANTS, MISREAD, errors_of_true, granted, rounds, run

from l0lab import Setup, run_scenario
from l0sim import InputError


def binary(preset):
    adapter, release = preset.split("@")
    return f"intel:{release}:{adapter}"


@pytest.mark.parametrize(("preset", "env", "kinds"), GRANTS)
def test_a_binary_relaxes_limits_as_its_preset_does(preset, env, kinds):
    assert granted(binary(preset), env) == granted(preset, env)


@pytest.mark.parametrize(("preset", "name", "rule"), FATAL)
def test_a_binary_dies_of_a_word_as_its_preset_does(preset, name, rule):
    assert errors_of_true(binary(preset), name) == [rule] * bool(rule)


@pytest.mark.parametrize(
    ("adapter", "name", "word"),
    [("v1", "UR_L0_USE_DRIVER_INORDER_LISTS", "true"), ("v2", "UR_L0_V2_FORCE_BATCHED", "on")],
)
def test_a_word_for_on_is_off_and_draws_a_warning(adapter, name, word):
    said, off, on = (run(f"intel:2026.2.1:{adapter}", **{name: text}) for text in (word, "0", "1"))
    assert said.ze_calls == off.ze_calls != on.ze_calls
    assert [finding.rule for finding in said.findings] == [MISREAD]


def test_a_death_while_loading_names_the_variable():
    with pytest.raises(InputError, match="Write UR_L0_SINGLE_THREAD_MODE=1"):
        run("intel:2026.2.1", UR_L0_SINGLE_THREAD_MODE="true")


@pytest.mark.parametrize(
    ("release", "device", "adapter"),
    [("2026.2.1", "pvc,dg2", "v1"), ("2026.2.1", "pvc,lnl", "v2"), ("2025.2.2", "lnl", "v1")],
)
def test_any_new_gpu_makes_v2_the_default(release, device, adapter):
    chosen, left = (
        run_scenario(rounds, Setup(adapter=f"intel:{release}{suffix}", device=device))
        for suffix in (f":{adapter}", "")
    )
    assert left.ze_calls["zeEventHostSynchronize"] == 3
    assert left.peak_live == chosen.peak_live
    if release == "2026.2.1":
        assert run_scenario(rounds, Setup(device=device)).adapter == adapter


@pytest.mark.parametrize("release", ["2025.0.5", "2026.2.1"])
@pytest.mark.parametrize(("version", "batches"), [("1.5.30820", False), ("1.5.30819", True)])
def test_dg2s_lists_follow_the_drivers_version_string(release, version, batches, tmp_path):
    (path := tmp_path / "dg2.toml").write_text(f'base = "dg2"\ndriver.version = "{version}"\n')
    for adapter in (f"v1@{release}", f"intel:{release}:v1"):
        calls = run_scenario(rounds, Setup(adapter=adapter, device=str(path))).ze_calls
        assert ("zeCommandQueueExecuteCommandLists" in calls) is batches
