"""Built-in device profiles, and users' TOML files."""

import re

import attrs
import pytest
from page_rig import blocks, text
from ze_rig import Rig

from l0sim import InputError, Machine, load_profile

BASE = 'base = "pvc"\n'
CUSTOM = f"""format = 1
{BASE}name = "Café"

[engines]
link_copy = 2

[costs.call_ns]
zeEventHostReset = 2130
"""
MANUAL = text("docs/reference/devices.md")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my gpu.toml"


def queue_counts(rig):
    groups = rig.ze.device_get_command_queue_group_properties(rig.device)
    return [group.num_queues for group in groups]


@pytest.mark.parametrize(
    ("name", "devices", "device_id", "queues"),
    [
        ("pvc", 1, 0x0BDA, [1, 1, 7]),
        ("pvc:4", 4, 0x0BDA, [1, 1, 7]),
        ("pvc-1550", 2, 0x0BD5, [1, 1, 7]),
        ("pvc-1550:6", 12, 0x0BD5, [1, 1, 7]),
        ("pvc-1550-composite:6", 6, 0x0BD5, [1, 1, 7]),
        ("dg2", 1, 0x5693, [1, 1]),
        ("bmg", 1, 0xE20B, [1, 1]),
    ],
)
def test_built_in_profiles(name, devices, device_id, queues):
    rig = Rig(device=name)
    assert len(rig.devices) == devices
    assert rig.ze.device_get_properties(rig.device).device_id == device_id
    assert queue_counts(rig) == queues


def test_a_file_changes_only_what_it_names(path):
    path.write_text(CUSTOM, "utf-8")
    rig = Rig(device=f"{path}:2")
    assert (len(rig.devices), queue_counts(rig)) == (2, [1, 1, 2])
    assert rig.ze.device_get_properties(rig.device).name == "Café"
    event = rig.event()
    start_ns = rig.host.now_ns
    rig.ze.event_host_reset(event)
    rig.ze.event_host_signal(event)
    assert rig.host.now_ns - start_ns == 2130 + 110
    assert load_profile("pvc").costs.call_ns["zeEventHostReset"] == 181


@pytest.mark.parametrize(
    "text",
    ["\ufeff" + CUSTOM, CUSTOM.replace("\n", "\r\n"), CUSTOM.rstrip()],
    ids=["bom", "crlf", "cut"],
)
def test_a_bom_crlf_or_no_last_newline_reads_as_the_clean_file(path, text):
    path.write_bytes(CUSTOM.encode())
    expected = load_profile(path)
    path.write_bytes(text.encode())
    assert load_profile(path) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it needs `format = 1`"),
        ("format = 1", "a key is missing @ .name"),
        ("format = 2", "reads only `format = 1`, found 2"),
        (BASE + "format = true", "reads only `format = 1`, found True"),
        ('base = "pvx"', "unknown base 'pvx'. Did you mean pvc?"),
        (BASE + "tiles = = 2", "line 2"),
        (BASE + "tile = 2", "unknown key 'tile'. Did you mean tiles?"),
        (BASE + "tiles = 9", "'tiles' must be <= 4: 9"),
        (BASE + 'tiles = "2"', "expected a whole number, found '2' @ .tiles"),
        (BASE + 'hierarchy = "deep"', "expected 'flat' or 'composite' @ .hierarchy"),
        (BASE + "engines = 3", "expected a table @ .engines"),
        (BASE + "engines.comput = 3", "Did you mean compute?"),
        (BASE + 'driver.extensions = "one"', "expected a list of strings"),
        (BASE + 'driver.version = "new"', "'version' must match"),
        (BASE + "costs.kernel_ns = 0.5", "found 0.5 @ .costs.kernel_ns"),
        (BASE + "costs.call_ns.zeEventQueryStatus = 0", "'zeEventQueryStatus' must be >= 1"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(path, text, cause):
    path.write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*{re.escape(cause)}"):
        load_profile(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param(CUSTOM.encode("utf-16"), "is not UTF-8", id="utf-16"),
        pytest.param(b"#" * (2**20 + 1), "larger than the limit of 1 MiB", id="huge"),
        pytest.param(b"a = " + b"[" * 5000, "nest", id="deep"),
    ],
)
def test_a_file_that_cannot_be_parsed_says_why(path, data, cause):
    path.write_bytes(data)
    with pytest.raises(InputError, match=cause):
        load_profile(path)


def test_a_misspelt_function_is_not_silently_ignored(path):
    path.write_text(BASE + "costs.call_ns.zeEventCreat = 5", "utf-8")
    with pytest.raises(InputError, match=r"'zeEventCreat'\. Did you mean zeEventCreate\?"):
        Machine(path)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pcv", "Valid: bmg, bmg-no-peer, dg2, lnl, pvc, .*, NAME:CARDS, FILE.toml, NAME,NAME"),
        pytest.param("x" * 300, "unknown device", id="long"),
        ("pvc:two", "NAME:CARDS"),
        ("pvc:0", "must be 1 to 64"),
        ("pvc:65", "must be 1 to 64"),
        ("missing.toml", "cannot read the device profile missing.toml"),
    ],
)
def test_a_bad_name_says_what_is_valid(name, cause):
    with pytest.raises(InputError, match=cause):
        load_profile(name)


def test_the_example_in_the_manual_loads(path):
    path.write_text(blocks("docs/guides/model-a-card.md", "toml")[0], "utf-8")
    assert queue_counts(Rig(device=path)) == [4, 1, 7]


def test_the_manual_has_every_field_and_the_current_costs():
    profile = attrs.asdict(load_profile("pvc"))
    del profile["beside"]
    tables = ("driver", "engines", "launch", "timer")
    fields = [*profile, *(name for table in tables for name in profile[table])]
    assert [name for name in fields if not re.search(rf"`\[?{name}\]?`", MANUAL)] == []
    costs = profile["costs"].pop("call_ns") | profile["costs"]
    assert [name for name, ns in costs.items() if f"| `{name}` | {ns:,} |" not in MANUAL] == []
