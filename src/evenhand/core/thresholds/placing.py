"""Where a threshold goes between the lowest score that it selects and the highest that it does not."""

from collections.abc import Iterator
from math import floor, inf, log10

import numpy as np

from evenhand.core.thresholds.curves import Curve

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def threshold_for(curve: Curve, cut: int, binned: bool = False) -> float:
    """Give a threshold that makes this cut. +∞ selects nobody and −∞ everybody, whatever a new score is.

    Where the scores are the lower edges of bins, only the edge itself is known to make the cut.
    """
    if cut in (0, curve.last):
        return inf if cut == 0 else -inf
    above = float(curve.scores[cut - 1])
    return above if binned else between(float(curve.scores[cut]), above)


def between(below: float, above: float) -> float:
    """Give a short decimal that is over `below` and not over `above`, however the scores are stored.

    The same score may come back as a float32, a float64 or text. A threshold well clear of both scores
    decides all three alike. So does one that float32 rounds up, for a new score that lands exactly on it.
    """
    if max(abs(below), abs(above)) < _LARGEST_FLOAT32:
        clear = max(_forms(below)), min(_forms(above))
        below, above = clear if clear[0] < clear[1] else (below, above)
        for candidate in _short_decimals(below, above):
            if float(np.float32(candidate)) >= candidate:
                return candidate
    return next(_short_decimals(below, above), above)


def _forms(score: float) -> tuple[float, float, float]:
    narrow = np.float32(score)
    return score, float(narrow), float(str(narrow))


def _short_decimals(below: float, above: float) -> Iterator[float]:
    middle, reach = below / 2 + above / 2, (above / 2 - below / 2) * 0.8
    if reach == 0:
        return
    coarsest = max(-floor(log10(reach)) - 1, -307)
    for places in range(coarsest, coarsest + 4):
        for steps in (0, 1, -1, 2, -2):
            candidate = round(middle + steps * 10.0**-places, places) + 0.0
            if abs(candidate - middle) <= reach and below < candidate < above:
                yield candidate
