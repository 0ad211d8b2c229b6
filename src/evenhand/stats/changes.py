"""How each rate and gap changed. The intervals use the pairing: the same people, decided twice."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import nan
from typing import Any, Self

import numpy as np

from evenhand.stats.arrays import Bools, Floats, divide
from evenhand.stats.comparison import Comparison
from evenhand.stats.contrasts import Limits, difference, gap
from evenhand.stats.counts import Counts
from evenhand.stats.effective import effective_sample
from evenhand.stats.intervals import Estimate, clopper_pearson
from evenhand.stats.metrics import COLUMN, COMPARED_RATES, DENOMINATORS, GAPS, NUMERATORS, RATES, spread
from evenhand.stats.names import Group
from evenhand.stats.person import with_squares_by_person

CHANGED_RATES = [key for key in RATES if key in COMPARED_RATES or key == "accuracy"]
_SAME = 1e-12

# A person's label, old decision and new decision make eight cells. These give the confusion cell of each.
_BEFORE, _AFTER = np.array([0, 0, 1, 1, 2, 2, 3, 3]), np.array([0, 1, 0, 1, 2, 3, 2, 3])


@dataclass(frozen=True)
class Setback:
    """Something that got worse. `group` is None for a gap, and for everyone's accuracy."""

    name: str
    group: Group | None
    change: Estimate

    @property
    def clear(self) -> bool:
        return self.change.low > 0 or self.change.high < 0

    def to_dict(self) -> dict[str, Any]:
        group = None if self.group is None else list(self.group)
        return {"name": self.name, "group": group, "change": self.change.to_dict(), "clear": self.clear}


