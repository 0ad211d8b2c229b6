"""Robust (sandwich) intervals for an estimate whose error is a sum of loadings times residuals.

The variance is the jackknife's (HC3), over people, with Student's t on Satterthwaite's degrees of freedom.
Alone, that fails a small group whose amounts are skewed, or who were all selected: the sample lacks the
very person who would show the spread. So each limit supposes one more person, with an extreme residual, and
lets the variance grow towards the side on which the estimate is skewed. Both fade as the groups grow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt
from typing import Self

import numpy as np

from evenhand.stats.arrays import Floats, Ints, dot
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, clopper_pearson
from evenhand.stats.person import numbered

_LEAST_FREEDOM, _NEARLY_NORMAL = 2, 1e5  # degrees of freedom
_FITTED_EXACTLY = 1 - 1e-6  # a leverage


@dataclass(frozen=True, eq=False)
class Clusters:
    """The independent units: a person with all their rows, or one of the people of a counted entry."""

    mass: Floats
    """Each entry's weight."""
    cluster: Ints | None
    """Each entry's cluster. None where each is its own."""
    copies: Floats | None
    """How many people, all alike, each cluster stands for. None means 1."""

    @classmethod
    def of(cls, counts: Counts) -> Self:
        mass = np.ones(len(counts)) if counts.mass is None else counts.mass
        if counts.person is None:
            return cls(mass, None, counts.people)
        cluster = numbered(counts.person)
        if counts.people is None:
            return cls(mass, cluster, None)
        copies = np.ones(cluster.max() + 1)
        copies[cluster] = np.where(counts.person < 0, counts.people, 1)
        return cls(mass, cluster, copies)

    @cached_property
    def weights(self) -> Floats:
        return self.total(self.mass)

    @cached_property
    def people(self) -> float:
        return float(len(self.weights) if self.copies is None else self.copies.sum())

    def total(self, values: Floats) -> Floats:
        """Add the entries' values up for one person of each cluster."""
        totals = values if self.cluster is None else np.bincount(self.cluster, values).astype(float)
        return totals if self.copies is None else totals / self.copies

    def dot(self, first: Floats, second: Floats) -> float:
        """Sum a product of the clusters' values over all the people."""
        return dot(first if self.copies is None else first * self.copies, second)


class Loadings:
    """How much an estimate moves with each entry's outcome."""

    def __init__(self, values: Floats, clusters: Clusters) -> None:
        self.values = values
        up = np.maximum(values, 0)
        up, down = clusters.total(up), clusters.total(up - values)
        self.sides: list[tuple[float, float]] = []
        """For those who raise it, then those who lower it: a typical loading, and their effective number."""
        for side in (up, down):
            total = float(side.sum()) if clusters.copies is None else dot(side, clusters.copies)
            squares = clusters.dot(side, side)
            self.sides.append((squares / total, total**2 / squares) if squares else (0.0, 0.0))
        squared = np.square(up + down)
        self.squares = clusters.dot(up + down, up + down)
        fourths = clusters.dot(squared, squared)
        self.freedom = self.squares**2 / fourths - 1 if fourths else inf


class Residuals:
    """What a fit leaves of each entry's outcome. `leverage` has a value for each cluster.

    `possible` is a size of residual to allow for even if none was seen, such as 1 for outcomes of 0 and 1.
    """

    def __init__(self, values: Floats, leverage: Floats, clusters: Clusters, possible: float = 0.0) -> None:
        self.values, self._possible = values, possible
        self.inflation = 1 / (1 - np.where(leverage < _FITTED_EXACTLY, leverage, 0))
        own = values
        if clusters.cluster is not None:
            own = clusters.total(values * clusters.mass) / clusters.weights
        self._people = clusters.people
        self._ranks: Floats | None = None
        if clusters.copies is None:
            self._sorted = np.sort(own)
        else:
            order = np.argsort(own)
            self._sorted, self._ranks = own[order], np.cumsum(clusters.copies[order])

    def extreme(self, sign: int, among: float) -> float:
        """Give how far to one side a residual lies that one sample in four of `among` people would hold."""
        rank = int(self._people / (4 * (among + 1)))
        rank = rank if sign < 0 else int(self._people) - 1 - rank
        at = rank if self._ranks is None else int(np.searchsorted(self._ranks, rank, side="right"))
        return max(sign * float(self._sorted[at]), self._possible)


@dataclass(frozen=True)
class Spread:
    """What is known of an estimate's error."""

    standard_error: float
    """The conventional one: HC1, or CR1 where people have several rows."""
    variance: float
    third_moment: float
    freedom: float
    added: tuple[float, float]
    """How far one more person could lower the estimate, and raise it."""
    product: float
    """For a product of two estimates: the product of their terms' variances, over the sum."""

    @classmethod
    def of(cls, terms: Sequence[tuple[Loadings, Residuals]], clusters: Clusters, correction: float) -> Self:
        """Two terms are those of a product's factors. `correction` multiplies the conventional variance."""
        plain = [clusters.total(loadings.values * residuals.values) for loadings, residuals in terms]
        inflated = [each * residuals.inflation for each, (_, residuals) in zip(plain, terms, strict=True)]
        own = [clusters.dot(each, each) for each in inflated]
        parts = own if any(own) else [1.0] * len(own)  # A perfect fit is no surer than one that nearly is.
        whole = sum(parts)
        unsure = sum(
            (part / whole) ** 2 / max(term[0].freedom, _LEAST_FREEDOM)
            for part, term in zip(parts, terms, strict=True)
        )
        influence, jackknife = sum(plain[1:], plain[0]), sum(inflated[1:], inflated[0])
        down, up = (
            max(
                typical * residuals.extreme(sign * side, people)
                for loadings, residuals in terms
                for side, (typical, people) in zip((1, -1), loadings.sides, strict=True)
            )
            for sign in (-1, 1)
        )
        return cls(
            sqrt(correction * clusters.dot(influence, influence)),
            clusters.dot(jackknife, jackknife),
            clusters.dot(jackknife * jackknife, jackknife),
            1 / unsure if unsure else inf,
            (down, up),
            own[0] * own[-1] / whole if len(own) == 2 else 0.0,
        )

    def around(self, value: float, tail: float) -> Estimate:
        t = student_quantile(self.freedom, tail)
        reaches = []
        for sign, added in zip((-1, 1), self.added, strict=True):
            variance = self.variance + added**2
            skew = max(sign * self.third_moment + added**3, 0) / variance if variance else 0.0
            shift = skew * (2 * t * t + 1) / 6  # Cornish and Fisher's, for a studentised mean
            reaches.append(shift + sqrt(shift**2 + t * t * variance))
            if sign * value > 0:  # Both factors may be larger at once, which a first-order variance misses.
                reaches[-1] += t * t * self.product / (abs(value) + self.variance / 4 / abs(value))
        return Estimate(value, value - reaches[0], value + reaches[1])


def student_quantile(freedom: float, tail: float) -> float:
    """Give the t that is exceeded with probability `tail`, for 2 or more degrees of freedom."""
    freedom = min(freedom, _NEARLY_NORMAL)
    beta = float(clopper_pearson(freedom / 2, freedom - 1, tail)[0])
    return sqrt(freedom) * (0.5 - beta) / sqrt(beta * (1 - beta))
