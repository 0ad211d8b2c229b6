"""The periods in words, a table and a chart."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evenhand.language import Language, sentences
from evenhand.report.document import Block, Chart, Paragraph, Record, Section, Table
from evenhand.report.numbers import UNDEFINED, people
from evenhand.stats.intervals import Estimate
from evenhand.tables.source import Asked
from evenhand.tools.audit.charts import SERIES, largest, only_largest
from evenhand.tools.audit.measure import Grouped, Member

_EVERY = {"day": "일", "week": "주", "month": "월", "quarter": "분기", "year": "연도"}
_MOST_LISTED = 24

Periods = Mapping[str, Grouped[Member]]


@dataclass(frozen=True)
class Scale:
    """The figure that a trend follows."""

    figure: str
    gap: str
    title: str
    write: Callable[[float], str]
    write_gap: Callable[[float], str]
    gap_unit: str = ""
    axis_format: str = "~%"


def trend_sections(
    wholes: Sequence[Grouped[Member]],
    periods: Mapping[str, Sequence[Grouped[Member]]],
    undated: float,
    asked: Asked,
    scale: Scale,
    lang: Language,
) -> list[Section]:
    """Give the first screen's section, then any details. The periods' intervals allow for their number."""
    each = [{name: parts[at] for name, parts in periods.items()} for at in range(len(wholes))]
    pairs = list(zip(wholes, each, strict=True))
    blocks: list[Block] = [_finding(whole, own, scale, lang) for whole, own in pairs]
    blocks += [_chart(whole, own, scale, lang) for whole, own in pairs if len(whole.by) == 1 and own]
    # The first screen has room for one table: that of the breakdown which has most to say.
    whole, own = max(
        pairs, key=lambda pair: (bool(_wider(pair[0], pair[1], scale)), len(_clear(pair[1], scale)) > 0)
    )
    widest = sorted(_clear(own, scale), key=lambda name: -own[name].gaps[scale.gap].low)
    listed = list(dict.fromkeys([*widest, *reversed(list(own))]))[:_MOST_LISTED]
    blocks.append(
        _table(whole, {name: part for name, part in own.items() if name in listed}, asked, scale, lang)
    )
    note = sentences(
        lang.pick(
            "A gap is the highest group's figure minus the "
            f"lowest's{scale.gap_unit and f', in{scale.gap_unit}'}. Intervals allow for the number of "
            "periods.",
            "격차는 가장 높은 집단과 가장 낮은 집단의 "
            f"차이입니다{scale.gap_unit and f'(단위 {scale.gap_unit})'}. 신뢰구간은 기간의 수를 감안한 "
            "것입니다.",
        ),
        lang.pick(
            f"Of {people(len(own))} periods, the widest clear gaps and the latest are listed.",
            f"{people(len(own))}개 기간 중 격차가 가장 뚜렷한 기간과 최근 기간만 실었습니다.",
        )
        * (len(listed) < len(own)),
        (blank := lang.listing([name for name, part in own.items() if not part.gaps[scale.gap].defined], 5))
        and lang.pick(
            f"No gap is given for {blank}: fewer than two groups are there, or amounts are hidden for "
            "privacy.",
            f"{blank}: 집단이 둘 미만이거나 개인 정보를 지키려고 값을 숨겨, 격차를 싣지 않았습니다.",
        ),
        lang.pick(f"In no period: {people(undated)}.", f"기간 미상: {people(undated)}명.") * bool(undated),
    )
    cut = lang.pick(f", by {asked.every}", f"({_EVERY[asked.every]}별)") if asked.every else ""
    first = Section(
        lang.pick(f"Over {asked.over}{cut}", f"{asked.over}에 따른 추이{cut}"),
        [*blocks, Paragraph(note, "note")],
    )
    if len(pairs) == 1 and len(listed) == len(own):
        return [first]
    tables = [_table(whole, own, asked, scale, lang) for whole, own in pairs]
    return [first, Section(lang.pick("Every period", "모든 기간"), tables, is_detail=True)]


def _clear(periods: Periods, scale: Scale) -> list[str]:
    return [name for name, part in periods.items() if part.gaps[scale.gap].low > 0]


def _wider(whole: Grouped[Member], periods: Periods, scale: Scale) -> list[str]:
    return [name for name, part in periods.items() if part.gaps[scale.gap].low > whole.gaps[scale.gap].high]


def _ends(part: Grouped[Member], scale: Scale) -> list[str]:
    """Name the lowest group and the highest, with their figures."""
    values = sorted(
        (one.value, group.spoken) for group in part.compared if (one := group.estimates[scale.figure]).defined
    )
    return (
        [f"{name} ({scale.write(value)})" for value, name in (values[0], values[-1])]
        if len(values) > 1
        else []
    )


def _finding(whole: Grouped[Member], periods: Periods, scale: Scale, lang: Language) -> Paragraph:
    clear, wider, count = _clear(periods, scale), _wider(whole, periods, scale), people(len(periods))
    if not clear:
        lead = lang.pick(
            f"By {whole.name}, no period shows a clear gap on its own.",
            f"{whole.name} 기준으로 격차가 뚜렷한 기간은 없습니다.",
        )
        text = lang.pick(
            "Each has fewer people than the whole, so a gap can be missed.",
            "기간마다 인원이 전체보다 적으므로 격차를 놓칠 수 있습니다.",
        )
        return Paragraph(text, lead=lead)
    name = max(wider or clear, key=lambda name: periods[name].gaps[scale.gap].value)
    (lowest, highest), gap = (
        _ends(periods[name], scale),
        scale.write_gap(periods[name].gaps[scale.gap].value) + scale.gap_unit,
    )
    names = lang.listing(clear, 5) if len(clear) < len(periods) else ""
    lead = lang.pick(
        f"By {whole.name}, the gap is clear in {people(len(clear))} of {count} "
        f"periods{names and f': {names}'}.",
        f"{whole.name} 기준으로 {count}개 기간 중 {people(len(clear))}개에서 격차가 "
        f"뚜렷합니다{names and f': {names}'}.",
    )
    text = sentences(
        lang.pick(
            f"The widest is {gap}, in {name}, between {lowest} and {highest}.",
            f"가장 큰 격차는 {name}의 {gap}이며, 가장 낮은 집단은 {lowest}, 가장 높은 집단은 "
            f"{highest}입니다.",
        ),
        lang.pick(
            f"In {lang.listing(wider, 5)} it is clearly wider than overall.",
            f"{lang.listing(wider, 5)}의 격차는 전체 기간보다 뚜렷이 큽니다.",
        )
        if wider
        else lang.pick(
            "No period's is clearly wider than overall.", "전체 기간보다 격차가 뚜렷이 큰 기간은 없습니다."
        ),
    )
    return Paragraph(text, "alert", lead)


def _table(whole: Grouped[Member], periods: Periods, asked: Asked, scale: Scale, lang: Language) -> Table:
    def row(name: str, part: Grouped[Member]) -> list[str]:
        one = part.gaps[scale.gap]
        value, low, high = map(scale.write_gap, (one.value, one.low, one.high))
        finding = (
            ("clear", "뚜렷함")
            if one.low > 0
            else ("not clear", "뚜렷하지 않음")
            if one.defined
            else ("undefined", "미정의")
        )
        size = people(sum(group.n for group in part.groups) + part.unknown)
        gap = f"{value} ({low}, {high})" if one.defined else UNDEFINED
        return [name, lang.pick(*finding), *(_ends(part, scale) or [UNDEFINED] * 2), size, gap]

    headings = lang.pick(
        ["Gap is", "Lowest", "Highest", "Rows", "Gap"], ["판단", "최저", "최고", "행 수", "격차"]
    )
    caption = lang.pick(f"{scale.title}, by {whole.name}", f"{whole.name} 기준 {scale.title}")
    return Table(
        [str(asked.over), *headings], [row(*each) for each in periods.items()], caption, text_columns=4
    )


def _chart(whole: Grouped[Member], periods: Periods, scale: Scale, lang: Language) -> Chart:
    groups = largest(whole, SERIES)
    points: list[Record] = []
    for at, part in enumerate(periods.values()):
        own = {group.group: group.estimates[scale.figure] for group in part.groups}
        points += [
            {"at": at, "series": series, **Estimate.to_dict(own.get(group.group, Estimate()))}
            for series, group in enumerate(groups)
        ]
    caption = sentences(
        lang.pick(
            f"{scale.title} in each period, by {whole.name}. Upright lines are intervals, allowing for the "
            "number of periods.",
            f"{whole.name} 기준 기간별 {scale.title}. 세로선은 기간의 수를 감안한 신뢰구간입니다.",
        ),
        only_largest(whole, SERIES, lang),
    )
    datasets: dict[str, list[Record]] = {"points": points, "periods": [{"name": name} for name in periods]}
    labels = {"y": scale.title, "format": scale.axis_format}
    return Chart("tools.audit.plots:trend", datasets, caption, labels, [group.name for group in groups])
