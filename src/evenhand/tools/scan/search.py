"""Suggesting subgroups: every pair of columns, then the best pairs grown and sharpened."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil, log
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from evenhand.models.levels import Levels
from evenhand.stats.arrays import Bools, Floats, Ints

MOST_CONDITIONS = 3
MOST_CANDIDATES = 20
ROUNDS = 4
_GROWN, _SHARPENED, _RESCORED = 40, 6, 40  # how many of the best go on to each stage
_COARSE_RANGES = 10
_DISTINCT_CUTS = 16
_MOST_PAIR_CELLS = 250_000
_KEPT = 0.96  # of the evidence, for each condition: in a large table, even a trifling one would pay its cost
_STRONG = 4.0  # a score that noise seldom reaches; without one, another round would find nothing new


class Span(NamedTuple):
    """A condition: a column's level is from `first` to `last`."""

    column: int
    first: int
    last: int


Subgroup = tuple[Span, ...]


@dataclass(frozen=True, eq=False)
class Spans:
    """The conditions that one column offers."""

    first: Ints
    end: Ints
    cost: Floats
    """What a condition must gain to be worth stating: more, the more there were to choose from."""

    @classmethod
    def of(cls, column: Levels, most: int | None = None) -> Self:
        known = column.size - 1
        if column.starts is None:
            first, end = np.arange(known), np.arange(known) + 1
        else:
            cuts = np.append(np.arange(0, known, ceil(known / most) if most else 1), known)
            first, end = (cuts[side] for side in np.triu_indices(len(cuts), 1))
        first, end = np.append(first, known), np.append(end, known + 1)
        return cls(first, end, _cost(column, first, end - 1))

    def add_up(self, table: Floats) -> Floats:
        """Turn the last axis from levels into conditions."""
        running = np.zeros((*table.shape[:-1], table.shape[-1] + 1))
        np.cumsum(table, axis=-1, out=running[..., 1:])
        return running.take(self.end, axis=-1) - running.take(self.first, axis=-1)

    def span(self, column: int, index: int) -> Span:
        return Span(column, int(self.first[index]), int(self.end[index]) - 1)


def members(subgroup: Subgroup, codes: Sequence[Ints]) -> Bools:
    inside = np.ones(len(codes[0]), bool)
    for column, first, last in subgroup:
        inside &= (
            codes[column] == first if first == last else (codes[column] >= first) & (codes[column] <= last)
        )
    return inside


