"""Lines over a control's range. `curve`: series, x, y, low, high. `now`: series, x, y. Label: `x`."""

from typing import Any

from evenhand.text.document import Chart
from evenhand.views.charts.lab_theme import COLOUR, chosen, held_still, rows
from evenhand.views.charts.theme import MUTED


def layers() -> list[Any]:
    curve = rows("curve").encode(color=COLOUR)
    return [
        curve.mark_area(opacity=0.16).encode(y="low:Q", y2="high:Q"),
        curve.mark_line(strokeWidth=2, strokeJoin="round").encode(y="y:Q"),
        rows("now").transform_aggregate(x="min(x)").mark_rule(color=MUTED, strokeDash=[3, 3]),
        chosen("now", 150),
    ]


def spec(chart: Chart) -> Any:
    return held_still(chart, *layers(), height=250, tickCount=5)
