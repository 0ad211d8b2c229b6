"""The sections of an audit of amounts, in the order that a reader needs them."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from evenhand.errors import mention
from evenhand.language import sentences
from evenhand.report import terms
from evenhand.report.document import (
    Block,
    Bullets,
    Chart,
    Document,
    Paragraph,
    Record,
    Section,
    Table,
    cannot_tell,
)
from evenhand.report.numbers import people, percent, points, signed
from evenhand.report.provenance import rows_read
from evenhand.stats.intervals import Estimate
from evenhand.stats.names import crossing_name, group_name
from evenhand.tools.audit.amounts.measure import BANDS, AmountBreakdown, AmountGroup
from evenhand.tools.audit.amounts.strata import AmountStrata, Pooled
from evenhand.tools.audit.amounts.summary import summary_section
from evenhand.tools.audit.amounts.words import AmountWords
from evenhand.tools.audit.charts import SERIES, largest, only_largest
from evenhand.tools.audit.strata_text import sorting_caution
from evenhand.tools.audit.summary import finding_cell
from evenhand.tools.audit.tables_text import group_cell, small_note, unknown_note

_BANDS = (("Lowest", "최하위"), ("Lower middle", "중하위"), ("Upper middle", "중상위"), ("Highest", "최상위"))
_NEARLY_ALL = 0.98
_MOST_POOLED, _MOST_STRATA = 6, 15


def amount_document(words: AmountWords, within: Sequence[AmountStrata]) -> Document:
    lang, asked = words.lang, words.source.asked
    count, by = people(words.overall.n), lang.listing(words.breakdowns[-1].by)
    title = lang.pick(
        f"Audit of {words.name} in {count} rows, by {by}",
        f"{words.name} {count}건의 집단 간 격차 분석({by} 기준)",
    )
    direction = {
        "benefit": ("More is a benefit.", "값이 클수록 유리합니다."),
        "harm": ("More is a harm.", "값이 클수록 불리합니다."),
        None: (
            "Whether more is a benefit or a harm was not given.",
            "값이 클수록 유리한지 불리한지는 지정하지 않았습니다.",
        ),
    }[words.comparison.selection_is]
    opening = sentences(
        lang.pick(f"The amount is {words.name}.", f"비교하는 값은 {words.name}입니다."),
        lang.pick(*direction),
        lang.pick(
            f"An error is {words.name} minus {asked.label}.",
            f"오차는 {words.name} 값에서 {asked.label} 값을 뺀 것입니다.",
        )
        * bool(asked.label),
        ", ".join(f"{name} = {at}" for at, name in enumerate(asked.order, 1)) + "." * bool(asked.order),
        lang.pick("A blank counts as 0.", "빈칸은 0으로 셉니다.") * asked.blank_is_zero,
        rows_read(words.source, lang),
    )
    sections = [summary_section(words), *_within(within, words), *_shares(words), _limits(words)]
    return Document(lang, title, opening, [*sections, *(_numbers(part, words) for part in words.breakdowns)])


def _shares(words: AmountWords) -> Iterator[Section]:
    """Give the bands or, for a short scale, its own steps; and for a bonus, who gets any."""
    lang, parts = words.lang, [part for part in words.breakdowns if len(part.by) == 1 and part.findings]
    levels, names = words.breakdowns[0].levels, words.source.asked.order
    if parts and levels is not None and set(levels.tolist()) <= set(range(len(names) + 1 if names else 11)):
        steps = [names[int(level) - 1] if names else f"{level:g}" for level in levels]
        tables = [
            Table(
                [part.name, *steps],
                [[group.name, *map(percent, group.shares_at(levels))] for group in largest(part, SERIES)],
                note=only_largest(part, SERIES, lang),
            )
            for part in parts
        ]
        yield Section(
            lang.pick(f"Each group's share at each {words.name}", f"집단별 {words.name} 분포"), tables
        )
        return
    if any(
        group.sample and group.sample.values[0] == 0 and group.above_zero.value < _NEARLY_ALL
        for part in parts
        for group in part.groups
    ):
        headings = lang.pick(["Above 0", "Interval"], ["0보다 큰 비율", "신뢰구간"])
        tables = [
            Table(
                [part.name, *headings],
                [[group.name, *_share_cells(group.above_zero)] for group in largest(part, SERIES)],
                note=only_largest(part, SERIES, lang),
            )
            for part in parts
        ]
        yield Section(lang.pick(f"Who gets any {words.name}", f"{words.name} 값이 있는 사람"), tables)
    yield from _bands(words)


def _share_cells(one: Estimate) -> list[str]:
    return [percent(one.value), f"{points(one.low)}–{points(one.high)}" if one.defined else ""]


def _bands(words: AmountWords) -> Iterator[Section]:
    lang, total = words.lang, words.overall.n
    names = [lang.pick(*band) for band in _BANDS]
    blocks: list[Block] = []
    for part in (part for part in words.breakdowns if len(part.by) == 1 and part.findings):
        groups = largest(part, SERIES)
        rows = [
            [group.name, *map(percent, group.share_of_bands), percent(sum(group.share_of_bands) / BANDS)]
            for group in groups
        ]
        blocks += [
            _bands_chart(part, groups, names, words),
            Table(
                [part.name, *names, lang.pick("All", "전체")],
                rows,
                note=sentences(only_largest(part, SERIES, lang), unknown_note(part, lang)),
            ),
        ]
    meaning = lang.pick(
        f"All {people(total)} rows are put in order of {words.name}, and cut into four equal bands. Each "
        "figure is a group's share of a band. Ties across a border are shared out in proportion.",
        f"전체 {people(total)}행을 {words.name} 순으로 세워 똑같이 넷으로 나누었습니다. 각 수치는 그 "
        "구간에서 해당 집단이 차지하는 비율이며, 경계의 동점자는 비례하여 나누었습니다.",
    )
    if blocks:
        yield Section(
            lang.pick("Who is in each quartile band", "사분위 구간별 구성"),
            [*blocks, Paragraph(meaning, "note")],
        )


def _bands_chart(
    part: AmountBreakdown, groups: Sequence[AmountGroup], names: Sequence[str], words: AmountWords
) -> Chart:
    parts: list[Record] = []
    for band in reversed(range(BANDS)):
        shares = [0 if group.hidden else group.share_of_bands[band] for group in groups]
        parts += [
            {"band": names[band], "series": series, "share": share, "start": end - share, "end": end}
            for series, (share, end) in enumerate(zip(shares, accumulate(shares), strict=True))
        ]
    caption = words.lang.pick(
        f"Each band of {words.name}, by {part.name}.", f"{words.name} 구간별 {part.name} 구성."
    )
    labels = {"x": words.lang.pick("Share of the band", "구간 내 비율")}
    return Chart(
        "tools.audit.plots:bands",
        {"parts": parts},
        caption,
        labels,
        [group.name * (not group.hidden) for group in groups],
    )


def _within(results: Sequence[AmountStrata], words: AmountWords) -> Iterator[Section]:
    if not results:
        return
    lang, within = words.lang, crossing_name(results[0].within)
    pooled = sorted(
        (one for result in results for one in result.pooled), key=lambda one: (not one.clear, -one.group.n)
    )
    blocks: list[Block] = [_pooled(one, within, words) for one in pooled[:_MOST_POOLED]]
    rows = [row for result in results for row in _strata_rows(result, words)]
    first = sorted(rows, key=lambda row: row[0])[:_MOST_STRATA]
    blocks += [_strata_table([row for row in rows if row in first], within, words)] * bool(rows)
    blocks += _not_compared(results[0], words)
    rest = people(len(rows) - len(first))
    note = sentences(
        lang.pick(f"Not listed: {rest} milder comparisons.", f"차이가 덜한 비교 {rest}건은 생략했습니다.")
        * (len(rows) > len(first)),
        lang.pick(
            f"Each {within} is compared on its own, so among many a few can look clear by chance.",
            f"{within}마다 따로 비교하므로, 수가 많으면 일부는 우연히 뚜렷해 보일 수 있습니다.",
        ),
        lang.pick(
            f"Unknown {within}: {people(results[0].unknown)}.",
            f"{within} 미상: {people(results[0].unknown)}명.",
        )
        * bool(results[0].unknown),
        sorting_caution(within, lang),
    )
    yield Section(lang.pick(f"Within each {within}", f"{within}별 비교"), [*blocks, Paragraph(note, "note")])
    if len(rows) > len(first) or len(pooled) > _MOST_POOLED:
        details: list[Block] = [
            *(_pooled(one, within, words) for one in pooled[_MOST_POOLED:]),
            _strata_table(rows, within, words),
        ]
        yield Section(lang.pick(f"The numbers, within {within}", f"{within}별 수치"), details, is_detail=True)


def _not_compared(result: AmountStrata, words: AmountWords) -> Iterator[Paragraph]:
    lang, least = words.lang, people(words.hide_under)
    without = {group_name(name): part for name, part in result.strata.items() if not part.findings}
    hidden = lang.listing([name for name, part in without.items() if len(part.compared) > 1])
    alone = lang.listing([name for name, part in without.items() if len(part.compared) < 2])
    few = 0 < result.unknown < words.hide_under * len(words.breakdowns[0].groups)
    flags = mention("where", [f"{column}!=" for column in result.within])
    text = sentences(
        alone and lang.pick(f"Only one group is in {alone}.", f"집단이 하나뿐인 곳: {alone}."),
        hidden
        and lang.pick(
            f"Amounts are hidden in {hidden}. Either a group there has under {least} people, or showing "
            "them would let the amounts of so few be worked out from the totals.",
            f"값을 숨긴 곳: {hidden}. {least}명 미만인 집단이 있거나, 이 값을 보이면 합계에서 소수 인원의 "
            "값을 역산할 수 있기 때문입니다.",
        ),
        lang.pick(
            f"Leaving out the few blanks, with {flags}, may show more.",
            f"{flags} 옵션으로 빈칸을 제외하면 더 볼 수 있습니다.",
        )
        * (few and bool(hidden)),
    )
    if text:
        yield Paragraph(text, lead=lang.pick("Not compared.", "비교하지 못한 곳."))


def _pooled(one: Pooled, within: str, words: AmountWords) -> Paragraph:
    lang, group, reference = words.lang, one.group.spoken, one.reference.spoken
    if not one.strata:
        text = lang.pick(
            f"No {within} holds enough of both {group} and {reference} to compare them within it.",
            f"{group} 집단과 {reference} 집단이 함께 충분히 있는 {within} 값이 없어 비교할 수 없습니다.",
        )
        return Paragraph(text, lead=terms.verdict_lead("undefined", lang))
    shared, total = people(one.people), people(one.group.n + one.reference.n)
    text = sentences(
        lang.pick("", f"{within} 값이 같은 사람끼리 {reference} 집단과 평균을 비교하면,"),
        words.size(one, f"In the same {within}, and against {reference}, the mean for {group} is"),
        lang.pick(
            f"This rests on {shared} of their {total}: the rest share no {within} with the other group, or "
            "are hidden.",
            f"두 집단 {total}명 중 {shared}명을 비교했습니다. 나머지는 상대 집단과 같은 {within} 값이 "
            "없거나 값을 숨긴 경우입니다.",
        )
        * (shared != total),
    )
    return Paragraph(
        text, "alert" if one.clear else "plain", lang.pick("Like for like.", "같은 조건끼리 비교.")
    )


def _strata_rows(result: AmountStrata, words: AmountWords) -> Iterator[tuple[tuple[bool, float], list[str]]]:
    """Give each comparison's urgency, and its cells."""
    for name, part in result.strata.items():
        medians = {one.group: one for one in part.findings if one.measure == "median"}
        for one in (one for one in part.findings if one.measure == "mean"):
            pair = words.lang.pick("{} against {}", "{}({} 대비)").format(one.group.name, one.reference.name)
            sizes = words.lang.pick("{} and {}", "{}, {}").format(
                people(one.group.n), people(one.reference.n)
            )
            cells = [group_name(name), pair, finding_cell(one.verdict, one.difference, words.lang), sizes]
            yield (
                (not one.clear, -one.group.n),
                [*cells, words.gap_cell(one), words.gap_cell(medians[one.group])],
            )


