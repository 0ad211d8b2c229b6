"""Compare groups within strata, such as jobs or departments, and pool the comparisons."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evenhand.core import mantel_haenszel
from evenhand.core.audit import Audit, Breakdown, break_down
from evenhand.core.comparison import Comparison
from evenhand.core.confusion import COLUMN
from evenhand.core.counts import Counts
from evenhand.core.groups import GroupResult
from evenhand.core.impact import favoured
from evenhand.core.intervals import Estimate, normal_quantile, plain, plain_count
from evenhand.core.names import Group, group_order
from evenhand.core.rates import divide

_EVEN = 1e-9  # ratios this near 1 have no direction


@dataclass(frozen=True)
class Pooled:
    """A group's rate of the good outcome against the reference's, over the strata that hold both."""

    group: GroupResult
    reference: GroupResult
    strata: int
    people: float
    """The group's people in those strata."""
    overall_ratio: float
    """The same ratio with the strata ignored."""
    ratio: Estimate
    odds_ratio: Estimate
    p_value: float
    clear: bool
    excess: float
    """How many more of the group had the good outcome than equal rates in each stratum would give."""

    @property
    def reverses(self) -> bool:
        overall = self.overall_ratio - 1
        return min(abs(overall), abs(self.excess)) > _EVEN and overall * self.excess < 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "group": list(self.group.group),
            "reference": list(self.reference.group),
            "strata": self.strata,
            "n": plain_count(self.people),
            "overall_ratio": plain(self.overall_ratio),
            "ratio": self.ratio.to_dict(),
            "odds_ratio": self.odds_ratio.to_dict(),
            "p_value": plain(self.p_value),
            "clear": self.clear,
            "reverses": self.reverses,
        }


@dataclass(frozen=True)
class Stratified:
    """One breakdown, within each stratum."""

    by: tuple[str, ...]
    within: tuple[str, ...]
    strata: Mapping[Group, Breakdown]
    unknown: float
    """People whose stratum is not known."""
    pooled: tuple[Pooled, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": list(self.by),
            "within": list(self.within),
            "unknown": plain_count(self.unknown),
            "strata": [{"stratum": list(name), **part.to_dict()} for name, part in self.strata.items()],
            "pooled": [pooled.to_dict() for pooled in self.pooled],
        }


def stratify(counts: Counts, audit: Audit) -> list[Stratified]:
    """Take `counts` by the audit's columns and then the strata's, and repeat each breakdown within them."""
    first_stratum = len(audit.breakdowns[-1].by)
    within = list(range(first_stratum, len(counts.by)))
    references = audit.comparison.references(
        counts.by[:first_stratum], [group[:first_stratum] for group in counts.groups]
    )
    results = []
    for breakdown in audit.breakdowns:
        columns = [counts.by.index(column) for column in breakdown.by]
        parts, unknown = _split(counts.grouped_by(columns + within), len(columns))
        strata = {name: break_down(part, audit.comparison, references) for name, part in parts.items()}
        pooled = _pool(breakdown, strata, audit.comparison)
        results.append(Stratified(breakdown.by, counts.by[first_stratum:], strata, unknown, pooled))
    return results


def _split(counts: Counts, width: int) -> tuple[dict[Group, Counts], float]:
    members: dict[Group, list[int]] = {}
    for index, group in enumerate(counts.groups):
        members.setdefault(group[width:], []).append(index)
    parts, unknown, sizes = {}, 0.0, counts.sizes
    for stratum in sorted(members, key=group_order):
        own = members[stratum]
        if None in stratum:
            unknown += sizes[own].sum()
        elif sizes[own].any():
            part = counts.take(np.isin(counts.group, own))
            groups = tuple(counts.groups[index][:width] for index in own)
            codes = np.searchsorted(own, part.group)
            parts[stratum] = replace(part, by=counts.by[:width], groups=groups, group=codes)
    return parts, unknown


def _pool(whole: Breakdown, strata: Mapping[Group, Breakdown], comparison: Comparison) -> tuple[Pooled, ...]:
    if (reference := whole.reference) is None:
        return ()
    position = {group.group: index for index, group in enumerate(whole.groups)}
    good, total, people = np.zeros((3, len(position), len(strata)))
    for column, part in enumerate(strata.values()):
        rows = [position[group.group] for group in part.groups]
        selected, size = (counted[:, COLUMN["selection_rate"]] for counted in part.confusion.sample)
        good[rows, column] = size - selected if comparison.selection_is == "harm" else selected
        total[rows, column], people[rows, column] = size, part.confusion.sizes

    others = [group for group in whole.compared if group is not reference]
    tail = comparison.tail / max(len(others), 1)
    overall = divide(
        favoured(whole.confusion.mass, comparison.selection_is), whole.confusion.mass.sum(axis=1)
    )
    theirs = position[reference.group]

    def pooled(group: GroupResult) -> Pooled:
        own = position[group.group]
        both = (total[own] > 0) & (total[theirs] > 0)
        tables = good[own, both], total[own, both], good[theirs, both], total[theirs, both]
        p_value = mantel_haenszel.p_value(*tables)
        return Pooled(
            group,
            reference,
            strata=int(both.sum()),
            people=float(people[own, both].sum()),
            overall_ratio=float(divide(overall[own], overall[theirs])),
            ratio=mantel_haenszel.pooled_ratio(*tables, normal_quantile(1 - tail)),
            odds_ratio=mantel_haenszel.pooled_odds_ratio(*tables, normal_quantile(1 - tail)),
            p_value=p_value,
            clear=bool(p_value < 2 * tail),
            excess=mantel_haenszel.excess(*tables),
        )

    return tuple(map(pooled, others))
