"""CSV and its relatives: find the header, then scan every column as text."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import polars as pl

from evenhand.errors import InputError
from evenhand.tables.columns import Header, absent, no_header
from evenhand.tables.table import ROW
from evenhand.tables.totals import ENDS_IN_TOTAL, RowCheck, is_total

HEADER_ROWS = 200
"""How far down a header is looked for."""

_SEPARATORS = ",;\t|"
_SPARE = ("evenhand:spare", "evenhand:spare too")
_TEXT = "evenhand:text"
_LONGEST_CELL = 2**24
_TAIL = 2**16
_PLAIN: dict[str, tuple[str, type[pl.DataType]]] = {
    "label": ("[01]", pl.Int8),
    "decision": ("[01]", pl.Int8),
    "count": ("[0-9]+", pl.Int64),
    "score": (r"-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?", pl.Float64),
}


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
    first_rows: Sequence[Sequence[str]] = ()
    """The rows below the header that were seen while looking for it."""
    is_checked: bool = False
    """True of a rewritten copy, each of whose rows has been looked at."""
    total: Sequence[str] = ()
    """The closing total that a rewritten copy leaves out."""


def find_layout(path: Path, name: str, named: Mapping[str, str]) -> Layout:
    """Take for the header the first row that holds the named columns, under whichever separator."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(islice(iter(lambda: file.readline(_LONGEST_CELL), ""), HEADER_ROWS))
    if lines and "\0" in lines[0]:
        raise UnicodeError
    old_line_ends = any(line.endswith("\r") for line in lines)
    layouts = []
    for separator in _SEPARATORS:
        spaced = _is_spaced("".join(lines), separator)
        rows = _rows(lines, separator, spaced)
        for above, row in rows:
            if "".join(row).strip() and not absent(named, row):
                scannable, below = not (spaced or old_line_ends), [cells for _, cells in rows]
                layouts.append(Layout(Header.of(row), separator, above, spaced, scannable, below))
                lines = lines[: above + 20]  # another separator matters only if it finds a header no lower
    if not layouts:
        lines = [line for line in lines if line.strip(_SEPARATORS + '" \r\n')]
        raise no_header(named, [row for mark in _SEPARATORS for _, row in _rows(lines, mark, False)], name)
    return _with_ending(
        path, name, min(layouts, key=lambda layout: (layout.lines_above, -len(layout.header.names)))
    )


def data_rows(path: Path, layout: Layout) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        for _, row in _rows(islice(file, layout.lines_above, None), layout.separator, layout.spaced):
            yield row


def scan(path: Path, layout: Layout, named: Mapping[str, str], *, quick: bool = False) -> pl.LazyFrame:
    """Scan without blank rows or repeats of the header. Collecting fails at a row that `rewrite` must see.

    To know that a row is blank takes every column. A `quick` scan fails at more: it reads only the named
    columns, some of them as numbers, and the first two.
    """
    header, types = layout.header, _likely_types(layout, named) if quick else {}
    frame = pl.scan_csv(
        path,
        has_header=False,
        separator=layout.separator,
        skip_lines=layout.lines_above,
        schema=dict.fromkeys((*layout.header.names, *_SPARE), pl.String) | types,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
        glob=False,
        row_index_name=ROW,
        row_index_offset=1,
    )
    has_gap = pl.any_horizontal(False, *(_may_be_blank(header.find(*each), types) for each in named.items()))
    if quick:
        # Blanking the rows with no gap makes the rest of the work on them free.
        start = _joined(pl.when(has_gap).then(pl.col(header.names[:2])))
        irregular = pl.any_horizontal(pl.col(_SPARE).is_not_null())
        irregular |= has_gap & start.str.contains(rf"{ENDS_IN_TOTAL}|^\s*$")
        if not types:  # in a column of numbers, a header fails to parse
            at = header.position(*next(iter(named.items())))
            irregular |= pl.col(header.names[at]).eq_missing(header.written[at])
    else:
        # As one text, since an expression for each of a thousand columns would take Polars gigabytes.
        frame, text = frame.with_columns(_joined(pl.col(header.names)).alias(_TEXT)), pl.col(_TEXT)
        irregular = _joined(pl.col(_SPARE)).str.contains(r"\S")
        if not layout.is_checked:
            irregular |= has_gap & pl.when(has_gap).then(text).str.contains(ENDS_IN_TOTAL)
        repeated = (
            text.is_in([" ".join(header.written), " ".join(filter(None, header.written))]) & header.has_words
        )
        frame = frame.filter(irregular | (text.str.contains(r"\S") & ~repeated))
    # Polars has no assertion, but -1 does not fit an unsigned type.
    return frame.filter((-irregular.cast(pl.Int8)).cast(pl.UInt8) == 0).drop(*_SPARE, _TEXT, strict=False)


