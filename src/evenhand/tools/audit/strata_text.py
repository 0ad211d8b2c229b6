"""The comparison within strata, in words and tables."""

from collections.abc import Iterator, Sequence

from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.document import Block, Deferred, Paragraph, Section, Table
from evenhand.report.numbers import against, decimal, p_value, people, signed
from evenhand.report.terms import verdict_lead, verdict_name
from evenhand.stats.names import crossing_name, group_name
from evenhand.tools.audit.findings_text import similar_within
from evenhand.tools.audit.measure import Audit
from evenhand.tools.audit.strata import Pooled, Stratified
from evenhand.tools.audit.tables_text import (
    estimate_cell,
    group_cell,
    rate_cell,
    ratio_note,
    unknown_note,
)

_USUAL_FINDINGS, _MOST_FINDINGS = 3, 12


def within_sections(results: Sequence[Stratified], audit: Audit, lang: Language) -> list[Section]:
    within, harm = crossing_name(results[0].within), audit.comparison.selection_is == "harm"
    pooled = sorted((comparison for result in results for comparison in result.pooled), key=_urgency)
    most = min(max(sum(map(_shows_a_difference, pooled)), _USUAL_FINDINGS), _MOST_FINDINGS)
    blocks: list[Block] = [_paragraph(comparison, within, harm, lang) for comparison in pooled[:most]]
    rest = people(len(pooled[most:]))
    caution = sorting_caution(within, lang)
    cut = lang.pick(
        f"Milder comparisons left out here: {rest}.", f"차이가 덜한 비교 {rest}건은 생략했습니다."
    )
    blocks.append(Paragraph(sentences(cut * (len(pooled) > most), caution), "note"))

    def tables() -> Iterator[Block]:
        for result, whole in zip(results, audit.breakdowns, strict=True):
            if result.pooled:
                yield _pooled_table(result, audit, lang)
            yield _strata_table(result, audit, unknown_note(whole, lang), lang)

    return [
        Section(lang.pick(f"Within each {within}", f"{within}별 비교"), blocks),
        Section(
            lang.pick(f"The numbers, within {within}", f"{within}별 수치"), Deferred(tables), is_detail=True
        ),
    ]


def sorting_caution(within: str, lang: Language) -> str:
    return lang.pick(
        f"Comparing within {within} removes whatever acts through {within}. If people were sorted into it "
        "with bias, or it is itself a biased judgement, this comparison hides that bias.",
        f"{within} 안에서 비교하면 그 열을 거쳐 생기는 차이는 보이지 않습니다. 그 열의 배정이나 평가 자체가 "
        "편향되어 있다면, 이 비교는 그 편향을 가립니다.",
    )


def _urgency(pooled: Pooled) -> tuple[bool, float, float]:
    size = abs(pooled.difference.value) if pooled.clear else 0
    return not _shows_a_difference(pooled), -size, -pooled.group.n


def _shows_a_difference(pooled: Pooled) -> bool:
    return pooled.clear or pooled.reverses or bool(pooled.higher_in or pooled.lower_in)


def _paragraph(pooled: Pooled, within: str, harm: bool, lang: Language) -> Paragraph:
    group, reference = pooled.group.spoken, pooled.reference.spoken
    if not pooled.strata:
        text = lang.pick(
            f"No {within} holds both {group} and {reference}, so they cannot be compared within it.",
            f"{group} 집단과 {reference} 집단이 함께 있는 {within} 값이 없어 비교할 수 없습니다.",
        )
        return Paragraph(text, lead=verdict_lead("undefined", lang))
    rate = (
        lang.pick("rate of not being selected", "미선정률") if harm else lang.pick("selection rate", "선정률")
    )
    sizes = sentences(_sizes(pooled, within, rate, lang), _sharing(pooled, within, lang))
    strata = sentences(*_clear_strata(pooled, rate, lang))
    if pooled.reverses:
        surely = (
            lang.pick("The reversed difference is clear.", "뒤집힌 차이는 뚜렷합니다.")
            if pooled.clear
            else lang.pick("The reversed difference could be chance.", "뒤집힌 차이는 우연일 수 있습니다.")
        )
        lead = lang.pick("The direction reverses.", "방향이 뒤집힙니다.")
        return Paragraph(sentences(sizes, surely, strata), "alert", lead)
    text = sentences(sizes, strata)
    if (pooled.higher_in and pooled.lower_in) or (strata and not pooled.clear):
        lead = lang.pick(f"It depends on the {within}.", f"{within} 값에 따라 다릅니다.")
        return Paragraph(text, "alert", lead)
    lead = lang.pick("Like for like, ", "같은 조건끼리 비교하면 ") + verdict_name(pooled.verdict, lang)
    lead += similar_within(pooled.difference, lang) if pooled.verdict == "similar" else "."
    return Paragraph(text, "alert" if pooled.clear else "plain", lead)


