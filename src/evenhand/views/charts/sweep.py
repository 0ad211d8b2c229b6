"""Pairs of thresholds. `points`: x, y, shade (0 to 1). `frontier`, `ghost`, `picked`: x, y."""

from typing import Any

import altair as alt

from evenhand.text.document import Chart
from evenhand.views.charts.lab_theme import PAPER, RAMP, held_still, rows
from evenhand.views.charts.theme import INK

_UNSHADED = "#9AA1AC"


def spec(chart: Chart) -> Any:
    def at(name: str) -> Any:
        return rows(name).encode(y="y:Q")

    scale = alt.Scale(domain=[0, 0.5, 1], range=list(RAMP))
    shade = (
        alt.when("datum.shade < 0")
        .then(alt.value(_UNSHADED))
        .otherwise(alt.Fill("shade:Q", scale=scale, legend=None))
    )
    return held_still(
        chart,
        at("frontier").mark_line(color=INK, strokeWidth=1.5),
        at("points").mark_circle(size=46, opacity=0.85).encode(fill=shade),
        at("frontier").mark_point(size=60, color=INK, strokeWidth=1.2, opacity=1),
        at("ghost").mark_point(shape="diamond", size=210, fill=INK, stroke=PAPER, opacity=1),
        at("picked").mark_point(size=380, color=INK, strokeWidth=2.5, opacity=1),
        height=360,
        tickCount=6,
    )
