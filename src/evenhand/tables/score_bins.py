"""Counts for each score, where the rows are too many to bring into memory."""

from dataclasses import replace
from math import inf, nextafter

import narwhals as nw
import numpy as np

from evenhand.tables.cells import FINITE_SCORE, grouped_cells
from evenhand.tables.checks import Checked, check_cells
from evenhand.tables.reading import Reading
from evenhand.tables.table import MOST_CELLS

MOST_BINS = 2**14
_MEDIAN_BINS = 200
_TAIL = 0.001
_MOST_ZOOMS = 8


def count_distinct(reading: Reading, *, exact_median: bool) -> Checked:
    """Count each distinct score if those counts are sure to fit in memory, and bins of scores otherwise."""
    overview = _Pass(reading, FINITE_SCORE * 0)
    if overview.most_distinct() <= MOST_CELLS:
        return _Pass(reading, FINITE_SCORE).scored()
    bins = max(MOST_CELLS // overview.size - 3, 2)
    if exact_median:
        return _around_median(reading, overview, min(bins, _MEDIAN_BINS))
    return _in_fine_bins(reading, overview, min(bins, MOST_BINS))


def _around_median(reading: Reading, binned: "_Pass", bins: int) -> Checked:
    """Split the bin that holds the middle, until that falls between two bins or in a bin of one score."""
    while True:
        first, last = binned.holding(0.5, 0.5)
        low, high = float(binned.least[first]), float(binned.greatest[first])
        if first != last or low == high:
            return binned.scored(middle=last)
        if binned.most_distinct(first) <= MOST_CELLS // 4:
            binned = _Pass(reading, FINITE_SCORE.clip(nextafter(low, -inf), nextafter(high, inf)))
        else:
            binned = _Pass(reading, _bin_of(low, high, bins))


def _in_fine_bins(reading: Reading, binned: "_Pass", bins: int) -> Checked:
    low, high = binned.least[0], binned.greatest[0]
    for _ in range(_MOST_ZOOMS):
        binned, half_range = _Pass(reading, _bin_of(low, high, bins)), high / 2 - low / 2
        if np.array_equal(binned.least, binned.greatest):  # each bin holds one score, so nothing is lost
            return binned.scored()
        if binned.most_distinct() <= MOST_CELLS:
            return _Pass(reading, FINITE_SCORE).scored()
        # Outliers would leave nearly everyone in a few bins, so the tails give way.
        first, last = binned.holding(_TAIL, 1 - _TAIL)
        low, high = binned.least[first], binned.greatest[last]
        if not 0 < high / 2 - low / 2 < half_range / 16:
            break
    checked = binned.scored()
    return replace(checked, source=checked.source.amended(score_bins=len(binned.least)))


def _bin_of(low: float, high: float, bins: int) -> nw.Expr:
    """Any expression that never falls as the score rises will do: the edges are read back from the data."""
    score, low, high = FINITE_SCORE, float(low), float(high)
    scale = 0.5 if np.isinf(high - low) else 1.0
    share = (score.clip(low, high) * scale - low * scale) / (high * scale - low * scale or 1.0)
    outside = (score > high).cast(nw.Int32) - (score < low).cast(nw.Int32)
    return (share * float(bins)).floor().cast(nw.Int32) + outside


class _Pass:
    """One pass over the table, with each bin's least score, greatest score and mass, in rising order."""

    def __init__(self, reading: Reading, key: nw.Expr) -> None:
        cells = grouped_cells(reading, key, many=True, ranges=True)
        self._checked = checked = check_cells(reading, cells)
        mass = checked.counts.mass
        assert mass is not None
        assert cells.rows is not None
        is_mixed = np.asarray(cells.least_score) < np.asarray(cells.greatest_score)
        self.size = cells.size
        self._bin = np.unique(checked.of_kept(cells.score_key), return_inverse=True)[1]
        self._mixed_rows = np.bincount(self._bin, checked.of_kept(cells.rows * is_mixed))
        self._skipped = sum(checked.source.skipped.values())
        self._mass = np.bincount(self._bin, mass)
        self.least, self.greatest = np.full(len(self._mass), np.inf), np.full(len(self._mass), -np.inf)
        # A row that stands for nobody must not set the end of a bin that holds people.
        counted = (mass > 0) | (self._mass[self._bin] == 0)
        np.minimum.at(self.least, self._bin[counted], checked.of_kept(cells.least_score)[counted])
        np.maximum.at(self.greatest, self._bin[counted], checked.of_kept(cells.greatest_score)[counted])

    def most_distinct(self, only: int | None = None) -> float:
        """Bound the cells that counting each distinct score would give, in one bin or in all."""
        return (
            self.size + self._skipped + (self._mixed_rows.sum() if only is None else self._mixed_rows[only])
        )

    def holding(self, lower: float, upper: float) -> tuple[int, int]:
        """Give the bins that hold two quantiles. One that falls between bins takes in both."""
        reached = np.cumsum(self._mass)
        first = np.searchsorted(reached, lower * reached[-1], side="left")
        return int(first), int(np.searchsorted(reached, upper * reached[-1], side="right"))

    def scored(self, middle: int = 0) -> Checked:
        """Score each bin by its end that is nearer to the bin `middle`."""
        scores = np.concatenate([self.greatest[:middle], self.least[middle:]])
        return replace(self._checked, counts=replace(self._checked.counts, score=scores[self._bin]))
