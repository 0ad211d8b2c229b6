"""A reliability diagram. `bins`: series, score, rate, low, high. Labels: `x`, `y`."""

from typing import Any

import altair as alt

from evenhand.text.document import Chart
from evenhand.views.charts.theme import MUTED, by_series, framed


def spec(chart: Chart) -> Any:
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
