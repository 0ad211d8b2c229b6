"""Each group's amounts, and how far they are from the reference's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property
from math import comb, inf, nan
from typing import Any, Self

import numpy as np

from evenhand.stats.amounts import (
    Means,
    Medians,
    Sample,
    band_weights,
    reaches,
    samples_of,
    shares_above_zero,
    standardised_difference,
    superiority,
)
from evenhand.stats.arrays import Bools, Floats, divide
from evenhand.stats.comparison import Comparison
from evenhand.stats.contrasts import Limits, difference, gaps_of, pairs_among, ratio_limits
from evenhand.stats.counts import MAX_GROUPS, Counts, too_many_groups
from evenhand.stats.intervals import Estimate, plain, plain_count
from evenhand.stats.metrics import MEASURES, Verdict
from evenhand.stats.names import Group, group_name, spoken_name
from evenhand.tools.audit.amounts.privacy import Hiding
from evenhand.tools.audit.measure import GapEstimate, Grouped, named_reference
from evenhand.tools.audit.standings import may_be_reference

BANDS = 4
QUANTILES = {"lower_decile": 0.1, "lower_quartile": 0.25, "upper_quartile": 0.75, "upper_decile": 0.9}
_FEWEST_FOR_DECILES = 30  # with fewer, one is all but an extreme
_DIGITS = 13
_UNDEFINED = Estimate()


@dataclass(frozen=True, eq=False)
class AmountGroup:
    group: Group
    n: float
    compared: bool
    """False for a group under `min_group`."""
    estimates: Mapping[str, Estimate]
    """One for each measure. Like all that follows, undefined in a hidden group."""
    sample: Sample | None = field(default=None, repr=False)
    share_of_bands: Sequence[float] = (nan,) * BANDS
    """Of everyone in each quarter, lowest first, the share who are in this group."""
    above_zero: Estimate = _UNDEFINED
    """The share who get anything, as of a bonus."""
    by: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def name(self) -> str:
        return group_name(self.group)

    @property
    def spoken(self) -> str:
        return spoken_name(self.by, self.group)

    @property
    def hidden(self) -> bool:
        return self.sample is None

    @property
    def quantiles(self) -> dict[str, float]:
        if self.sample is None:
            return dict.fromkeys(QUANTILES, nan)
        values = dict(zip(QUANTILES, self.sample.quantiles([*QUANTILES.values()]).tolist(), strict=True))
        has_deciles = reaches(self.sample.size, _FEWEST_FOR_DECILES)
        return {
            name: value if (has_deciles or "quartile" in name) and not self.sample.is_extreme(value) else nan
            for name, value in values.items()
        }

    def shares_at(self, levels: Floats) -> list[float]:
        own = self.sample
        return (
            np.diff(own.weight_below(levels, 1), prepend=0) / own.weight if own else levels * nan
        ).tolist()

    def to_dict(self) -> dict[str, Any]:
        return {
            "group": list(self.group),
            "compared": self.compared,
            "hidden": self.hidden,
            "n": plain_count(self.n),
            **{name: estimate.to_dict() for name, estimate in self.estimates.items()},
            **{name: plain(value) for name, value in self.quantiles.items()},
            "above_zero": self.above_zero.to_dict(),
            "share_of_bands": list(map(plain, self.share_of_bands)),
        }


@dataclass(frozen=True)
class Difference:
    """A group's figure against the reference's."""

    by: tuple[str, ...]
    measure: str
    group: AmountGroup
    reference: AmountGroup
    difference: Estimate
    relative: Estimate
    """As a share of the reference's. Undefined unless that is above 0, and the group's not below."""

    @property
    def verdict(self) -> Verdict:
        scale = self.reference.estimates[
            "mean_absolute_error" if self.measure == "mean_error" else self.measure
        ]
        return MEASURES[self.measure].verdict(self.difference, abs(scale.value))

    @property
    def clear(self) -> bool:
        return self.verdict == "clear_difference"

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": list(self.by),
            "measure": self.measure,
            "group": list(self.group.group),
            "reference": list(self.reference.group),
            "difference": self.difference.to_dict(),
            "relative": self.relative.to_dict(),
            "verdict": self.verdict,
        }


@dataclass(frozen=True, eq=False)
class Population:
    """Everyone's amounts and errors: what the bands are cut from, and the tails are learnt from."""

    amounts: Sample
    errors: Mapping[str, Sample]

    @classmethod
    def of(cls, counts: Counts) -> Self:
        amounts, errors = _values(counts)
        return cls(Sample.of(counts, amounts), {name: Sample.of(counts, own) for name, own in errors.items()})

    @cached_property
    def levels(self) -> Floats | None:
        """The values of a rating: few, and each held by several people."""
        levels = self.amounts.levels()
        return levels if levels is not None and 2 * len(levels) <= self.amounts.rows else None

    def estimators(
        self, amounts: Sequence[Sample], errors: Mapping[str, Sequence[Sample]]
    ) -> dict[str, Means | Medians]:
        return {
            "mean": Means.among(amounts, self.amounts),
            "median": Medians(amounts),
            **{name: Means.among(errors[name], everyone) for name, everyone in self.errors.items()},
        }

    def as_group(self, comparison: Comparison, hiding: Hiding) -> AmountGroup:
        estimators = self.estimators([self.amounts], {name: [one] for name, one in self.errors.items()})
        if hiding.hides((), ()):
            return AmountGroup((), self.amounts.rows, False, dict.fromkeys(estimators, _UNDEFINED))
        estimates = {name: one.limits(comparison.tail).estimates()[0] for name, one in estimators.items()}
        if hiding.hides_a_group:
            estimates |= {
                name: Estimate(one.value, -inf, inf) for name, one in estimates.items() if name != "median"
            }
        return AmountGroup((), self.amounts.rows, False, estimates, self.amounts, (1,) * BANDS)


