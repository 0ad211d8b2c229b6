"""The page's chart library and data-free specs. They take seconds to compile, so they are cached."""

import json
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

from evenhand.errors import InputError
from evenhand.lab.runtime import cache_folder
from evenhand.report.document import Chart
from evenhand.tables.writing import write_whole

KINDS = [f"lab.plots:{name}" for name in ("curves", "paths", "people", "sweep", "contenders")]
KINDS.append("report.plots:calibration")
_SOURCES = [
    Path(__file__),
    *(Path(__file__).parents[1] / name for name in ("lab/plots.py", "report/plots.py", "report/theme.py")),
]
_SNIPPET = "window.vegaEmbed = vegaEmbed;"
_LABELS = {"x": "label:x", "y": "label:y"}
"""The page puts each chart's own words in place of these."""


def chart_files() -> dict[str, bytes]:
    key = sha256(f"{version('altair')} {version('vl-convert-python')}".encode())
    for source in _SOURCES:
        key.update(source.read_bytes())
    cached = cache_folder() / f"charts-{key.hexdigest()[:16]}.json"
    try:
        texts = json.loads(cached.read_bytes())
    except (OSError, ValueError):
        texts = _compile()
        # A cache that cannot be written only costs time.
        with suppress(OSError, InputError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(cached) as draft:
                draft.write_bytes(json.dumps(texts).encode())
    return {name: text.encode() for name, text in texts.items()}


def _compile() -> dict[str, str]:
    import vl_convert

    from evenhand.lab.plots import PAPER, SERIES_COLOURS
    from evenhand.report.theme import GRID, INK, MUTED

    # The page's own colours replace the fixed ones, so that a chart follows dark mode without a redraw.
    variables = {colour: f"series-{index}" for index, colour in enumerate(SERIES_COLOURS)}
    variables |= {PAPER: "paper", INK: "ink", MUTED: "muted", GRID: "grid"}
    specs = {}
    for kind in KINDS:
        chart = resolve_name(f"evenhand.{kind}")(Chart(kind, {}, "", _LABELS))
        lite = chart.to_dict(validate=False)
        # Each chart has a data table, which serves a screen reader better than a label on every mark.
        lite["config"] |= {"background": "transparent", "aria": False}
        specs[kind] = json.dumps(vl_convert.vegalite_to_vega(lite), separators=(",", ":"))
        for colour, name in variables.items():
            specs[kind] = specs[kind].replace(colour, f"var(--{name})")
    return {
        "specs.json": json.dumps(specs),
        "series.css": _series_css(),
        "vega.js": vl_convert.javascript_bundle(_SNIPPET),
    }


def _series_css() -> str:
    from evenhand.lab.plots import RAMP, SERIES_COLOURS, SERIES_GLYPHS
    from evenhand.report.theme import INK

    lines = [f":root {{ --ramp: {', '.join(RAMP)}; }}"]
    for index, (colour, glyph) in enumerate(zip(SERIES_COLOURS, SERIES_GLYPHS, strict=True)):
        shown = (
            "var(--ink)"
            if colour == INK
            else f"light-dark({colour}, color-mix(in oklab, {colour} 78%, white))"
        )
        lines.append(f":root {{ --series-{index}: {shown}; }}")
        text_glyph = f'"\\{ord(glyph):x}\\fe0e"'  # never an emoji
        lines.append(f'[data-series="{index}"] {{ --series: var(--series-{index}); --glyph: {text_glyph}; }}')
    return "\n".join(lines) + "\n"
