"""Conditions on columns, in words, and what the proxy check and the scan both say about them."""

from collections.abc import Sequence
from datetime import date

from evenhand.language import Language
from evenhand.models.levels import Condition
from evenhand.report.document import Block, Paragraph

_SEPARATED_FROM = 1_000_000  # a year or a postcode takes no thousands separator


def value_text(condition: Condition, lang: Language) -> str:
    """Give the category or the range alone, as in "25 to 39"."""
    if condition.value is not None:
        return condition.value
    low, high, below = (_number(end) for end in (condition.at_least, condition.at_most, condition.below))
    if isinstance(condition.at_least or condition.at_most, date) and low != high:
        if low and high:
            return lang.pick(f"{low} to {high}", f"{low}~{high}")
        if low:
            return lang.pick(f"{low} or later", f"{low} 이후")
        return lang.pick(f"{high} or earlier", f"{high} 이전(당일 포함)")
    if low and high:
        return low if low == high else lang.pick(f"{low} to {high}", f"{low} 이상 {high} 이하")
    if low and below:
        return lang.pick(f"{low} to under {below}", f"{low} 이상 {below} 미만")
    if low:
        return lang.pick(f"{low} or more", f"{low} 이상")
    if high:
        return lang.pick(f"{high} or less", f"{high} 이하")
    return lang.pick(f"under {below}", f"{below} 미만") if below else lang.pick("empty", "빈칸")


def condition_text(condition: Condition, lang: Language) -> str:
    """Give a clause, as in "age is 25 to 39". In Korean, a form of 이다 follows it."""
    return lang.pick("{} is {}", "{} 값이 {}").format(condition.column, value_text(condition, lang))


def conditions_text(conditions: Sequence[Condition], lang: Language) -> str:
    clauses = [condition_text(condition, lang) for condition in conditions]
    return lang.pick(lang.listing(clauses), "이고 ".join(clauses))


def short_condition(condition: Condition, lang: Language) -> str:
    """Give a condition for a table or a chart, as in "age: 25 to 39"."""
    return f"{condition.column}: {value_text(condition, lang)}"


def reading_notes(identifiers: Sequence[str], whole_rows: bool, lang: Language) -> list[Block]:
    """Say which columns were taken for IDs, and when counts were not taken for separate people."""
    notes = []
    if names := lang.listing(identifiers):
        notes.append(
            lang.pick(
                f"Taken for an ID or a row number, because no value repeats, and so not used: {names}. "
                "To use one that holds numbers, name it in --inputs.",
                f"같은 값이 한 번도 반복되지 않아 ID나 행 번호로 보고 사용하지 않은 열: {names}. "
                "숫자 열은 --inputs에 지정하면 사용합니다.",
            )
        )
    if whole_rows:
        notes.append(
            lang.pick(
                "Most rows hold a number that no other row has, so the people of a counted row were kept "
                "together as one observation. Otherwise a row could confirm itself.",
                "대부분의 행에 다른 행에는 없는 수치가 있어서, 한 행에 속한 사람들을 하나의 관측으로 "
                "묶었습니다. 나누어 놓으면 같은 행이 스스로를 검증하게 됩니다.",
            )
        )
    return [Paragraph(note, "note") for note in notes]


def _number(value: float | date | None) -> str:
    if value is None:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    separator = "," if abs(value) >= _SEPARATED_FROM else ""
    whole = value.is_integer() and abs(value) < 1e16
    return format(value, f"z{separator}.0f" if whole else separator).replace("-", "−")
