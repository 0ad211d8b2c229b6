"""Chapter 3's first experiment: picking a pair of thresholds."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from evenhand.lab.facts import TradeoffsFacts
from evenhand.lab.grid import Sweep
from evenhand.lab.lesson.blocks import EVERYONE, Experiment, Figure, Key, MarkedTable, Tile, Tiles
from evenhand.lab.lesson.controls import Choice, Control, Preset, Presets, Slider
from evenhand.lab.lesson.shared import GROUP_METRICS, frame, group_choice, metric_rows, row_name
from evenhand.lab.lesson.voice import Voice, headline, plotted, written
from evenhand.lab.settings import SHADES
from evenhand.report.document import Chart, Record, Table
from evenhand.report.numbers import decimal, people
from evenhand.stats.metrics import RATES
from evenhand.tools.audit.tables_text import estimate_cell, rate_cell

_UNSHADED = -1


def pair_of_groups(v: Voice) -> tuple[int, int]:
    return v.position(v.settings.first), v.position(v.settings.second)


def sweep_experiment(facts: TradeoffsFacts, v: Voice) -> Experiment:
    return Experiment(
        v.pick("Pick a pair of thresholds", "기준값 조합 골라 보기"),
        v.pick(
            "Click a point, or use the two sliders. Walk along the frontier towards a DP gap of zero. How "
            "much accuracy do you give up, and what happens to the colour?",
            "점을 누르거나 두 슬라이더를 움직여 보세요. 파레토 경계를 따라 DP 격차가 0인 쪽으로 가 봅시다. "
            "정확도는 얼마나 내주게 되나요? 점의 색은 어떻게 변하나요?",
        ),
        _controls(facts.evaluation, v),
        _finding(facts, v),
        [_tiles(facts, v), _sweep_figure(facts, v), _table(facts, v)],
    )


def _controls(sweep: Sweep, v: Voice) -> list[Control]:
    def preset(en: str, ko: str, pair: int) -> Preset:
        t0, t1 = sweep.thresholds[pair].tolist()
        return Preset(v.pick(en, ko), {"t0": str(t0), "t1": str(t1)})

    first, second = pair_of_groups(v)
    above_any_accuracy = 1e6
    presets = [
        preset("0.50 for both", "둘 다 0.50", sweep.pair_at(0.5, 0.5)),
        preset("Most accurate", "정확도 최대", sweep.choose(0)),
        preset("Least DP gap", "DP 격차 최소", sweep.choose(above_any_accuracy)),
        preset("Least EO gap", "EO 격차 최소", sweep.choose(above_any_accuracy, "equalized_odds")),
    ]
    controls: list[Control] = [
        Slider.of("t0", f"t₀ · {v.group(first)}", v.settings, series=v.series(first)),
        Slider.of("t1", f"t₁ · {v.group(second)}", v.settings, series=v.series(second)),
        Presets(presets),
        Choice(
            "shade",
            v.pick("Colour by", "색으로 볼 지표"),
            v.settings.shade,
            [(name, v.metric(name)) for name in SHADES],
        ),
    ]
    if len(v.subject.groups) > 2:
        controls.append(group_choice("first", v.pick("Group for t₀", "t₀의 집단"), v))
        controls.append(group_choice("second", v.pick("Group for t₁", "t₁의 집단"), v))
    return controls


def _moved(facts: TradeoffsFacts) -> bool:
    return facts.picked != facts.evaluation.pair_at(0.5, 0.5)


def _finding(facts: TradeoffsFacts, v: Voice) -> str:
    def moves(name: str) -> str:
        before = np.nan if unmoved else headline(facts.baseline, name)
        return v.moves(before, headline(facts.audit, name), lambda value: written(name, value))

    unmoved = not _moved(facts)
    gap, accuracy, odds = map(moves, ("demographic_parity", "accuracy", "equalized_odds"))
    pair = pair_text(facts.evaluation, facts.picked)
    start = (
        v.pick(f"At {pair}", f"{pair}에서")
        if unmoved
        else v.pick(f"From 0.50 for both to {pair}", f"둘 다 0.50에서 {pair} 조합으로 옮기면")
    )
    text = v.pick(
        f"{start}, the DP gap {gap}, accuracy {accuracy}, and the EO gap {odds}.",
        f"{start} DP 격차는 {gap}. 정확도는 {accuracy}. EO 격차는 {odds}.",
    )
    if np.isnan(headline(facts.audit, "demographic_parity")):
        return text
    if not facts.beaten_by:
        return text + v.pick(" This pair is on the frontier.", " 이 조합은 파레토 경계 위에 있습니다.")
    count = facts.beaten_by
    return text + v.pick(
        f" It is off the frontier: {count} of the pairs can improve accuracy or the DP gap at no cost to "
        "the other.",
        " 이 조합은 파레토 경계에 못 미칩니다. 정확도와 DP 격차 중 하나를 손해 없이 개선하는 조합이 "
        f"{count}개 있습니다.",
    )


def pair_text(sweep: Sweep, pair: int) -> str:
    t0, t1 = sweep.thresholds[pair].tolist()
    return f"({decimal(t0, 2)}, {decimal(t1, 2)})"


def _tiles(facts: TradeoffsFacts, v: Voice) -> Tiles:
    def tile(name: str) -> Tile:
        before, after = (headline(audit, name) for audit in (facts.baseline, facts.audit))
        change = v.change(name, after - before)
        moved = v.pick(f"{change} from 0.50 for both", f"둘 다 0.50일 때보다 {change}")
        unmoved = v.pick("at 0.50 for both", "둘 다 0.50일 때")
        return Tile(v.metric(name), written(name, after), moved if _moved(facts) else unmoved)

    return Tiles([tile(name) for name in ("demographic_parity", "accuracy", *SHADES)])


@lru_cache(maxsize=4)
def _cloud(sweep: Sweep, shade: str) -> dict[str, Sequence[Record]]:
    """Give the datasets that no pick changes."""
    gaps = [sweep.gap(name).tolist() for name in ("demographic_parity", *SHADES)]
    shades = np.nan_to_num(sweep.gap(shade) / _widest(sweep, shade), nan=_UNSHADED).round(3)
    columns = sweep.thresholds.tolist(), sweep.accuracy.tolist(), shades.tolist()
    points = [
        {
            "t0": t0,
            "t1": t1,
            "x": plotted("gap", gap),
            "y": plotted("accuracy", accuracy),
            "shade": shaded,
            "odds": plotted("gap", odds),
            "ppv": plotted("gap", ppv),
        }
        for (t0, t1), accuracy, shaded, gap, odds, ppv in zip(*columns, *gaps, strict=True)
    ]
    corners = frame([0, *gaps[0]], [point["y"] for point in points], 0.05, 2)
    return {"points": points, "frontier": [points[pair] for pair in sweep.frontier()], "frame": corners}


def _widest(sweep: Sweep, gap: str) -> float:
    return float(np.fmax.reduce(sweep.gap(gap), initial=0)) or 1.0


def _sweep_figure(facts: TradeoffsFacts, v: Voice) -> Figure:
    sweep, shade, rows = facts.evaluation, v.settings.shade, people(facts.audit.overall.n)
    cloud = _cloud(sweep, shade)
    points = cloud["points"]
    keys = [
        Key(v.pick("Your pair", "고른 조합"), mark="ring"),
        Key(v.pick("0.50 for both", "둘 다 0.50"), EVERYONE),
        Key(v.pick("Frontier", "파레토 경계"), mark="line"),
        Key(f"{v.metric(shade)} 0 → {decimal(_widest(sweep, shade), 2)}", mark="ramp"),
    ]
    marked = {"ghost": [points[sweep.pair_at(0.5, 0.5)]], "picked": [points[facts.picked]]}
    accuracy, gap = f"{v.metric('accuracy')}, %", v.pick("DP gap (ΔDP)", "DP 격차(ΔDP)")
    odds, ppv = map(v.metric, SHADES)
    return Figure(
        "sweep",
        v.pick("All 289 pairs", "289가지 조합 전체"),
        v.pick(
            f"The two groups’ {rows} evaluation rows. Up is more accurate, and left is a smaller gap. A "
            "point is grey where the gap that colours it is undefined.",
            f"두 집단의 평가 집합 {rows}행 기준. 위로 갈수록 정확하고 왼쪽으로 갈수록 격차가 작습니다. 회색 "
            "점은 색으로 나타낼 격차가 미정의인 조합입니다.",
        ),
        keys,
        [Chart("lab.plots:sweep", {**cloud, **marked}, accuracy, {"x": gap})],
        "points",
        {"t0": "t₀", "t1": "t₁", "y": accuracy, "x": gap, "odds": odds, "ppv": ppv},
        picks=("t0", "t1"),
    )


def _table(facts: TradeoffsFacts, v: Voice) -> MarkedTable:
    def picked(metric: str, group: int | None) -> str:
        if metric not in RATES:
            return estimate_cell(facts.audit.breakdowns[0].gaps[metric])
        return rate_cell((facts.audit.overall if group is None else results[group]).rates[metric])

    results = v.results(facts.audit)
    before, after = (
        metric_rows(audit, pair_of_groups(v), GROUP_METRICS, v) for audit in (facts.baseline, facts.audit)
    )
    rows = [
        [row_name(metric, group, v), written(metric, old), picked(metric, group), v.change(metric, new - old)]
        for ((metric, group), old), new in zip(before.items(), after.values(), strict=True)
    ]
    table = Table(
        v.pick(
            ["Metric", "0.50 for both", "Your pair", "Change"], ["지표", "둘 다 0.50", "고른 조합", "변화"]
        ),
        rows,
        v.pick("Every metric at your pair", "고른 조합의 모든 지표"),
        v.pick(
            "Evaluation rows. Your pair’s values come with their intervals and fractions; pt is percentage "
            "points. ",
            "평가 집합 기준. 고른 조합의 값에는 신뢰구간과 분자/분모를 함께 적었습니다. ",
        )
        + v.dash_note,
    )
    return MarkedTable(table, [None if group is None else v.series(group) for _, group in before])
