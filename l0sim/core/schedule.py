"""Schedules: how the freedoms of the device and the host threads are resolved."""

import random
import re

from l0sim.core.errors import InputError

_STALLS_NS = (0, 0, 0, 0, 100, 1_000, 10_000, 1_000_000)


class Schedule:
    """The `timed` schedule, which follows the cost model. The others override its answers."""

    uses_engines = True
    """Whether a command waits for its engine and pays the launch latency."""

    def start_delay_ns(self) -> int:
        """Return how long a ready command is passed over."""
        return 0

    def run_ns(self, cost_ns: int) -> int | None:
        """Return how long a command runs, or None to end it only when the host needs it."""
        return cost_ns

    def thread_stall_ns(self) -> int:
        """Return how long the running thread lets the others overtake it."""
        return 0


class _Eager(Schedule):
    uses_engines = False

    def run_ns(self, cost_ns: int) -> int | None:
        return 0


class _Lazy(Schedule):
    uses_engines = False

    def run_ns(self, cost_ns: int) -> int | None:
        return None


class _Random(Schedule):
    uses_engines = False

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random  # The one method whose sequence Python promises.
        self.choices = bytearray()

    def _choose(self, options: int) -> int:
        """Every freedom goes through here and is recorded. Zero is the ordinary choice."""
        choice = int(self._random() * options)
        self.choices.append(choice)
        return choice

    def start_delay_ns(self) -> int:
        return _STALLS_NS[self._choose(len(_STALLS_NS))]

    def run_ns(self, cost_ns: int) -> int | None:
        return (cost_ns, 0, 10 * cost_ns, 100 * cost_ns, None)[self._choose(5)]

    thread_stall_ns = start_delay_ns


_NAMED = {"timed": Schedule, "eager": _Eager, "lazy": _Lazy}


def parse_schedule(name: str) -> Schedule:
    """Return a fresh schedule for `timed`, `eager`, `lazy` or `random:SEED`."""
    if name in _NAMED:
        return _NAMED[name]()
    if seeded := re.fullmatch(r"random:([0-9]{1,40})", name):
        return _Random(int(seeded[1]))
    raise InputError.unknown("schedule", name, [*_NAMED, "random:SEED (a whole number)"])
