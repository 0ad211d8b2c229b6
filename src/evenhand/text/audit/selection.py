"""The four-fifths comparison, in a sentence and in a table."""

from collections.abc import Iterator

from evenhand.core.audit.groups import GroupResult
from evenhand.core.audit.impact import FOUR_FIFTHS
from evenhand.core.audit.measure import Audit, Breakdown
from evenhand.core.audit.selection import Selection, compare_selection
from evenhand.text.audit.tables import estimate_cell, ratio_note, unknown_note
from evenhand.text.document import Paragraph, Table
from evenhand.text.language import Language, sentences
from evenhand.text.numbers import UNDEFINED, against, decimal, p_value, people


def below_four_fifths(audit: Audit, lang: Language) -> Iterator[Paragraph]:
    """Name the groups whose ratio is low. Where selection is rare, a small difference can hide that."""
    parts = [_low_ratios(breakdown, lang) for breakdown in audit.breakdowns]
    if text := sentences(*parts):
        meaning = lang.pick(
            "Each figure is a group's rate over the other's; under 0.8 is a common warning sign.",
            "수치는 집단의 비율을 비교 대상의 비율로 나눈 값이며, 0.8 미만이면 흔히 경고 신호로 봅니다.",
        )
        lead = lang.pick("Below four fifths.", "4/5 규칙 미달.")
        yield Paragraph(sentences(text, meaning, ratio_note(audit, lang)), lead=lead)


def _low_ratios(breakdown: Breakdown, lang: Language) -> str:
    low = [group for group in breakdown.compared if group.impact_ratio.value < FOUR_FIFTHS]
    if not low or breakdown.benchmark is None:
        return ""
    low.sort(key=lambda group: (group.impact_ratio.high >= FOUR_FIFTHS, -group.n))
    doubt = lang.pick(" (may truly reach 0.8)", "(실제로는 0.8 이상일 수도 있음)")
    each = [
        f"{group.name} {against(group.impact_ratio.value, FOUR_FIFTHS, 2)}"
        + (doubt if group.impact_ratio.high >= FOUR_FIFTHS else "")
        for group in low
    ]
    benchmark, named = _with_counts(breakdown.benchmark, lang), lang.listing(each, 3)
    return lang.pick(f"Against {benchmark}: {named}.", f"{benchmark} 대비: {named}.")


def _with_counts(group: GroupResult, lang: Language) -> str:
    selected, n = people(group.selected), people(group.n)
    return lang.pick(
        f"{group.name} ({selected} of {n} selected)", f"{group.name} 집단({n}명 중 {selected}명 선정)"
    )


def selection_table(breakdown: Breakdown, audit: Audit, lang: Language) -> Table | None:
    comparisons = compare_selection(breakdown, audit)
    if not comparisons:
        return None
    benchmark = comparisons[0].benchmark.name
    rows = [
        [
            compared.group.name,
            _four_fifths(compared, lang),
            estimate_cell(compared.group.impact_ratio),
            p_value(compared.p_value),
            decimal(compared.shortfall, 1),
        ]
        for compared in comparisons
    ]
    no_ratio = lang.pick(
        f"{UNDEFINED} No ratio exists, as the rate of {benchmark} is 0.",
        f"{UNDEFINED} {benchmark} 집단의 비율이 0이어서 영향 비율은 미정의입니다.",
    )
    highest = lang.pick(
        f"{benchmark} does best, and so is compared with; the options “reference” and “min group” change "
        "that.",
        f"결과가 가장 좋은 {benchmark} 집단과 비교했습니다. reference 또는 min group 옵션으로 바꿀 수 "
        "있습니다.",
    )
    no_test = lang.pick(
        "Fisher's test does not apply to weights.", "가중치가 있으면 Fisher 검정을 쓸 수 없습니다."
    )
    note = sentences(
        lang.pick(
            f"Impact ratio: the group's rate over that of {benchmark}. Fisher's p: how often chance alone "
            f"gives so large a difference. Shortfall: the people it would take to match {benchmark}.",
            f"영향 비율: 집단의 비율을 {benchmark} 집단의 비율로 나눈 값. Fisher p: 우연만으로 이만큼 "
            f"차이가 날 확률. 부족 인원: {benchmark} 집단과 같은 비율이 되는 데 모자라는 인원.",
        ),
        "" if comparisons[0].benchmark is breakdown.reference else highest,
        ratio_note(audit, lang),
        "" if comparisons[0].group.impact_ratio.defined else no_ratio,
        no_test if audit.weighted else "",
        unknown_note(breakdown, lang),
    )
    headings = lang.pick(
        ["Four fifths", "Impact ratio", "Fisher's p", "Shortfall"],
        ["4/5 규칙", "영향 비율", "Fisher p", "부족 인원"],
    )
    counted = _with_counts(comparisons[0].benchmark, lang)
    caption = lang.pick(f"Selection, against {counted}", f"{counted} 대비 선정률 비교")
    return Table([breakdown.name, *headings], rows, caption, note, text_columns=2)


def _four_fifths(compared: Selection, lang: Language) -> str:
    ratio = compared.group.impact_ratio
    if not ratio.defined:
        return UNDEFINED
    side = lang.pick("below", "미달") if compared.below_four_fifths else lang.pick("not below", "미달 아님")
    return side + (lang.pick(" (uncertain)", "(불확실)") if ratio.low < FOUR_FIFTHS <= ratio.high else "")