def _strata_table(rows: Sequence[tuple[object, list[str]]], within: str, words: AmountWords) -> Table:
    groups, finding, *gaps = words.lang.pick(
        ["Groups", "Mean is", "Mean", "Median"], ["집단", "평균의 판단", "평균 차이", "중앙값 차이"]
    )
    pairs = {cells[1] for _, cells in rows}
    if len(pairs) != 1:
        return Table(
            [within, groups, finding, words.unit_heading, *gaps], [cells for _, cells in rows], text_columns=3
        )
    lines = [[name, *rest] for _, (name, _, *rest) in rows]
    return Table([within, finding, words.unit_heading, *gaps], lines, pairs.pop(), text_columns=2)


def _numbers(part: AmountBreakdown, words: AmountWords) -> Section:
    lang, measures = words.lang, list(words.overall.estimates)
    names = [terms.name(measure, lang) for measure in measures]

    def row(name: str, group: AmountGroup) -> list[str]:
        quartiles = (words.write(group.quantiles[end]) for end in ("lower_quartile", "upper_quartile"))
        return [
            name,
            people(group.n),
            *(words.figure(group, one, interval=True) for one in measures),
            *quartiles,
        ]

    rows = [
        *(row(group_cell(group), group) for group in part.groups),
        row(lang.pick("Everyone", "전체"), words.overall),
    ]
    quartiles = lang.pick(["Lower quartile", "Upper quartile"], ["제1사분위수", "제3사분위수"])
    note = sentences(small_note(part.groups, lang), unknown_note(part, lang))
    blocks: list[Block] = [Table([part.name, words.unit_heading, *names, *quartiles], rows, note=note)]
    if part.reference and part.findings:
        blocks.append(_differences(part, names, words))
    return Section(
        lang.pick(f"The numbers, by {part.name}", f"{part.name} 기준 수치"), blocks, is_detail=True
    )


