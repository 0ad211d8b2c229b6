"""What a scan follows, what it finds, and how large a difference it could have missed."""

from dataclasses import astuple, dataclass
from math import nan
from typing import Any, Literal

import numpy as np

from evenhand.errors import InputError, answer, listed, option
from evenhand.models.levels import Condition
from evenhand.stats.arrays import Ints
from evenhand.stats.comparison import Direction
from evenhand.stats.contrasts import Limits, difference
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, normal_quantile, plain, plain_count, wilson
from evenhand.stats.metrics import CELLS, ERROR_RATE, RATES

Side = Literal["higher", "lower"]

SCANNED = {ERROR_RATE.key: ERROR_RATE, **RATES}
MISS, HIT, OUTSIDE = range(3)
"""A row is in the rate's denominator only, in its numerator too, or in neither."""
SHARES = 0.005, 0.02, 0.1
POWER = 0.8
# To be suggested at all, a subgroup must stand out from the best of very many chance ones. That is harder
# than being confirmed. simulations/scan.py checks this figure on subgroups of three conditions.
_STANDS_OUT = 6.5


def check_metric(metric: str) -> None:
    if not isinstance(metric, str) or metric not in SCANNED:
        raise InputError(
            f"metric must be one of {listed(SCANNED)}, not {metric!r}.",
            f"metric 값은 {listed(SCANNED)} 중에서 고르세요. 받은 값은 {metric!r}입니다.",
        )


def worse_sides(metric: str, selection_is: Direction | None) -> tuple[Side, ...]:
    """Where nothing says which way is worse, look both ways."""
    better = SCANNED[metric].direction(selection_is)
    return ("lower",) if better > 0 else ("higher",) if better < 0 else ("higher", "lower")


def outcomes(counts: Counts, metric: str) -> Ints:
    """Give MISS, HIT or OUTSIDE for each entry."""
    rate = SCANNED[metric]
    if counts.label is None and rate.needs_label:
        raise InputError(
            f"label: the metric {metric!r} needs the true outcomes. Name a column with {option('label')}.",
            f"label: {metric!r} 지표에는 실제 결과가 필요합니다. 그 열을 {option('label')} 옵션으로 "
            "지정하세요.",
            answer("Scan the decisions alone", "판정만 탐색합니다", metric="selection_rate"),
        )
    if counts.selected is None and rate.needs_decision:
        raise InputError(
            f"decision: the metric {metric!r} needs the decisions. "
            f"Name a column with {option('decision')} or {option('score')}.",
            f"decision: {metric!r} 지표에는 판정이 필요합니다. 그 열을 {option('decision')} 또는 "
            f"{option('score')} 옵션으로 지정하세요.",
        )
    cell = np.zeros(len(counts), np.uint8)
    for step, answers in ((2, counts.label), (1, counts.selected)):
        if answers is not None:
            cell += np.uint8(step) * answers
    above, below = rate.numerator, rate.among.cells
    return np.array([HIT if name in above else MISS if name in below else OUTSIDE for name in CELLS])[cell]


@dataclass(frozen=True)
class SubgroupRate:
    """People in a rate's numerator and denominator. With weights, the rate is not their plain ratio."""

    numerator: float
    denominator: float
    rate: Estimate

    def to_dict(self) -> dict[str, Any]:
        counts = {"numerator": plain_count(self.numerator), "denominator": plain_count(self.denominator)}
        return {**self.rate.to_dict(), **counts}


@dataclass(frozen=True)
class SubgroupFinding:
    conditions: tuple[Condition, ...]
    side: Side
    n: int
    """Everyone in the table who meets the conditions."""
    inside: SubgroupRate
    elsewhere: SubgroupRate
    """Both count only the confirming half, because the search flatters its own."""
    p_value: float
    """Corrected for the number of candidates."""
    merged: tuple[tuple[Condition, ...], ...] = ()
    """Other confirmed subgroups that say nothing more than this one."""

    @property
    def difference(self) -> Estimate:
        """How far its rate lies from the rate elsewhere, towards `side`."""
        inside, elsewhere = (Limits(*np.array(astuple(part.rate))) for part in (self.inside, self.elsewhere))
        ends = (inside, elsewhere) if self.side == "higher" else (elsewhere, inside)
        return Estimate(*map(float, difference(*ends)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "conditions": [condition.to_dict() for condition in self.conditions],
            "n": self.n,
            "side": self.side,
            "rate": self.inside.to_dict(),
            "elsewhere": self.elsewhere.to_dict(),
            "difference": self.difference.to_dict(),
            "p_value": self.p_value,
            "merged": [[condition.to_dict() for condition in other] for other in self.merged],
        }


@dataclass(frozen=True)
class Detectable:
    """The rate from which a subgroup of some size would usually be found. NaN where no rate would be."""

    share: float
    n: float
    side: Side
    rate: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "share": self.share,
            "n": plain_count(self.n),
            "side": self.side,
            "rate": plain(self.rate),
        }


def detectable_rate(overall: float, size: float, share: float, side: Side) -> float:
    """Give the rate at which a share of the people is found with the chance `POWER`.

    `size` is the effective size of the whole denominator.
    """
    base = overall if side == "higher" else 1 - overall
    base = min(max(base, 1 / (size + 2)), 1 - 1 / (size + 2))
    searched = size * share / 2
    seen = np.linspace(base, 1, 4_001)[:-1]
    divergence = seen * np.log(seen / base) + (1 - seen) * np.log((1 - seen) / (1 - base))
    enough = seen[searched * (1 - share) * divergence >= _STANDS_OUT**2 / 2]
    if not len(enough):
        return nan
    rate = float(wilson(enough[0], searched, normal_quantile(POWER))[1])
    return rate if side == "higher" else 1 - rate


@dataclass(frozen=True)
class Scan:
    metric: str
    sides: tuple[Side, ...]
    rows: float
    overall: SubgroupRate
    confirming: float
    """The people in the confirming half who are in the rate's denominator."""
    columns: tuple[str, ...]
    identifiers: tuple[str, ...]
    too_sparse: tuple[str, ...]
    """Columns that were not searched, because they are empty or every value is rare."""
    candidates: int
    findings: tuple[SubgroupFinding, ...]
    detectable: tuple[Detectable, ...]
    confidence: float
    min_group: int
    whole_rows: bool
    repeated: bool = False
    """Whether some people have several rows. The counts are then of rows."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": 1,
            "rows": plain_count(self.rows),
            "metric": self.metric,
            "sides": list(self.sides),
            "overall": self.overall.to_dict(),
            "confirming": plain_count(self.confirming),
            "columns": list(self.columns),
            "identifiers": list(self.identifiers),
            "too_sparse": list(self.too_sparse),
            "candidates": self.candidates,
            "confidence": self.confidence,
            "min_group": self.min_group,
            "whole_rows": self.whole_rows,
            "findings": [finding.to_dict() for finding in self.findings],
            "detectable": [size.to_dict() for size in self.detectable],
        }
