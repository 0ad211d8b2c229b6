"""Fisher's exact test for two groups."""

from math import isqrt
from typing import Literal

import numpy as np

_TIE = 1e-7  # log-probabilities this close are equal but for rounding
_REACH = 40  # standard deviations; what lies further out is too small for a float


def fisher_exact(
    k1: float,
    n1: float,
    k2: float,
    n2: float,
    alternative: Literal["two-sided", "greater", "less"] = "two-sided",
) -> float:
    """Give the p-value for k1 of n1 against k2 of n2. "greater" asks whether the first rate is higher."""
    k1, n1, k2, n2 = int(k1), int(n1), int(k2), int(n2)
    hits, total = k1 + k2, n1 + n2
    mode = (hits + 1) * (n1 + 1) // (total + 2)
    reach = _REACH * (isqrt(min(mode, n1 - mode)) + _REACH // 4)
    first, last = max(0, hits - n2, mode - reach), min(hits, n1, mode + reach)
    possible = np.arange(first, last + 1, dtype=float)
    # Neighbouring tables' probabilities have a simple ratio, which stays accurate at any size.
    k = possible[:-1]
    steps = np.log((hits - k) * (n1 - k) / ((k + 1) * (n2 - hits + k + 1)))
    log_chance = np.concatenate([[0], np.cumsum(steps)])
    chance = np.exp(log_chance - log_chance.max())
    if alternative == "two-sided":
        observed = log_chance[k1 - first] if first <= k1 <= last else -np.inf
        as_extreme = log_chance <= observed + _TIE
    else:
        as_extreme = possible >= k1 if alternative == "greater" else possible <= k1
    return min(float(chance[as_extreme].sum() / chance.sum()), 1.0)
