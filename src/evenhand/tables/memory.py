"""Dataframes and loose arrays as an OpenTable. Only the columns that are needed are converted."""

from collections.abc import Callable, Mapping
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series

from evenhand.errors import InputError
from evenhand.tables.columns import Header, absent
from evenhand.tables.paths import reason
from evenhand.tables.series import to_series
from evenhand.tables.table import OpenTable

Loose = Mapping[str, tuple[str, Any]]
"""Columns that were passed as values: for each name, the argument that gave it and the values."""


def columns_of(data: Any) -> tuple[Header, Callable[[int], Any]] | None:
    """Give the names of a table that is in memory, and a way to take one column. None if it is not one."""
    if data is None or isinstance(data, Mapping):
        values = list((data or {}).values())
        return Header.of(data or {}), values.__getitem__
    if is_pandas_dataframe(data):
        names = list(data.columns)
        if data.columns.is_unique:
            return Header.of(names), lambda position: data[names[position]]
        return Header.of(names), lambda position: data.iloc[:, position]
    if isinstance(data, pl.DataFrame):
        return Header.of(data.columns), data.to_series
    if isinstance(data, np.ndarray) and data.dtype.names:
        return columns_of({name: data[name] for name in data.dtype.names})
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        return columns_of({key: [row.get(key) for row in data] for key in keys})
    if isinstance(data, np.ndarray | list | tuple):
        return None
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return Header.of(frame.columns), lambda position: frame[:, position].to_native()
    return None


def open_frame(data: Any, named: Mapping[str, str], loose: Loose, *, everything: bool) -> OpenTable:
    found = columns_of(data)
    if found is None:
        return _open_lazy(data, named, loose)
    header, take = found
    levels = data.index.names if is_pandas_dataframe(data) and any(data.index.names) else ()
    for name in absent(named, header.written) if levels else ():
        if name not in loose and not absent([name], levels):
            raise InputError(
                f"{named[name]}: {name!r} is in the index. Make it a column with .reset_index()."
            )
    positions = {header.position(*each): each[1] for each in named.items() if each[0] not in loose}
    if everything:
        positions = dict.fromkeys(range(len(header.names)), "data") | positions
    columns = {header.names[at]: (f"data[{header.names[at]!r}]", take(at)) for at in positions}
    rows = frame_of({**columns, **loose})
    header = Header((*header.written, *loose), (*header.names, *loose))
    return OpenTable.of(rows, header)


def frame_of(columns: Loose) -> pl.DataFrame:
    """Put columns side by side, once it is certain that their rows belong together."""
    series = {name: to_series(values, argument) for name, (argument, values) in columns.items()}
    sized = [(argument, len(series[name])) for name, (argument, _) in columns.items()]
    for argument, size in sized[1:]:
        if size != sized[0][1]:
            raise InputError(
                f"{sized[0][0]} has {sized[0][1]:,} values, but {argument} has {size:,}. "
                "They need one for each row."
            )
    indexed = [(argument, values.index) for argument, values in columns.values() if is_pandas_series(values)]
    for argument, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise InputError(
                f"{indexed[0][0]} and {argument} have different pandas indexes, so their rows may not belong "
                "together. Pair them by index with .reindex(), or by position with .to_numpy()."
            )
    return pl.DataFrame(series)


def _open_lazy(data: Any, named: Mapping[str, str], loose: Loose) -> OpenTable:
    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.LazyFrame):
        raise InputError(
            f"data must be a path or a dataframe, not {type(data).__name__}. "
            "To pass arrays, leave `data` out and give them as the other arguments."
        )
    refuse_loose(loose)
    header = Header.of(frame.collect_schema())
    renamed = {old: new for old, new in zip(header.written, header.names, strict=True) if old != new}
    columns = dict.fromkeys(header.find(*each) for each in named.items())
    try:
        frame = frame.rename(renamed) if renamed else frame
        frame.select(*columns)
    except Exception as error:  # each engine has its own kind
        raise InputError(
            f"The engine cannot select the columns by name: {reason(error)}. "
            "Rename those whose names hold a dot or other punctuation."
        ) from None
    return OpenTable(frame, header)


def refuse_loose(loose: Loose) -> None:
    for argument, _ in loose.values():
        raise InputError(f"{argument} must name a column when `data` is a file or a lazy frame.")
