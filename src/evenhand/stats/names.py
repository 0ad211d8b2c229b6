"""When two spellings are one value, and the order that groups appear in."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

Group = tuple[str | None, ...]
"""One value for each `by` column. None is unknown."""

YES_OR_NO = dict.fromkeys(["1", "true", "t", "yes", "y", "예"], True)
YES_OR_NO |= dict.fromkeys(["0", "false", "f", "no", "n", "아니오", "아니요"], False)
"""The folded values whose meaning needs no option."""

_BARE = YES_OR_NO.keys() - {"f"}  # which is more often female than false

_NO_ANSWER = re.compile(
    r"(i )?(declined?|refused|(prefer|choose|chose) not to|(do not|don['’]t) (wish|want) to)\b.*"
    r"|(did|does|will) not (self.?)?(disclose|identify|answer|respond|say|specify|state|report)"
    r"|(not |un)(known|specified|disclosed|stated|reported|provided|answered|identified|declared)"
    r"|no (answer|response)|opt(ed)?.out"
    r"|not (available|applicable)|missing|#?n/a|null|nan|\?|-|미상|무응답|미응답|모름|응답 ?거부"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_FLOATS = (float, np.floating)
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_LEADING_NUMBER = re.compile(r"(<|>=|[(\[])?(-?\d+(?:\.\d+)?)")


def spell(value: object) -> str:
    """Give a value as the text that a CSV file would hold, so that 1, 1.0 and "1" are one group."""
    if isinstance(value, _FLOATS) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def fold(value: object) -> str:
    """Give the key under which case, spacing, a closing period and Unicode form make no difference."""
    text = value if isinstance(value, str) else spell(value)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    text = " ".join(text.split()).casefold()
    text = text.removesuffix(".").rstrip() or text
    # pandas writes whole numbers as 1.0 once one of them is missing.
    return whole[1] if text.endswith("0") and (whole := _WHOLE_NUMBER.fullmatch(text)) else text


def is_no_answer(value: str) -> bool:
    """Tell whether a group's name looks like a question left unanswered, such as "Prefer not to say"."""
    return bool(_NO_ANSWER.fullmatch(fold(value)))


def fold_group(group: Group) -> Group:
    return tuple(None if value is None else fold(value) for value in group)


def group_name(group: Group) -> str:
    return " / ".join("?" if value is None else value for value in group)


def spoken_name(by: Iterable[str], group: Group) -> str:
    """Name a group in a sentence, where a value such as “yes” or “2” says nothing without its column."""
    return group_name(
        tuple(
            f"{column}={value}" if value and (fold(value).isdigit() or fold(value) in _BARE) else value
            for column, value in zip(by, group, strict=True)
        )
    )


def crossing_name(columns: Iterable[str]) -> str:
    return " × ".join(columns)


def group_order(group: Group) -> list[tuple[int, float, bool, str]]:
    """Sort numbers and bins ("<25", "25-<40", "(9, 20]") by size, then words, then the unknown."""
    return [_value_order(value) for value in group]


def _value_order(value: str | None) -> tuple[int, float, bool, str]:
    if value is None:
        return 2, 0.0, False, ""
    if number := _LEADING_NUMBER.match(value):
        return 0, float(number[2]), number[1] != "<", value
    return 1, 0.0, False, value.casefold()
