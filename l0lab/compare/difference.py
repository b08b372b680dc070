"""The first place where two adapters' driver calls part."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import frozen

from l0lab.compare.calls import DriverCall, Trace, trace
from l0lab.results.run import FORMAT, Run
from l0lab.running.setup import Setup


@frozen
class Comparison:
    sides: tuple[Trace, Trace]

    @property
    def shared(self) -> int:
        """How many calls the two have in common before they part."""
        left, right = (side.calls for side in self.sides)
        pairs = enumerate(zip(left, right, strict=False))
        return next((n for n, (a, b) in pairs if a.text != b.text), min(len(left), len(right)))

    @property
    def same(self) -> bool:
        shared = self.shared
        return all(side.is_whole and len(side.calls) == shared for side in self.sides)

    def before(self, count: int) -> list[DriverCall]:
        return self.sides[0].calls[max(self.shared - count, 0) : self.shared]

    def after(self, side: Trace, count: int) -> list[DriverCall]:
        """Return the side's first call of its own, and up to `count` that follow."""
        return side.calls[self.shared :][: 1 + count]

    def as_data(self, context: int) -> dict[str, Any]:
        sides = [
            {
                "adapter": side.run.adapter,
                "calls": len(side.calls),
                "after": _as_data(self.after(side, context)),
                "run": side.run.as_data(),
            }
            for side in self.sides
        ]
        before = [] if self.same else _as_data(self.before(context))
        head = {"format": FORMAT, "same": self.same, "shared_calls": self.shared}
        return {**head, "before": before, "sides": sides}


def compare(run: Callable[[Setup], Run], left: Setup, right: Setup) -> Comparison:
    """Adapters spend different times, so without a schedule it is `eager`, where none matters."""
    default = Setup(schedule="eager")
    return Comparison((trace(run, default | left), trace(run, default | right)))


def _as_data(calls: Sequence[DriverCall]) -> list[dict[str, str]]:
    return [{"call": c.text, "under": c.under, "location": c.location} for c in calls]
