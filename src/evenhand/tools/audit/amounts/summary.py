"""The first screen of an audit of amounts: who is worst off, and then a line for each group."""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from evenhand.errors import mention, mention_tool
from evenhand.language import sentences
from evenhand.report import terms
from evenhand.report.document import Block, Chart, Paragraph, Record, Section, Table
from evenhand.report.numbers import UNDEFINED, people, percent
from evenhand.stats.amounts import FEWEST_FOR_A_MEAN
from evenhand.stats.intervals import plain
from evenhand.stats.names import crossing_name
from evenhand.tools.audit.amounts.measure import AmountBreakdown, AmountGroup, Difference
from evenhand.tools.audit.amounts.words import AmountWords
from evenhand.tools.audit.charts import BLANK_ROW, MOST_ROWS, chart_row
from evenhand.tools.audit.findings_text import cautions
from evenhand.tools.audit.standings import large_enough
from evenhand.tools.audit.summary import finding_cell
from evenhand.tools.audit.tables_text import unknown_note

_USUAL_ROWS, _MOST_ROWS = 10, 30


def summary_section(words: AmountWords) -> Section:
    lang, parts = words.lang, [part for part in words.breakdowns if len(part.compared) > 1]
    first = _leading(words, ("mean", "median"))
    blocks: list[Block] = [
        *sorted(_errors(words), key=lambda one: one.tone != "alert"),  # with a label, they are the question
        _headline(first, words),
        *cautions(words.breakdowns, lang),
        *_hidden(words),
        *_sentinel(words),
    ]
    if first:
        blocks += [_chart(words), _how_to_read(words)]
    blocks += [_table(part, words) for part in parts]
    explain = mention_tool("explain")
    limit = lang.pick(
        "The numbers cannot say why groups differ, or whether that is justified. To see how much other "
        f"columns account for, use {explain}.",
        f"이 수치만으로는 차이의 원인이나 정당성을 알 수 없습니다. 다른 열로 설명되는 몫은 {explain}으로 볼 "
        "수 있습니다.",
    )
    return Section(lang.pick("Findings", "주요 결과"), [*blocks, Paragraph(limit, "note")])


def _leading(words: AmountWords, measures: Sequence[str]) -> Difference | None:
    """Choose the widest clear difference, by the first measure that has one; or else a sizeable group's."""
    large = {group for part in words.breakdowns for group in large_enough(part.compared)}

    def urgency(one: Difference) -> tuple[bool, int, bool, bool, float]:
        is_behind = one.measure == "mean_error" or one.difference.value * words.worse_sign(one.measure) >= 0
        return (
            one.clear,
            -measures.index(one.measure),
            one.clear or one.group in large,
            is_behind,
            abs(one.difference.value),
        )

    return max(
        (one for part in words.breakdowns for one in part.findings if one.measure in measures),
        key=urgency,
        default=None,
    )


def _headline(first: Difference | None, words: AmountWords) -> Paragraph:
    lang = words.lang
    if first is None:
        text = lang.pick(
            "Fewer than two groups can be shown and compared, so no gap can be measured.",
            "값을 보여 주고 비교할 수 있는 집단이 둘 미만이어서 격차를 잴 수 없습니다.",
        )
        return Paragraph(text, lead=terms.verdict_lead("undefined", lang))
    is_behind = first.difference.value * words.worse_sign(first.measure) >= 0
    name = f"{(first.group if is_behind else first.reference).name} ({crossing_name(first.by)})"
    lead = (
        lang.pick(f"Worst off: {name}", f"가장 불리한 집단: {name}")
        if words.comparison.selection_is
        else lang.pick(f"Lowest {words.name}: {name}", f"{words.name} 값이 가장 낮은 집단: {name}")
    )
    if not first.difference.value:
        lead = lang.pick("Equal means on these rows", "이 데이터에서는 평균이 같음")
    elif not first.clear:
        lead += lang.pick(", but not clearly", ", 다만 뚜렷하지 않음")
    part = next(part for part in words.breakdowns if part.by == first.by)
    own = [one for one in part.findings if one.group is first.group and one.measure in ("mean", "median")]
    text = sentences(
        *(words.compared(one) for one in sorted(own, key=lambda one: one is not first)),
        _superiority(part, first.group, words),
        _further_behind(part, first.group if is_behind else first.reference, words),
    )
    return Paragraph(text, "alert" if first.clear else "plain", lead + ".")


