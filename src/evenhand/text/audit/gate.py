"""The gate's verdicts as sentences."""

from collections.abc import Sequence

from evenhand.core.rates import GAPS
from evenhand.core.requirements import Check, Outcome
from evenhand.text.audit.tables import gap_note
from evenhand.text.document import Paragraph, Section, Tone
from evenhand.text.language import Language, sentences
from evenhand.text.numbers import against, people

_VERDICTS: dict[Outcome, tuple[Tone, str, str]] = {
    "broken": ("alert", "Broken.", "위반."),
    "undecided": ("plain", "Undecided.", "판단 보류."),
    "met": ("good", "Met.", "충족."),
}


def gate_section(checks: Sequence[Check], lang: Language) -> Section:
    worst_first = sorted(checks, key=lambda check: list(_VERDICTS).index(check.verdict))
    return Section(
        lang.pick("Requirements", "요구 조건"), [verdict_paragraph(check, lang) for check in worst_first]
    )


def verdict_paragraph(check: Check, lang: Language) -> Paragraph:
    tone, english, korean = _VERDICTS[check.verdict]
    name, metric = check.breakdown.name, check.requirement.metric
    subject = lang.pick(f"{check.requirement}, by {name}:", f"{name} 기준 {check.requirement}:")
    left_out = gap_note(metric, check.breakdown.gaps[metric], lang) if metric in GAPS else ""
    text = sentences(subject, _measured(check, lang), left_out, _what_next(check, lang))
    return Paragraph(text, tone, lang.pick(english, korean))


def _measured(check: Check, lang: Language) -> str:
    estimate = check.estimate
    if not estimate.defined:
        return lang.pick(
            "it is undefined, since a denominator is zero or there are too few groups.",
            "분모가 0이거나 집단이 부족하여 미정의입니다.",
        )
    value, low, high = (
        against(end, check.requirement.bound) for end in (estimate.value, estimate.low, estimate.high)
    )
    if check.group is None:
        return lang.pick(f"the gap is {value} ({low} to {high}).", f"격차는 {value}({low}~{high})입니다.")
    return lang.pick(
        f"the worst value is {value}, in {check.group.name}; the true worst is from {low} to {high}.",
        f"가장 나쁜 값은 {check.group.name} 집단의 {value}이고, 실제 최악값의 범위는 {low}~{high}입니다.",
    )


def _what_next(check: Check, lang: Language) -> str:
    if check.verdict != "undecided" or not check.estimate.defined:
        return ""
    if check.rows_needed is None:
        return lang.pick(
            "More rows like these would not decide it: the value is at the bound, or a group's rate is "
            "undefined.",
            "값이 경계에 걸쳐 있거나 비율이 미정의인 집단이 있어, 같은 자료가 더 모여도 판단할 수 없습니다.",
        )
    rows = people(check.rows_needed)
    return lang.pick(
        f"If the rates hold, about {rows} rows in all would decide it.",
        f"비율이 지금과 같다면 전체 약 {rows}행이 있어야 판단할 수 있습니다.",
    )
