"""The exact searches: the best cut for each group, and the best cut that all groups share."""

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.thresholds.branching import Examined, maximise
from evenhand.core.thresholds.cuts import Cuts
from evenhand.core.thresholds.window import SLACK, Window


def best_cuts(cuts: Cuts, window: Window, floor: float) -> Ints | None:
    """Give the cuts that gain most within some window, unless they gain less than `floor`.

    A box holds a range of centres for each rate. No window in it does better than the one that is widened
    to cover them all, and if that one's best cuts fit a real window, the box is solved.
    """

    def examine(low: Floats, high: Floats, _: float) -> Examined:
        boxes, middle = low.shape[1], (low + high) / 2
        # The real window in the middle of each box supplies the good solutions that rule other boxes out.
        found, gain = cuts.best_within(*window.allowed(np.hstack([low, middle]), np.hstack([high, middle])))
        overhang = np.subtract(*window.centres(cuts.rates(found)))
        values = np.where(overhang.max(axis=0) <= SLACK, gain, -np.inf)
        return Examined(gain[:boxes], overhang[:, :boxes].argmax(axis=0), found, values)

    corner = np.ones(len(cuts.numerators))
    return maximise(corner, examine, groups=len(cuts.curves), tolerance=cuts.tolerance, floor=floor)


def best_shared_cut(cuts: Cuts, pooled: Cuts, window: Window, floor: float) -> int | None:
    """Do the same for one cut of `pooled`, the curve of all the groups together.

    A box is a run of its cuts, over which every group's rates lie between those at the run's two ends.
    """
    thresholds = np.concatenate([[np.inf], pooled.curves[0].scores])

    def centres(shared: Ints) -> tuple[Floats, Floats]:
        return window.centres(cuts.rates(np.array([c.cut_at(thresholds[shared]) for c in cuts.curves])))

    def examine(low: Floats, high: Floats, _: float) -> Examined:
        first, last = np.ceil(low).astype(int), np.floor(high).astype(int)
        found = pooled.best_from(np.minimum(first, last), last)
        gain = pooled.gain(found)
        hopeful = (centres(first[0])[0] - centres(last[0])[1]).max(axis=0) <= SLACK
        fits = np.subtract(*centres(found[0])).max(axis=0) <= SLACK
        ceiling = np.where(hopeful & (first[0] < last[0]), gain, -np.inf)
        return Examined(ceiling, np.zeros(len(gain), int), found, np.where(fits, gain, -np.inf))

    corner = pooled.last[0].astype(float)
    best = maximise(corner, examine, groups=len(cuts.curves), tolerance=cuts.tolerance, floor=floor)
    return None if best is None else int(best[0])