class BeamSearch:
    """Scores a subgroup by how far its hits exceed those expected, less the cost of its conditions."""

    def __init__(
        self,
        columns: Sequence[Levels],
        codes: Sequence[Ints],
        hit: Bools,
        weight: Floats,
        least_weight: float,
    ) -> None:
        self._columns, self._codes = columns, codes
        self._fine = [Spans.of(column) for column in columns]
        self._coarse = [Spans.of(column, _COARSE_RANGES) for column in columns]
        self._observed = weight * hit
        self._rate = float(self._observed.sum() / weight.sum())
        self._expected = weight * self._rate
        self._least_expected = max(least_weight * self._rate, 1e-9)
        self._extensions: dict[Subgroup, dict[Subgroup, float]] = {}

    def candidates(self, most: int, advance: Callable[[], None]) -> list[Subgroup]:
        """Suggest subgroups. Each is then expected to be as bad as it looks, so the next must be new."""
        chosen: list[Subgroup] = []
        for _ in range(ROUNDS):
            self._extensions.clear()
            pool = dict(self._extend(()))
            for column in range(len(self._columns)):
                pool.update(self._pairs(column))
                advance()
            for seed in _best(pool, _GROWN):
                pool.update(self._extend(seed))
            for seed in _best(pool, _SHARPENED):
                pool.update(self._sharpen(seed))
            strong = max(pool.values(), default=0) >= _STRONG
            room = min(ceil(most / ROUNDS) * (1 if strong else 2), most - len(chosen))
            chosen += self._pick(
                [subgroup for subgroup in _best(pool, _RESCORED) if subgroup not in chosen], room
            )
            if not strong:
                break
        return chosen

    def _pick(self, pool: Sequence[Subgroup], most: int) -> list[Subgroup]:
        rows = {subgroup: np.flatnonzero(members(subgroup, self._codes)) for subgroup in pool}
        observed = {subgroup: self._observed[inside].sum() for subgroup, inside in rows.items()}
        picked: list[Subgroup] = []
        while rows and len(picked) < most:
            expected = {subgroup: self._expected[inside].sum() for subgroup, inside in rows.items()}
            gains = {
                subgroup: float(self._gain(observed[subgroup], expected[subgroup], len(subgroup)))
                for subgroup in rows
            }
            scores = {
                subgroup: gain - cost(subgroup, self._columns) for subgroup, gain in gains.items() if gain > 1
            }
            if not scores:
                break
            picked += _best(scores, 1)
            self._expected[rows.pop(picked[-1])] *= observed[picked[-1]] / expected[picked[-1]]
        return picked

    def _gain(self, observed: ArrayLike, expected: ArrayLike, conditions: int) -> Floats:
        gain = excess_evidence(observed, np.maximum(expected, self._least_expected), self._rate, conditions)
        return np.where(np.greater_equal(expected, self._least_expected) & (gain > 0), gain, -np.inf)

    def _table(self, cell: Ints, size: int, weights: Sequence[Floats]) -> Floats:
        return np.array([np.bincount(cell, weight, size) for weight in weights], dtype=float)

    def _pairs(self, one: int) -> Iterator[tuple[Subgroup, float]]:
        """Give the best pair of conditions on this column and each earlier one."""
        height, codes = self._columns[one].size, self._codes[one].astype(np.intp)
        for other in range(one):
            width = self._columns[other].size
            if height * width > _MOST_PAIR_CELLS:
                continue
            table = self._table(
                codes * width + self._codes[other], height * width, (self._observed, self._expected)
            )
            down, across = self._coarse[one], self._coarse[other]
            sums = down.add_up(across.add_up(table.reshape(2, height, width)).swapaxes(1, 2))
            scores = self._gain(sums[0], sums[1], 2) - down.cost - across.cost[:, None]
            first, second = divmod(int(scores.argmax()), scores.shape[1])
            yield (across.span(other, first), down.span(one, second)), float(scores[first, second])

    def _extend(self, subgroup: Subgroup) -> dict[Subgroup, float]:
        """Give the best further condition on each other column."""
        if subgroup not in self._extensions and len(subgroup) < MOST_CONDITIONS:
            rows = np.flatnonzero(members(subgroup, self._codes))
            weights = self._observed[rows], self._expected[rows]
            spent, used = cost(subgroup, self._columns), {span.column for span in subgroup}
            found = self._extensions[subgroup] = {}
            if subgroup:
                found[subgroup] = float(self._gain(weights[0].sum(), weights[1].sum(), len(subgroup))) - spent
            for column, spans in enumerate(self._fine):
                if column not in used:
                    table = self._table(self._codes[column][rows], self._columns[column].size, weights)
                    observed, expected = spans.add_up(table)
                    scores = self._gain(observed, expected, len(subgroup) + 1) - spans.cost
                    best = int(scores.argmax())
                    found[tuple(sorted((*subgroup, spans.span(column, best))))] = float(scores[best]) - spent
        return self._extensions.get(subgroup, {})

    def _sharpen(self, subgroup: Subgroup) -> dict[Subgroup, float]:
        """Replace, drop or add one condition at a time, while that helps."""
        visited: dict[Subgroup, float] = {}
        while subgroup not in visited:
            nearby = dict(self._extend(subgroup))
            for rest in combinations(subgroup, len(subgroup) - 1):
                nearby.update(self._extend(rest))
            visited[subgroup] = nearby.get(subgroup, -np.inf)
            subgroup = max(nearby, key=nearby.__getitem__)
        return visited


def excess_evidence(observed: ArrayLike, expected: ArrayLike, rate: float, conditions: int) -> Floats:
    """Give Poisson's log-likelihood ratio for an excess, scaled to the variance of a yes or no."""
    ratio = np.maximum(np.divide(observed, expected), 1)
    return np.multiply(expected, ratio * np.log(ratio) - ratio + 1) * (_KEPT**conditions / (1 - rate))


def cost(subgroup: Subgroup, columns: Sequence[Levels]) -> float:
    return sum(float(_cost(columns[column], first, last)) for column, first, last in subgroup)


def _cost(column: Levels, first: Ints | int, last: Ints | int) -> Floats:
    if column.starts is None:
        return np.full(np.shape(first), log(column.size))
    # Neighbouring cuts give nearly the same subgroup, so many fine ones count as a few.
    two_ends = (first > 0) & (last < column.size - 2)
    return log(min(column.size, _DISTINCT_CUTS)) * np.where(two_ends, 1.5, 1)


def _best(scores: dict[Subgroup, float], most: int) -> list[Subgroup]:
    possible = [subgroup for subgroup, score in scores.items() if score > -np.inf]
    return sorted(possible, key=lambda subgroup: (-round(scores[subgroup], 6), subgroup))[:most]
