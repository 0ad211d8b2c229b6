"""Fisher's exact test for two groups."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from evenhand.stats.arrays import BLOCK, Floats

Alternative = Literal["two-sided", "greater", "less"]
_TIE = 1e-7  # log-probabilities this close are equal but for rounding
_REACH = 40  # standard deviations; what lies further out is too small for a float
_BEYOND = 8  # standard deviations; tables that much rarer than the observed one add nothing


def fisher_exact(
    k1: ArrayLike, n1: ArrayLike, k2: ArrayLike, n2: ArrayLike, alternative: Alternative = "two-sided"
) -> Floats:
    """Give the p-values for k1 of n1 against k2 of n2. "greater" asks whether the first rate is higher."""
    shape = np.broadcast(k1, n1, k2, n2).shape
    own, size, hits, others = np.reshape(np.broadcast_arrays(k1, n1, np.add(k1, k2), n2), (4, -1)).astype(
        float
    )
    total = size + others
    mode = np.floor((hits + 1) * (size + 1) / (total + 2))
    deviation = np.sqrt(hits * (total - hits) * size * others / np.maximum(total, 1) ** 3) + 2
    # Log-probabilities fall with the squared distance. A skewed tail falls as far within twice the distance.
    reach = np.ceil(
        np.minimum(np.hypot(2 * (own - mode), _BEYOND * deviation), _REACH * (deviation + _BEYOND))
    )
    first, last = (
        np.maximum(np.maximum(hits - others, 0), mode - reach),
        np.minimum(np.minimum(hits, size), mode + reach),
    )
    tables, step = (
        np.array([own, size, hits, others, first, last])[..., None],
        max(BLOCK // int((last - first).max(initial=0) + 1), 1),
    )
    blocks = [_p_values(tables[:, at : at + step], alternative) for at in range(0, len(own), step)]
    return np.concatenate([[], *blocks]).reshape(shape)


def _p_values(tables: Floats, alternative: Alternative) -> Floats:
    own, size, hits, others, first, last = tables
    possible = first + np.arange((last - first).max() + 1)
    # Neighbouring tables' probabilities have a simple ratio, which stays accurate at any size.
    k = possible - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        steps = np.log((hits - k) * (size - k) / (possible * (others - hits + possible)))
    steps[:, 0], steps[possible > last] = 0, -np.inf
    log_chance = np.cumsum(steps, axis=1)
    chance = np.exp(log_chance - log_chance.max(axis=1, keepdims=True))
    if alternative == "two-sided":
        observed = np.max(log_chance, axis=1, where=possible == own, initial=-np.inf, keepdims=True)
        as_extreme = log_chance <= observed + _TIE
    else:
        as_extreme = possible >= own if alternative == "greater" else possible <= own
    return np.minimum((chance * as_extreme).sum(axis=1) / chance.sum(axis=1), 1)
