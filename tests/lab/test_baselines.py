"""`--baseline` fails only on what an earlier report lacks."""

import json

import pytest
from cli_rig import l0sim, report, rules_in
from log_rig import DATA

LEAK = "    sim.ur.enqueue_events_wait(sim.queue(), event=True)\n"
OTHER_LEAK = "    sim.ur.usm_host_alloc(sim.context, 64)\n"


def script(folder, *lines):
    (folder / "s.py").write_text("".join(["def scenario(sim):\n", *lines, "    pass\n"]))
    return "run", "s.py"


@pytest.fixture
def known(here):
    assert l0sim(*script(here, LEAK), "--json", "known.json").exit_code == 1
    return here / "known.json"


@pytest.mark.parametrize(
    ("lines", "new"),
    [
        ([], 0),
        ([LEAK], 0),
        (["\n" * 9, "    sim.queue()\n", LEAK], 0),
        ([LEAK, LEAK], 1),
        ([OTHER_LEAK, LEAK], 1),
    ],
    ids=["fixed", "same", "moved and renumbered", "its like in a new line", "another"],
)
def test_only_a_new_finding_fails(here, known, lines, new):
    status, data = report(*script(here, *lines), "--baseline", known)
    assert (status, rules_in(data)) == (new, ["UR-LEAK"] * new)


def test_a_report_made_against_a_baseline_can_replace_it(here, known):
    for _ in range(2):
        assert l0sim(*script(here, LEAK), "--baseline", known, "--json", "new.json").exit_code == 0
        (here / "new.json").replace(known)
    (found,) = json.loads(known.read_text())["suppressed"]
    assert "baseline" in found["reason"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_a_windows_shell_saves_it(here, known, encoding):
    known.write_text(known.read_text(), encoding, newline="\r\n")
    assert l0sim(*script(here, LEAK), "--baseline", known).exit_code == 0


def test_a_report_of_the_first_release_is_a_baseline(here):
    old = DATA / "released/report.json"
    assert l0sim(*script(here), "--baseline", old).exit_code == 0


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is not JSON"),
        ("[]", "is no report"),
        ('{"format": 2}', "has format 2"),
        ('{"format": 1}', "has no list of findings"),
        ('{"format": 1, "findings": [{"rule": 3}]}', "finding 1 of the baseline"),
    ],
)
def test_a_bad_one_is_refused(here, text, problem):
    (here / "bad.json").write_text(text)
    result = l0sim(*script(here), "--baseline", "bad.json")
    assert (result.exit_code, problem in result.stderr) == (2, True)


@pytest.mark.parametrize(("lines", "known", "new"), [(3, 3, 0), (14, 14, 0), (15, 14, 1)])
def test_a_baseline_with_one_leak_for_all_lines_still_excuses_them(here, lines, known, new):
    sizes = [64, 2**23] * 8
    body = (f"    sim.ur.usm_host_alloc(sim.context, {size})\n" for size in sizes[:lines])
    (here / "s.py").write_text("".join(["def scenario(sim):\n", *body]))
    old = {
        "rule": "UR-LEAK",
        "severity": "error",
        "message": "host[0].block[0], made by urUSMHostAlloc(context[0]), was never freed",
        "locations": [f"s.py:{line + 2}" for line in range(min(known, 10))],
        "count": known,
    }
    (here / "old.json").write_text(json.dumps({"format": 1, "findings": [old]}))
    status, data = report("run", "s.py", "--baseline", "old.json")
    assert (status, len(data["findings"])) == (new, new)
