"""The one door for `data`: paths, standard input, dataframes and lazy frames all become an OpenTable."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import unquote

import narwhals as nw
import polars as pl

from evenhand.errors import InputError, listed
from evenhand.progress import progress
from evenhand.tables.columns import Header, absent
from evenhand.tables.digest import Stamp
from evenhand.tables.files import SMALL_INPUT, Care, File, Wanted, unpacked
from evenhand.tables.memory import Loose, open_frame, refuse_loose
from evenhand.tables.paths import STANDARD_INPUT, files_of, given_paths, reason
from evenhand.tables.table import FILE, OpenTable

T = TypeVar("T")


def with_table(data: Any, wanted: Wanted, work: Callable[[OpenTable], T], loose: Loose | None = None) -> T:
    """Open `data` and give what `work` makes of it.

    A fault in a file shows only once its rows are read, so `work` may be called again on a more careful
    reading. It must have read all that it needs when it returns.
    """
    options = wanted.options
    paths = given_paths(data)
    if not paths:
        table = open_frame(data, wanted.named, loose or {}, everything=wanted.everything)
        return work(replace(table, decimal=options.get("decimal")))
    refuse_loose(loose or {})
    absolute = tuple(
        path if path == STANDARD_INPUT else str(Path(path).expanduser().absolute()) for path in paths
    )
    cares = list(Care)[1:] if wanted.everything else list(Care)
    with (
        TemporaryDirectory(prefix="evenhand-", ignore_cleanup_errors=True) as folder,
        progress(f"Reading {listed(paths, 2)}"),
    ):
        files = _files(paths, options.get("encoding"), Path(folder))
        stamps = tuple(file.stamp for file in files)
        for care in cares:
            try:
                tables = [
                    file.open(wanted, care, Path(folder, f"{index}.rewritten"))
                    for index, file in enumerate(files)
                ]
                table = replace(
                    _stacked(tables), paths=absolute, stamps=stamps, decimal=options.get("decimal")
                )
                return work(table)
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
                failure = reason(error)
    raise InputError(f"Cannot read {listed(paths, 3)}: {failure}. Check that it is whole and undamaged.")


def _files(paths: list[str], encoding: str | None, folder: Path) -> list[File]:
    files: dict[Path, File] = {}
    for given in paths:
        root = Path(given).expanduser()
        for path in files_of(given):
            if path.resolve() in files:
                raise InputError(f"{given!r} is given twice, so its rows would count twice. Name it once.")
            inside = path.relative_to(root) if root in path.parents else Path(path.name)
            plain = unpacked(path.absolute(), path.name, encoding, folder / str(len(files)))
            files[path.resolve()] = File(plain, inside.as_posix(), Stamp.of(path), _partition(inside))
    is_small = sum(file.path.stat().st_size for file in files.values()) <= SMALL_INPUT
    return [replace(file, is_small=is_small) for file in files.values()]


def _partition(path: Path) -> dict[str, str | None]:
    pairs = [unquote(folder).split("=", 1) for folder in path.parent.parts if "=" in folder]
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def _in_one_precision(frames: list[pl.LazyFrame]) -> list[pl.LazyFrame]:
    """Where only some files hold a column as Float32, widen it by its digits, so that 0.7 stays 0.7."""
    schemas = [frame.collect_schema() for frame in frames]
    wide = {name for schema in schemas for name, dtype in schema.items() if dtype != pl.Float32}
    return [
        frame.with_columns(
            pl.col(name).cast(pl.String).cast(pl.Float64) for name in wide if schema.get(name) == pl.Float32
        )
        for frame, schema in zip(frames, schemas, strict=True)
    ]


def _stacked(tables: list[OpenTable]) -> OpenTable:
    """Put files one below another, matching their columns by name."""
    if len(tables) == 1:
        return tables[0]
    header = tables[0].header
    frames = []
    for index, table in enumerate(tables):
        new = absent([name for name in table.header.names if name not in header.names], header.names)
        header = Header((*header.written, *new), (*header.names, *new))
        renamed = {name: header.find(name) for name in table.header.names if name not in header.names}
        frames.append(table.frame.to_native().rename(renamed).with_columns(pl.lit(index).alias(FILE)))
    frames = _in_one_precision(frames)
    heights = [table.height for table in tables if table.height is not None]
    return replace(
        tables[0],
        frame=nw.from_native(pl.concat(frames, how="diagonal_relaxed")),
        header=header,
        names=tuple(table.names[0] for table in tables),
        height=sum(heights) if len(heights) == len(tables) else None,
        separator=";" if any(table.separator == ";" for table in tables) else tables[0].separator,
        rows=None,
        total_rows=sum(table.total_rows for table in tables),
        parts=tuple(map(nw.from_native, frames)),
    )
