"""The tables of New York City's Local Law 144."""

from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.document import Paragraph, Section, Table
from evenhand.report.numbers import people, percent, points
from evenhand.stats.intervals import confidence_level
from evenhand.tables.source import Source
from evenhand.tools.audit.measure import Audit, Breakdown
from evenhand.tools.audit.report import ratio_chart
from evenhand.tools.audit.tables_text import below_four_fifths, estimate_cell, group_cell, ratio_note
from evenhand.tools.ll144.categories import Categorised


def title(lang: Language) -> str:
    return lang.pick("Tables for New York City's Local Law 144", "뉴욕시 Local Law 144 표")


def above_median(score: str, median: float, lang: Language) -> str:
    return lang.pick(
        f"{score} is above the whole sample's median, {median:.15g}",
        f"{score} 값이 전체 표본의 중앙값({median:.15g})보다 큰 경우",
    )


def notice(lang: Language) -> str:
    return lang.pick(
        "This output is not itself an independent audit. The law requires a bias audit by an independent "
        "auditor; these tables are calculations that such an audit reports, and are not legal advice.",
        "이 결과물 자체는 독립 감사가 아닙니다. 법은 독립된 감사인의 편향 감사를 요구합니다. 이 표는 그 "
        "감사에 들어가는 계산일 뿐이며 법률 자문이 아닙니다.",
    )


def ll144_sections(
    audit: Audit, scoring: bool, source: Source, values: Categorised, lang: Language
) -> list[Section]:
    headings = lang.pick(
        ["Sex categories", "Race/ethnicity categories", "Intersectional categories"],
        ["성별 범주", "인종·민족 범주", "교차 범주"],
    )
    chart = ratio_chart(audit, lang)
    return [
        Section(
            lang.pick("Read this first", "먼저 읽어 주세요"),
            [Paragraph(notice(lang)), _who(audit, source, values, lang), *below_four_fifths(audit, lang)],
        ),
        *(
            Section(heading, [_table(breakdown, audit, scoring, lang)])
            for heading, breakdown in zip(headings, audit.breakdowns, strict=True)
        ),
        Section(
            lang.pick("Impact ratios, and how sure they are", "영향 비율과 그 불확실성"),
            [chart],
            report_only=True,
        ),
    ]


def _who(audit: Audit, source: Source, values: Categorised, lang: Language) -> Paragraph:
    total, selected = people(audit.overall.n), people(audit.overall.selected)
    counted = lang.pick(
        f"{total} applicants, of whom {selected} were selected.",
        f"지원자 {total}명 중 {selected}명이 선정되었습니다.",
    )
    if audit.repeated:
        counted = lang.pick(
            f"{total} applications, of which {selected} were selected.",
            f"지원 {total}건 중 {selected}건이 선정되었습니다.",
        )
    precedence = lang.pick(
        "Hispanic or Latino applicants are counted as such, whatever their race.",
        "히스패닉·라틴계 지원자는 인종과 관계없이 Hispanic or Latino 범주로 셌습니다.",
    )
    has_ethnicity = len(source.asked.by) > len(audit.single_columns)
    unknown, outside = (
        lang.listing([f"“{value}”" for value in own]) for own in (source.asked.unknown, values.outside)
    )
    merged = lang.listing(
        [lang.pick("“{}” as {}", "“{}” → {}").format(*pair) for pair in values.merged.items()], 30
    )
    return Paragraph(
        sentences(
            counted,
            unknown and lang.pick(f"Counted as unknown: {unknown}.", f"미상으로 센 값: {unknown}."),
            merged and lang.pick(f"Counted {merged}.", f"다른 이름으로 센 값: {merged}."),
            outside
            and lang.pick(
                f"Kept, though not among the law's categories: {outside}.",
                f"법에서 정한 범주는 아니지만 그대로 둔 값: {outside}.",
            ),
            precedence if has_ethnicity else "",
        )
    )


def _table(breakdown: Breakdown, audit: Audit, scoring: bool, lang: Language) -> Table:
    rows = []
    for group in breakdown.groups:
        rate = group.rates["selection_rate"]
        ratio = estimate_cell(group.impact_ratio)
        share = f"{percent(rate.value)}\n{points(rate.low)}–{points(rate.high)}"
        rows.append([group_cell(group), people(group.n), people(group.selected), share, ratio])
    headings = (
        lang.pick(["Above the median", "Scoring rate"], ["중앙값 초과", "득점률"])
        if scoring
        else lang.pick(["Selected", "Selection rate"], ["선정", "선정률"])
    )
    size = lang.pick("Applications", "지원 건수") if audit.repeated else lang.pick("Applicants", "지원자")
    columns = [breakdown.name, size, *headings, terms.name("impact_ratio", lang)]
    return Table(columns, rows, note=_note(breakdown, audit, lang))


def _note(breakdown: Breakdown, audit: Audit, lang: Language) -> str:
    unknown, sure = people(breakdown.unknown), confidence_level(audit.comparison.confidence)
    excluded = lang.pick(
        "† Under 2% of the data, and excluded from the impact ratios. The auditor must give the "
        "justification.",
        "† 전체의 2% 미만이어서 영향 비율 계산에서 제외했습니다. 감사인은 그 사유를 밝혀야 합니다.",
    )
    undefined = lang.pick(
        "The ratios are undefined: the highest rate is 0, or there is only one category.",
        "가장 높은 비율이 0이거나 범주가 하나뿐이어서 영향 비율은 미정의입니다.",
    )
    who = (
        lang.pick("Rows in an unknown category, which", "행")
        if audit.repeated
        else lang.pick("People in an unknown category, who", "사람")
    )
    return sentences(
        lang.pick(
            f"{who} are not in this table: {unknown}. The impact ratio is a "
            f"category's rate over the highest. Under each figure is its {sure} interval.",
            f"범주를 알 수 없어 이 표에 넣지 않은 {who}: {unknown}{terms.unit(audit.repeated, lang)}. 영향 "
            f"비율은 각 범주의 비율을 가장 높은 비율로 나눈 값입니다. 수치 아래는 {sure} 신뢰구간입니다.",
        ),
        "" if len(breakdown.compared) == len(breakdown.groups) else excluded,
        "" if any(group.impact_ratio.defined for group in breakdown.compared) else undefined,
        ratio_note(audit, lang),
    )
