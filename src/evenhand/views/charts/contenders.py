"""Pairs of thresholds by two costs. `points`: x, y. `marks`: series, x, y. Label: `x`."""

from typing import Any

from evenhand.text.document import Chart
from evenhand.views.charts.lab_theme import chosen, held_still, rows
from evenhand.views.charts.theme import MUTED


def spec(chart: Chart) -> Any:
    points = rows("points").mark_circle(size=50, color=MUTED, opacity=0.5).encode(y="y:Q")
    return held_still(chart, points, chosen("marks", 260), height=240, tickCount=5)
