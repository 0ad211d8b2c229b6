"""Chapter 2's two experiments: moving the threshold, and checking the probabilities."""

from functools import lru_cache

import numpy as np

from evenhand.core.audit import Audit
from evenhand.core.counts import Counts
from evenhand.core.groups import GroupResult
from evenhand.core.intervals import plain
from evenhand.text import terms
from evenhand.text.audit.tables import rate_cell, unknown_note
from evenhand.text.document import Chart, Record, Table
from evenhand.text.lessons.blocks import (
    Card,
    Experiment,
    Figure,
    Formula,
    Fraction,
    Fractions,
    MarkedTable,
    Matrices,
    Matrix,
    Tile,
    Tiles,
)
from evenhand.text.lessons.controls import Preset, Presets, Slider
from evenhand.text.lessons.facts import MetricsFacts
from evenhand.text.lessons.shared import GROUP_METRICS
from evenhand.text.lessons.voice import Voice, headline
from evenhand.text.numbers import decimal, people, percent, points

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
_MOST_DOTS = 1_200
_CORNERS = {"fn": (0, 1), "tp": (1, 1), "tn": (0, 0.48), "fp": (1, 0.48)}


def threshold_experiment(facts: MetricsFacts, v: Voice) -> Experiment:
    presets = [
        Preset(v.pick("The usual 0.5", "흔히 쓰는 0.5"), {"threshold": None}),
        Preset(v.pick("Select everyone", "모두 선정"), {"threshold": "0"}),
        Preset(v.pick("Make PPV undefined", "PPV를 미정의로"), {"threshold": "1"}),
    ]
    audit = facts.audit
    return Experiment(
        v.pick("Move the threshold", "기준값 움직여 보기"),
        v.pick(
            "Can you find a threshold that closes both the DP gap and the EO gap? When you do, look at who "
            "is selected. Would anyone want that model?",
            "DP 격차와 EO 격차를 한꺼번에 없애는 기준값을 찾을 수 있을까요? 찾았다면 누가 선정되었는지 "
            "보세요. 그런 모델을 쓰고 싶은 사람이 있을까요?",
        ),
        [Slider.of("threshold", v.pick("Threshold", "기준값"), v.settings), Presets(presets)],
        _finding(audit, v),
        [
            _people(facts, v),
            _tiles(audit, v),
            _matrices(audit, v),
            _fractions(audit, v),
            _odds(audit, v),
            _table(audit, v),
        ],
    )


def _finding(audit: Audit, v: Voice) -> str:
    results, threshold = v.results(audit), decimal(v.settings.threshold, 2)
    present = [group for group, result in enumerate(results) if result.n]
    by_rate = sorted(present, key=lambda group: results[group].rates["selection_rate"].value)
    ends = [
        (v.group(group), percent(results[group].rates["selection_rate"].value))
        for group in sorted({*by_rate[:1], *by_rate[-1:]})
    ]
    shares = v.lang.listing(
        [v.pick(f"{rate} of the {name} rows", f"{name} 집단의 {rate}") for name, rate in ends]
    )
    text = v.pick(
        f"At a threshold of {threshold}, the model selects {shares}.",
        f"기준값이 {threshold}일 때 모델은 {shares}를 선정합니다.",
    )
    if len(present) > 2:
        text += v.pick(" Every other group lies between them.", " 나머지 집단은 모두 그 사이에 있습니다.")
    if unselected := v.lang.listing([v.group(group) for group in present if not results[group].selected], 3):
        return text + v.pick(
            f" PPV is undefined for {unselected}, where nobody is selected.",
            f" {unselected} 집단은 선정된 사람이 없어 PPV가 정의되지 않습니다.",
        )
    missed, wrong = (people(audit.overall.cells[cell]) for cell in ("fn", "fp"))
    return text + v.pick(
        f" In all, it misses {missed} with Y = 1 and selects {wrong} with Y = 0.",
        f" Y = 1인데 놓친 사람은 모두 {missed}명, Y = 0인데 선정한 사람은 {wrong}명입니다.",
    )


