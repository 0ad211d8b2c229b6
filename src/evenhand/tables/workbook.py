"""Excel and OpenDocument workbooks, from typed cells: read as text, their numbers would be rounded."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from evenhand.core.errors import InputError, listed, option
from evenhand.core.names import fold
from evenhand.tables.columns import Header, absent, no_header
from evenhand.tables.delimited import HEADER_ROWS
from evenhand.tables.paths import reason
from evenhand.tables.series import text_of, to_series
from evenhand.tables.table import ROW, Table
from evenhand.tables.totals import is_total


def read_workbook(path: Path, name: str, named: Mapping[str, str], sheet: str | None) -> Table:
    """Read the sheet that holds the named columns."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [_sheet(book, title) for title in _titles(book, name, sheet)]
    except CalamineError as error:
        raise InputError(
            f"Cannot read {name} as a workbook: {reason(error)}. If it is a ZIP archive, unpack it. "
            "Otherwise save it again as .xlsx or CSV, without a password."
        ) from None
    chosen, top = _holding(sheets, name, named)
    cells = chosen.to_python(skip_empty_area=False, preserve_errors=True)
    # As a CSV file would show them: read as blank, #N/A could pass for a no.
    rows = [[str(cell) if isinstance(cell, CellError) else cell for cell in row] for row in cells]
    _fill_merged(rows, chosen, top)
    header = Header.of(map(text_of, rows[top]))
    numbered: list[tuple[Any, ...]] = [
        (number, *(None if cell == "" else cell for cell in row))
        for number, row in enumerate(rows[top + 1 :], start=1)
        if any(not isinstance(cell, str) or cell.strip() for cell in row)
    ]
    total = bool(numbered) and is_total(rows[top + numbered[-1][0]])
    if total:
        numbered.pop()
    names = (ROW, *header.names)
    columns = list(zip(*numbered, strict=True)) or [()] * len(names)
    frame = pl.DataFrame({name: to_series(cells, name) for name, cells in zip(names, columns, strict=True)})
    table = Table.of(frame.cast({ROW: pl.UInt32}), header)
    return replace(table, names=(name,), sheet=chosen.name, header_row=top + 1, total_rows=int(total))


def _titles(book: CalamineWorkbook, name: str, sheet: str | None) -> list[str]:
    if sheet is None:
        return [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    titles = [title for title in book.sheet_names if fold(title) == fold(sheet)]
    if not titles:
        raise InputError(f"sheet: {name} has no sheet {sheet!r}. Its sheets are {listed(book.sheet_names)}.")
    return titles


def _sheet(book: CalamineWorkbook, title: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _holding(sheets: list[CalamineSheet], name: str, named: Mapping[str, str]) -> tuple[CalamineSheet, int]:
    heads = [sheet.to_python(skip_empty_area=False, nrows=HEADER_ROWS) for sheet in sheets]
    found = []
    for sheet, head in zip(sheets, heads, strict=True):
        tops = (top for top, row in enumerate(head) if any(row) and not absent(named, row))
        if (top := next(tops, None)) is not None:
            found.append((sheet, top))
    if not found:
        raise no_header(named, [row for head in heads for row in head], name)
    if len(found) > 1:
        raise InputError(
            f"{name} has these columns on {len(found)} sheets: {listed(sheet.name for sheet, _ in found)}. "
            f"Choose one with {option('sheet')}."
        )
    return found[0]


def _fill_merged(rows: list[list[Any]], sheet: CalamineSheet, top: int) -> None:
    """Give each row the value of a cell that is merged down over it, as its reader sees it."""
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        for row in rows[first + 1 : last + 1] if first > top and column < len(rows[top]) else []:
            row[column] = rows[first][column]
