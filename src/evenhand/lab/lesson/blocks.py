"""A lesson, and the blocks that the page draws more richly than a terminal can."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evenhand.lab.lesson.chrome import chrome
from evenhand.lab.lesson.controls import Control
from evenhand.language import Language
from evenhand.report.document import Block, Bullets, Chart, Document, Paragraph, Section, Table

EVERYONE = 8
"""The series of all rows together, and of the baseline. The three fixes follow it."""


@dataclass(frozen=True)
class Key:
    """An entry of a legend: a series, or a "ring", "line" or "ramp"."""

    name: str
    series: int | None = None
    mark: str = ""


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    keys: Sequence[Key]
    panels: Sequence[Chart]
    dataset: str
    columns: Mapping[str, str]
    """The data table: these fields of each panel's `dataset`, with their headings."""
    filling: bool = False
    picks: Sequence[str] = ()
    """The settings that a click takes from the nearest of the dataset `points`."""

    def plain(self) -> list[Block]:
        return []


@dataclass(frozen=True)
class MarkedTable:
    table: Table
    series: Sequence[int | None] = ()
    bars: Sequence[float | None] = ()
    """For each row, its series' mark, and how full a bar beside its last cell is."""
    compact: bool = False
    """On a wide screen, a cell's detail stands beside its value."""

    def plain(self) -> list[Block]:
        return [self.table]


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    detail: str
    series: int | None = None


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]

    def plain(self) -> list[Block]:
        return [Bullets([f"{tile.label}: {tile.value} ({tile.detail})" for tile in self.tiles])]


@dataclass(frozen=True)
class Formula:
    caption: str
    terms: Sequence[str]
    """Signs, and numbers that have their names after a line break."""
    note: str = ""

    def plain(self) -> list[Block]:
        terms = [term.replace("\n", " [") + "]" if "\n" in term else term for term in self.terms]
        return [Paragraph(f"{' '.join(terms)}. {self.note}".strip(), lead=f"{self.caption}:")]


@dataclass(frozen=True)
class Matrix:
    group: str
    series: int
    cells: Sequence[Sequence[tuple[str, str]]]


@dataclass(frozen=True)
class Matrices:
    caption: str
    columns: Sequence[str]
    rows: Sequence[str]
    matrices: Sequence[Matrix]

    def plain(self) -> list[Block]:
        return [Paragraph(self.caption), Bullets([_cells_in_a_line(matrix) for matrix in self.matrices])]


@dataclass(frozen=True)
class Fraction:
    group: str
    series: int
    above: str
    below: str
    text: str
    interval: str
    estimate: Mapping[str, float | None]
    parts: Sequence[tuple[float, str]]
    """The group's people: in the "numerator", in the rest of the "denominator", and "outside"."""


@dataclass(frozen=True)
class Card:
    name: str
    question: str
    formula: str
    lines: Sequence[Fraction]
    verdict: str


@dataclass(frozen=True)
class Fractions:
    caption: str
    note: str
    cards: Sequence[Card]
    table: Table

    def plain(self) -> list[Block]:
        return [self.table, Bullets([card.verdict for card in self.cards])]


Drawn = Block | Figure | MarkedTable | Tiles | Formula | Matrices | Fractions


@dataclass(frozen=True)
class Experiment:
    heading: str
    task: str
    controls: Sequence[Control]
    finding: str
    blocks: Sequence[Drawn]


@dataclass(frozen=True)
class Reference:
    authors: str
    title: str
    venue: str
    url: str


@dataclass(frozen=True)
class Lesson:
    name: str
    number: int
    short: str
    kicker: str
    title: str
    standfirst: str
    overview: Sequence[Paragraph]
    symbols: Sequence[tuple[str, str]]
    opening: str
    sample: Sequence[Control]
    carried: Sequence[Control]
    """Says so when the model is not the default one because of another chapter's controls."""
    experiments: Sequence[Experiment]
    concepts: Sequence[Section]
    summary: Sequence[str]
    notation: Table
    references: Sequence[Reference]

    def document(self, lang: Language) -> Document:
        """Give the same lesson without its controls. A terminal prints the results, and Markdown it all."""
        words = chrome(lang)
        symbols = Bullets([f"{sign}: {meaning}" for sign, meaning in self.symbols])
        cited = Bullets([f"{one.authors}. {one.title}. {one.venue}. {one.url}" for one in self.references])
        tasks = [Paragraph(one.task, lead=f"{one.heading}:") for one in self.experiments]
        sections = [
            Section(
                words["overview"], [Paragraph(self.standfirst), *self.overview, symbols], report_only=True
            ),
            Section(words["task"], tasks, report_only=True),
            *(
                Section(one.heading, [Paragraph(one.finding), *_plain(one.blocks)])
                for one in self.experiments
            ),
            *(Section(concept.heading, concept.blocks, report_only=True) for concept in self.concepts),
            Section(words["summary"], [Bullets(self.summary)]),
            Section(words["notation"], [self.notation], report_only=True),
            Section(words["references"], [cited], report_only=True),
        ]
        return Document(lang, f"{self.kicker}: {self.title}", self.opening, sections)


def _plain(blocks: Sequence[Drawn]) -> Iterator[Block]:
    for block in blocks:
        yield from [block] if isinstance(block, Block) else block.plain()


def _cells_in_a_line(matrix: Matrix) -> str:
    return f"{matrix.group}: " + ", ".join(f"{name} {count}" for row in matrix.cells for name, count in row)
