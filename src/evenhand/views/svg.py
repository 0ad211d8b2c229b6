"""Draw charts as SVG, which needs no script and no network."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import vl_convert

from evenhand.core.intervals import plain
from evenhand.text.document import Chart
from evenhand.views.charts.theme import COLOURS, GLYPHS
from evenhand.views.visible import visible


def to_spec(chart: Chart) -> dict[str, Any]:
    """Give the chart as Vega-Lite, with its rows."""
    spec = import_module(f"evenhand.views.charts.{chart.kind}").spec(chart).to_dict(validate=False)
    return _drawable({**spec, "datasets": {**spec.get("datasets", {}), **chart.datasets}})


def to_svg(chart: Chart) -> str:
    return vl_convert.vegalite_to_svg(to_spec(chart), allowed_base_urls=[])


def legend(chart: Chart) -> list[tuple[str, str, str]]:
    """Give each series' name, colour and shape."""
    return list(zip(chart.legend, COLOURS, GLYPHS, strict=False))


def _drawable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _drawable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_drawable(item) for item in value]
    if isinstance(value, float):
        return plain(value)
    return visible(value) if isinstance(value, str) else value
