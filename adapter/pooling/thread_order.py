"""Happens-before between host threads, by vector clocks over locks, atomics, spawns and joins."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from attrs import define, field

from l0sim import Machine, Thread


class Moment(NamedTuple):
    thread: Thread
    tick: int


@define
class _Clock:
    tick: int = 1
    seen: Mapping[Thread, int] = field(factory=dict)
    """The last tick that it knows of each other thread. It is replaced, and never changed."""


class ThreadOrder:
    def __init__(self, machine: Machine) -> None:
        self._scheduler = machine.scheduler
        self._clocks: defaultdict[Thread, _Clock] = defaultdict(_Clock)
        self._published: WeakKeyDictionary[object, tuple[Moment, Mapping[Thread, int]]]
        self._published = WeakKeyDictionary()
        self._marks: Counter[Thread] = Counter()
        machine.hooks.published.append(self._publish)
        machine.hooks.observed.append(self._observe)

    def mark(self) -> Moment:
        """Return the present of the running thread, which can be asked about until `forget`."""
        thread = self._scheduler.current
        self._marks[thread] += 1
        return Moment(thread, self._clocks[thread].tick)

    def forget(self, moment: Moment) -> None:
        self._marks[moment.thread] -= 1

    def follows(self, moment: Moment) -> bool:
        """Whether the running thread is ordered after `moment`."""
        thread = self._scheduler.current
        seen = self._clocks[thread].seen
        return moment.thread is thread or seen.get(moment.thread, 0) >= moment.tick

    def _publish(self, through: object) -> None:
        if not self._scheduler.spawned:
            return
        thread = self._scheduler.current
        clock = self._clocks[thread]
        self._published[through] = Moment(thread, clock.tick), clock.seen
        clock.tick += 1

    def _observe(self, through: object) -> None:
        published = self._published.get(through) if self._scheduler.spawned else None
        if published is None or self.follows(published[0]):
            return
        (publisher, tick), theirs = published
        clock = self._clocks[self._scheduler.current]
        seen = {**clock.seen, publisher: tick}
        for thread, known in theirs.items():
            if known > seen.get(thread, 0):
                seen[thread] = known
        # Or else a program with a thread for each request would take quadratic time.
        clock.seen = {t: n for t, n in seen.items() if not t.finished or self._marks[t]}
