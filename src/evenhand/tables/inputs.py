"""One column as a model's input: numbers if it holds numbers, and categories otherwise."""

import re

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.core.arrays import Floats
from evenhand.core.counts import Counts
from evenhand.core.errors import InputError
from evenhand.core.inputs import Categorical, Input, Numeric
from evenhand.core.names import fold, spell
from evenhand.tables.coded import Coded, coded
from evenhand.tables.faults import ambiguous_number
from evenhand.tables.limits import MOST_SPELLINGS
from evenhand.tables.numerals import MISSING_WORDS, is_ambiguous, style_of, with_number
from evenhand.tables.table import Table, collect

_GLANCE = 50
_CODE = r"^\s*0[0-9]+\s*$"
"""A leading zero marks a code, such as a postal one, which is no amount."""


def input_of(series: pl.Series, table: Table, *, categorical: bool = False) -> Input:
    if series.dtype.is_nested():
        raise InputError(f"The column {series.name!r} must hold one number or text in each row, not several.")
    numbers = None
    if not categorical and series.dtype.is_numeric():
        numbers = series.to_numpy() if series.dtype.is_integer() else series.cast(pl.Float64).to_numpy()
    elif not categorical and series.dtype in (pl.String, pl.Enum, pl.Null):
        numbers = _numbers_in(series, table)
    if numbers is None:
        return _categories(series.name, coded(series))
    numbers = numbers.astype(np.float64, copy=False)
    return Numeric(
        series.name, np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers
    )


def _numbers_in(series: pl.Series, table: Table) -> Floats | None:
    """Read a text column as numbers, if that is all it holds."""
    if not all(_may_be_number(value) for value in series.head(_GLANCE).to_list()):
        return None
    text = series.cast(pl.String)
    if text.str.contains(_CODE).any():
        return None
    style = style_of(text, table.decimal, trust_point=table.separator != ";")
    frame = with_number(nw.from_native(text.to_frame("text").lazy()), "text", style, "number")
    numbers = collect(frame)["number"]
    unread = [
        value
        for value in text.filter(numbers.is_null()).unique().sort()
        if fold(value or "") not in MISSING_WORDS
    ]
    if unread and all(map(is_ambiguous, unread)):
        raise ambiguous_number(f"The column {series.name!r} has {unread[0]!r}")
    return (
        None if unread or (numbers.null_count() == len(numbers) > text.null_count()) else numbers.to_numpy()
    )


def _may_be_number(value: str | None) -> bool:
    return bool(re.search(r"\d|^-?inf$", value or "")) or fold(value or "") in MISSING_WORDS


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
