"""Apply a policy to a file, and say what was decided."""

import csv
import io
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, Literal

import polars as pl

from evenhand.errors import InputError, answer, reason
from evenhand.language import Language
from evenhand.report.document import Document, Record
from evenhand.report.result import Result
from evenhand.stats.arrays import Ints
from evenhand.stats.names import group_name
from evenhand.tables.checks import source_of
from evenhand.tables.readers.series import to_series
from evenhand.tables.source import Source
from evenhand.tables.table import OpenTable
from evenhand.tables.writing import defused, write_whole
from evenhand.tools.thresholds.decided import Decided
from evenhand.tools.thresholds.decided_text import applied_document, warn_of_doubts
from evenhand.tools.thresholds.deciding import (
    Request,
    check_free,
    decided_batches,
    is_lazy,
    open_rows,
)
from evenhand.tools.thresholds.record import PolicyRecord

_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".parquet")
_DECISION = "evenhand:decision"


@dataclass(repr=False, eq=False)
class Applied(Result):
    """What `Policy.apply` returns: how many rows of each group were selected."""

    decided: Decided
    source: Source
    out: str

    @property
    def drifted(self) -> bool:
        """Whether a difference between groups' selection rates has clearly moved by 5 points or more."""
        return self.decided.drift is not None

    def to_dict(self) -> dict[str, Any]:
        groups = [None, *map(list, self.decided.record.decider.groups)]
        cells, drift = self.decided.cells, self.decided.drift
        return {
            "schema": 1,
            "out": self.out,
            **_totals(cells.sum(axis=0)),
            "beyond_fitted_scores": self.decided.beyond,
            "drift_checked": self.decided.checks_drift,
            "drifted": self.drifted,
            "drift": drift and drift.to_dict(self.decided.record.decider.groups),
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
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"out: decisions are written as .csv, .tsv or .parquet, not {out.suffix}.",
            f"out: 판정은 {out.suffix} 형식이 아니라 .csv, .tsv, .parquet 형식으로 씁니다.",
            answer("Write CSV", "CSV로 씁니다", out=str(out.with_suffix(".csv"))),
        )
    if is_lazy(request.data):
        raise InputError(
            "data: a lazy frame is best written by its own engine. Write what `decide` returns.",
            "data: 지연 프레임은 그 엔진으로 쓰는 편이 낫습니다. `decide`의 반환값을 쓰세요.",
        )
    decided = Decided(record)
    with write_whole(out, request.data) as draft, open_rows(record.decider, request) as reading:
        table = reading.table
        check_free(table, column)
        frames = (
            pl.DataFrame(
                {name: to_series(raw) for name, raw in rows.items()}
                | {_DECISION: pl.Series(decision, nan_to_null=True).cast(pl.Int8)}
            )
            for rows, decision in decided_batches(decided, reading, carried=table.header.names)
        )
        (_write_parquet if out.suffix.lower() == ".parquet" else _write_csv)(table, frames, column, draft)
        source = source_of(reading, {})
    warn_of_doubts(decided)
    asked = replace(source.asked, unknown=(), bins={}, score_type=None)  # those are the policy's own
    return Applied(
        decided, replace(source, asked=asked, remarks={"where": asked.where}, digests=tuple), out.name
    )


def _totals(cells: Ints) -> dict[str, int]:
    return {"rows": int(cells.sum()), "selected": int(cells[1]), "blank": int(cells[2])}


def _write_parquet(table: OpenTable, frames: Iterable[pl.DataFrame], column: str, draft: Path) -> None:
    with TemporaryDirectory(prefix=".evenhand-", dir=draft.parent) as folder:
        pieces = []
        for index, frame in enumerate(frames):
            _sink(frame.lazy(), piece := Path(folder, str(index)), "lz4")
            pieces.append(pl.scan_parquet(piece, glob=False, hive_partitioning=False))
        empty = pl.LazyFrame(schema=dict.fromkeys(table.header.names, pl.String) | {_DECISION: pl.Int8})
        _sink(pl.concat(pieces or [empty], how="vertical_relaxed").rename({_DECISION: column}), draft, "zstd")


def _sink(frame: pl.LazyFrame, path: Path, compression: Literal["lz4", "zstd"]) -> None:
    try:
        frame.sink_parquet(path, compression=compression)
    except pl.exceptions.ComputeError as error:
        if "os error" not in str(error):  # how Polars reports a full disk
            raise
        raise OSError(reason(error)) from None


def _write_csv(table: OpenTable, frames: Iterable[pl.DataFrame], column: str, draft: Path) -> None:
    if nested := [name for name in table.header.names if table.type_of(name) == "nested"]:
        raise InputError(
            f"out: CSV cannot hold the lists in the column {nested[0]!r}. Write a .parquet file.",
            f"out: CSV에는 {nested[0]!r} 열의 리스트를 담을 수 없습니다. .parquet 파일로 쓰세요.",
        )
    # A CSV file's cells stay as they are. Text from anywhere else must not turn into a formula on the way.
    is_copy = all(reader.separator for reader in table.readers)
    separator = (
        "\t"
        if draft.suffix.lower() == ".tsv"
        else ";"
        if any(reader.separator == ";" for reader in table.readers)
        else ","
    )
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
        with TemporaryFile(dir=draft.parent) as body, draft.open("r+b") as file:
            shutil.copyfileobj(file, body, 2**20)
            for stream in (body, file):
                stream.seek(0)
            file.write("\ufeff".encode())
            shutil.copyfileobj(body, file, 2**20)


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
