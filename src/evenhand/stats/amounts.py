"""Means, quantiles and ranks of amounts such as pay, with intervals that hold for skewed ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from math import floor, inf, sqrt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evenhand.stats.arrays import BLOCK, Bools, Floats, Ints, divide, dot, side_by_side
from evenhand.stats.contrasts import Limits, difference
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, clopper_pearson, normal_quantile
from evenhand.stats.person import headcount, numbered, weights_of, with_squares_by_person

HIDE_UNDER = 5
"""A smaller group's mean says too much of each person in it."""
FEWEST_FOR_A_MEAN = 15
"""A smaller group may not have shown its own scale yet, so its mean could be anything."""
_FEWEST_NOT_ZERO = 5  # in the whole table; fewer say too little of how large such an amount can be
_STRIDE = 25  # over a group's size: how many times the step from its fourth most extreme value is repeated
_MOST_LEVELS = 101
_ROUNDING = 1e-12
_LARGEST_SAMPLE = 1e12  # past it, the beta quantile loses its digits


@dataclass(frozen=True, eq=False)
class Sample:
    """Some people's values, in rising order. Every entry has some weight."""

    values: Floats
    entries: Counts | None = None
    """In the same order. None where each value is another person's, and all weigh the same."""

    @classmethod
    def of(cls, counts: Counts, values: Floats, at: Ints | None = None) -> Self:
        """Take the entries `at` some positions, or all."""
        own = values.copy() if at is None else values.take(at)
        if counts.mass is None and counts.person is None:
            own.sort()
            return cls(own)
        order = own.argsort()
        return cls(own.take(order), counts.take(order if at is None else at.take(order)))

    @cached_property
    def rows(self) -> float:
        return len(self.values) if self.entries is None else float(self.entries.sizes.sum())

    @property
    def weight(self) -> float:
        return len(self.values) if self.entries is None else float(self._reached[-1])

    @cached_property
    def mean(self) -> float:
        total = self.values.sum() if self.entries is None else dot(weights_of(self.entries)[0], self.values)
        return min(max(float(total) / self.weight, float(self.values[0])), float(self.values[-1]))

    @cached_property
    def size(self) -> float:
        """How many unweighted people, with one row each, say as much (Kish)."""
        return self.weight**2 / self.scatter[0]

    @cached_property
    def variance(self) -> float:
        """Of one value, unbiased."""
        if self.entries is None:
            return float(divide(self.scatter[2], self.size - 1))
        squares = dot(weights_of(self.entries)[0], (self.values - self.mean) ** 2)
        return float(divide(squares / self.weight * self.size, self.size - 1))

    @cached_property
    def scatter(self) -> tuple[float, float, float]:
        """Over people: the sum of squared weights, times the deviation from the mean to the powers 0 to 2."""
        if self.entries is None:
            blocks = (self.values[at : at + BLOCK] - self.mean for at in range(0, len(self.values), BLOCK))
            return len(self.values), 0.0, sum(dot(block, block) for block in blocks)
        (mass, squared), deviation = weights_of(self.entries), self.values - self.mean
        of_rows = dot(squared, deviation**2)
        if (person := self.entries.person) is None:
            return float(squared.sum()), dot(squared, deviation), of_rows
        alone, whose = squared * (person < 0), numbered(person)
        weight, residual = np.array(
            [np.bincount(whose, part * (person >= 0)) for part in (mass, mass * deviation)], float
        )
        return (
            dot(weight, weight) + float(alone.sum()),
            dot(weight, residual) + dot(alone, deviation),
            max(dot(residual, residual) + dot(alone, deviation**2), of_rows),  # never surer than the rows
        )

    def quantiles(self, shares: ArrayLike) -> Floats:
        """One that falls between two values is their mean, as the median of an even number is."""
        return self.from_below(shares) / 2 + self.from_above(shares) / 2

    def from_below(self, shares: ArrayLike) -> Floats:
        """Give the least value with such a share at or below it."""
        return self._reaching(np.multiply(shares, self.weight * (1 - _ROUNDING)))

    def from_above(self, shares: ArrayLike) -> Floats:
        """Give the greatest value with at most such a share below it."""
        return self._reaching(np.multiply(shares, self.weight * (1 + _ROUNDING)))

    def median_limits(self, z: float) -> tuple[float, float]:
        """Give the two order statistics around the median. One person's extreme is never a limit."""
        rank = floor((self.size + 1 - z * sqrt(self.size)) / 2)
        if rank < 2:
            return -inf, inf
        low, high = float(self.from_below(rank / self.size)), float(self.from_above(1 - rank / self.size))
        return -inf if self.is_extreme(low) else low, inf if self.is_extreme(high) else high

    def is_extreme(self, value: float) -> bool:
        """Whether a value is the least or the greatest, and that of a few people alone."""
        if self.values[0] < value < self.values[-1]:
            return False
        at = np.arange(self.values.searchsorted(value), self.values.searchsorted(value, "right"))
        return (len(at) if self.entries is None else headcount(self.entries.take(at))) < HIDE_UNDER

    def weight_below(self, cuts: Floats, ties: ArrayLike) -> Floats:
        """Give the weight below each cut, with a share of that on it."""
        ends = [self.values.searchsorted(cuts, "left"), self.values.searchsorted(cuts, "right")]
        below, upto = ends if self.entries is None else np.append(0, self._reached)[ends]
        return below + (upto - below) * np.asarray(ties, dtype=float)

    def levels(self) -> Floats | None:
        """Give the distinct values, if they are as few as a rating's."""
        found, at = [], 0
        while at < len(self.values):
            found.append(self.values[at])
            at = int(self.values.searchsorted(found[-1], "right"))
            if len(found) > _MOST_LEVELS:
                return None
        return np.array(found)

    def on_levels(self, levels: Floats) -> Self:
        """Give one entry for each level. A person's rows are taken to agree."""
        weight = np.diff(self.weight_below(levels, 1), prepend=0)
        squared = weight
        if self.entries is not None:
            each = weights_of(with_squares_by_person(self.entries))[1]
            squared = np.bincount(levels.searchsorted(self.values), each, len(levels)).astype(float)
        entries = Counts((), ((),), np.zeros(len(levels), int), weight=weight, weight_squared=squared)
        return type(self)(levels, entries)

    @cached_property
    def _reached(self) -> Floats:
        assert self.entries is not None
        return np.cumsum(weights_of(self.entries)[0])

    def _reaching(self, weight: Floats) -> Floats:
        at = weight.astype(np.intp) if self.entries is None else self._reached.searchsorted(weight)
        return self.values.take(at, mode="clip")


