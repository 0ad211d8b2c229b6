"""Write a table again with its decisions, one batch at a time."""

import csv
import io
import shutil
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from evenhand.core.arrays import Floats
from evenhand.core.errors import InputError
from evenhand.tables.table import Table
from evenhand.tables.writing import defused

Batches = Iterable[tuple[pl.DataFrame, Floats]]

_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".parquet")
_DECISION = "evenhand:decision"


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"out: decisions are written as .csv, .tsv or .parquet, not {path.suffix}. Rename it."
        )


def write_decided(table: Table, batches: Batches, column: str, draft: Path) -> None:
    """`draft` stands in a folder of its own, which also takes the pieces."""
    names = list(table.header.names)
    frames = (
        rows.select(*map(pl.col, names), pl.Series(_DECISION, decision, nan_to_null=True).cast(pl.Int8))
        for rows, decision in batches
    )
    if draft.suffix.lower() == ".parquet":
        schema = table.frame.to_native().select(*map(pl.col, names)).collect_schema()
        _write_parquet(frames, pl.Schema({**schema, _DECISION: pl.Int8}), column, draft)
    else:
        _write_csv(table, frames, column, draft)


def _write_parquet(frames: Iterable[pl.DataFrame], schema: pl.Schema, column: str, draft: Path) -> None:
    pieces = [pl.LazyFrame(schema=schema)]
    for index, frame in enumerate(frames):
        frame.write_parquet(piece := draft.with_name(f"{draft.name}.{index}"), compression="lz4")
        pieces.append(pl.scan_parquet(piece, glob=False, hive_partitioning=False))
    pl.concat(pieces).rename({_DECISION: column}).sink_parquet(draft)


def _write_csv(table: Table, frames: Iterable[pl.DataFrame], column: str, draft: Path) -> None:
    if nested := [name for name in table.header.names if table.schema[name].is_nested()]:
        raise InputError(
            f"out: CSV cannot hold the lists in the column {nested[0]!r}. Write a .parquet file."
        )
    # A CSV file's cells stay as they are. Text from anywhere else must not turn into a formula on the way.
    is_copy = table.separator is not None
    separator = "\t" if draft.suffix.lower() == ".tsv" else ";" if table.separator == ";" else ","
    header = io.StringIO()
    names = [*table.header.written, column]
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(
        names if is_copy else map(defused, names)
    )
    is_ascii = header.getvalue().isascii()
    with draft.open("wb") as file:
        file.write(header.getvalue().encode())
        for frame in frames:
            text = io.BytesIO()
            (frame if is_copy else _for_spreadsheets(frame)).write_csv(
                text, include_header=False, separator=separator
            )
            is_ascii = is_ascii and text.getvalue().isascii()
            file.write(text.getbuffer())
    if not is_ascii:  # Excel takes a file for UTF-8 only if it starts with a byte order mark
        body = draft.rename(draft.with_name(f"{draft.name}.body"))
        with body.open("rb") as source, draft.open("wb") as file:
            file.write("\ufeff".encode())
            shutil.copyfileobj(source, file, 2**20)


def _for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    changed = []
    for series in frame:
        if series.dtype in (pl.String, pl.Categorical, pl.Enum):
            text = series.cast(pl.String)
            suspects = text.filter(text.str.contains(r"^[\s=+\-@]")).unique().to_list()
            changed.append(text.replace(suspects, list(map(defused, suspects))) if suspects else text)
        elif series.dtype == pl.Float64:  # a workbook's whole numbers are floats
            changed.append(series.cast(pl.String).str.strip_suffix(".0"))
    return frame.with_columns(changed)
