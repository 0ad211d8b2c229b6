"""A figure along the frontier of a bound.

`points`: value (the gap or ratio), y, series; and optionally line (join it to the one before).
`own`: value, for a dashed vertical line. `zero` (optional): y, for a horizontal one.
Labels: `x`, `y`, `own`.
"""

from typing import Any

import altair as alt

from evenhand.report.document import Chart
from evenhand.report.theme import LINE_HEIGHT, MUTED, WIDTH, by_series, framed, x_title

_LEFT, _RIGHT = 76, 16


def frontier(chart: Chart, width: int = WIDTH) -> Any:
    labels = chart.labels
    title = x_title(labels["x"], _LEFT, _RIGHT, width)
    x_axis = alt.Axis(title=title, tickCount=6, labelSeparation=6)
    x = alt.X("value:Q", axis=x_axis, scale=alt.Scale(zero=False, nice=False, padding=32))
    y_axis = alt.Axis(title=labels["y"], format=",f", tickCount=5, titleX=LINE_HEIGHT - _LEFT)
    y = alt.Y("y:Q", axis=y_axis, scale=alt.Scale(zero=False, padding=16))
    points = alt.Chart(alt.NamedData("points")).transform_window(row="row_number()").encode(x=x, y=y)
    own = alt.Chart(alt.NamedData("own")).encode(x=x)
    layers = [
        own.mark_rule(strokeDash=[4, 4], color=MUTED).encode(y=alt.value(6), y2=alt.value("height")),
        # Above the plot, where no point can lie.
        own.transform_sample(1).mark_text(baseline="bottom", y=3, color=MUTED, text=labels["own"]),
        points.transform_filter("datum.line")
        .mark_line(strokeWidth=1.5)
        .encode(color=by_series()["color"], order="row:Q"),
        points.mark_point(filled=True, size=70, opacity=1).encode(**by_series()),
    ]
    if "zero" in chart.datasets:
        layers.insert(0, alt.Chart(alt.NamedData("zero")).mark_rule(color=MUTED).encode(y=y))
    return framed(alt.layer(*layers), 260, _LEFT, _RIGHT, width, len(title))
