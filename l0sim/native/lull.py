"""Whether threads of another process have all blocked, as `/proc` shows it.

A thread is given so much of its own processor time, and not of the clock's, so that a crowded
machine changes how long this takes but not how it ends.
"""

import os
import time
from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import NamedTuple

from attrs import define

_SLEEPS = (b"35", b"230")  # nanosleep, clock_nanosleep
_SELECTS = (b"23", b"270")  # With no descriptor, these are sleeps too.
_CALL_S = 50e-6
"""What a call is charged, as a thread that polls leaves most of the work to l0sim."""
_LEAST_S = 0.002
"""The kernel counts the time of a running thread only at its ticks."""
_CUT = 4
_REGAINED = 0.02
"""With `_CUT`, this keeps the time that is waited in vain to a small share of a long run."""
_STARVED = 0.02
"""The share of real time that is charged in any case, so that every wait ends."""
_MOST_BETWEEN_LOOKS_S = 0.05


class Who(NamedTuple):
    pid: int
    thread_id: int


def threads_of(pid: int) -> list[Who]:
    try:
        return [Who(pid, int(name)) for name in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []


class _State(Enum):
    RUNNING = auto()
    SLEEPING = auto()
    """It will go on by itself."""
    BLOCKED = auto()


@define
class _Meter:
    allowance_s: float
    restarted_at: float
    spent_s: float = 0
    is_overdue: bool = False
    looked_at: float | None = None
    state: _State = _State.RUNNING
    counters: bytes = b""
    """These change whenever it runs, and start with its processor time."""


class Lull:
    """A thread that uses up its allowance is not waited for, and gets less the next time."""

    def __init__(
        self, running_s: float, sleeping_s: float, on_overdue: Callable[[], None] = lambda: None
    ) -> None:
        """Those are the allowance. With no `sleeping_s`, a thread that sleeps counts as blocked."""
        self._running_s = running_s
        self._cost_of_sleep = running_s / sleeping_s if sleeping_s else 0
        self._on_overdue = on_overdue
        self._meters: dict[Who, _Meter] = {}
        self._charged: set[Who] = set()

    def has_come(self, threads: Callable[[], Collection[Who]]) -> bool:
        """Whether there was a moment just now at which each was blocked, or overdue."""
        # One may wake another that was looked at before it, so only a look that finds no change
        # since the last one counts.
        for _ in range(2):
            looks = [self._look(who) for who in threads()]
            if any(is_busy for is_busy, _ in looks):
                return False
            if not any(has_run for _, has_run in looks):
                return True
        return False

    def is_overdue(self, who: Who) -> bool:
        return who in self._meters and self._meters[who].is_overdue

    def charge_a_call(self, who: Who) -> None:
        self._charge(who, self._meter_of(who), _CALL_S)

    def restart(self, who: Who) -> None:
        if who in self._charged:
            self._charged.remove(who)
            meter, now = self._meters[who], time.monotonic()
            regained_s = _REGAINED * (now - meter.restarted_at)
            meter.allowance_s = min(meter.allowance_s + regained_s, self._running_s)
            meter.spent_s, meter.is_overdue = 0, False
            meter.restarted_at, meter.looked_at = now, None

    def restart_all(self, only_the_blocked: bool = False) -> None:
        for who in list(self._charged):
            if not only_the_blocked or self._meters[who].state is _State.BLOCKED:
                self.restart(who)

    def _meter_of(self, who: Who) -> _Meter:
        if who not in self._meters:
            self._meters[who] = _Meter(self._running_s, time.monotonic())
        return self._meters[who]

    def _look(self, who: Who) -> tuple[bool, bool]:
        """Return whether it must be waited for, and whether it may have woken another."""
        meter, now = self._meter_of(who), time.monotonic()
        letter = _read(who, "stat").rpartition(b")")[2][1:2]
        counters = _read(who, "schedstat")
        has_run = counters != meter.counters or meter.state is _State.RUNNING
        if letter in (b"R", b"D"):
            meter.state = _State.RUNNING
        elif has_run or not counters:
            meter.state = self._state_in_kernel(who) if letter == b"S" else _State.BLOCKED
        is_busy = meter.state is not _State.BLOCKED
        if has_run or is_busy:
            self._charge(who, meter, self._cost_since_last_look(meter, counters, now))
            meter.looked_at = now
        meter.counters = counters
        return is_busy and not meter.is_overdue, has_run and not meter.is_overdue

    def _state_in_kernel(self, who: Who) -> _State:
        call, first, *_ = *_read(who, "syscall").split(), b"", b""
        if call == b"running":
            return _State.RUNNING
        sleeps = call in _SLEEPS or (call in _SELECTS and first == b"0x0")
        return _State.SLEEPING if sleeps and self._cost_of_sleep else _State.BLOCKED

    def _cost_since_last_look(self, meter: _Meter, counters: bytes, now: float) -> float:
        if meter.looked_at is None:
            return 0
        real_s = min(now - meter.looked_at, _MOST_BETWEEN_LOOKS_S)
        if not (ran_ns := _processor_ns(counters)):  # Not every kernel keeps count.
            return real_s * (meter.state is not _State.BLOCKED)
        share = self._cost_of_sleep if meter.state is _State.SLEEPING else _STARVED
        return max(ran_ns - _processor_ns(meter.counters), 0) / 1e9 + share * real_s

    def _charge(self, who: Who, meter: _Meter, cost_s: float) -> None:
        self._charged.add(who)
        meter.spent_s += cost_s
        if meter.is_overdue:
            return
        if meter.spent_s > meter.allowance_s:
            meter.allowance_s /= _CUT
        elif meter.allowance_s >= _LEAST_S or meter.state is _State.BLOCKED:
            return
        meter.is_overdue = True
        self._on_overdue()


def _processor_ns(counters: bytes) -> int:
    return int(counters.partition(b" ")[0] or 0)


def _read(who: Who, name: str) -> bytes:
    """This is on the path of many calls, and a file object would take three times as long."""
    try:
        file = os.open(f"/proc/{who.pid}/task/{who.thread_id}/{name}", os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(file, 1024)
    except OSError:
        return b""
    finally:
        os.close(file)
