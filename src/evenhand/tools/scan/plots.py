"""Each subgroup's rate and interval under its conditions, which are too long to stand beside it.

`rows`: name, value, low, high, elsewhere, text (shown on the right), series. Labels: `x`.
"""

from dataclasses import replace
from typing import Any

from evenhand.report.document import Chart
from evenhand.report.plots import names_above
from evenhand.report.theme import WIDTH


def subgroups(chart: Chart, width: int = WIDTH) -> Any:
    from_zero = {"domain": [{"value": 0}]}
    return names_above(replace(chart, datasets={**chart.datasets, **from_zero}), width)
