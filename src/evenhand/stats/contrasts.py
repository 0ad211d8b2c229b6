"""Intervals for differences and ratios of rates, built from each rate's own limits.

Differences follow Newcombe (1998) and ratios Donner and Zou (2012). An extreme over many pairs is
bounded by the extreme of the pairs' bounds. The end that claims a difference takes `strict` limits,
corrected for the number of pairs. The other end needs no correction, since it is wrong only if
one particular pair's bound is.
"""

from typing import Any, NamedTuple, TypeVar

import numpy as np

from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.intervals import Estimate

N = TypeVar("N", int, Ints)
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
        return list(map(Estimate, *(np.ravel(part).tolist() for part in self)))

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


def gaps_of(plain: Limits, strict: Limits, most: float = 1.0) -> list[Estimate]:
    """Estimate each column's highest minus its lowest, which is at `most` so much.

    The limits are shaped (groups, columns). A value that is undefined may be anything.
    """
    defined = ~np.isnan(plain.value)
    undefined = len(defined) - defined.sum(axis=0)

    def highest(values: Floats) -> Floats:
        return np.fmax.reduce(values, axis=0, where=defined, initial=np.nan)

    low = _largest_difference(strict.value, strict.below, strict.above, sign=-1)
    high = _largest_difference(plain.value, plain.above, plain.below, sign=1)
    if undefined.any():
        beside_one = np.fmax(high, np.fmax(highest(plain.high), most + highest(-plain.low)))
        high = np.choose(np.minimum(undefined, 2), [high, beside_one, most])
    found = highest(plain.value) + highest(-plain.value), np.maximum(low, 0), np.minimum(high, most)
    return Limits(*np.where(len(defined) - undefined < 2, np.nan, found)).estimates()


def pairs_among(groups: N) -> N:
    """Give what a tail is divided by, to hold for every pair of groups at once."""
    return groups * (groups - 1) // 2 + (groups < 2)  # never 0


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


def _largest_difference(value: Floats, first_reach: Floats, second_reach: Floats, sign: int) -> Floats:
    """Maximise value[i] − value[j] ± hypot(first_reach[i], second_reach[j]) over pairs, in each column."""
    first = _contenders(value, sign * first_reach)[:, None], np.arange(value.shape[1])
    second = _contenders(-value, sign * second_reach), first[1]
    ends = value[first] - value[second] + sign * np.hypot(first_reach[first], second_reach[second])
    return np.fmax.reduce(ends, axis=(0, 1), where=first[0] != second[0], initial=-np.inf)


def _contenders(value: Floats, reach: Floats) -> Ints:
    """Drop the groups that two others beat on value and on limit, so that thousands need not all be paired.

    A pair's bound grows with either, while the other is held. One better group is not enough, since it may
    be the other half of the pair. Of several columns, each keeps as many as the one that needs most.
    """
    if len(value) <= _FEW_GROUPS:
        return np.indices(value.shape)[0]
    order = np.argsort(-value, axis=0)
    limit = np.take_along_axis(value + reach, order, axis=0)
    second_best = np.maximum.accumulate(np.minimum(limit[1:], np.maximum.accumulate(limit)[:-1]))
    is_beaten = np.zeros(limit.shape, bool)
    is_beaten[2:] = ~(limit[2:] > second_best[:-1])
    kept = np.argsort(is_beaten, axis=0, kind="stable")[: (~is_beaten).sum(axis=0).max()]
    return np.take_along_axis(order, kept, axis=0)
