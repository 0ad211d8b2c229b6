"""Chapter 2's four rates, each drawn as a fraction of people."""

from evenhand.lab.lesson.blocks import (
    Card,
    Fraction,
    Fractions,
)
from evenhand.lab.lesson.shared import GROUP_METRICS
from evenhand.lab.lesson.voice import Voice
from evenhand.language import sentences
from evenhand.report import terms
from evenhand.report.document import Table
from evenhand.report.numbers import decimal, people, percent, points
from evenhand.tools.audit.measure import Audit
from evenhand.tools.audit.tables_text import rate_cell, unknown_note

FORMULAS = {
    "selection_rate": "(TP + FP) / n",
    "tpr": "TP / (TP + FN)",
    "fpr": "FP / (FP + TN)",
    "ppv": "TP / (TP + FP)",
}
_GAP_OF = {
    "selection_rate": "demographic_parity",
    "tpr": "equal_opportunity",
    "fpr": "predictive_equality",
    "ppv": "predictive_parity",
}


def fractions(audit: Audit, v: Voice) -> Fractions:
    def line(name: str, group: int) -> Fraction:
        rate, everyone = results[group].rates[name], results[group].n
        parts = [
            (rate.numerator, "numerator"),
            (rate.denominator - rate.numerator, "denominator"),
            (everyone - rate.denominator, "outside"),
        ]
        interval = (
            f"{points(rate.low)}–{percent(rate.high)}" if rate.defined else v.pick("undefined", "미정의")
        )
        counts = people(rate.numerator), people(rate.denominator)
        return Fraction(
            v.group(group), v.series(group), *counts, percent(rate.value), interval, rate.to_dict(), parts
        )

    def card(name: str) -> Card:
        gap = audit.breakdowns[0].gaps[_GAP_OF[name]]
        verdict = f"{v.metric(_GAP_OF[name])} {decimal(gap.value)}: {v.judged(_GAP_OF[name], gap)}"
        if gap.left_out:
            names = v.lang.listing([v.group(v.position(str(group))) for (group,) in gap.left_out], 3)
            verdict += f" ({names}: {terms.why_undefined(name, v.lang)})"
        title = terms.full_name(name, v.lang) if name != "selection_rate" else v.metric(name)
        return Card(
            title,
            terms.question(name, v.lang),
            FORMULAS[name],
            [line(name, group) for group in v.charted],
            verdict,
        )

    results = v.results(audit)
    return Fractions(
        v.pick("Four fractions of the same people", "같은 사람들로 만든 네 가지 분수"),
        v.pick(
            "A bar is a whole group. Its coloured part is the denominator, and the solid part of that is "
            "the numerator. The line below shows the rate and its interval, from 0 to 100%.",
            "막대 하나가 집단 전체입니다. 색칠한 부분이 분모, 그중 선명한 부분이 분자입니다. 아래의 가는 "
            "선은 0부터 100%까지의 눈금 위에 비율과 신뢰구간을 나타냅니다.",
        ),
        [card(name) for name in GROUP_METRICS],
        _table(audit, v),
    )


def _table(audit: Audit, v: Voice) -> Table:
    results = v.results(audit)
    rows = [
        [v.group(group), *(rate_cell(result.rates[rate]) for rate in GROUP_METRICS)]
        for group, result in enumerate(results)
    ]
    return Table(
        [v.pick("Group", "집단"), *map(v.metric, GROUP_METRICS)],
        rows,
        v.pick("The rates in one table", "비율을 한 표로"),
        sentences(
            v.pick("Evaluation rows.", "평가 집합 기준."),
            v.dash_note,
            unknown_note(audit.breakdowns[0], v.lang),
        ),
    )
