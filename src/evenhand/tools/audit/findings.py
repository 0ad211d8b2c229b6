"""What can be said of each group beside the reference, how surely, and by the tests used for hiring."""

from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np

from evenhand.stats.contrasts import difference
from evenhand.stats.fisher import fisher_exact
from evenhand.stats.intervals import Estimate, plain
from evenhand.stats.metrics import COMPARED_RATES, RATES, Verdict
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.measure import Audit, Breakdown


@dataclass(frozen=True)
class Finding:
    by: tuple[str, ...]
    rate: str
    group: GroupResult
    reference: GroupResult
    difference: Estimate
    """The group's rate minus the reference's."""

    @property
    def verdict(self) -> Verdict:
        return RATES[self.rate].verdict(self.difference)

    @property
    def clear(self) -> bool:
        return self.verdict == "clear_difference"

    @property
    def touched(self) -> float:
        """The people whose outcome would change at the reference's rate; without a clear difference, all
        the people whom the rate counts."""
        counted = self.group.rates[self.rate].denominator
        return counted * abs(self.difference.value) if self.clear else counted

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": list(self.by),
            "rate": self.rate,
            "group": list(self.group.group),
            "reference": list(self.reference.group),
            "difference": self.difference.to_dict(),
            "verdict": self.verdict,
        }


def compared_rates(audit: Audit) -> list[str]:
    return [rate for rate in COMPARED_RATES if audit.measures(rate)]


def find(audit: Audit) -> list[Finding]:
    """Compare every group with its reference: clear differences first, then by the people touched."""
    findings = [finding for breakdown in audit.breakdowns for finding in _compare(breakdown, audit)]
    return sorted(findings, key=lambda finding: (not finding.clear, -finding.touched))


def _compare(breakdown: Breakdown, audit: Audit) -> list[Finding]:
    reference, others = breakdown.reference, len(breakdown.compared) - 1
    if reference is None or others == 0:
        return []
    rates = compared_rates(audit)
    limits = breakdown.confusion.limits(rates, audit.comparison.tail / breakdown.comparisons)
    differences = np.stack(difference(limits, limits.take(breakdown.groups.index(reference))), axis=-1)
    return [
        Finding(breakdown.by, rate, group, reference, Estimate(*estimate))
        for group, estimates in zip(breakdown.groups, differences.tolist(), strict=True)
        if group.compared and group is not reference
        for rate, estimate in zip(rates, estimates, strict=True)
    ]


@dataclass(frozen=True)
class Selection:
    """One group against the group that its impact ratio divides by."""

    by: tuple[str, ...]
    group: GroupResult
    benchmark: GroupResult
    p_value: float
    """Two-sided, and not corrected for the number of groups. NaN unless each person is counted once."""
    shortfall: float
    """How many more of the group would have had the good outcome at the benchmark's rate."""

    @property
    def below_four_fifths(self) -> bool | None:
        return self.group.is_below_four_fifths if self.group.impact_ratio.defined else None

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
            exact = not (audit.weighted or audit.repeated) and all(count.is_integer() for count in table)
            p_value = fisher_exact(*table) if exact else nan
            comparisons.append(Selection(breakdown.by, group, benchmark, p_value, max(behind * group.n, 0)))
    return comparisons
