"""Write a document as HTML that stands alone: no script, and nothing to fetch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evenhand.report.document import Chart, Document, visible

_LETTERS_IN_A_LINE = 72
_RENDERER: ContextVar[Callable[[dict[str, Any]], str] | None] = ContextVar("renderer", default=None)


@contextmanager
def rendering_with(to_svg: Callable[[dict[str, Any]], str]) -> Iterator[None]:
    """Turn Vega-Lite into SVG by other means than vl-convert, which a browser lacks."""
    token = _RENDERER.set(to_svg)
    try:
        yield
    finally:
        _RENDERER.reset(token)


def to_html(document: Document) -> str:
    return templates().get_template("report.html").render(document=document, sections=document.sections)


def to_fragment(document: Document) -> str:
    """Give what a notebook shows: the sections that a terminal would, in a page that is not ours."""
    sections = [section for section in document.sections if not section.report_only]
    return templates().get_template("article.html").render(document=document, sections=sections)


def _drawing(chart: Chart) -> dict[str, Any]:
    from evenhand.report.plot import legend, to_spec, to_svg  # takes a second, so only when there is a chart

    render = _RENDERER.get()
    svg, narrow = (
        Markup(render(to_spec(chart, narrow=each)) if render else to_svg(chart, narrow=each))
        for each in (False, True)
    )
    return {"svg": svg, "narrow": narrow, "legend": legend(chart)}


def _crowds(heading: str, columns: int) -> bool:
    """Whether a word is over its share of a printed line. Bytes count Korean letters as the wider ones."""
    return any(len(word.encode(errors="replace")) * columns > _LETTERS_IN_A_LINE for word in heading.split())


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("evenhand.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters.update(
        drawing=_drawing, crowds=_crowds, kind=lambda block: type(block).__name__.lower()
    )
    return environment
