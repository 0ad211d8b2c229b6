"""What an engine gives back: single rows or the cells of a group-by, in one shape and not yet checked."""

from dataclasses import dataclass

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.errors import InputError, listed
from evenhand.stats.arrays import Floats
from evenhand.tables.coded import Coded, coded
from evenhand.tables.limits import check_distinct, look_ahead
from evenhand.tables.reading import Reading, role
from evenhand.tables.table import MOST_CELLS, Frame, collect, is_finite

_FINITE = role("finite")
FINITE_SCORE = nw.col(_FINITE)
"""For a `score_key` to use: the score, or 0 where there is none. Such rows have cells of their own."""
_BATCH = 1_000_000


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


def grouped_cells(reading: Reading, score_key: nw.Expr | None, *, many: bool, ranges: bool = False) -> Cells:
    """Count in the engine. `score_key` says which scores may share a cell.

    `many` says that there may be thousands of cells. `ranges` asks for each one's greatest score too.
    """
    score, count, weight = (reading.numbers.get(role(name)) for name in ("score", "count", "weight"))
    keys = reading.keys
    keys |= {
        f"has_{name}": is_finite(number) for name, number in _given(score=score, count=count, weight=weight)
    }
    values, mass, frame = {}, None, reading.frame
    if count is not None:
        mass = values["count"] = count.fill_null(0)
    if weight is not None:
        mass = values["weight"] = weight.fill_null(0) if mass is None else mass * weight.fill_null(0)
        values["weight_squared"] = mass * weight.fill_null(0)
    if score is not None and score_key is not None:
        frame = frame.with_columns(nw.when(is_finite(score)).then(score).otherwise(0.0).alias(_FINITE))
        keys["score_key"], values["least"] = score_key, FINITE_SCORE
        if ranges:
            values["greatest"] = FINITE_SCORE
            keys |= {} if mass is None else {"has_mass": mass > 0}
        else:
            values["moment"] = FINITE_SCORE if mass is None else FINITE_SCORE * mass
    rows = frame.select(**keys, **values)
    if many and reading.table.is_local and reading.table.height is None:
        cells = _in_batches(rows, list(keys), list(values))
    else:
        cells = _added(rows, list(keys), list(values), nw.len())
    if cells.height > MOST_CELLS:
        check_distinct(reading, cells)
        raise InputError(
            f"by: {listed(reading.roles.grouping)} makes more than {MOST_CELLS:,} counts. Use fewer groups."
        )
    if values:  # engines give cells in any order, which would change the last digit of later sums
        cells = cells.sort(list(keys))
    return _from_totals(cells, _keys(reading, cells))


def _added(frame: Frame, keys: list[str], values: list[str], rows: nw.Expr) -> pl.DataFrame:
    ends = {"least": nw.col("least").min(), "greatest": nw.col("greatest").max()}
    totals = {name: ends[name] if name in ends else nw.col(name).sum() for name in values}
    return collect(frame.group_by(*keys).agg(rows=rows, **totals).head(MOST_CELLS + 1))


def _in_batches(frame: Frame, keys: list[str], values: list[str]) -> pl.DataFrame:
    """Past a few thousand cells, Polars' own group-by holds the rows in memory until it has seen them all."""
    frame = frame.with_columns(rows=nw.lit(1, nw.Int64))
    cells = pl.DataFrame(schema=frame.to_native().collect_schema())
    for batch in frame.to_native().collect_batches(chunk_size=_BATCH, maintain_order=False):
        so_far = pl.concat([cells, batch], rechunk=False)
        cells = _added(nw.from_native(so_far.lazy()), keys, values, nw.col("rows").sum()).select(
            so_far.columns
        )
        if cells.height > MOST_CELLS:
            break
    return cells


def _keys(reading: Reading, frame: pl.DataFrame) -> dict[str, Coded]:
    return {name: coded(frame[name]) for name in reading.key_columns}


def _from_totals(cells: pl.DataFrame, keys: dict[str, Coded]) -> Cells:
    def usable(name: str, role_name: str) -> Floats | None:
        values = _floats(cells, name)
        return None if values is None else np.where(cells[f"has_{role_name}"].to_numpy(), values, np.nan)

    rows = cells["rows"].to_numpy().astype(np.float64)
    count, weight = usable("count", "count"), usable("weight", "weight")
    mean = least = usable("least", "score")
    if least is not None and (moment := _floats(cells, "moment")) is not None:
        mass = next(each for each in (weight, count, rows) if each is not None)
        mean = np.divide(moment, mass, out=least.copy(), where=mass > 0)
    greatest = usable("greatest", "score")
    squared, key = _floats(cells, "weight_squared"), _floats(cells, "score_key")
    return Cells(cells.height, keys, rows, mean, least, greatest, count, weight, squared, key)


def _floats(frame: pl.DataFrame, name: str) -> Floats | None:
    series = frame.get_column(name, default=None)
    return None if series is None else series.to_numpy().astype(np.float64, copy=False)


def _given(**numbers: nw.Expr | None) -> list[tuple[str, nw.Expr]]:
    return [(name, number) for name, number in numbers.items() if number is not None]
