"""What an audit knows about each group: its rates, and its impact ratio to the benchmark group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any

import numpy as np

from evenhand.stats.arrays import Bools, Floats, divide
from evenhand.stats.calibration import Calibration
from evenhand.stats.comparison import Direction
from evenhand.stats.confusion import Confusion
from evenhand.stats.contrasts import Limits, ratio_limits, ratio_to_highest_limits
from evenhand.stats.intervals import Estimate, plain, plain_count
from evenhand.stats.metrics import CELLS, COLUMN, RATES
from evenhand.stats.names import Group, group_name

FOUR_FIFTHS = 0.8


@dataclass(frozen=True, slots=True)
class RateEstimate(Estimate):
    """A rate and the people behind it. With survey weights, the value is not their plain quotient."""

    numerator: float = 0
    denominator: float = 0


@dataclass(frozen=True, eq=False)
class GroupResult:
    group: Group
    n: float
    _cells: Floats
    _rates: Floats
    """A row for each rate, holding a `RateEstimate`'s fields. Of thousands of groups, few are read."""
    impact_ratio: Estimate
    calibration: Calibration | None
    compared: bool
    """False for a group under `min_group`."""

    @cached_property
    def cells(self) -> Mapping[str, float]:
        """tp, fp, fn and tn, in people. NaN without labels."""
        return dict(zip(CELLS, self._cells.tolist(), strict=True))

    @cached_property
    def rates(self) -> Mapping[str, RateEstimate]:
        return {name: RateEstimate(*fields) for name, fields in zip(RATES, self._rates.tolist(), strict=True)}

    @property
    def name(self) -> str:
        return group_name(self.group)

    @property
    def selected(self) -> float:
        return self.rates["selection_rate"].numerator

    @property
    def is_below_four_fifths(self) -> bool:
        return self.impact_ratio.value < FOUR_FIFTHS

    @property
    def ece(self) -> float:
        return nan if self.calibration is None else self.calibration.ece

    @property
    def counts(self) -> dict[str, float]:
        cells = {cell: self.cells[cell] for cell in ("tp", "fp", "fn", "tn")}
        return {"n": self.n, "selected": self.selected, **cells}

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {**self.rates, "impact_ratio": self.impact_ratio, "ece": Estimate(self.ece)}

    def to_dict(self) -> dict[str, Any]:
        return {
            "group": list(self.group),
            "compared": self.compared,
            **{name: plain_count(count) for name, count in self.counts.items()},
            **{name: estimate.to_dict() for name, estimate in self.rates.items()},
            "impact_ratio": self.impact_ratio.to_dict(),
            "ece": {"value": plain(self.ece), "bins": self.calibration.bins() if self.calibration else []},
        }


def group_results(
    groups: Sequence[Group],
    confusion: Confusion,
    limits: Limits,
    ratios: Sequence[Estimate],
    calibrations: Sequence[Calibration | None],
    compared: Sequence[bool],
) -> tuple[GroupResult, ...]:
    """Cut the arrays into one result for each group. `limits` starts with a column for each of RATES."""
    estimates = np.stack(limits, axis=-1)[:, : len(COLUMN)]
    estimates[np.isnan(confusion.rates)] = nan
    rates = np.dstack([estimates, *confusion.fractions(confusion.people)])
    cells = confusion.people if confusion.labelled else confusion.people * nan
    parts = zip(groups, confusion.sizes.tolist(), cells, rates, ratios, calibrations, compared, strict=True)
    return tuple(GroupResult(*fields) for fields in parts)


NOBODY = GroupResult(
    (), 0, np.zeros(len(CELLS)), np.tile([nan, nan, nan, 0, 0], (len(RATES), 1)), Estimate(), None, False
)
"""Stands in for a group that has no one in these rows."""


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
