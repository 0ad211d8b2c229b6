"""The kinds of chart that several tools draw, as Vega-Lite."""

from typing import Any

import altair as alt

from evenhand.report.document import Chart
from evenhand.report.theme import LINE_HEIGHT, MUTED, WIDTH, by_series, framed, text_width, wrapped, x_title

_GAP, _LANE, _MARGIN = 5, 16, 16
_LEAST_PLOT_WIDTH, _LEAST_NAME_WIDTH = 220, 180


def intervals(chart: Chart, width: int = WIDTH) -> Any:
    """A dot and its interval on each row.

    `rows`: name, value, low, high (None where undefined), text (shown on the right), series (None for a plain
    dot). `rules` (optional): value, for a dashed vertical line. `domain` (optional): value, for the axis to
    include. Labels: `x`, and optionally `format` (a d3 format; per cent by default).
    """
    rows = chart.datasets["rows"]
    right = 20 + max((text_width(row["text"]) for row in rows), default=0)
    room = width - right - _LEAST_PLOT_WIDTH - _MARGIN
    if room < _LEAST_NAME_WIDTH:
        return names_above(chart, width)
    left = _MARGIN + min(room, max((text_width(row["name"]) for row in rows), default=0))
    placed, top = [], 0
    for row in rows:
        name = wrapped(row["name"], room)
        middle = top + (_GAP + LINE_HEIGHT * len(name)) / 2
        first = top + (_GAP + LINE_HEIGHT) / 2
        placed.append({**row, "name": name, "name_y": first, "text_y": middle, "y": middle})
        top += _GAP + LINE_HEIGHT * len(name)
    title = x_title(chart.labels["x"], left, right, width)
    layers = _on_rows(
        chart, title, {"align": "right", "x": -12}, {"align": "left", "x": width - left - right + 14}
    )
    if "rules" in chart.datasets:
        rules = alt.Chart(alt.NamedData("rules")).mark_rule(strokeDash=[4, 4], color=MUTED)
        layers.append(rules.encode(x="value:Q"))
    drawing = alt.layer(*layers, datasets={"rows": placed})
    return framed(drawing, max(top, _LANE), left, right, width, len(title))


def names_above(chart: Chart, width: int) -> Any:
    """Draw `intervals` with each row's words above it. A row's `elsewhere` is a grey tick."""
    room, placed, top = width - 2 * _MARGIN, [], 0
    for row in chart.datasets["rows"]:
        name, text = wrapped(row["name"], room), wrapped(row["text"], room)
        beside = len(name) == 1 and text_width(f"{name[0]}   {row['text']}") <= room
        text_top = top + (0 if beside else LINE_HEIGHT * len(name))
        bottom = text_top + LINE_HEIGHT * len(text)
        at = {"name_y": top + LINE_HEIGHT / 2, "text_y": text_top + LINE_HEIGHT / 2, "y": bottom + _LANE / 2}
        placed.append({**row, "name": name, "text": text, **at})
        top = bottom + _LANE + _GAP
    lane = _at("y")
    layers = [lane.mark_rule(color=MUTED, opacity=0.2)]
    if any("elsewhere" in row for row in placed):
        across = lane.mark_tick(color=MUTED, size=_LANE, thickness=1.5, opacity=1, orient="vertical")
        layers.append(across.encode(x="elsewhere:Q"))
    for rule in chart.datasets.get("rules", ()):  # in pieces, so that it strikes through no word
        ends = {"start": f"datum.y - {_LANE / 2}", "end": f"datum.y + {_LANE / 2}"}
        piece = _at("start").transform_calculate(rule=str(rule["value"]), **ends)
        layers.append(piece.mark_rule(strokeDash=[4, 2], color=MUTED).encode(x="rule:Q", y2="end:Q"))
    title = x_title(chart.labels["x"], _MARGIN, _MARGIN, width)
    layers += _on_rows(chart, title, {"align": "left", "x": 0}, {"align": "right", "x": room}, grid=False)
    drawing = alt.layer(*layers, datasets={"rows": placed})
    return framed(drawing, max(top, _LANE), _MARGIN, _MARGIN, width, len(title))


def _at(field: str) -> Any:
    return alt.Chart(alt.NamedData("rows")).encode(y=alt.Y(f"{field}:Q", scale=None))


def _on_rows(
    chart: Chart, title: list[str], name: dict[str, Any], text: dict[str, Any], *, grid: bool = True
) -> list[Any]:
    """Give the words, dots and intervals of rows that know their heights in pixels."""
    axis = alt.Axis(
        format=chart.labels.get("format", "~%"), title=title, tickCount=5, labelSeparation=6, grid=grid
    )
    x = alt.X("value:Q", axis=axis, scale=alt.Scale(zero=False))
    styled, plain = (_at("y").transform_filter(f"{sign}isValid(datum.series)") for sign in ("", "!"))
    ends: dict[str, Any] = {"x": alt.X("low:Q", axis=axis), "x2": "high:Q"}
    layers = [
        _at("name_y").mark_text(lineHeight=LINE_HEIGHT, **name).encode(text="name:N"),
        _at("text_y").mark_text(lineHeight=LINE_HEIGHT, color=MUTED, **text).encode(text="text:N"),
        styled.mark_point(filled=True, size=90, opacity=1).encode(x=x, **by_series()),
        styled.mark_rule(strokeWidth=2.5, opacity=0.6).encode(color=by_series()["color"], **ends),
        plain.mark_point(filled=True, size=90, opacity=1, color=MUTED).encode(x=x),
        plain.mark_rule(strokeWidth=2.5, opacity=0.6, color=MUTED).encode(**ends),
    ]
    if "domain" in chart.datasets:
        layers.append(
            alt.Chart(alt.InlineData(list(chart.datasets["domain"]))).mark_rule(opacity=0).encode(x=x)
        )
    return layers


def calibration(chart: Chart, width: int = 480) -> Any:
    """A reliability diagram. `bins`: series, score, rate, low, high. Labels: `x`, `y`."""
    unit = alt.Scale(domain=[0, 1])
    x = alt.X("score:Q", scale=unit, axis=alt.Axis(format="%", title=chart.labels["x"], tickCount=5))
    y_axis = alt.Axis(format="%", title=chart.labels["y"], tickCount=5)
    y = alt.Y("rate:Q", scale=unit, axis=y_axis)
    diagonal = alt.Chart(alt.sequence(0, 2, as_="score")).transform_calculate(rate="datum.score")
    bins = alt.Chart(alt.NamedData("bins")).encode(x=x, color=by_series()["color"])
    layers = alt.layer(
        diagonal.mark_line(color=MUTED, strokeDash=[4, 4], strokeWidth=1).encode(x=x, y=y),
        bins.mark_rule(opacity=0.4, strokeWidth=2).encode(y=alt.Y("low:Q", axis=y_axis), y2="high:Q"),
        bins.mark_line(strokeWidth=1.5).encode(y=y),
        bins.mark_point(filled=True, size=70, opacity=1).encode(y=y, shape=by_series()["shape"]),
    )
    return framed(layers, height=300, width=width)
