"""Chapter 3's two experiments: picking a pair of thresholds, and choosing one honestly."""

from functools import lru_cache

import numpy as np

from evenhand.core.sweep import Sweep
from evenhand.text.document import Chart, Record, Table
from evenhand.text.lessons.blocks import EVERYONE, Experiment, Figure, Key, MarkedTable, Tile, Tiles
from evenhand.text.lessons.controls import Choice, Control, Preset, Presets, Slider
from evenhand.text.lessons.facts import TradeoffsFacts
from evenhand.text.lessons.settings import SEEDS, SHADES
from evenhand.text.lessons.shared import GROUP_METRICS, frame, group_choice, metric_rows, row_name
from evenhand.text.lessons.voice import Voice, headline, plotted, written
from evenhand.text.numbers import decimal, people, percent

_HONEST, _PEEKED = EVERYONE + 2, EVERYONE + 3
_UNSHADED = -1

Cloud = dict[str, tuple[Record, ...]]


def pair_of_groups(v: Voice) -> tuple[int, int]:
    return v.position(v.settings.first), v.position(v.settings.second)


def sweep_experiment(facts: TradeoffsFacts, v: Voice) -> Experiment:
    return Experiment(
        v.pick("Pick a pair of thresholds", "기준값 조합 골라 보기"),
        v.pick(
            "Click a point, or use the two sliders. Walk along the frontier towards a DP gap of zero. How "
            "much accuracy do you give up, and what happens to the colour?",
            "점을 누르거나 두 슬라이더를 움직여 보세요. 경계선을 따라 DP 격차가 0인 쪽으로 가 봅시다. "
            "정확도는 얼마나 내주게 되나요? 점의 색은 어떻게 변하나요?",
        ),
        _controls(facts.evaluation, v),
        _finding(facts, v),
        [_sweep_figure(facts, v), _table(facts, v)],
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


def _finding(facts: TradeoffsFacts, v: Voice) -> str:
    def moves(name: str) -> str:
        before = np.nan if unmoved else headline(facts.baseline, name)
        return v.moves(before, headline(facts.audit, name), lambda value: written(name, value))

    unmoved = facts.picked == facts.evaluation.pair_at(0.5, 0.5)
    gap, accuracy, odds = map(moves, ("demographic_parity", "accuracy", "equalized_odds"))
    pair = _pair(facts.evaluation, facts.picked)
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
        return text + v.pick(" This pair is on the frontier.", " 이 조합은 경계선 위에 있습니다.")
    count = facts.beaten_by
    return text + v.pick(
        f" It is off the frontier: {count} of the pairs can improve accuracy or the DP gap at no cost to "
        "the other.",
        f" 이 조합은 경계선 밖에 있습니다. 정확도와 DP 격차 중 하나를 손해 없이 개선하는 조합이 {count}개 "
        "있습니다.",
    )


def _pair(sweep: Sweep, pair: int) -> str:
    t0, t1 = sweep.thresholds[pair].tolist()
    return f"({decimal(t0, 2)}, {decimal(t1, 2)})"


@lru_cache(maxsize=8)
def _cloud(sweep: Sweep, shade: str | None, rows: str) -> Cloud:
    """Give the datasets that no pick changes."""
    gaps = [sweep.gap(name).tolist() for name in ("demographic_parity", *SHADES)]
    shades = (
        np.full(len(sweep.thresholds), np.nan) if shade is None else sweep.gap(shade) / _widest(sweep, shade)
    )
    columns = (
        sweep.thresholds.tolist(),
        sweep.accuracy.tolist(),
        np.nan_to_num(shades, nan=_UNSHADED).tolist(),
    )
    points = tuple(
        {
            "rows": rows,
            "t0": t0,
            "t1": t1,
            "x": plotted("gap", gap),
            "y": plotted("accuracy", accuracy),
            "shade": round(shaded, 3),
            "odds": plotted("gap", odds),
            "ppv": plotted("gap", ppv),
        }
        for (t0, t1), accuracy, shaded, gap, odds, ppv in zip(*columns, *gaps, strict=True)
    )
    return {"points": points, "frontier": tuple(points[pair] for pair in sweep.frontier())}


def _widest(sweep: Sweep, gap: str) -> float:
    return float(np.fmax.reduce(sweep.gap(gap), initial=0)) or 1.0


def _panel(cloud: Cloud, among: tuple[Record, ...], title: str, v: Voice, **marked: list[Record]) -> Chart:
    corners = frame([0, *(point["x"] for point in among)], [point["y"] for point in among], 0.05, 2)
    datasets = {**cloud, "frame": corners, "ghost": [], "picked": [], "marks": [], **marked}
    return Chart("sweep", datasets, title, {"x": v.pick("DP gap (ΔDP)", "DP 격차(ΔDP)")})  # type: ignore[arg-type]


def _columns(v: Voice) -> dict[str, str]:
    odds, ppv = map(v.metric, SHADES)
    return {
        "rows": v.pick("Rows", "집합"),
        "t0": "t₀",
        "t1": "t₁",
        "y": f"{v.metric('accuracy')} (%)",
        "x": v.metric("demographic_parity"),
        "odds": odds,
        "ppv": ppv,
    }


def _sweep_figure(facts: TradeoffsFacts, v: Voice) -> Figure:
    sweep, shade, rows = facts.evaluation, v.settings.shade, people(facts.audit.overall.n)
    cloud = _cloud(sweep, shade, v.pick("Evaluation", "평가"))
    points = cloud["points"]
    keys = [
        Key(v.pick("Your pair", "고른 조합"), mark="ring"),
        Key(v.pick("0.50 for both", "둘 다 0.50"), EVERYONE),
        Key(v.pick("Frontier", "경계선"), mark="line"),
        Key(f"{v.metric(shade)} 0 → {decimal(_widest(sweep, shade), 2)}", mark="ramp"),
    ]
    marked = {"ghost": [points[sweep.pair_at(0.5, 0.5)]], "picked": [points[facts.picked]]}
    return Figure(
        "sweep",
        v.pick("All 289 pairs", "289가지 조합 전체"),
        v.pick(
            f"The two groups’ {rows} evaluation rows. Up is more accurate, and left is a smaller gap. A "
            "grey point’s colouring gap is undefined.",
            f"두 집단의 평가 집합 {rows}행 기준. 위로 갈수록 정확하고 왼쪽으로 갈수록 격차가 작습니다. 회색 "
            "점은 색으로 나타낼 격차가 미정의인 조합입니다.",
        ),
        keys,
        [_panel(cloud, points, f"{v.metric('accuracy')}, %", v, **marked)],
        "points",
        _columns(v),
        picks=("t0", "t1"),
    )


def _table(facts: TradeoffsFacts, v: Voice) -> MarkedTable:
    before, after = (
        metric_rows(audit, pair_of_groups(v), GROUP_METRICS, v) for audit in (facts.baseline, facts.audit)
    )
    rows = [
        [row_name(metric, group, v), written(metric, old), written(metric, new), v.change(metric, new - old)]
        for ((metric, group), old), new in zip(before.items(), after.values(), strict=True)
    ]
    table = Table(
        v.pick(
            ["Metric", "0.50 for both", "Your pair", "Change"], ["지표", "둘 다 0.50", "고른 조합", "변화"]
        ),
        rows,
        v.pick("Everything else that moved", "함께 움직인 지표"),
        v.pick("Evaluation rows; pt is percentage points. ", "평가 집합 기준. ") + v.dash_note,
    )
    return MarkedTable(table, [None if group is None else v.series(group) for _, group in before])


def optimism_experiment(facts: TradeoffsFacts, v: Voice) -> Experiment:
    honest, peeked = (float(facts.costs["evaluation"][pair]) for pair in (facts.honest, facts.peeked))
    mean = "…" if facts.mean_optimism is None else decimal(facts.mean_optimism)
    on_calibration, on_evaluation = v.pick(
        ("Chosen on calibration rows", "Chosen on evaluation rows"),
        ("보정 집합에서 고른 조합", "평가 집합에서 고른 조합"),
    )
    cost = v.pick("cost on the evaluation rows", "평가 집합에서의 비용")
    tiles = [
        Tile(on_calibration, decimal(honest), cost, _HONEST),
        Tile(on_evaluation, decimal(peeked), cost, _PEEKED),
        Tile(
            v.pick("Mean optimism", "낙관의 평균"),
            mean,
            v.pick(f"their difference, over {SEEDS} seeds", f"두 비용의 차이, 시드 {SEEDS}개 평균"),
        ),
    ]
    keys = [
        Key(on_calibration, _HONEST),
        Key(on_evaluation, _PEEKED),
        Key(v.pick("Frontier", "경계선"), mark="line"),
    ]
    return Experiment(
        v.pick("Why the best point is too good", "가장 좋은 점을 그대로 믿을 수 없는 이유"),
        v.pick(
            "Let a rule do the choosing: take the pair with the least cost, (1 − accuracy) + λ·ΔDP. Choose "
            "once on the calibration rows, and once by peeking at the evaluation rows. Try several values "
            "of λ, and several seeds. Can peeking ever look worse?",
            "이번에는 규칙에 맡겨, 비용 (1 − 정확도) + λ·ΔDP가 가장 작은 조합을 고릅니다. 한 번은 보정 "
            "집합에서 고르고, 한 번은 평가 집합을 엿보고 고릅니다. λ와 시드를 여러 가지로 바꿔 보세요. "
            "엿본 쪽이 더 나빠 보이는 경우가 있을까요?",
        ),
        [Slider.of("strength", v.pick("Price of the gap, λ", "격차에 매기는 값 λ"), v.settings)],
        _optimism_finding(facts, honest, peeked, v),
        [Tiles(tiles), _two_sets(facts, keys, v), _choices(facts, keys, v)],
    )


def _optimism_finding(facts: TradeoffsFacts, honest: float, peeked: float, v: Voice) -> str:
    by_rule, by_peeking = (_pair(facts.evaluation, pair) for pair in (facts.honest, facts.peeked))
    text = v.pick(
        f"The calibration rows choose {by_rule}, which then costs {decimal(honest)} on the evaluation rows. "
        f"Peeking chooses {by_peeking}, and reports {decimal(peeked)}.",
        f"보정 집합에서는 {by_rule} 조합이 뽑히고, 평가 집합에서 잰 비용은 {decimal(honest)}입니다. 엿보고 "
        f"고르면 {by_peeking} 조합이 뽑히고, 비용은 {decimal(peeked)}입니다.",
    )
    if decimal(honest) == decimal(peeked):
        return text + v.pick(
            " This time, peeking gained nothing visible.",
            " 이번에는 엿보아서 얻은 이득이 눈에 띄지 않습니다.",
        )
    return text + v.pick(
        " It looks better, but it was chosen by the very rows that judge it.",
        " 더 좋아 보이지만, 채점할 바로 그 행을 보고 고른 결과입니다.",
    )


def _two_sets(facts: TradeoffsFacts, keys: list[Key], v: Voice) -> Figure:
    names = v.pick(("Calibration rows", "Evaluation rows"), ("보정 집합", "평가 집합"))
    clouds = [
        _cloud(sweep, None, name)
        for sweep, name in zip((facts.calibration, facts.evaluation), names, strict=True)
    ]
    both = clouds[0]["points"] + clouds[1]["points"]

    def panel(cloud: Cloud, name: str) -> Chart:
        chosen = ((facts.peeked, _PEEKED), (facts.honest, _HONEST))
        marks: list[Record] = [{**cloud["points"][pair], "series": series} for pair, series in chosen]
        return _panel(cloud, both, f"{name} · {v.metric('accuracy')}, %", v, marks=marks)

    return Figure(
        "optimism",
        v.pick("The same pairs on two sets of people", "같은 조합, 서로 다른 사람들"),
        v.pick(
            "Each chosen pair is the best in its own panel. See where it lands in the other.",
            "고른 조합은 각자 자기 쪽 그림에서 가장 좋은 점입니다. 다른 쪽 그림에서는 어디에 놓이는지 "
            "보세요.",
        ),
        keys,
        [panel(cloud, name) for cloud, name in zip(clouds, names, strict=True)],
        "points",
        _columns(v),
    )


def _choices(facts: TradeoffsFacts, keys: list[Key], v: Voice) -> MarkedTable:
    def cell(sweep: Sweep, rows: str, pair: int) -> str:
        parts = f"{v.metric('accuracy')} {percent(sweep.accuracy[pair])}\nΔDP {decimal(sweep.gap()[pair])}"
        return f"{decimal(facts.costs[rows][pair])}\n{parts}"

    rows = [
        [
            f"{key.name}\n(t₀, t₁) = {_pair(facts.evaluation, pair)}",
            cell(facts.calibration, "calibration", pair),
            cell(facts.evaluation, "evaluation", pair),
        ]
        for key, pair in zip(keys, (facts.honest, facts.peeked), strict=False)
    ]
    columns = v.pick(
        ["Pair", "Cost on calibration rows", "Cost on evaluation rows"],
        ["조합", "보정 집합에서의 비용", "평가 집합에서의 비용"],
    )
    return MarkedTable(Table(columns, rows), [_HONEST, _PEEKED])
