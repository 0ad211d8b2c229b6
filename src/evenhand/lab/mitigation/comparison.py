"""Chapter 4's comparison: the baseline and the three fixes, side by side."""

from evenhand.lab.facts import MitigationFacts
from evenhand.lab.lesson.blocks import EVERYONE, Experiment, Figure, Key, MarkedTable, Tile, Tiles
from evenhand.lab.lesson.controls import Preset, Presets, Slider
from evenhand.lab.lesson.shared import GROUP_METRICS, frame, metric_rows, row_name
from evenhand.lab.lesson.voice import Voice, headline, plotted, written
from evenhand.lab.mitigation.finding import finding, is_clear, name_of
from evenhand.lab.mitigation.workings import workings
from evenhand.lab.settings import RANGES
from evenhand.report.document import Chart, Record, Table
from evenhand.report.numbers import people
from evenhand.tools.mitigation.experiment import METHODS

SERIES = {method: EVERYONE + index for index, method in enumerate(METHODS)}
_AXIS_STEPS = {"demographic_parity": 0.05, "accuracy": 1, "equalized_odds": 0.1}


def comparison_experiment(facts: MitigationFacts, v: Voice) -> Experiment:
    presets = [Preset(f"λ = {value}", {"strength": value}) for value in ("0", "0.25", "1", "5")]
    note = v.pick(
        "λ drives the penalty and post-processing. Reweighing does not use it. At 0, post-processing aims "
        "at accuracy alone.",
        "λ는 벌점과 후처리에만 적용됩니다. 재가중은 λ를 쓰지 않습니다. λ가 0이면 후처리는 정확도만 "
        "겨냥합니다.",
    )
    return Experiment(
        v.pick("Turn up the strength", "완화 강도 높여 보기"),
        v.pick(
            "Raise λ from 0. Which method closes the DP gap first, and how large must λ be for the other "
            "to catch up? Then look at the EO gap, which none of them aims at.",
            "λ를 0에서부터 올려 보세요. 어느 방법이 DP 격차를 먼저 줄이나요? 다른 방법이 따라잡으려면 λ가 "
            "얼마나 커야 하나요? 그런 다음, 어느 방법도 겨냥하지 않은 EO 격차를 보세요.",
        ),
        [Slider.of("strength", v.pick("Strength, λ", "완화 강도 λ"), v.settings), Presets(presets, note)],
        finding(facts, v),
        [_tiles(facts, v), _paths(facts, v), _table(facts, v), *workings(facts, v)],
    )


def _tiles(facts: MitigationFacts, v: Voice) -> Tiles:
    def tile(method: str) -> Tile:
        gap, accuracy = (
            written(name, headline(facts.audits[method], name)) for name in ("demographic_parity", "accuracy")
        )
        return Tile(
            name_of(method, v),
            gap,
            v.pick(f"DP gap, at {accuracy} accuracy", f"DP 격차 · 정확도 {accuracy}"),
            SERIES[method],
        )

    return Tiles([tile(method) for method in METHODS])


def _paths(facts: MitigationFacts, v: Voice) -> Figure:
    ends = RANGES["strength"][:2]

    def panel(metric: str) -> Chart:
        def point(method: str, strength: float, value: float | None) -> Record:
            y = plotted(metric, value)
            return {
                "metric": title,
                "name": name_of(method, v),
                "series": SERIES[method],
                "x": strength,
                "y": y,
                "low": y,
                "high": y,
            }

        title = v.metric(metric) + (", %" if metric == "accuracy" else "")
        now = [
            point(method, v.settings.strength, headline(facts.audits[method], metric)) for method in METHODS
        ]
        curve: list[Record] = [{**flat, "x": end} for flat in now[:2] for end in ends]
        curve += [
            point(method, stop.strength, getattr(stop, metric))
            for method, stops in facts.paths.items()
            for stop in stops
        ]
        values = [each["y"] for each in (*curve, *now)] + ([] if metric == "accuracy" else [0])
        return Chart(
            "lab.plots:paths",
            {"curve": curve, "now": now, "frame": frame(ends, values, 1, _AXIS_STEPS[metric])},
            title,
            {"x": "λ"},
        )

    headings = v.pick(["Metric", "Method", "λ", "Value"], ["지표", "방법", "λ", "값"])
    return Figure(
        "paths",
        v.pick("Each method’s path as λ grows", "λ가 커질 때 각 방법이 가는 길"),
        v.pick(
            "Evaluation rows. The λ axis is stretched near 0. The paths are for understanding: a λ for "
            "real use would be chosen on the calibration rows.",
            "평가 집합 기준. λ 축은 0 근처를 넓혀 그렸습니다. 이 그림은 이해를 위한 것이며, 실제로 쓸 λ는 "
            "보정 집합에서 골라야 합니다.",
        ),
        [Key(name_of(method, v), SERIES[method]) for method in METHODS],
        [panel(metric) for metric in _AXIS_STEPS],
        "curve",
        dict(zip(["metric", "name", "x", "y"], headings, strict=True)),
        filling=not facts.paths_complete,
    )


def _table(facts: MitigationFacts, v: Voice) -> MarkedTable:
    groups = range(len(v.subject.groups))
    columns = {
        method: metric_rows(facts.audits[method], groups, (*GROUP_METRICS, "ece"), v) for method in METHODS
    }

    def cell(method: str, metric: str, group: int | None) -> str:
        value, before = columns[method][metric, group], columns["baseline"][metric, group]
        if method == "baseline":
            return written(metric, value)
        mark = "*" if is_clear(facts.changes[method], metric, group, v) else ""
        return f"{written(metric, value)}\n{v.change(metric, value - before)}{mark}"

    rows = [[row_name(*key, v), *(cell(method, *key) for method in METHODS)] for key in columns["baseline"]]
    count = people(facts.audits["baseline"].overall.n)
    note = v.pick(
        f"The {count} evaluation rows. A signed figure is the change from the baseline; pt is percentage "
        "points. * marks a change whose interval excludes 0. ECE has no interval. ",
        f"평가 집합 {count}행 기준. 부호가 붙은 숫자는 기본 모델 대비 변화이고, *는 변화의 신뢰구간이 0을 "
        "포함하지 않는다는 표시입니다. ECE에는 신뢰구간이 없습니다. ",
    )
    table = Table(
        [v.pick("Metric", "지표"), *(name_of(method, v) for method in METHODS)],
        rows,
        v.pick("Every metric, and its change", "모든 지표와 그 변화"),
        note + v.dash_note,
    )
    return MarkedTable(
        table, [None if group is None else v.series(group) for _, group in columns["baseline"]], compact=True
    )
