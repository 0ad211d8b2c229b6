"""Intervals for differences and ratios of rates, built from each rate's own limits.

Differences follow Newcombe (1998) and ratios Donner and Zou (2012). An extreme over many pairs is
bounded by the extreme of the pairs' bounds. The end that claims a difference takes `strict` limits,
corrected for the number of pairs. The other end needs no correction, since it is wrong only if
one particular pair's bound is.
"""

from typing import Any, NamedTuple

import numpy as np

from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.intervals import Estimate

_FEW_GROUPS = 64


class Limits(NamedTuple):
    """Some groups' rates, each with its limits."""

    value: Floats
    low: Floats
    high: Floats

    @property
    def below(self) -> Floats:
        return self.value - self.low

    @property
    def above(self) -> Floats:
        return self.high - self.value

    def take(self, where: Any) -> "Limits":
        return Limits(self.value[where], self.low[where], self.high[where])

    def estimates(self) -> list[Estimate]:
        return [Estimate(*each) for each in np.column_stack(self).tolist()]

    def complement(self) -> "Limits":
        return Limits(1 - self.value, 1 - self.high, 1 - self.low)


def difference(first: Limits, second: Limits) -> Limits:
    value = first.value - second.value
    return Limits(
        value, value - np.hypot(first.below, second.above), value + np.hypot(first.above, second.below)
    )


def ratio_limits(top: Limits, bottom: Limits) -> tuple[Floats, Floats]:
    with np.errstate(divide="ignore"):
        return _least_ratio(top, bottom), 1 / _least_ratio(bottom, top)


def gap(plain: Limits, strict: Limits, most: float = 1.0) -> Estimate:
    """Estimate the highest minus the lowest, which is at `most` so much. An undefined one may be anything."""
    defined = ~np.isnan(plain.value)
    undefined = len(defined) - np.count_nonzero(defined)
    if len(defined) - undefined < 2:
        return Estimate()
    if undefined:
        plain, strict = plain.take(defined), strict.take(defined)
    low = _largest_difference(strict.value, strict.below, strict.above, sign=-1)
    high = _largest_difference(plain.value, plain.above, plain.below, sign=1)
    if undefined:
        high = most if undefined > 1 else max(high, float(plain.high.max()), most - float(plain.low.min()))
    return Estimate(float(plain.value.max() - plain.value.min()), max(low, 0.0), min(high, most))


def pairs_among(groups: int) -> int:
    """Give what a tail is divided by, to hold for every pair of groups at once."""
    return max(groups * (groups - 1) // 2, 1)


def widest_clear_pair(limits: Limits) -> tuple[int, int] | None:
    """Give the higher and the lower group of the widest difference whose interval leaves out 0."""
    if len(limits.value) < 2:
        return None
    high, low = _contenders(limits.value, -limits.below), _contenders(-limits.value, -limits.above)
    each = difference(limits.take(high[:, None]), limits.take(low))
    first, second = np.unravel_index(np.argmax(np.where(each.low > 0, each.value, 0)), each.value.shape)
    return (int(high[first]), int(low[second])) if each.low[first, second] > 0 else None


def ratio_to_highest_limits(plain: Limits, strict: Limits) -> tuple[Floats, Floats]:
    """Bound each rate over the highest true rate, which need not belong to the group that looks highest."""
    column = (slice(None), None)
    rivals = _contenders(plain.value, plain.above)
    low = _least_ratio(plain.take(column), plain.take(rivals))
    low[rivals, np.arange(len(rivals))] = 1
    rivals = _contenders(strict.value, -strict.below)
    inverse_high = _least_ratio(strict.take(rivals), strict.take(column))
    return low.min(axis=1, initial=1), 1 / inverse_high.max(axis=1, initial=1)


def _least_ratio(top: Limits, bottom: Limits) -> Floats:
    product = top.value * bottom.value
    top_term = top.low * (2 * top.value - top.low)
    bottom_term = bottom.high * (2 * bottom.value - bottom.high)
    root = product + np.sqrt(np.maximum(product**2 - top_term * bottom_term, 0))
    return top_term / np.where(top_term > 0, root, 1)


def _largest_difference(value: Floats, first_reach: Floats, second_reach: Floats, sign: int) -> float:
    """Maximise value[i] − value[j] ± hypot(first_reach[i], second_reach[j]) over pairs of groups."""
    first = _contenders(value, sign * first_reach)[:, None]
    second = _contenders(-value, sign * second_reach)
    ends = value[first] - value[second] + sign * np.hypot(first_reach[first], second_reach[second])
    return float(ends[first != second].max())


def _contenders(value: Floats, reach: Floats) -> Ints:
    """Drop the groups that two others beat on value and on limit, so that thousands need not all be paired.

    A pair's bound grows with either, while the other is held. One better group is not enough, since it may
    be the other half of the pair.
    """
    if len(value) <= _FEW_GROUPS:
        return np.arange(len(value))
    order = np.argsort(-value)
    limit = (value + reach)[order]
    best_before = np.concatenate([[-np.inf], np.maximum.accumulate(limit)[:-1]])
    second_best = np.maximum.accumulate(np.minimum(limit, best_before))
    return order[np.concatenate([[True, True], limit[2:] > second_best[1:-1]])]