def samples_of(counts: Counts, values: Floats, members: Sequence[Ints]) -> list[Sample]:
    jobs = [partial(Sample.of, counts, values, at) for at in members]
    return side_by_side(jobs, len(values) // max(len(members), 1))


@dataclass(frozen=True, eq=False)
class Means:
    """Some samples' means. On values of 0 and 1, the limits are Clopper and Pearson's.

    Theirs is a quantile of the mean under Dirichlet weights, after adding one person with the least value, or
    the greatest. This does the same with any values, and matches a beta to that distribution.
    """

    value: Floats
    ends: Floats
    """The two values that are added, shaped (2, samples)."""
    hits: Floats
    trials: Floats
    is_bounded: Bools

    @classmethod
    def within(cls, samples: Sequence[Sample], ends: ArrayLike) -> Self:
        """`ends` are the least and the greatest value that another person might have."""
        parts = np.array([(one.mean, one.weight, *one.scatter) for one in samples]).reshape(-1, 5)
        mean, weight, squares, lean, scatter = parts.T
        least, greatest = ends = np.broadcast_to(np.reshape(ends, (2, -1)), (2, len(samples)))
        added = squares / weight
        shift, people = added * (ends - mean) / (weight + added), weight / added + 1
        scatter = scatter - 2 * shift * lean + shift**2 * squares + (added * (ends - mean - shift)) ** 2
        variance = scatter / (weight + added) ** 2 * people / (people + 1)
        above, below = mean + shift - least, greatest - mean - shift
        trials = np.fmin(divide(above * below, variance) - 2, _LARGEST_SAMPLE)
        trials = np.where(variance > 0, trials.clip(0), people - 1)
        hits = np.clip(np.nan_to_num(divide(above, greatest - least)) * (trials + 1) - [[0], [1]], 0, trials)
        return cls(mean, ends, hits, trials, np.ones(len(samples), bool))

    @classmethod
    def among(cls, samples: Sequence[Sample], everyone: Sample, amounts: Sample | None = None) -> Self:
        """Add the value among everyone's that a sample so small would seldom have met.

        Everyone's extreme would do too, but one director's pay would then widen every interval. A group on a
        larger scale cannot learn its tail from the others, so it goes on past its own extreme too.
        Where the values are residuals, `amounts` are what they were left of.
        """
        sizes = np.array([one.size for one in samples])
        rare = 1 / (4 * (sizes + 1))
        own = np.array([(one.values[[0, -1]], one.quantiles(_inner(one.size))) for one in samples])
        extremes, inner = own.reshape(-1, 2, 2).transpose(1, 2, 0)
        least, greatest = extremes + _STRIDE / sizes * (extremes - inner)
        least = np.minimum(everyone.quantiles(rare), least).clip(0 if everyone.values[0] >= 0 else -inf)
        means = cls.within(samples, [least, np.maximum(everyone.quantiles(1 - rare), greatest)])
        amounts = amounts or everyone
        not_zero = amounts.weight - np.ptp(amounts.weight_below(np.zeros(2), [0, 1]))
        is_known = reaches(not_zero / amounts.weight * amounts.size, _FEWEST_NOT_ZERO)
        return replace(means, is_bounded=is_known & reaches(sizes, FEWEST_FOR_A_MEAN))

    def limits(self, tail: float) -> Limits:
        lower, upper = clopper_pearson(self.hits, self.trials, tail)
        low, high = self.ends[0] + np.array([lower[0], upper[1]]) * (self.ends[1] - self.ends[0])
        return Limits(
            self.value,
            np.where(self.is_bounded, np.minimum(low, self.value), -inf),
            np.where(self.is_bounded, np.maximum(high, self.value), inf),
        )


def reaches(size: ArrayLike, people: float) -> Bools:
    """Compare an effective size, which rounding leaves just short where all weigh the same."""
    return np.greater_equal(size, people * (1 - _ROUNDING))


def _inner(size: float) -> list[float]:
    return [share := min(3.5 / size, 0.5), 1 - share]


@dataclass(frozen=True, eq=False)
class Medians:
    samples: Sequence[Sample]

    @cached_property
    def value(self) -> Floats:
        return np.array([one.quantiles(0.5) for one in self.samples], dtype=float)

    def limits(self, tail: float) -> Limits:
        z = normal_quantile(1 - tail)
        return Limits(self.value, *np.array([one.median_limits(z) for one in self.samples]).reshape(-1, 2).T)


def shares_above_zero(samples: Sequence[Sample], tail: float) -> Limits:
    shares = np.array([1 - float(one.weight_below(np.zeros(1), 1)[0]) / one.weight for one in samples]).clip(
        0, 1
    )
    sizes = np.array([one.size for one in samples])
    return Limits(shares, *clopper_pearson(shares * sizes, sizes, tail))


def standardised_difference(first: Sample, second: Sample) -> float:
    """Give Cohen's d: the difference of the means over the pooled standard deviation."""
    spread = [(one.size - 1, one.variance) for one in (first, second) if one.size > 1]
    pooled = divide(sum(n * variance for n, variance in spread), sum(n for n, _ in spread))
    return float(divide(first.mean - second.mean, np.sqrt(pooled)))


def superiority(first: Sample, second: Sample, tail: float) -> Estimate:
    """Give the chance that one of the first is above one of the second, both `on_levels`. A tie is half."""
    placed = [
        replace(own, values=other.weight_below(own.values, 0.5) / other.weight)
        for own, other in pairwise((first, second, first))
    ]
    limits = Means.within(placed, [0, 1]).limits(tail)
    value, low, high = (float(end) + limits.value[1] for end in difference(limits.take(0), limits.take(1)))
    return Estimate(*np.clip([value, low, high], 0, 1).tolist())


def band_weights(samples: Sequence[Sample], everyone: Sample, bands: int) -> Floats:
    """Cut everyone into equal bands, lowest first, and give each sample's weight in each.

    Those who are tied across a border are shared out in proportion, so that no order of the rows matters.
    """
    shares = np.arange(1, bands) / bands
    cuts = everyone.quantiles(shares)
    below, upto = (everyone.weight_below(cuts, ties) for ties in (0, 1))
    ties = np.nan_to_num(divide(shares * everyone.weight - below, upto - below)).clip(0, 1)
    reached = [[0, *one.weight_below(cuts, ties), one.weight] for one in samples]
    return np.diff(np.reshape(reached, (-1, bands + 1)), axis=1)