def _further_behind(part: AmountBreakdown, group: AmountGroup, words: AmountWords) -> str:
    """Own up to the groups whose mean looks worse still, but that are too small to lead with."""
    groups = worst_first(part.compared, words)
    names = words.lang.listing(
        [f"{one.spoken} ({words.figure(one, 'mean')})" for one in groups[: groups.index(group)]], 3
    )
    return names and words.lang.pick(
        f"Further behind in the mean, but not clearly: {names}.",
        f"평균이 더 뒤처져 보이지만 뚜렷하지는 않은 집단: {names}.",
    )


def _superiority(part: AmountBreakdown, group: AmountGroup, words: AmountWords) -> str:
    if not ((chance := part.effect_sizes(group)[1]).defined and part.reference):
        return ""
    value, low, high = (percent(end, 0) for end in (chance.value, chance.low, chance.high))
    return words.lang.pick(
        f"Take one person from each group: {value} of the time ({low} to {high}), the one from "
        f"{group.spoken} is the higher, counting a tie as half.",
        f"두 집단에서 한 명씩 뽑으면 {group.spoken} 집단 쪽이 더 높을 확률은 {value}({low}~{high})이며, "
        "동점은 절반으로 셉니다.",
    )


def _errors(words: AmountWords) -> Iterator[Paragraph]:
    lang = words.lang
    if one := _leading(words, ["mean_absolute_error"]):
        name = (one.group if one.difference.value >= 0 else one.reference).spoken
        lead = (
            (f"Least accurate for {name}.", f"오차가 가장 큰 집단: {name}.")
            if one.clear
            else ("How far off it is.", "오차의 크기.")
        )
        yield Paragraph(words.compared(one), "alert" if one.clear else "plain", lang.pick(*lead))
    if one := _leading(words, ["mean_error"]):
        lead = ("Whether it runs high or low.", "높거나 낮게 치우친 정도.")
        yield Paragraph(words.compared(one), "alert" if one.clear else "plain", lang.pick(*lead))


def _hidden(words: AmountWords) -> Iterator[Paragraph]:
    lang, least = words.lang, people(words.hide_under)
    hidden = [group for part in words.breakdowns for group in part.groups if group.hidden]
    names = lang.listing(
        [*(group.name for group in hidden), *[lang.pick("everyone together", "전체")] * words.overall.hidden],
        5,
    )
    if not names:
        return
    alone = [group for part in words.breakdowns if len(part.by) == 1 for group in part.groups if group.hidden]
    few = [group.name for group in alone if group.n < words.hide_under]
    way = mention("unknown", [*words.source.asked.unknown, *few]) if 0 < len(few) < min(len(alone), 4) else ""
    text = sentences(
        lang.pick(
            f"The figures for {names} are hidden, so that the amounts of fewer than {least} people can be "
            "neither read nor worked out from a total.",
            f"{least}명 미만인 사람들의 값이 드러나거나 합계에서 역산되지 않도록, {names}의 값을 숨겼습니다.",
        ),
        way
        and lang.pick(
            f"To compare the others, add {way}.", f"나머지 집단을 비교하려면 {way} 옵션을 더하세요."
        ),
    )
    yield Paragraph(text, lead=lang.pick("Privacy.", "개인 정보."))


def _sentinel(words: AmountWords) -> Iterator[Paragraph]:
    """Surveys and payrolls write −1 or −999 for no answer, and it would pass for an amount."""
    values = words.overall.sample.values if words.overall.sample else np.zeros(1)
    below = int(values.searchsorted(0))
    if (
        0 < below < len(values)
        and values[0] == values[below - 1]
        and str(-values[0]).removesuffix(".0").strip("9") in ("", "1")
    ):
        flag = mention("where", f"{words.name}>=0")
        text = words.lang.pick(
            "Every negative amount is the same, and is counted. If it is a code for a missing value, add "
            f"{flag}.",
            f"음수가 모두 같은 값이며 그대로 집계했습니다. 빠진 값을 뜻하는 부호라면 {flag} 옵션을 더하세요.",
        )
        yield Paragraph(text, "alert", words.lang.pick("Check this.", "확인하세요."))


def worst_first(groups: Sequence[AmountGroup], words: AmountWords) -> list[AmountGroup]:
    sign = words.worse_sign("mean")
    return sorted(
        groups, key=lambda group: (inf if group.hidden else -sign * group.estimates["mean"].value, -group.n)
    )


def _listed(part: AmountBreakdown, words: AmountWords, usual: int, most: int) -> list[AmountGroup]:
    """Keep the reference and those that clearly differ, widest first, and then the worst off."""
    groups = worst_first(part.compared, words)
    clear = sorted(
        (one for one in part.findings if one.clear),
        key=lambda one: (one.measure != "mean", -abs(one.difference.value)),
    )
    kept = list(dict.fromkeys([part.reference, *(one.group for one in clear)]))[:most]
    kept = list(dict.fromkeys([*kept, *groups]))[: max(len(kept), usual)]
    return [group for group in groups if group in kept]


