"""Rates, gaps and ratios with their intervals, for each `by` column and for their crossing."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import repeat
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from evenhand.errors import InputError
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.calibration import calibrate
from evenhand.stats.comparison import Comparison
from evenhand.stats.confusion import Confusion
from evenhand.stats.contrasts import Limits, gaps_of, pairs_among
from evenhand.stats.counts import MAX_GROUPS, Counts, too_many_groups
from evenhand.stats.intervals import Estimate, plain_count
from evenhand.stats.metrics import COLUMN, GAPS, METRICS, RATES
from evenhand.stats.names import Group, crossing_name
from evenhand.tools.audit.groups import (
    GroupResult,
    favoured,
    favoured_limits,
    group_arrays,
    group_dicts,
    highest_group,
    impact_ratios,
    of_good_outcome,
)

# The columns of a breakdown's limits: every rate on its own, then each gap's rates under its correction.
_OF_GAPS = [(name, rate) for name, one in GAPS.items() for rate in one.rates]
_LIMITS: list[tuple[str | None, str]] = [*((None, rate) for rate in RATES), *_OF_GAPS]
_IN_GAP = np.array([len(GAPS[name].rates) if name else 0 for name, _ in _LIMITS])


@dataclass(frozen=True, slots=True)
class GapEstimate(Estimate):
    left_out: tuple[Group, ...] = ()
    """Groups whose rate is undefined."""
    clear_only_in: str | None = None
    """Of a gap with two rates: the smaller one, if it alone is clear."""

    def to_dict(self) -> dict[str, Any]:
        return {**Estimate.to_dict(self), "left_out": [list(group) for group in self.left_out]}


class Member(Protocol):
    """A group's figures, of decisions or of amounts."""

    @property
    def group(self) -> Group: ...
    @property
    def name(self) -> str: ...
    @property
    def spoken(self) -> str: ...
    @property
    def n(self) -> float: ...
    @property
    def compared(self) -> bool: ...
    @property
    def estimates(self) -> Mapping[str, Estimate]: ...


M = TypeVar("M", bound=Member, covariant=True)


@dataclass(frozen=True, eq=False)
class Grouped(Generic[M]):
    by: tuple[str, ...]
    groups: tuple[M, ...]
    unknown: float
    """People with an empty value in any of `by`."""
    gaps: Mapping[str, GapEstimate]
    reference: M | None

    @property
    def name(self) -> str:
        return crossing_name(self.by)

    @property
    def compared(self) -> list[M]:
        return [group for group in self.groups if group.compared]

    @property
    def small(self) -> list[M]:
        """The groups under `min_group`."""
        return [group for group in self.groups if not group.compared]


@dataclass(frozen=True, eq=False)
class Breakdown(Grouped[GroupResult]):
    """`reference` is the group that was named, or else the largest. See `standings` for that of the text."""

    benchmark: GroupResult | None
    """What impact ratios divide by: the group that was named, or else the one with the highest rate."""
    confusion: Confusion
    is_named: bool = False
    """Whether the user named the reference."""
    pairs: int = 0
    """If the reference was chosen by its rate: how many comparisons that choice could have led to."""

    @property
    def comparisons(self) -> int:
        """How many comparisons with the reference an interval allows for."""
        return self.pairs or max(len(self.compared) - 1, 1)

    @property
    def lowest_ratio(self) -> Estimate:
        """Of the impact ratios that are defined. A named reference's is 1 by definition, and is left out."""
        others = [one for one in self.compared if not (self.is_named and one is self.benchmark)]
        ends = [astuple(one.impact_ratio) for one in others if one.impact_ratio.defined]
        return Estimate(*np.min(ends, axis=0).tolist()) if ends and len(self.compared) > 1 else Estimate()

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": list(self.by),
            "unknown": plain_count(self.unknown),
            "reference": self.reference and list(self.reference.group),
            "benchmark": self.benchmark and list(self.benchmark.group),
            "groups": group_dicts(self.groups),
            "gaps": {name: estimate.to_dict() for name, estimate in self.gaps.items()},
        }


