"""People as dots by score, positives above negatives. `dots`: series, x, y. `cut`: x. `cells`: x, y, text."""

from typing import Any

import altair as alt

from evenhand.text.document import Chart
from evenhand.views.charts.lab_theme import COLOUR, PAPER, SHAPE, rows
from evenhand.views.charts.theme import INK, MUTED, framed


def spec(chart: Chart) -> Any:
    unit = alt.Scale(domain=[0, 1])
    x = alt.X("x:Q", scale=unit, axis=alt.Axis(title=chart.labels["x"], grid=False, tickCount=5))
    lanes = alt.Axis(
        title=None,
        values=[0.22, 0.72],
        labelExpr="datum.value > 0.5 ? 'Y = 1' : 'Y = 0'",
        grid=False,
        ticks=False,
        labelPadding=9,
        domain=False,
    )
    # With a key, a new sample moves the dots that are there instead of making new ones.
    dots = rows("dots").transform_window(row="row_number()").encode(key="row:Q")
    dots = dots.mark_point(filled=True, size=24, opacity=0.8)
    cut, cells = rows("cut"), rows("cells").encode(y="y:Q", text="text:N")
    layers = alt.layer(
        dots.encode(x=x, y=alt.Y("y:Q", scale=unit, axis=lanes), color=COLOUR, shape=SHAPE),
        # A veil over those who are not selected, so that moving the threshold redraws no dot.
        cut.mark_rect(color=PAPER, opacity=0.62, x2=-4),
        alt.Chart(alt.NamedData("cut")).mark_rule(color=MUTED, opacity=0.4).encode(y=alt.datum(0.5)),
        alt.Chart(alt.NamedData("cut")).mark_rule(color=MUTED, strokeDash=[3, 3]).encode(x=alt.datum(0.5)),
        cut.mark_rule(color=INK, strokeWidth=2),
        cells.mark_text(align=alt.expr("datum.x ? 'right' : 'left'"), fontWeight=600, baseline="top"),
    )
    return framed(layers, height=220, left=46, right=10)
