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


def held_still(chart: Chart, *layers: Any, height: int, scale: str = "linear", **x_axis: Any) -> Any:
    """Layer marks over the dataset `frame`, whose two unseen corners fix both axes."""
    x_scale = alt.Scale(type=scale, nice=False, zero=False)  # type: ignore[arg-type]
    frame = rows("frame").mark_point(opacity=0)
    frame = frame.encode(
        x=alt.X("x:Q", scale=x_scale, axis=alt.Axis(title=chart.labels["x"], grid=False, **x_axis)),
        y=alt.Y("y:Q", scale=alt.Scale(nice=False, zero=False), axis=alt.Axis(title=None, tickCount=5)),
    )
    return framed(alt.layer(frame, *layers), height, left=36, right=14)
