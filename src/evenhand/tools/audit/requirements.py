"""Requirements such as `demographic_parity<=0.1`, judged by their whole interval."""

import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, Self, TypeVar

import numpy as np

from evenhand.errors import InputError, listed, option
from evenhand.stats.arrays import Floats, divide
from evenhand.stats.comparison import Comparison, needs_direction
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, plain, plain_count, rough_count
from evenhand.stats.metrics import GAPS, MEASURES, RATES
from evenhand.stats.names import Group
from evenhand.tools.audit.groups import GroupResult, favoured
from evenhand.tools.audit.measure import Audit, Breakdown, Grouped, Member, break_down, groupings
from evenhand.tools.audit.strata import in_each_stratum

J = TypeVar("J", bound="Judged")
Outcome = Literal["met", "broken", "undecided"]

_SIGNS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
_PATTERN = re.compile(r"\s*([\w.]+)\s*(<=|>=|<|>)\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(%?)\s*")
BOUNDED = [*GAPS, "impact_ratio", *RATES]
CHANGE = "change."
_MOST_DOUBLINGS, _HALVINGS = 16, 8


@dataclass(frozen=True)
class Requirement:
    metric: str
    sign: str
    bound: float
    is_relative: bool = False
    """Whether a bound on a gap in amounts is a share of the reference's, and not in their own unit."""

    @classmethod
    def parse(cls, text: str, metrics: Sequence[str] = BOUNDED) -> Self:
        """Read a bound on one of `metrics`. Only a change, as in change.accuracy, can be below 0."""
        spelled = str(text).replace("≤", "<=").replace("≥", ">=").replace("−", "-")
        if not (parts := _PATTERN.fullmatch(spelled)):
            raise InputError(
                "require: give a metric, <= or >=, and a number, as in 'demographic_parity<=0.1' or "
                f"'impact_ratio>=0.8', not {text!r}. In a shell, keep the quotes.",
                "require: 'demographic_parity<=0.1'이나 'impact_ratio>=0.8'처럼 지표, 부등호, 숫자를 이어 "
                f"쓰세요. 받은 값은 {text!r}입니다. 셸에서는 따옴표도 함께 써야 합니다.",
            )
        requirement = cls(parts[1].lower(), parts[2], float(parts[3] + "e-2" * len(parts[4])))
        if requirement.metric not in metrics:
            raise InputError(
                f"require: the metric must be one of {listed(metrics, 30)}, not {parts[1]!r}.",
                f"require: 지표는 {listed(metrics, 30)} 중에서 고르세요. 받은 값은 {parts[1]!r}입니다.",
            )
        if requirement.metric.removeprefix(CHANGE) in (*GAPS, *MEASURES) and not requirement.is_ceiling:
            raise InputError(
                f"require: a gap takes an upper bound, as in '{parts[1]}<=0.1', not {text!r}.",
                f"require: 격차에는 '{parts[1]}<=0.1'처럼 상한을 둡니다. 받은 값은 {text!r}입니다.",
            )
        if requirement.metric in MEASURES and requirement.bound >= 0:
            return replace(requirement, is_relative=bool(parts[4]))
        size = abs(requirement.bound) if requirement.metric.startswith(CHANGE) else requirement.bound
        if size < 0 or (size > 1 and not (requirement.metric == "impact_ratio" and requirement.is_ceiling)):
            raise InputError(
                f"require: the bound is a share from 0 to 1 (10% is 0.1), not {parts[3]}{parts[4]}.",
                f"require: 한도는 0부터 1까지의 비율입니다(10%는 0.1). 받은 값은 {parts[3]}{parts[4]}입니다.",
            )
        return requirement

    @property
    def is_ceiling(self) -> bool:
        return self.sign.startswith("<")

    @property
    def rates(self) -> tuple[str, ...]:
        """The figures of each group that it rests on."""
        return GAPS[self.metric].rates if self.metric in GAPS else (self.metric,)

    def allows(self, value: float) -> bool:
        return _SIGNS[self.sign](value, self.bound)

    def judge(self, estimate: Estimate) -> Outcome:
        ends = [self.allows(estimate.low), self.allows(estimate.high)]
        if not estimate.defined or ends[0] != ends[1]:
            return "undecided"
        return "met" if ends[0] else "broken"

    def __str__(self) -> str:
        bound = round(100 * self.bound, 12) if self.is_relative else self.bound
        return (
            f"{self.metric}{self.sign}{np.format_float_positional(bound, trim='-')}{'%' * self.is_relative}"
        )


