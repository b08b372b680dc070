"""A replay makes a log's profiling queries."""

import pytest
from log_rig import Log, at, replay_text, rules_of

from l0lab.catalogue.idioms import IN_ORDER_LISTS


def asking(waits, flags=("PROFILING_ENABLE",), released=False, then_idles=False):
    """The second command may have the driver event of the first, which is a fill."""
    log = Log()
    queue, memory = log.queue(*flags), log.usm()
    for round in range(2):
        idles = round and then_idles
        event = log.enqueue("EventsWait", queue) if idles else log.fill(queue, memory)
        if waits or not round:
            log.wait(event)
        if released:
            log.call(log.owned.pop()[0], hEvent=event)
        asked = {"propName": "UR_PROFILING_INFO_COMMAND_END", "pPropValue": at(12345)}
        log.call("EventGetProfilingInfo", hEvent=event, **asked)
        if not released:
            log.call(log.owned.pop()[0], hEvent=event)
        log.call("QueueFinish", hQueue=queue)
    return log.end()


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("flags", [("PROFILING_ENABLE",), ()])
@pytest.mark.parametrize("waits", [False, True])
def test_a_time_that_is_not_there_yet_is_no_difference(tmp_path, adapter, flags, waits):
    run = replay_text(tmp_path, asking(waits, flags), adapter=adapter, schedule="lazy")
    assert (run.verdict, rules_of(run), run.ur_calls["urEventGetProfilingInfo"]) == ("clean", [], 2)


@pytest.mark.parametrize("idles", [False, True])
def test_an_earlier_commands_time_is_found(tmp_path, idles):
    bug = {"defects": ["recycled-event-stale-profiling"], "env": IN_ORDER_LISTS.env}
    run = replay_text(tmp_path, asking(True, then_idles=idles), **bug)
    assert rules_of(run) == ["UR-QUERY-WRONG"] * idles


def test_a_released_event_is_found(tmp_path):
    run = replay_text(tmp_path, asking(True, released=True))
    assert {error.rule for error in run.errors} == {"UR-USE-AFTER-RELEASE"}
