"""Excel and OpenDocument workbooks, from typed cells: read as text, their numbers would be rounded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from evenhand.errors import InputError, listed, option
from evenhand.stats.counts import MAX_GROUPS
from evenhand.stats.names import fold
from evenhand.tables.columns import Header, absent, no_header, refuse_ids
from evenhand.tables.delimited import HEADER_ROWS
from evenhand.tables.options import InputOptions, blank_means_no
from evenhand.tables.paths import reason
from evenhand.tables.series import text_of, to_series
from evenhand.tables.table import ROW, OpenTable
from evenhand.tables.totals import RowCheck, without_total

_UNSAVED = re.compile(
    rb'<c (?![^>]*t="str")[^>]*?r="([A-Z]+)(\d+)"[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(
    path: Path, name: str, named: Mapping[str, str], options: InputOptions, groups: Sequence[str]
) -> OpenTable:
    """Read the sheet that holds the named columns."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [_sheet(book, title) for title in _titles(book, name, options.get("sheet"))]
    except CalamineError as error:
        raise InputError(
            f"Cannot read {name} as a workbook: {reason(error)}. If it is a ZIP archive, unpack it. "
            "Otherwise save it again as .xlsx or CSV, without a password."
        ) from None
    chosen, top = _holding(sheets, name, named)
    start = _cells(chosen, top + 5 * MAX_GROUPS)
    header = Header.of(map(text_of, start[top]))
    refuse_ids(header, start[top + 1 :], groups)
    needed = {header.position(*each) for each in named.items()}
    for letters, number in _unsaved_formulas(path, chosen.name):
        column = sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))
        if number > top + 1 and column - 1 in needed:
            raise InputError(
                f"The formula in {chosen.name!r}!{letters}{number} of {name} has no saved value. "
                "Open the file in a spreadsheet program and save it again."
            )
    check = RowCheck(header, named, blank_means_no(options), "Row", f"the sheet {chosen.name!r} in {name}")
    numbered: list[tuple[Any, ...]] = []
    for number, row in enumerate(_cells(chosen)[top + 1 :], start=1):
        texts = list(map(str, row))
        check.see(top + 1 + number, texts)
        if "".join(texts).strip() and not header.is_repeat(texts):
            numbered.append((number, *(None if cell == "" else cell for cell in row)))
    if total := check.closing_total():
        numbered.pop()
    names = (ROW, *header.names)
    columns = list(zip(*numbered, strict=True)) or [()] * len(names)
    frame = pl.DataFrame({name: to_series(cells, name) for name, cells in zip(names, columns, strict=True)})
    table = OpenTable.of(frame.cast({ROW: pl.UInt32}), header)
    return without_total(replace(table, names=(name,), sheet=chosen.name, header_row=top + 1), total)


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
    heads = [_cells(sheet, HEADER_ROWS) for sheet in sheets]
    found = []
    for sheet, head in zip(sheets, heads, strict=True):
        tops = [top for top, row in enumerate(head) if any(row) and not absent(named, row)]
        if tops:  # of a header that is merged over several rows, the lowest has the most names
            found.append((sheet, next(top for top in tops if top + 1 not in tops or not named)))
    if not found:
        raise no_header(named, [row for head in heads for row in head], name)
    if len(found) > 1:
        raise InputError(
            f"{name} has these columns on {len(found)} sheets: {listed(sheet.name for sheet, _ in found)}. "
            f"Choose one with {option('sheet')}."
        )
    return found[0]


def _cells(sheet: CalamineSheet, most: int | None = None) -> list[list[Any]]:
    """Give the cells as their reader sees them: #N/A is no blank, and one merged down is in each row."""
    cells = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    rows = [[str(cell) if isinstance(cell, CellError) else cell for cell in row] for row in cells]
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        for row in rows[first + 1 : last + 1]:
            row[column : column + 1] = rows[first][column : column + 1]
    return rows


def _unsaved_formulas(path: Path, sheet: str) -> Iterator[tuple[str, int]]:
    """Give the cells whose formulas a program wrote without working them out. Calamine gives blanks."""
    try:
        with ZipFile(path) as archive:
            book, links = (
                ElementTree.fromstring(archive.read(f"xl/{part}"))
                for part in ("workbook.xml", "_rels/workbook.xml.rels")
            )
            entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
            target = next(link.attrib["Target"] for link in links if link.get("Id") in entry.attrib.values())
            text = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (BadZipFile, KeyError):  # not .xlsx
        return
    for letters, number in _UNSAVED.findall(text) if b"<f" in text else ():
        yield letters.decode(), int(number)
