"""Each group's confusion matrix, and the rates that it gives."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evenhand.stats.arrays import Bools, Floats, Ints, divide
from evenhand.stats.contrasts import Limits
from evenhand.stats.counts import Counts
from evenhand.stats.effective import effective_sample
from evenhand.stats.intervals import clopper_pearson
from evenhand.stats.metrics import CELLS, COLUMN, DENOMINATORS, NUMERATORS, RATES
from evenhand.stats.person import person_sample

_NEEDS_NO_LABEL = np.array([not rate.needs_label for rate in RATES.values()])


@dataclass(frozen=True, eq=False)
class Confusion:
    """Arrays shaped (groups, 4). Without labels, everyone counts as a negative."""

    people: Floats
    weight: Floats | None
    weight_squared: Floats | None
    labelled: bool
    by_person: Floats | None = None
    """Where some people have several rows: what `person_sample` gives."""

    @classmethod
    def of(cls, counts: Counts) -> Self:
        if counts.selected is None:
            raise ValueError("These counts hold no decisions.")
        cell = len(CELLS) * counts.group.astype(np.intp) + counts.selected
        if counts.label is not None:
            cell += 2 * counts.label

        def total(values: Floats | None) -> Floats:
            sums = np.bincount(cell, values, len(CELLS) * len(counts.groups))
            return sums.astype(float).reshape(-1, len(CELLS))

        weight, squared = (
            None if part is None else total(part) for part in (counts.weight, counts.weight_squared)
        )
        rows = cls(total(counts.people), weight, squared, counts.label is not None)
        if counts.person is None:
            return rows
        hit, among = rows.fractions(np.eye(len(CELLS)))
        return replace(rows, by_person=person_sample(counts, cell % len(CELLS), hit, among, rows.sample[1]))

    @property
    def mass(self) -> Floats:
        return self.people if self.weight is None else self.weight

    @property
    def sizes(self) -> Floats:
        return self.people.sum(axis=1)

    def take(self, groups: Ints | Bools) -> Self:
        parts = (self.weight, self.weight_squared)
        weight, squared = (None if part is None else part[groups] for part in parts)
        by_person = None if self.by_person is None else self.by_person[:, :, groups]
        return type(self)(self.people[groups], weight, squared, self.labelled, by_person)

    def fractions(self, cells: Floats) -> tuple[Floats, Floats]:
        """Sum cells into each rate's numerator and denominator, shaped (groups, rates)."""
        known = self.labelled | _NEEDS_NO_LABEL
        return cells @ NUMERATORS * known, cells @ DENOMINATORS * known

    @cached_property
    def rates(self) -> Floats:
        return divide(*self.fractions(self.mass))

    @cached_property
    def sample(self) -> tuple[Floats, Floats]:
        """The k of n that each rate's interval rests on, unless there is `by_person`."""
        if self.weight_squared is None:
            return self.fractions(self.people)
        return effective_sample(*self.fractions(self.mass), *self.fractions(self.weight_squared))

    def limits(self, rates: list[str], tail: ArrayLike) -> Limits:
        """Give limits shaped (groups, rates). `tail` is one number, or broadcasts to that."""
        columns = [COLUMN[rate] for rate in rates]
        if self.by_person is not None:
            lower, upper = (clopper_pearson(k, n, tail) for k, n in self.by_person[..., columns])
            return Limits(self.rates[:, columns], lower[0], upper[1])
        k, n = self.sample
        return Limits(self.rates[:, columns], *clopper_pearson(k[:, columns], n[:, columns], tail))
