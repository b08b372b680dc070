"""Fitting costs to measured times, by Gauss-Newton steps on the simulator itself.

Costs and times are taken as logarithms, so costs stay positive and every row weighs the same.
Each cost is pulled towards its prior, and stays there if the rows say nothing about it.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from l0lab.bench.hardware.cases import Case
from l0lab.bench.hardware.simulation import Outcome, simulate
from l0lab.bench.hardware.unknowns import UNKNOWNS, with_values
from l0sim import Profile

Vector = NDArray[np.float64]

_NOISE = 0.03  # The nightly spread of the published times.
_NUDGE = 1.1
_LONGEST_STEP = 1.0
_MAX_ROUNDS = 20
_WORTH_A_ROUND = 0.02
_SHORT_REPETITIONS, _SHORT_PER_THREAD = 24, 4
_SPREADS = np.array([unknown.spread for unknown in UNKNOWNS.values()])
_INFORMED = 0.7
"""A cost counts as fitted if the rows narrow its spread to this share, given the other costs."""


class Fit:
    """The costs that best explain `cases`, which all have a measured time.

    `advance` is called after each pass over the cases. Fits of one profile may share `known`,
    which saves repeating a simulation and holds nothing that was measured.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        profile: Profile,
        priors: Mapping[str, int],
        advance: Callable[[], None] = lambda: None,
        known: dict[Hashable, float] | None = None,
    ) -> None:
        self._cases, self._profile, self._advance = cases, profile, advance
        self._known = {} if known is None else known
        self._priors = np.log([max(priors[name], 1) for name in UNKNOWNS])
        self._measured = np.log(np.array([case.measured_us for case in cases], float))
        self._short = [_shortened(case) for case in cases]
        self._stretch = np.log([_length(case) / _length(_shortened(case)) for case in cases])
        self._slopes = self._slopes_at(self._priors, self._predict(self._priors))
        costs = self._descend(self._priors, fresh_slopes=False)
        # A short run has more of its time in filling and draining, which the full one corrects.
        self._stretch += self._times(costs, cases) - self._predict(costs)
        self.values = _named(self._descend(costs))

    @property
    def spreads(self) -> dict[str, float]:
        """The standard deviation of each cost's logarithm, as far as the model is right.

        It is wide where the rows fix only a sum, such as a call and the latency after it.
        """
        variances = np.diag(np.linalg.inv(self._curvature()))
        return dict(zip(UNKNOWNS, np.sqrt(variances).tolist(), strict=True))

    @property
    def informed(self) -> set[str]:
        """The costs that the rows bear on."""
        shares = 1 / np.sqrt(np.diag(self._curvature())) / _SPREADS
        return {name for name, share in zip(UNKNOWNS, shares, strict=True) if share <= _INFORMED}

    def _descend(self, costs: Vector, fresh_slopes: bool = True) -> Vector:
        times = self._predict(costs)
        loss = self._loss(costs, times)
        renew = False
        for _ in range(_MAX_ROUNDS):
            if renew:
                self._slopes = self._slopes_at(costs, times)
            pull = self._slopes.T @ (self._measured - times) / _NOISE**2
            pull += (self._priors - costs) / _SPREADS**2
            step = np.linalg.solve(self._curvature(), pull)
            step /= max(1, np.abs(step).max() / _LONGEST_STEP)
            before = loss
            # The slopes change wherever another resource becomes the bottleneck.
            for trial in (costs + step, costs + step / 2, costs + step / 4):
                trial_times = self._predict(trial)
                if (trial_loss := self._loss(trial, trial_times)) < loss:
                    costs, times, loss = trial, trial_times, trial_loss
                    break
            stalled = loss >= before * (1 - _WORTH_A_ROUND)
            if stalled and (renew or not fresh_slopes):
                break
            # Slopes take a pass for each cost, so old ones serve for as long as they lead down.
            renew = stalled
        return costs

    def _loss(self, costs: Vector, times: Vector) -> float:
        misses = np.sum(((times - self._measured) / _NOISE) ** 2)
        return float(misses + np.sum(((costs - self._priors) / _SPREADS) ** 2))

    def _curvature(self) -> Vector:
        curvature: Vector = np.diag(_SPREADS**-2)
        curvature += self._slopes.T @ self._slopes / _NOISE**2
        return curvature

    def _slopes_at(self, costs: Vector, times: Vector) -> Vector:
        columns = []
        for index, value in enumerate(_named(costs).values()):
            nudged = costs.copy()
            nudged[index] = np.log(max(round(value * _NUDGE), value + 1))
            columns.append((self._predict(nudged) - times) / (nudged[index] - np.log(value)))
        return np.column_stack(columns)

    def _predict(self, costs: Vector) -> Vector:
        times: Vector = self._times(costs, self._short) + self._stretch
        self._advance()
        return times

    def _times(self, costs: Vector, cases: Sequence[Case]) -> Vector:
        values = _named(costs)
        profile, point = with_values(self._profile, values), tuple(values.values())
        times = []
        for case in cases:
            key = point, case.benchmark, case.adapter, *case.values.values(), *case.env.items()
            if key not in self._known:
                self._known[key] = simulate(case, profile, checks=False).simulated_us
            # A gap between kernels may be shorter than a tick of the device's timer.
            times.append(max(self._known[key], 1e-3))
        return np.log(times)


def leave_one_out(
    cases: Sequence[Case], profile: Profile, priors: Mapping[str, int]
) -> Iterator[Outcome]:
    """Predict each case by a fit that starts from the priors and is given only the others."""
    known: dict[Hashable, float] = {}
    for row, case in enumerate(cases):
        fit = Fit([*cases[:row], *cases[row + 1 :]], profile, priors, known=known)
        yield simulate(case, with_values(profile, fit.values))


def _named(costs: Vector) -> dict[str, int]:
    return {name: max(round(cost), 1) for name, cost in zip(UNKNOWNS, np.exp(costs), strict=True)}


def _length(case: Case) -> int:
    return case.values.get("NumOpsPerThread", 1)


def _shortened(case: Case) -> Case:
    """Return a case with few repetitions, as a fit runs it hundreds of times."""
    most = max(_SHORT_REPETITIONS // case.values.get("NumThreads", 1), _SHORT_PER_THREAD)
    if _length(case) <= most:
        return case
    return evolve(case, values={**case.values, "NumOpsPerThread": most})
