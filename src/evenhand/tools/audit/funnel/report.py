"""A funnel in words, a table and a chart."""

from collections.abc import Iterator, Sequence

from evenhand.language import Language, sentences
from evenhand.report.document import Block, Chart, Paragraph, Record, Section, Table
from evenhand.report.numbers import UNDEFINED, against, people, percent
from evenhand.stats.arrays import divide
from evenhand.tables.source import Asked
from evenhand.tools.audit.charts import BLANK_ROW, chart_row
from evenhand.tools.audit.findings import Finding, find
from evenhand.tools.audit.findings_text import Verb, Wording
from evenhand.tools.audit.funnel.measure import RATE, Funnel
from evenhand.tools.audit.groups import FOUR_FIFTHS, GroupResult
from evenhand.tools.audit.standings import worst_first
from evenhand.tools.audit.tables_text import group_cell, small_note

_MOST_GROUPS = 6


def funnel_sections(funnel: Funnel, asked: Asked, lang: Language) -> list[Section]:
    """Give the first screen's section, on the breakdown of the worst-off group, and then any details."""
    parts, pair = funnel.whole.breakdowns, funnel.pair
    at = [part.by for part in parts].index(pair.by) if pair else 0
    everyone = worst_first(parts[at].groups, funnel.whole)
    first = [*((pair.group, pair.reference) if pair else ()), parts[at].reference, *everyone]
    kept = [group for group in dict.fromkeys(first) if group][:_MOST_GROUPS]
    groups = [group for group in everyone if group in kept]
    blocks: list[Block] = [*_findings(funnel, at, asked, lang), _chart(funnel, at, groups, lang)]
    sections = [
        Section(lang.pick("Stage by stage", "단계별 결과"), [*blocks, _table(funnel, at, groups, lang)])
    ]
    if len(parts) > 1 or len(groups) < len(everyone):
        tables = [
            _table(funnel, at, worst_first(part.groups, funnel.whole), lang) for at, part in enumerate(parts)
        ]
        sections.append(
            Section(lang.pick("Every group at each stage", "모든 집단의 단계별 수치"), tables, is_detail=True)
        )
    return sections


def _findings(funnel: Funnel, at: int, asked: Asked, lang: Language) -> Iterator[Paragraph]:
    pair, widest, own = funnel.pair, funnel.widest, funnel.at_each_stage
    if pair is None:
        return
    group, reference = pair.group.spoken, pair.reference.spoken

    def compared(name: str) -> str:
        verb = Verb(("who reached it passed", "통과했습니다"))
        text = Wording(funnel.stages[name], asked, verb, lang).comparison(own[name])
        return lang.pick(text, f"이 단계에 도달한 사람만 보면, {text}")

    if widest is None or not (pair.clear or own[widest].clear):
        widest = None
        lead = lang.pick("No stage can be named.", "특정 단계를 지목할 수 없습니다.")
        text = lang.pick(
            f"Over all stages, {group} and {reference} do not clearly differ.",
            f"전체 단계로 보면 {group} 집단과 {reference} 집단의 차이가 뚜렷하지 않습니다.",
        )
        if not any(one.clear for one in own.values()):
            yield Paragraph(text, lead=lead)
    else:
        share, unsure = funnel.shares[widest], not own[widest].clear
        much = (
            lang.pick("Most", "대부분은") if share > 0.5 else lang.pick("The largest part", "가장 큰 부분은")
        )
        lead = lang.pick(
            f"{much} of the gap between {group} and {reference} {'seems to arise' if unsure else 'arises'} "
            f"at {widest}.",
            f"{group} 집단과 {reference} 집단 간 격차의 {much} {widest} 단계에서 "
            f"{'생기는 듯합니다' if unsure else '생깁니다'}.",
        )
        part = (
            lang.pick(
                f"It makes {percent(share, 0)} of the whole gap.",
                f"전체 격차의 {percent(share, 0)}에 해당합니다.",
            )
            if share <= 1
            else lang.pick("The other stages make up for some of it.", "다른 단계에서 그 일부가 만회됩니다.")
        )
        yield Paragraph(sentences(compared(widest), part), "alert", lead)
    for name in (name for name, one in own.items() if one.clear and name != widest):
        lead = lang.pick(f"They clearly differ at {name}.", f"{name} 단계에서 차이가 뚜렷합니다.")
        yield Paragraph(compared(name), "alert", lead)


