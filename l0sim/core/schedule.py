"""Schedules: how the freedoms of the device and the host threads are resolved."""

import random
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from l0sim.core.choices import (
    DEFER,
    LONGEST,
    OPTIONS,
    STALLS_NS,
    Choice,
    Freedom,
    pack_choice,
    parse_token,
)
from l0sim.core.errors import InputError

_PCT_DEPTH = 3
_MEAN_TURNS = ((2, 2), (4, 4), (8, 8), (32, 32), (2, 32), (2, 1000), (2, 1000))
"""How long a thread keeps its turn, and when midway. Faults need a fine weave, or a long lead."""


class SomeThread(Protocol):
    @property
    def needs_waking(self) -> bool: ...


class Schedule:
    """The `timed` schedule, which follows the cost model. The others override its answers."""

    follows_costs = True
    """Whether a command waits for its engine, pays the launch latency and takes its cost."""
    orders_threads = False
    """Whether it chooses among a native program's threads, which else go in real time."""
    choices: bytes | bytearray = b""
    """Each freedom met so far and the choice made, as `pack_choice` gives them."""

    def start_delay_ns(self) -> int:
        """Return how long a ready command is passed over."""
        return 0

    def run_ns(self, cost_ns: int, stream: object = None) -> int | None:
        """Return how long a command runs, or None to end it only when the host needs it."""
        return cost_ns

    def thread_stall_ns(self, current: SomeThread, threads: Sequence[SomeThread]) -> int:
        """Return how long the running thread lets the others overtake it."""
        return 0

    def next_thread(self, threads: Sequence[object], is_midway: bool) -> int:
        """Return which of a native program's threads goes on. There are two or more.

        With `is_midway`, the first is between two waits, where a switch less often matters.
        """
        return 0

    def leave_turns_to_chance(self) -> None:
        """Record that the order of threads was a freedom too, so this name is no sure token."""
        self.choices = bytes([pack_choice(Freedom.ORDER, 0)])


class _Eager(Schedule):
    follows_costs = False

    def run_ns(self, cost_ns: int, stream: object = None) -> int | None:
        return 0


class _Lazy(Schedule):
    follows_costs = False

    def run_ns(self, cost_ns: int, stream: object = None) -> int | None:
        return None


class ChosenSchedule(Schedule):
    """Every freedom goes through `choose`, and is recorded. Zero is the ordinary choice."""

    follows_costs = False
    orders_threads = True
    choices: bytearray

    def __init__(self) -> None:
        self.choices = bytearray()
        self.on_choice: Callable[[Freedom, object, Sequence[object], bool, int], None] | None = None
        """Hears of each freedom, its actor, the threads, whether it is midway, and the choice."""

    def choose(self, freedom: Freedom, actor: object, threads: Sequence[SomeThread]) -> int:
        raise NotImplementedError

    def choose_thread(self, threads: Sequence[object], is_midway: bool) -> int:
        raise NotImplementedError

    def next_thread(self, threads: Sequence[object], is_midway: bool) -> int:
        choice = self.choose_thread(threads, is_midway)
        self.choices.append(pack_choice(Freedom.ORDER, choice, len(threads)))
        if self.on_choice:
            self.on_choice(Freedom.ORDER, None, threads, is_midway, choice)
        return choice

    def start_delay_ns(self) -> int:
        return STALLS_NS[self.decide(Freedom.DELAY, None, ())]

    def run_ns(self, cost_ns: int, stream: object = None) -> int | None:
        return (cost_ns, 0, 10 * cost_ns, 100 * cost_ns, None)[self.decide(Freedom.RUN, stream, ())]

    def thread_stall_ns(self, current: SomeThread, threads: Sequence[SomeThread]) -> int:
        return STALLS_NS[self.decide(Freedom.STALL, current, threads)]

    def decide(self, freedom: Freedom, actor: object, threads: Sequence[SomeThread]) -> int:
        choice = self.choose(freedom, actor, threads)
        self.choices.append(freedom << 4 | choice)  # `pack_choice`, inlined for speed.
        if self.on_choice:
            self.on_choice(freedom, actor, threads, False, choice)
        return choice


