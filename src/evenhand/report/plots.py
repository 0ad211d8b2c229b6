"""The kinds of chart that several tools draw, as Vega-Lite."""

from typing import Any

import altair as alt

from evenhand.report.document import Chart
from evenhand.report.theme import MUTED, WIDTH, by_series, framed, text_width

_ROW_HEIGHT = 20
_LEAST_PLOT_WIDTH = 280


def intervals(chart: Chart) -> Any:
    """A dot and its interval on each row.

    `rows`: name, value, low, high (None where undefined), text (shown on the right), series (None for a plain
    dot). `rules` (optional): value, for a dashed vertical line. `domain` (optional): value, for the axis to
    include. Labels: `x`, and optionally `format` (a d3 format; per cent by default).
    """
    rows = chart.datasets["rows"]
    left = 16 + max((text_width(row["name"]) for row in rows), default=0)
    right = 20 + max((text_width(row["text"]) for row in rows), default=0)
    width = max(WIDTH, left + right + _LEAST_PLOT_WIDTH)

    axis = alt.Axis(format=chart.labels.get("format", "~%"), title=chart.labels["x"], tickCount=5)
    x = alt.X("value:Q", axis=axis, scale=alt.Scale(zero=False))
    each = alt.Chart(alt.NamedData("rows")).transform_window(row="row_number()")
    each = each.encode(y=alt.Y("row:O", axis=None))
    styled, plain = (
        each.transform_filter(test) for test in ("isValid(datum.series)", "!isValid(datum.series)")
    )
    ends: dict[str, Any] = {"x": alt.X("low:Q", axis=axis), "x2": "high:Q"}
    layers = [
        each.mark_text(align="right", dx=-12).encode(x=alt.value(0), text="name:N"),
        each.mark_text(align="left", dx=14, color=MUTED).encode(x=alt.value("width"), text="text:N"),
        styled.mark_point(filled=True, size=90, opacity=1).encode(x=x, **by_series()),
        styled.mark_rule(strokeWidth=2.5, opacity=0.6).encode(color=by_series()["color"], **ends),
        plain.mark_point(filled=True, size=90, opacity=1, color=MUTED).encode(x=x),
        plain.mark_rule(strokeWidth=2.5, opacity=0.6, color=MUTED).encode(**ends),
    ]
    if "rules" in chart.datasets:
        layers.append(alt.Chart(alt.NamedData("rules")).mark_rule(strokeDash=[4, 4], color=MUTED).encode(x=x))
    if "domain" in chart.datasets:
        layers.append(alt.Chart(alt.NamedData("domain")).mark_rule(opacity=0).encode(x=x))
    return framed(alt.layer(*layers), _ROW_HEIGHT * max(len(rows), 1), left, right, width)


def calibration(chart: Chart) -> Any:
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
    return framed(layers, height=300, width=480)
