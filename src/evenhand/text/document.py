"""What a result says, as plain text in blocks. The terminal, Markdown and HTML each draw the same document.

Every string is text and never markup: the view escapes it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from evenhand.text.language import Language

Record = Mapping[str, Any]
Tone = Literal["plain", "note", "alert", "good"]


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"
    lead: str = ""
    """A few bold words before the text, such as a verdict."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A line break in a cell starts its detail, such as an interval, which is drawn smaller."""
    caption: str = ""
    note: str = ""
    text_columns: int = 1
    """How many leading columns hold words. The rest hold numbers, and align right."""


@dataclass(frozen=True)
class Chart:
    kind: str
    """The module in `views.charts` whose `spec(chart)` draws it."""
    datasets: Mapping[str, Sequence[Record]]
    caption: str
    labels: Mapping[str, str] = field(default_factory=dict)
    """Axis titles and other words inside the chart."""
    legend: Sequence[str] = ()
    """Series names in colour order. The legend is drawn beside the chart, as text."""


Block = Paragraph | Bullets | Table | Chart


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]
    report_only: bool = False
    """Background that a report's reader needs, and that would bury the answer in a terminal."""


@dataclass(frozen=True)
class Document:
    lang: Language
    title: str
    opening: str
    """What "selected" means, and which rows were read."""
    sections: Sequence[Section]
