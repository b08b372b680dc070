"""The short cuts on the hot path give what the long way gives."""

import random
from functools import partial

import pytest
from log_rig import Log

from l0lab.replay.handlers.table import HANDLERS
from l0lab.replay.scanner import Scanner
from l0sim import Location, Machine


@pytest.mark.parametrize("seed", range(20))
def test_callbacks_run_on_time_and_in_order_whether_one_is_set_or_many(seed):
    machine, choose = Machine(), random.Random(seed)
    scheduler, lock = machine.scheduler, machine.host.lock()
    expected, ran = [], []

    def set_one():
        due = scheduler.now_ns + choose.choice((0, 10, 10, 50, 200)), len(expected)
        expected.append(due)
        scheduler.at(due[0], partial(run, due[1]))

    def run(number):
        ran.append((scheduler.now_ns, number))
        if choose.random() < 0.3:
            set_one()

    for _ in range(100):
        for _ in range(choose.choice((0, 0, 1, 1, 3))):
            set_one()
        if choose.random() < 0.5:
            scheduler.spend(choose.choice((0, 10, 40)))
        else:
            with lock:
                pass
        assert ran == sorted(due for due in expected if due[0] <= scheduler.now_ns)
    assert len(ran) > 50


def test_a_plain_line_of_a_log_reads_as_one_with_a_prefix_does():
    def calls(prefix):
        scanner = Scanner(HANDLERS)
        found = [
            (call.function, call.arguments, call.result, call.location)
            for number, line in enumerate(lines)
            for call in scanner.scan(prefix + line, Location("app.log", number))
        ]
        return found, scanner.open, scanner.overlapped

    log = Log()
    log.wait(log.fill(log.queue(), log.usm()))
    log.begin("QueueFinish")
    lines = log.end().splitlines(keepends=True)
    assert calls("") == calls("[ci] ")
    assert len(calls("")[0]) == len(lines) // 2
