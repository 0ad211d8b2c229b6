"""The rows and words of the comparison's charts."""

from evenhand.core.mitigation.fixes import Fixes
from evenhand.core.rates import GAPS
from evenhand.text import terms
from evenhand.text.document import Chart
from evenhand.text.language import Language
from evenhand.text.mitigation.terms import change_cell, method_name


def tradeoff_chart(fixes: Fixes, lang: Language) -> Chart:
    rows = []
    for series, method in enumerate(fixes.methods.values()):
        gap, accuracy = method.breakdown.gaps[fixes.constraint], method.audit.overall.rates["accuracy"]
        rows.append(
            {
                "series": series,
                **{"gap": gap.value, "gap_low": gap.low, "gap_high": gap.high},
                **{"accuracy": accuracy.value, "accuracy_low": accuracy.low, "accuracy_high": accuracy.high},
            }
        )
    caption = lang.pick(
        "Accuracy against the gap on the evaluation rows. The lines are each method's own intervals.",
        "평가 집합에서 잰 격차와 정확도입니다. 선은 각 방법의 신뢰구간입니다.",
    )
    unit = lang.pick(", in percentage points", "(%p)")
    labels = {"x": terms.gap_name(fixes.constraint, lang) + unit, "y": terms.name("accuracy", lang)}
    return Chart(
        "fixes", {"rows": rows}, caption, labels, [method_name(name, lang) for name in fixes.methods]
    )


def change_chart(fixes: Fixes, metric: str, lang: Language) -> Chart:
    """Show each fix's change in one gap, or in one rate of everyone."""
    rows = []
    for series, method in enumerate(fixes.methods.values()):
        if method.change is not None:
            change = (method.change.gaps if metric in GAPS else method.change.overall)[metric]
            ends = {"value": 100 * change.value, "low": 100 * change.low, "high": 100 * change.high}
            name = method_name(method.name, lang)
            rows.append({"name": name, **ends, "text": change_cell(change), "series": series})
    what = terms.gap_name(metric, lang) if metric in GAPS else terms.name(metric, lang)
    caption = lang.pick(
        f"{what}: each fix's change from the baseline. A line that crosses zero may be no change at all.",
        f"기본 모델 대비 {what} 변화입니다. 선이 0에 걸치면 실제로는 변화가 없을 수도 있습니다.",
    )
    labels = {"x": lang.pick("Change, in percentage points", "변화(%p)"), "format": "~f"}
    return Chart("intervals", {"rows": rows, "rules": [{"value": 0}]}, caption, labels)
