"""Apply a policy to a file, and say what was decided."""

import csv
import io
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from evenhand.errors import InputError
from evenhand.language import Language
from evenhand.report.document import Document, Record
from evenhand.report.result import Result
from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.names import group_name
from evenhand.tables.reading import Reading
from evenhand.tables.source import Asked, Source
from evenhand.tables.table import OpenTable
from evenhand.tables.writing import defused, write_whole
from evenhand.tools.thresholds.decided import Decided, applied_document, warn_of_doubts
from evenhand.tools.thresholds.deciding import Request, Tally, check_free, decided_batches, is_lazy, with_rows
from evenhand.tools.thresholds.record import PolicyRecord

Batches = Iterable[tuple[pl.DataFrame, Floats]]

_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".parquet")
_DECISION = "evenhand:decision"


@dataclass(repr=False, eq=False)
class Applied(Result):
    """What `Policy.apply` returns: how many rows of each group were selected."""

    decided: Decided
    source: Source
    out: str

    def to_dict(self) -> dict[str, Any]:
        groups = [None, *map(list, self.decided.record.decider.groups)]
        cells = self.decided.cells
        return {
            "schema": 1,
            "out": self.out,
            **_totals(cells.sum(axis=0)),
            "beyond_fitted_scores": self.decided.beyond,
            "groups": [{"group": group, **_totals(row)} for group, row in zip(groups, cells, strict=True)],
            "source": self.source.to_dict(),
        }

    def records(self) -> list[Record]:
        names = [None, *map(group_name, self.decided.record.decider.groups)]
        rows = zip(names, self.decided.cells, strict=True)
        return [{"group": name, **_totals(row)} for name, row in rows if name or row.any()]

    def document(self, lang: Language) -> Document:
        return applied_document(self.decided, self.source, self.out, lang)


def apply(record: PolicyRecord, request: Request, out: Path, column: str) -> Applied:
    check_suffix(out)
    if is_lazy(request.data):
        raise InputError("data: a lazy frame is best written by its own engine. Write what `decide` returns.")

    def write(reading: Reading) -> tuple[Source, Tally]:
        table, roles, tally = reading.table, reading.roles, Tally(record, reading)
        check_free(table, column)
        batches = decided_batches(record.decider, reading, tally, carried=table.header.names)
        write_decided(table, batches, column, draft)
        asked = Asked(roles.by, where=roles.where, total_rows_left_out=table.total_rows)
        asked = replace(asked, score=roles.single["score"], id=roles.single.get("id"))
        return Source(
            table.names, asked, reading.filtered, remarks={"where": roles.where}, paths=table.paths
        ), tally

    with write_whole(out, request.data) as draft:
        source, tally = with_rows(record.decider, request, write, everything=True)
    warn_of_doubts(tally.decided)
    return Applied(tally.decided, source, out.name)


def _totals(cells: Ints) -> dict[str, int]:
    return {"rows": int(cells.sum()), "selected": int(cells[1]), "blank": int(cells[2])}


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"out: decisions are written as .csv, .tsv or .parquet, not {path.suffix}. Rename it."
        )


def write_decided(table: OpenTable, batches: Batches, column: str, draft: Path) -> None:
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


def _write_csv(table: OpenTable, frames: Iterable[pl.DataFrame], column: str, draft: Path) -> None:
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
