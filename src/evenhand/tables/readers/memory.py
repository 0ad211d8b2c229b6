"""Dataframes and loose arrays. Only the columns that are asked for are converted."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series

from evenhand.errors import InputError
from evenhand.tables.columns import Raw
from evenhand.tables.header import Header, Named, absent, unused
from evenhand.tables.options import SEVERAL
from evenhand.tables.readers.engine import Engine
from evenhand.tables.readers.reader import FEW_ROWS, Batch, GroupBy, Reader
from evenhand.tables.readers.series import to_raw, type_of

Columns = tuple[Header, Callable[[int], Any]]


class Memory(Reader):
    def __init__(self, data: Any, columns: Columns, named: Named, loose: Mapping[str, Any]) -> None:
        """`loose` has the values of each argument that did not name columns. `self.loose` names them."""
        super().__init__()
        header, take = columns
        if is_pandas_dataframe(data) and any(data.index.names):
            for name in absent(named, header.written):
                if not absent([name], data.index.names):
                    raise InputError(
                        f"{named[name]}: {name!r} is in the index. Make it a column with .reset_index().",
                        f"{named[name]}: {name!r} 값은 인덱스에 있습니다. .reset_index()로 열로 바꾸세요.",
                    )
        header.require(named)
        self._take, self._positions = take, {name: at for at, name in enumerate(header.names)}
        self._raw: dict[str, Raw] = {}
        self._first: dict[str, tuple[str, Any]] = {}
        self.loose: dict[str, list[str]] = {}
        for name, argument in named.items():
            self._column(header.find(name, argument))
        added: list[str] = []
        for argument, value in loose.items():
            for name, values in _split(argument, value):
                added.append(name := unused(name, [*header.names, *added]))
                self.loose.setdefault(argument, []).append(name)
                self._add(name, argument, values)
        self.header = Header((*header.written, *added), (*header.names, *added))

    def batches(self, names: Sequence[str], most: int | None = None) -> Iterator[Batch]:
        columns = {name: self._column(name)[:most] if most else self._column(name) for name in names}
        height = min(self.height or 0, most or self.height or 0)
        yield Batch(height, columns, range(1, height + 1))

    def grouped(self, group_by: GroupBy) -> Iterator[Batch]:
        columns = {name: self._column(name) for name in group_by.columns}
        if (
            (self.height or 0) <= FEW_ROWS
            or group_by.most
            or any(isinstance(raw, list) for raw in columns.values())
        ):
            return self.batches(group_by.columns, group_by.most)
        return Engine(nw.from_native(pl.DataFrame(columns).lazy()), {}).grouped(group_by)

    def type_of(self, name: str) -> str:
        return type_of(self._column(name))

    def _column(self, name: str) -> Raw:
        if name not in self._raw:
            self._add(name, f"data[{name!r}]", self._take(self._positions[name]))
        return self._raw[name]

    def _add(self, name: str, argument: str, values: Any) -> None:
        """Put a column beside the others, once it is certain that their rows belong together."""
        raw = self._raw[name] = to_raw(values, argument)
        first, self.height = self._first.setdefault("size", (argument, len(raw)))
        if len(raw) != self.height:
            raise InputError(
                f"{first} has {self.height:,} values, but {argument} has {len(raw):,}. They need one for "
                "each row.",
                f"{first}의 값은 {self.height:,}개인데 {argument}의 값은 {len(raw):,}개입니다. 행마다 "
                "하나씩 있어야 합니다.",
            )
        if is_pandas_series(values):
            first, index = self._first.setdefault("index", (argument, values.index))
            if not values.index.equals(index):
                raise different_indexes(first, argument)


def different_indexes(first: str, second: str) -> InputError:
    return InputError(
        f"{first} and {second} have different pandas indexes, so their rows may not belong together. Pair "
        "them by index with .reindex(), or by position with .to_numpy().",
        f"{first}, {second}의 pandas 인덱스가 달라 행이 서로 어긋날 수 있습니다. 인덱스로 맞추려면 "
        ".reindex()를, 순서로 맞추려면 .to_numpy()를 쓰세요.",
    )


def columns_of(data: Any) -> Columns | None:
    """Give the names of a table that is in memory, and a way to take one column. None if it is not one."""
    if data is None or isinstance(data, Mapping):
        return Header.of(data or {}), list((data or {}).values()).__getitem__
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


def _split(argument: str, value: Any) -> list[tuple[str, Any]]:
    """Split an argument's values into named columns."""
    several = [value]
    if (table := columns_of(value)) and (argument in SEVERAL or len(table[0].names) == 1):
        return [(name, table[1](position)) for position, name in enumerate(table[0].names)]
    if argument in SEVERAL and isinstance(value, np.ndarray) and value.ndim == 2:
        several = list(value.T)
    elif argument in SEVERAL and isinstance(value, list | tuple) and value and _is_column(value[0]):
        is_rows = all(isinstance(row, tuple) and len(row) == len(value[0]) for row in value)
        several = list(zip(*value, strict=True)) if is_rows else list(value)
    default = "group" if argument == "by" else argument
    return [(_name_of(values) or default, values) for values in several]


def _is_column(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _name_of(values: Any) -> str:
    name = getattr(values, "name", None)
    return name.strip() if isinstance(name, str) else ""
