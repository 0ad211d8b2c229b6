"""An audit's first screen: who is worst off, and then a line for each group."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from evenhand.errors import mention
from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.document import Block, Bullets, Paragraph, Section, Table
from evenhand.report.numbers import UNDEFINED, against, decimal, people, points_against, signed
from evenhand.stats.contrasts import ratio_limits
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.metrics import Verdict
from evenhand.stats.names import crossing_name
from evenhand.tools.audit.charts import MOST_ROWS, rate_chart
from evenhand.tools.audit.findings import Finding, compared_rates
from evenhand.tools.audit.findings_text import Verb, Wording, cautions
from evenhand.tools.audit.groups import FOUR_FIFTHS, GroupResult
from evenhand.tools.audit.measure import Audit, Breakdown
from evenhand.tools.audit.standings import headline, widest, widest_clear_gap, worse_sign, worst_first
from evenhand.tools.audit.strata import Stratified
from evenhand.tools.audit.tables_text import unknown_note

_RATE = "selection_rate"
_HUGE_RATIO = 1000
_USUAL_ROWS, _MOST_ROWS = 10, 30
"""A list is cut at the first, unless more groups than that stand out."""


def summary_section(
    words: Wording, findings: Sequence[Finding], within: Sequence[Stratified] = (), *, tables: bool = True
) -> Section:
    """`words.audit` has one reference in each breakdown, and `findings` are against those."""
    audit, lang, heading = words.audit, words.lang, words.lang.pick("Findings", "주요 결과")
    if (first := headline(audit, findings)) is None:
        text = lang.pick(
            "There are fewer than two groups to compare, so no gap or ratio can be measured.",
            "비교할 집단이 둘 미만이어서 격차와 비율을 잴 수 없습니다.",
        )
        return Section(
            heading,
            [Paragraph(text, lead=terms.verdict_lead("undefined", lang)), *cautions(audit.breakdowns, lang)],
        )
    own = {finding.group: finding for finding in findings if finding.rate == _RATE}
    opening = words.headline(first, _like_for_like(first, within, lang))
    opening = _one_decision(words) or replace(
        opening, text=sentences(opening.text, _further_behind(first, words))
    )
    wider = list(_wider_gaps(first, own, audit))
    named = {group for finding in (first, *wider) for group in (finding.group, finding.reference)}
    listed = [(part, _listed(part, own, named, audit)) for part in audit.breakdowns if len(part.compared) > 1]
    title = "" if words.verb == Verb() else lang.pick(*words.verb.heading)
    chart = rate_chart(audit, _RATE, lang, title, _most_drawn(audit))
    blocks: list[Block] = [
        opening,
        *cautions(audit.breakdowns, lang),
        *(_wider(gap, words) for gap in wider),
        chart,
    ]
    if tables:  # the key comes first, so that it is on the first page too
        blocks += [
            _how_to_read(listed, words),
            *(_table(part, groups, own, words) for part, groups in listed),
        ]
    limit = lang.pick(
        "The numbers cannot say why groups differ, or whether that is justified.",
        "이 수치만으로는 차이의 원인이나 정당성을 알 수 없습니다.",
    )
    return Section(heading, [*blocks, *_error_rates(findings, words), Paragraph(limit, "note")])


def _most_drawn(audit: Audit) -> int:
    """Give how many groups of each breakdown fit in a chart on the first page."""
    sizes = [len(part.groups) for part in audit.breakdowns]
    fitting = (
        most for most in range(MOST_ROWS + 1) if sum(min(size, most) + 1 for size in sizes) <= MOST_ROWS + 1
    )
    return max(3, *fitting)


def _one_decision(words: Wording) -> Paragraph | None:
    overall, lang = words.audit.overall, words.lang
    if 0 < overall.selected < overall.n:
        return None
    lead = (
        ("Everyone was selected.", "모두 선정되었습니다.")
        if overall.selected
        else ("Nobody was selected.", "아무도 선정되지 않았습니다.")
    )
    text = lang.pick(
        "So the groups cannot differ. Check what “selected” means, above.",
        "그래서 집단 사이에 차이가 날 수 없습니다. 위에 적힌 ‘선정’의 뜻을 확인하세요.",
    )
    return Paragraph(text, "alert", lang.pick(*lead))


def _like_for_like(first: Finding, within: Sequence[Stratified], lang: Language) -> str:
    """Qualify a headline that the strata contradict, since a reader may stop at it."""
    pair = {first.group, first.reference}
    pooled = next(
        (one for result in within for one in result.pooled if {one.group, one.reference} == pair), None
    )
    if pooled is None or pooled.is_thin or not (pooled.reverses or pooled.clear != first.clear):
        return ""
    name = crossing_name(within[0].within)
    if pooled.reverses:
        return lang.pick(
            f", but within the same {name} it reverses", f", 다만 같은 {name}끼리는 방향이 뒤집힘"
        )
    if pooled.clear:
        return lang.pick(f", clearly so within the same {name}", f", 같은 {name}끼리 비교하면 뚜렷함")
    return lang.pick(f", but not clearly within the same {name}", f", 다만 같은 {name}끼리는 뚜렷하지 않음")


def _further_behind(first: Finding, words: Wording) -> str:
    """Own up to the groups that look worse still, but are too small to lead with."""
    audit, lang = words.audit, words.lang
    groups = worst_first(next(part for part in audit.breakdowns if part.by == first.by).compared, audit)
    sign, value = worse_sign(_RATE, audit), first.group.rates[_RATE].value
    behind = [
        f"{one.spoken} ({words.counted(one)})"
        for one in groups
        if sign * (one.rates[_RATE].value - value) > 0
    ]
    return lang.listing(behind, 3) and lang.pick(
        f"Further behind, but not clearly: {lang.listing(behind, 3)}.",
        f"더 뒤처져 보이지만 뚜렷하지는 않은 집단: {lang.listing(behind, 3)}.",
    )


def _wider_gaps(first: Finding, own: dict[GroupResult, Finding], audit: Audit) -> Iterator[Finding]:
    """Give each breakdown's widest clear gap, where neither the headline nor its table shows it."""
    for part in audit.breakdowns:
        shown = [one for one in (first, *own.values()) if one.by == part.by and one.clear]
        if (gap := widest_clear_gap(part, _RATE, audit)) and widest([*shown, gap]) is gap:
            yield gap