@dataclass(frozen=True)
class Change:
    """After minus before."""

    overall: Mapping[str, Estimate]
    groups: Mapping[Group, Mapping[str, Estimate]]
    gaps: Mapping[str, Estimate]
    worse: tuple[Setback, ...]
    """Clear setbacks first, and then the largest. A group under `min_group` has only its clear ones."""

    def to_dict(self) -> dict[str, Any]:
        def plain(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
            return {name: estimate.to_dict() for name, estimate in estimates.items()}

        return {
            "overall": plain(self.overall),
            "groups": [{"group": list(group), **plain(rates)} for group, rates in self.groups.items()],
            "gaps": plain(self.gaps),
            "worse": [setback.to_dict() for setback in self.worse],
        }


def measure_change(before: Counts, after: Counts, comparison: Comparison | None = None) -> Change:
    """Compare two sets of decisions on the same labelled entries. Gaps are between `groups`, as crossed."""
    comparison = comparison or Comparison()
    pairs, sizes = _Pairs.of(before, after), before.sizes
    listed = np.array([None not in group for group in before.groups], dtype=bool) & (sizes > 0)
    compared = pairs.take(listed & (sizes >= comparison.min_group))
    overall = pairs.pooled().estimates(comparison.tail)[0]
    names = [group for group, shown in zip(before.groups, listed, strict=True) if shown]
    groups = dict(zip(names, pairs.take(listed).estimates(comparison.tail), strict=True))
    gaps = {name: _gap_change(compared, one.rates, comparison.tail) for name, one in GAPS.items()}

    worse = [Setback("accuracy", None, overall["accuracy"])] if overall["accuracy"].value < -_SAME else []
    worse += [Setback(name, None, change) for name, change in gaps.items() if change.value > _SAME]
    better = {name: RATES[name].direction(comparison.selection_is) for name in CHANGED_RATES}
    for (group, rates), size in zip(groups.items(), sizes[listed], strict=True):
        fell = [Setback(name, group, one) for name, one in rates.items() if one.value * better[name] < -_SAME]
        worse += [one for one in fell if one.clear or size >= comparison.min_group]
    return Change(
        overall, groups, gaps, tuple(sorted(worse, key=lambda one: (not one.clear, -abs(one.change.value))))
    )


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Each group's weight, and squared weight, in the eight cells."""

    mass: Floats
    squared: Floats

    @classmethod
    def of(cls, before: Counts, after: Counts) -> Self:
        if before.label is None or before.selected is None or after.selected is None:
            raise ValueError("A change needs labels, and decisions on both sides.")
        cell = 8 * before.group.astype(np.intp) + 4 * before.label + 2 * before.selected + after.selected
        squared = with_squares_by_person(before).weight_squared
        squared = before.people if squared is None else squared
        sums = (np.bincount(cell, values, 8 * len(before.groups)) for values in (before.mass, squared))
        return cls(*(total.reshape(-1, 8).astype(float) for total in sums))

    def take(self, groups: Bools) -> Self:
        return replace(self, mass=self.mass[groups], squared=self.squared[groups])

    def pooled(self) -> Self:
        return replace(self, mass=self.mass.sum(axis=0)[None], squared=self.squared.sum(axis=0)[None])

    def estimates(self, tail: float) -> list[dict[str, Estimate]]:
        changes = np.array([self.limits(rate, tail)[2] for rate in CHANGED_RATES]).transpose(2, 0, 1)
        changes[np.isnan(changes[..., 0])] = nan
        return [
            {rate: Estimate(*numbers) for rate, numbers in zip(CHANGED_RATES, group, strict=True)}
            for group in changes.tolist()
        ]

    def limits(self, rate: str, tail: float) -> tuple[Limits, Limits, Limits]:
        """Give each group's rate before, its rate after, and the change."""
        hit, among = NUMERATORS[:, COLUMN[rate]], DENOMINATORS[:, COLUMN[rate]]
        moves = [hit[_AFTER] * (1 - hit[_BEFORE]), hit[_BEFORE] * (1 - hit[_AFTER])]
        hits = np.array([hit[_BEFORE], hit[_AFTER], *moves])
        old, new, gained, lost = self._shares(
            hits, among[np.array([_BEFORE, _AFTER, _BEFORE, _BEFORE])], tail
        )
        if (among[_BEFORE] != among[_AFTER]).any():
            # The denominator moved too. Shared people only pull the two rates together, so this is cautious.
            return old, new, difference(new, old)
        down = _rivals_reach(gained.below, lost.above, gained.low, lost.high)
        up = _rivals_reach(gained.above, lost.below, gained.high, lost.low)
        value = gained.value - lost.value
        return old, new, Limits(value, np.maximum(value - down, -1), np.minimum(value + up, 1))

    def _shares(self, hits: Floats, among: Floats, tail: float) -> list[Limits]:
        """Give a share for each row of cells. One call for them all costs no more than a call for one."""
        sums = [picked @ cells.T for cells in (self.mass, self.squared) for picked in (hits * among, among)]
        ends = clopper_pearson(*effective_sample(*sums), tail)
        return [Limits(*share) for share in zip(divide(sums[0], sums[1]), *ends, strict=True)]


def _rivals_reach(one: Floats, other: Floats, one_end: Floats, other_end: Floats) -> Floats:
    """Join the reaches of two shares that compete for the same people, which widens their difference.

    Their correlation is taken at the limits: at the estimates it would be 0 whenever nobody moved one way.
    """
    rivalry = np.sqrt(np.fmin(divide(one_end * other_end, (1 - one_end) * (1 - other_end)), 1))
    return np.sqrt(one**2 + other**2 + 2 * rivalry * one * other)


def _gap_change(pairs: _Pairs, rates: tuple[str, ...], tail: float) -> Estimate:
    """Bound the change in a gap, though the groups at its two ends may differ before and after.

    The new gap is at least the difference between the two groups that now look furthest apart, and the old
    gap is the difference between some two groups. So the change is at least the least, over old pairs, of
    that one new difference minus the old. The new pair was picked by eye, so the level is divided among all
    pairs. The upper end is the same with before and after swapped.

    With many groups that is wide even when few decisions changed, so part of the level goes to a second
    bound: a gap cannot move by more than two groups' changes differ.
    """
    groups = len(pairs.mass)
    spare = tail / 5 if groups > 2 else 0.0
    strict = (tail - spare) / max(groups * (groups - 1) * len(rates), 1)
    old, new, change = (
        Limits(*np.stack(part, axis=1))
        for part in zip(*(pairs.limits(rate, strict) for rate in rates), strict=True)
    )
    value = float(spread(new.value).max() - spread(old.value).max())
    if np.isnan(value):
        return Estimate()
    undone = Limits(-change.value, -change.high, -change.low)
    low, high = _least_rise(old, new, change), -_least_rise(new, old, undone)
    most = 1.0
    if spare and not np.isnan(change.value).any():
        most = max(gap(moved, moved).high for moved in (pairs.limits(rate, spare)[2] for rate in rates))
    return Estimate(value, max(min(low, value), -most), min(max(high, value), most))


def _least_rise(old: Limits, new: Limits, change: Limits) -> float:
    """Arrays are shaped (rates, groups). Each group's rate is independent of every other's."""
    rate = int(spread(new.value).argmax())
    order = np.argsort(new.value[rate])[: np.count_nonzero(~np.isnan(new.value[rate]))]
    top, bottom = (rate, order[-1]), (rate, order[0])
    widest = new.value[top] - new.value[bottom]
    top_reach, bottom_reach = new.below[top], new.above[bottom]

    # What taking a group as the old pair's high or low end adds to the squared margin. A group that is also
    # in the new pair replaces its term: by the paired change if at the same end, else by the sum of the two.
    as_high, as_low = np.nan_to_num(old.above) ** 2, np.nan_to_num(old.below) ** 2
    paired = np.nan_to_num(
        [change.below[top] ** 2 - top_reach**2, change.above[bottom] ** 2 - bottom_reach**2]
    )
    as_low[top] += 2 * top_reach * np.sqrt(as_low[top])
    as_high[bottom] += 2 * bottom_reach * np.sqrt(as_high[bottom])
    as_high[top], as_low[bottom] = paired

    # An undefined rate could be anything.
    high_end, low_end = np.nan_to_num(old.value, nan=1.0), np.nan_to_num(old.value, nan=0.0)
    margin = top_reach**2 + bottom_reach**2
    most = 0.0
    for group in range(old.value.shape[1]):
        reach = np.sqrt(np.maximum(margin + as_high[:, [group]] + as_low, 0))
        ends = high_end[:, [group]] - low_end + reach
        most = max(most, float(np.delete(ends, group, axis=1).max()))
    return float(widest - most)
