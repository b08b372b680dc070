"""The costs that are least certain, and the values that they are tried at."""

from collections.abc import Mapping

from attrs import evolve, frozen

from l0lab.reports.text import EVENT_MAKERS
from l0sim import Profile

_SYNCHRONIZING = "lock_ns", "lock_handoff_ns", "atomic_ns"


@frozen
class Point:
    """One change of a profile's costs."""

    name: str
    functions: tuple[str, ...] = ()
    """The driver calls that it prices. With none, it prices locks and atomics."""
    factor: int = 1
    ns: int | None = None

    def apply(self, profile: Profile) -> Profile:
        costs = profile.costs
        if not self.functions:
            scaled = {name: getattr(costs, name) * self.factor for name in _SYNCHRONIZING}
            return evolve(profile, costs=evolve(costs, **scaled))
        changed = {
            function: self.ns or costs.of_call(function) * self.factor
            for function in self.functions
        }
        return evolve(profile, costs=evolve(costs, call_ns=costs.call_ns | changed))

    def affects(self, ze_calls: Mapping[str, int]) -> bool:
        """Whether a run that made these calls can come out differently here."""
        return not self.functions or any(ze_calls.get(function) for function in self.functions)


PROFILE = Point("profile")
SWEEP = (
    # The ends of the published means.
    Point("reset 0.14 us", ("zeEventHostReset",), ns=140),
    Point("reset 2.13 us", ("zeEventHostReset",), ns=2130),
    # The highest published mean.
    Point("pool 46.5 us", ("zeEventPoolCreate",), ns=46_530),
    # Neither has been measured alone, so these factors are assumed.
    Point("create x4", EVENT_MAKERS, factor=4),
    Point("lock x5", factor=5),
)
