"""Intel's adapter in the process that holds the machine. A process takes one release."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def tell(release, story, schedule="timed"):
    program = Path(__file__).with_name("attached_program.py")
    command = [sys.executable, program, f"intel:{release}", story, schedule]
    # Without this, v1 has a race of its own when threads share a queue.
    environment = {**os.environ, "UR_L0_QUEUE_SYNCHRONIZE_NON_BLOCKING": "0"}
    run = subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=True)
    return json.loads(run.stdout)


@pytest.mark.parametrize(
    ("release", "schedule"),
    [
        ("2025.2.2:v2", "timed"),
        ("2026.2.1:v1", "timed"),
        ("2026.2.1:v1", "random:1"),
        ("2026.2.1:v2", "lazy"),
    ],
)
def test_simulated_threads_share_a_queue_that_has_real_locks(release, schedule):
    told = tell(release, "threads", schedule)
    assert (told["result"], told["findings"]) == ([[1], [2], [3], [4]], [])
    assert told["platform"].endswith("V2") == release.endswith("v2")


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_library_goes_on_with_a_second_machine(adapter):
    assert tell(f"2026.2.1:{adapter}", "twice")["result"] == [True, 0]


def test_40_gib_cost_no_memory_when_no_bytes_move():
    told = tell("2026.2.1:v1", "huge")
    assert told["findings"] == []
    assert told["result"] < 500 << 20


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_hang_under_real_locks_is_reported_and_raised(adapter):
    told = tell(f"2026.2.1:{adapter}", "hang", "lazy")
    assert told["result"] == "hang"
    assert {finding[0] for finding in told["findings"]} == {"ZE-EVENT-NEVER-SIGNALLED"}