@dataclass(frozen=True)
class Judged:
    """One requirement on one breakdown."""

    requirement: Requirement
    breakdown: Grouped[Member]
    estimate: Estimate
    """The gap, or the worst group's rate or ratio."""
    group: Member | None = None
    _: KW_ONLY
    rows_needed: int | None = None
    """For an undecided check: about how many rows in all would decide it, if the figures stayed as they are.
    None where no number of such rows would."""
    broken_in: Mapping[Group, "Judged"] = field(default_factory=dict)
    """The strata or stages that clearly break the bound, allowing for their number, if the whole does not."""
    within: tuple[str, ...] = ()
    periods: Mapping[str, "Judged"] = field(default_factory=dict)

    @property
    def n(self) -> float:
        """How many people the verdict covers."""
        return sum(group.n for group in self.breakdown.compared)

    @property
    def overall(self) -> Outcome:
        """The verdict on all the periods together."""
        return self.requirement.judge(self.estimate)

    @property
    def broken_periods(self) -> dict[str, "Judged"]:
        return {name: one for name, one in self.periods.items() if one.verdict == "broken"}

    @property
    def verdict(self) -> Outcome:
        return "broken" if self.broken_periods else self.overall

    def figures(self) -> dict[str, Any]:
        return {"requirement": str(self.requirement), "verdict": self.verdict, "n": plain_count(self.n)}

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.figures(),
            "by": list(self.breakdown.by),
            "group": self.group and list(self.group.group),
            "estimate": self.estimate.to_dict(),
            "rows_needed": self.rows_needed,
            "broken_in": [
                {"stratum": list(name), "estimate": one.estimate.to_dict()}
                for name, one in self.broken_in.items()
            ],
            **({"broken_periods": list(self.broken_periods)} if self.periods else {}),
        }


@dataclass(frozen=True)
class Check(Judged):
    """The same, for decisions."""

    breakdown: Breakdown
    group: GroupResult | None = None
    is_harm: bool = False

    @property
    def selected(self) -> float:
        return sum(group.selected for group in self.breakdown.compared)

    @property
    def selection_rate(self) -> float:
        """The share of those people who were selected."""
        mass = self.breakdown.confusion.mass[[group.compared for group in self.breakdown.groups]]
        return float(divide(favoured(mass, None).sum(), mass.sum()))

    @property
    def overall(self) -> Outcome:
        """One decision for everybody meets most bounds, and shows nothing about the rule that made it."""
        verdict = super().overall
        return "undecided" if verdict == "met" and self.selection_rate in (0, 1) else verdict

    def figures(self) -> dict[str, Any]:
        return {**super().figures(), "selection_rate": plain(self.selection_rate)}

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "selected": plain_count(self.selected)}


def check(requirement: Requirement, counts: Counts, audit: Audit) -> list[Check]:
    """Judge a requirement on every breakdown of the audit of these counts."""
    comparison = audit.comparison
    references = comparison.references(counts.by, counts.groups)
    if not audit.measures(requirement.metric):
        raise needs_label(requirement)
    if requirement.metric == "impact_ratio":
        _check_ratio(requirement, comparison, len(references) == len(counts.by))
    checks = []
    for part, breakdown in zip(groupings(counts), audit.breakdowns, strict=True):
        checked = judge(requirement, breakdown, comparison)
        if checked.verdict == "undecided" and checked.estimate.defined and 0 < checked.selection_rate < 1:
            checked = replace(checked, rows_needed=_rows_needed(requirement, part, comparison, references))
        checks.append(checked)
    return checks


def with_broken_strata(checks: Sequence[Check], counts: Counts, audit: Audit) -> list[Check]:
    """Look inside each stratum of `counts`, whose last columns are the strata's."""
    width = len(audit.breakdowns[-1].by)
    strict = audit.comparison.for_all(
        len({group[width:] for group in counts.groups if None not in group[width:]})
    )

    def inside(whole: Check) -> dict[Group, Check]:
        _, _, within, _ = in_each_stratum(counts, replace(audit, comparison=strict), whole.breakdown)
        return {name: judge(whole.requirement, part, strict) for name, part in within.items()}

    return [with_broken(replace(one, within=counts.by[width:]), inside(one)) for one in checks]


