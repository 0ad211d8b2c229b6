"""Curves over the strength λ, on a square-root axis, since the fixes act on very different scales."""

from typing import Any

from evenhand.text.document import Chart
from evenhand.views.charts.curves import layers
from evenhand.views.charts.lab_theme import held_still


def spec(chart: Chart) -> Any:
    return held_still(
        chart, *layers(), height=210, scale="sqrt", values=[0, 0.25, 1, 2, 5, 10], format=".2~f"
    )
