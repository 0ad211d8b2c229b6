"""Impact ratios: how often a group gets the good outcome, over how often the benchmark group does."""

import numpy as np

from evenhand.core.arrays import Bools, Floats
from evenhand.core.audit.comparison import Direction
from evenhand.core.confusion import Confusion
from evenhand.core.contrasts import Limits, ratio_limits, ratio_to_highest_limits
from evenhand.core.intervals import Estimate
from evenhand.core.rates import divide

FOUR_FIFTHS = 0.8


def favoured(cells: Floats, selection_is: Direction | None) -> Floats:
    """Count those with the good outcome, from confusion matrices shaped (..., 4)."""
    return cells[..., 0 if selection_is == "harm" else 1 :: 2].sum(axis=-1)


def favoured_limits(confusion: Confusion, selection_is: Direction | None, tail: float) -> Limits:
    """Give each group's rate of the good outcome."""
    return of_good_outcome(confusion.limits(["selection_rate"], tail).take((slice(None), 0)), selection_is)


def of_good_outcome(selection: Limits, selection_is: Direction | None) -> Limits:
    return selection.complement() if selection_is == "harm" else selection


def highest_group(good: Floats, total: Floats, compared: Bools) -> int | None:
    rates = np.where(compared & (total > 0), divide(good, total), -1)
    tied = rates == rates.max(initial=0)
    return int(np.argmax(tied * total)) if tied.any() else None


def impact_ratios(
    good: Floats, total: Floats, compared: Bools, benchmark: int | None, plain: Limits, strict: Limits | None
) -> list[Estimate]:
    """Estimate each group's ratio. With `strict` limits, the benchmark is whichever rate is truly highest."""
    rivals = compared & (total > 0)
    if benchmark is None or good[benchmark] == 0 or np.count_nonzero(rivals) < 2:
        return [Estimate()] * len(good)
    low, high = ratio_limits(plain, plain.take(benchmark))
    if strict is None:
        low[benchmark] = high[benchmark] = 1
    else:
        low[rivals], high[rivals] = ratio_to_highest_limits(plain.take(rivals), strict.take(rivals))
    # Whole counts multiply exactly, and the quotient is rounded once: 9/15 over 15/20 is 0.8, not below it.
    goods, totals = ([int(n) if n.is_integer() else n for n in part.tolist()] for part in (good, total))
    return [
        Estimate(k * totals[benchmark] / (n * goods[benchmark]), *ends) if n else Estimate()
        for k, n, *ends in zip(goods, totals, low.tolist(), high.tolist(), strict=True)
    ]