def _table(part: AmountBreakdown, words: AmountWords) -> Table:
    lang, groups = words.lang, _listed(part, words, _USUAL_ROWS, _MOST_ROWS)
    found = {(one.group, one.measure): one for one in part.findings}

    def row(group: AmountGroup) -> list[str]:
        own = [found.get((group, measure)) for measure in ("mean", "median")]
        finding = lang.pick("reference", "비교 기준") if group is part.reference else UNDEFINED
        if own[0] and own[1]:
            leading = own[1] if own[1].clear and not own[0].clear else own[0]
            finding = finding_cell(leading.verdict, leading.difference, lang) + lang.pick(
                " (median)", "(중앙값)"
            ) * (leading is own[1])
        mean, median = (words.gap_cell(one) if one else "" for one in own)
        return [
            group.name,
            finding,
            people(group.n),
            words.figure(group, "mean"),
            mean,
            words.figure(group, "median"),
            median,
        ]

    rest = people(len(part.compared) - len(groups))
    cut = lang.pick(
        f"Not listed: {rest} groups, which are in the details.",
        f"나머지 {rest}개 집단은 상세 수치에 있습니다.",
    )
    finding, *headings = lang.pick(
        ["Finding", "Mean", "Difference", "Median", "Difference"], ["판단", "평균", "차이", "중앙값", "차이"]
    )
    note = sentences(cut * (len(groups) < len(part.compared)), unknown_note(part, lang))
    return Table(
        [part.name, finding, words.unit_heading, *headings], list(map(row, groups)), note=note, text_columns=2
    )


def _how_to_read(words: AmountWords) -> Paragraph:
    lang, findings = words.lang, [one for part in words.breakdowns for one in part.findings]
    best = ("best off", "가장 유리한") if words.comparison.selection_is else ("highest", "평균이 가장 높은")
    text = sentences(
        lang.pick(
            f"The reference is the {best[0]} of the groups with enough people.",
            f"비교 기준은 인원이 충분한 집단 중 {best[1]} 집단입니다.",
        )
        * (words.comparison.reference is None),
        lang.pick(
            f"Differences are from the reference, with {words.sure} intervals.",
            f"차이는 비교 기준 대비이고, 괄호 안은 {words.sure} 신뢰구간입니다.",
        ),
        lang.pick(
            f"Where there is none, the data is too little: a mean needs {FEWEST_FOR_A_MEAN} people.",
            f"신뢰구간이 없으면 자료가 적은 것입니다. 평균에는 {FEWEST_FOR_A_MEAN}명이 필요합니다.",
        )
        * any(one.difference.high == inf for one in findings),
        lang.pick("Amounts are weighted, and counts are not.", "값에만 가중치를 적용했습니다.")
        * bool(words.source.asked.weight),
    )
    return Paragraph(text, "note")


def _chart(words: AmountWords) -> Chart:
    lang, most = words.lang, max(MOST_ROWS // len(words.breakdowns), 3)
    rows: list[Record] = []
    for part in words.breakdowns:
        groups = [group for group in _listed(part, words, most, most) if not group.hidden]
        rows += [BLANK_ROW] * bool(rows and groups)
        for group in groups:
            boxes = {name: plain(value) for name, value in group.quantiles.items()}
            text = f"{words.figure(group, 'mean')}  ({people(group.n)})"
            rows.append(
                {
                    **chart_row(part, group, group.estimates["mean"], text),
                    **boxes,
                    "median": group.estimates["median"].value,
                }
            )
    caption = sentences(
        lang.pick(
            f"The spread of {words.name} in each group. The dot is the mean, on its {words.sure} interval, "
            "and the black tick is the median. The box holds the middle half of the people, and the thin "
            "line the middle 80%. On the right: the mean, and the rows.",
            f"집단별 {words.name} 분포. 점은 평균과 그 {words.sure} 신뢰구간, 검은 눈금은 중앙값입니다. "
            "상자에는 가운데 절반이, 가는 선에는 가운데 80%가 들어갑니다. 오른쪽 숫자는 평균과 행 수입니다.",
        ),
        lang.pick("Only the groups that differ most are drawn.", "차이가 큰 집단만 그렸습니다.")
        * any(len(part.compared) > most for part in words.breakdowns),
    )
    return Chart(
        "tools.audit.plots:distributions",
        {"rows": rows},
        caption,
        {"x": words.name, "format": words.axis_format},
    )
