"""Pairs of thresholds. `points`: x, y, shade (0 to 1). `frontier`, `ghost`, `picked`: x, y. `marks`: series too."""

from typing import Any

import altair as alt

from evenhand.text.document import Chart
from evenhand.views.charts.lab_theme import COLOUR, PAPER, RAMP, SHAPE, held_still, rows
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
        at("marks")
        .mark_point(filled=True, size=220, opacity=1, stroke=PAPER, strokeWidth=1.5)
        .encode(color=COLOUR, shape=SHAPE),
        height=330,
        tickCount=6,
    ).resolve_scale(fill="independent", color="independent")
