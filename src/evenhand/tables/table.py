"""An open table, wherever its rows live."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.errors import InputError
from evenhand.stats.arrays import Floats
from evenhand.tables.columns import Header
from evenhand.tables.digest import Stamp
from evenhand.tables.numerals import style_of, with_number

ROW = "evenhand:row"
"""In a file's frame: the row's number, from 1 below the header, blank rows included."""
FILE = "evenhand:file"
"""In a file's frame: the file's position in `OpenTable.names`."""
SAMPLE_ROWS = 10_000
MOST_CELLS = 2_000_000
"""The most counts that a query brings back from an engine."""

Frame = nw.LazyFrame[Any]


@dataclass(frozen=True, eq=False)
class OpenTable:
    frame: Frame
    """Columns go by `header.names`. Those of a CSV file are all text."""
    header: Header
    names: tuple[str, ...] = ()
    """The files' names."""
    paths: tuple[str, ...] = ()
    stamps: tuple[Stamp, ...] = ()
    height: int | None = None
    """The number of rows, where they are all in memory."""
    separator: str | None = None
    sheet: str | None = None
    header_row: int = 0
    """The header's row number in a workbook's sheet."""
    total_rows: int = 0
    """Closing rows of totals that were left out."""
    decimal: str | None = None
    parts: tuple[Frame, ...] = ()
    """Each file's own frame, where there are several."""
    rows: pl.DataFrame | None = None
    """What `frame` holds, where that needs no query."""
    first_rows: Sequence[Sequence[str]] = ()
    """The start of a large CSV file, which costs nothing to look at."""

    @classmethod
    def of(cls, rows: pl.DataFrame, header: Header) -> "OpenTable":
        return cls(nw.from_native(rows.lazy()), header, height=rows.height, rows=rows)

    @cached_property
    def schema(self) -> nw.Schema:
        return self.frame.collect_schema()

    @property
    def is_local(self) -> bool:
        """Whether Polars reads the rows in this process, and so knows their order."""
        return self.frame.implementation.is_polars()

    def is_text(self, column: str) -> bool:
        return self.schema[column] in (nw.String, nw.Categorical, nw.Enum, nw.Object)

    def with_number(self, frame: Frame, column: str, name: str, *, whole: bool = False) -> Frame:
        """Add a column's numbers to a frame as Float64. What cannot be read is null."""
        dtype = self.schema[column]
        if self.is_text(column):
            # Where semicolons part the columns, or people are counted, 1.000 may well be a thousand.
            trust_point = self.separator != ";" and not whole
            style = style_of(self.sample(column), self.decimal, trust_point=trust_point)
            return with_number(frame, column, style, name)
        if not (dtype.is_numeric() or dtype in (nw.Boolean, nw.Unknown)):
            raise InputError(f"The column {column!r} must hold numbers, but its type is {dtype}.")
        return frame.with_columns(nw.col(column).cast(nw.Float64).alias(name))

    def rounded(self, column: str, cuts: Sequence[float] | Floats) -> Floats:
        """Round cuts to a column's own precision, so that a Float32 0.7 is at least 0.7 on every engine."""
        exact = np.asarray(cuts, dtype=np.float64)
        with np.errstate(over="ignore"):
            return exact.astype(np.float32).astype(np.float64) if self.schema[column] == nw.Float32 else exact

    def sample(self, column: str) -> pl.Series:
        """Give a text column's values: all of those in memory, or else the first of each file."""
        frames = [part.select(nw.col(column).cast(nw.String)) for part in self.parts or [self.frame]]
        if self.height is None:
            frames = [frame.head(SAMPLE_ROWS) for frame in frames]
        return pl.concat([collect(frame) for frame in frames]).to_series()

    def numbered(self) -> "OpenTable":
        """Number the rows before any are left out, for the sake of messages."""
        if not self.is_local or ROW in self.schema:
            return self
        return replace(self, frame=nw.from_native(self.frame.to_native().with_row_index(ROW, 1)), rows=None)

    def place(self, row: dict[str, Any]) -> str:
        """Say where a row is, as words to follow its value. Nothing, where rows have no order."""
        if ROW not in row:
            return ""
        if not self.names:
            return f" in row {row[ROW]:,}"
        file = f" of {self.names[row[FILE]]}" if len(self.names) > 1 else ""
        header = " (counting from below the header)" if self.separator or self.sheet else ""
        if self.sheet and not file:
            header = f" (row {row[ROW] + self.header_row:,} of the sheet {self.sheet!r})"
        return f" in row {row[ROW]:,}{file}{header}"


def collect(frame: Frame) -> pl.DataFrame:
    native = frame.to_native()
    # Narwhals would rename Polars' errors, which say when a file needs a more careful reading.
    return (
        native.collect() if isinstance(native, pl.LazyFrame) else frame.collect(backend="polars").to_native()
    )


def steps(number: nw.Expr, cuts: Sequence[float] | Floats) -> nw.Expr:
    """Count the cuts that a number reaches. Unlike arithmetic, comparing is exact on every engine."""
    dtype = nw.Int8 if len(cuts) < 127 else nw.Int32
    reached = [(number >= float(cut)).cast(dtype) for cut in cuts]
    return sum(reached[1:], start=reached[0])


def is_finite(number: nw.Expr) -> nw.Expr:
    """False for null too. Engines disagree on how NaN compares, so every comparison stands behind this."""
    return number.is_finite().fill_null(False)
