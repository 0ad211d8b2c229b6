"""One column in memory, from any library, as a Polars series; and a series as codes or numbers."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from narwhals.dependencies import is_pandas_index, is_pandas_series

from evenhand.errors import InputError
from evenhand.stats.arrays import Floats
from evenhand.tables.columns import Coded, Raw, is_missing, is_number, text_of
from evenhand.tables.readers.reader import FEW_ROWS

_GLANCE = 2_000
_SMALL_INTEGERS = 256
_TEXT = (pl.String, pl.Categorical, pl.Enum, pl.Null)


def to_raw(values: Any, argument: str) -> Raw:
    """Convert without a copy where the memory allows it, and without pyarrow. Mixed objects stay a list."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(
            f"{argument} must be one value for each row, not {values!r:.60}. To name a column, pass `data` "
            "too.",
            f"{argument}에는 행마다 값이 하나씩 있어야 합니다. {values!r:.60} 같은 열 이름을 쓰려면 "
            "`data`도 넘기세요.",
        )
    if isinstance(values, pl.Series):
        return _from_objects(values.to_list()) if values.dtype == pl.Object else values
    if is_pandas_series(values) or is_pandas_index(values):
        return _from_pandas(values, argument)
    is_arrow = hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")
    if is_arrow and len(getattr(values, "shape", ())) < 2:
        return pl.Series(values)
    if hasattr(values, "__array__"):
        return _from_numpy(np.asanyarray(values), argument)
    return _from_objects(list(values))


def to_series(raw: Raw) -> pl.Series:
    """Give a column one type, to write it. Mixed values become text."""
    raw = _from_objects(raw) if isinstance(raw, list) else raw
    return pl.Series(list(map(text_of, raw)), dtype=pl.String) if isinstance(raw, list) else raw


def type_of(raw: Raw) -> str:
    if isinstance(raw, list):
        several = (tuple, list, dict, set, np.ndarray)
        return "nested" if any(issubclass(kind, several) for kind in set(map(type, raw))) else "text"
    dtype = raw.dtype
    if dtype.is_numeric() or dtype == pl.Boolean:
        return "float32" if dtype == pl.Float32 else "number"
    return "text" if dtype in _TEXT else "nested" if dtype.is_nested() else "other"


def coded_series(series: pl.Series) -> Coded:
    if series.dtype == pl.Boolean and not series.has_nulls():
        return Coded(series.to_numpy().view(np.uint8), ["False", "True"])
    if series.dtype.is_integer() and len(series) and not series.has_nulls():
        numbers = series.to_numpy()
        # Seen as unsigned, a negative number is huge, so one pass checks both ends.
        highest = int(numbers.view(f"u{numbers.itemsize}").max())
        if highest < min(_SMALL_INTEGERS, np.iinfo(numbers.dtype).max):
            return Coded(numbers.astype(np.uint8), [str(number) for number in range(highest + 1)])
    if series.dtype in _TEXT:
        return _coded_text(series)
    if series.dtype.is_float():
        series = series.fill_nan(None)
    distinct = series.unique().sort(nulls_last=True)
    places = (
        series.rank("dense").fill_null(len(distinct)) - 1
        if series.has_nulls()
        else distinct.search_sorted(series)
    )
    values = distinct.to_numpy() if series.dtype == pl.Float32 else distinct.to_list()
    return Coded(places.to_numpy(), [text_of(value) for value in values])


def series_numbers(series: pl.Series, mark: str | None, codes: bool) -> Floats:
    """Give the numbers that Polars can read, and never another number than the rules would."""
    if series.dtype in _TEXT:
        text = pl.first().cast(pl.String)
        if not codes:
            text = pl.when(~text.str.contains("^0[0-9]")).then(text)
        if mark == ",":
            text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        series = (
            series.to_frame().select(text.cast(pl.Float64 if mark else pl.Int64, strict=False)).to_series()
        )
    elif type_of(series) == "other":
        return np.full(len(series), np.nan)
    return series.cast(pl.Float64).to_numpy()


