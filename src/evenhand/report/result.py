"""What every result can be turned into."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from evenhand.errors import InputError, answer
from evenhand.language import Language
from evenhand.report.document import Chart, Document, Record, visible
from evenhand.report.provenance import source_section
from evenhand.tables import writing
from evenhand.tables.source import Source

if TYPE_CHECKING:
    from evenhand.report.plot import Plot

FilePath = str | PathLike[str]

# Our own marks should not make a table need the byte order mark that trips some readers.
_PLAIN_MARKS = {"“": '"', "”": '"', "≥": ">=", "≤": "<=", "×": "x", "−": "-", "λ": "lambda"}


def check_report_name(path: FilePath, argument: str = "path") -> None:
    """Keep a slip from putting a page in a workbook's place, or under a name that nothing can open."""
    if Path(path).suffix.lower() not in (".html", ".htm", ""):
        raise InputError(
            f"report: the name must end in .html, not {Path(path).name!r}. For a PDF, print that page from "
            "a browser.",
            f"report: 이름이 .html로 끝나야 하는데 {Path(path).name!r}입니다. PDF가 필요하면 그 페이지를 "
            "브라우저에서 인쇄하세요.",
            answer("Write HTML", "HTML로 씁니다", **{argument: str(Path(path).with_suffix(".html"))}),
        )


@dataclass(frozen=True)
class Presentation:
    title: str | None = None
    note: str | None = None
    details: bool = False


class Result(ABC):
    """A subclass gives its numbers and its words. The views load only when one is asked for."""

    source: Source
    presentation = Presentation()

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Give everything as JSON values. An undefined number is None."""

    @abstractmethod
    def records(self) -> Sequence[Record]:
        """Give the main numbers as the rows of one table."""

    @abstractmethod
    def document(self, lang: Language) -> Document:
        """Give the result in words, tables and charts."""

    def settings(self) -> Mapping[str, Any]:
        """Give the options that a report records, besides those for reading the input."""
        return {}

    def presented(
        self, *, title: str | None = None, note: str | None = None, details: bool | None = None
    ) -> Self:
        """Give a copy whose text and reports carry a title and a note, and which prints its details."""
        before = self.presentation
        after = Presentation(
            title or before.title, note or before.note, before.details if details is None else details
        )
        # Not `copy`, which would keep only what a policy saves; and some results are frozen.
        shown = object.__new__(type(self))
        vars(shown).update(vars(self), presentation=after)
        return shown

    def as_shown(self, lang: Language) -> Document:
        document, own = self.document(lang), self.presentation
        # The usual title says what was measured, so it moves down and is not lost.
        note = "\n".join(filter(None, [own.title and document.title, own.note]))
        return replace(document, title=own.title or document.title, note=note, with_details=own.details)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)

    def to_frame(self, backend: str = "polars") -> Any:
        """Give `records()` as a dataframe: "polars", "pandas" or "pyarrow"."""
        return writing.to_frame(self.records(), backend)

    def to_csv(self, lang: str = "en") -> str:
        """Give `records()`. A last column says, in the first row, what was read and what it means."""
        asked = self.source.asked
        # A column's name may itself hold the mark that joins a crossing, so names match first.
        names = sorted((*asked.by, *asked.within), key=len, reverse=True)
        parts = re.compile("|".join([*map(re.escape, filter(None, names)), "( × )"]))
        records = [
            {**record, "by": parts.sub(lambda part: " x " if part[1] else part[0], record["by"])}
            if record.get("by")
            else record
            for record in self.records()
        ]
        theirs = str([asked, self.source.skipped, self.source.spellings, self.settings(), records])
        ours = {ord(mark): plain for mark, plain in _PLAIN_MARKS.items() if mark not in theirs}
        about = self.document(Language(lang)).opening.translate(ours)
        return visible(writing.csv_text(records, about))

    def to_text(self, lang: str = "en", *, details: bool | None = None) -> str:
        from evenhand.report.terminal import to_text

        return to_text(self.presented(details=details).as_shown(Language(lang)))

    def to_markdown(self, lang: str = "en") -> str:
        from evenhand.report.markdown import to_markdown

        return to_markdown(self._recorded(Language(lang)))

    def to_html(self, path: FilePath | None = None, *, lang: str = "en") -> str:
        """Give the report as one self-contained page, and write it to `path` if there is one."""
        from evenhand.report.html import to_html

        if path is not None:
            check_report_name(path)
        html = to_html(self._recorded(Language(lang)))
        if path is not None:
            self._write(path, html.encode())
        return html

    def plot(self, path: FilePath | None = None, *, lang: str = "en") -> "Plot":
        """Give the charts, and write them to `path` (.svg, .png or .pdf) if there is one."""
        from evenhand.report.plot import Plot

        blocks = [block for section in self.document(Language(lang)).sections for block in section.blocks]
        plot = Plot([block for block in blocks if isinstance(block, Chart)])
        if not plot.charts:
            raise InputError(
                "plot: this result has no chart. A scan has one only if it finds something, and a policy "
                "only until it is saved and loaded. Print the result, or use `to_html`.",
                "plot: 이 결과에는 차트가 없습니다. 탐색 결과는 찾은 것이 있을 때만, 정책은 저장했다가 "
                "불러오기 전까지만 차트가 있습니다. 결과를 출력하거나 `to_html`을 쓰세요.",
            )
        if path is not None:
            self._write(path, plot.to_bytes(Path(path).suffix))
        return plot

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from evenhand.report.html import to_fragment

        return to_fragment(self.as_shown(Language.EN))

    def _recorded(self, lang: Language) -> Document:
        document = self.as_shown(lang)
        record = source_section(self.source, lang, self.settings())
        return replace(document, sections=[*document.sections, record])

    def _write(self, path: FilePath, content: bytes) -> None:
        with writing.write_whole(path, self.source.paths) as temporary:
            temporary.write_bytes(content)
