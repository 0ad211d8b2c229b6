"""The cross-validated AUC and its interval, from a table of counts."""

from math import sqrt

import numpy as np

from evenhand.stats.arrays import Floats
from evenhand.stats.intervals import Estimate

# DeLong's variance treats the scores as fixed. Here each fold also trains the other folds' scores, so every
# pair of folds enters twice, and for a column that is pure noise the true variance is up to twice as large.
_SHARED_TRAINING = 2


def cross_validated_auc(score: Floats, weight: Floats, weight_squared: Floats, z: float) -> Estimate:
    """Give the chance that a member outscores a non-member of the same fold. A tie counts half.

    `score` is shaped (folds, cells). The weights are shaped (2, folds, cells): non-members, then members.
    """
    others, members = weight
    beaten = _weight_below(score, others)
    beating = members.sum(axis=1, keepdims=True) - _weight_below(score, members)
    sizes = weight.sum(axis=2, keepdims=True)
    pairs = float((sizes[0] * sizes[1]).sum())
    if pairs == 0:
        return Estimate()
    auc = min(float((members * beaten).sum()) / pairs, 1.0)
    influence = np.array([beating - auc * sizes[1], beaten - auc * sizes[0]]) / pairs
    variance = _SHARED_TRAINING * float((weight_squared * influence**2).sum())
    # When no pair is out of order the variance is 0, though the next person might be. Allow for one.
    one_person = float((weight_squared.sum(axis=(1, 2)) / sizes.sum(axis=(1, 2)) ** 2).sum())
    reach = z * sqrt(variance + (one_person / 2) ** 2)
    return Estimate(auc, max(auc - reach, 0.0), min(auc + reach, 1.0))


def _weight_below(score: Floats, weight: Floats) -> Floats:
    """Give, for each cell, the weight in its fold with a lower score, plus half of that with the same."""
    below = np.empty_like(weight)
    for index, (scores, weights) in enumerate(zip(score, weight, strict=True)):
        rank = np.unique(scores, return_inverse=True)[1]
        tied = np.bincount(rank, weights)
        below[index] = (np.cumsum(tied) - tied / 2)[rank]
    return below
