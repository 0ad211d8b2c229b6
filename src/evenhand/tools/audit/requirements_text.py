"""The gate's verdicts as sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

from evenhand.errors import as_flag
from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.document import Paragraph, Section, Tone
from evenhand.report.numbers import against, people, percent, points_against
from evenhand.stats.metrics import GAPS
from evenhand.stats.names import group_name
from evenhand.tools.audit.findings_text import not_compared
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.requirements import Check, Judged, Outcome, overall_verdict
from evenhand.tools.audit.tables_text import gap_note

_NEAR, _FEW = 0.005, 2
_VERDICTS: dict[Outcome, tuple[Tone, str, str]] = {
    "broken": ("alert", "Broken", "위반"),
    "undecided": ("plain", "Undecided", "판단 보류"),
    "met": ("good", "Met", "충족"),
}
WORST_FIRST = tuple(_VERDICTS)


def with_verdicts(sections: Sequence[Section], checks: Sequence[Judged], lang: Language) -> list[Section]:
    """Open with each requirement's worst verdict. The rest follow the findings, which must stay in view."""
    first: dict[object, Judged] = {}
    worst_first = sorted(checks, key=lambda check: (WORST_FIRST.index(check.verdict), not check.broken_in))
    for check in worst_first:
        first.setdefault(check.requirement if len(checks) > _FEW else id(check), check)
    rest = [verdict_paragraph(check, lang) for check in worst_first if check not in first.values()]
    others = [Section(lang.pick("The other verdicts", "그 밖의 판정"), rest)] if rest else []
    verdicts = [verdict_paragraph(check, lang) for check in first.values()]
    return [
        Section(gate_heading(overall_verdict(checks), lang), verdicts),
        *sections[:1],
        *others,
        *sections[1:],
    ]


def gate_heading(verdict: Outcome, lang: Language) -> str:
    overall = lang.pick(*_VERDICTS[verdict][1:]).lower()
    return lang.pick(f"Requirements: {overall}", f"요구 조건: {overall}")


def judged(verdict: Outcome, text: str, lang: Language) -> Paragraph:
    tone, english, korean = _VERDICTS[verdict]
    return Paragraph(text, tone, lang.pick(english, korean) + ".")


@singledispatch
def verdict_paragraph(check: Any, lang: Language) -> Paragraph:
    name = check.breakdown.name
    lead = lang.pick(f"{check.requirement}, by {name}:", f"{name} 기준 {check.requirement}:")
    text = sentences(lead, _broken_periods(check, lang), *described(check, lang))
    paragraph = judged(check.verdict, text, lang)
    return replace(paragraph, tone="alert") if check.broken_in else paragraph


@singledispatch
def described(check: Any, lang: Language) -> list[str]:
    """Say what was measured, of whom, and what would decide it. Each kind of check has its own words."""
    metric = check.requirement.metric
    return [
        _measured(check, lang),
        _covered(check, lang),
        broken_parts(check, lang),
        gap_note(metric, check.breakdown.gaps[metric], lang) if metric in GAPS else "",
        _reference_behind(check, lang),
        not_compared(check.breakdown, lang),
        _what_next(check, lang),
    ]


@singledispatch
def figures(check: Judged, lang: Language) -> tuple[str, str, str]:
    """Write the value, with its unit, and its interval's ends."""
    metric, one = check.requirement.metric, check.estimate
    write = against if metric == "impact_ratio" else points_against
    unit = lang.pick(" points", "%p") if metric in GAPS else "%" * (metric != "impact_ratio")
    value, low, high = (write(end, check.requirement.bound) for end in (one.value, one.low, one.high))
    return value + unit, low, high + unit


def _covered(check: Check, lang: Language) -> str:
    count, share = people(check.n), percent(check.selection_rate)
    if check.breakdown.confusion.by_person is not None:
        return lang.pick(
            f"It covers {count} rows, {share} of them selected.",
            f"대상 {count}건 중 {share}가 선정되었습니다.",
        )
    return lang.pick(
        f"It covers {count} people, {share} of them selected.", f"대상 {count}명 중 {share}가 선정되었습니다."
    )


def _broken_periods(check: Judged, lang: Language) -> str:
    broken = {(name,): one for name, one in check.broken_periods.items()}
    if not broken:
        return ""
    names, count = _with_figures(broken, lang), people(len(check.periods))
    return lang.pick(
        f"of {count} periods, it is clearly broken in {names}. Taking all together,",
        f"{count}개 기간 중 {names}에서 뚜렷이 위반합니다. 전체 기간을 합치면",
    )


def broken_parts(check: Judged, lang: Language) -> str:
    if not check.broken_in:
        return ""
    names = _with_figures(check.broken_in, lang)
    over = as_flag("over", check.within[0]) if len(check.within) == 1 and not check.periods else ""
    return sentences(
        lang.pick(f"Yet it is clearly broken in {names}.", f"다만 {names}에서는 뚜렷이 위반합니다."),
        over
        and lang.pick(
            f"To have that break the gate, give {over} in place of --within.",
            f"이것도 위반으로 판정하려면 --within 대신 {over} 옵션을 쓰세요.",
        ),
    )


