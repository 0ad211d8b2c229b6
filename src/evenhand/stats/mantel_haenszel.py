"""Pool two-by-two tables over strata (Mantel and Haenszel, 1959).

Each argument has one entry for each stratum: k1 of n1 in the group, and k2 of n2 in the reference.
"""

from math import erfc, exp, inf, nan, sqrt

import numpy as np

from evenhand.stats.arrays import Floats, divide
from evenhand.stats.contrasts import Limits
from evenhand.stats.intervals import Estimate, clopper_pearson

_MANY_STRATA, _TINY_STRATUM = 15, 8


def shares(n1: Floats, n2: Floats) -> Floats:
    """Give each stratum's share of the pooled rates."""
    weight = n1 * n2 / (n1 + n2)
    return weight / weight.sum()


def pooled_rates(k1: Floats, n1: Floats, k2: Floats, n2: Floats, tail: float) -> tuple[Limits, Limits]:
    """Give both groups' rates over the same mix of strata. Their quotient is the Mantel–Haenszel ratio.

    Each takes exact limits at its effective sample size, since the usual large-sample variance finds
    differences between equal groups where one is small and selection is rare.
    """
    sizes = np.array([n1, n2])
    share, each = shares(n1, n2), np.array([k1, k2]) / sizes
    rates = np.minimum((share * each).sum(axis=1), 1)
    leverage = share**2 / sizes

    def matching(variances: Floats) -> Floats:
        return divide(rates * (1 - rates), (leverage * variances).sum(axis=1))

    # Kish's size stands, unless the strata's own variances show it to be too small or too large. A tiny
    # stratum shows too little variance, so the size is raised only as far as a cautious one allows.
    shrunk = (each * sizes + 0.5) / (sizes + 1)
    least, most = matching(shrunk * (1 - shrunk) * (1 + 1 / sizes)), matching(each * (1 - each))
    n = np.fmin(np.maximum(1 / leverage.sum(axis=1), least), np.where(most > 0, most, nan))
    limits = Limits(rates, *clopper_pearson(rates * n, n, tail))
    return limits.take(0), limits.take(1)


def is_matched(n1: Floats, n2: Floats) -> bool:
    """Whether the strata are many and tiny, as pairs are. Each rate's own limits then waste the matching."""
    weight = shares(n1, n2)
    return bool(1 / (weight**2).sum() >= _MANY_STRATA and weight @ (n1 + n2) <= _TINY_STRATUM)


def matched(k1: Floats, n1: Floats, k2: Floats, n2: Floats, z: float) -> tuple[Estimate, Estimate]:
    """Give the pooled difference and ratio, with the variance taken over strata.

    One stratum is added in which only the group is selected, and one with only the reference. For pairs
    that is Bonett and Price's (2012) interval. The ratio's is Fieller's, so the two always agree.
    """
    weight, rates = shares(n1, n2), np.array([k1 / n1, k2 / n2])
    own, theirs = (rates @ weight).tolist()
    weight, rates = np.append(weight, [(weight**2).sum()] * 2), np.hstack([rates, np.eye(2)])
    weight /= weight.sum()
    top, bottom = means = rates @ weight
    spread = z * weight * (rates - means[:, None])
    (of_top, shared), (_, of_bottom) = spread @ spread.T
    reach = sqrt(of_top - 2 * shared + of_bottom)
    low, high = max(top - bottom - reach, -1), min(top - bottom + reach, 1)
    difference = Estimate(own - theirs, min(float(low), own - theirs), max(float(high), own - theirs))
    if not theirs:
        return difference, Estimate()
    a, b, c = bottom**2 - of_bottom, top * bottom - shared, top**2 - of_top
    root = b + sqrt(max(b**2 - a * c, 0))
    low, high = c / root if c > 0 else 0, root / a if a > 0 else inf
    return difference, Estimate(own / theirs, min(float(low), own / theirs), max(float(high), own / theirs))


def pooled_odds_ratio(k1: Floats, n1: Floats, k2: Floats, n2: Floats, z: float) -> Estimate:
    """Pool the odds ratios, with Robins, Breslow and Greenland's (1986) variance."""
    total = n1 + n2
    tops, bottoms = k1 * (n2 - k2) / total, (n1 - k1) * k2 / total
    top, bottom = tops.sum(), bottoms.sum()
    agreeing = (k1 + n2 - k2) / total
    shares = divide(tops, top) + divide(bottoms, bottom)
    variance = (shares * (divide(agreeing, top) + divide(1 - agreeing, bottom))).sum() / 2
    if bottom <= 0:
        return Estimate()
    value = float(top / bottom)
    if not variance > 1e-12:  # none or all selected: the formula would claim certainty
        return Estimate(value, 0.0, inf)
    reach = exp(min(z * sqrt(variance), 700))
    return Estimate(value, value / reach, value * reach)


def p_value(k1: Floats, n1: Floats, k2: Floats, n2: Floats) -> float:
    """Test that no stratum differs, two-sided and without a continuity correction."""
    total, hits = n1 + n2, k1 + k2
    variance = (n1 * n2 * hits * (total - hits) / (total**2 * (total - 1))).sum()
    excess = (k1 - n1 * hits / total).sum()
    return erfc(abs(excess) / sqrt(2 * variance)) if variance > 1e-12 else nan
