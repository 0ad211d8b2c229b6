"""The frontier: each alternative's change in one cost, with its interval, against its fairness.

`rows`: series, label, x, value, low, high, named. `rules`: value, for a dashed level. Labels: `x` and `y`.
"""

from typing import Any

import altair as alt

from evenhand.report.document import Chart
from evenhand.report.theme import LINE_HEIGHT, MUTED, WIDTH, by_series, framed, x_title

_LEFT, _RIGHT = 72, 28


def frontier(chart: Chart, width: int = WIDTH) -> Any:
    title = x_title(chart.labels["x"], _LEFT, _RIGHT, width)
    x_axis = alt.Axis(title=title, tickCount=6, labelSeparation=6, format="~f")
    y_axis = alt.Axis(title=chart.labels["y"], tickCount=5, titleX=LINE_HEIGHT + 4 - _LEFT, format="~f")
    each = alt.Chart(alt.NamedData("rows")).encode(x=alt.X("x:Q", axis=x_axis, scale=alt.Scale(zero=False)))
    at = each.encode(y=alt.Y("value:Q", axis=y_axis, scale=alt.Scale(padding=22, nice=False)))
    level = alt.Chart(alt.NamedData("rules")).mark_rule(strokeDash=[4, 4], color=MUTED)
    ends = {"y": alt.Y("low:Q", axis=y_axis), "y2": "high:Q", "color": by_series()["color"]}
    layers = [
        level.encode(y=alt.Y("value:Q", axis=y_axis)),
        each.mark_rule(strokeWidth=2, opacity=0.5).encode(**ends),
        at.transform_filter("datum.named").mark_point(size=420, color=MUTED, strokeWidth=1, opacity=1),
        at.mark_point(filled=True, size=110, opacity=1).encode(**by_series()),
    ]
    # Neighbours' numbers go to opposite ends of their lines, or they would often collide.
    in_order = each.transform_window(place="row_number()", sort=[alt.SortField("x")])
    for parity, end, shift in ((1, "high", -11), (0, "low", 12)):
        numbers = in_order.transform_filter(f"datum.place % 2 == {parity}").mark_text(dy=shift)
        layers.append(numbers.encode(y=alt.Y(f"{end}:Q", axis=y_axis), text="label:N"))
    return framed(alt.layer(*layers), 260, _LEFT, _RIGHT, width, len(title))