def _sharing(pooled: Pooled, within: str, lang: Language) -> str:
    shared, total = pooled.people + pooled.reference_people, pooled.group.n + pooled.reference.n
    if shared == total:
        return ""
    only = lang.pick("only ", "뿐") * pooled.is_thin
    return lang.pick(
        f"This rests on {only}{people(shared)} of their {people(total)}: those who share a value of "
        f"{within} with the other group.",
        f"두 집단 {people(total)}명 중 상대 집단과 {within} 값이 같아 비교한 사람은 "
        f"{people(shared)}명{only}입니다.",
    )


def _sizes(pooled: Pooled, within: str, rate: str, lang: Language) -> str:
    group, reference = pooled.group.spoken, pooled.reference.spoken
    if not pooled.ratio.defined:
        overall, like = (signed(100 * one.value, 1) for one in (pooled.overall_difference, pooled.difference))
        return lang.pick(
            f"The {rate} of {group} minus that of {reference} is {overall} points overall, and {like} "
            f"within the same {within}.",
            f"{group} 집단의 {rate}에서 {reference} 집단의 값을 빼면 전체로는 {overall}%p, {within} 값이 "
            f"같은 사람끼리는 {like}%p입니다.",
        )
    ends = pooled.overall_ratio, pooled.ratio.value, pooled.ratio.low, pooled.ratio.high
    overall, value, low, high = (against(end, 1, 2) for end in ends)
    return lang.pick(
        f"Overall, the {rate} of {group} is {overall} times that of {reference}. Within the same {within}, "
        f"it is {value} times ({low} to {high}).",
        f"전체로 보면 {group} 집단의 {rate}은 {reference} 집단의 {overall}배입니다. {within} 값이 같은 "
        f"사람끼리 비교하면 {value}배({low}~{high})입니다.",
    )


def _clear_strata(pooled: Pooled, rate: str, lang: Language) -> Iterator[str]:
    group = pooled.group.spoken
    sides = (
        (pooled.higher_in, lang.pick("higher", "높습니다")),
        (pooled.lower_in, lang.pick("lower", "낮습니다")),
    )
    for strata, side in sides:
        if names := lang.listing([group_name(stratum) for stratum in strata]):
            yield lang.pick(
                f"In {names}, the {rate} of {group} is clearly {side}.",
                f"{names}에서는 {group} 집단의 {rate}이 뚜렷이 {side}.",
            )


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
    reference, size = result.pooled[0].reference.spoken, terms.unit_heading(audit.repeated, lang)
    headings = lang.pick(
        [f"{size} compared", "Overall ratio", "Pooled ratio", "Pooled odds ratio", "p"],
        [f"비교한 {size}", "전체 영향 비율", "통합 영향 비율", "통합 오즈비", "p"],
    )
    caption = lang.pick(
        f"Pooled by Mantel–Haenszel, against {reference}", f"{reference} 집단 대비 Mantel–Haenszel 통합 비교"
    )
    tests = (
        lang.pick(
            "The odds ratio and p do not apply where a person has several rows.",
            "한 사람의 행이 여럿이면 오즈비와 p를 쓸 수 없습니다.",
        )
        if audit.repeated
        else lang.pick(
            "The odds ratio and p are large-sample figures.", "오즈비와 p는 표본이 클 때에만 정확합니다."
        )
    )
    note = lang.pick(
        f"Only strata that hold both the group and {reference} are pooled. A ratio is undefined where it "
        "would divide by zero. One pooled figure can hide strata that differ in opposite ways: read the "
        "next table too.",
        f"{crossing_name(result.within)} 값이 같은 사람들을 한 층이라고 합니다. 해당 집단과 {reference} "
        "집단이 모두 있는 층만 통합합니다. 분모가 0인 비율은 미정의입니다. 층마다 차이의 방향이 반대이면 "
        "통합값에 드러나지 않으므로 다음 표도 함께 보세요.",
    )
    return Table(
        [crossing_name(result.by), *headings], rows, caption, sentences(note, tests, ratio_note(audit, lang))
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
    small = lang.pick(
        "† Under the least group size in this stratum, so never divided by.",
        "† 이 층에서는 최소 인원 미만이어서 영향 비율의 분모로 쓰지 않았습니다.",
    )
    note = sentences(
        lang.pick(
            "Each ratio is to the reference where the stratum has it, and else to its "
            "highest rate. It is undefined with one group, or a rate of 0 to divide by.",
            "영향 비율은 비교 기준 집단이 그 층에 있으면 그 집단, 없으면 비율이 가장 높은 집단 대비입니다. "
            "집단이 하나뿐이거나 분모가 0이면 미정의입니다.",
        ),
        ratio_note(audit, lang),
        "" if all(group.compared for _, group in members) else small,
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
