"""How thresholds, bounds and a rule's figures are written."""

from math import isfinite

from evenhand.core.thresholds.goal import Bound
from evenhand.core.thresholds.rule import Step
from evenhand.text import terms
from evenhand.text.language import Language
from evenhand.text.numbers import decimal, people, percent


def threshold_text(threshold: float, lang: Language) -> str:
    """Write every digit: a rounded threshold is another rule."""
    if isfinite(threshold):
        return repr(threshold).removesuffix(".0")
    return lang.pick("nobody", "아무도 선정 안 함") if threshold > 0 else lang.pick("everybody", "모두 선정")


def steps_text(steps: tuple[Step, ...], lang: Language) -> str:
    if len(steps) == 1:
        return threshold_text(steps[0].threshold, lang)
    return ", ".join(f"{threshold_text(step.threshold, lang)} ({percent(step.share)})" for step in steps)


def measure_name(bound: Bound, lang: Language) -> str:
    if bound.is_ratio:
        return lang.pick("lowest impact ratio", "가장 낮은 영향 비율")
    return terms.gap_name(bound.constraint, lang).lower()


def measure_heading(bound: Bound, lang: Language) -> str:
    return terms.name("impact_ratio", lang) if bound.is_ratio else lang.pick("Gap", "격차")


def within(bound: Bound, limit: float, lang: Language) -> str:
    if bound.is_ratio:
        return lang.pick(f"at least {limit:g}", f"{limit:g} 이상")
    return lang.pick(f"at most {limit:g}", f"{limit:g} 이하")


def limit_text(bound: Bound, limit: float | None, lang: Language) -> str:
    if limit is None:
        return lang.pick("none", "없음")
    return f"{'≥' if bound.is_ratio else '≤'} {limit:g}"


def change_text(change: float) -> str:
    change = round(change, 1)
    return ("+" if change > 0 else "") + people(change)


def cost_text(cost: float) -> str:
    return decimal(cost, 4 if cost < 1 else 2)
