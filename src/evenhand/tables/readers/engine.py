"""Lazy frames and Parquet files, whose engine does the group-by."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from evenhand.errors import InputError, listed, option, reason
from evenhand.stats.arrays import Floats, Ints
from evenhand.tables.columns import TIME_OF_DAY
from evenhand.tables.header import Header, Named
from evenhand.tables.readers.reader import FIRST_ROWS, MOST_CELLS, Batch, GroupBy, Reader, summands

Frame = nw.LazyFrame[Any]

_MOST_FETCHED = 10 * MOST_CELLS
_SLICE, _FEW_CELLS = 2_000_000, 2_000
_SCORE = "evenhand:score"


class Engine(Reader):
    is_lazy = True

    def __init__(self, frame: Frame, named: Named) -> None:
        super().__init__()
        self.is_ordered = frame.implementation.is_polars()
        with self._running():
            self.header = header = Header.of(schema := frame.collect_schema())
        header.require(named, self.name)
        self.schema = dict(zip(header.names, schema.values(), strict=True))
        renamed = {old: new for old, new in zip(header.written, header.names, strict=True) if old != new}
        columns = dict.fromkeys(header.find(*each) for each in named.items())
        try:
            self.frame = frame.rename(renamed) if renamed else frame
            self.frame.select(*columns or header.names[:1])
        except Exception as error:  # each engine has its own kind
            raise InputError(
                f"The engine cannot select the columns by name: {reason(error)}. Rename those whose names "
                "hold a dot or other punctuation.",
                f"엔진이 열을 이름으로 고르지 못합니다({reason(error)}). 점 같은 문장 부호가 든 열 이름을 "
                "바꾸세요.",
            ) from None

    def batches(self, names: Sequence[str], most: int | None = None) -> Iterator[Batch]:
        rows = self.collect(
            (self.frame if most is None else self.frame.head(most)).select(*map(nw.col, names))
        )
        yield Batch(rows.height, rows.to_dict(), range(1, rows.height + 1) if self.is_ordered else None)

    def grouped(self, group_by: GroupBy) -> Iterator[Batch]:
        yield self._grouped(self.frame.head(group_by.most) if group_by.most else self.frame, group_by)

    def type_of(self, name: str) -> str:
        dtype = self.schema[name]
        if dtype.is_numeric() or dtype in (nw.Boolean, nw.Unknown):
            return "float32" if dtype == nw.Float32 else "number"
        is_text = dtype in (nw.String, nw.Categorical, nw.Enum, nw.Object)
        return "text" if is_text else "nested" if dtype.is_nested() else "other"

    def _grouped(self, frame: Frame, group_by: GroupBy) -> Batch:
        # Only the rules can read a number from text, so such rows are added up only where they are the same.
        is_typed = {name: self.type_of(name) in ("number", "float32") for name in group_by.columns}
        sums = group_by.sums if all(is_typed[name] for name in group_by.sums.values()) else {}
        exact = [*group_by.keys, *(() if sums else group_by.sums.values())]
        names = {name: f"column{at}" for at, name in enumerate(group_by.columns)}
        keys = {alias: nw.col(name) for name, alias in names.items() if name in exact or not is_typed[name]}
        for name in group_by.timed:
            text = nw.col(name).cast(nw.String).str.replace_all(TIME_OF_DAY, "")
            keys[names[name]] = text if self.type_of(name) == "text" else nw.col(name).dt.date()
        least: dict[str, nw.Expr] = {}
        for name, alias in names.items():
            if alias not in keys:
                number = nw.col(name).cast(nw.Float64)
                least[alias] = nw.when(is_finite(number)).then(number)
                keys[f"{alias}has"] = is_finite(number)
                keys[f"{alias}step"] = steps(_or_zero(number), group_by.cuts[name])
                keys |= {f"{alias}whole": _or_zero(number) % 1 == 0} if name == sums.get("count") else {}
        added = summands({role: _or_zero(nw.col(name).cast(nw.Float64)) for role, name in sums.items()})
        totals = {name: nw.col(name).sum() for name in added} | {
            alias: nw.col(alias).min() for alias in least
        }
        if sums and group_by.score_key is not None:
            added["greatest"], totals["greatest"] = (
                _or_zero(nw.col(sums["score"]).cast(nw.Float64)),
                nw.col("greatest").max(),
            )
            keys["score_key"] = group_by.score_key(added["greatest"])
            if (mass := added.get("weight", added.get("count"))) is not None:
                keys["has_mass"] = mass > 0
        query = frame.select(**keys, **least, **added).group_by(*keys).agg(rows=nw.len(), **totals)
        cells = self.collect(query.head(_MOST_FETCHED + 1))
        if cells.height > _MOST_FETCHED:
            columns = listed(name for name, alias in names.items() if alias in keys)
            raise InputError(
                f"The columns {columns} make more than {_MOST_FETCHED:,} counts. In the engine, filter the "
                f"rows or turn text into numbers first. If one is a person's ID, see {option('person')}.",
                f"{columns} 열의 조합이 {_MOST_FETCHED:,}개를 넘습니다. 엔진에서 먼저 행을 거르거나 "
                f"문자열을 숫자로 바꾸세요. 사람의 ID가 있다면 {option('person')} 옵션을 보세요.",
                cause="too_many_counts",
            )
        if totals:  # engines give cells in any order, which would change the last digit of later sums
            cells = cells.sort(list(keys))
        numbers = [name for name in ("rows", *added, "score_key") if name in cells.columns]
        return Batch(
            cells.height,
            {name: cells[alias] for name, alias in names.items()},
            totals={name: cells[name].cast(pl.Float64).to_numpy() for name in numbers},
        )

    def collect(self, frame: Frame) -> pl.DataFrame:
        with self._running():
            native = frame.to_native()
            return (
                native.collect(engine="streaming")
                if self.is_ordered
                else frame.collect(backend="polars").to_native()
            )

    def _running(self) -> AbstractContextManager[None]:
        """A user's own frame fails with its engine's own error."""
        return nullcontext()


class Parquet(Engine):
    """Read in slices, since Polars' group-by holds the rows in memory once there are thousands of cells."""

    is_lazy = False

    def __init__(self, path: Path, name: str, partition: Mapping[str, str | None], named: Named) -> None:
        self.name = name
        with self._running():
            # Polars has no offsets such as +05:30, and would refuse the file even for an unused column.
            os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
            frame = (
                pl.scan_delta(str(path))
                if path.is_dir()
                else pl.scan_parquet(path, glob=False, hive_partitioning=False)
            )
            frame.collect_schema()
            self.height = frame.select(pl.len()).collect().item()
        constants = (pl.lit(value, pl.String).alias(key) for key, value in partition.items())
        super().__init__(nw.from_native(frame.with_columns(constants)), named)

    def batches(self, names: Sequence[str], most: int | None = None) -> Iterator[Batch]:
        return self._rows(names, 0, min(self.height or 0, most or self.height or 0))

    def _rows(self, names: Sequence[str], first: int, height: int) -> Iterator[Batch]:
        def read(start: int) -> Batch:
            rows = self.collect(self._slice(start, min(_SLICE, height - start)).select(*map(nw.col, names)))
            return Batch(rows.height, rows.to_dict(), range(start + 1, start + rows.height + 1))

        with ThreadPoolExecutor(1) as pool:  # the next slice is read while the caller works on this one
            slices = (pool.submit(read, start) for start in range(first, height, _SLICE))
            yield from (one.result() for one, _ in pairwise(chain(slices, [None])) if one)

    def grouped(self, group_by: GroupBy) -> Iterator[Batch]:
        start, size = 0, FIRST_ROWS
        while start < (self.height or 0):
            yield (batch := self._grouped(self._slice(start, size), group_by))
            start += size
            if group_by.score_key and batch.size > size / 3:  # NumPy is faster where so few rows are alike
                yield from self._rows(group_by.columns, start, self.height or 0)
                return
            size = 1_000 * size if batch.size < _FEW_CELLS and not group_by.score_key else 2 * _SLICE

    def widen(self, name: str) -> None:
        if self.schema[name] == nw.Float32:
            self.frame = self.frame.with_columns(nw.col(name).cast(nw.String).cast(nw.Float64))
            self.schema[name] = nw.Float64()

    def _slice(self, start: int, size: int) -> Frame:
        return nw.from_native(self.frame.to_native().slice(start, min(size, (self.height or 0) - start)))

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.ComputeError, pl.exceptions.PanicException, OSError) as error:
            raise InputError(
                f"Cannot read {self.name}: {reason(error)}. Check that it is whole and undamaged.",
                f"{self.name} 파일을 읽을 수 없습니다({reason(error)}). 잘리거나 손상되지 않았는지 "
                "확인하세요.",
                cause="damaged",
            ) from None


def lazy_frame(data: Any) -> Frame | None:
    frame = nw.from_native(data, pass_through=True)
    return frame if isinstance(frame, nw.LazyFrame) else None


def evaluated(key: Any, score: Floats) -> Floats | Ints:
    """Work out a `score_key` for finite scores that are in memory."""
    frame = nw.from_native(pl.DataFrame({_SCORE: score}), eager_only=True)
    return frame.select(key(nw.col(_SCORE)).alias(_SCORE))[_SCORE].to_numpy()


def steps(number: nw.Expr, cuts: Floats) -> nw.Expr:
    """Count the cuts that a number reaches. Unlike arithmetic, comparing is exact on every engine."""
    dtype = nw.Int8 if len(cuts) < 127 else nw.Int32
    reached = [(number >= float(cut)).cast(dtype) for cut in cuts]
    return sum(reached[1:], start=reached[0])


def is_finite(number: nw.Expr) -> nw.Expr:
    """False for null too. Engines disagree on how NaN compares, so every comparison stands behind this."""
    return number.is_finite().fill_null(False)


def _or_zero(number: nw.Expr) -> nw.Expr:
    return nw.when(is_finite(number)).then(number).otherwise(0.0)
