"""Half of the people, and the tests that the confirming half gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, sqrt
from typing import Self

import numpy as np

from evenhand.core.arrays import Bools, Ints
from evenhand.core.fisher import fisher_exact
from evenhand.core.folds import Dealt, dot
from evenhand.core.intervals import Estimate, clopper_pearson
from evenhand.core.levels import Levels
from evenhand.core.rates import divide
from evenhand.core.scan.findings import Tally
from evenhand.core.scan.metrics import HIT, OUTSIDE, Side

_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Half:
    """The people of one fold, or of several, who are in the rate's denominator."""

    dealt: Dealt
    codes: list[Ints]
    hit: Bools

    @classmethod
    def of(cls, dealt: Dealt, columns: Sequence[Levels], outcome: Ints, folds: Sequence[int]) -> Self:
        part = dealt.take(np.flatnonzero(np.isin(dealt.fold, folds) & (outcome[dealt.row] != OUTSIDE)))
        return cls(part, [column.codes[part.row] for column in columns], outcome[part.row] == HIT)

    def tally(self, inside: Bools, confidence: float) -> Tally:
        rate, size = self.effective(inside)
        low, high = clopper_pearson(rate * size, size, (1 - confidence) / 2)
        estimate = Estimate(rate, float(low), float(high)) if size else Estimate()
        return Tally(dot(self.dealt.people, inside & self.hit), dot(self.dealt.people, inside), estimate)

    def p_value(self, inside: Bools, side: Side) -> float:
        """Test one side exactly. Weights make fractions of people, which are rounded against the finding."""
        parts = [self.effective(inside), self.effective(~inside)]
        (high, high_size), (low, low_size) = parts if side == "higher" else parts[::-1]
        n_high, n_low = floor(high_size + _ROUNDING), floor(low_size + _ROUNDING)
        k_high, k_low = floor(high * n_high + _ROUNDING), ceil(low * n_low - _ROUNDING)
        return fisher_exact(k_high, n_high, k_low, n_low, "greater")

    def excess_given(self, inside: Bools, others: Sequence[Bools], side: Side) -> float:
        """Give a z-score for being worse than people who are in the same ones of the other subgroups."""
        stratum = np.zeros(len(inside), np.intp)
        for other in others:
            stratum = 2 * stratum + other
        weight = self.dealt.weight
        total = np.maximum(np.bincount(stratum, weight), 1e-300)
        rate = (np.bincount(stratum, weight * self.hit) / total)[stratum]
        apart = inside - (np.bincount(stratum, weight * inside) / total)[stratum]
        variance = self._design_effect * dot(self.dealt.weight_squared, apart**2 * rate * (1 - rate))
        z = dot(weight, apart * (self.hit - rate)) / sqrt(variance) if variance > _ROUNDING else 0.0
        return z if side == "higher" else -z

    def effective(self, inside: Bools) -> tuple[float, float]:
        """Give the rate of some entries, and their effective sample size."""
        weight = dot(self.dealt.weight, inside)
        if weight == 0:
            return 0.0, 0.0
        size = weight**2 / dot(self.dealt.weight_squared, inside) / self._design_effect
        return min(dot(self.dealt.weight, inside & self.hit) / weight, 1.0), size

    @cached_property
    def _design_effect(self) -> float:
        """Where the rarer outcome weighs more, rates vary more than the weights alone suggest."""
        if not self.dealt.weighted:
            return 1.0
        rate = divide(dot(self.dealt.weight, self.hit), self.dealt.weight.sum())
        squared = self.dealt.weight_squared
        return float(
            np.fmax(divide(dot(squared, (self.hit - rate) ** 2), rate * (1 - rate) * squared.sum()), 1)
        )
