"""Cost-sensitive candidates: each group's errors get their own costs, which move towards closing the gap.

The most accurate classifier under a bound on a gap is the cheapest under some such costs (Agarwal and
others, 2018). Their differences between groups are the bound's Lagrange multipliers. Dual ascent finds them,
and every step on the way is itself a candidate, for the gap that it reaches.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evenhand.stats.arrays import Floats, divide
from evenhand.stats.metrics import CELLS, COLUMN, DENOMINATORS, GAPS, IMPACT_RATIO, NUMERATORS
from evenhand.stats.person import weights_of
from evenhand.tools.alternatives.candidates import Candidate
from evenhand.tools.alternatives.model import AlternativeModel
from evenhand.tools.alternatives.trials import Trial, Trials

STEPS = 8
"""Each aims to close a seventh of the baseline's gap, so one is left to make up for any that fell short."""
_MOST_GROWTH = 2
_ERRORS = [CELLS.index("fp"), CELLS.index("fn")]


def cost_sensitive(
    trials: Trials, estimator: Any, baseline: Trial
) -> Iterator[tuple[Trial, AlternativeModel | None]]:
    """Try each step in turn, until no gap is left on the calibration rows or a fit fails."""
    columns = [COLUMN[rate] for rate in GAPS.get(trials.goal.constraint, IMPACT_RATIO).rates]
    hit, among = NUMERATORS[:, columns], DENOMINATORS[:, columns]
    mass = baseline.cells @ among * trials.compared[:, None]

    def shortfall_of(trial: Trial) -> Floats:
        """Give how far each group's rates are below those of all, shaped (groups, rates)."""
        hits = trial.cells @ hit * trials.compared[:, None]
        return np.nan_to_num(divide(hits.sum(axis=0), mass.sum(axis=0)) - divide(hits, mass))

    def inner_product(first: Floats, second: Floats) -> float:
        return float((mass * first * second).sum())

    if not (shortfall := shortfall_of(baseline)).any():
        return
    stride = np.sqrt(inner_product(shortfall, shortfall)) / (STEPS - 1)
    chance, multipliers = _positive_at_the_cut(trials, baseline.share), np.zeros(shortfall.shape)
    # A guess at how far a multiplier must move to move a rate by 1. Each step corrects it.
    step_size = 2 * chance * (1 - chance) / (baseline.share * (1 - baseline.share))
    for step in range(1, STEPS + 1):
        aim = shortfall * stride / max(np.sqrt(inner_product(shortfall, shortfall)), stride)
        multipliers += step_size * aim
        # A rate's multiplier acts on the errors that can befall those whom the rate is taken among.
        shift = np.vstack([multipliers @ among[_ERRORS].T, np.zeros(2)])
        costs = trials.training.costs([chance, 1 - chance] + shift * [-1, 1])
        candidate = Candidate(f"cost-sensitive {step}", "cost_sensitive", estimator, costs=costs)
        trial, model = trials.attempt(candidate, baseline.share)
        yield trial, model
        if model is None or not (left := shortfall_of(trial)).any():
            return
        reached = inner_product(shortfall - left, aim) / inner_product(aim, aim)
        step_size, shortfall = step_size / np.clip(reached, 1 / _MOST_GROWTH, _MOST_GROWTH), left


def _positive_at_the_cut(trials: Trials, share: float) -> float:
    """Estimate the chance of a positive label at the baseline's threshold, whatever its scores' scale."""
    counts = trials.calibration.counts
    assert trials.baseline is not None
    assert counts.label is not None
    mass = weights_of(counts)[0]
    position = np.unique(-trials.baseline, return_inverse=True)[1]
    tied = np.bincount(position, mass) / mass.sum()
    reach, end = min(share, 1 - share) / 4, np.cumsum(tied)
    near = ((end > share - reach) & (end - tied < share + reach))[position]
    rows, rate = np.count_nonzero(near), np.average(counts.label[near], weights=mass[near])
    return float((rows * rate + 1) / (rows + 2))  # never 0 or 1, at which one label would weigh nothing
