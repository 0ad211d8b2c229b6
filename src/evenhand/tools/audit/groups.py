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
from evenhand.stats.intervals import Estimate, plain, plain_all
from evenhand.stats.metrics import CELLS, COLUMN, RATES
from evenhand.stats.names import Group, group_name, spoken_name

FOUR_FIFTHS = 0.8
_ROUNDING = 1e-12
_COUNTS = ("n", "selected", "tp", "fp", "fn", "tn")
_SHOWN_CELLS = [CELLS.index(cell) for cell in _COUNTS[2:]]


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
    by: tuple[str, ...] = ()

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
    def spoken(self) -> str:
        return spoken_name(self.by, self.group)

    @property
    def selected(self) -> float:
        return self._rates.item(COLUMN["selection_rate"], 3)

    @property
    def is_below_four_fifths(self) -> bool:
        return self.impact_ratio.value < FOUR_FIFTHS

    @property
    def ece(self) -> float:
        return nan if self.calibration is None else self.calibration.ece

    @property
    def counts(self) -> dict[str, float]:
        return dict(zip(_COUNTS, [self.n, self.selected, *self._cells[_SHOWN_CELLS].tolist()], strict=True))

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {**self.rates, "impact_ratio": self.impact_ratio, "ece": Estimate(self.ece)}

    def to_dict(self) -> dict[str, Any]:
        return group_dicts([self])[0]


def group_dicts(groups: Sequence[GroupResult]) -> list[dict[str, Any]]:
    """Give groups as JSON values, straight from their arrays."""
    rates = np.array([group._rates for group in groups]).reshape(-1, len(RATES), 5).T
    cells = np.array([group._cells for group in groups]).reshape(-1, len(CELLS)).T[_SHOWN_CELLS]
    counts = np.array([[group.n for group in groups], rates[3, COLUMN["selection_rate"]], *cells])
    columns = {
        "group": [list(group.group) for group in groups],
        "compared": [group.compared for group in groups],
        **dict(zip(_COUNTS, plain_all(counts, whole=True), strict=True)),
        **{
            name: [{"value": value, "low": low, "high": high} for value, low, high in zip(*own, strict=True)]
            for name, *own in zip(RATES, *plain_all(rates[:3]), strict=True)
        },
        "impact_ratio": [group.impact_ratio.to_dict() for group in groups],
        "ece": [
            {"value": plain(group.ece), "bins": group.calibration.bins() if group.calibration else []}
            for group in groups
        ],
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def group_arrays(confusion: Confusion, limits: Limits) -> tuple[Floats, Floats]:
    """Give each `GroupResult`'s rates and cells. `limits` starts with a column for each of RATES."""
    estimates = np.stack(limits, axis=-1)[:, : len(COLUMN)]
    estimates[np.isnan(confusion.rates)] = nan
    rates = np.dstack([estimates, *confusion.fractions(confusion.people)])
    return rates, confusion.people if confusion.labelled else confusion.people * nan


NOBODY = GroupResult(
    (), 0, np.zeros(len(CELLS)), np.tile([nan, nan, nan, 0, 0], (len(RATES), 1)), Estimate(), None, False
)
"""Stands in for a group that has no one in these rows."""


def favoured(cells: Floats, selection_is: Direction | None) -> Floats:
    """Count those with the good outcome, from confusion matrices shaped (..., 4)."""
    return cells[..., 0 if selection_is == "harm" else 1 :: 2].sum(axis=-1)


def favoured_limits(confusion: Confusion, selection_is: Direction | None, tail: float | Floats) -> Limits:
    """Give each group's rate of the good outcome."""
    return of_good_outcome(confusion.limits(["selection_rate"], tail).take((slice(None), 0)), selection_is)


def of_good_outcome(selection: Limits, selection_is: Direction | None) -> Limits:
    return selection.complement() if selection_is == "harm" else selection


def highest_group(good: Floats, total: Floats, compared: Bools) -> int | None:
    rates = np.where(compared & (total > 0), divide(good, total), -1)
    tied = rates >= rates.max(initial=0) * (1 - _ROUNDING)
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
    goods, totals = ([int(n) if n.is_integer() else n for n in part.tolist()] for part in (good, total))
    return [
        Estimate(_quotient(k * totals[benchmark], n * goods[benchmark]), *ends) if n else Estimate()
        for k, n, *ends in zip(goods, totals, low.tolist(), high.tolist(), strict=True)
    ]


def _quotient(top: float, bottom: float) -> float:
    """9/15 over 15/20 is 0.8, not below it. Whole counts are exact, but sums of weights are rounded."""
    return top / bottom if isinstance(top + bottom, int) else float(f"{top / bottom:.10g}")
