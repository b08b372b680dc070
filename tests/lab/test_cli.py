"""The command line: exit statuses, reports as data, and messages about bad input."""

import gzip
import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from cli_rig import BLOCKING, EXAMPLE, l0sim, report
from log_rig import DATA, EXAMPLE_LOG
from page_rig import blocks

MIXED = "event-cache-mixed-kinds"


def in_a_process(*words, hash_seed=0, **options):
    command = [sys.executable, "-m", "l0lab", *map(str, words), "--json", "-"]
    env = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    return subprocess.run(command, env=env, capture_output=True, check=False, **options).stdout


@pytest.mark.parametrize(
    "name",
    [
        *(BLOCKING, "launch-properties-rejected", "native-event-null-properties"),
        *("native-event-bad-queue", "cached-capture-flag-goes-stale"),
    ],
)
def test_an_entry_fails_before_its_change_and_is_clean_after(name):
    status, data = report("repro", name)
    (bug,) = data["bugs"]
    assert (status, bug["name"], bug["reproduced"], bug["after"]["findings"]) == (0, name, True, [])
    assert "error" in {finding["severity"] for finding in bug["before"]["findings"]}
    assert name in l0sim("bugs").stdout
    assert f"l0sim repro {name}" in l0sim("bugs", name).stdout


def test_repro_shows_the_event_counts_and_the_stale_bytes():
    result = l0sim("repro", MIXED, BLOCKING)
    assert result.exit_code == 0
    assert re.findall(r"zeEventCreate +(\S+) +(\S+)\n", result.stdout) == [
        ("1,001", "2"),
        ("2", "2"),
    ]
    assert result.stdout.count("before: the host read 00 00 00 00 00 00 00 00 ... (stale)") == 2


def test_repro_fails_when_the_bug_does_not_show():
    result = l0sim("repro", BLOCKING, "--env", "UR_L0_SERIALIZE=2")
    assert (result.exit_code, "NOT REPRODUCED" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("defect", "status", "created"), [(["--defect", MIXED], 1, 301), (["--adapter", "v1"], 0, 2)]
)
def test_replay_of_the_example_log(defect, status, created):
    code, run = report("replay", EXAMPLE_LOG, "--env", "UR_L0_USE_DRIVER_INORDER_LISTS=1", *defect)
    assert (code, run["ze_calls"]["zeEventCreate"]) == (status, created)
    assert run["peak_live"]["event"] == created
    assert run["ur_calls"]["urEnqueueUSMFill"] == 301


def test_a_warning_alone_exits_with_0():
    status, run = report("replay", DATA / "dpctl_2026.2.1-v1_tracing-layer.log.gz")
    assert (status, [finding["severity"] for finding in run["findings"]]) == (0, ["warning"])


def test_the_example_is_clean_and_its_finding_says_how_to_see_it_again():
    assert l0sim("run", EXAMPLE).exit_code == 0
    failed = l0sim("run", EXAMPLE, "--defect", BLOCKING, "--schedule", "random:5")
    assert (failed.exit_code, "error UR-BLOCKING-RETURNED-EARLY" in failed.stdout) == (1, True)
    again = shlex.split(re.search(r"again: l0sim (.*)", failed.stdout)[1])
    assert l0sim(*again).stdout == failed.stdout


def test_the_scenario_in_the_graph_manual_is_clean(tmp_path):
    code = blocks("docs/guides/write-a-scenario.md", "python")[-1]
    (tmp_path / "graph.py").write_text(code)
    status, run = report("run", tmp_path / "graph.py")
    assert (status, run["findings"], run["ur_calls"]["urEnqueueGraphExp"]) == (0, [], 1)


@pytest.mark.parametrize(
    "words",
    [
        ["repro", BLOCKING, "cached-capture-flag-goes-stale"],
        [
            "replay",
            DATA / "random-v1-batched-1.log.gz",
            "--defect",
            BLOCKING,
            "--schedule=random:7",
        ],
        ["replay", DATA / "random-v2-flags-1.log.gz", "--adapter=v2", "--schedule=random:7"],
    ],
    ids=["repro", "v1", "v2"],
)
def test_the_same_command_gives_identical_json_in_any_process(words):
    here = l0sim(*words, "--json", "-").stdout_bytes
    assert here == l0sim(*words, "--json", "-").stdout_bytes
    assert [in_a_process(*words, hash_seed=seed) for seed in (1, 2)] == [here, here]


def test_a_log_on_standard_input():
    from_file = l0sim("replay", EXAMPLE_LOG, "--json", "-").stdout_bytes
    expected = from_file.replace(EXAMPLE_LOG.name.encode(), b"<stdin>")
    for data in (EXAMPLE_LOG.read_bytes(), gzip.compress(EXAMPLE_LOG.read_bytes())):
        assert in_a_process("replay", "-", input=data) == expected


def test_a_report_goes_to_a_file_and_never_over_an_input(tmp_path):
    script, output = tmp_path / "example.py", tmp_path / "report.json"
    script.write_text(EXAMPLE.read_text())
    assert "clean" in l0sim("run", script, "--json", output).stdout
    assert json.loads(output.read_text()) == report("run", script)[1]
    assert l0sim("run", script, "--json", script).exit_code == 2
    assert script.read_text() == EXAMPLE.read_text()


def test_what_a_scenario_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "loud.py").write_text("print('top')\ndef scenario(sim):\n    print('inside')\n")
    result = l0sim("run", tmp_path / "loud.py", "--json", "-")
    assert (json.loads(result.stdout)["findings"], result.stderr) == ([], "top\ninside\n")


@pytest.mark.parametrize(
    ("words", "valid"),
    [
        ("frobnicate", "replay"),
        ("bugs nothing", BLOCKING),
        ("repro event-cache-mixed-kind", f"Did you mean {MIXED}?"),
        ("repro", "--all"),
        ("run absent.py", "scenario(sim)"),
        ("run .", "scenario(sim)"),
        ("replay absent.log", "a .gz of one"),
        ("replay .", "a .gz of one"),
        ("run EXAMPLE --adapter v3", "v1, v2"),
        ("run EXAMPLE --adapter ''", "v1, v2"),
        ("run EXAMPLE --defect nothing", BLOCKING),
        (f"run EXAMPLE --adapter v2 --defect {BLOCKING}", "v1"),
        ("run EXAMPLE --device pvd", "bmg"),
        ("run EXAMPLE --device pvc:0", "1 to 64"),
        ("run EXAMPLE --device absent.toml", "bmg"),
        ("run EXAMPLE --schedule fast", "random:SEED"),
        ("run EXAMPLE --schedule random:x", "random:SEED"),
        ("run EXAMPLE --pool nothing", "module:Class"),
        ("run EXAMPLE --pool absent:Pool", "absent"),
        ("run EXAMPLE --env SYCL_UR_TRACE", "NAME=VALUE"),
        ("run EXAMPLE --env UR_L0_BATCHSIZE=2", "Did you mean UR_L0_BATCH_SIZE?"),
        ("run EXAMPLE --env UR_L0_DEVICE_SCOPE_EVENTS=3", "from 0 to 2"),
        ("run EXAMPLE --json absent/report.json", "a folder that exists"),
    ],
)
def test_bad_input_exits_with_2_and_says_what_is_valid(words, valid, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = l0sim(*[EXAMPLE if word == "EXAMPLE" else word for word in shlex.split(words)])
    assert (result.exit_code, result.stdout) == (2, "")
    assert valid in result.stderr
