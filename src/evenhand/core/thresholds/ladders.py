"""One running total for each group, read and searched for all the groups at once."""

from collections.abc import Sequence

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.thresholds.curves import Totals

_FEW_GROUPS = 48


class Ladders:
    """Cuts and totals are shaped (groups, tries).

    A few long totals are best searched where they lie. Many are copied end to end, to spare a loop.
    """

    def __init__(self, totals: Sequence[Totals]) -> None:
        self.totals = totals
        self.tops = np.array([[own[-1]] for own in totals], dtype=float)
        self._joined = None
        if len(totals) > _FEW_GROUPS:
            lengths = np.array([len(own) for own in totals])
            self._groups, self._starts = (
                np.arange(len(totals))[:, None],
                (lengths.cumsum() - lengths)[:, None],
            )
            # Complex numbers sort by their real part first, so no total is rounded to keep groups apart.
            self._joined = self._groups.repeat(lengths) + 1j * np.concatenate(totals, dtype=float)

    def at(self, cuts: Ints) -> Totals:
        if self._joined is not None:
            return self._joined.imag[self._starts + cuts]
        return np.array([own[cut] for own, cut in zip(self.totals, cuts, strict=True)])

    def first_reaching(self, wanted: Floats) -> Ints:
        """Give the first cut with at least this total, or one past the last."""
        if self._joined is not None:
            return self._joined.searchsorted(self._groups + 1j * wanted) - self._starts
        if (dtype := self.totals[0].dtype).kind == "i":  # given floats, NumPy would convert all the totals
            wanted = np.ceil(wanted).clip(0, self.tops + 1).astype(dtype)
        return np.array([own.searchsorted(some) for own, some in zip(self.totals, wanted, strict=True)])
