"""Under `exec`, a UR call is judged from its beginning, as it is in a scenario."""

import subprocess
import sys
from pathlib import Path

import pytest
from finding_rig import each_twin

from adapter.intel.releases import RELEASES
from l0lab.catalogue import find_entry

HERE = Path(__file__).parent
NEWEST = f"{RELEASES[-1]}:v2"
IN_ORDER_LISTS = "--env=UR_L0_USE_DRIVER_INORDER_LISTS"


@pytest.fixture
def tell(execute):
    def tell(release, story, right, *options):
        program = sys.executable, HERE / "ur_twins.py", release.partition(":")[0]
        which = "twin" if right else "trigger"
        return execute("--adapter", f"intel:{release}", *options, *program, story, which)

    return tell


@each_twin
@pytest.mark.parametrize(
    ("entry", "release", "options"),
    [
        ("barrier-event-released-twice", "2026.1.2:v1", ()),
        ("recycled-event-stale-profiling", "2026.1.2:v1", (f"{IN_ORDER_LISTS}=1",)),
        ("batched-queue-has-no-times", "2026.2.1:v2", ()),
        ("native-event-bad-queue", "2026.2.1:v2", ()),
        ("eleventh-batch-runs-twice", "2026.0.0:v2", ()),
        ("graph-capture-on-wrong-list", "2026.1.2:v2", ()),
        ("sub-buffer-leaks-parent", "2025.0.5:v1", ()),
    ],
)
def test_an_entry_draws_the_rule_that_its_scenario_does(tell, right, entry, release, options):
    (rule,) = find_entry(entry).cases[0].rules_on(f"intel:{release}")
    run = tell(release, entry, right, *options)
    assert run.report["verdict"] == "clean" if right else rule in run.rules


@each_twin
def test_the_work_in_a_command_buffer_follows_its_queue(tell, right):
    old_way = f"{IN_ORDER_LISTS}=0", "--env=UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH=0"
    story = "command-buffer-skips-in-order-queue"
    run = tell("2025.2.2:v1", story, right, "--schedule=eager", *old_way)
    assert run.rules == ["UR-ORDER"] * (not right)
    assert right or "the copy of urCommandBufferAppendUSMMemcpyExp(command_buffer[0])" in run.err


@each_twin
@pytest.mark.parametrize(
    ("story", "rule", "words"),
    [
        (
            "buffer-used-after-release",
            "UR-USE-AFTER-RELEASE",
            "Write(queue[0]) was given buffer[0]",
        ),
        ("buffer-leaked", "UR-LEAK", "buffer[0], made by urMemBufferCreate(context[0])"),
        (
            "event-leaked-with-its-context",
            "UR-LEAK",
            "event[0], made by urEnqueueUSMFill(queue[0])",
        ),
        ("crash-on-a-wait-list", "PROGRAM-CRASHED", "inside urEnqueueEventsWait"),
    ],
)
def test_a_fault_of_the_program_draws_one_finding(tell, right, story, rule, words):
    run = tell(NEWEST, story, right)
    assert run.rules == [rule] * (not right)
    assert right or words in run.err


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_command_that_is_empty_or_fails_owes_no_work(tell, adapter):
    fault = "--fault=out-of-host-memory:1:zeCommandListAppendMemoryFill"
    run = tell(f"{RELEASES[-1]}:{adapter}", "empty-and-failed-commands", True, fault)
    assert (run.out, run.report["ur_calls"]["urEnqueueUSMFill"]) == ("failed\n", 2)
    assert [rule for rule in run.rules if rule.startswith("UR-")] == []


@each_twin
def test_a_poll_that_never_reaches_the_driver_is_ended(execute, tmp_path, right):
    program = tmp_path / "polling"
    subprocess.run(["cc", HERE / "ur_polling.c", "-ldl", "-o", program], check=True)
    run = execute("--adapter=intel:2026.2.1:v1", "--grace=0.05", program, *["event"] * right)
    assert run.rules == ["UR-ENDLESS-POLLING"] * (not right)
