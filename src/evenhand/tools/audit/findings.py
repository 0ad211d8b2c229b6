"""What can be said of each group beside the reference, how surely, and by the tests used for hiring."""

from dataclasses import dataclass, field
from itertools import product
from math import nan
from typing import Any

import numpy as np

from evenhand.stats.contrasts import difference
from evenhand.stats.fisher import fisher_exact
from evenhand.stats.intervals import Estimate, plain
from evenhand.stats.metrics import COLUMN, COMPARED_RATES, RATES, Verdict
from evenhand.tools.audit.groups import GroupResult, favoured
from evenhand.tools.audit.measure import Audit, Breakdown


@dataclass(slots=True)
class Finding:
    by: tuple[str, ...]
    rate: str
    group: GroupResult
    reference: GroupResult
    difference: Estimate
    """The group's rate minus the reference's."""
    verdict: Verdict = field(init=False)

    def __post_init__(self) -> None:
        self.verdict = RATES[self.rate].verdict(self.difference)

    @property
    def clear(self) -> bool:
        return self.verdict == "clear_difference"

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
    """Compare every group with its reference: clear differences first, then by the people touched.

    Those are the people whose outcome would change at the reference's rate or, without a clear difference,
    all whom the rate counts.
    """
    rates, findings, counted, sizes = compared_rates(audit), [], [], []
    for breakdown in audit.breakdowns:
        if (reference := breakdown.reference) is None:
            continue
        groups, confusion = breakdown.groups, breakdown.confusion
        others = [at for at, group in enumerate(groups) if group.compared and group is not reference]
        limits = confusion.limits(rates, audit.comparison.tail / breakdown.comparisons)
        differences = difference(limits.take(others), limits.take(groups.index(reference)))
        findings += [
            Finding(breakdown.by, rate, groups[at], reference, estimate)
            for (at, rate), estimate in zip(product(others, rates), differences.estimates(), strict=True)
        ]
        among = confusion.fractions(confusion.people[others])[1]
        counted += among[:, [COLUMN[rate] for rate in rates]].ravel().tolist()
        sizes += differences.value.ravel().tolist()
    is_clear = np.array([finding.clear for finding in findings], bool)
    touched = np.where(is_clear, np.abs(sizes), 1) * counted
    return [findings[at] for at in np.lexsort((-touched, ~is_clear)).tolist()]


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
    groups, confusion, base = breakdown.groups, breakdown.confusion, breakdown.groups.index(benchmark)
    rates = confusion.rates[:, COLUMN["selection_rate"]]
    behind = (-1 if audit.comparison.selection_is == "harm" else 1) * (rates[base] - rates)
    selected, n = favoured(confusion.people, None), confusion.sizes
    is_whole = (selected % 1 == 0) & (n % 1 == 0)
    exact = is_whole & (is_whole[base] and not (audit.weighted or audit.repeated))
    p_values = np.full(len(groups), nan)
    p_values[exact] = fisher_exact(selected[exact], n[exact], selected[base], n[base])
    return [
        Selection(breakdown.by, group, benchmark, p_value, shortfall)
        for group, p_value, shortfall in zip(
            groups, p_values.tolist(), np.maximum(behind * n, 0).tolist(), strict=True
        )
        if group.compared and group is not benchmark
    ]
