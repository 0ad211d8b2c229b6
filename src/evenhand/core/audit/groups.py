"""What an audit knows about one group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.audit.calibration import Calibration
from evenhand.core.confusion import COLUMN, Confusion
from evenhand.core.contrasts import Limits
from evenhand.core.intervals import Estimate, plain, plain_count
from evenhand.core.names import Group, group_name
from evenhand.core.rates import CELLS, RATES


@dataclass(frozen=True, slots=True)
class Rate(Estimate):
    """A rate and the people behind it. With survey weights, the value is not their plain quotient."""

    numerator: float = 0
    denominator: float = 0


@dataclass(frozen=True, eq=False)
class GroupResult:
    group: Group
    n: float
    _cells: Floats
    _rates: Floats
    """A row for each rate, holding the fields of a `Rate`. With thousands of groups, few are ever read."""
    impact_ratio: Estimate
    calibration: Calibration | None
    compared: bool
    """False for a group under `min_group`."""

    @cached_property
    def cells(self) -> Mapping[str, float]:
        """tp, fp, fn and tn, in people. NaN without labels."""
        return dict(zip(CELLS, self._cells.tolist(), strict=True))

    @cached_property
    def rates(self) -> Mapping[str, Rate]:
        return {name: Rate(*fields) for name, fields in zip(RATES, self._rates.tolist(), strict=True)}

    @property
    def name(self) -> str:
        return group_name(self.group)

    @property
    def selected(self) -> float:
        return self.rates["selection_rate"].numerator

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