def _with_figures(parts: Mapping[Any, Judged], lang: Language) -> str:
    return lang.listing([f"{group_name(name)} ({figures(one, lang)[0]})" for name, one in parts.items()], 5)


def _measured(check: Check, lang: Language) -> str:
    estimate, metric = check.estimate, check.requirement.metric
    if not estimate.defined:
        return lang.pick(
            "it is undefined, since a denominator is zero or there are too few groups.",
            "분모가 0이거나 집단이 부족하여 미정의입니다.",
        )
    value, low, high = figures(check, lang)
    what = lang.pick(" or ", " 또는 ").join(
        terms.name(rate, lang).lower() for rate in check.requirement.rates
    )
    if check.group is None:
        return lang.pick(
            f"groups differ in {what} by {value}; allowing for chance, by {low} to {high}.",
            f"집단 간 {what} 격차는 {value}이고, 우연을 감안하면 {low}~{high}입니다.",
        )
    size = ""
    if metric == "impact_ratio" and (benchmark := check.breakdown.benchmark):
        what = (
            lang.pick(f"{what} of escaping the harm", f"불이익을 피한 비율의 {what}")
            if check.is_harm
            else what
        )
        what = lang.pick(
            f"{what} against {benchmark.spoken} ({_counts(benchmark, check)})",
            f"{benchmark.spoken} 집단({_counts(benchmark, check)}) 대비 {what}",
        )
        size = f"({_counts(check.group, check)})"
    extreme = lang.pick("highest", "최고") if check.requirement.is_ceiling else lang.pick("lowest", "최저")
    return lang.pick(
        f"the {extreme} {what} is {value}, in {check.group.spoken}{size and ' '}{size}; allowing for chance, "
        f"{low} to {high}.",
        f"{what}의 {extreme}치는 {check.group.spoken} 집단{size}의 {value}이고, 우연을 감안하면 "
        f"{low}~{high}입니다.",
    )


def _counts(group: GroupResult, check: Check) -> str:
    """Count those with the good outcome, whose rates the ratio divides."""
    return f"{people(group.n - group.selected if check.is_harm else group.selected)}/{people(group.n)}"


def _reference_behind(check: Check, lang: Language) -> str:
    """Say when a named reference, whose own ratio is 1 by definition, is the group that falls short."""
    requirement, reference = check.requirement, check.breakdown.benchmark
    if (
        requirement.metric != "impact_ratio"
        or requirement.is_ceiling
        or not (reference and check.estimate.defined)
    ):
        return ""
    best = max(check.breakdown.compared, key=lambda group: group.impact_ratio.value)
    if not best.impact_ratio.value > 1 or requirement.allows(1 / best.impact_ratio.value):
        return ""
    ratio = against(1 / best.impact_ratio.value, requirement.bound)
    return lang.pick(
        f"The reference itself is not judged, yet {reference.spoken} is at only {ratio} of {best.spoken}. "
        "Name no reference to judge every group.",
        f"기준 집단은 판단 대상이 아니지만, {reference.spoken} 집단은 {best.spoken} 집단의 {ratio}배에 "
        "그칩니다. 모든 집단을 판단하려면 기준 집단을 지정하지 마세요.",
    )


def one_decision(lang: Language) -> str:
    return lang.pick(
        "With one decision for everybody, groups cannot differ. Check what “selected” means.",
        "모두 같은 판정을 받으면 집단 사이에 차이가 날 수 없습니다. ‘선정’의 뜻을 확인하세요.",
    )


def _what_next(check: Check, lang: Language) -> str:
    if check.verdict == "undecided" and check.selection_rate in (0, 1):
        return one_decision(lang)
    if check.verdict != "undecided" or not check.estimate.defined:
        return ""
    if check.rows_needed is not None:
        rows = people(check.rows_needed)
        needed = lang.pick(
            f"If the rates hold, about {rows} rows in all would decide it.",
            f"비율이 지금과 같다면 전체 약 {rows}행이 있어야 판단할 수 있습니다.",
        )
        near = lang.pick("The value is almost on the bound.", "값이 경계에 매우 가깝습니다.")
        return sentences(near if abs(check.estimate.value - check.requirement.bound) < _NEAR else "", needed)
    rates = check.requirement.rates
    if all(group.estimates[rate].defined for group in check.breakdown.compared for rate in rates):
        cause = lang.pick("the value is at the bound", "값이 경계에 걸쳐")
    else:
        cause = lang.pick("a group's rate is undefined", "비율이 미정의인 집단이")
    return lang.pick(
        f"More rows like these would not decide it: {cause}.",
        f"{cause} 있어, 같은 데이터가 더 모여도 판단할 수 없습니다.",
    )