@lru_cache(maxsize=16)
def _dots(rows: Counts, group: int, name: str, series: int) -> tuple[Record, ...]:
    """Place one group's people in two lanes. The threshold does not move them, so they are kept."""
    shown = rows.take(np.flatnonzero(rows.group[:_MOST_DOTS] == group))
    assert shown.label is not None
    assert shown.score is not None
    heights = 0.03 + 0.5 * shown.label + 0.37 * np.random.RandomState(0).rand(len(shown))
    dots = zip(shown.score.round(4).tolist(), heights.round(3).tolist(), shown.label.tolist(), strict=True)
    return tuple(
        {"name": name, "series": series, "x": x, "y": y, "label": int(label)} for x, y, label in dots
    )


def _people(facts: MetricsFacts, v: Voice) -> Figure:
    def panel(group: int, result: GroupResult) -> Chart:
        cells = [
            {"x": x, "y": y, "text": f"{cell.upper()} {people(result.cells[cell])}"}
            for cell, (x, y) in _CORNERS.items()
        ]
        dots = _dots(facts.rows, group, v.group(group), v.series(group))
        title = f"{v.group(group)} · " + v.pick(f"{people(result.n)} people", f"{people(result.n)}명")
        return Chart(
            "people",
            {"dots": dots, "cut": [{"x": v.settings.threshold}], "cells": cells},
            title,
            {"x": score},
        )

    score, results = v.pick("Score", "점수"), v.results(facts.audit)
    caption = v.pick(
        "Each dot is one person in the evaluation rows. Those at or to the right of the line are selected, "
        "so the line cuts each panel into the four cells of the confusion matrix.",
        "점 하나가 평가 집합의 한 사람입니다. 세로선 위나 오른쪽에 있으면 선정되므로, 선이 그림을 "
        "혼동행렬의 네 칸으로 나눕니다.",
    )
    if len(facts.rows) > _MOST_DOTS:
        caption += v.pick(
            f" Only the first {_MOST_DOTS:,} are drawn; all are counted.",
            f" 점은 처음 {_MOST_DOTS:,}명만 그렸고, 수치는 모두 센 것입니다.",
        )
    return Figure(
        "scores",
        v.pick("Who falls on which side", "누가 어느 쪽에 놓이는가"),
        caption + v.charted_note,
        [],
        [panel(group, results[group]) for group in v.charted],
        "dots",
        {"name": v.pick("Group", "집단"), "label": "Y", "x": score},
    )


def _tiles(audit: Audit, v: Voice) -> Tiles:
    gaps, accuracy = audit.breakdowns[0].gaps, audit.overall.rates["accuracy"]
    tiles = [
        Tile(v.metric(name), decimal(gaps[name].value), v.judged(gaps[name]))
        for name in ("demographic_parity", "equalized_odds")
    ]
    return Tiles(
        [
            *tiles,
            Tile(
                v.metric("accuracy"),
                percent(accuracy.value),
                f"{people(accuracy.numerator)}/{people(accuracy.denominator)}",
            ),
        ]
    )


def _matrices(audit: Audit, v: Voice) -> Matrices:
    def matrix(group: int, result: GroupResult) -> Matrix:
        cells = [
            [(cell.upper(), people(result.cells[cell])) for cell in row]
            for row in (("fn", "tp"), ("tn", "fp"))
        ]
        return Matrix(v.group(group), v.series(group), cells)

    results = v.results(audit)
    return Matrices(
        v.pick("Each group’s confusion matrix", "집단별 혼동행렬"),
        v.pick(["Ŷ = 0\nnot selected", "Ŷ = 1\nselected"], ["Ŷ = 0\n미선정", "Ŷ = 1\n선정"]),
        ["Y = 1", "Y = 0"],
        [matrix(group, results[group]) for group in v.charted],
    )


def _fractions(audit: Audit, v: Voice) -> Fractions:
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
        verdict = f"{v.metric(_GAP_OF[name])} {decimal(gap.value)}: {v.judged(gap)}"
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
            "막대 하나가 집단 전체입니다. 색칠한 부분이 분모, 그중 진한 부분이 분자입니다. 아래의 가는 "
            "선은 0부터 100%까지의 눈금 위에 비율과 구간을 나타냅니다.",
        ),
        [card(name) for name in GROUP_METRICS],
    )


