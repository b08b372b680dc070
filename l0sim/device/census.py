"""How much was alive over the time of a run, in space that does not grow with its length."""

from array import array
from collections import defaultdict
from typing import Literal, NamedTuple

from attrs import define, field

from l0sim.core.calls import Call
from l0sim.core.places import Where
from l0sim.core.scheduler import Scheduler

MAX_SAMPLES = 64


class Measure(NamedTuple):
    holder: Literal["program", "driver"]
    """The program's are what it has from a layer above the driver."""
    kind: str
    unit: Literal["objects", "bytes"] = "objects"


Maker = tuple[str, Where]
"""A function, and where it was called."""


@define
class Gauge:
    """One measure over time. When the samples run out, each two become one of twice the step."""

    level: int = 0
    peak: int = 0
    peak_at_ns: int = 0
    step_ns: int = 1
    highs: "array[int]" = field(factory=lambda: array("q", [0]))
    """The highest level in each step, from time zero."""
    by_maker: dict[Maker, int] = field(factory=dict)
    at_the_peak: dict[Maker, int] = field(factory=dict)
    """What a maker had then, if that has changed since. A copy at each new peak is quadratic."""

    def reach(self, now_ns: int) -> None:
        """Make the last sample that of `now_ns`."""
        highs = self.highs
        while now_ns >= self.step_ns * MAX_SAMPLES:
            highs.extend([self.level] * (len(highs) % 2))
            highs[:] = array("q", map(max, highs[::2], highs[1::2]))
            self.step_ns *= 2
        highs.extend([self.level] * (now_ns // self.step_ns + 1 - len(highs)))

    @property
    def makers_of_the_peak(self) -> dict[Maker, int]:
        return {maker: had for maker, had in (self.by_maker | self.at_the_peak).items() if had}


class Census:
    BATCH = 16
    """How many changes may wait for `catch_up`."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.clock = scheduler
        self.changes: list[tuple[int, Measure, int, Call]] = []
        """Those not yet counted. The way of a command appends here itself, as `note` does."""
        self._gauges: defaultdict[Measure, Gauge] = defaultdict(Gauge)

    def note(self, measure: Measure, amount: int, origin: Call) -> None:
        """Note that what `origin` made has come to life or, if `amount` is negative, has ended."""
        self.changes.append((self.clock.now_ns, measure, amount, origin))
        if len(self.changes) > self.BATCH:
            self.catch_up()

    def catch_up(self) -> None:
        gauges = self._gauges
        for at_ns, measure, amount, origin in self.changes:
            gauge, maker = gauges[measure], (origin.function, origin.where)
            highs, sample = gauge.highs, at_ns // gauge.step_ns
            # The common case of `reach` is inlined.
            if sample == len(highs) < MAX_SAMPLES:
                highs.append(gauge.level)
            elif sample >= len(highs):
                gauge.reach(at_ns)
            by_maker, at_the_peak = gauge.by_maker, gauge.at_the_peak
            had = by_maker.pop(maker, 0)
            if has := had + amount:
                by_maker[maker] = has
            # In a log each call is a new maker, so one that is back where it was must go.
            if at_the_peak.setdefault(maker, had) == has:
                del at_the_peak[maker]
            level = gauge.level = gauge.level + amount
            if level > highs[-1]:
                highs[-1] = level
                if level > gauge.peak:
                    gauge.peak, gauge.peak_at_ns = level, at_ns
                    at_the_peak.clear()
        self.changes.clear()

    def gauges(self) -> dict[Measure, Gauge]:
        """Return each measure that was ever above zero, as of now."""
        self.catch_up()
        for gauge in self._gauges.values():
            gauge.reach(self.clock.now_ns)
        return {measure: gauge for measure, gauge in self._gauges.items() if gauge.peak}