@dataclass(frozen=True, eq=False)
class Audit:
    overall: GroupResult
    breakdowns: tuple[Breakdown, ...]
    comparison: Comparison
    labelled: bool
    weighted: bool
    repeated: bool = False
    """Whether some people have several rows. The counts are then of rows."""

    def measures(self, metric: str) -> bool:
        return self.labelled or not METRICS[metric].needs_label

    @property
    def single_columns(self) -> list[Breakdown]:
        return [breakdown for breakdown in self.breakdowns if len(breakdown.by) == 1]

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": 1,
            "rows": plain_count(self.overall.n),
            "selection_is": self.comparison.selection_is,
            "confidence": self.comparison.confidence,
            "overall": self.overall.to_dict(),
            "breakdowns": [breakdown.to_dict() for breakdown in self.breakdowns],
        }


def measure(counts: Counts, comparison: Comparison | None = None) -> Audit:
    """Audit counts that hold decisions."""
    comparison = comparison or Comparison()
    references = comparison.references(counts.by, counts.groups)
    breakdowns = tuple(break_down(part, comparison, references) for part in groupings(counts))
    check_references(breakdowns, references)
    overall = _overall(counts.grouped_by([]), comparison)
    weighted = counts.weight is not None
    repeated = counts.person is not None or (counts.weight_squared is not None and not weighted)
    return Audit(overall, breakdowns, comparison, counts.label is not None, weighted, repeated)


def check_references(breakdowns: Sequence[Grouped[Member]], references: Mapping[str, str]) -> None:
    for part in breakdowns:
        if (
            len(part.by) == 1
            and (name := references.get(part.name))
            and all(one.name != name for one in part.compared)
        ):
            raise InputError(
                f"reference: {name!r} has no people, or fewer than min_group.",
                f"reference: {name!r} 집단에 사람이 없거나 min_group보다 적습니다.",
            )


def groupings(counts: Counts) -> list[Counts]:
    """Group the counts by each column alone, and then by all of them."""
    if len(counts.by) == 1:
        return [counts]
    return [*(counts.grouped_by([column]) for column in range(len(counts.by))), counts]


def break_down(counts: Counts, comparison: Comparison, references: Mapping[str, str]) -> Breakdown:
    whole = [np.arange(len(counts.groups))]
    return break_down_each(counts, Confusion.of(counts), counts.by, whole, comparison, references)[0]


def break_down_each(
    counts: Counts,
    confusion: Confusion,
    by: tuple[str, ...],
    parts: Sequence[Ints],
    comparison: Comparison,
    references: Mapping[str, str],
) -> list[Breakdown]:
    """Break down each of `parts`, which are positions in `counts.groups`, by the first columns.

    The limits of all are found at once, since there may be thousands of strata.
    """
    groups = [group[: len(by)] for group in counts.groups]
    sizes, known = confusion.sizes, np.array([None not in group for group in groups], dtype=bool)
    is_listed = known & (sizes > 0)
    listed = [part[is_listed[part]] for part in parts]
    if max(map(len, listed), default=0) > MAX_GROUPS:
        raise too_many_groups(by)
    compared, rivals = sizes >= comparison.min_group, np.zeros((len(groups), 1), int)
    for at in listed:
        rivals[at] = np.count_nonzero(compared[at])
    direction, limits = comparison.selection_is, _limits(confusion, comparison, rivals)
    good, total = favoured(confusion.mass, direction), confusion.mass.sum(axis=1)
    plain, strict = (
        of_good_outcome(limits.take(np.s_[:, _LIMITS.index((name, "selection_rate"))]), direction)
        for name in (None, "demographic_parity")
    )
    against_one = (
        favoured_limits(confusion, direction, comparison.tail / np.maximum(rivals - 1, 1))
        if references
        else plain
    )
    rates, cells = group_arrays(confusion, limits)
    calibrations = calibrate(counts)

    def breakdown(part: Ints, at: Ints) -> Breakdown:
        own, is_compared = [groups[index] for index in at.tolist()], compared[at]
        named = named_reference(by, own, sizes[at], is_compared, references)
        benchmark = highest_group(good[at], total[at], is_compared) if named is None else named
        ends = (plain.take(at), strict.take(at)) if named is None else (against_one.take(at), None)
        ratios = impact_ratios(good[at], total[at], is_compared, benchmark, *ends)
        if not comparison.small_ratios:
            ratios = [ratio if kept else Estimate() for ratio, kept in zip(ratios, is_compared, strict=True)]
        figures = sizes[at].tolist(), cells[at], rates[at], ratios, [calibrations[one] for one in at.tolist()]
        results = tuple(map(GroupResult, own, *figures, is_compared.tolist(), repeat(by)))
        in_gaps = [result for result in results if result.compared]
        largest = max(in_gaps, key=lambda group: group.n, default=None)
        return Breakdown(
            by=by,
            groups=results,
            unknown=float(sizes[part[~known[part]]].sum()),
            gaps=_gaps(limits.take(at[is_compared]), in_gaps, confusion.labelled),
            reference=largest if named is None else results[named],
            benchmark=None if benchmark is None else results[benchmark],
            confusion=confusion.take(at),
            is_named=named is not None,
        )

    return list(map(breakdown, parts, listed))