def joined_series(parts: Sequence[Raw]) -> Raw:
    typed = [_from_objects(part) if isinstance(part, list) else part for part in parts]
    kinds = {None if isinstance(part, list) else part.dtype for part in typed}
    if len(kinds) == 1 and None not in kinds:
        return pl.concat(typed)
    return _from_objects([cell for part in parts for cell in part])


def _coded_text(series: pl.Series) -> Coded:
    if not isinstance(series.dtype, pl.Enum):
        text = series.cast(pl.String)
        # The first rows usually show every value, which saves a pass.
        series = _as_enum(text, text.head(_GLANCE))
        if series.null_count() > text.null_count():
            series = _as_enum(text, text)
    values: list[str | None] = series.dtype.categories.to_list()  # type: ignore[attr-defined]
    codes = series.to_physical()
    if codes.has_nulls():
        codes = codes.cast(pl.UInt32).fill_null(len(values))
        values.append(None)
    return Coded(codes.to_numpy(), values)


def _as_enum(text: pl.Series, seen: pl.Series) -> pl.Series:
    values = pl.Enum(seen.unique(maintain_order=True).drop_nulls())
    if len(text) <= FEW_ROWS:
        return text.cast(values, strict=False)
    return (
        text.to_frame()
        .lazy()
        .select(pl.first().cast(values, strict=False))
        .collect(engine="streaming")
        .to_series()
    )


def _from_pandas(values: Any, argument: str) -> Raw:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufM":
        return _from_numpy(values.to_numpy(), argument)
    if getattr(values.dtype, "storage", None) == "pyarrow":
        return pl.Series(values.array.__arrow_array__())
    if values.dtype.name == "category":
        texts = list(map(text_of, values.array.categories))
        names = pl.Enum(list(dict.fromkeys(text for text in texts if text is not None)))
        return pl.Series([*texts, None], dtype=names).gather(values.array.codes)
    if values.dtype == object:
        return _from_numpy(values.to_numpy(), argument)
    codes, distinct = values.factorize()
    return to_series([*distinct, None]).gather(codes)  # a code of -1 takes the null


def _from_numpy(values: Any, argument: str) -> Raw:
    if values.ndim == 2 and values.shape[1] == 1:
        values = np.asarray(values)[:, 0]
    if values.ndim != 1:
        hints = (
            " For predict_proba's output, take the column [:, 1].",
            " predict_proba의 결과라면 [:, 1] 열을 쓰세요.",
        )
        english, korean = hints if argument == "score" else ("", "")
        raise InputError(
            f"{argument} must be one value for each row, not of shape {values.shape}.{english}",
            f"{argument}에는 행마다 값이 하나씩 있어야 하는데, 모양이 {values.shape}입니다.{korean}",
        )
    if hasattr(values, "mask"):
        return _from_objects(values.tolist())
    if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
        values = values.astype(np.float64)
    if values.dtype.kind in "biuf":
        return pl.Series(values.astype(values.dtype.newbyteorder("="), copy=False))
    if values.dtype.kind == "M":
        return pl.Series(values.astype("datetime64[us]"))
    if values.dtype.kind in "UO" and len(values) and isinstance(values[0], str):
        with suppress(TypeError):  # at the first value that is not text
            return pl.Series(values, dtype=pl.String)
    return _from_objects(values.tolist())


def _from_objects(values: list[Any]) -> Raw:
    """Keep numbers as numbers, and text as text."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds <= {str, int, bool} and kinds != {float}:
        values = [None if is_missing(value) else value for value in values]
        kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds in ({float}, {np.float32}):
        return pl.Series(values, dtype=pl.Float64 if float in kinds else pl.Float32)
    if kinds <= {bool, np.bool_}:
        return pl.Series([None if value is None else bool(value) for value in values], dtype=pl.Boolean)
    examples = dict(zip(map(type, values), values, strict=True))
    if all(is_number(examples[kind]) for kind in kinds):
        with suppress(OverflowError):
            numbers = np.array(values, dtype=np.float64)  # None gives NaN
            if not (np.abs(numbers[np.isfinite(numbers)]) >= 2**53).any():
                return pl.Series(numbers, nan_to_null=True)
    return values
