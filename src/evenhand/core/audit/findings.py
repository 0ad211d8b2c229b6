"""What can be said of each group beside the reference, and how surely."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from evenhand.core.audit.groups import GroupResult
from evenhand.core.audit.measure import Audit, Breakdown
from evenhand.core.contrasts import difference
from evenhand.core.intervals import Estimate

Verdict = Literal["clear_difference", "similar", "too_little_data", "undefined"]

SIMILAR_WITHIN = 0.05
COMPARED_RATES = ["selection_rate", "tpr", "fpr", "ppv"]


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
        return verdict(self.difference)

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


def verdict(contrast: Estimate) -> Verdict:
    """Judge a difference or a gap by its interval."""
    if not contrast.defined:
        return "undefined"
    if contrast.low > 0 or contrast.high < 0:
        return "clear_difference"
    return "similar" if max(-contrast.low, contrast.high) < SIMILAR_WITHIN else "too_little_data"


def compared_rates(audit: Audit) -> list[str]:
    return COMPARED_RATES if audit.labelled else COMPARED_RATES[:1]


def find(audit: Audit) -> list[Finding]:
    """Compare every group with its reference: clear differences first, then by the people touched."""
    findings = [finding for breakdown in audit.breakdowns for finding in _compare(breakdown, audit)]
    return sorted(findings, key=lambda finding: (not finding.clear, -finding.touched))


def with_echoes_later(findings: Sequence[Finding]) -> list[Finding]:
    """Put a crossing's clear findings after the other clear ones, where one of its columns shows as much."""

    def claims(finding: Finding) -> set[tuple[object, ...]]:
        parts = zip(finding.by, finding.group.group, strict=True)
        return {(*part, finding.rate, finding.difference.value > 0) for part in parts if finding.clear}

    shown = {claim for finding in findings if len(finding.by) == 1 for claim in claims(finding)}
    return sorted(findings, key=lambda one: (not one.clear, len(one.by) > 1 and bool(claims(one) & shown)))


def _compare(breakdown: Breakdown, audit: Audit) -> list[Finding]:
    reference, others = breakdown.reference, len(breakdown.compared) - 1
    if reference is None or others == 0:
        return []
    rates = compared_rates(audit)
    limits = breakdown.confusion.limits(rates, audit.comparison.tail / others)
    differences = np.stack(difference(limits, limits.take(breakdown.groups.index(reference))), axis=-1)
    return [
        Finding(breakdown.by, rate, group, reference, Estimate(*estimate))
        for group, estimates in zip(breakdown.groups, differences.tolist(), strict=True)
        if group.compared and group is not reference
        for rate, estimate in zip(rates, estimates, strict=True)
    ]
