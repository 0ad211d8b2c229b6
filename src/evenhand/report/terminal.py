"""Draw a document in a terminal, without its charts and its report-only sections."""

from collections.abc import Iterator
from io import StringIO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from evenhand.language import Language, Words
from evenhand.report.document import Block, Bullets, Document, Paragraph, Table, visible
from evenhand.report.numbers import people

MOST_ROWS = 60
_WIDTH = 110
_LEAD_STYLES = {"plain": "bold", "note": "bold", "alert": "bold red", "good": "bold green"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which means a broken requirement


def draw(document: Document, console: Console | None = None, details: str = "--details") -> None:
    """`details` is how this interface asks for them."""
    more = f"For the other numbers, use {details}.", f"나머지 수치는 {details} 옵션으로 볼 수 있습니다."
    console = console or _Console()
    console.width = min(console.width, _WIDTH) if console.is_terminal else _WIDTH
    for part in _parts(document, more):
        # Sentences that go to a file or a pipe stay on one line, where a search can find them.
        console.print(part, soft_wrap=isinstance(part, Text) and not console.is_terminal)


def to_text(document: Document) -> str:
    text = StringIO()
    draw(document, Console(file=text, force_terminal=False, force_jupyter=False), "to_text(details=True)")
    return text.getvalue()


def _parts(document: Document, more: Words) -> Iterator[RenderableType]:
    yield Text(visible(document.title), "bold")
    yield from (Text(visible(text)) for text in (document.note, document.opening) if text)
    sections = [section for section in document.sections if not section.report_only]
    shown = [section for section in sections if document.with_details or not section.is_detail]
    for section in shown:
        yield ""
        yield Text(visible(section.heading), "bold underline")
        parts = [part for block in section.blocks for part in _block(block, document.lang)]
        yield from parts[1:]  # no blank line under a heading
    if len(shown) < len(sections):
        yield Text(document.lang.pick(*more), "dim")


def _block(block: Block, lang: Language) -> Iterator[RenderableType]:
    match block:
        case Paragraph(text, tone, lead):
            start = (visible(lead) + " " if lead else "", _LEAD_STYLES[tone])
            yield ""
            yield Text.assemble(start, (visible(text), "dim" if tone == "note" else ""))
        case Bullets(items):
            yield ""
            yield from (Text("• " + visible(item)) for item in items)
        case Table():
            yield ""
            yield from _table(block, lang)


def _table(table: Table, lang: Language) -> Iterator[RenderableType]:
    if table.caption:
        yield Text(visible(table.caption), "italic")
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, column in enumerate(table.columns):
        is_text = index < table.text_columns
        grid.add_column(Text(visible(column)), justify="left" if is_text else "right", overflow="fold")
    for row in table.rows[:MOST_ROWS]:
        grid.add_row(*map(_cell, row))
    yield grid
    if (rest := len(table.rows) - MOST_ROWS) > 0:
        yield Text(
            lang.pick(
                f"… and {people(rest)} more rows. The report and the other formats hold them all.",
                f"… 외 {people(rest)}행. 보고서와 다른 형식에는 모두 들어 있습니다.",
            )
        )
    if table.note:
        yield Text(visible(table.note), "dim")


def _cell(text: str) -> Text:
    main, newline, detail = visible(text).partition("\n")
    return Text.assemble(main, (newline + detail, "dim"))
