"""An audit's sections and charts, in the order that a reader needs them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.document import Block, Bullets, Chart, Paragraph, Record, Section, Table
from evenhand.report.numbers import against, decimal, people, percent
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.metrics import COMPARED_RATES, RATES
from evenhand.tables.source import Source
from evenhand.tools.audit import report as charts
from evenhand.tools.audit import tables_text as tables
from evenhand.tools.audit.findings import Finding, compared_rates
from evenhand.tools.audit.findings_text import findings_section
from evenhand.tools.audit.groups import FOUR_FIFTHS, GroupResult
from evenhand.tools.audit.measure import Audit, Breakdown
from evenhand.tools.audit.tables_text import ratio_note, selection_table, unknown_note

_OTHER_RATES = [rate for rate in RATES if rate not in COMPARED_RATES]
MOST_ROWS = 24
_SERIES = 8  # as many as the charts have colours
_LEAST_BIN = 10  # fewer people make a line that is all noise
_LONGEST_NAME = 44


def title(audit: Audit, lang: Language) -> str:
    count, by = people(audit.overall.n), lang.listing(audit.breakdowns[-1].by)
    return lang.pick(f"Audit of {count} decisions, by {by}", f"판정 {count}건의 집단별 감사 결과({by} 기준)")


def audit_sections(
    audit: Audit, findings: Sequence[Finding], source: Source, lang: Language, within: Sequence[Section] = ()
) -> list[Section]:
    sections = [findings_section(audit, findings, source, lang), *within, _who(audit, lang)]
    for rate in compared_rates(audit):
        blocks = [charts.rate_chart(audit, rate, lang)]
        if rate == "selection_rate":
            blocks.append(charts.ratio_chart(audit, lang))
        sections.append(Section(terms.question(rate, lang), blocks, report_only=True))
    if audit.overall.calibration is not None:
        heading = lang.pick("Does a score mean the same in every group?", "점수의 뜻이 모든 집단에서 같은가?")
        confidence = audit.comparison.confidence
        drawn = [charts.calibration_chart(part, confidence, lang) for part in audit.single_columns]
        sections.append(Section(heading, drawn, report_only=True))
    sections.append(_limits(audit, lang))
    sections += [_numbers(breakdown, audit, findings, lang) for breakdown in audit.breakdowns]
    if audit.labelled:
        others = [tables.rates_table(part, audit, _OTHER_RATES, lang) for part in audit.breakdowns]
        sections.append(Section(lang.pick("The other rates", "그 밖의 비율"), others, report_only=True))
    return sections


def _who(audit: Audit, lang: Language) -> Section:
    total, selected = audit.overall.n, people(audit.overall.selected)
    unit, whom = terms.unit(audit.repeated, lang), "which" if audit.repeated else "whom"
    summary = lang.pick(
        f"{people(total)} {unit}, of {whom} {selected} were selected.",
        f"전체 {people(total)}{unit} 중 {selected}{unit}이 선정되었습니다.",
    )
    rows = []
    for breakdown in audit.single_columns:
        sizes = [(group.name, group.n) for group in breakdown.groups]
        if breakdown.unknown:
            sizes.append((terms.unknown_name(lang), breakdown.unknown))
        rows += [[breakdown.name, name, people(n), percent(n / total)] for name, n in sizes]
    size = terms.unit_heading(audit.repeated, lang)
    headings = lang.pick(["Column", "Group", size, "Share"], ["열", "집단", size, "구성비"])
    blocks: list[Block] = [Paragraph(summary), Table(headings, rows, text_columns=2)]
    return Section(lang.pick("Who is in the data", "분석 대상"), blocks, report_only=True)


def _numbers(breakdown: Breakdown, audit: Audit, findings: Sequence[Finding], lang: Language) -> Section:
    metrics = [*compared_rates(audit), *(["ece"] if audit.overall.calibration else [])]
    blocks = [
        tables.rates_table(breakdown, audit, metrics, lang, findings),
        tables.gaps_table(breakdown, audit, lang),
        selection_table(breakdown, audit, lang),
    ]
    heading = lang.pick(f"The numbers, by {breakdown.name}", f"{breakdown.name} 기준 수치")
    return Section(heading, [block for block in blocks if block is not None])


def _limits(audit: Audit, lang: Language) -> Section:
    labels = (
        lang.pick(
            "Whether the recorded outcomes were just. Error rates take them as the truth.",
            "기록된 결과 자체가 정당했는지. 오류율은 그 기록을 참으로 보고 계산합니다.",
        )
        if audit.labelled
        else lang.pick(
            "Whether the decisions were right. No true outcomes were given, so there are no error rates.",
            "판정이 옳았는지. 실제 결과가 주어지지 않아 오류율은 계산하지 않았습니다.",
        )
    )
    treated = (
        lang.pick("people, not rows, as independent", "행이 아닌 사람을 서로 독립으로")
        if audit.repeated
        else lang.pick("rows as independent people", "각 행을 서로 독립인 사람으로")
    )
    items = [
        lang.pick(
            "Why groups differ. They may differ in other ways too, such as the job that they applied for.",
            "집단 사이에 차이가 나는 이유. 지원한 직무처럼 다른 조건이 집단마다 다를 수 있습니다.",
        ),
        labels,
        lang.pick(
            "What happens to people who are not in the data, or to groups that it does not record.",
            "데이터에 없는 사람이나 기록되지 않은 집단에게 일어나는 일.",
        ),
        lang.pick(
            f"That every finding will recur. Intervals treat {treated}, and each question "
            "is checked on its own, so among many questions a few findings can come from chance.",
            f"모든 결과가 다시 나타날지. 신뢰구간은 {treated} 보고 질문마다 따로 "
            "계산하므로, 질문이 많으면 일부 결과는 우연일 수 있습니다.",
        ),
        lang.pick(
            "Whether the decisions are just or lawful. Finding no clear difference does not show that "
            "there is none.",
            "판정이 정당하거나 적법한지. 뚜렷한 차이를 찾지 못했다고 해서 차이가 없다는 뜻은 아닙니다.",
        ),
    ]
    return Section(
        lang.pick("What this cannot tell", "이 감사로 알 수 없는 것"), [Bullets(items)], report_only=True
    )


def rate_chart(audit: Audit, rate: str, lang: Language) -> Chart:
    def describe(group: GroupResult) -> tuple[Estimate, str]:
        own = group.rates[rate]
        return own, f"{percent(own.value)}  ({people(own.numerator)}/{people(own.denominator)})"

    title = terms.full_name(rate, lang)
    datasets: dict[str, list[Record]] = {"rows": list(_rows(audit, describe)), "domain": [{"value": 0}]}
    return Chart("report.plots:intervals", datasets, _caption(title, audit, lang), {"x": title})


def ratio_chart(audit: Audit, lang: Language) -> Chart:
    def describe(group: GroupResult) -> tuple[Estimate, str]:
        return group.impact_ratio, against(group.impact_ratio.value, FOUR_FIFTHS)

    title = terms.name("impact_ratio", lang)
    rows = list(_rows(audit, describe))
    datasets: dict[str, list[Record]] = {
        "rows": rows,
        "rules": [{"value": FOUR_FIFTHS}],
        "domain": [{"value": 0}, {"value": 1}],
    }
    line = lang.pick("The dashed line is four fifths.", "점선은 4/5입니다.")
    caption = sentences(_caption(title, audit, lang), line, ratio_note(audit, lang))
    return Chart("report.plots:intervals", datasets, caption, {"x": title, "format": ".1f"})


def calibration_chart(breakdown: Breakdown, confidence: float, lang: Language) -> Chart:
    groups = _largest(breakdown, _SERIES)
    bins: list[Record] = []
    for series, group in enumerate(groups):
        if (own := group.calibration) is not None:
            table = np.column_stack([own.mean_score, own.positive_rate, *own.limits(confidence)])
            for values in table[(own.sample > 0) & (own.people >= _LEAST_BIN)].tolist():
                bins.append(
                    {"series": series, **dict(zip(("score", "rate", "low", "high"), values, strict=True))}
                )
    caption = sentences(
        lang.pick(
            f"By {breakdown.name}. On the dashed line, a score of 70% means that 70 in 100 are positive. The "
            "expected calibration error (ECE) is the mean distance from that line.",
            f"{breakdown.name} 기준. 점선 위에서는 점수 70%가 100명 중 70명이 양성이라는 뜻입니다. "
            "기대 보정 오차(ECE)는 점선에서 벗어난 평균 거리입니다.",
        ),
        lang.pick(
            f"Points with under {_LEAST_BIN} people are not drawn.",
            f"{_LEAST_BIN}명 미만인 점은 그리지 않았습니다.",
        ),
        _only_largest(breakdown, _SERIES, lang),
        unknown_note(breakdown, lang),
    )
    labels = lang.pick(
        {"x": "Mean score", "y": "Share who are positive"}, {"x": "평균 점수", "y": "실제 양성 비율"}
    )
    legend = [f"{group.name} (ECE {decimal(group.ece)})" for group in groups]
    return Chart("report.plots:calibration", {"bins": bins}, caption, labels, legend)


def _rows(audit: Audit, describe: Callable[[GroupResult], tuple[Estimate, str]]) -> Iterator[Record]:
    for position, breakdown in enumerate(audit.breakdowns):
        if position:
            yield {"name": "", "text": "", "series": 0, **Estimate().to_dict()}
        groups = _largest(breakdown, MOST_ROWS)
        for series, group in enumerate(groups):
            estimate, text = describe(group)
            name = group.name if len(breakdown.by) > 1 else f"{breakdown.name}: {group.name}"
            yield {
                "name": name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…",
                "text": text,
                "series": series if len(groups) <= _SERIES else None,
                **Estimate.to_dict(estimate),
            }


def _largest(breakdown: Breakdown, most: int) -> list[GroupResult]:
    kept = set(sorted(breakdown.groups, key=lambda group: -group.n)[:most])
    return [group for group in breakdown.groups if group in kept]


def _only_largest(breakdown: Breakdown, most: int, lang: Language) -> str:
    if len(breakdown.groups) <= most:
        return ""
    total = people(len(breakdown.groups))
    return lang.pick(
        f"Of {total} groups by {breakdown.name}, the {most} largest are drawn; the tables hold all.",
        f"{breakdown.name} 기준 {total}개 집단 중 인원이 많은 {most}개만 그렸고, 표에는 모두 있습니다.",
    )


def _caption(title: str, audit: Audit, lang: Language) -> str:
    sure = confidence_level(audit.comparison.confidence)
    return sentences(
        lang.pick(
            f"{title}. A dot is what was seen; its line is where the true value lies, with {sure} "
            "confidence.",
            f"{title}. 점은 관측값이고, 선은 실제 값이 있을 범위({sure} 신뢰구간)입니다.",
        ),
        *(_only_largest(breakdown, MOST_ROWS, lang) for breakdown in audit.breakdowns),
        *(unknown_note(breakdown, lang) for breakdown in audit.breakdowns),
    )
