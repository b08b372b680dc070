"""Habits from Python's own threads get a message that says what is wanted."""

import pytest

from l0sim import Machine


def test_seconds_are_not_taken_for_nanoseconds():
    host = Machine().host
    with pytest.raises(ValueError, match="counts whole nanoseconds"):
        host.sleep(0.001)
    host.sleep(1e6)
    assert host.now_ns == 1_000_000


def test_join_takes_one_thread():
    host = Machine().host
    thread = host.spawn(lambda: "done")
    with pytest.raises(TypeError, match="wants one thread"):
        host.join([thread])
    assert host.join(thread) == "done"
