"""The comparison's tables. The methods are the columns, with those that need no group first."""

from math import isinf

from evenhand.core.intervals import Estimate, confidence_level
from evenhand.core.mitigation.changes import CHANGED_RATES
from evenhand.core.mitigation.fixes import Fixes
from evenhand.core.names import group_name
from evenhand.core.rates import GAPS
from evenhand.text import terms
from evenhand.text.document import Table
from evenhand.text.language import Language
from evenhand.text.mitigation.terms import change_cell, method_name
from evenhand.text.numbers import UNDEFINED, decimal, people, percent, points


def gaps_table(fixes: Fixes, lang: Language) -> Table:
    methods = fixes.methods.values()
    rows = [
        [
            terms.name(rate, lang),
            *(
                _cell(one.audit.overall.rates[rate], one.change.overall[rate] if one.change else None, "%")
                for one in methods
            ),
        ]
        for rate in ("accuracy", "selection_rate")
    ]
    rows += [
        [
            terms.gap_name(gap, lang),
            *(
                _cell(one.breakdown.gaps[gap], one.change.gaps[gap] if one.change else None)
                for one in methods
            ),
        ]
        for gap in GAPS
    ]
    confidence = confidence_level(fixes.methods["baseline"].audit.comparison.confidence)
    note = lang.pick(
        "A gap is the highest group's rate minus the lowest's, in percentage points. Under each fix is its "
        f"change from the baseline, in points, with a {confidence} interval. Under the baseline is its own.",
        "격차는 가장 높은 집단과 가장 낮은 집단의 비율 차이(%p)입니다. 완화 방법의 값 아래에는 "
        f"기본 모델 대비 변화(%p)와 {confidence} 신뢰구간을, 기본 모델 아래에는 그 값의 신뢰구간을 "
        "적었습니다.",
    )
    if any(one.breakdown.gaps[gap].left_out for one in methods for gap in GAPS):
        note += lang.pick(
            " A group whose rate is undefined is left out of that gap: the next table shows which.",
            " 비율이 미정의인 집단은 해당 격차에서 뺐으며, 어느 집단인지는 다음 표에 나옵니다.",
        )
    return Table(
        [lang.pick("Measure", "지표"), *_headings(fixes, lang)], rows, _on_evaluation(fixes, lang), note
    )


def rates_table(fixes: Fixes, lang: Language) -> Table:
    methods = fixes.methods.values()
    rows, undefined = [], {}
    for results in zip(*(method.breakdown.groups for method in methods), strict=True):
        group = results[0]
        for rate in CHANGED_RATES:
            cells = [
                _cell(
                    result.rates[rate],
                    method.change.groups[group.group][rate] if method.change else None,
                    "%",
                )
                for method, result in zip(methods, results, strict=True)
            ]
            who = f"{group.name}\nn = {people(group.n)}" if rate == CHANGED_RATES[0] else group.name
            rows.append([who, terms.short_name(rate, lang), *cells])
            if UNDEFINED in cells:
                undefined[rate] = (
                    f"{terms.short_name(rate, lang)} {UNDEFINED}: {terms.why_undefined(rate, lang)}."
                )
    columns = [*lang.pick(["Group", "Rate"], ["집단", "비율"]), *_headings(fixes, lang)]
    note = " ".join([terms.abbreviations(list(CHANGED_RATES), lang), *undefined.values()])
    return Table(columns, rows, _on_evaluation(fixes, lang), note, text_columns=2)


def settings_table(fixes: Fixes, lang: Language) -> Table:
    columns = lang.pick(
        ["Group", "Weight of a negative", "Weight of a positive", "Threshold"],
        ["집단", "음성 행의 가중치", "양성 행의 가중치", "기준값"],
    )
    nobody = lang.pick("selects nobody", "아무도 선정하지 않음")
    rows = [
        [group_name(group), *map(decimal, fixes.weights[group]), nobody if isinf(cut) else decimal(cut)]
        for group, cut in fixes.thresholds.items()
    ]
    empty = lang.pick(
        "no training row has that group and label.", "그 집단과 레이블에 해당하는 학습 행이 없음."
    )
    return Table(columns, rows, note=f"{UNDEFINED}: {empty}" if any(UNDEFINED in row for row in rows) else "")


def path_table(fixes: Fixes, lang: Language) -> Table:
    columns = [
        lang.pick("Penalty's strength", "벌점 강도"),
        terms.name("accuracy", lang),
        terms.gap_name(fixes.constraint, lang),
        lang.pick("Tuning's cost", "조정 목적값"),
    ]
    rows = [
        [
            f"{step.strength:g}" + (lang.pick(" (chosen)", " (선택)") if step is fixes.chosen else ""),
            percent(step.accuracy),
            points(step.gap),
            decimal(step.cost(fixes.strength), 4),
        ]
        for step in fixes.path
    ]
    size = people(fixes.sizes["calibration"])
    return Table(columns, rows, lang.pick(f"On {size} calibration rows", f"보정 집합 {size}행 기준"))


def _headings(fixes: Fixes, lang: Language) -> list[str]:
    return [method_name(name, lang) for name in fixes.methods]


def _on_evaluation(fixes: Fixes, lang: Language) -> str:
    size = people(fixes.sizes["evaluation"])
    return lang.pick(f"On {size} evaluation rows", f"평가 집합 {size}행 기준")


def _cell(value: Estimate, change: Estimate | None, unit: str = "") -> str:
    if not value.defined:
        return UNDEFINED
    detail = f"[{points(value.low)}, {points(value.high)}]" if change is None else change_cell(change)
    return f"{points(value.value)}{unit}\n{detail}"
