"""What an engine gives back: single rows or the cells of a group-by, in one shape and not yet checked."""

from dataclasses import dataclass

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.core.arrays import Floats
from evenhand.core.errors import InputError, listed
from evenhand.tables.coded import Coded, coded
from evenhand.tables.limits import check_distinct
from evenhand.tables.reading import Reading, role
from evenhand.tables.table import MOST_CELLS, SAMPLE_ROWS, collect, is_finite

_ROWS_FOR_EACH_GROUP = 50


@dataclass(frozen=True, eq=False)
class Cells:
    """The numbers are NaN wherever the rows had none that could be used."""

    size: int
    keys: dict[str, Coded]
    rows: Floats | None = None
    """None means that each cell is one row."""
    score: Floats | None = None
    least_score: Floats | None = None
    greatest_score: Floats | None = None
    count: Floats | None = None
    weight: Floats | None = None
    weight_squared: Floats | None = None
    score_key: Floats | None = None


def row_cells(reading: Reading, rows: pl.DataFrame | None = None) -> Cells:
    """Give one cell for each row. `rows` is the reading's keys and numbers, if they are collected already."""
    if rows is None:
        look_ahead(reading)
        rows = reading.rows()
    score, count, weight = (_floats(rows, role(name)) for name in ("score", "count", "weight"))
    squared = None
    if weight is not None:
        people = 1 if count is None else np.nan_to_num(count)
        weight, squared = people * weight, people * weight**2
    return Cells(rows.height, _keys(reading, rows), None, score, score, score, count, weight, squared)


def grouped_cells(reading: Reading, score_key: nw.Expr | None = None, *, greatest: bool = False) -> Cells:
    """Count in the engine. `score_key` says which scores may share a cell."""
    keys, values = reading.keys, {}
    score, count, weight = (reading.numbers.get(role(name)) for name in ("score", "count", "weight"))
    keys |= {
        f"has_{name}": is_finite(number) for name, number in _given(score=score, count=count, weight=weight)
    }
    mass = None
    if count is not None:
        mass = values["count"] = count.fill_null(0)
    if weight is not None:
        mass = values["weight"] = weight.fill_null(0) if mass is None else mass * weight.fill_null(0)
        values["weight_squared"] = mass * weight.fill_null(0)
    totals = {name: nw.col(name).sum() for name in values}
    frame = reading.frame
    if score is not None and score_key is not None:
        finite = nw.when(is_finite(score)).then(score).otherwise(0.0)
        frame = frame.with_columns(finite.alias("evenhand:finite"))
        keys["score_key"] = score_key
        values |= {"score": FINITE_SCORE, "moment": FINITE_SCORE if mass is None else FINITE_SCORE * mass}
        totals |= {"moment": nw.col("moment").sum(), "least": nw.col("score").min()}
        if greatest:
            totals["greatest"] = nw.col("score").max()
            keys |= {} if mass is None else {"has_mass": mass > 0}
    query = frame.select(**keys, **values).group_by(*keys).agg(rows=nw.len(), **totals)
    cells = collect(query.head(MOST_CELLS + 1))
    if cells.height > MOST_CELLS:
        check_distinct(reading, cells)
        raise InputError(
            f"by: {listed(reading.roles.grouping)} makes more than {MOST_CELLS:,} counts. Use fewer groups."
        )
    if totals:  # engines give cells in any order, which would change the last digit of later sums
        cells = cells.sort(list(keys))
    return _from_totals(cells, _keys(reading, cells))


FINITE_SCORE = nw.col("evenhand:finite")
"""For a `score_key` to use: the score, or 0 where there is none. Such rows have cells of their own."""


def look_ahead(reading: Reading) -> None:
    """Refuse an ID column from the first rows, before a group-by on it fills the memory."""
    size, height = SAMPLE_ROWS, reading.table.height
    if _start_repeats(reading):
        return
    while reading.key_columns and (height is None or height > 10 * size):
        distinct = collect(reading.frame.head(size).select(**reading.keys).unique())
        if distinct.height * _ROWS_FOR_EACH_GROUP < size:
            return
        check_distinct(reading, distinct)
        if distinct.height > MOST_CELLS:
            return
        size *= 10


def _start_repeats(reading: Reading) -> bool:
    """Whether the first rows of a CSV file already show each column's values coming round again."""
    rows, names = reading.table.first_rows, reading.table.header.names
    if not rows:
        return False
    for at in (names.index(column) for column in reading.key_columns.values() if column in names):
        values = ["".join(row[at : at + 1]) for row in rows]
        if not 1 < len(set(values)) == len(set(values[: len(values) // 2])):
            return False
    return True


def _keys(reading: Reading, frame: pl.DataFrame) -> dict[str, Coded]:
    return {name: coded(frame[name]) for name in reading.key_columns}


def _from_totals(cells: pl.DataFrame, keys: dict[str, Coded]) -> Cells:
    def usable(name: str, role_name: str) -> Floats | None:
        values = _floats(cells, name)
        return None if values is None else np.where(cells[f"has_{role_name}"].to_numpy(), values, np.nan)

    rows = cells["rows"].to_numpy().astype(np.float64)
    count, weight = usable("count", "count"), usable("weight", "weight")
    least, mean = usable("least", "score"), usable("moment", "score")
    if least is not None and mean is not None:
        mass = next(each for each in (weight, count, rows) if each is not None)
        mean = np.divide(mean, mass, out=least.copy(), where=mass > 0)
    greatest = usable("greatest", "score")
    squared, key = _floats(cells, "weight_squared"), _floats(cells, "score_key")
    return Cells(cells.height, keys, rows, mean, least, greatest, count, weight, squared, key)


def _floats(frame: pl.DataFrame, name: str) -> Floats | None:
    series = frame.get_column(name, default=None)
    return None if series is None else series.to_numpy().astype(np.float64, copy=False)


def _given(**numbers: nw.Expr | None) -> list[tuple[str, nw.Expr]]:
    return [(name, number) for name, number in numbers.items() if number is not None]
