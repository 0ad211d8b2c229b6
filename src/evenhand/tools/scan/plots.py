"""Each subgroup's rate and interval under its conditions, which are too long to stand beside it.

`rows`: name, value, low, high, elsewhere, text (shown on the right), series. Labels: `x`.
"""

from typing import Any

import altair as alt

from evenhand.report.document import Chart
from evenhand.report.theme import MUTED, WIDTH, by_series, framed, text_width

_ROW_HEIGHT, _BELOW_NAME = 46, 10
_LEFT, _RIGHT = 16, 64


def subgroups(chart: Chart) -> Any:
    rows = chart.datasets["rows"]
    width = max(WIDTH, _LEFT + max(text_width(row["name"]) for row in rows))
    axis = alt.Axis(format="~%", title=chart.labels["x"], tickCount=5, grid=False)
    x = alt.X("value:Q", axis=axis)
    each = alt.Chart(alt.NamedData("rows")).transform_window(row="row_number()")
    each = each.encode(y=alt.Y("row:O", axis=None))
    elsewhere = each.mark_tick(color=MUTED, size=16, thickness=1.5, opacity=1, yOffset=_BELOW_NAME)
    layers = [
        each.mark_text(align="left", dy=-_BELOW_NAME).encode(x=alt.value(0), text="name:N"),
        each.mark_rule(color=MUTED, opacity=0.2, yOffset=_BELOW_NAME).encode(
            x=alt.value(0), x2=alt.value("width")
        ),
        elsewhere.encode(x=alt.X("elsewhere:Q", axis=axis)),
        each.mark_rule(strokeWidth=3, opacity=0.6, yOffset=_BELOW_NAME).encode(
            x=alt.X("low:Q", axis=axis), x2="high:Q", color=by_series()["color"]
        ),
        each.mark_point(filled=True, size=90, opacity=1, yOffset=_BELOW_NAME).encode(x=x, **by_series()),
        each.mark_text(align="left", dx=14, dy=_BELOW_NAME, color=MUTED).encode(
            x=alt.value("width"), text="text:N"
        ),
    ]
    return framed(alt.layer(*layers), _ROW_HEIGHT * len(rows), _LEFT, _RIGHT, width)
