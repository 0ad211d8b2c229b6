"""Effective sample size: how many unweighted people say as much as some weighted ones.

Arguments are sums of weights and of squared weights, over all the people or over the hits among them.
"""

import numpy as np

from evenhand.stats.arrays import Floats, divide

Sums = Floats | float


def effective_size(total: Sums, total_squared: Sums) -> Floats:
    """Give Kish's size, which is 0 where there is no weight."""
    return np.nan_to_num(divide(np.square(total), total_squared))


def design_effect(hits: Sums, total: Sums, hits_squared: Sums, total_squared: Sums) -> Floats:
    """Give how many times more a rate varies than Kish's size says, and at least 1.

    His size assumes that weights are unrelated to the outcome, and is too hopeful where the rarer outcome
    carries the larger ones.
    """
    rate = divide(hits, total)
    scatter = (1 - rate) ** 2 * hits_squared + rate**2 * (total_squared - hits_squared)
    varies = rate < 1 - 1e-12  # Sums of the same weights may differ in their last digit.
    return np.fmax(divide(scatter, varies * rate * (1 - rate) * total_squared), 1)


def effective_sample(
    hits: Floats, total: Floats, hits_squared: Floats, total_squared: Floats
) -> tuple[Floats, Floats]:
    """Give the unweighted k of n that is as informative about the rate."""
    n = effective_size(total, total_squared) / design_effect(hits, total, hits_squared, total_squared)
    return np.nan_to_num(divide(hits, total)) * n, n