def _overall(counts: Counts, comparison: Comparison) -> GroupResult:
    counts = replace(counts, groups=((),))
    confusion = Confusion.of(counts)
    (rates,), (cells,) = group_arrays(confusion, confusion.limits(list(RATES), comparison.tail))
    return GroupResult((), confusion.sizes.item(), cells, rates, Estimate(), calibrate(counts)[0], False)


def _limits(confusion: Confusion, comparison: Comparison, rivals: Ints) -> Limits:
    """`rivals` is a column: for each group, how many are compared in its breakdown."""
    tails = comparison.tail / np.maximum(pairs_among(rivals) * _IN_GAP, 1)
    return confusion.limits([rate for _, rate in _LIMITS], tails)


def _gaps(limits: Limits, groups: Sequence[GroupResult], labelled: bool) -> dict[str, GapEstimate]:
    plain = limits.take(np.s_[:, [COLUMN[rate] for _, rate in _OF_GAPS]])
    estimates = dict(zip(_OF_GAPS, gaps_of(plain, limits.take(np.s_[:, len(RATES) :])), strict=True))
    undefined = {
        key: column.nonzero()[0].tolist()
        for key, column in zip(_OF_GAPS, np.isnan(plain.value).T, strict=True)
    }
    gaps = dict.fromkeys(GAPS, GapEstimate())
    for name, metric in GAPS.items():
        if labelled or not metric.needs_label:
            lacking = sorted({at for rate in metric.rates for at in undefined[name, rate]})
            parts = {rate: estimates[name, rate] for rate in metric.rates}
            gaps[name] = _larger(parts, tuple(groups[at].group for at in lacking))
    return gaps


def _larger(parts: Mapping[str, Estimate], left_out: tuple[Group, ...]) -> GapEstimate:
    """Give the larger of some rates' gaps, which is undefined if any is."""
    if not all(one.defined for one in parts.values()):
        return GapEstimate(left_out=left_out)
    rates = sorted(parts, key=lambda rate: -parts[rate].value)
    larger, smaller = parts[rates[0]], parts[rates[-1]]
    only = rates[-1] if smaller.low > 0 == larger.low else None
    return GapEstimate(
        larger.value, max(larger.low, smaller.low), max(larger.high, smaller.high), left_out, only
    )


def named_reference(
    by: Sequence[str],
    groups: Sequence[Group],
    sizes: Floats,
    compared: Bools,
    references: Mapping[str, str],
) -> int | None:
    """Find the largest group that has the named value in every column that has one."""
    wanted = {index: references[column] for index, column in enumerate(by) if column in references}
    if not wanted:
        return None
    has_values = [all(group[index] == value for index, value in wanted.items()) for group in groups]
    fits = compared & np.array(has_values, dtype=bool)
    return int(np.argmax(fits * sizes)) if fits.any() else None
