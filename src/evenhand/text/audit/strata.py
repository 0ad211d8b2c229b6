"""The comparison within strata, in words and tables."""

from collections.abc import Sequence

from evenhand.core.audit import Audit
from evenhand.core.names import crossing_name, group_name
from evenhand.core.strata import Pooled, Stratified
from evenhand.text import terms
from evenhand.text.audit.findings import MOST_FINDINGS, verdict_name
from evenhand.text.audit.tables import (
    estimate_cell,
    group_cell,
    rate_cell,
    ratio_note,
    small_note,
    unknown_note,
)
from evenhand.text.document import Block, Paragraph, Section, Table
from evenhand.text.language import Language, sentences
from evenhand.text.numbers import against, decimal, p_value, people


def within_section(results: Sequence[Stratified], audit: Audit, lang: Language) -> Section:
    within = crossing_name(results[0].within)
    pooled = [comparison for result in results for comparison in result.pooled]
    pooled.sort(key=lambda comparison: (not comparison.reverses, not comparison.clear, -comparison.group.n))
    harm = audit.comparison.selection_is == "harm"
    blocks: list[Block] = [
        _paragraph(comparison, within, harm, lang) for comparison in pooled[:MOST_FINDINGS]
    ]
    caution = lang.pick(
        f"Comparing within {within} removes whatever acts through {within}. If people were sorted into it "
        "with bias, or it is itself a biased judgement, this comparison hides that bias.",
        f"{within} 안에서 비교하면 그 열을 거쳐 생기는 차이는 보이지 않습니다. 그 열의 배정이나 평가 자체가 "
        "편향되어 있다면, 이 비교는 그 편향을 가립니다.",
    )
    blocks.append(Paragraph(caution))
    for result, whole in zip(results, audit.breakdowns, strict=True):
        if result.pooled:
            blocks.append(_pooled_table(result, audit, lang))
        blocks.append(_strata_table(result, audit, unknown_note(whole, lang), lang))
    return Section(lang.pick(f"Within each {within}", f"{within}별 비교"), blocks)


def _paragraph(pooled: Pooled, within: str, harm: bool, lang: Language) -> Paragraph:
    group, reference, ratio = pooled.group.name, pooled.reference.name, pooled.ratio
    if not pooled.strata:
        text = lang.pick(
            f"No {within} holds both {group} and {reference}, so they cannot be compared within it.",
            f"{group} 집단과 {reference} 집단이 함께 있는 {within} 값이 없어 비교할 수 없습니다.",
        )
        return Paragraph(text, lead=verdict_name("undefined", lang).capitalize() + ".")
    overall, value = against(pooled.overall_ratio, 1, 2), against(ratio.value, 1, 2)
    low, high = against(ratio.low, 1, 2), against(ratio.high, 1, 2)
    rate = (
        lang.pick("rate of not being selected", "미선정률") if harm else lang.pick("selection rate", "선정률")
    )
    text = lang.pick(
        f"Overall, the {rate} of {group} is {overall} times that of {reference}. Within the same {within}, "
        f"it is {value} times ({low} to {high}).",
        f"전체로 보면 {group} 집단의 {rate}은 {reference} 집단의 {overall}배입니다. {within} 값이 같은 "
        f"사람끼리 비교하면 {value}배({low}~{high})입니다.",
    )
    judged = (
        lang.pick("Like for like, a clear difference.", "같은 조건끼리 비교해도 뚜렷한 차이.")
        if pooled.clear
        else lang.pick("Like for like, no clear difference.", "같은 조건끼리는 뚜렷한 차이 없음.")
    )
    if not pooled.reverses:
        return Paragraph(text, "alert" if pooled.clear else "plain", judged)
    surely = (
        lang.pick("That reversed difference is clear.", "뒤집힌 차이는 뚜렷합니다.")
        if pooled.clear
        else lang.pick("That reversed difference could be chance.", "뒤집힌 차이는 우연일 수 있습니다.")
    )
    return Paragraph(f"{text} {surely}", "alert", lang.pick("The direction reverses.", "방향이 뒤집힙니다."))


def _pooled_table(result: Stratified, audit: Audit, lang: Language) -> Table:
    rows = [
        [
            pooled.group.name,
            f"{people(pooled.people)}/{people(pooled.group.n)}",
            decimal(pooled.overall_ratio),
            estimate_cell(pooled.ratio, 1),
            estimate_cell(pooled.odds_ratio, 1),
            p_value(pooled.p_value),
        ]
        for pooled in result.pooled
    ]
    reference = result.pooled[0].reference.name
    headings = lang.pick(
        ["People compared", "Overall ratio", "Pooled ratio", "Pooled odds ratio", "p"],
        ["비교한 인원", "전체 비율비", "통합 비율비", "통합 오즈비", "p"],
    )
    caption = lang.pick(
        f"Pooled by Mantel–Haenszel, against {reference}", f"{reference} 집단 대비 Mantel–Haenszel 통합 비교"
    )
    note = lang.pick(
        f"Only strata that hold both the group and {reference} are pooled. A ratio is undefined where it "
        "would divide by zero. One pooled figure can hide strata that differ in opposite ways: read the "
        "next table too.",
        f"해당 집단과 {reference} 집단이 모두 있는 층만 통합합니다. 분모가 0인 비율은 미정의입니다. 층마다 "
        "차이의 방향이 반대이면 통합값에 드러나지 않으므로 다음 표도 함께 보십시오.",
    )
    return Table(
        [crossing_name(result.by), *headings], rows, caption, sentences(note, ratio_note(audit, lang))
    )


def _strata_table(result: Stratified, audit: Audit, unknown_group: str, lang: Language) -> Table:
    within = crossing_name(result.within)
    members = [(stratum, group) for stratum, part in result.strata.items() for group in part.groups]
    rows = [
        [
            group_name(stratum),
            group_cell(group),
            rate_cell(group.rates["selection_rate"]),
            estimate_cell(group.impact_ratio),
        ]
        for stratum, group in members
    ]
    unknown = people(result.unknown)
    note = sentences(
        lang.pick(
            "Each ratio is to the stratum's reference, where one was named and is there, and else to its "
            "highest rate. It is undefined with one group, or a rate of 0 to divide by.",
            "영향 비율은 지정한 기준 집단이 그 층에 있으면 그 집단, 없으면 비율이 가장 높은 집단 대비입니다. "
            "집단이 하나뿐이거나 분모가 0이면 미정의입니다.",
        ),
        ratio_note(audit, lang),
        small_note((group for _, group in members), lang),
        lang.pick(f"Unknown {within}: {unknown}.", f"{within} 미상: {unknown}명.") if result.unknown else "",
        unknown_group,
    )
    headings = [
        within,
        crossing_name(result.by),
        terms.name("selection_rate", lang),
        terms.name("impact_ratio", lang),
    ]
    return Table(headings, rows, lang.pick("Each stratum", "층별 수치"), note, text_columns=2)
