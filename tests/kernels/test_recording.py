"""`bench pooling -- COMMAND`, on a real SYCL program."""

import json

from cli_rig import ROOT, shell
from sycl_rig import compiled

BENCH = "l0sim bench pooling --no-sweep --adapter v2 --pool keyed-lifo --json -"


def test_a_program_becomes_a_workload_like_the_one_that_is_shipped(here):
    program = compiled(ROOT / "benchmarks/programs/stencil.cpp")
    run = shell(f"{BENCH} --workload sycl-stencil --log kept.log -- {program}")
    assert (run.returncode, "the last step changed 5.129" in run.stderr) == (0, True)
    rows = [row for row in json.loads(run.stdout)["results"] if row["strategy"] == "keyed-lifo"]
    assert [(row["workload"], row["commands"], row["peak_events"]) for row in rows] == [
        ("sycl-stencil", 85, 1),
        ("kept.log", 85, 1),
    ]
    assert shell("l0sim replay kept.log --adapter v2").returncode == 0


def test_a_program_that_fails_leaves_an_older_log_alone(here):
    (here / "kept.log").write_text("older")
    for program, problem in ("false", "exited with status 1"), ("true", "made no UR call"):
        run = shell(f"{BENCH} --log kept.log -- {program}")
        assert (run.returncode, problem in run.stderr) == (2, True)
    assert (here / "kept.log").read_text() == "older"
