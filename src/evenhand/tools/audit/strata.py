"""Compare groups within strata, such as jobs or departments, and pool the comparisons."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from math import nan
from typing import Any

import numpy as np

from evenhand.stats import mantel_haenszel
from evenhand.stats.arrays import Bools, Floats, divide
from evenhand.stats.comparison import Comparison
from evenhand.stats.confusion import Confusion
from evenhand.stats.contrasts import Limits, difference, ratio_limits
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, normal_quantile, plain, plain_count
from evenhand.stats.metrics import COLUMN, RATES, Verdict
from evenhand.stats.names import Group, group_order
from evenhand.stats.person import weights_of
from evenhand.tools.audit.groups import GroupResult, favoured, favoured_limits
from evenhand.tools.audit.measure import Audit, Breakdown, break_down_each

_SELECTION = RATES["selection_rate"]
_UNDEFINED = Estimate()
_EVEN = 1e-9  # differences this small have no direction


@dataclass(frozen=True)
class Pooled:
    """A group's rate of the good outcome against the reference's, over the strata that hold both."""

    group: GroupResult
    reference: GroupResult
    overall_ratio: float
    """The ratio with the strata ignored."""
    overall_difference: Estimate
    strata: int = 0
    people: float = 0
    """The group's people in those strata."""
    ratio: Estimate = _UNDEFINED
    difference: Estimate = _UNDEFINED
    odds_ratio: Estimate = _UNDEFINED
    p_value: float = nan
    higher_in: tuple[Group, ...] = ()
    """The strata in which the group's own rate is clearly the higher."""
    lower_in: tuple[Group, ...] = ()
    reference_people: float = 0

    @property
    def is_thin(self) -> bool:
        """Whether most of both groups have nobody of the other in their stratum."""
        return self.people < self.group.n / 2 and self.reference_people < self.reference.n / 2

    @property
    def verdict(self) -> Verdict:
        return _SELECTION.verdict(self.difference)

    @property
    def clear(self) -> bool:
        return self.verdict == "clear_difference"

    @property
    def reverses(self) -> bool:
        """Whether the two differences point opposite ways. Where neither is clear, that is only noise."""
        values = self.overall_difference.value, self.difference.value
        opposite = min(values) < -_EVEN and max(values) > _EVEN and not self.is_thin
        return opposite and (self.clear or _SELECTION.verdict(self.overall_difference) == "clear_difference")

    def to_dict(self) -> dict[str, Any]:
        return {
            "group": list(self.group.group),
            "reference": list(self.reference.group),
            "strata": self.strata,
            "n": plain_count(self.people),
            "overall_ratio": plain(self.overall_ratio),
            "ratio": self.ratio.to_dict(),
            "difference": self.difference.to_dict(),
            "odds_ratio": self.odds_ratio.to_dict(),
            "p_value": plain(self.p_value),
            "clear": self.clear,
            "reverses": self.reverses,
            "higher_in": [list(stratum) for stratum in self.higher_in],
            "lower_in": [list(stratum) for stratum in self.lower_in],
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
    results = []
    for breakdown in audit.breakdowns:
        crossed, cells, strata, unknown = in_each_stratum(counts, audit, breakdown)
        pooled = _pool(breakdown, strata, audit.comparison, crossed, cells)
        results.append(Stratified(breakdown.by, crossed.by[len(breakdown.by) :], strata, unknown, pooled))
    return results


def in_each_stratum(
    counts: Counts, audit: Audit, breakdown: Breakdown
) -> tuple[Counts, Confusion, dict[Group, Breakdown], float]:
    """Give the counts and matrices crossed with the strata, the figures in each, and the people in none."""
    width = len(audit.breakdowns[-1].by)
    if breakdown.pairs and breakdown.reference:  # chosen by its rate, and kept in every stratum
        references = dict(zip(breakdown.by, map(str, breakdown.reference.group), strict=True))
    else:
        references = audit.comparison.references(
            counts.by[:width], [group[:width] for group in counts.groups]
        )
    crossed = counts.grouped_by([*map(counts.by.index, breakdown.by), *range(width, len(counts.by))])
    parts: dict[Group, list[int]] = {}
    sizes, own = crossed.sizes, len(breakdown.by)
    for at in np.flatnonzero(sizes).tolist():
        parts.setdefault(crossed.groups[at][own:], []).append(at)
    known = {name: np.array(parts[name]) for name in sorted(parts, key=group_order) if None not in name}
    cells = Confusion.of(_people_apart(crossed, own))
    each = break_down_each(crossed, cells, breakdown.by, list(known.values()), audit.comparison, references)
    unknown = sum(float(sizes[at].sum()) for name, at in parts.items() if None in name)
    return crossed, cells, dict(zip(known, each, strict=True)), unknown


def _people_apart(crossed: Counts, width: int) -> Counts:
    """Take a person for someone else in each stratum, since no stratum is compared with another."""
    if crossed.person is None:
        return crossed
    strata = crossed.grouped_by(range(width, len(crossed.by)))
    person = crossed.person.astype(np.int64) * len(strata.groups) + strata.group
    return replace(crossed, person=np.maximum(person, -1))


def _pool(
    whole: Breakdown,
    strata: Mapping[Group, Breakdown],
    comparison: Comparison,
    crossed: Counts,
    cells: Confusion,
) -> tuple[Pooled, ...]:
    if (reference := whole.reference) is None:
        return ()
    position = {group.group: index for index, group in enumerate(whole.groups)}
    order, width = {name: index for index, name in enumerate(strata)}, len(whole.by)
    # Where each of the crossed groups lies in a table of groups by strata, or −1 if outside it.
    row = np.array([position.get(one[:width], -1) for one in crossed.groups], int)
    column = np.array([order.get(one[width:], -1) for one in crossed.groups], int)

    def laid_out(values: Floats, empty: float = 0) -> Floats:
        table = np.full((len(position) + 1, len(strata) + 1), empty, float)
        table[row, column] = values
        return table[:-1, :-1]

    selected, total = (laid_out(counted[:, COLUMN["selection_rate"]]) for counted in cells.sample)
    good, people = total - selected if comparison.selection_is == "harm" else selected, laid_out(cells.sizes)

    others = [group for group in whole.compared if group is not reference]
    tail = comparison.tail / whole.comparisons
    mass = whole.confusion.mass
    favoured_rate = divide(favoured(mass, comparison.selection_is), mass.sum(axis=1))
    overall = favoured_limits(whole.confusion, comparison.selection_is, tail)
    in_cells = favoured_limits(cells, comparison.selection_is, tail / max(len(strata), 1))
    in_strata = Limits(*(laid_out(values, nan) for values in in_cells))
    theirs = position[reference.group]

    def pooled(group: GroupResult) -> Pooled:
        own = position[group.group]
        ratio = float(divide(favoured_rate[own], favoured_rate[theirs]))
        ignoring_strata = Pooled(
            group, reference, ratio, _difference(overall.take(own), overall.take(theirs))
        )
        both = (total[own] > 0) & (total[theirs] > 0)
        if not both.any():
            return ignoring_strata
        tables = good[own, both], total[own, both], good[theirs, both], total[theirs, both]
        if crossed.person is None:
            rates = mantel_haenszel.pooled_rates(*tables, tail)
            odds_ratio = mantel_haenszel.pooled_odds_ratio(*tables, normal_quantile(1 - tail))
            p_value = mantel_haenszel.p_value(*tables)
        else:
            shares = np.zeros(len(strata) + 1)
            shares[:-1][both] = mantel_haenszel.shares(tables[1], tables[3])
            share = shares[column] * np.isin(row, (own, theirs))
            mixed = Confusion.of(_in_one_mix(crossed, share, row == theirs))
            limits = favoured_limits(mixed, comparison.selection_is, tail)
            # The two large-sample formulas take every row for a person.
            rates, odds_ratio, p_value = (limits.take(0), limits.take(1)), _UNDEFINED, nan
        like_for_like, pooled_ratio = _difference(*rates), _ratio(*rates)
        if crossed.person is None and mantel_haenszel.is_matched(tables[1], tables[3]):
            like_for_like, pooled_ratio = mantel_haenszel.matched(*tables, normal_quantile(1 - tail))
        each = difference(in_strata.take(own), in_strata.take(theirs))
        return replace(
            ignoring_strata,
            strata=int(both.sum()),
            people=float(people[own, both].sum()),
            reference_people=float(people[theirs, both].sum()),
            ratio=pooled_ratio,
            difference=like_for_like,
            odds_ratio=odds_ratio,
            p_value=p_value,
            higher_in=tuple(compress(strata, each.low > 0)),
            lower_in=tuple(compress(strata, each.high < 0)),
        )

    return tuple(map(pooled, others))


def _in_one_mix(crossed: Counts, share: Floats, is_reference: Bools) -> Counts:
    """Weight two groups' entries to the same shares of the strata, so that a person can span several."""
    pair = crossed.take((share > 0)[crossed.group])
    mass, squared = weights_of(pair)
    scale = divide(share, np.bincount(pair.group, mass, len(share)))[pair.group]
    return replace(
        pair,
        groups=(("group",), ("reference",)),
        group=is_reference.astype(np.intp)[pair.group],
        label=None,
        weight=mass * scale,
        weight_squared=squared * scale**2,
    )


def _difference(first: Limits, second: Limits) -> Estimate:
    return Estimate(*map(float, difference(first, second)))


def _ratio(top: Limits, bottom: Limits) -> Estimate:
    if bottom.value == 0:
        return Estimate()
    return Estimate(float(top.value / bottom.value), *map(float, ratio_limits(top, bottom)))
