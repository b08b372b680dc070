"""Fitting costs to measured times, by Gauss-Newton steps on the simulator itself.

Costs and times are taken as logarithms, so costs stay positive and every row weighs the same.
Each cost is pulled towards its prior, and stays there if the rows say nothing about it.
"""

from collections.abc import Callable, Mapping, Sequence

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

    `advance` is called after each pass over the cases.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        profile: Profile,
        priors: Mapping[str, int],
        advance: Callable[[], None] = lambda: None,
    ) -> None:
        self._cases, self._profile, self._advance = cases, profile, advance
        self._priors = np.log([max(priors[name], 1) for name in UNKNOWNS])
        self._measured = np.log(np.array([case.measured_us for case in cases], float))
        self._short = [_shortened(case) for case in cases]
        self._stretch = np.log([_length(case) / _length(_shortened(case)) for case in cases])
        everything = np.ones(len(cases))
        self._slopes = self._slopes_at(self._priors, self._predict(self._priors))
        costs = self._descend(self._priors, everything, fresh_slopes=False)
        # A short run has more of its time in filling and draining, which the full one corrects.
        self._stretch += self._times(costs, cases) - self._predict(costs)
        self._costs = self._descend(costs, everything)
        self.values = _named(self._costs)

    @property
    def spreads(self) -> dict[str, float]:
        """The standard deviation of each cost's logarithm, as far as the model is right."""
        variances = np.diag(np.linalg.inv(self._curvature(np.ones(len(self._cases)))))
        return dict(zip(UNKNOWNS, np.sqrt(variances).tolist(), strict=True))

    @property
    def informed(self) -> set[str]:
        """The costs that the rows bear on."""
        shares = 1 / np.sqrt(np.diag(self._curvature(np.ones(len(self._cases))))) / _SPREADS
        return {name for name, share in zip(UNKNOWNS, shares, strict=True) if share <= _INFORMED}

    def without(self, row: int) -> Outcome:
        """Fit again without one row, and predict it. The steps reuse the full fit's slopes."""
        weights = np.ones(len(self._cases))
        weights[row] = 0
        costs = self._descend(self._costs, weights, fresh_slopes=False)
        time = self._times(costs, [self._short[row]])[0] + self._stretch[row]
        return Outcome(self._cases[row], float(np.exp(time)))

    def _descend(self, costs: Vector, weights: Vector, fresh_slopes: bool = True) -> Vector:
        times = self._predict(costs)
        loss = self._loss(costs, times, weights)
        renew = False
        for _ in range(_MAX_ROUNDS):
            if renew:
                self._slopes = self._slopes_at(costs, times)
            pull = self._slopes.T @ (weights * (self._measured - times)) / _NOISE**2
            pull += (self._priors - costs) / _SPREADS**2
            step = np.linalg.solve(self._curvature(weights), pull)
            step /= max(1, np.abs(step).max() / _LONGEST_STEP)
            before = loss
            # The slopes change wherever another resource becomes the bottleneck.
            for trial in (costs + step, costs + step / 2, costs + step / 4):
                trial_times = self._predict(trial)
                if (trial_loss := self._loss(trial, trial_times, weights)) < loss:
                    costs, times, loss = trial, trial_times, trial_loss
                    break
            stalled = loss >= before * (1 - _WORTH_A_ROUND)
            if stalled and (renew or not fresh_slopes):
                break
            # Slopes take a pass for each cost, so old ones serve for as long as they lead down.
            renew = stalled
        return costs

    def _loss(self, costs: Vector, times: Vector, weights: Vector) -> float:
        misses = weights @ ((times - self._measured) / _NOISE) ** 2
        return float(misses + np.sum(((costs - self._priors) / _SPREADS) ** 2))

    def _curvature(self, weights: Vector) -> Vector:
        curvature: Vector = np.diag(_SPREADS**-2)
        curvature += self._slopes.T @ (weights[:, None] * self._slopes) / _NOISE**2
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
        profile = with_values(self._profile, _named(costs))
        # A gap between kernels may be shorter than a tick of the device's timer.
        return np.log([max(simulate(case, profile).simulated_us, 1e-3) for case in cases])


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