def _wider(gap: Finding, words: Wording) -> Paragraph:
    name = crossing_name(gap.by)
    lead = words.lang.pick(
        f"The widest clear gap between any two groups by {name}.", f"{name} 기준의 뚜렷한 격차 중 가장 큰 것."
    )
    return Paragraph(words.comparison(gap, judged=False), "alert", lead)


def _listed(
    part: Breakdown, own: dict[GroupResult, Finding], named: set[GroupResult], audit: Audit
) -> list[GroupResult]:
    """Choose a table's groups. One that stands out is never cut while a milder one stays."""
    groups = worst_first(part.compared, audit)
    behind = groups[: groups.index(part.reference)] if part.reference else groups
    # Many tiny groups can look worse than one that clearly differs, and must not crowd it out.
    notable = [one for one in behind if own[one].clear or one.is_below_four_fifths][:_MOST_ROWS]
    clear = [one for one in behind if own[one].clear][:_MOST_ROWS]
    ahead = [one for one in groups[len(behind) + 1 :] if own[one].clear][-_MOST_ROWS:]
    kept = {part.reference, *named.intersection(groups), *notable, *clear, *ahead}
    for group in groups:
        if len(kept) < _USUAL_ROWS:
            kept.add(group)
    return [group for group in groups if group in kept]


def _table(
    part: Breakdown, groups: Sequence[GroupResult], own: dict[GroupResult, Finding], words: Wording
) -> Table:
    audit, lang = words.audit, words.lang
    is_harm = audit.comparison.selection_is == "harm"
    harms = _harm_ratios(part, words) if is_harm else {}

    def row(group: GroupResult) -> list[str]:
        rate = group.rates[_RATE].value  # a rare event must not read as never, or as always
        seen = [f"{points_against(rate, rate > 0.5)}%" if rate >= 0 else UNDEFINED, people(group.n)]
        if group not in own:
            return [group.name, lang.pick("reference", "비교 기준"), *seen, *[""] * (2 + is_harm)]
        one = own[group].difference
        value, low, high = (signed(100 * end, 1) for end in (one.value, one.low, one.high))
        size = f"{value} ({low}, {high})" if one.defined else UNDEFINED
        ratio = "* " * group.is_below_four_fifths + against(group.impact_ratio.value, FOUR_FIFTHS, 2)
        return [
            group.name,
            finding_cell(own[group].verdict, one, lang),
            *seen,
            size,
            ratio,
            *([_ratio(harms[group])] if is_harm else []),
        ]

    columns = [
        part.name,
        lang.pick("Finding", "판단"),
        lang.pick(*words.verb.heading),
        terms.unit_heading(audit.repeated, lang),
    ]
    columns += lang.pick(["Difference", "Ratio", "Harm ratio"], ["차이", "영향 비율", "불이익 비율"])[
        : 2 + is_harm
    ]
    cut = [own[group] for group in set(part.compared) - set(groups)]
    clear, low = sum(one.clear for one in cut), sum(one.group.is_below_four_fifths for one in cut)
    note = lang.pick(
        f"Not listed: {people(len(cut))} groups that are less far behind, or ahead. Clearly different: "
        f"{people(clear)}. Below four fifths: {people(low)}.",
        f"덜 뒤처졌거나 앞선 {people(len(cut))}개 집단은 생략했습니다(뚜렷한 차이 {people(clear)}개, 4/5 "
        f"미달 {people(low)}개).",
    )
    return Table(
        columns,
        list(map(row, groups)),
        note=sentences(note * bool(cut), unknown_note(part, lang)),
        text_columns=2,
    )


