"""How large a difference a scan could have missed."""

from math import nan

import numpy as np

from evenhand.core.intervals import normal_quantile, wilson
from evenhand.core.scan.metrics import Side

SHARES = 0.005, 0.02, 0.1
POWER = 0.8
# To be suggested at all, a subgroup must stand out from the best of very many chance ones. That is harder
# than being confirmed. simulations/scan.py checks this figure on subgroups of three conditions.
_STANDS_OUT = 6.5


def detectable_rate(overall: float, size: float, share: float, side: Side) -> float:
    """Give the rate at which a share of the people is found with the chance `POWER`.

    `size` is the effective size of the whole denominator.
    """
    base = overall if side == "higher" else 1 - overall
    base = min(max(base, 1 / (size + 2)), 1 - 1 / (size + 2))
    searched = size * share / 2
    seen = np.linspace(base, 1, 4_001)[:-1]
    divergence = seen * np.log(seen / base) + (1 - seen) * np.log((1 - seen) / (1 - base))
    enough = seen[searched * (1 - share) * divergence >= _STANDS_OUT**2 / 2]
    if not len(enough):
        return nan
    rate = float(wilson(enough[0], searched, normal_quantile(POWER))[1])
    return rate if side == "higher" else 1 - rate
