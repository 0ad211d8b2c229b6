"""One column as a model's input: numbers if it holds numbers, and categories otherwise."""

import re
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.core.arrays import Floats
from evenhand.core.counts import Counts
from evenhand.core.errors import InputError, option
from evenhand.core.inputs import Categorical, Input, Numeric
from evenhand.core.names import fold, spell
from evenhand.tables.coded import Coded, coded
from evenhand.tables.faults import ambiguous_number
from evenhand.tables.limits import MOST_SPELLINGS
from evenhand.tables.numerals import MISSING_WORDS, is_ambiguous, style_of, with_number
from evenhand.tables.table import ROW, Table, collect

_GLANCE = 50
_CODE = r"^\s*0[0-9]+\s*$"
"""A leading zero marks a code, such as a postal one, which is no amount."""
_MANY_NUMBERS = 20


def input_of(
    rows: pl.DataFrame, name: str, table: Table, *, unknown: Sequence[str] = (), categorical: bool = False
) -> Input:
    """Read the column `name`. Among numbers, the texts in `unknown` are missing."""
    series, numbers = rows[name], None
    if series.dtype.is_nested():
        raise InputError(f"The column {name!r} must hold one number or text in each row, not several.")
    if not categorical and series.dtype.is_numeric():
        numbers = (series.cast(pl.Float64) if series.dtype.is_decimal() else series).to_numpy()
    elif not categorical and series.dtype in (pl.String, pl.Null):
        numbers = _numbers_in(rows, name, table, MISSING_WORDS | set(map(fold, unknown)))
    if numbers is None:
        return _categories(name, coded(series))
    if (infinite := np.isinf(numbers)).any():
        row = _row(rows, int(infinite.argmax()))
        if "inf" not in map(fold, unknown):
            raise InputError(
                f"The column {name!r} has {spell(row[name])!r}{table.place(row)}, which is not finite. "
                f"Correct or clear it, or count it as missing with {option('unknown', 'inf')}."
            )
        numbers = np.where(infinite, np.nan, numbers)
    return Numeric(name, numbers.astype(float, copy=False))


def _numbers_in(rows: pl.DataFrame, name: str, table: Table, missing: frozenset[str]) -> Floats | None:
    """Read a text column as numbers, if that is what it holds."""
    text = rows[name].cast(pl.String)
    first = text.head(_GLANCE).to_list()
    if (
        sum(not re.search(r"\d", value or "") and fold(value or "") not in missing for value in first)
        > len(first) / 2
    ):
        return None
    if text.str.contains(_CODE).any():
        return None
    style = style_of(text, table.decimal, trust_point=table.separator != ";")
    numbers = collect(with_number(nw.from_native(text.to_frame("text").lazy()), "text", style, "number"))[
        "number"
    ]
    unread = text.filter(numbers.is_null()).unique(maintain_order=True).head(MOST_SPELLINGS)
    strays = [value for value in unread if fold(value or "") not in missing]
    if not strays:
        return None if numbers.null_count() == len(numbers) > text.null_count() else numbers.to_numpy()
    place = table.place(_row(rows, text.index_of(strays[0]) or 0))
    start = f"The column {name!r} has {strays[0][:60]!r}{place}"
    if all(map(is_ambiguous, strays)):
        raise ambiguous_number(start)
    # Codes such as 250.1 and V57 mix many of each. As categories, true amounts would lose their order.
    distinct = numbers.drop_nulls().n_unique()
    if distinct > _MANY_NUMBERS and len(strays) <= max(3, distinct // 50):
        raise InputError(
            f"{start}, among numbers. Correct or clear it, or say that it means a missing value with "
            f"{option('unknown', strays[0])}."
        )
    return None


def _row(rows: pl.DataFrame, at: int) -> dict[str, Any]:
    return {ROW: at + 1} | rows.row(at, named=True)


def _categories(name: str, column: Coded) -> Categorical:
    held = np.flatnonzero(column.sizes)
    texts = [spell(column.values[at] or "") or None for at in held.tolist()]
    if len(texts) > MOST_SPELLINGS:  # an ID, which no model will use
        names = sorted(set(filter(None, texts)))
        position = {text: at for at, text in enumerate(names)}
        places = np.array([position.get(text or "", -1) for text in texts])
    else:
        spelled = Counts(
            (name,),
            tuple((text,) for text in texts),
            np.arange(len(texts)),
            people=column.sizes[held].astype(np.float64),
        )
        merged = spelled.with_spellings_merged()
        names = [text for (text,) in merged.groups if text is not None]
        places = np.where(merged.group < len(names), merged.group, -1)  # the unknown sorts last
    moves = np.zeros(len(column.values), dtype=np.intp)
    moves[held] = places
    return Categorical(name, moves.take(column.codes), tuple(names))
