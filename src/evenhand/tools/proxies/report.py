"""A proxy check in words, tables and charts."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan

from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.conditions import reading_notes, value_text
from evenhand.report.document import Block, Bullets, Chart, Document, Record, Section, Table, cannot_tell
from evenhand.report.numbers import decimal, people, percent, signed
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.names import crossing_name, group_name, spoken_name
from evenhand.tables.source import Source
from evenhand.tools.proxies.findings import AssociationRule, Proxies, Strength
from evenhand.tools.proxies.findings_text import findings, limits, opening, share

_MOST_COLUMNS, _MOST_GROUPS = 8, 5  # on the first screen
_MOST_RULE_COLUMNS = 5


def proxies_document(result: Proxies, source: Source, lang: Language) -> Document:
    by = crossing_name(result.by)
    weighted = bool(source.asked.weight)
    # The first row is for all columns together.
    columns, weaker = _cut(_columns(result, lang), _MOST_COLUMNS + 1, lang)
    groups, hidden = _cut(_groups(result, lang), _MOST_GROUPS, lang)
    identifiers = [column.name for column in result.columns if column.kind == "identifier"]
    notes = reading_notes(identifiers, result.whole_rows, lang)
    sections = [
        Section(
            lang.pick("Findings", "주요 결과"),
            [*findings(result, weighted, lang), _columns_chart(result, lang)],
        ),
        Section(lang.pick("Each column on its own", "열별 예측력"), [*columns, *notes]),
        Section(lang.pick("The weaker columns", "더 약한 열"), weaker, is_detail=True),
        Section(lang.pick("Each group", "집단별 예측력"), groups),
        Section(lang.pick("The other groups", "나머지 집단"), hidden, is_detail=True),
        Section(
            lang.pick("Values that give the group away", "집단을 드러내는 값"),
            _rules(result, lang),
            is_detail=True,
        ),
        Section(
            lang.pick("Dropping the strongest columns", "강한 열부터 빼 보면"),
            _dropping(result, lang),
            is_detail=True,
        ),
        cannot_tell(Bullets(limits(result.repeated, lang)), lang),
    ]
    title = lang.pick(f"Proxies for {by}", f"{by}의 대리 정보")
    return Document(lang, title, opening(result, source, lang), [part for part in sections if part.blocks])


def _cut(table: Table | None, most: int, lang: Language) -> tuple[list[Block], list[Block]]:
    """Part a table that runs from the strongest down into its first rows and the rest."""
    if table is None or len(table.rows) <= most:
        return [table] if table else [], []
    rest = table.rows[most:]
    more = lang.pick(f"Weaker ones: {len(rest):,} more.", f"더 약한 것이 {len(rest):,}개 더 있습니다.")
    first = replace(table, rows=table.rows[:most], note=sentences(more, table.note))
    return [first], [replace(table, rows=rest, note="")]


def _named(result: Proxies, lang: Language) -> list[tuple[str, Strength]]:
    together = lang.pick("All together", "모든 열 함께"), result.together
    return [together, *((column.name, column.strength) for column in result.columns)]


def _columns(result: Proxies, lang: Language) -> Table:
    columns, rows = _strength_table(result, lang.pick("Column", "열"), _named(result, lang), lang)
    for row, column in zip(rows[1:], result.columns, strict=True):
        if column.kind == "identifier":
            row[-1] = lang.pick("not measured", "측정 안 함")
    if len(result.groups) == 2:
        columns.append(lang.pick("Pearson’s r", "피어슨 r"))
        for row, pearson in zip(rows, [None, *(column.pearson for column in result.columns)], strict=True):
            row.append("" if pearson is None else signed(pearson, 2))
        second = spoken_name(result.by, result.together.group)
        note = lang.pick(
            f"r is positive where higher values go with {second}. It is undefined (—) for text and for a "
            "constant.",
            f"값이 클수록 {second}일 가능성이 높으면 r이 양수입니다. 문자 열과 값이 하나뿐인 열에서는 "
            "미정의(—)입니다.",
        )
        if all(isnan(column.pearson) for column in result.columns):
            note = lang.pick("r needs numbers that vary.", "r은 값이 둘 이상인 숫자 열에서만 구합니다.")
    else:
        note = lang.pick(
            "Each AUC is for telling one group from everyone else: the group that the column most surely "
            "gives away. Columns with no clear link come last. Pearson’s r needs exactly two groups.",
            "각 AUC는 그 열이 가장 확실하게 드러내는 집단을 나머지 모두와 구별한 값입니다. "
            "뚜렷한 연관이 없는 열은 뒤에 놓았습니다. "
            "피어슨 r은 집단이 둘일 때만 구합니다.",
        )
    return Table(columns, rows, note=note, text_columns=len(columns) - 2 - (len(result.groups) == 2))


def _columns_chart(result: Proxies, lang: Language) -> Chart:
    caption = lang.pick("How well each column predicts the group", "각 열로 집단을 얼마나 잘 맞힐 수 있는가")
    if len(result.columns) > _MOST_COLUMNS:
        caption += lang.pick(f" (the strongest {_MOST_COLUMNS})", f"(상위 {_MOST_COLUMNS}개)")
    return _chart(_named(result, lang)[: _MOST_COLUMNS + 1], caption, lang)


def _groups(result: Proxies, lang: Language) -> Table | None:
    if len(result.groups) == 2:
        return None
    rows = []
    # By the lower limit, as the headline's group is chosen.
    for group, auc in sorted(
        result.together.groups.items(), key=lambda one: -one[1].low if one[1].defined else 0
    ):
        best = max(result.columns, key=lambda column: column.strength.groups[group].low)
        own = best.strength.groups[group]
        strongest = (
            f"{best.name} ({decimal(own.value)})"
            if own.low > 0.5
            else lang.pick("none is clear", "뚜렷한 열 없음")
        )
        rows.append([group_name(group), strongest, people(result.groups[group]), *_auc_cells(auc)])
    size = terms.unit_heading(result.repeated, lang)
    columns = lang.pick(
        ["Group", "Strongest column (AUC)", size, "AUC, all columns"],
        ["집단", "가장 강한 열(AUC)", size, "모든 열의 AUC"],
    )
    return Table([*columns, _interval_heading(result, lang)], rows, text_columns=2)


def _rules(result: Proxies, lang: Language) -> list[Block]:
    telling = [column for column in result.columns if column.giveaways][:_MOST_RULE_COLUMNS]
    rows = [_rule_row(value, lang) for column in telling for value in column.giveaways]
    size = terms.unit_heading(result.repeated, lang)
    columns = lang.pick(
        ["Column", "Value", "Points to", size, "In that group", "Of everyone"],
        ["열", "값", "가리키는 집단", size, "그 집단의 비율", "전체에서의 비율"],
    )
    return [Table(columns, rows, text_columns=3)] if rows else []


def _rule_row(value: AssociationRule, lang: Language) -> list[str]:
    words = [value.condition.column, value_text(value.condition, lang), group_name(value.group)]
    return [*words, people(value.n), share(value.share), percent(value.overall_share)]


def _dropping(result: Proxies, lang: Language) -> list[Block]:
    if not result.remaining:
        return []
    named = [(lang.pick("All columns", "모든 열"), result.together)]
    for index, (column, strength) in enumerate(zip(result.columns, result.remaining, strict=False)):
        words = lang.pick("… and without {}", "{}도 제외") if index else lang.pick("Without {}", "{} 제외")
        named.append((words.format(column.name), strength))
    columns, rows = _strength_table(result, lang.pick("Columns used", "사용한 열"), named, lang)
    caption = lang.pick("What the remaining columns predict together", "남은 열을 함께 썼을 때의 예측력")
    return [_chart(named, caption, lang), Table(columns, rows, text_columns=len(columns) - 2)]


def _strength_table(
    result: Proxies, heading: str, named: Sequence[tuple[str, Strength]], lang: Language
) -> tuple[list[str], list[list[str]]]:
    columns = [heading, "AUC", _interval_heading(result, lang)]
    rows = [[name, *_auc_cells(strength.auc)] for name, strength in named]
    if len(result.groups) > 2:
        columns.insert(1, lang.pick("Gives away most", "가장 잘 드러나는 집단"))
        for row, (_, strength) in zip(rows, named, strict=True):
            row.insert(1, group_name(strength.group) if strength.clear else "")
    return columns, rows


def _interval_heading(result: Proxies, lang: Language) -> str:
    return lang.pick("{} interval", "{} 신뢰구간").format(confidence_level(result.confidence))


def _auc_cells(auc: Estimate) -> list[str]:
    return [decimal(auc.value), f"{decimal(auc.low)}–{decimal(auc.high)}" if auc.defined else ""]


def _chart(named: Sequence[tuple[str, Strength]], caption: str, lang: Language) -> Chart:
    rows: list[Record] = [
        {
            "name": name,
            **strength.auc.to_dict(),
            "text": decimal(strength.auc.value),
            "series": 2 if index else 0,
        }
        for index, (name, strength) in enumerate(named)
    ]
    datasets: dict[str, list[Record]] = {
        "rows": rows,
        "rules": [{"value": 0.5}],
        "domain": [{"value": 0.5}, {"value": 1.0}],
    }
    axis = lang.pick("AUC (0.5 is a guess, 1 is certainty)", "AUC(0.5는 무작위 추측, 1은 완전한 구별)")
    return Chart("report.plots:intervals", datasets, caption, {"x": axis, "format": ".2~f"})
