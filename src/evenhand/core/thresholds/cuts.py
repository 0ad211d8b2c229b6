"""Every group's cuts, laid out so that the best within a range of rates is found at once."""

from collections.abc import Sequence

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.rates import divide
from evenhand.core.thresholds.curves import Curve, Totals
from evenhand.core.thresholds.goal import Costs
from evenhand.core.thresholds.ladders import Ladders
from evenhand.core.thresholds.peaks import Peaks

_ROUNDING = 1e-13


class Cuts:
    """Rates are shaped (rates, groups, tries), and cuts (groups, tries)."""

    def __init__(self, curves: Sequence[Curve], rates: Sequence[str], costs: Costs) -> None:
        self.curves = curves
        self.numerators = [Ladders([_numerator(curve, rate) for curve in curves]) for rate in rates]
        self.totals = np.array([counted.tops for counted in self.numerators])
        self._starts = np.cumsum([0] + [curve.last + 1 for curve in curves[:-1]])[:, None]
        self._gains = Peaks(np.concatenate([costs.gain(curve.tp, curve.fp) for curve in curves]))
        stakes = sum(costs.false_negative * c.positives + costs.false_positive * c.negatives for c in curves)
        self.tolerance = _ROUNDING * stakes
        """Gains that differ by less are equal."""
        self.last = np.array([[curve.last] for curve in curves])

    def gain(self, cuts: Ints) -> Floats:
        return self._gains.values[self._starts + cuts].sum(axis=0, dtype=float)

    def rates(self, cuts: Ints) -> Floats:
        return divide(np.array([counted.at(cuts) for counted in self.numerators]), self.totals)

    def cheapest(self) -> Ints:
        """Give each group's best cut when nothing bounds it."""
        return self.best_from(np.zeros_like(self.last), self.last)

    def best_within(self, low: Floats, high: Floats) -> tuple[Ints, Floats]:
        """Give each group's best cut with rates in these ranges, and the total gain: −∞ if one has none.

        Every rate grows as the cut does, so the cuts in range are one run.
        """
        first = self._positions(low * self.totals).max(axis=0)
        last = self._positions(np.nextafter(high * self.totals, np.inf)).min(axis=0) - 1
        possible = (first <= last).all(axis=0)
        cuts = np.zeros_like(first)
        cuts[:, possible] = self.best_from(first[:, possible], last[:, possible])
        return cuts, np.where(possible, self.gain(cuts), -np.inf)

    def best_from(self, first: Ints, last: Ints) -> Ints:
        return self._gains.highest(self._starts + first, self._starts + last) - self._starts

    def _positions(self, counts: Floats) -> Ints:
        pairs = zip(self.numerators, counts, strict=True)
        return np.array([counted.first_reaching(wanted) for counted, wanted in pairs])


def _numerator(curve: Curve, rate: str) -> Totals:
    if rate == "selection_rate":
        return curve.tp + curve.fp
    return curve.tp if rate == "tpr" else curve.fp
