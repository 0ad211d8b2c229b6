"""Counts for each score, where the rows are too many to bring into memory."""

from dataclasses import replace

import narwhals as nw
import numpy as np

from evenhand.tables.cells import FINITE_SCORE, grouped_cells
from evenhand.tables.checks import Checked, check_cells
from evenhand.tables.reading import Reading
from evenhand.tables.table import MOST_CELLS

MOST_BINS = 2**16
_TAIL = 0.001
_MOST_ZOOMS = 8


def count_distinct(reading: Reading, *, exact_median: bool) -> Checked:
    """Count each distinct score if those counts are sure to fit in memory, and fine bins otherwise."""
    binned = _Pass(reading, FINITE_SCORE * 0)
    bins = min(MOST_BINS, max(MOST_CELLS // binned.size - 3, 2))
    low, high, zooms = binned.least[0], binned.greatest[0], 0
    while binned.most_distinct > MOST_CELLS:
        binned = _Pass(reading, _bin_of(low, high, bins))
        if np.array_equal(binned.least, binned.greatest):  # each bin holds one score, so nothing is lost
            return binned.scored()
        if exact_median:
            # The middle is known once it falls between two bins, or in a bin of one score.
            first, last = binned.holding(0.5, 0.5)
            if first != last or binned.least[first] == binned.greatest[first]:
                return binned.scored(middle=last)
        else:
            # Outliers would leave nearly everyone in a few bins, so the tails give way.
            first, last = binned.holding(_TAIL, 1 - _TAIL)
            is_fine = not 0 < binned.greatest[last] / 2 - binned.least[first] / 2 < (high / 2 - low / 2) / 16
            if (is_fine or zooms == _MOST_ZOOMS) and binned.most_distinct > MOST_CELLS:
                checked = binned.scored()
                options = {**checked.source.options, "score_bins": len(binned.least)}
                return replace(checked, source=replace(checked.source, options=options))
        low, high, zooms = binned.least[first], binned.greatest[last], zooms + 1
    return _Pass(reading, FINITE_SCORE).scored()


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
        cells = grouped_cells(reading, key, greatest=True)
        self._checked = checked = check_cells(reading, cells)
        mass = checked.counts.mass
        assert mass is not None
        assert cells.rows is not None
        is_mixed = np.asarray(cells.least_score) < np.asarray(cells.greatest_score)
        self.size = cells.size
        self.most_distinct = cells.rows[is_mixed].sum() + cells.size
        """The most cells that counting each distinct score could give."""
        self._bin = np.unique(checked.of_kept(cells.score_key), return_inverse=True)[1]
        self._mass = np.bincount(self._bin, mass)
        self.least, self.greatest = np.full(len(self._mass), np.inf), np.full(len(self._mass), -np.inf)
        # A row that stands for nobody must not set the end of a bin that holds people.
        counted = (mass > 0) | (self._mass[self._bin] == 0)
        np.minimum.at(self.least, self._bin[counted], checked.of_kept(cells.least_score)[counted])
        np.maximum.at(self.greatest, self._bin[counted], checked.of_kept(cells.greatest_score)[counted])

    def holding(self, lower: float, upper: float) -> tuple[int, int]:
        """Give the bins that hold two quantiles. One that falls between bins takes in both."""
        reached = np.cumsum(self._mass)
        first = np.searchsorted(reached, lower * reached[-1], side="left")
        return int(first), int(np.searchsorted(reached, upper * reached[-1], side="right"))

    def scored(self, middle: int = 0) -> Checked:
        """Score each bin by its end that is nearer to the bin `middle`."""
        scores = np.concatenate([self.greatest[:middle], self.least[middle:]])
        return replace(self._checked, counts=replace(self._checked.counts, score=scores[self._bin]))
