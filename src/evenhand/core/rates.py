"""The definitions of the rates and the gaps."""

import numpy as np
from numpy.typing import ArrayLike

from evenhand.core.arrays import Floats

CELLS = ("tn", "fp", "fn", "tp")
"""The confusion matrix, flattened: a cell's position is 2 × label + decision."""

RATES = {
    "base_rate": (("tp", "fn"), CELLS),
    "selection_rate": (("tp", "fp"), CELLS),
    "accuracy": (("tp", "tn"), CELLS),
    "tpr": (("tp",), ("tp", "fn")),
    "fpr": (("fp",), ("fp", "tn")),
    "fnr": (("fn",), ("tp", "fn")),
    "tnr": (("tn",), ("fp", "tn")),
    "ppv": (("tp",), ("tp", "fp")),
    "npv": (("tn",), ("tn", "fn")),
}
"""Each rate's numerator and denominator, as sums of cells."""

GAPS = {
    "demographic_parity": ("selection_rate",),
    "equal_opportunity": ("tpr",),
    "predictive_equality": ("fpr",),
    "predictive_parity": ("ppv",),
    "equalized_odds": ("tpr", "fpr"),
}
"""The rates that each gap compares. With two, the gap is the larger."""

NEED_NO_LABEL = ("selection_rate", "demographic_parity", "impact_ratio")

NUMERATORS = np.array([[cell in above for above, _ in RATES.values()] for cell in CELLS], dtype=float)
DENOMINATORS = np.array([[cell in below for _, below in RATES.values()] for cell in CELLS], dtype=float)


def divide(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, with NaN wherever the denominator is zero."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))


def rate_values(cells: Floats, rate: str) -> Floats:
    """Give a rate for confusion matrices shaped (..., 4)."""
    column = list(RATES).index(rate)
    return divide(cells @ NUMERATORS[:, column], cells @ DENOMINATORS[:, column])


def spread(values: Floats) -> Floats:
    """Give the highest minus the lowest along the last axis: NaN unless two values are defined."""
    highest = np.fmax.reduce(values, axis=-1, initial=-np.inf)
    lowest = np.fmin.reduce(values, axis=-1, initial=np.inf)
    return np.where(np.isfinite(values).sum(axis=-1) >= 2, highest - lowest, np.nan)


def gap_values(cells: Floats, gap: str) -> Floats:
    """Give a gap for confusion matrices shaped (..., groups, 4), without intervals."""
    return np.max([spread(rate_values(cells, rate)) for rate in GAPS[gap]], axis=0)
