"""Any table in, one entry for each row out: what models, the proxy check and the scan need."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.errors import InputError, option
from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.counts import Counts
from evenhand.stats.names import Group, fold, spell
from evenhand.tables.cells import row_cells
from evenhand.tables.checks import check_cells, with_decisions
from evenhand.tables.coded import Coded, coded
from evenhand.tables.faults import ambiguous_number
from evenhand.tables.files import Wanted
from evenhand.tables.inputs import Categorical, Input, Numeric
from evenhand.tables.limits import MOST_SPELLINGS, look_ahead
from evenhand.tables.numerals import MISSING_WORDS, is_ambiguous, style_of, with_number
from evenhand.tables.opening import with_table
from evenhand.tables.options import InputOptions, as_list, as_texts
from evenhand.tables.reading import Reading
from evenhand.tables.roles import Roles, with_roles
from evenhand.tables.source import Source
from evenhand.tables.table import FILE, ROW, OpenTable, collect

_GLANCE = 50
_CODE = r"^\s*0[0-9]+\s*$"
"""A leading zero marks a code, such as a postal one, which is no amount."""
_MANY_NUMBERS = 20


@dataclass(frozen=True, eq=False)
class Rows:
    counts: Counts
    """One entry for each row, in the table's order."""
    inputs: tuple[Input, ...]
    source: Source


def read_rows(
    data: Any,
    *,
    by: Any = None,
    label: Any = None,
    decision: Any = None,
    score: Any = None,
    threshold: float | None = None,
    inputs: Sequence[str] | str | None = None,
    exclude: Sequence[str] | str = (),
    options: InputOptions,
    most_rows: int | None = None,
) -> Rows:
    """Read the rows. The inputs are the columns named, or else all that have no other role.

    With `most_rows`, reading stops one row past that many, so that the caller can refuse quickly.
    """
    chosen, excluded = [str(name) for name in as_list(inputs)], [str(name) for name in as_list(exclude)]

    def read(table: OpenTable, roles: Roles) -> Rows:
        reading = Reading.of(table.numbered(), roles, options)
        names = _input_names(table, roles, None if inputs is None else chosen, excluded)
        look_ahead(reading)
        frame = reading.frame if most_rows is None else reading.frame.head(most_rows + 1)
        places = [name for name in (ROW, FILE) if name in reading.table.schema]
        rows = collect(frame.select(*map(nw.col, names + places), **reading.keys, **reading.numbers))
        cells = row_cells(reading, rows)
        checked = with_decisions(reading, cells, check_cells(reading, cells), threshold)
        kept = rows if checked.kept is None else rows.filter(checked.kept)
        counts, source = checked.result(table)
        columns = tuple(
            input_of(kept, name, table, unknown=as_texts(options.get("unknown"))) for name in names
        )
        return Rows(counts, columns, source.amended(exclude=excluded))

    given = {"by": by, "label": label, "decision": decision, "score": score}
    also = dict.fromkeys(chosen, "inputs") | dict.fromkeys(excluded, "exclude")
    return with_roles(data, given, options, read, also=also, everything=inputs is None, counting=True)


def read_inputs(frame: Any, categorical: Collection[str] = ()) -> tuple[Input, ...]:
    """Read every column of a dataframe. Those in `categorical` stay so, even if they hold only numbers."""

    def read(table: OpenTable) -> tuple[Input, ...]:
        rows = collect(table.frame) if table.rows is None else table.rows
        return tuple(
            input_of(rows, name, table, categorical=name in categorical) for name in table.header.names
        )

    return with_table(frame, Wanted({}, {}, everything=True), read)


def read_groups(values: Any) -> tuple[tuple[Group, ...], Ints]:
    """Give the groups in one array or several, and each row's position among them."""

    def read(table: OpenTable, roles: Roles) -> Counts:
        reading = Reading.of(table, roles, {})
        return check_cells(reading, row_cells(reading)).counts

    if values is None:
        raise InputError("Give each row's group.")
    counts = with_roles(None, {"by": values}, {}, read)
    return counts.groups, counts.group


def _input_names(table: OpenTable, roles: Roles, chosen: list[str] | None, excluded: list[str]) -> list[str]:
    header = table.header
    if chosen is None:
        filters = [column for column, values in roles.where.items() if len(values) == 1]
        taken = {*roles.grouping, *roles.single.values(), *filters}
        # A column with no name is a saved row number, or empty.
        named = [name for name, text in zip(header.names, header.written, strict=True) if text.strip()]
        names = [name for name in named if name not in taken and not table.schema[name].is_nested()]
    else:
        names = list(dict.fromkeys(header.find(name, "inputs") for name in chosen))
    left_out = {header.find(name, "exclude") for name in excluded}
    return [name for name in names if name not in left_out]


def input_of(
    rows: pl.DataFrame, name: str, table: OpenTable, *, unknown: Sequence[str] = (), categorical: bool = False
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


def _numbers_in(rows: pl.DataFrame, name: str, table: OpenTable, missing: frozenset[str]) -> Floats | None:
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


def read_columns(data: Any, inputs: Any, options: InputOptions, **roles: Any) -> Rows:
    """Read rows whose columns are to be examined. Without `data`, `inputs` is the table of those."""
    if data is None:
        if inputs is None:
            raise InputError("inputs: without `data`, give the columns to examine as a table in `inputs`.")
        data, inputs = inputs, None
    rows = read_rows(data, inputs=inputs, options=options, **roles)
    if not rows.inputs:
        raise InputError(
            "inputs: no column is left to examine, because each has another role or is excluded. "
            f"Add columns to the table, or check {option('inputs')} and {option('exclude')}."
        )
    for role in ("label", "decision"):
        taken = getattr(rows.source.asked, role)
        if isinstance(roles.get(role), str) and any(column.name == taken for column in rows.inputs):
            raise InputError(
                f"inputs: {taken!r} is the {role}, so it would only find itself. "
                f"Take it out of {option('inputs')}."
            )
    return rows
