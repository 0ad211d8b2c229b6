"""Lines over a control's range. `curve`: series, x, y, low, high. `now`: series, x, y. Label: `x`."""

from typing import Any

from evenhand.text.document import Chart
from evenhand.views.charts.lab_theme import COLOUR, PAPER, SHAPE, held_still, rows
from evenhand.views.charts.theme import MUTED


def layers() -> list[Any]:
    curve, now = rows("curve").encode(color=COLOUR), rows("now")
    return [
        curve.mark_area(opacity=0.16).encode(y="low:Q", y2="high:Q"),
        curve.mark_line(strokeWidth=2, strokeJoin="round").encode(y="y:Q"),
        now.transform_aggregate(x="min(x)").mark_rule(color=MUTED, strokeDash=[3, 3]),
        now.mark_point(filled=True, size=150, opacity=1, stroke=PAPER, strokeWidth=1.5).encode(
            y="y:Q", color=COLOUR, shape=SHAPE
        ),
    ]


def spec(chart: Chart) -> Any:
    return held_still(chart, *layers(), height=230, tickCount=5)
