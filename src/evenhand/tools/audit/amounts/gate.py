"""Bounds on a gap in amounts, such as `mean<=5%`, and their verdicts in words."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isfinite

from evenhand.errors import as_flag
from evenhand.language import Language
from evenhand.report import terms
from evenhand.report.amounts import amount_format
from evenhand.report.numbers import people, points_against
from evenhand.stats.amounts import FEWEST_FOR_A_MEAN
from evenhand.stats.intervals import Estimate, rough_count
from evenhand.tools.audit.amounts.measure import AmountBreakdown
from evenhand.tools.audit.findings_text import not_compared
from evenhand.tools.audit.requirements import Judged, Outcome, Requirement
from evenhand.tools.audit.requirements_text import broken_parts, described, figures


@dataclass(frozen=True)
class AmountCheck(Judged):
    breakdown: AmountBreakdown
    in_points: bool = False
    """Whether the amounts were written as percentages, so that a bound in their unit is in points."""
    unseen: Outcome | None = None
    """The verdict, where it rests on hidden amounts. The estimate is then undefined."""

    @property
    def overall(self) -> Outcome:
        return self.unseen or super().overall


def judge(
    requirement: Requirement,
    shown: AmountBreakdown,
    unhidden: Callable[[], AmountBreakdown],
    in_percent: bool,
) -> AmountCheck:
    """Hidden groups are judged too, so that privacy never lets a broken bound pass."""
    metric, in_points = requirement.metric, in_percent and not requirement.is_relative
    part = unhidden() if any(group.hidden for group in shown.compared) else shown
    gap = part.relative_gap(metric) if requirement.is_relative else part.gaps[metric]
    gap = Estimate(*(end * 100**in_points for end in (gap.value, gap.low, gap.high)))
    if part is not shown:
        return AmountCheck(requirement, shown, Estimate(), unseen=requirement.judge(gap))
    check = AmountCheck(requirement, shown, gap, in_points=in_points)
    # An interval narrows with the root of the rows.
    reach = abs((gap.high if requirement.allows(gap.value) else gap.low) - gap.value)
    if check.verdict != "undecided" or not isfinite(reach) or gap.value == requirement.bound:
        return check
    return replace(check, rows_needed=rough_count(check.n * (reach / (gap.value - requirement.bound)) ** 2))


@figures.register
def _figures(check: AmountCheck, lang: Language) -> tuple[str, str, str]:
    one, bound = check.estimate, check.requirement.bound
    if check.unseen:
        return lang.pick("hidden", "숨김"), "", ""
    if check.requirement.is_relative:
        value, low, high = (
            points_against(end, bound) + "%" * isfinite(end) for end in (one.value, one.low, one.high)
        )
    else:
        value, low, high = map(amount_format(bound or one.value), (one.value, one.low, one.high))
    return value + lang.pick(" points", "%p") * check.in_points, low, high


@described.register
def _described(check: AmountCheck, lang: Language) -> list[str]:
    count = people(check.n)
    return [
        _measured(check, lang),
        lang.pick(f"It covers {count} rows.", f"대상은 {count}행입니다."),
        broken_parts(check, lang),
        not_compared(check.breakdown, lang),
        _what_next(check, lang) if check.verdict == "undecided" else "",
    ]


def _measured(check: AmountCheck, lang: Language) -> str:
    part, metric = check.breakdown, check.requirement.metric
    if check.unseen:
        return lang.pick(
            "the gap is not shown, since it rests on hidden amounts.",
            "숨긴 값이 들어간 격차여서 수치는 보이지 않습니다.",
        )
    if not part.gaps[metric].defined:
        return lang.pick("fewer than two groups can be compared.", "비교할 수 있는 집단이 둘 미만입니다.")
    what, reference = terms.name(metric, lang).lower(), part.reference.spoken if part.reference else ""
    if not check.estimate.defined:
        return lang.pick(
            f"there is no percentage of the {what} of {reference}. Give the bound in the amount's own unit.",
            f"{reference} 집단의 {what} 대비 백분율은 정의되지 않습니다. 한도를 원래 단위로 지정하세요.",
        )
    value, low, high = figures(check, lang)
    base = lang.pick(f" of {reference}'s", f"{reference} 집단의 ") * check.requirement.is_relative
    return lang.pick(
        f"the gap in the {what} is {value}{base}; allowing for chance, {low} to {high}.",
        f"{what} 격차는 {base}{value}이고, 우연을 감안하면 {low}~{high}입니다.",
    )


def _what_next(check: AmountCheck, lang: Language) -> str:
    if check.rows_needed:
        rows = people(check.rows_needed)
        return lang.pick(
            f"If the amounts hold, about {rows} rows in all would decide it.",
            f"분포가 지금과 같다면 전체 약 {rows}행이 있어야 판단할 수 있습니다.",
        )
    few = [one for one in check.breakdown.compared if one.n < FEWEST_FOR_A_MEAN]
    names, flag = lang.listing([one.name for one in few], 5), as_flag("min_group", FEWEST_FOR_A_MEAN)
    return names and lang.pick(
        f"It cannot be met while {names} is too small for an interval; {flag} leaves such groups out.",
        f"{names} 집단은 인원이 적어 범위를 알 수 없으므로 충족으로 판정할 수 없습니다. {flag} 옵션으로 "
        "그런 집단을 뺄 수 있습니다.",
    )