@dataclass(frozen=True, eq=False)
class AmountBreakdown(Grouped[AmountGroup]):
    """`reference` is the group that was named, or else the best off of those with enough people."""

    findings: Sequence[Difference]
    tail: float
    """What a comparison with the reference may be wrong by at each end, allowing for their number."""
    everyone: Population = field(repr=False)

    @property
    def levels(self) -> Floats | None:
        return self.everyone.levels

    def relative_gap(self, measure: str) -> Estimate:
        """Give a gap as a share of the reference's figure."""
        one = self.gaps[measure]
        base = self.reference.estimates[measure] if self.reference else _UNDEFINED
        if not (base.value > 0 and one.defined) or measure == "mean_error":
            return _UNDEFINED
        return Estimate(
            one.value / base.value, one.low / base.high, one.high / base.low if base.low > 0 else inf
        )

    def effect_sizes(self, group: AmountGroup) -> tuple[float, Estimate]:
        """Give the standardised difference and, for ratings, the chance of being the higher."""
        theirs = self.reference and self.reference.sample
        if not (theirs and group.sample and group.compared) or group is self.reference:
            return nan, _UNDEFINED
        return standardised_difference(group.sample, theirs), (
            _UNDEFINED
            if self.levels is None
            else superiority(group.sample.on_levels(self.levels), self._reference_levels, self.tail)
        )

    @cached_property
    def _reference_levels(self) -> Sample:
        assert self.reference
        assert self.reference.sample
        assert self.levels is not None
        return self.reference.sample.on_levels(self.levels)

    def to_dict(self) -> dict[str, Any]:
        sizes = map(self.effect_sizes, self.groups)
        return {
            "by": list(self.by),
            "unknown": plain_count(self.unknown),
            "reference": self.reference and list(self.reference.group),
            "groups": [
                {**group.to_dict(), "standardised_difference": plain(size), "superiority": above.to_dict()}
                for group, (size, above) in zip(self.groups, sizes, strict=True)
            ],
            "gaps": {name: one.to_dict() for name, one in self.gaps.items()},
            "relative_gaps": {name: self.relative_gap(name).to_dict() for name in self.gaps},
        }


