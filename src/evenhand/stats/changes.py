"""How each rate and gap changed. The intervals use the pairing: the same people, decided twice.

Each rate is smoothed by adding people who moved each way, and then taken as normal. For one group's change
that follows Bonett and Price (2012), and for two groups at one time, Agresti and Caffo (2000).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from evenhand.stats.arrays import Bools, Floats, Ints, divide
from evenhand.stats.comparison import Comparison
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, normal_quantile
from evenhand.stats.metrics import COLUMN, COMPARED_RATES, DENOMINATORS, GAPS, NUMERATORS, RATES, spread
from evenhand.stats.names import Group
from evenhand.stats.person import numbered, weights_of

CHANGED_RATES = [key for key in RATES if key in COMPARED_RATES or key == "accuracy"]
_SAME = 1e-12
# People added to a rate, over z². Bonett and Price's 0.5 covers 93% when a few people move, all one way. A
# rate taken alone needs more than each of two, or five people who moved one way would be a clear change.
_ADDED_TO_ONE, _ADDED_TO_EACH = 1.0, 0.75
_AT_EACH_END = 16  # groups that are paired, of those that reach furthest

# A person's label, old decision and new decision make eight cells. These give the confusion cell of each.
_CONFUSION = np.array([[0, 0, 1, 1, 2, 2, 3, 3], [0, 1, 0, 1, 2, 3, 2, 3]])
_OLD, _NEW = 0, 1
_MOVED = _CONFUSION[_OLD] != _CONFUSION[_NEW]


@dataclass(frozen=True)
class Setback:
    """Something that got worse. `group` is None for a gap, and for everyone's accuracy."""

    name: str
    group: Group | None
    change: Estimate

    @property
    def clear(self) -> bool:
        return bool(self.change.side)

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
    impact_ratio: Estimate
    """The change in the lowest impact ratio, whichever group has it."""

    def to_dict(self) -> dict[str, Any]:
        def plain(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
            return {name: estimate.to_dict() for name, estimate in estimates.items()}

        return {
            "overall": plain(self.overall),
            "groups": [{"group": list(group), **plain(rates)} for group, rates in self.groups.items()],
            "gaps": plain(self.gaps),
            "impact_ratio": self.impact_ratio.to_dict(),
            "worse": [setback.to_dict() for setback in self.worse],
        }


def measure_change(
    before: Counts, after: Counts, comparison: Comparison | None = None, benchmark: Group | None = None
) -> Change:
    """Compare two sets of decisions on the same entries. Gaps are between `groups`, as crossed.

    Impact ratios are to `benchmark`, or else to the highest group. What needs a missing label is undefined.
    """
    comparison = comparison or Comparison()
    z, sizes = normal_quantile(1 - comparison.tail), before.sizes
    listed = np.array([None not in group for group in before.groups], dtype=bool) & (sizes > 0)
    kept = listed & (sizes >= comparison.min_group)
    moves = _Moves.of(before, after)
    overall = _Moves.of(before.grouped_by([]), after).changes(z)[0]
    names = [group for group, shown in zip(before.groups, listed, strict=True) if shown]
    groups = dict(zip(names, moves.take(listed).changes(z), strict=True))
    compared = moves.take(kept)
    gaps = {name: _gap_change(compared.rates(one.rates, z), comparison.tail) for name, one in GAPS.items()}
    named = None if benchmark is None else int(kept[: before.groups.index(benchmark)].sum())
    ratio = _ratio_change(compared.rates(["selection_rate"], z), comparison, named)

    worse = [Setback("accuracy", None, overall["accuracy"])] if overall["accuracy"].value < -_SAME else []
    worse += [Setback(name, None, change) for name, change in gaps.items() if change.value > _SAME]
    better = {name: RATES[name].direction(comparison.selection_is) for name in CHANGED_RATES}
    for (group, rates), size in zip(groups.items(), sizes[listed], strict=True):
        fell = [Setback(name, group, one) for name, one in rates.items() if one.value * better[name] < -_SAME]
        worse += [one for one in fell if one.clear or size >= comparison.min_group]
    worse.sort(key=lambda one: (not one.clear, -round(abs(one.change.value), 12)))
    return Change(overall, groups, gaps, tuple(worse), ratio)


class _Rates(NamedTuple):
    """Some rates before and after, shaped (2, rates, groups)."""

    seen: Floats
    smoothed: Floats
    covariance: Floats
    """Within each group, shaped (2, rates, 2, rates, groups). Groups are independent."""


@dataclass(frozen=True, eq=False)
class _Moves:
    """Each group's weight in the eight cells."""

    mass: Floats
    products: Floats
    """Shaped (groups, 8, 8): the sum over people of their weight in one cell times that in another."""
    labelled: bool

    @classmethod
    def of(cls, before: Counts, after: Counts) -> Self:
        if before.selected is None or after.selected is None:
            raise ValueError("A change needs decisions on both sides.")
        cell = 2 * before.selected + after.selected + (0 if before.label is None else 4 * before.label)
        groups, group, (mass, squared) = len(before.groups), before.group.astype(np.intp), weights_of(before)

        def total(row: Ints, values: Floats, rows: int = groups) -> Floats:
            return np.bincount(8 * row + cell, values, 8 * rows).reshape(-1, 8).astype(float)

        named = np.zeros(len(before), dtype=bool) if before.person is None else before.person >= 0
        products = total(group, squared * ~named)[:, :, None] * np.eye(8)
        if before.person is not None:
            # A unit is one person's rows in one group. By Cauchy and Schwarz, dividing by its share of the
            # person makes up for taking the groups as independent.
            keys, unit = np.unique(numbered(before.person) * groups + group, return_inverse=True)
            cells, (person, home) = total(unit, mass * named, len(keys)), np.divmod(keys, groups)
            own = cells.sum(axis=1)
            scaled = cells.T * np.nan_to_num(divide(np.bincount(person, own)[person], own)) / before.copies
            sums = [[np.bincount(home, one * other, groups) for other in cells.T] for one in scaled]
            products += np.transpose(sums)
        return cls(total(group, mass), products, before.label is not None)

    def take(self, groups: Bools) -> Self:
        return type(self)(self.mass[groups], self.products[groups], self.labelled)

    def changes(self, z: float) -> list[dict[str, Estimate]]:
        def ends(rate: str) -> Floats:
            seen, smoothed, covariance = self.rates([rate], z, _ADDED_TO_ONE)
            value, centre = (seen[_NEW] - seen[_OLD])[0], (smoothed[_NEW] - smoothed[_OLD])[0]
            reach = z * _root(np.einsum("s,t,stg->g", [-1, 1], [-1, 1], covariance[:, 0, :, 0]))
            return np.array([value, np.minimum(centre, value) - reach, np.maximum(centre, value) + reach])

        changes = np.clip([ends(rate) for rate in CHANGED_RATES], -1, 1).transpose(2, 0, 1)
        return [
            {rate: Estimate(*numbers) for rate, numbers in zip(CHANGED_RATES, group, strict=True)}
            for group in changes.tolist()
        ]

    def rates(self, names: Sequence[str], z: float, movers: float = _ADDED_TO_EACH) -> _Rates:
        """Give rates whose denominators share no cell, with their covariance by the delta method."""
        columns = [COLUMN[name] for name in names]
        hit, among = (part[:, columns][_CONFUSION].transpose(0, 2, 1) for part in (NUMERATORS, DENOMINATORS))
        known = np.array([[self.labelled or not RATES[name].needs_label] for name in names])
        seen = divide(hit @ self.mass.T, among @ self.mass.T * known)

        counted = among.max(axis=0)
        added = movers * z**2 * _MOVED * counted / (among[_OLD, 0] @ _MOVED)
        one_person = np.nan_to_num(
            divide(np.einsum("rc,gcd,rd->gr", counted, self.products, counted), self.mass @ counted.T), nan=1
        )
        mass = self.mass + one_person @ added
        products = self.products + (one_person**2 @ added)[:, :, None] * np.eye(8)
        size = among @ mass.T
        smoothed = hit @ mass.T / size
        influence = (hit[:, :, None] - smoothed[..., None] * among[:, :, None]) / size[..., None]
        influence *= 1 + (z**2 + 1) / 4 * (one_person.T / size)[..., None]  # nearly Student's t over z
        spread_out = np.einsum("srgc,gcd->srgd", influence, products)
        return _Rates(seen, smoothed, np.einsum("srgd,tqgd->srtqg", spread_out, influence))


_Contrast = Callable[[Floats, Floats], tuple[Floats, Floats | float, Floats | float]]
"""Gives how far apart a higher and a lower rate are, and its slope in each."""


def _gap_change(rates: _Rates, tail: float) -> Estimate:
    old, new = spread(rates.seen).max(axis=1)
    return _widest_change(rates, float(new - old), lambda high, low: (high - low, 1.0, -1.0), tail)


def _ratio_change(rates: _Rates, comparison: Comparison, benchmark: int | None) -> Estimate:
    if comparison.selection_is == "harm":
        rates = _Rates(1 - rates.seen, 1 - rates.smoothed, rates.covariance)
    seen = rates.seen[:, 0]
    if (~np.isnan(seen[_OLD])).sum() < 2:
        return Estimate()
    others = seen if benchmark is None else np.delete(seen, benchmark, axis=1)
    top = np.nanmax(seen, axis=1) if benchmark is None else seen[:, benchmark]
    old, new = divide(np.nanmin(others, axis=1), top)

    def shortfall(high: Floats, low: Floats) -> tuple[Floats, Floats, Floats]:
        return -low / high, low / high**2, -1 / high

    fall = _widest_change(rates, float(old - new), shortfall, comparison.tail, benchmark)
    return Estimate(float(new - old), -fall.high, -fall.low)


def _widest_change(
    rates: _Rates, value: float, contrast: _Contrast, tail: float, benchmark: int | None = None
) -> Estimate:
    """Bound the change in the widest contrast, though the groups at its ends may differ before and after.

    Whichever pair was truly widest before, the change is at least that pair's own change, and at least any
    pair's new contrast minus that pair's old. So take the better of two bounds: the pair's own, and the one
    from the pair that now looks widest, whose level is divided among those that might have. The lower end is
    the least of these over all pairs. The upper end is the same with before and after swapped.

    Both bounds can fail only where pairs tie. There the first gets half the level, and the other end of the
    interval almost never fails.
    """
    if np.isnan(value):
        return Estimate()
    z, covariance = normal_quantile(1 - tail), rates.covariance
    rate, ends, share = _pairs(rates, z, benchmark)
    apart, *each = contrast(*(rates.smoothed[:, rate, group] for group in ends))
    slopes = np.stack(np.broadcast_arrays(apart, *each)[1:], axis=1)  # (before and after, ends, pairs)

    def together(one: int, other: int) -> Floats:
        return (slopes[one] * slopes[other] * covariance[one, rate, other, rate, ends]).sum(axis=0)

    variance = np.array([together(_OLD, _OLD), together(_NEW, _NEW)])
    own_error, reach = _root(variance.sum(axis=0) - 2 * together(_OLD, _NEW)), z * _root(variance)

    def least_rise(old: int, new: int) -> float:
        best = int(np.argmax(apart[new] - reach[new]))
        rivals = np.count_nonzero(apart[new] + reach[new] >= apart[new, best] - reach[new, best]) / share
        slope = np.bincount(ends[:, best], slopes[new, :, best], covariance.shape[-1])[ends]
        shared = (slope * slopes[old] * covariance[new, rate[best], old, rate, ends]).sum(axis=0)
        error = _root(variance[new, best] + variance[old] - 2 * shared)
        by_best = apart[new, best] - normal_quantile(1 - tail / rivals) * error
        by_own = apart[new] - normal_quantile(1 - tail / min(rivals, 2)) * own_error
        return float((np.maximum(by_best, by_own) - apart[old]).min())

    most = 1.0 if benchmark is None else np.inf
    low, high = least_rise(_OLD, _NEW), -least_rise(_NEW, _OLD)
    return Estimate(value, max(min(low, value), -most), min(max(high, value), most))


def _pairs(rates: _Rates, z: float, benchmark: int | None) -> tuple[Ints, Ints, float]:
    """Give each pair's rate, its higher and lower group, and the share of all pairs that these are.

    Of many groups, only those that reach furthest are paired.
    """
    _, kinds, groups = rates.smoothed.shape
    reach = z * _root(np.einsum("srsrg->srg", rates.covariance))
    order = np.argsort([rates.smoothed - reach, rates.smoothed + reach])
    lows = np.union1d(order[..., :_AT_EACH_END], order[..., -_AT_EACH_END:])
    highs = lows if benchmark is None else np.array([benchmark])
    rate, *ends = (part.ravel() for part in np.meshgrid(np.arange(kinds), highs, lows))
    different = ends[0] != ends[1]
    return rate[different], np.array(ends)[:, different], (len(lows) / groups) ** (1 + (benchmark is None))


def _root(variance: Floats) -> Floats:
    return np.sqrt(np.maximum(variance, 0))
