"""A scan in words, tables and a chart."""

from math import isnan

from evenhand.core.audit.comparison import Direction
from evenhand.core.intervals import confidence_level
from evenhand.core.scan.findings import Finding, Scan
from evenhand.core.scan.power import POWER
from evenhand.core.source import Source
from evenhand.text.discovery.conditions import reading_notes, short_condition
from evenhand.text.discovery.scan_findings import findings, limits, metric_name, searched
from evenhand.text.document import Block, Bullets, Chart, Document, Paragraph, Record, Section, Table
from evenhand.text.language import Language, sentences
from evenhand.text.numbers import UNDEFINED, people, percent, points
from evenhand.text.source import left_out, opening, positive_meaning

_LONGEST_LABEL = 120


def scan_document(scan: Scan, source: Source, selection_is: Direction | None, lang: Language) -> Document:
    name = metric_name(scan.metric, lang)
    if source.options.get("decision") or source.options.get("score"):
        meaning = opening(source, selection_is, lang, direction_matters=scan.metric == "selection_rate")
    else:
        meaning = sentences(positive_meaning(source, lang), left_out(source, lang))
    notes = reading_notes(scan.identifiers, scan.whole_rows, lang)
    if sparse := lang.listing(scan.too_sparse):
        words = lang.pick(
            "Not searched, because every value is too rare or empty: {}.",
            "모든 값이 너무 드물거나 비어 있어 탐색하지 않은 열: {}.",
        )
        notes.append(Paragraph(words.format(sparse), "note"))
    weighted = bool(source.options.get("weight"))
    sections = [
        Section(lang.pick("Findings", "주요 결과"), [*findings(scan, weighted, lang), *notes]),
        Section(lang.pick("The subgroups side by side", "하위 집단 비교"), _subgroups(scan, lang), True),
        Section(lang.pick("What could have been missed", "놓쳤을 수 있는 차이"), _missed(scan, lang)),
        Section(
            lang.pick("What this cannot tell", "이 결과로 알 수 없는 것"), [Bullets(limits(scan, lang))], True
        ),
    ]
    title = lang.pick(f"Subgroup scan: {name}", f"하위 집단 탐색: {name}")
    return Document(
        lang, title, f"{meaning} {searched(scan, lang)}", [part for part in sections if part.blocks]
    )


def _subgroups(scan: Scan, lang: Language) -> list[Block]:
    if not scan.findings:
        return []
    name = metric_name(scan.metric, lang)
    name = name[0].upper() + name[1:]
    dots, rows = [], []
    for rank, finding in enumerate(scan.findings, 1):
        subgroup = "; ".join(short_condition(condition, lang) for condition in finding.conditions)
        dots.append(_dot(f"{rank}. {subgroup}", finding, scan.sides.index(finding.side)))
        rows.append([str(rank), subgroup, people(finding.n), *_cells(finding)])
    columns = lang.pick(
        ["", "Subgroup", "People", name, "Count", "Elsewhere"],
        ["", "하위 집단", "인원", name, "건수", "나머지"],
    )
    note = lang.pick(
        f"“People” counts the whole table. Rates, their {confidence_level(scan.confidence)} intervals and "
        "counts come from the confirming half. Subgroups may overlap.",
        f"‘인원’은 표 전체에서 센 수입니다. 비율과 {confidence_level(scan.confidence)} 신뢰구간, 건수는 "
        "확인용 절반에서 구했습니다. 하위 집단끼리 겹칠 수 있습니다.",
    )
    caption = lang.pick(
        "Each subgroup’s rate and its interval. The grey tick is the rate elsewhere.",
        "하위 집단별 비율과 신뢰구간. 회색 눈금은 나머지 사람들의 비율입니다.",
    )
    chart = Chart("subgroups", {"rows": dots}, caption, {"x": name})
    return [chart, Table(columns, rows, note=note, text_columns=2)]


def _dot(name: str, finding: Finding, series: int) -> Record:
    return {
        "name": name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…",
        **finding.inside.rate.to_dict(),
        "elsewhere": finding.elsewhere.rate.value,
        "text": percent(finding.inside.rate.value),
        "series": series,
    }


def _cells(finding: Finding) -> list[str]:
    inside, rate = finding.inside, finding.inside.rate
    return [
        f"{percent(rate.value)}\n{points(rate.low)}–{percent(rate.high)}",
        f"{people(inside.numerator)}/{people(inside.denominator)}",
        percent(finding.elsewhere.rate.value),
    ]


def _missed(scan: Scan, lang: Language) -> list[Block]:
    rows = []
    for size in scan.detectable:
        bound = (
            lang.pick("{} or more", "{} 이상")
            if size.side == "higher"
            else lang.pick("{} or less", "{} 이하")
        )
        found = (
            lang.pick("too few people", "인원 부족") if isnan(size.rate) else bound.format(percent(size.rate))
        )
        difference = UNDEFINED if isnan(size.rate) else points(abs(size.rate - scan.overall.rate.value))
        rows.append([f"{100 * size.share:g}%", people(size.n), found, difference])
    columns = lang.pick(
        ["Share of everyone", "People", "Rate that would usually be found", "Difference, points"],
        ["전체에서의 비중", "인원", "대체로 찾아낼 수 있는 수준", "차이(%p)"],
    )
    note = lang.pick(
        f"“Usually” means in roughly {POWER:.0%} of tables like this one. A smaller difference may well be "
        "missed. So may a subgroup that takes more than three conditions, or several categories of one "
        "column.",
        f"‘대체로’는 이와 비슷한 표의 약 {POWER:.0%}에서 찾아낸다는 뜻입니다. 이보다 작은 차이는 놓칠 수 "
        "있습니다. 조건이 넷 이상이거나 한 열의 여러 범주에 걸친 하위 집단도 놓칠 수 있습니다.",
    )
    return [Table(columns, rows, note=note)] if rows else []
