"""What makes a call quick changes nothing: frames that are recalled, and mailboxes."""

import re
from pathlib import Path

import pytest
from c_rig import built

from l0lab.native.execution import execute
from l0lab.running.setup import Setup
from l0sim.native.mailboxes import Mailbox


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("varies", [(), ("varying",)])
@pytest.mark.parametrize("way", ["one", "another"])
def test_a_fault_has_the_callers_of_its_own_call(execute, level, varies, way):
    lines = Path(__file__).with_name("callers.c").read_text().splitlines()
    wanted = next(number for number, line in enumerate(lines, 1) if f"/* {way} */" in line)
    run = execute(built("callers.c", level), str(int(way == "another")), *varies)
    assert run.rules == ["ZE-HANDLE-NULL"]
    assert re.findall(r" by_\w+ \(callers.c:(\d+)\)", run.err) == [str(wanted)]


@pytest.mark.parametrize("schedule", ["timed", "lazy", "random:1"])
@pytest.mark.parametrize("story", ["free", "touch"])
def test_a_report_is_the_same_when_every_call_takes_the_socket(monkeypatch, story, schedule):
    def report():
        run, status, *_ = execute(
            [str(built("stories.c")), story, "right"], Setup(schedule=schedule)
        )
        return run.as_data(), status

    with_mailboxes, answer = report(), Mailbox.answer
    monkeypatch.setattr(Mailbox, "answer", lambda box, result, _: answer(box, result, False))
    assert report() == with_mailboxes
