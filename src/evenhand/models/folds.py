"""Assigning people to folds at random, in a way that the order of rows and columns cannot change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evenhand.errors import InputError, option
from evenhand.language import Words
from evenhand.models.levels import Distinct, Levels, distinct
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.counts import Counts
from evenhand.stats.effective import effective_size
from evenhand.stats.names import fold
from evenhand.stats.person import headcount, squares_by_person
from evenhand.tables.inputs import Input

_FEWEST_UNITS = 100  # rows; a smaller table with counts is a cross-tabulation, whatever its numbers are

Progress = Callable[[int, int], None]
"""Hears how many steps are done, and of how many."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that take part, and their columns."""

    counts: Counts
    columns: tuple[Distinct, ...]
    whole_rows: bool
    """The people of a counted row stay together, and are one observation."""

    @property
    def observations(self) -> float:
        if self.counts.person is not None:
            return min(headcount(self.counts), len(self.counts) if self.whole_rows else np.inf)
        return len(self.counts) if self.whole_rows else float(self.counts.sizes.sum())


@dataclass(frozen=True, eq=False)
class FoldAssignment:
    """Entries of people who are alike in every level and are in one fold, in a shuffled order."""

    row: Ints
    """A row that the entry's people are like."""
    fold: Ints
    people: Floats
    weight: Floats
    weight_squared: Floats
    """Both are scaled, so that the weights add up to the effective sample size."""
    weighted: bool

    def take(self, entries: Ints) -> Self:
        kept = {name: values[entries] for name, values in vars(self).items() if name != "weighted"}
        return replace(self, **kept)

    def totals(self, cell: Ints, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
        """Add up the weights, and their squares, in each cell of a table."""
        weight = np.bincount(cell, self.weight, prod(shape)).astype(float, copy=False).reshape(shape)
        if not self.weighted:
            return weight, weight
        return weight, np.bincount(cell, self.weight_squared, prod(shape)).astype(float).reshape(shape)


def check_width(inputs: Sequence[Input], most: int, task: Words) -> None:
    if len(inputs) > most:
        raise InputError(
            f"inputs: there are {len(inputs):,} columns, and the limit for {task[0]} is {most}. "
            f"Choose some with {option('inputs')} or {option('exclude')}.",
            f"inputs: 열이 {len(inputs):,}개인데, {task[1]}에는 {most}개까지만 쓸 수 있습니다. "
            f"{option('inputs')} 또는 {option('exclude')} 옵션으로 줄이세요.",
        )


def take_sample(inputs: Sequence[Input], counts: Counts, wanted: Bools, named: bool) -> Sample:
    """Keep the wanted rows that stand for somebody."""
    kept = wanted if counts.mass is None else wanted & (counts.mass > 0)
    if not kept.all():
        rows = np.flatnonzero(kept)
        counts, inputs = counts.take(rows), [column.take(rows) for column in inputs]
    columns = tuple(distinct(column, counts.people, named) for column in inputs)
    # People who share a measurement that nobody else has are one observation, copied. If they
    # fell in different folds, a model would be tested on the very rows that it had learned.
    whole_rows = (
        counts.people is not None
        and len(counts) >= _FEWEST_UNITS
        and bool(counts.people.max() > 1)
        and any(column.measures_rows for column in columns)
    )
    return Sample(counts, columns, whole_rows)


def assign_folds(
    sample: Sample, columns: Sequence[Levels], outcome: Ints, folds: int, seed: int = 0
) -> FoldAssignment:
    """Put each person in a random fold. A count gives exactly what repeated rows would."""
    counts = sample.counts
    people = np.ones(len(counts)) if counts.people is None else counts.people
    units = np.ones(len(counts)) if sample.whole_rows else people
    unit_weight = (people if counts.weight is None else counts.weight) / units
    # Rows that are alike get one key, and the keys' order is a shuffle that depends only on the content.
    key = _splitmix64(np.arange(int(outcome.max()) + 1, dtype=np.uint64))[outcome]
    varying = [column for column in columns if column.codes.min() < column.codes.max()]
    for place, column in enumerate(sorted(varying, key=lambda column: (fold(column.name), column.name)), 1):
        key += _splitmix64(np.arange(column.size, dtype=np.uint64) + np.uint64(place << 32))[column.codes]
    if sample.whole_rows:
        key += _splitmix64(people.astype(np.float64).view(np.uint64))
    if counts.weight is not None:
        relative = (unit_weight / unit_weight.max()).astype(np.float32)
        key += _splitmix64(relative.view(np.uint32).astype(np.uint64))
    if counts.person is not None:
        key = _splitmix64(key) + _splitmix64((counts.person + 1).astype(np.uint64))

    order = np.argsort(key)
    key = key[order]
    firsts = np.flatnonzero(np.append(True, key[1:] != key[:-1]))
    kind, folded, size = _multinomial(np.add.reduceat(units[order], firsts), folds, seed)
    row = order[firsts[kind]]
    each = unit_weight[row] / unit_weight.max()

    def squares() -> Floats:
        own = size * each**2
        return own if counts.person is None else squares_by_person(counts.person[row], size * each, own)

    total = (size * each).sum()
    each *= effective_size(total, squares().sum()) / total
    if counts.person is not None:
        # Drawn from a stream of its own, so that it owes nothing to the folds of rows that name nobody.
        drawn = np.random.RandomState([seed, 1]).randint(folds, size=int(counts.person.max()) + 2)
        folded = np.where(counts.person[row] < 0, folded, drawn[counts.person[row]])
    weighted = sample.whole_rows or counts.weight is not None or counts.person is not None
    return FoldAssignment(row, folded, size * (people / units)[row], size * each, squares(), weighted)


def _multinomial(units: Floats, folds: int, seed: int) -> tuple[Ints, Ints, Floats]:
    """Spread each kind's units. Give, for each share that is not empty, its kind, its fold and its size."""
    random = np.random.RandomState(seed)  # this generator's stream is the same in every NumPy version
    shares = np.zeros((len(units), folds))
    alone = np.flatnonzero(units == 1)
    shares[alone, random.randint(folds, size=len(alone), dtype=np.uint8)] = 1
    several = np.flatnonzero(units != 1)
    left = np.rint(units[several]).astype(np.long)
    for index in range(folds):
        taken = random.binomial(left, 1 / (folds - index))
        shares[several, index] = taken
        left -= taken
    filled = np.flatnonzero(shares)
    return filled // folds, filled % folds, shares.ravel()[filled]


def _splitmix64(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Scramble 64-bit words."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