def with_broken(whole: J, parts: Mapping[Group, Judged]) -> J:
    """Name the parts that break a bound which the whole does not, worst first."""
    found = [pair for pair in parts.items() if pair[1].verdict == "broken" != whole.verdict]
    found.sort(key=lambda pair: -abs(pair[1].estimate.value - whole.requirement.bound))
    return replace(whole, broken_in={**whole.broken_in, **dict(found)})


def overall_verdict(checks: Iterable[Judged]) -> Outcome:
    verdicts = {checked.verdict for checked in checks}
    return "broken" if "broken" in verdicts else "met" if verdicts == {"met"} else "undecided"


def needs_label(requirement: Requirement) -> InputError:
    return InputError(
        f"require: {requirement.metric} needs the true outcomes. Give {option('label')}.",
        f"require: {requirement.metric} 지표에는 실제 결과가 필요합니다. {option('label')} 옵션을 "
        "지정하세요.",
    )


def _check_ratio(requirement: Requirement, comparison: Comparison, all_named: bool) -> None:
    if comparison.selection_is is None:
        raise needs_direction(f"require: {requirement}", f"require: {requirement} 조건")
    if requirement.is_ceiling and not all_named:
        raise InputError(
            f"require: a ratio to the highest group never passes 1, so {requirement} tests nothing. "
            f"Give a lower bound, as in 'impact_ratio>=0.8', or {option('reference')} for each column.",
            f"require: 가장 높은 집단에 견준 비율은 1을 넘을 수 없어 {requirement} 조건으로는 아무것도 "
            f"가려지지 않습니다. 'impact_ratio>=0.8'처럼 하한을 두거나, 열마다 {option('reference')} 옵션을 "
            "지정하세요.",
        )


def judge(requirement: Requirement, breakdown: Breakdown, comparison: Comparison) -> Check:
    if requirement.metric in GAPS:
        return Check(requirement, breakdown, breakdown.gaps[requirement.metric], None)
    if requirement.metric == "impact_ratio":
        groups, ends = _ratio_ends(breakdown)
    else:
        groups, ends = _rate_ends(requirement, breakdown, comparison)
    value, low, high = ends.reshape(-1, 3).T
    if np.isnan(value).all():
        return Check(requirement, breakdown, Estimate(), None)
    worst = np.max if requirement.is_ceiling else np.min
    position = int((np.nanargmax if requirement.is_ceiling else np.nanargmin)(value))
    estimate = Estimate(float(value[position]), float(worst(low)), float(worst(high)))
    return Check(requirement, breakdown, estimate, groups[position], comparison.selection_is == "harm")


def _ratio_ends(breakdown: Breakdown) -> tuple[list[GroupResult], Floats]:
    # A named reference is 1 by definition. The group that looks highest may not truly be.
    groups = [
        group
        for group in breakdown.compared
        if group is not breakdown.benchmark or group.impact_ratio.low < 1
    ]
    ratios = [group.impact_ratio for group in groups]
    return groups, np.array([(r.value, r.low, r.high) if r.defined else (np.nan, 0, np.inf) for r in ratios])


def _rate_ends(
    requirement: Requirement, breakdown: Breakdown, comparison: Comparison
) -> tuple[list[GroupResult], Floats]:
    """Any one group can break the bound, so the end that would say so is corrected for their number."""
    groups = breakdown.compared
    confusion = breakdown.confusion.take(np.array([group.compared for group in breakdown.groups], dtype=bool))
    limits = confusion.limits(
        [requirement.metric] * 2, [comparison.tail, comparison.tail / max(len(groups), 1)]
    )
    low, high = (1, 0) if requirement.is_ceiling else (0, 1)
    return groups, np.column_stack([limits.value[:, 0], limits.low[:, low], limits.high[:, high]])


def _rows_needed(
    requirement: Requirement, counts: Counts, comparison: Comparison, references: dict[str, str]
) -> int | None:
    def decided(doublings: float) -> bool:
        larger = replace(comparison, min_group=comparison.min_group * 2**doublings * (1 - 1e-12))
        breakdown = break_down(counts.scaled(2**doublings), larger, references)
        return judge(requirement, breakdown, larger).verdict != "undecided"

    too_few, enough = 0.0, float(_MOST_DOUBLINGS)
    if not decided(enough):
        return None
    for _ in range(_HALVINGS):
        middle = (too_few + enough) / 2
        too_few, enough = (too_few, middle) if decided(middle) else (middle, enough)
    return rough_count(counts.sizes.sum() * 2**enough)
