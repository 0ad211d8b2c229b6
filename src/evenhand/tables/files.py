"""One file as an OpenTable. Its first bytes say what kind it is, so standard input works like any other."""

import io
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

import narwhals as nw
import polars as pl

from evenhand.errors import InputError, option
from evenhand.tables import delimited, json_lines
from evenhand.tables.columns import Header, absent, no_column, refuse_ids
from evenhand.tables.digest import Stamp
from evenhand.tables.options import InputOptions, blank_means_no
from evenhand.tables.paths import reason
from evenhand.tables.table import ROW, OpenTable
from evenhand.tables.totals import without_total

SMALL_INPUT = 4_000_000
"""Up to this many bytes in all, files are read into memory once, rather than scanned for each question."""

_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta)\b", re.IGNORECASE)
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


class Care(Enum):
    """How much work goes into reading a text file. Each is tried if the one before fails."""

    NAMED_COLUMNS = auto()
    ALL_COLUMNS = auto()
    REWRITTEN = auto()


@dataclass(frozen=True)
class Wanted:
    named: Mapping[str, str]
    """Each column that must be there, and the argument that named it."""
    options: InputOptions
    everything: bool = False
    """Whether the other columns are needed too."""
    groups: Sequence[str] = ()
    """Columns whose every value will be a group, so that an ID can be refused at once."""


@dataclass(frozen=True)
class File:
    path: Path
    """Where to read it: a plain UTF-8 copy, if it was compressed or in another encoding."""
    name: str
    stamp: Stamp
    partition: Mapping[str, str | None]
    """The values that its folders' names give, as in year=2024/."""
    is_small: bool = False

    def open(self, wanted: Wanted, care: Care, spare: Path) -> OpenTable:
        """Open the file. `spare` is a path that it may use for a copy."""
        start, named, options = _start(self.path), wanted.named, wanted.options
        if start.startswith(_WORKBOOKS):
            from evenhand.tables.workbook import read_workbook

            return read_workbook(self.path, self.name, named, options, wanted.groups)
        if options.get("sheet") is not None:
            raise InputError(f"{option('sheet')} is for workbooks, and {self.name} is not one. Leave it out.")
        if start.startswith(_PARQUET):
            return self._typed(pl.scan_parquet(self.path, glob=False, hive_partitioning=False), named)
        if _MARKUP.match(start):
            raise InputError(
                f"{self.name} is a web page or XML. Open it in Excel, and save it as .xlsx or CSV."
            )
        with _decoding(self.name, options.get("encoding")):
            if _JSON.match(start) or self.name.lower().endswith((".jsonl", ".ndjson")):
                is_strict = start.startswith(b"{") and care is not Care.REWRITTEN
                path = self.path if is_strict else json_lines.rewrite(self.path, self.name, spare)
                return self._typed(json_lines.scan(path), named)
            return self._delimited(wanted, care, spare)

    def _typed(self, frame: pl.LazyFrame, named: Mapping[str, str]) -> OpenTable:
        frame = frame.with_columns(
            pl.lit(value, pl.String).alias(key) for key, value in self.partition.items()
        )
        header = Header.of(frame.collect_schema())
        for missing in absent(named, header.written):
            raise no_column(missing, named[missing], header.names, f" in {self.name}")
        frame = frame.rename(dict(zip(header.written, header.names, strict=True)))
        frame = frame.with_row_index(ROW, 1)
        # Parquet can pack any number of rows into a small file.
        if self.is_small and frame.select(pl.len()).collect().item() * len(header.names) <= SMALL_INPUT:
            return replace(OpenTable.of(frame.collect(), header), names=(self.name,))
        return OpenTable(nw.from_native(frame), header, (self.name,))

    def _delimited(self, wanted: Wanted, care: Care, spare: Path) -> OpenTable:
        path, layout = self.path, delimited.find_layout(self.path, self.name, wanted.named)
        refuse_ids(layout.header, delimited.data_rows(path, layout), wanted.groups)
        named, is_no = wanted.named, blank_means_no(wanted.options)
        scannable = layout.scannable and care is not Care.REWRITTEN
        if not scannable or (is_no and not delimited.has_only_full_rows(path, layout)):
            path, layout = (
                spare,
                delimited.rewrite(path, self.name, layout, named, spare, blank_means_no=is_no),
            )
        decimal = wanted.options.get("decimal")
        if self.is_small:
            table = OpenTable.of(delimited.scan(path, layout, named).collect(), layout.header)
        else:
            quick = care is Care.NAMED_COLUMNS and bool(named) and not decimal
            frame = nw.from_native(delimited.scan(path, layout, named, quick=quick))
            table = OpenTable(frame, layout.header, first_rows=layout.first_rows)
        table = replace(table, names=(self.name,), separator=layout.separator, decimal=decimal)
        return without_total(table, layout.total)


def unpacked(path: Path, name: str, encoding: str | None, spare: Path) -> Path:
    """Give a path that holds the file's content uncompressed and, if it is text, in UTF-8."""
    if _start(path).startswith(_GZIP):
        import gzip

        try:
            with gzip.open(path) as packed, spare.with_suffix(".unpacked").open("wb") as copy:
                shutil.copyfileobj(packed, copy, 2**20)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot unpack {name}: {reason(error)}. Get a new copy of it.") from None
        path = Path(copy.name)
    if encoding is None or _start(path).startswith((_PARQUET, *_WORKBOOKS)):
        return path
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, TypeError):
        raise InputError(f"encoding: {encoding!r} is not known. Try cp1252, cp949 or utf-16.") from None
    with _decoding(name, encoding):
        return _copy_text(path, encoding, spare.with_suffix(".decoded"))


def _copy_text(path: Path, encoding: str, copy: Path) -> Path:
    with (
        path.open(encoding=encoding, newline="") as text,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        shutil.copyfileobj(text, out, 2**20)
    return copy


@contextmanager
def _decoding(name: str, encoding: str | None) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding or 'UTF-8'} text. Give its encoding with {option('encoding')}, such as "
            "cp1252 (Western Windows), cp949 (Korean Windows) or utf-16, or save it as CSV UTF-8."
        ) from None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)
