"""The thresholds with the least (1 − accuracy) + strength × gap, for any number of groups."""

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counts import Counts
from evenhand.core.rates import GAPS, spread
from evenhand.core.thresholds.branching import Examined, maximise
from evenhand.core.thresholds.curves import group_curves
from evenhand.core.thresholds.cuts import Cuts
from evenhand.core.thresholds.goal import Costs
from evenhand.core.thresholds.placing import threshold_for
from evenhand.core.thresholds.window import SLACK

_TIE_BREAK = 1e-9  # a little more strength, so that the smaller gap wins among equals


def penalised_thresholds(counts: Counts, constraint: str, strength: float) -> Floats:
    """Give one threshold for each of `counts.groups`. +∞ selects nobody and −∞ everybody.

    A group with an unknown part is in no gap, and takes its most accurate threshold. One with no entries
    takes 0.5.
    """
    curves = group_curves(counts)
    everyone = Cuts(curves, (), Costs())
    chosen = everyone.cheapest()[:, 0]
    compared = [index for index, group in enumerate(counts.groups) if None not in group]
    if len(compared) > 1:
        price = (strength + _TIE_BREAK) * sum(curve.positives + curve.negatives for curve in curves)
        chosen[compared] = _search(Cuts([curves[i] for i in compared], GAPS[constraint], Costs()), price or 1)
    pairs = zip(curves, chosen.tolist(), strict=True)
    return np.array([threshold_for(curve, cut) if curve.last else 0.5 for curve, cut in pairs])


def _search(cuts: Cuts, price: float) -> Ints:
    """Maximise gain − price × gap. A box holds a range of lowest values for each rate, then of gaps."""
    gap_axis = len(cuts.numerators)

    def examine(low: Floats, high: Floats, to_beat: float) -> Examined:
        lowest, highest = low[:-1, None] - SLACK, high[:-1, None] + high[-1] + SLACK
        found, gain = cuts.best_within(lowest, highest)
        gaps = np.nan_to_num(spread(cuts.rates(found).swapaxes(1, 2)))
        gap, widest = gaps.max(axis=0), gaps.argmax(axis=0)
        values = gain - price * gap
        # To do better, this box would need a gap that its best gain can pay for.
        if (to_beat := max(to_beat, values.max() + cuts.tolerance)) > -np.inf:
            high[-1] = np.clip((gain - to_beat) / price, low[-1], high[-1])
        width = high - low
        along_rate = (gap > high[-1]) & (width[widest, np.arange(len(gap))] > width[-1])
        return Examined(gain - price * low[-1], np.where(along_rate, widest, gap_axis), found, values)

    best = maximise(np.ones(gap_axis + 1), examine, groups=len(cuts.curves), tolerance=cuts.tolerance)
    assert best is not None  # selecting nobody is always possible
    return best