def _odds(audit: Audit, v: Voice) -> Formula:
    names = ("equalized_odds", "equal_opportunity", "predictive_equality")
    odds, tpr, fpr = (f"{decimal(headline(audit, name))}\n{v.metric(name)}" for name in names)
    return Formula(
        v.pick("Equalized odds takes the larger of two gaps", "EO 격차는 두 격차 중 큰 쪽"),
        [odds, "=", "max(", tpr, ",", fpr, ")"],
    )


def _table(audit: Audit, v: Voice) -> MarkedTable:
    results = v.results(audit)
    rows = [
        [v.group(group), *(rate_cell(result.rates[rate]) for rate in GROUP_METRICS)]
        for group, result in enumerate(results)
    ]
    table = Table(
        [v.pick("Group", "집단"), *map(v.metric, GROUP_METRICS)],
        rows,
        v.pick("The rates in one table", "비율을 한 표로"),
        f"{v.pick('Evaluation rows.', '평가 집합 기준.')} {v.dash_note} {unknown_note(audit.breakdowns[0], v.lang)}".strip(),
    )
    return MarkedTable(table, [v.series(group) for group in range(len(results))])


def calibration_experiment(facts: MetricsFacts, v: Voice) -> Experiment:
    results = v.results(facts.audit)
    errors = v.lang.listing(
        [
            v.pick(
                f"{decimal(results[group].ece)} for {v.group(group)}",
                f"{v.group(group)} {decimal(results[group].ece)}",
            )
            for group in v.charted
        ]
    )
    labels = {
        "x": v.pick("Mean score in the bin", "구간의 평균 점수"),
        "y": v.pick("Share with Y = 1", "Y = 1인 비율"),
    }
    panels = [
        Chart(
            "calibration",
            {"bins": _bins(results[group], group, v)},
            f"{v.group(group)} · ECE {decimal(results[group].ece)}",
            labels,
        )
        for group in v.charted
    ]
    low, high = v.pick(("Interval from", "Interval to"), ("구간 하한", "구간 상한"))
    figure = Figure(
        "calibration",
        v.pick("Reliability diagrams", "신뢰도 그림"),
        v.pick(
            "Evaluation rows, in ten equal bins of the score. On the dashed diagonal, a score means what "
            "it says. A long vertical line is a wide interval: few people have such a score.",
            "평가 집합을 점수에 따라 같은 폭의 10개 구간으로 나눴습니다. 점선 대각선 위에 있으면 점수가 말 "
            "그대로의 확률입니다. 세로선이 길면 그 점수대에 사람이 적어 신뢰구간이 넓다는 뜻입니다.",
        )
        + v.charted_note,
        [],
        panels,
        "bins",
        {
            "name": v.pick("Group", "집단"),
            "n": v.pick("People", "인원"),
            "score": labels["x"],
            "rate": labels["y"],
            "low": low,
            "high": high,
        },
    )
    return Experiment(
        v.pick("Does 0.7 mean 70%?", "0.7은 정말 70%인가?"),
        v.pick(
            "Of the people who score about 0.7, about 70% should have Y = 1, in every group. Find the bins "
            "where that fails, and check how many people they hold. The threshold has no effect here. Why "
            "not?",
            "점수가 0.7쯤인 사람들은 어느 집단에서든 약 70%가 Y = 1이어야 합니다. 그렇지 않은 구간을 찾고, "
            "그 구간에 몇 명이 있는지 확인해 보세요. 기준값을 움직여도 이 그림은 바뀌지 않습니다. 왜 "
            "그럴까요?",
        ),
        [],
        v.pick(
            "The expected calibration error (ECE) is the distance between the scores and what really "
            f"happened, averaged over people in ten bins. It is {errors}.",
            "기대 보정 오차(Expected Calibration Error, ECE)는 10개 구간에서 점수와 실제 비율이 떨어진 "
            f"거리를 인원에 따라 평균한 값입니다. 지금은 {errors}입니다.",
        ),
        [figure],
    )


def _bins(result: GroupResult, group: int, v: Voice) -> list[Record]:
    if (bins := result.calibration) is None:
        return []
    columns = np.column_stack([bins.people, bins.mean_score, bins.positive_rate, *bins.limits()]).round(5)
    return [
        {
            "name": v.group(group),
            "series": v.series(group),
            **dict(zip(("n", "score", "rate", "low", "high"), map(plain, row), strict=True)),
        }
        for row in columns[bins.people > 0].tolist()
    ]