def finding_cell(verdict: Verdict, difference: Estimate, lang: Language) -> str:
    words = {
        "clear_difference": ("clearly lower", "뚜렷이 낮음")
        if difference.value < 0
        else ("clearly higher", "뚜렷이 높음"),
        "similar": ("similar", "비슷함"),
        "too_little_data": ("cannot tell", "판단 불가"),
        "undefined": ("undefined", "미정의"),
    }[verdict]
    return lang.pick(*words)


def _ratio(ratio: Estimate) -> str:
    high = inf if ratio.high > _HUGE_RATIO else ratio.high
    return (
        f"{decimal(ratio.value, 2)} ({decimal(ratio.low, 2)}–{decimal(high, 2)})"
        if ratio.defined
        else UNDEFINED
    )


def _harm_ratios(part: Breakdown, words: Wording) -> dict[GroupResult, Estimate]:
    """Give each group's rate of being selected over the comparison group's, as lenders state denials."""
    limits = part.confusion.limits([_RATE], words.audit.comparison.tail / part.comparisons).take(
        (slice(None), 0)
    )
    theirs = limits.take(part.groups.index(part.reference))
    ends = zip(part.groups, limits.value, *ratio_limits(limits, theirs), strict=True)
    return {
        group: Estimate(value / theirs.value, low, high) if theirs.value else Estimate()
        for group, value, low, high in ends
    }


def _error_rates(findings: Sequence[Finding], words: Wording) -> Iterator[Block]:
    audit, lang, items = words.audit, words.lang, []
    for rate in compared_rates(audit)[1:]:
        if (first := headline(audit, findings, rate)) and first.clear:
            name, by = terms.name(rate, lang), crossing_name(first.by)
            lead = lang.pick(f"{name}, by {by}.", f"{name}({by} 기준).")
            items.append(
                sentences(lead, words.comparison(first, judged=False), _also_clear(first, findings, lang))
            )
    verdicts = Counter(finding.verdict for finding in findings if finding.rate != _RATE)
    if items:
        yield Bullets(items)
    elif verdicts:
        unsure, total = people(verdicts.total() - verdicts["similar"]), people(verdicts.total())
        yield Paragraph(
            lang.pick(
                f"No error rate clearly differs. In {unsure} of {total} comparisons there is too little "
                "data to tell.",
                f"뚜렷이 다른 오류율은 없습니다. 비교 {total}건 중 {unsure}건은 자료가 적어 판단할 수 "
                "없습니다.",
            )
        )


def _also_clear(first: Finding, findings: Sequence[Finding], lang: Language) -> str:
    others = [
        one
        for one in findings
        if one.clear and one.rate == first.rate and one.group not in (first.group, first.reference)
    ]
    others.sort(key=lambda one: -abs(one.difference.value))
    names = lang.listing([f"“{one.group.spoken}”" for one in others], 3)
    return names and lang.pick(
        f"It also clearly differs in {names}.", f"그 밖에 차이가 뚜렷한 집단: {names}."
    )


def _how_to_read(listed: Sequence[tuple[Breakdown, list[GroupResult]]], words: Wording) -> Paragraph:
    audit, lang = words.audit, words.lang
    sure, direction = confidence_level(audit.comparison.confidence), audit.comparison.selection_is
    best = ("best-off", "결과가 가장 좋은") if direction else ("most selected", "선정률이 가장 높은")
    reference = lang.pick(
        f"The reference is the {best[0]} group with enough people.",
        f"비교 기준은 인원이 충분한 집단 중 {best[1]} 집단입니다.",
    )
    harm = mention("selection_is", "harm")
    ratio = {
        "benefit": ("Ratios divide by its rate.", "영향 비율은 비교 기준 대비 배수입니다."),
        "harm": (
            "Ratio compares escaping the harm, and harm ratio suffering it.",
            "영향 비율은 불이익을 피한 비율이, 불이익 비율은 불이익을 받은 비율이 비교 기준의 몇 "
            "배인지입니다.",
        ),
        None: (
            f"Ratios assume that being selected is a benefit; if not, give {harm}.",
            f"영향 비율은 선정이 혜택이라고 가정한 값이며, 아니라면 {harm}을 지정하세요.",
        ),
    }[direction]
    low = lang.pick(
        "* Below four fifths (0.8): a common warning sign, though it can be chance.",
        "* 4/5(0.8) 미달: 흔히 쓰는 경고 신호이지만 우연일 수도 있습니다.",
    )
    of_tables = sentences(
        reference * (not all(part.is_named for part, _ in listed)),
        lang.pick(
            f"Differences from the reference are in points, with {sure} intervals.",
            f"차이는 %p 단위이고, 괄호 안은 {sure} 신뢰구간입니다.",
        ),
        lang.pick(*ratio),
        low * any(group.is_below_four_fifths for _, groups in listed for group in groups),
        lang.pick("Rates are weighted, and counts are not.", "비율에만 가중치를 적용했습니다.")
        * audit.weighted,
    )
    return Paragraph(of_tables, "note")
