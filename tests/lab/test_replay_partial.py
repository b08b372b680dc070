"""Logs that start or end mid-run, that end in a wait, and that are very large."""

import tracemalloc

import pytest
from log_rig import NULL, Log, at, replay_text, rules_of, text_of
from log_samples import graph_log

from l0sim import InputError

CUT = {
    "ur-basic_2025.0.0-v1_tracing-layer.log": 37,
    "ur-basic_2026.2.1-v2_tracing-layer.log": 41,
    "random-v1-flags-1.log": 1999,
    "dpctl_2025.0.4-v1_SYCL_UR_TRACE-2.log": 2999,
}


def findings_of(folder, text):
    try:
        return [rule for rule in rules_of(replay_text(folder, text)) if rule != "UR-CONTEXT-KEPT"]
    except InputError as error:
        if "holds no UR call" not in str(error):
            raise
        return None


@pytest.mark.parametrize("kept", ["start", "end"])
@pytest.mark.parametrize("name", CUT)
def test_a_valid_log_cut_at_any_byte_draws_no_finding(name, kept, tmp_path):
    text = text_of(name)
    cuts = range(0, len(text), CUT[name])
    results = {n: findings_of(tmp_path, text[:n] if kept == "start" else text[n:]) for n in cuts}
    assert {n: found for n, found in results.items() if found} == {}
    assert sum(found is None for found in results.values()) < len(results) / 4


@pytest.mark.parametrize("into", [False, True])
def test_a_log_may_start_or_end_inside_a_graph_capture(into, tmp_path):
    lines = graph_log(into).splitlines(keepends=True)
    for cut in range(2, len(lines) - 3):
        for part in (lines[:cut], lines[cut:]):
            assert replay_text(tmp_path, "".join(part), adapter="v2").findings == []


def test_a_queue_that_is_capturing_is_not_waited_for(tmp_path):
    log = Log()
    log.fill(queue := log.queue(), log.usm())
    log.call("QueueBeginGraphCaptureExp", hQueue=queue)
    log.begin("EnqueueUSMFill")
    run = replay_text(tmp_path, log.text, adapter="v2")
    assert (run.findings, "was not tried" in run.notes[-1]) == ([], True)


def test_a_result_that_is_cut_short_is_not_a_result(tmp_path):
    log = Log()
    log.fill(log.queue(), log.usm())
    run = replay_text(tmp_path, log.text.removesuffix("CESS;\n"))
    assert (run.findings, "urEnqueueUSMFill" in run.ur_calls) == ([], False)


def test_the_report_says_what_was_assumed(tmp_path):
    log = Log()
    queue, memory = log.queue(), log.usm()
    earlier = log.fill(queue, memory)
    log.lines.clear()
    log.wait(log.fill(queue, memory, [earlier]))
    run = replay_text(tmp_path, log.end())
    assert run.findings == []
    assert run.ze_calls["zeCommandListAppendMemoryFill"] == 1
    for assumed in ("1 queue (in-order", "1 event (already complete)", "1 allocation (pageable"):
        assert assumed in run.notes[0]


def test_an_assumed_kernel_is_no_leak(tmp_path):
    log = Log()
    log.queue()
    log.call("KernelSetArgPointer", hKernel="0x10", argIndex=0, pProperties=NULL, pArgValue=NULL)
    assert replay_text(tmp_path, log.end()).findings == []


def leaky_log():
    log = Log()
    log.wait(log.fill(log.queue(), log.usm()))
    log.owned.pop()
    return log.end()


def test_a_leak_in_a_complete_log_is_found(tmp_path):
    (leak,) = replay_text(tmp_path, leaky_log()).findings
    assert (leak.rule, leak.locations) == ("UR-LEAK", ["app.log:10"])


def test_no_cut_of_that_log_draws_the_leak(tmp_path):
    lines = leaky_log().splitlines(keepends=True)
    for end in range(2, len(lines)):
        run = replay_text(tmp_path, "".join(lines[:end]))
        assert run.findings == []
        assert "leaks are not judged" in run.notes[0]


