"""A preset reads a variable as its release does, and the user is told where that misleads."""

import pytest
from variables_rig import FATAL, MISREAD, errors_of_true, run

from adapter.common.settings import all_variables, read_settings, variable_names
from adapter.intel.readings import readings_of
from adapter.intel.releases import RELEASES
from adapter.intel.variables import settings_of_preset, values_in
from l0sim import InputError

LATEST = "2026.2.1"


def test_every_heeded_variable_has_a_reading():
    assert [name for name, *_ in variable_names() if not readings_of(name)] == []


@pytest.mark.parametrize(
    ("name", "text", "taken_as"),
    [
        ("UR_L0_USE_DRIVER_INORDER_LISTS", "true", "0"),
        ("UR_L0_USE_DRIVER_COUNTER_BASED_EVENTS", "on", "0"),
        ("UR_L0_USE_DRIVER_COUNTER_BASED_EVENTS", "", "0"),
        ("UR_L0_DISABLE_EVENTS_CACHING", " 1st", "1"),
        ("UR_L0_DISABLE_EVENTS_CACHING", "4294967296", "0"),
        ("SYCL_PI_LEVEL_ZERO_REUSE_DISCARDED_EVENTS", "-1", "0"),
        ("UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH", "2", "0"),
        ("UR_L0_V2_FORCE_BATCHED", "on", "0"),
        ("UR_L0_V2_FORCE_BATCHED", "2", "0"),
        ("UR_L0_USE_IMMEDIATE_COMMANDLISTS", "true", "0"),
        ("UR_L0_USE_IMMEDIATE_COMMANDLISTS", "3", "0"),
        ("UR_L0_MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL", "4k", "4"),
        ("UR_L0_MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL", "0x10", None),
        ("UR_L0_IMMEDIATE_COMMANDLISTS_BATCH_MAX", "many", None),
        ("UR_L0_BATCH_SIZE", "4:8", "4"),
        ("UR_L0_BATCH_SIZE", "0:2:x:5", "0:2"),
        ("UR_L0_USE_COPY_ENGINE", "3:1", "1"),
        ("UR_L0_USE_COPY_ENGINE", "-1:2", "0"),
        ("UR_L0_DISABLE_USM_ALLOCATOR", "0", "1"),
    ],
)
def test_a_value_that_misleads(name, text, taken_as):
    (value,) = values_in({name: text}, LATEST, "v1")
    assert (value.taken_as, value.misleads) == (taken_as, True)
    plainly = {} if taken_as is None else {name: taken_as}
    assert settings_of_preset({name: text}, LATEST, "v1") == read_settings(plainly)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("UR_L0_USE_DRIVER_INORDER_LISTS", "false"),
        ("UR_L0_USE_DRIVER_INORDER_LISTS", "2"),
        ("UR_L0_USE_IMMEDIATE_COMMANDLISTS", "off"),
        ("UR_L0_V2_FORCE_BATCHED", "YES"),
        ("UR_L0_USE_COPY_ENGINE", "-1:-1"),
        ("UR_L0_BATCH_SIZE", "0:2:8"),
        ("UR_L0_DEBUG", "-1"),
        ("SYCL_UR_TRACE", "-1"),
    ],
)
def test_a_value_that_means_what_it_seems_to(name, text):
    assert run(f"v1@{LATEST}", **{name: text}).findings == []


def test_a_one_misleads_no_release_that_knows_the_variable():
    ones = {variable.names[-1]: "1" for variable in all_variables()}
    values = [value for release in RELEASES for value in values_in(ones, release, None)]
    assert [value.name for value in values if value.reading and value.misleads] == []


def test_a_plain_adapter_takes_the_word_and_a_preset_does_not():
    name = "UR_L0_USE_DRIVER_INORDER_LISTS"
    plain, preset = (run(adapter, **{name: "true"}) for adapter in ("v1", f"v1@{LATEST}"))
    assert plain.ze_calls == run("v1", **{name: "1"}).ze_calls != run("v1").ze_calls
    assert preset.ze_calls == run(f"v1@{LATEST}", **{name: "0"}).ze_calls
    assert plain.verdict == "clean"
    assert plain.notes == [f"Intel's adapter reads {name}='true' as 0. Write {name}=1."]
    (warning,) = preset.findings
    assert (warning.rule, warning.severity) == (MISREAD, "warning")
    assert warning.message == f"Intel's {LATEST} reads {name}='true' as 0"


def test_a_release_ignores_a_later_ones_variable():
    old, new = (run(f"v2@{each}", UR_L0_V2_FORCE_BATCHED="1") for each in ("2025.3.3", LATEST))
    assert ["zeCommandListCreate" in each.ze_calls for each in (old, new)] == [False, True]
    assert [finding.message for finding in old.findings] == [
        "Intel's 2025.3.3 does not read UR_L0_V2_FORCE_BATCHED"
    ]


@pytest.mark.parametrize(("adapter", "name", "rule"), FATAL)
def test_a_word_where_stoi_wants_a_number(adapter, name, rule):
    assert errors_of_true(adapter, name) == [rule] * bool(rule)
    assert errors_of_true(adapter[:2], name) == []


def test_only_the_first_series_dies_of_a_word_for_the_trace():
    found = [errors_of_true(f"v1@{each}", "SYCL_UR_TRACE") for each in ("2025.0.5", "2025.1.0")]
    assert found == [["UR-CRASH"], []]


def test_an_alias_is_not_read_beside_the_first_name():
    env = {"UR_L0_USE_COPY_ENGINE": "1", "SYCL_PI_LEVEL_ZERO_USE_COPY_ENGINE": "true"}
    assert run(f"v1@{LATEST}", **env).findings == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [("UR_L0_BATCHSIZE", "unknown variable"), ("UR_L0_TRACK_INDIRECT_ACCESS_MEMORY", "modelled")],
)
def test_a_preset_refuses_what_it_cannot_heed(name, cause):
    with pytest.raises(InputError, match=cause):
        run(f"v1@{LATEST}", **{name: "1"})