def _differences(part: AmountBreakdown, names: Sequence[str], words: AmountWords) -> Table:
    lang, reference = words.lang, part.reference.name if part.reference else ""
    rows: dict[AmountGroup, list[str]] = {}
    for one in part.findings:
        share = f"\n{words.in_percent(one.relative)}" * one.relative.defined
        rows.setdefault(one.group, [one.group.name]).append(words.in_units(one.difference, "\n") + share)
    is_rating = part.levels is not None
    for group, cells in rows.items():
        size, above = part.effect_sizes(group)
        cells += [
            signed(size, 2),
            *[f"{percent(above.value)}\n({points(above.low)}, {points(above.high)})"] * is_rating,
        ]
    more = lang.pick(["Standardised", "Higher"], ["표준화 차이", "더 높을 확률"])[: 1 + is_rating]
    note = sentences(
        lang.pick(
            "Standardised: the difference of the means, in pooled standard deviations (Cohen's d).",
            "표준화 차이: 평균의 차이를 합동 표준편차로 나눈 값(Cohen의 d).",
        ),
        lang.pick(
            f"Higher: the chance that one of the group is above one of {reference}, with a tie as half.",
            f"더 높을 확률: 해당 집단의 한 사람이 {reference} 집단의 한 사람보다 높을 확률이며, 동점은 "
            "절반으로 셉니다.",
        )
        * is_rating,
    )
    caption = lang.pick(f"Differences from {reference}", f"{reference} 집단과의 차이")
    return Table([part.name, *names, *more], list(rows.values()), caption, note)


