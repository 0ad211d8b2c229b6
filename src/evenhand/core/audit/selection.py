"""The comparisons used for hiring: four fifths, Fisher's exact test and the shortfall in people."""

from dataclasses import dataclass
from math import nan
from typing import Any

from evenhand.core.audit.groups import GroupResult
from evenhand.core.audit.impact import FOUR_FIFTHS
from evenhand.core.audit.measure import Audit, Breakdown
from evenhand.core.fisher import fisher_exact
from evenhand.core.intervals import plain


@dataclass(frozen=True)
class Selection:
    """One group against the group that its impact ratio divides by."""

    by: tuple[str, ...]
    group: GroupResult
    benchmark: GroupResult
    p_value: float
    """Two-sided, and not corrected for the number of groups. NaN unless people are counted whole."""
    shortfall: float
    """How many more of the group would have had the good outcome at the benchmark's rate."""

    @property
    def below_four_fifths(self) -> bool | None:
        ratio = self.group.impact_ratio
        return ratio.value < FOUR_FIFTHS if ratio.defined else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": list(self.by),
            "group": list(self.group.group),
            "benchmark": list(self.benchmark.group),
            "impact_ratio": self.group.impact_ratio.to_dict(),
            **self.figures(),
        }

    def figures(self) -> dict[str, Any]:
        return {
            "below_four_fifths": self.below_four_fifths,
            "p_value": plain(self.p_value),
            "shortfall": plain(self.shortfall),
        }


def compare_selection(breakdown: Breakdown, audit: Audit) -> list[Selection]:
    if (benchmark := breakdown.benchmark) is None:
        return []
    sign = -1 if audit.comparison.selection_is == "harm" else 1
    comparisons = []
    for group in breakdown.compared:
        if group is not benchmark:
            behind = sign * (benchmark.rates["selection_rate"].value - group.rates["selection_rate"].value)
            table = (group.selected, group.n, benchmark.selected, benchmark.n)
            exact = not audit.weighted and all(count.is_integer() for count in table)
            p_value = fisher_exact(*table) if exact else nan
            comparisons.append(Selection(breakdown.by, group, benchmark, p_value, max(behind * group.n, 0)))
    return comparisons
