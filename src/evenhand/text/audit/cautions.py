"""What a reader must know before trusting any finding or verdict."""

from collections.abc import Iterator

from evenhand.core.audit.measure import Audit, Breakdown
from evenhand.core.names import is_no_answer
from evenhand.text.document import Paragraph
from evenhand.text.language import Language, sentences
from evenhand.text.numbers import people, percent

_MANY_NUMBERS = 20


def cautions(audit: Audit, lang: Language) -> Iterator[Paragraph]:
    parts = [_one_decision(audit, lang)]
    for breakdown in audit.single_columns:
        parts += [not_compared(breakdown, lang), _no_answers(breakdown, lang), _numbers(breakdown, lang)]
    if text := sentences(*parts):
        yield Paragraph(text, lead=lang.pick("Note.", "유의할 점."))


def not_compared(breakdown: Breakdown, lang: Language) -> str:
    """Say who is in no comparison: those without a group, and those in groups under `min_group`."""
    left_out = breakdown.unknown + sum(group.n for group in breakdown.small)
    if not left_out:
        return ""
    unknown = people(breakdown.unknown)
    reasons = [lang.pick(f"{unknown} unknown", f"미상 {unknown}명")] if breakdown.unknown else []
    if small := lang.listing([f"{group.name} ({people(group.n)})" for group in breakdown.small], 5):
        reasons.append(lang.pick(f"{small}, under the least group size", f"최소 인원 미만인 {small}"))
    share = percent(left_out / (left_out + sum(group.n for group in breakdown.compared)))
    return lang.pick(
        f"Comparisons by {breakdown.name} leave out {share} of the people: {'; '.join(reasons)}.",
        f"{breakdown.name} 기준 비교에서는 전체의 {share}가 빠졌습니다({'; '.join(reasons)}).",
    )


def _one_decision(audit: Audit, lang: Language) -> str:
    if 0 < audit.overall.selected < audit.overall.n:
        return ""
    who = (
        lang.pick("Everyone was selected", "모두 선정되어")
        if audit.overall.selected
        else lang.pick("Nobody was selected", "아무도 선정되지 않아")
    )
    return lang.pick(
        f"{who}, so the groups cannot differ. Check what “selected” means, above.",
        f"{who} 집단 사이에 차이가 날 수 없습니다. 위에 적힌 ‘선정’의 뜻을 확인하세요.",
    )


def _no_answers(breakdown: Breakdown, lang: Language) -> str:
    names = lang.listing([f"“{group.name}”" for group in breakdown.compared if is_no_answer(group.name)])
    return names and lang.pick(
        f"The groups by {breakdown.name} include {names}; the option “unknown” takes such a value out of "
        "the comparisons.",
        f"{breakdown.name} 열의 {names} 값도 집단으로 비교했습니다. 비교에서 빼려면 unknown 옵션으로 "
        "지정하세요.",
    )


def _numbers(breakdown: Breakdown, lang: Language) -> str:
    numbers = sum(group.name.replace(".", "", 1).isdecimal() for group in breakdown.groups)
    if numbers <= _MANY_NUMBERS:
        return ""
    return lang.pick(
        f"Each of the {people(numbers)} numbers in {breakdown.name} is a group; the option “bins” cuts a "
        "quantity into ranges.",
        f"{breakdown.name} 열의 숫자 {people(numbers)}개를 각각 집단으로 보았습니다. 구간으로 묶으려면 bins "
        "옵션을 쓰세요.",
    )
