"""One column in memory, from any library, as a Polars series."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from narwhals.dependencies import is_pandas_index, is_pandas_series

from evenhand.errors import InputError
from evenhand.stats.arrays import Ints
from evenhand.stats.names import spell
from evenhand.tables.numerals import NUMBER_LIKE, is_ambiguous
from evenhand.tables.repeats import repeats

_FEW = 5_000


def to_series(values: Any, argument: str) -> pl.Series:
    """Convert without a copy where the memory allows it, and without pyarrow."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(
            f"{argument} must be one value for each row, not {values!r:.60}. "
            "To name a column, pass `data` too."
        )
    try:
        return _converted(values, argument)
    except TypeError:
        raise InputError(
            f"{argument} must hold one number or text for each row, not lists of them."
        ) from None


def text_of(value: Any) -> str | None:
    """Give a value as a file would hold it, spaces included. A missing value is None."""
    if isinstance(value, str):
        return str.__str__(value)
    if _is_missing(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, Decimal):
        return format(value.normalize(), "f")
    return spell(value)


def _converted(values: Any, argument: str) -> pl.Series:
    if isinstance(values, pl.Series):
        return _from_objects(values.to_list()) if values.dtype == pl.Object else values
    if is_pandas_series(values) or is_pandas_index(values):
        return _from_pandas(values)
    is_arrow = hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")
    if is_arrow and len(getattr(values, "shape", ())) < 2:
        return pl.Series(values)
    if hasattr(values, "__array__"):
        return _from_numpy(np.asanyarray(values), argument)
    return _from_objects(list(values))


def _from_pandas(values: Any) -> pl.Series:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return _from_numbers(values.to_numpy())
    if isinstance(values.dtype, np.dtype) and values.dtype.kind == "M":
        return _from_numpy(values.to_numpy(), "")
    if getattr(values.dtype, "storage", None) == "pyarrow":
        return pl.Series(values.array.__arrow_array__())
    if values.dtype.name == "category":
        return _as_categories([*map(text_of, values.array.categories), None]).gather(values.array.codes)
    if values.dtype.kind == "O":
        objects = np.asarray(values, dtype=object)
        if found := repeats(objects):
            return _spread(*found)
        if len(objects) and isinstance(objects[0], str):
            with suppress(TypeError):  # at the first value that is not text
                return pl.Series(objects, dtype=pl.String)
    codes, distinct = values.factorize()
    return _spread(list(distinct), codes)


def _from_numpy(values: Any, argument: str) -> pl.Series:
    if values.ndim == 2 and values.shape[1] == 1:
        values = np.asarray(values)[:, 0]
    if values.ndim != 1:
        hint = " For predict_proba's output, take the column [:, 1]." if argument == "score" else ""
        raise InputError(f"{argument} must be one value for each row, not of shape {values.shape}.{hint}")
    if hasattr(values, "mask"):
        return _from_objects(values.tolist())
    if values.dtype.kind in "biuf":
        return _from_numbers(values)
    if values.dtype.kind == "M":
        return pl.Series(values.astype("datetime64[us]"))
    if values.dtype.kind in "UO" and (found := repeats(values)):
        return _spread(*found)
    return _from_objects(values.tolist())


def _from_numbers(values: Any) -> pl.Series:
    if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
        values = values.astype(np.float64)
    return pl.Series(values.astype(values.dtype.newbyteorder("="), copy=False))


def _from_objects(values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds == {float}:
        return pl.Series(values, dtype=pl.Float64)
    positions = {value: position for position, value in enumerate(dict.fromkeys(values))}
    return _spread(list(positions), np.fromiter(map(positions.__getitem__, values), np.intp, len(values)))


def _spread(distinct: Any, codes: Ints) -> pl.Series:
    """Give each row its distinct value. A code of -1 takes the null that is put last."""
    return _typed([*(None if _is_missing(value) else value for value in distinct), None]).gather(codes)


def _typed(values: list[Any]) -> pl.Series:
    """Keep numbers as numbers. Anything mixed becomes text, which is later read as a file's would be."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds <= {bool, np.bool_}:
        return pl.Series([None if value is None else bool(value) for value in values], dtype=pl.Boolean)
    if kinds == {np.float32}:
        return pl.Series(values, dtype=pl.Float32)
    if all(issubclass(kind, Real | Decimal) for kind in kinds) and max(map(abs, present)) < 2**53:
        return pl.Series([None if value is None else float(value) for value in values], dtype=pl.Float64)
    if any(issubclass(kind, tuple | list | dict | set | np.ndarray) for kind in kinds):
        raise TypeError
    texts = [_unambiguous(value) if isinstance(value, float) else text_of(value) for value in values]
    if len(texts) > _FEW or any(re.match(NUMBER_LIKE, text or "") for text in texts):
        return pl.Series(texts, dtype=pl.String)
    return _as_categories(texts)  # far quicker to count


def _unambiguous(number: float) -> str:
    """Beside text with decimal commas, a true 1.234 would be read as a thousand."""
    text = spell(number)
    return text + "0" if is_ambiguous(text) else text


def _as_categories(texts: list[str | None]) -> pl.Series:
    return pl.Series(texts, dtype=pl.Enum(list(dict.fromkeys(text for text in texts if text is not None))))


def _is_missing(value: Any) -> bool:
    if value is None or type(value).__name__ == "NAType":
        return True
    return not isinstance(value, np.ndarray) and bool(value != value)
