"""CSV and its relatives: find the header, then scan every column as text."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from evenhand.core.errors import InputError
from evenhand.tables.columns import Header, absent, no_header
from evenhand.tables.table import ROW

HEADER_ROWS = 200
"""How far down a header is looked for."""

_SEPARATORS = ",;\t|"
_SPARE = ("evenhand:spare", "evenhand:spare too")
_LONGEST_CELL = 2**24


@dataclass(frozen=True)
class Layout:
    header: Header
    separator: str
    lines_above: int
    """The lines before the data: the header and any titles."""
    spaced: bool = False
    """Whether a space stands between a separator and a quote."""
    scannable: bool = True
    """False where Polars would misread the file, so that it has to be rewritten."""


def find_layout(path: Path, name: str, named: Mapping[str, str]) -> Layout:
    """Take for the header the first row that holds the named columns, under whichever separator."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(islice(iter(lambda: file.readline(_LONGEST_CELL), ""), HEADER_ROWS))
    if lines and "\0" in lines[0]:
        raise UnicodeError
    old_line_ends = any(line.endswith("\r") for line in lines)
    layouts = []
    for separator in _SEPARATORS:
        spaced = any(f'{separator} "' in line for line in lines)
        for above, row in _rows(lines, separator, spaced):
            if "".join(row).strip() and not absent(named, row):
                layouts.append(
                    Layout(Header.of(row), separator, above, spaced, not (spaced or old_line_ends))
                )
                lines = lines[: above + 20]
                break
    if not layouts:
        raise no_header(named, [row for mark in _SEPARATORS for _, row in _rows(lines, mark, False)], name)
    return min(layouts, key=lambda layout: (layout.lines_above, -len(layout.header.names)))


def scan(path: Path, layout: Layout, watched: list[str] | None = None) -> pl.LazyFrame:
    """Scan without blank rows. Collecting fails at a row with more cells than the header.

    To know that a row is blank takes every column. Given `watched`, only those are read, and collecting
    fails at a row where they are all empty.
    """
    frame = pl.scan_csv(
        path,
        has_header=False,
        separator=layout.separator,
        skip_lines=layout.lines_above,
        schema=dict.fromkeys((*layout.header.names, *_SPARE), pl.String),
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
        glob=False,
        row_index_name=ROW,
        row_index_offset=1,
    )
    irregular = ~_all_blank(_SPARE)
    if watched:
        irregular |= _all_blank(watched)
    else:
        frame = frame.filter(irregular | ~_all_blank(layout.header.names))
    # Polars has no assertion, but -1 does not fit an unsigned type.
    return frame.filter((-irregular.cast(pl.Int8)).cast(pl.UInt8) == 0).drop(_SPARE)


def rewrite(path: Path, name: str, layout: Layout, copy: Path) -> Layout:
    """Copy the data with regular quotes and line ends, or say which line is at fault."""
    width = len(layout.header.names)
    limit = csv.field_size_limit(_LONGEST_CELL)
    with (
        path.open(encoding="utf-8-sig", newline="") as file,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        lines = islice(file, layout.lines_above, None)
        reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=layout.spaced, strict=True)
        writer = csv.writer(out, delimiter=layout.separator)
        writer.writerow(layout.header.names)
        line = layout.lines_above + 1
        try:
            for row in reader:
                if len(row) > width and "".join(row[width:]).strip():
                    raise InputError(
                        f"Line {line:,} of {name} has {len(row)} cells, but the header has {width}. "
                        f"Put double quotes around any value that holds {layout.separator!r}."
                    )
                writer.writerow(row[:width])
                line = layout.lines_above + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"Line {line:,} of {name} opens a double quote that does not close at the end of its cell. "
                'Close or remove it. Inside a quoted cell, write a quote twice ("").'
            ) from None
        finally:
            csv.field_size_limit(limit)
    return Layout(layout.header, layout.separator, 1 + sum(name.count("\n") for name in layout.header.names))


def _rows(lines: list[str], separator: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error:  # a very long cell, which no header has
        return


def _all_blank(columns: tuple[str, ...] | list[str]) -> pl.Expr:
    return pl.all_horizontal(pl.col(column).str.strip_chars().fill_null("") == "" for column in columns)
