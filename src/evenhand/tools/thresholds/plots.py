"""A figure along the frontier of a bound.

`points`: value (the gap or ratio), y, series; and optionally line (join it to the one before) and name.
`own`: value, for a dashed vertical line. `zero` (optional): y, for a horizontal one.
Labels: `x`, `y`, `own`.
"""

from typing import Any

import altair as alt

from evenhand.report.document import Chart
from evenhand.report.theme import MUTED, by_series, framed


def frontier(chart: Chart) -> Any:
    labels = chart.labels
    x = alt.X(
        "value:Q", axis=alt.Axis(title=labels["x"], tickCount=6), scale=alt.Scale(zero=False, padding=60)
    )
    y_axis = alt.Axis(title=labels["y"], format=",f", tickCount=5)
    y = alt.Y("y:Q", axis=y_axis, scale=alt.Scale(zero=False, padding=32))
    points = alt.Chart(alt.NamedData("points")).transform_window(row="row_number()").encode(x=x, y=y)
    own = alt.Chart(alt.NamedData("own")).encode(x=x)
    layers = [
        own.mark_rule(strokeDash=[4, 4], color=MUTED),
        own.mark_text(align="left", baseline="top", dx=5, color=MUTED, text=labels["own"]).encode(
            y=alt.value(2)
        ),
        points.transform_filter("datum.line")
        .mark_line(strokeWidth=1.5)
        .encode(color=by_series()["color"], order="row:Q"),
        points.mark_point(filled=True, size=70, opacity=1).encode(**by_series()),
        points.transform_filter("datum.name")
        .mark_text(dy=-16)
        .encode(text="name:N", color=by_series()["color"]),
    ]
    if "zero" in chart.datasets:
        layers.insert(0, alt.Chart(alt.NamedData("zero")).mark_rule(color=MUTED).encode(y=y))
    return framed(alt.layer(*layers), height=260, left=80)
