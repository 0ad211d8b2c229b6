"""Chapter 2's first experiment: moving the threshold."""

from functools import lru_cache

import numpy as np

from evenhand.lab.facts import MetricsFacts
from evenhand.lab.lesson.blocks import (
    Experiment,
    Figure,
    Formula,
    Matrices,
    Matrix,
    Tile,
    Tiles,
)
from evenhand.lab.lesson.controls import Preset, Presets, Slider
from evenhand.lab.lesson.voice import Voice, counted, headline, in_full
from evenhand.lab.metrics.fractions import fractions
from evenhand.report.document import Chart, Record
from evenhand.report.numbers import decimal, people, percent
from evenhand.stats.counts import Counts
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.measure import Audit

_MOST_DOTS = 1_200
_CORNERS = {"fn": (0, 1), "tp": (1, 1), "tn": (0, 0.48), "fp": (1, 0.48)}


def threshold_experiment(facts: MetricsFacts, v: Voice) -> Experiment:
    presets = [
        Preset(v.pick("The usual 0.5", "흔히 쓰는 0.5"), {"threshold": None}),
        Preset(v.pick("Select everyone", "모두 선정"), {"threshold": "0"}),
        Preset(v.pick("Make PPV undefined", "PPV 미정의 만들기"), {"threshold": "1"}),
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
            fractions(audit, v),
            _odds(audit, v),
        ],
    )


def _finding(audit: Audit, v: Voice) -> str:
    results, threshold = v.results(audit), in_full(v.settings.threshold)
    present = [group for group, result in enumerate(results) if result.n]
    if not present:
        return v.nothing_to_compare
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
        text += v.pick(
            " Every other group with evaluation rows lies between them.",
            " 평가 집합에 있는 나머지 집단은 모두 그 사이에 있습니다.",
        )
    if unselected := v.lang.listing([v.group(group) for group in present if not results[group].selected], 3):
        return text + v.pick(
            f" PPV is undefined for {unselected}, where nobody is selected.",
            f" {unselected} 집단은 선정된 사람이 없어 PPV가 정의되지 않습니다.",
        )
    missed, wrong = (people(audit.overall.cells[cell]) for cell in ("fn", "fp"))
    return text + v.pick(
        f" In all, it misses {missed} of the rows with Y = 1, and selects {wrong} of those with Y = 0.",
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
        title = f"{v.group(group)} · " + v.pick(f"n = {people(result.n)}", f"{people(result.n)}명")
        return Chart(
            "lab.plots:people",
            {"dots": dots, "cut": [{"x": v.settings.threshold}], "cells": cells},
            title,
            {"x": score},
        )

    score, results = v.pick("Score", "점수"), v.results(facts.audit)
    caption = v.pick(
        "Each dot is one person in the evaluation rows. Those at or to the right of the solid line are "
        "selected, so the line cuts each panel into the four cells of the confusion matrix. The dashed line "
        "is 0.5.",
        "점 하나가 평가 집합의 한 사람입니다. 굵은 세로선에 걸치거나 그 오른쪽에 있으면 선정되므로, 선이 "
        "그림을 혼동행렬의 네 칸으로 나눕니다. 점선은 0.5입니다.",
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
        Tile(v.metric(name), decimal(gaps[name].value), v.judged(name, gaps[name]))
        for name in ("demographic_parity", "equalized_odds")
    ]
    return Tiles(
        [
            *tiles,
            Tile(
                v.metric("accuracy"),
                percent(accuracy.value),
                counted(accuracy),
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


def _odds(audit: Audit, v: Voice) -> Formula:
    names = ("equalized_odds", "equal_opportunity", "predictive_equality")
    odds, tpr, fpr = (f"{decimal(headline(audit, name))}\n{v.metric(name)}" for name in names)
    return Formula(
        v.pick("Equalized odds takes the larger of two gaps", "EO 격차는 두 격차 중 큰 쪽"),
        [odds, "=", "max(", tpr, ",", fpr, ")"],
    )