def _columns(funnel: Funnel, at: int, lang: Language) -> list[tuple[str, dict[object, GroupResult]]]:
    """Give each stage's name and groups, and then the whole's."""
    audits = [*funnel.stages.items(), (lang.pick("All stages", "전체 단계"), funnel.whole)]
    return [(name, {group.group: group for group in audit.breakdowns[at].groups}) for name, audit in audits]


def _counted(group: GroupResult) -> str:
    return f"{people(group.selected)}/{people(group.n)}"


def _table(funnel: Funnel, at: int, groups: Sequence[GroupResult], lang: Language) -> Table:
    part, columns = funnel.whole.breakdowns[at], _columns(funnel, at, lang)
    reference = part.reference.group if part.reference else ()
    whole = {one.group.group: one for one in find(funnel.whole) if one.by == part.by and one.rate == RATE}
    findings = [*funnel.findings(at, reference).values(), whole]

    def cell(group: GroupResult | None, finding: Finding | None) -> str:
        if group is None:
            return f"{UNDEFINED}\n0/0"
        rate = group.rates[RATE].value
        if finding is None:
            return f"{percent(rate)}\n{_counted(group)}"
        mark = ("▲ " if finding.difference.value > 0 else "▼ ") * finding.clear
        ratio = against(float(divide(rate, finding.reference.rates[RATE].value)), FOUR_FIFTHS, 2)
        return f"{mark}{percent(rate)}\n{_counted(group)}\n× {ratio}"

    rows = [
        [
            group_cell(group),
            *(
                cell(own.get(group.group), found.get(group.group))
                for (_, own), found in zip(columns, findings, strict=True)
            ),
        ]
        for group in groups
    ]
    name = part.reference.name if part.reference else UNDEFINED
    note = sentences(
        lang.pick(
            f"The share who pass each stage, of those who reached it. ×: that share over {name}'s. ▲ ▼ "
            "Clearly above or below it, allowing for the number of stages.",
            f"각 단계에 도달한 사람 중 통과한 비율입니다. ×: {name} 집단 대비 배수. ▲ ▼ 단계의 수를 "
            "감안해도 뚜렷이 높거나 낮음.",
        ),
        lang.pick("Rates are weighted, and counts are not.", "비율에만 가중치를 적용했습니다.")
        * funnel.whole.weighted,
        lang.pick(
            f"Other groups: {people(len(part.groups) - len(groups))}, in the details.",
            f"나머지 {people(len(part.groups) - len(groups))}개 집단은 상세 수치에 있습니다.",
        )
        * (len(groups) < len(part.groups)),
        small_note(groups, lang),
    )
    return Table([part.name, *(name for name, _ in columns)], rows, note=note)


def _chart(funnel: Funnel, at: int, groups: Sequence[GroupResult], lang: Language) -> Chart:
    part = funnel.whole.breakdowns[at]
    rows: list[Record] = []
    for name, own in _columns(funnel, at, lang):
        rows += [BLANK_ROW] if rows else []
        for group in groups:
            if there := own.get(group.group):
                text = f"{percent(there.rates[RATE].value)}  ({_counted(there)})"
                rows.append(chart_row(part, group, there.rates[RATE], text, name))
    title = lang.pick("Share who pass, of those who reached the stage", "단계에 도달한 사람 중 통과한 비율")
    caption = lang.pick(
        f"{title}, by {part.name}, with its interval.", f"{part.name} 기준, {title}과 신뢰구간."
    )
    return Chart("report.plots:intervals", {"rows": rows, "domain": [{"value": 0}]}, caption, {"x": title})
