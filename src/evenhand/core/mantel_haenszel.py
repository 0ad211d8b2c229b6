"""Pool two-by-two tables over strata (Mantel and Haenszel, 1959).

Each argument has one entry for each stratum: k1 of n1 in the group, and k2 of n2 in the reference.
"""

from math import erfc, exp, inf, nan, sqrt

from evenhand.core.arrays import Floats
from evenhand.core.intervals import Estimate
from evenhand.core.rates import divide


def pooled_ratio(k1: Floats, n1: Floats, k2: Floats, n2: Floats, z: float) -> Estimate:
    """Pool the ratios of the rates, with Greenland and Robins' (1985) variance."""
    total = n1 + n2
    top, bottom = (k1 * n2 / total).sum(), (k2 * n1 / total).sum()
    scatter = ((n1 * n2 * (k1 + k2) - k1 * k2 * total) / total**2).sum()
    return _on_log_scale(top, bottom, float(divide(scatter, top * bottom)), z)


def pooled_odds_ratio(k1: Floats, n1: Floats, k2: Floats, n2: Floats, z: float) -> Estimate:
    """Pool the odds ratios, with Robins, Breslow and Greenland's (1986) variance."""
    total = n1 + n2
    tops, bottoms = k1 * (n2 - k2) / total, (n1 - k1) * k2 / total
    top, bottom = tops.sum(), bottoms.sum()
    agreeing = (k1 + n2 - k2) / total
    shares = divide(tops, top) + divide(bottoms, bottom)
    variance = (shares * (divide(agreeing, top) + divide(1 - agreeing, bottom))).sum() / 2
    return _on_log_scale(top, bottom, float(variance), z)


def excess(k1: Floats, n1: Floats, k2: Floats, n2: Floats) -> float:
    """Give the group's hits beyond those expected if both had one rate in each stratum."""
    return float((k1 - n1 * (k1 + k2) / (n1 + n2)).sum())


def p_value(k1: Floats, n1: Floats, k2: Floats, n2: Floats) -> float:
    """Test that no stratum differs, two-sided and without a continuity correction."""
    total, hits = n1 + n2, k1 + k2
    variance = (n1 * n2 * hits * (total - hits) / (total**2 * (total - 1))).sum()
    return erfc(abs(excess(k1, n1, k2, n2)) / sqrt(2 * variance)) if variance > 1e-12 else nan


def _on_log_scale(top: float, bottom: float, variance: float, z: float) -> Estimate:
    if bottom <= 0:
        return Estimate()
    value = float(top / bottom)
    if not variance > 1e-12:  # none or all selected: the formula would claim certainty
        return Estimate(value, 0.0, inf)
    reach = exp(min(z * sqrt(variance), 700))
    return Estimate(value, value / reach, value * reach)
