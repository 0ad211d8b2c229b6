"""Counts for each score where the rows are too many to bring into memory."""

from dataclasses import replace

import narwhals as nw
import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.tables.cells import FINITE_SCORE, Cells, grouped_cells
from evenhand.tables.checks import Checked, check_cells
from evenhand.tables.reading import MOST_CELLS, Reading

MOST_BINS = 2**16
_TAIL = 0.001
_ZOOMS = 8


def count_distinct(reading: Reading, *, exact_median: bool) -> Checked:
    """Count each distinct score if the counts fit in memory, and fine bins of scores otherwise."""
    overview = _Binned(reading, FINITE_SCORE * 0)
    bins = min(MOST_BINS, max(MOST_CELLS // overview.cells.size - 3, 2))
    if overview.cells.rows is not None and overview.cells.rows.sum() <= MOST_CELLS:
        return _Binned(reading, FINITE_SCORE).checked_at(0)
    low, high = overview.least[0], overview.greatest[0]
    for zoom in range(10_000):
        binned = _Binned(reading, _bin_of(low, high, bins))
        if np.array_equal(binned.least, binned.greatest):  # each bin holds one score, so nothing is lost
            return binned.checked_at(0)
        if exact_median:
            # Once the middle is at a bin's end, or in a bin of one score, it is known.
            first, last = binned.holding(0.5, 0.5)
            if first != last or binned.least[first] == binned.greatest[first]:
                return binned.checked_at(last, summarised=True)
        else:
            # Outliers would leave nearly everyone in a few bins, so the tails give way.
            first, last = binned.holding(_TAIL, 1 - _TAIL)
            if zoom == _ZOOMS or last == first == 0 or binned.span(first, last) * 16 > high / 2 - low / 2:
                return binned.checked_at(0, summarised=True)
        low, high = binned.least[first], binned.greatest[last]
    raise AssertionError("each zoom narrows the range")


def _bin_of(low: float, high: float, bins: int) -> nw.Expr:
    """Any expression that never falls as the score rises will do: the edges are read back from the data."""
    low, high = float(low), float(high)
    share = (FINITE_SCORE.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2 or 1.0)
    outside = (high < FINITE_SCORE).cast(nw.Int32) - (low > FINITE_SCORE).cast(nw.Int32)
    return (share * float(bins)).floor().cast(nw.Int32) + outside


class _Binned:
    """One pass over the table, and each bin's least score, greatest score and mass, in rising order."""

    def __init__(self, reading: Reading, key: nw.Expr) -> None:
        self.cells: Cells = grouped_cells(reading, key, greatest=True)
        self.checked = check_cells(reading, self.cells)
        self.bin: Ints = np.unique(self.checked.of_kept(self.cells.score_key), return_inverse=True)[1]
        self.mass = np.bincount(self.bin, self.checked.counts.mass)
        self.least: Floats = np.full(len(self.mass), np.inf)
        self.greatest: Floats = np.full(len(self.mass), -np.inf)
        np.minimum.at(self.least, self.bin, self.checked.of_kept(self.cells.least_score))
        np.maximum.at(self.greatest, self.bin, self.checked.of_kept(self.cells.greatest_score))

    def holding(self, lower: float, upper: float) -> tuple[int, int]:
        """Give the bins that hold two quantiles. One that falls between bins takes in both."""
        reached = np.cumsum(self.mass)
        first = np.searchsorted(reached, lower * reached[-1], side="left")
        return int(first), int(np.searchsorted(reached, upper * reached[-1], side="right"))

    def span(self, first: int, last: int) -> float:
        return self.greatest[last] / 2 - self.least[first] / 2

    def checked_at(self, middle: int, *, summarised: bool = False) -> Checked:
        """Score each bin by its end that is nearer to the bin `middle`."""
        scores = np.concatenate([self.greatest[:middle], self.least[middle:]])
        source = self.checked.source
        if summarised:
            source = replace(source, options={**source.options, "score_bins": len(scores)})
        return replace(
            self.checked, counts=replace(self.checked.counts, score=scores[self.bin]), source=source
        )
