"""What every chart shares: a group's colour and shape, the type, and a fixed size."""

from typing import Any
from unicodedata import east_asian_width

import altair as alt

from evenhand.report.document import visible

# From Okabe and Ito's palette for colour blindness. The first two are orange and green, not pink and blue.
COLOURS = ("#D55E00", "#009E73", "#0072B2", "#E69F00", "#7B4FA3", "#56B4E9", "#CC79A7", "#6B7280")
SHAPES = (
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "triangle-down",
    "cross",
    "triangle-left",
    "triangle-right",
)
GLYPHS = "●■▲◆▼✚◀▶"
"""The shapes as text, for legends."""
INK, MUTED, GRID = "#1F2937", "#5B6472", "#E5E7EB"
FONT = "system-ui, 'Segoe UI', 'Noto Sans', 'Noto Sans CJK KR', 'Malgun Gothic', Arial, sans-serif"
FONT_SIZE = 12
LINE_HEIGHT = 14
WIDTH = 720
NARROW = 336
"""The width of a chart's second layout: a 360 px phone, less the page's margins."""


def by_series(field: str = "series") -> dict[str, Any]:
    """Encode colour and shape from a field that holds each series' position, from 0."""
    positions = list(range(len(COLOURS)))
    return {
        "color": alt.Color(f"{field}:N", scale=alt.Scale(domain=positions, range=list(COLOURS)), legend=None),
        "shape": alt.Shape(f"{field}:N", scale=alt.Scale(domain=positions, range=list(SHAPES)), legend=None),
    }


def text_width(text: str) -> int:
    """Overestimate a label's width. The renderer may lack the reader's fonts, so it cannot measure."""
    return round(FONT_SIZE * sum(map(_ems, text)))


def _ems(letter: str) -> float:
    if east_asian_width(letter) in "WF" or letter in "MWmw%@—…":
        return 1.05
    if letter in " ijlrtf.,:;/()'":
        return 0.42
    return 0.65 if letter.isascii() and (letter.islower() or letter.isdigit()) else 0.84


def wrapped(text: str, width: int) -> list[str]:
    """Break a label into lines that fit: at spaces, and inside a word that is too long by itself."""
    lines = [""]
    for word in visible(text).split():
        if text_width(joined := f"{lines[-1]} {word}".lstrip()) <= width:
            lines[-1] = joined
            continue
        if text_width(word) <= width:
            lines.append(word)
            continue
        for letter in f" {word}" if lines[-1] else word:
            if text_width(lines[-1] + letter) > width:
                lines.append("")
            lines[-1] += letter
    return lines


def x_title(text: str, left: int, right: int, width: int) -> list[str]:
    """Break an axis title, which is centred between the margins, so that it stays in the frame."""
    return wrapped(text, width - abs(left - right))


def framed(
    chart: Any, height: int, left: int = 64, right: int = 24, width: int = WIDTH, title_lines: int = 1
) -> Any:
    """Give a chart its size and style. `width` includes the margins, and `height` does not."""
    return (
        chart.properties(
            width=width - left - right,
            height=height,
            autosize=alt.AutoSizeParams(type="none"),
            padding={"left": left, "right": right, "top": 12, "bottom": 32 + LINE_HEIGHT * title_lines},
        )
        .configure(font=FONT, background="white")
        .configure_view(stroke=None)
        .configure_text(fontSize=FONT_SIZE, color=INK)
        .configure_axis(
            labelLimit=0,
            labelFontSize=FONT_SIZE,
            titleFontSize=FONT_SIZE,
            titleFontWeight="normal",
            labelColor=MUTED,
            titleColor=MUTED,
            gridColor=GRID,
            domainColor=GRID,
            tickColor=GRID,
        )
    )
