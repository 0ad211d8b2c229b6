"""The highest value in each of many runs of one array."""

import numpy as np

from evenhand.core.arrays import Floats, Ints


class Peaks:
    """A run's highest value is at one of its ends or at a peak inside it, and the same holds among the peaks.

    Each level keeps at most half of the one below, so building takes linear time and a query logarithmic.
    """

    def __init__(self, values: Floats) -> None:
        self.values = values
        self._levels: list[Ints] = []
        positions = None
        while len(values) > 2:
            rises = values[1:] > values[:-1]
            peaks = np.flatnonzero(rises[:-1] > rises[1:]) + 1
            if not len(peaks):
                break
            values, positions = values[peaks], peaks if positions is None else positions[peaks]
            self._levels.append(positions)

    def highest(self, first: Ints, last: Ints) -> Ints:
        """Give the position of the highest value from each `first` to its `last`, both included."""
        shape, first, last = first.shape, first.ravel(), last.ravel()
        best = self._higher(first, last)
        runs = np.arange(len(best))
        for positions in self._levels:
            start, end = positions.searchsorted(first), positions.searchsorted(last)
            has_peak = np.flatnonzero(start < end)
            if not len(has_peak):
                break
            runs, first, last = runs[has_peak], positions[start[has_peak]], positions[end[has_peak] - 1]
            best[runs] = self._higher(best[runs], self._higher(first, last))
        return best.reshape(shape)

    def _higher(self, one: Ints, other: Ints) -> Ints:
        return np.where(self.values[other] > self.values[one], other, one)