class _Random(ChosenSchedule):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self._random = random.Random(seed).random  # The one method whose sequence Python promises.
        self._mean_turns: tuple[int, ...] = ()

    def choose(self, freedom: Freedom, actor: object, threads: Sequence[SomeThread]) -> int:
        if freedom is Freedom.RUN:
            return int(self._random() * OPTIONS[freedom])
        # Half of all delays and stalls are none.
        return max(0, int(self._random() * 2 * LONGEST) - LONGEST + 1)

    def choose_thread(self, threads: Sequence[object], is_midway: bool) -> int:
        self._mean_turns = self._mean_turns or _MEAN_TURNS[int(self._random() * len(_MEAN_TURNS))]
        if self._random() * self._mean_turns[is_midway] >= 1:
            return 0
        return 1 + int(self._random() * (len(threads) - 1))


class _Priorities(_Random):
    """Probabilistic concurrency testing (Burckhardt and others, 2010), on a clock.

    Each thread and each stream has a random priority. A thread gives way while a higher one can
    run, and a stream in the lower half runs only when it is needed. At a few random steps
    the one that acts drops below all others.
    """

    def __init__(self, seed: int, steps: int) -> None:
        super().__init__(seed)
        self._priorities: dict[object, float] = {}
        self._drops = {int(self._random() * steps) for _ in range(_PCT_DEPTH - 1)}
        self._ordered_at = -1

    def choose(self, freedom: Freedom, actor: object, threads: Sequence[SomeThread]) -> int:
        if len(self.choices) in self._drops:
            if freedom is Freedom.DELAY:
                self._drops.add(len(self.choices) + 1)
            else:
                self._priorities[actor] = -len(self.choices)
        if freedom is Freedom.DELAY:
            return 0
        own = self._priority(actor)
        if freedom is Freedom.RUN:
            return 1 if own > 0.5 else DEFER
        ahead = (t for t in threads if not t.needs_waking and self._priority(t) > own)
        return LONGEST if any(ahead) else 0

    def choose_thread(self, threads: Sequence[object], is_midway: bool) -> int:
        # The steps between two of these are those of one thread, which drops at its next.
        before, self._ordered_at = self._ordered_at, len(self.choices)
        if any(before < drop <= self._ordered_at for drop in self._drops):
            self._priorities[max(threads, key=self._priority)] = -len(self.choices)
        return threads.index(max(threads, key=self._priority))

    def _priority(self, actor: object) -> float:
        if actor not in self._priorities:
            self._priorities[actor] = self._random()
        return self._priorities[actor]


class _Replayed(ChosenSchedule):
    def __init__(self, choices: Iterable[Choice]) -> None:
        super().__init__()
        self._values = {(freedom, turn): value for freedom, turn, value in choices}
        self._turns = [0] * len(Freedom)

    def choose(self, freedom: Freedom, actor: object, threads: Sequence[SomeThread]) -> int:
        self._turns[freedom] += 1
        return self._values.get((freedom, self._turns[freedom] - 1), 0)

    def choose_thread(self, threads: Sequence[object], is_midway: bool) -> int:
        return min(self.choose(Freedom.ORDER, None, ()), len(threads) - 1)


_NAMED = {"timed": Schedule, "eager": _Eager, "lazy": _Lazy}


def parse_schedule(name: str) -> Schedule:
    """Return a fresh schedule for a name, `random:SEED`, `pct:SEED[:STEPS]` or a replay token."""
    if name in _NAMED:
        return _NAMED[name]()
    if seeded := re.fullmatch(r"random:([0-9]{1,40})", name):
        return _Random(int(seeded[1]))
    if seeded := re.fullmatch(r"pct:([0-9]{1,40})(?::([0-9]{1,9}))?", name):
        return _Priorities(int(seeded[1]), int(seeded[2] or 200))
    if re.match(r"t[0-9]+:", name):
        return _Replayed(parse_token(name))
    valid = [*_NAMED, "random:SEED (a whole number)", "pct:SEED", "a token from `l0sim explore`"]
    raise InputError.unknown("schedule", name, valid)
