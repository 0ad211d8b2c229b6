"""What the lab's charts share: four series besides the groups, and axes that hold still."""

from typing import Any

import altair as alt

from evenhand.text.document import Chart
from evenhand.views.charts.theme import COLOURS, GLYPHS, INK, SHAPES, framed

PAPER = "#FFFFFF"
RAMP = ("#EDB120", "#D9577A", "#6A4BD8")

# After the groups: everyone (or the baseline), reweighing, the penalty and post-processing.
SERIES_COLOURS = (*COLOURS, INK, "#B08900", "#3B6FE0", "#B5479B")
SERIES_SHAPES = (*SHAPES, "diamond", "square", "triangle-up", "circle")
SERIES_GLYPHS = GLYPHS + "◆■▲●"

_POSITIONS = list(range(len(SERIES_COLOURS)))
COLOUR = alt.Color("series:N", scale=alt.Scale(domain=_POSITIONS, range=list(SERIES_COLOURS)), legend=None)
SHAPE = alt.Shape("series:N", scale=alt.Scale(domain=_POSITIONS, range=list(SERIES_SHAPES)), legend=None)


def rows(name: str) -> Any:
    return alt.Chart(alt.NamedData(name)).encode(x="x:Q")


def chosen(name: str, size: int) -> Any:
    """Mark a dataset's rows so that they stand out from whatever lies under them."""
    marks = rows(name).mark_point(filled=True, size=size, opacity=1, stroke=PAPER, strokeWidth=1.5)
    return marks.encode(y="y:Q", color=COLOUR, shape=SHAPE)


def held_still(chart: Chart, *layers: Any, height: int, scale: str = "linear", **x_axis: Any) -> Any:
    """Layer marks over the dataset `frame`, whose two unseen corners fix both axes."""

    def fixed(field: str, **options: Any) -> Any:
        domain = alt.ExprRef(f"extent(pluck(data('frame'), '{field}'))")
        return alt.Scale(domain=domain, nice=False, zero=False, **options)

    frame = rows("frame").mark_point(opacity=0)
    frame = frame.encode(
        x=alt.X(
            "x:Q", scale=fixed("x", type=scale), axis=alt.Axis(title=chart.labels["x"], grid=False, **x_axis)
        ),
        y=alt.Y("y:Q", scale=fixed("y"), axis=alt.Axis(title=None, tickCount=5, labelPadding=4)),
    )
    return framed(alt.layer(frame, *layers), height, left=44, right=14)
