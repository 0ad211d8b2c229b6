"""Cost-sensitive candidates: each group's errors get their own costs, which move until the gap closes.

The most accurate classifier under a bound on a gap is the cheapest under some such costs (Agarwal and
others, 2018). Their differences between groups are the bound's Lagrange multipliers. Dual ascent finds them,
and every step on the way is itself a candidate, for the gap that it reaches.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evenhand.stats.arrays import Floats, divide
from evenhand.stats.metrics import COLUMN, DENOMINATORS, GAPS, IMPACT_RATIO, NUMERATORS
from evenhand.stats.person import weights_of
from evenhand.tools.alternatives.candidates import Candidate, Costs
from evenhand.tools.alternatives.model import AlternativeModel
from evenhand.tools.alternatives.trials import Trial, Trials

STEPS = 8
"""Each aims to close a seventh of the baseline's gap, so one is left to make up for any that fell short."""
_MOST_GROWTH = 2


def cost_sensitive(
    trials: Trials, estimator: Any, baseline: Trial
) -> Iterator[tuple[Trial, AlternativeModel | None]]:
    """Try each step in turn, until no gap is left on the calibration rows or a fit fails."""
    columns = [COLUMN[rate] for rate in GAPS.get(trials.goal.constraint, IMPACT_RATIO).rates]
    hit, among = NUMERATORS[:, columns], DENOMINATORS[:, columns]
    mass = baseline.cells @ among * trials.compared[:, None]

    def behind(trial: Trial) -> Floats:
        """Give how far each group's rates are below those of all, shaped (groups, rates)."""
        hits = trial.cells @ hit * trials.compared[:, None]
        return np.nan_to_num(divide(hits.sum(axis=0), mass.sum(axis=0)) - divide(hits, mass))

    def inner(first: Floats, second: Floats) -> float:
        return float((mass * first * second).sum())

    gap = behind(baseline)
    if not (stride := np.sqrt(inner(gap, gap)) / (STEPS - 1)):
        return
    margin = _positive_at_the_cut(trials, baseline.share)
    # A guess at how far a multiplier must move to move a rate by 1. Each step corrects it.
    slope = 2 * margin * (1 - margin) / (baseline.share * (1 - baseline.share))
    multipliers = np.zeros(gap.shape)
    for step in range(1, STEPS + 1):
        wanted = gap * stride / max(np.sqrt(inner(gap, gap)), stride)
        multipliers += slope * wanted
        # A rate's multiplier acts on the labels that the rate is taken among.
        shift = np.vstack([multipliers @ among[::2].T, np.zeros(2)])
        costs = Costs([margin, 1 - margin] + shift * [-1, 1], trials.training.group_names)
        candidate = Candidate(f"cost-sensitive {step}", "cost_sensitive", estimator, costs=costs)
        trial, model = trials.attempt(candidate, baseline.share)
        yield trial, model
        if model is None or not behind(trial).any():
            return
        moved, gap = gap - behind(trial), behind(trial)
        slope /= np.clip(inner(moved, wanted) / inner(wanted, wanted), 1 / _MOST_GROWTH, _MOST_GROWTH)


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