def has_only_full_rows(path: Path, layout: Layout) -> bool:
    """Tell quickly that no row is short or blank. A scan cannot: it reads a missing cell as a blank one."""
    mark, lines = layout.separator, pl.scan_lines(path, glob=False).slice(layout.lines_above)
    cells = pl.col("line").str.replace_all('"[^"]*"', "").str.count_matches(mark, literal=True) + 1
    is_full = (cells >= len(layout.header.names)) & pl.col("line").str.contains(rf'[^\s"{mark}]')
    is_full &= pl.col("line").str.count_matches('"', literal=True) % 2 == 0
    return bool(lines.select(is_full.all()).collect(engine="streaming").item())


def rewrite(
    path: Path, name: str, layout: Layout, named: Mapping[str, str], copy: Path, *, blank_means_no: bool
) -> Layout:
    """Copy the data with regular quotes and line ends, or say which line is at fault."""
    header, width = layout.header, len(layout.header.names)
    check = RowCheck(header, named, blank_means_no, "Line", name)
    # A lost cell would be read as a blank, and so as a no.
    fewest = blank_means_no * max(at + 1 for at, text in enumerate(header.written) if text.strip())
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
        held: list[list[str]] = []  # the last row that is not blank, and the blank ones after it
        try:
            for row in reader:
                if len(row) > width and "".join(row[width:]).strip():
                    raise InputError(
                        f"Line {line:,} of {name} has {len(row)} cells, but the header has {width}. "
                        f"Put double quotes around any value that holds {layout.separator!r}."
                    )
                check.see(line, row[:width])
                if "".join(row).strip():
                    if len(row) < fewest and not is_total(row):
                        raise InputError(
                            f"Line {line:,} of {name} has only {len(row)} of the {fewest} cells, and a "
                            "missing one would count as a no. Complete or delete that line."
                        )
                    writer.writerows(held)
                    held.clear()
                held.append(row[:width])
                line = layout.lines_above + reader.line_num + 1
            total = check.closing_total()
            writer.writerows([] if total else held)
        except csv.Error:
            raise InputError(
                f"Line {line:,} of {name} opens a double quote that does not close at the end of its cell. "
                'Close or remove it. Inside a quoted cell, write a quote twice ("").'
            ) from None
        finally:
            csv.field_size_limit(limit)
    lines_above = 1 + sum(name.count("\n") for name in header.names)
    return Layout(header, layout.separator, lines_above, is_checked=True, total=total)


def _is_spaced(text: str, separator: str) -> bool:
    if f'{separator} "' not in text:
        return False
    quoted_cell = f'(?:^|(?<=[{separator}]))"[^"]*(?:""[^"]*)*(?:"|\\Z)'
    return f'{separator} "' in re.sub(quoted_cell, "", text, flags=re.MULTILINE)


def _with_ending(path: Path, name: str, layout: Layout) -> Layout:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL, 0))
        tail = file.read()
    lines = [line.decode(errors="replace") for line in tail.splitlines()]
    filled = [line for line in lines if line.strip(f'{layout.separator}" ')]
    last = next(_rows(filled[-1:], layout.separator, layout.spaced), (0, []))[1]
    total = is_total(last)
    width = min(map(len, filter(None, layout.first_rows[:-1])), default=0)
    is_cut = not tail.endswith((b"\n", b"\r")) and lines[-1:] == filled[-1:] and lines[-1].count('"') % 2 == 0
    if is_cut and not total and len(last) < width == len(layout.header.names):
        raise InputError(
            f"The last line of {name} has only {len(last)} of the {width} cells, and no line end, so the "
            "file may have been cut short. Get a whole copy, or complete or delete that line."
        )
    return replace(layout, scannable=layout.scannable and not total)


def _likely_types(layout: Layout, named: Mapping[str, str]) -> dict[str, type[pl.DataType]]:
    """Guess which columns are plain numbers, which are quicker to count. Groups stay text: 01 is not 1."""
    types = {}
    for name, argument in named.items():
        if argument in _PLAIN and (layout.separator != ";" or argument != "score"):
            pattern, dtype = _PLAIN[argument]
            at = layout.header.position(name, argument)
            if layout.first_rows and all(
                re.fullmatch(pattern, "".join(row[at : at + 1])) for row in layout.first_rows
            ):
                types[layout.header.names[at]] = dtype
    return types


def _rows(lines: Iterable[str], separator: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error:  # a very long cell, which no header has
        return


def _may_be_blank(name: str, numbers: Mapping[str, object]) -> pl.Expr:
    # What sorts before "!" is empty or starts with a space. Comparing is cheaper than stripping.
    return pl.col(name).is_null() if name in numbers else (pl.col(name) < "!").fill_null(True)


def _joined(cells: pl.Expr) -> pl.Expr:
    return pl.concat_str(cells, separator=" ", ignore_nulls=True)
