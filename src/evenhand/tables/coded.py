"""A column as its distinct values and each entry's position among them, so that each rule runs once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from evenhand.stats.arrays import Bools, Ints
from evenhand.tables.series import text_of

_GLANCE = 2_000
_SMALL_INTEGERS = 256


@dataclass(frozen=True, eq=False)
class Coded:
    codes: Ints
    values: list[str | None]
    """As the table spells them. None is missing. Some may be held by no entry."""

    @cached_property
    def sizes(self) -> Ints:
        """How many entries hold each value."""
        if len(self.values) == 2:
            ones = np.count_nonzero(self.codes)
            return np.array([len(self.codes) - ones, ones])
        return np.bincount(self.codes, minlength=len(self.values))

    @property
    def found(self) -> list[str | None]:
        return [value for value, size in zip(self.values, self.sizes.tolist(), strict=True) if size]

    def among(self, values: set[str | None]) -> Bools:
        chosen = [value in values for value in self.values]
        if sum(chosen) == 1:
            return self.codes == chosen.index(True)
        return np.array(chosen, dtype=bool).take(self.codes)


def coded(series: pl.Series) -> Coded:
    if series.dtype == pl.Boolean and not series.has_nulls():
        return Coded(series.to_numpy().view(np.uint8), ["False", "True"])
    if series.dtype.is_integer() and len(series) and not series.has_nulls():
        numbers = series.to_numpy()
        # Seen as unsigned, a negative number is huge, so one pass checks both ends.
        highest = int(numbers.view(f"u{numbers.itemsize}").max())
        if highest < min(_SMALL_INTEGERS, np.iinfo(numbers.dtype).max):
            codes = numbers.view(f"i{numbers.itemsize}") if numbers.itemsize == 8 else numbers
            return Coded(codes, [str(number) for number in range(highest + 1)])
    if series.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        return _coded_text(series)
    distinct = series.unique().sort(nulls_last=True)
    places = distinct.search_sorted(series) if not series.has_nulls() else _places(distinct, series)
    values = distinct.to_numpy() if series.dtype == pl.Float32 else distinct.to_list()
    return Coded(places.to_numpy(), [text_of(value) for value in values])


def _places(distinct: pl.Series, series: pl.Series) -> pl.Series:
    return series.rank("dense").fill_null(len(distinct)) - 1


def _coded_text(series: pl.Series) -> Coded:
    if not isinstance(series.dtype, pl.Enum):
        text = series.cast(pl.String)
        # The first rows usually show every value, which saves a pass.
        series = text.cast(pl.Enum(text.head(_GLANCE).drop_nulls().unique()), strict=False)
        if series.null_count() > text.null_count():
            series = text.cast(pl.Enum(text.drop_nulls().unique()))
    values: list[str | None] = series.dtype.categories.to_list()  # type: ignore[attr-defined]
    codes = series.to_physical()
    if codes.has_nulls():
        codes = codes.cast(pl.UInt32).fill_null(len(values))
        values.append(None)
    return Coded(codes.to_numpy(), values)
