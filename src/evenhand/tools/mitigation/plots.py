"""Each method's accuracy against its gap, with a cross for the two intervals.

`rows`: series, and gap and accuracy, each also with _low and _high. Labels: `x` and `y`.
"""

from typing import Any

import altair as alt

from evenhand.report.document import Chart
from evenhand.report.theme import LINE_HEIGHT, WIDTH, by_series, framed, x_title

_LEFT, _RIGHT = 72, 16


def fixes(chart: Chart, width: int = WIDTH) -> Any:
    title = x_title(chart.labels["x"], _LEFT, _RIGHT, width)

    def x(field: str) -> Any:
        in_points = "format(100 * datum.value, '~f')"
        return alt.X(
            f"{field}:Q", axis=alt.Axis(labelExpr=in_points, title=title, tickCount=6, labelSeparation=6)
        )

    def y(field: str) -> Any:
        axis = alt.Axis(format="~%", title=chart.labels["y"], tickCount=5, titleX=LINE_HEIGHT - _LEFT)
        return alt.Y(f"{field}:Q", axis=axis, scale=alt.Scale(zero=False))

    each = alt.Chart(alt.NamedData("rows"))
    line = each.mark_rule(strokeWidth=2, opacity=0.5).encode(color=by_series()["color"])
    layers = [
        each.mark_point(filled=True, size=140, opacity=1).encode(x=x("gap"), y=y("accuracy"), **by_series()),
        line.encode(x=x("gap_low"), x2="gap_high:Q", y=y("accuracy")),
        line.encode(x=x("gap"), y=y("accuracy_low"), y2="accuracy_high:Q"),
    ]
    return framed(alt.layer(*layers), 280, _LEFT, _RIGHT, width, len(title))
