"""What the methods are called, and how a change is written."""

from evenhand.core.intervals import Estimate
from evenhand.core.mitigation.changes import Setback
from evenhand.core.names import group_name
from evenhand.core.rates import GAPS
from evenhand.text import terms
from evenhand.text.language import Language
from evenhand.text.numbers import UNDEFINED, signed

_METHODS = {
    "baseline": ("Baseline", "기본 모델"),
    "reweighing": ("Reweighing", "재가중"),
    "penalty": ("Penalty", "벌점"),
    "thresholds": ("Thresholds", "집단별 기준값"),
}


def method_name(method: str, lang: Language) -> str:
    return lang.pick(*_METHODS[method])


def change_cell(change: Estimate) -> str:
    """Write a change and its interval in percentage points, without the unit."""
    if not change.defined:
        return UNDEFINED
    value, low, high = _in_points(change)
    return f"{value} [{low}, {high}]"


def change_words(change: Estimate, lang: Language) -> str:
    """Give the clause that follows a value in a sentence, or nothing if the change is undefined."""
    if not change.defined:
        return ""
    value, low, high = _in_points(change)
    return lang.pick(
        f", a change of {value} points (interval {low} to {high})",
        f"(변화 {value}%p, 신뢰구간 {low} ~ {high})",
    )


def setback_words(setback: Setback, lang: Language) -> str:
    """Name what got worse, and by how much, for a list inside a sentence."""
    if setback.name in GAPS:
        what = lang.pick("the ", "") + terms.gap_name(setback.name, lang).lower()
    elif setback.group is None:
        what = lang.pick("overall accuracy", "전체 정확도")
    else:
        rate, group = terms.name(setback.name, lang).lower(), group_name(setback.group)
        what = lang.pick(f"the {rate} for {group}", f"{group} 집단의 {rate}")
    change = 100 * setback.change.value
    amount = signed(change, 1 if abs(change) >= 0.05 else 3)
    return what + lang.pick(f" ({amount})", f"({amount}%p)")


def _in_points(change: Estimate) -> list[str]:
    return [signed(100 * number, 1) for number in (change.value, change.low, change.high)]