@pytest.mark.parametrize("release", ["2025.0", "2026.2"])
@pytest.mark.parametrize("function", ["EventWait", "QueueFinish", "DeviceWaitExp"])
@pytest.mark.parametrize("other_thread", [False, True])
def test_a_log_that_ends_in_a_wait_says_what_that_depends_on(
    function, release, other_thread, tmp_path
):
    log = Log(release)
    log.fill(log.queue(), log.usm())
    filled_at = len(log.lines)
    log.begin(function)
    if other_thread:
        log.begin("DeviceGetInfo")
    run = replay_text(tmp_path, log.text)
    notes = " ".join(run.notes)
    assert f"ends inside ur{function} (app.log:{filled_at + 1})" in notes
    assert f"depends on urEnqueueUSMFill(queue[0]) at app.log:{filled_at}" in notes
    assert "let that work finish" in notes
    assert run.findings == []


def test_the_wait_in_which_a_log_ends_may_fail(tmp_path):
    log = Log("2026.2")
    log.fill(log.queue(), log.usm())
    log.begin("QueueFinish")
    run = replay_text(
        tmp_path, log.text, adapter="v2", faults="device-lost:1:zeCommandListHostSynchronize"
    )
    assert "that wait fails with DEVICE_LOST" in " ".join(run.notes)


def test_a_wait_with_no_work_outstanding(tmp_path):
    log = Log()
    log.wait(log.fill(log.queue(), log.usm()))
    log.begin("EventWait")
    assert "No logged work is outstanding" in replay_text(tmp_path, log.text).notes[-1]


@pytest.mark.parametrize("defects", [(), "batch-not-submitted-for-immediate-queue"])
def test_a_wait_that_the_calls_do_not_let_finish_is_an_error(defects, tmp_path):
    log = Log()
    memory = log.usm()
    filled = log.fill(log.queue("SUBMISSION_BATCHED"), memory)
    log.fill(log.queue(), memory, [filled])
    log.begin("EventWait")
    run = replay_text(tmp_path, log.text, adapter="v2", defects=defects)
    assert bool(run.errors) is bool(defects)
    assert ("let that work finish" in run.notes[-1]) is not bool(defects)


@pytest.mark.parametrize(("status", "rules"), [("COMPLETE", []), ("SUBMITTED", ["ZE-MEM-RACE"])])
def test_a_query_that_said_complete_is_a_wait(status, rules, tmp_path):
    log = Log()
    memory = log.usm()
    log.call(
        "EventGetInfo",
        hEvent=log.fill(log.queue(), memory),
        propName="UR_EVENT_INFO_COMMAND_EXECUTION_STATUS",
        propSize=4,
        pPropValue=at(f"UR_EVENT_STATUS_{status}"),
        pPropSizeRet=NULL,
    )
    log.fill(log.queue(), memory)
    assert rules_of(replay_text(tmp_path, log.end(), schedule="lazy")) == rules


def peak_bytes(folder, text):
    (folder / "app.log").write_bytes(text := text.encode())
    tracemalloc.start()
    try:
        assert replay_text(folder, text).findings == []
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_fill_of_40_gib_needs_no_memory(tmp_path):
    log = Log()
    log.wait(log.fill(log.queue(), log.usm(40 * 2**30), size=40 * 2**30))
    assert peak_bytes(tmp_path, log.end()) < 2**24


def test_memory_does_not_grow_with_the_length_of_a_log(tmp_path, monkeypatch):
    # Up to half a megabyte of garbage waits for each collection, which would swamp what is kept.
    monkeypatch.setattr("l0lab.running.collector._YOUNG_OBJECTS", 700)
    log = Log()
    queue, memory = log.queue(), log.usm()
    start = log.text
    log.lines.clear()
    log.wait(event := log.fill(queue, memory))
    log.call("EventRelease", hEvent=event)
    _, short, long = (peak_bytes(tmp_path, start + log.text * n) for n in (1, 500, 1500))
    # A thousand rounds are 490 kB of log.
    assert long - short < 200_000
