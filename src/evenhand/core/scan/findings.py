"""What a scan finds."""

from dataclasses import dataclass
from typing import Any

from evenhand.core.intervals import Estimate, plain, plain_count
from evenhand.core.levels import Condition
from evenhand.core.scan.metrics import Side


@dataclass(frozen=True)
class Tally:
    """People in a rate's numerator and denominator. With weights, the rate is not their plain ratio."""

    numerator: float
    denominator: float
    rate: Estimate

    def to_dict(self) -> dict[str, Any]:
        counts = {"numerator": plain_count(self.numerator), "denominator": plain_count(self.denominator)}
        return {**self.rate.to_dict(), **counts}


@dataclass(frozen=True)
class Finding:
    conditions: tuple[Condition, ...]
    side: Side
    n: int
    """Everyone in the table who meets the conditions."""
    inside: Tally
    elsewhere: Tally
    """Both count only the confirming half, because the search flatters its own."""
    p_value: float
    """Corrected for the number of candidates."""
    merged: tuple[tuple[Condition, ...], ...] = ()
    """Other confirmed subgroups that say nothing more than this one."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "conditions": [condition.to_dict() for condition in self.conditions],
            "n": self.n,
            "side": self.side,
            "rate": self.inside.to_dict(),
            "elsewhere": self.elsewhere.to_dict(),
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


@dataclass(frozen=True)
class Scan:
    metric: str
    sides: tuple[Side, ...]
    rows: float
    overall: Tally
    confirming: float
    """The people in the confirming half who are in the rate's denominator."""
    columns: tuple[str, ...]
    identifiers: tuple[str, ...]
    too_sparse: tuple[str, ...]
    """Columns that were not searched, because they are empty or every value is rare."""
    candidates: int
    findings: tuple[Finding, ...]
    detectable: tuple[Detectable, ...]
    confidence: float
    min_group: int
    whole_rows: bool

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