def break_down(
    counts: Counts,
    everyone: Population,
    comparison: Comparison,
    references: Mapping[str, str],
    hiding: Hiding,
) -> AmountBreakdown:
    members, (amounts, errors) = counts.members, _values(counts)
    sizes = {
        at: len(own) if counts.people is None else counts.people[own].sum() for at, own in members.items()
    }
    known = [at for at in members if None not in counts.groups[at]]
    if len(known) > MAX_GROUPS:
        raise too_many_groups(counts.by)
    shown = [at for at in known if not hiding.hides(counts.by, counts.groups[at])]
    samples = samples_of(counts, amounts, [members[at] for at in shown])
    # An interval moves with the tail that it learns from, so it would tell of a hidden extreme.
    is_all = not hiding.cells or len(shown) in (0, len(members))
    tails = everyone if is_all else Population.of(counts.take(np.concatenate([members[at] for at in shown])))
    estimators = tails.estimators(
        samples,
        {name: samples_of(counts, own, [members[at] for at in shown]) for name, own in errors.items()},
    )

    @cache  # With two groups, as in most strata, every tail is the same.
    def limits_at(tail: float) -> Limits:
        """Give them shaped (groups, measures)."""
        return Limits(*np.stack([one.limits(tail) for one in estimators.values()], axis=-1))

    limits = limits_at(comparison.tail)
    bands = band_weights(samples, everyone.amounts, BANDS) * BANDS / everyone.amounts.weight
    estimates = {name: limits.take(np.s_[:, column]).estimates() for column, name in enumerate(estimators)}
    above_zero = shares_above_zero(samples, comparison.tail).estimates()
    figures: dict[int, tuple[Any, ...]] = {
        at: (
            {name: own[row] for name, own in estimates.items()},
            samples[row],
            bands[row].tolist(),
            above_zero[row],
        )
        for row, at in enumerate(shown)
    }
    blank = (dict.fromkeys(estimators, _UNDEFINED),)
    groups = tuple(
        AmountGroup(
            counts.groups[at],
            float(sizes[at]),
            bool(sizes[at] >= comparison.min_group),
            *figures.get(at, blank),
            by=counts.by,
        )
        for at in known
    )
    visible = [group for group in groups if not group.hidden]
    compared = np.array([group.compared for group in visible], dtype=bool)
    left_out = tuple(group.group for group in groups if group.compared and group.hidden)
    base, comparisons = _reference(counts.by, visible, compared, comparison, references)
    gaps, findings, tail = {}, [], comparison.tail / comparisons
    strict = limits_at(comparison.tail / pairs_among(int(compared.sum())))
    widest = gaps_of(limits.take(compared), strict.take(compared), inf)
    for column, (name, one) in enumerate(zip(estimators, widest, strict=True)):
        gaps[name] = GapEstimate(one.value, one.low, inf if left_out and one.defined else one.high, left_out)
        if base is not None:
            own = limits_at(tail).take(np.s_[:, column])
            pairs = zip(visible, *contrast(own, own.take(base), has_scale=name != "mean_error"), strict=True)
            findings += [
                Difference(counts.by, name, group, visible[base], size, share)
                for group, size, share in pairs
                if group.compared and group is not visible[base]
            ]
    unknown = float(sum(sizes.values()) - sum(group.n for group in groups))
    reference = None if base is None else visible[base]
    return AmountBreakdown(counts.by, groups, unknown, gaps, reference, findings, tail, everyone)


def contrast(own: Limits, theirs: Limits, *, has_scale: bool = True) -> tuple[list[Estimate], list[Estimate]]:
    """Give some figures minus one, and that as a share of it."""
    ratio = divide(own.value, theirs.value)
    is_defined = has_scale & (own.value >= 0) & (theirs.value > 0)
    # Fieller's limits need figures that are surely not negative.
    is_bounded = (own.low >= 0) & (theirs.low >= 0) & np.isfinite(own.high + theirs.high)
    with np.errstate(invalid="ignore"):
        ends = np.where(is_bounded, ratio_limits(own, theirs), [[-inf], [inf]])
    relative = Limits(*np.where(is_defined, np.vstack([ratio, ends]) - 1, nan))
    return difference(own, theirs).estimates(), relative.estimates()


def _reference(
    by: Sequence[str],
    groups: Sequence[AmountGroup],
    compared: Bools,
    comparison: Comparison,
    references: Mapping[str, str],
) -> tuple[int | None, int]:
    """Give its position, and how many comparisons its choice could have led to."""
    sizes, others = np.array([group.n for group in groups]), max(int(compared.sum()) - 1, 1)
    named = named_reference(by, [group.group for group in groups], sizes, compared, references)
    if named is not None or not compared.any():
        return named, others
    candidates = may_be_reference([group for group in groups if group.compared])
    sign = -1 if comparison.selection_is == "harm" else 1
    best = max(candidates, key=lambda group: (sign * group.estimates["mean"].value, group.n))
    return groups.index(best), pairs_among(others + 1) - comb(int(compared.sum()) - len(candidates), 2)


def _values(counts: Counts) -> tuple[Floats, dict[str, Floats]]:
    assert counts.amount is not None
    if counts.true_amount is None:
        return counts.amount, {}
    # Subtracting leaves noise that grows with the amounts, and would tell groups with equal errors apart.
    largest = max(np.abs(counts.amount).max(initial=0), np.abs(counts.true_amount).max(initial=0))
    error = (counts.amount - counts.true_amount).round(min(_DIGITS - Decimal(largest).adjusted(), 300))
    return counts.amount, {"mean_error": error, "mean_absolute_error": np.abs(error)}
