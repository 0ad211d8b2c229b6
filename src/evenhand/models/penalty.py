"""The training penalty: a smooth stand-in for a gap, on predicted probabilities instead of decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

import numpy as np

from evenhand.errors import InputError, listed
from evenhand.stats.arrays import Bools, Floats, Ints

MAX_STRENGTH = 10_000
"""Far past the point where the groups' mean probabilities meet. More would only slow the fit."""

COMPARED_LABELS = {
    "demographic_parity": ((False, True),),
    "equal_opportunity": ((True,),),
    "equalized_odds": ((False,), (True,)),
}
"""For each constraint, the sets of rows within which groups are compared, by their labels."""


def check_penalty(constraint: object, strength: object) -> None:
    if not isinstance(constraint, str) or constraint not in COMPARED_LABELS:
        raise InputError(
            f"constraint must be one of {listed(COMPARED_LABELS)}, not {constraint!r}.",
            f"constraint 값은 {listed(COMPARED_LABELS)} 중에서 고르세요. 받은 값은 {constraint!r}입니다.",
        )
    check_strength(strength)


def check_strength(strength: object) -> None:
    if not (isinstance(strength, Real) and 0 <= float(strength) <= MAX_STRENGTH):
        raise InputError(
            f"strength must be a number from 0 to {MAX_STRENGTH:,}, not {strength!r}.",
            f"strength 값은 0부터 {MAX_STRENGTH:,}까지의 숫자여야 합니다. 받은 값은 {strength!r}입니다.",
        )


@dataclass(frozen=True, eq=False)
class Penalty:
    """`strength` × the mean, over pairs of groups, of the squared difference in mean probability."""

    constraint: str
    strength: float
    group: Ints
    """Each training row's group. A row of group -1 is unknown, and is compared with nobody."""

    def __post_init__(self) -> None:
        check_penalty(self.constraint, self.strength)


@dataclass(frozen=True, eq=False)
class Disparity:
    """The penalty at strength 1, on given rows, as a function of the mean probability in each *cell*.

    A cell is one group's rows within one compared set. A group with no rows there has no cell.
    """

    cell: Ints
    """Each row's cell. Rows that are compared with nobody are in one more cell, after the last."""
    share: Floats
    """Each row's share of its cell's weight."""
    sets: tuple[slice, ...]
    """The cells that are compared with each other."""
    cells: int

    @classmethod
    def of(cls, constraint: str, group: Ints, label: Bools, weight: Floats | None = None) -> Self:
        key = 2 * (group.astype(np.intp) + 1) + label
        mass = np.bincount(key, weight, int(key.max(initial=0)) // 2 * 2 + 2).reshape(-1, 2)
        cell = np.full(mass.shape, -1)
        share = np.zeros(mass.shape)
        sets, cells = [], 0
        for labels in COMPARED_LABELS[constraint]:
            columns = np.array(labels, np.intp)
            totals = mass[:, columns].sum(axis=1)
            present = 1 + np.flatnonzero(totals[1:])[:, None]
            if len(present) > 1:
                cell[present, columns] = cells + np.arange(len(present))[:, None]
                share[present, columns] = 1 / totals[present]
                sets.append(slice(cells, cells := cells + len(present)))
        cell[cell < 0] = cells
        shares = share.ravel()[key]
        return cls(cell.ravel()[key], shares if weight is None else shares * weight, tuple(sets), cells)

    def take(self, rows: Ints) -> Self | None:
        """Narrow to some of the rows, unless that would leave a cell empty."""
        cell, share = self.cell[rows], self.share[rows]
        totals = np.bincount(cell, share, self.cells + 1)[:-1]
        if not totals.all():
            return None
        return replace(self, cell=cell, share=share / np.append(totals, 1.0)[cell])

    def means(self, probability: Floats) -> Floats:
        return np.bincount(self.cell, self.share * probability, self.cells + 1)[:-1].astype(float)

    def gradient(self, means: Floats) -> Floats:
        """Give the derivative by each cell's mean. It is linear, so it also applies the second derivative."""
        gradient = np.zeros(means.shape)
        for cells in self.sets:
            compared = means[cells]
            gradient[cells] = 4 / (len(compared) - 1) * (compared - compared.mean(axis=0))
        return gradient

    def value(self, means: Floats) -> float:
        return float(sum(2 * np.var(means[cells], ddof=1) for cells in self.sets))

    def slopes(self, means: Floats) -> Floats:
        """Give the derivative by each row's probability."""
        slopes = np.append(self.gradient(means), 0.0)[self.cell]
        slopes *= self.share
        return slopes

    def curvature_bound(self, factors: Floats) -> Floats:
        """Give each row its cell's factor, times a bound on the second derivative by that cell's mean."""
        bound = np.zeros(self.cells + 1)
        for cells in self.sets:
            bound[cells] = 4 / (cells.stop - cells.start - 1) * factors[cells]
        return bound[self.cell]

    def rows_of_cells(self) -> Sequence[Ints]:
        order = np.argsort(self.cell.astype(np.min_scalar_type(self.cells)), kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.cell, minlength=self.cells + 1))[:-1])[:-1]