def _limits(words: AmountWords) -> Section:
    items = words.lang.pick(
        [
            "Why groups differ. They may differ in other ways too, such as their jobs or their hours.",
            "What happens to people who are not in the data, or to groups that it does not record.",
            "That every finding will recur. Intervals say how far a figure could move by chance among "
            "other such people; for these rows, the figures are exact.",
            "Whether the amounts are just or lawful. Finding no clear difference does not show that there "
            "is none.",
            "That nobody can be recognised. Small groups are hidden, but a median can be one person's "
            "amount, and two reports on overlapping rows can be subtracted.",
        ],
        [
            "집단 사이에 차이가 나는 이유. 직무나 근로 시간처럼 다른 조건이 집단마다 다를 수 있습니다.",
            "데이터에 없는 사람이나 기록되지 않은 집단에게 일어나는 일.",
            "모든 결과가 다시 나타날지. 신뢰구간은 비슷한 다른 사람들이었다면 수치가 우연히 얼마나 "
            "달라질지를 뜻하며, 이 데이터 자체의 수치는 정확합니다.",
            "그 값이 정당하거나 적법한지. 뚜렷한 차이를 찾지 못했다고 해서 차이가 없다는 뜻은 아닙니다.",
            "아무도 식별되지 않는지. 작은 집단은 숨기지만 중앙값은 한 사람의 값일 수 있고, 대상이 겹치는 두 "
            "보고서를 맞대어 보면 숨긴 값을 역산할 수도 있습니다.",
        ],
    )
    return cannot_tell(Bullets(items), words.lang)
