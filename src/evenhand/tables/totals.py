"""The totals and notes that spreadsheets hold beside their data, which must not be counted as people.

Only one kind of row is ever left out: a closing total that adds up. Whatever else is in doubt is refused.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.errors import InputError
from evenhand.stats.counts import Counts
from evenhand.stats.names import fold
from evenhand.tables.columns import Header
from evenhand.tables.numerals import style_of, with_number
from evenhand.tables.table import OpenTable, collect

_TOTAL = r"(?:grand )?totals?|합 ?계|총 ?계|총 ?합계?"
_SUBTOTAL = rf"{_TOTAL}|sub-?total|소 ?계|요약"
ENDS_IN_TOTAL = rf"(?i)(?:^|\s)(?:{_SUBTOTAL})[\W\d]*$"
"""Matches the joined cells of any total: its word, and no letter after that."""


def is_total(cells: Sequence[str], label: str = f"(?:{_TOTAL}):?") -> bool:
    """Whether a row's first filled cell is such a label, and the rest hold no letter."""
    first, *rest = [cell for cell in cells if cell.strip()] or [""]
    return bool(re.fullmatch(label, fold(first))) and not re.search(r"[^\W\d]", "".join(rest))


class RowCheck:
    """Looks at each row of a CSV file or sheet in turn. `row` is its name there: "Line" or "Row"."""

    def __init__(
        self, header: Header, named: Collection[str], blank_means_no: bool, row: str, source: str
    ) -> None:
        self._header, self._blank_means_no = header, blank_means_no
        self._named = [header.position(name) for name in named]
        self._row, self._source = row, source
        self._total: tuple[int, Sequence[str]] | None = None
        self._note: tuple[int, Sequence[str]] | None = None
        self._total_is_a_name = self._after_blank = False
        self._rows = self._gaps = 0

    def see(self, number: int, cells: Sequence[str]) -> None:
        text = " ".join(cells)
        if not text.strip():
            self._after_blank = self._rows > 0
            return
        self._keep_total()
        if re.search(ENDS_IN_TOTAL, text) and is_total(cells, f"(?:.* )?(?:{_SUBTOTAL}):?"):
            self._total = number, cells
        if self._header.is_repeat(cells):
            self._refuse_note()
        elif self._after_blank or self._note:
            is_lone = sum(bool(cell.strip()) for cell in cells) == 1
            self._note = (self._note or (number, cells)) if is_lone else None
        self._rows, self._gaps = self._rows + 1, self._gaps + self._after_blank
        self._after_blank = False

    def closing_total(self) -> Sequence[str]:
        """End the check, and give the last row if it is to be left out. `without_total` must then pass it."""
        if self._total and is_total(self._total[1]) and not self._total_is_a_name:
            if self._note != self._total:
                self._refuse_note()
            return self._total[1]
        self._keep_total()
        self._refuse_note()
        return ()

    def _keep_total(self) -> None:
        """Take a row that reads like a total for a person, if it lacks nothing that a person needs."""
        if self._total:
            cells = self._total[1]
            if not all("".join(cells[at : at + 1]).strip() for at in self._named):
                raise self._error(*self._total, "a total")
            self._total, self._total_is_a_name = None, self._total_is_a_name or is_total(cells)

    def _refuse_note(self) -> None:
        """Lone cells between a blank row and a table's end are notes, unless blank rows are the rule."""
        if self._note and self._blank_means_no and 2 * self._gaps < self._rows:
            raise self._error(*self._note, "a note")

    def _error(self, number: int, cells: Sequence[str], kind: str) -> InputError:
        text = next(filter(None, map(str.strip, cells)))[:60]
        return InputError(
            f"{self._row} {number:,} of {self._source} has {text!r}, which looks like {kind} and would be "
            "counted as a person. Delete such rows or, if it is a person, fill in its blank cells."
        )


def without_total(table: OpenTable, total: Sequence[str]) -> OpenTable:
    """Record that a closing row was left out, or refuse unless one of its numbers shows it to be a total."""
    if not total:
        return table
    for name, cell in zip(table.header.names, total, strict=False):
        if re.search(r"\d", cell):
            above = table.frame.to_native().select(text=pl.col(name).cast(pl.String))
            texts = nw.from_native(pl.concat([pl.LazyFrame({"text": [cell]}), above]))
            sample = table.sample(name)
            style = style_of(pl.concat([pl.Series([cell]), sample]), table.decimal)
            numbers = collect(with_number(texts, "text", style, "number").select("number")).to_series()
            claimed, added = numbers[0] or 0, float(numbers[1:].sum())
            is_count = numbers[1:].is_in([0.0, 1.0]).all() and sample.count()  # below words, or yes and no
            if claimed > 1 and (is_count or math.isclose(claimed, added, rel_tol=1e-3)):
                return replace(table, total_rows=1)
    text = next(filter(None, map(str.strip, total)))
    raise InputError(
        f"The last row of {table.names[0]} has {text!r}, but no sum that shows it to be a total. "
        "Delete it or, if it is a person, move it higher up."
    )


def refuse_total_group(counts: Counts, *, has_counts: bool) -> None:
    """Refuse a group that is a margin: "Total" as large as all the rest, or "Sales Total" beside "Sales"."""
    for position, column in enumerate(counts.by):
        names = [group[position] or "" for group in counts.groups]
        for name in filter(re.compile(rf"{ENDS_IN_TOTAL}|^all$|^전체$").search, dict.fromkeys(names)):
            part = re.sub(ENDS_IN_TOTAL, "", name)
            if part and part != name:
                is_margin = fold(part) in map(fold, names)
            else:
                sizes = counts.sizes
                is_margin = has_counts and 2 * sizes[np.equal(names, name)].sum() == sizes.sum()
            if is_margin:
                raise InputError(
                    f"by: {name!r} in {column!r} looks like a total of other groups, so people would count "
                    "twice. Delete its rows or, if it is a real group, rename it."
                )
