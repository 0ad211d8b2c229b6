"""Any table in, one entry for each row out: what models, the proxy check and the scan need."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw

from evenhand.core.arrays import Ints
from evenhand.core.counts import Counts
from evenhand.core.errors import InputError
from evenhand.core.inputs import Input
from evenhand.core.names import Group
from evenhand.core.source import Source
from evenhand.tables.cells import row_cells
from evenhand.tables.checks import check_cells, with_decisions
from evenhand.tables.files import Wanted
from evenhand.tables.inputs import input_of
from evenhand.tables.limits import look_ahead
from evenhand.tables.opening import with_table
from evenhand.tables.options import InputOptions, as_list, as_texts
from evenhand.tables.reading import Reading
from evenhand.tables.roles import Roles, with_roles
from evenhand.tables.table import FILE, ROW, Table, collect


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

    def read(table: Table, roles: Roles) -> Rows:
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
        recorded = {**source.options, **({"exclude": excluded} if excluded else {})}
        columns = tuple(
            input_of(kept, name, table, unknown=as_texts(options.get("unknown"))) for name in names
        )
        return Rows(counts, columns, replace(source, options=recorded))

    given = {"by": by, "label": label, "decision": decision, "score": score}
    also = dict.fromkeys(chosen, "inputs") | dict.fromkeys(excluded, "exclude")
    return with_roles(data, given, options, read, also=also, everything=inputs is None, counting=True)


def read_inputs(frame: Any, categorical: Collection[str] = ()) -> tuple[Input, ...]:
    """Read every column of a dataframe. Those in `categorical` stay so, even if they hold only numbers."""

    def read(table: Table) -> tuple[Input, ...]:
        rows = collect(table.frame) if table.rows is None else table.rows
        return tuple(
            input_of(rows, name, table, categorical=name in categorical) for name in table.header.names
        )

    return with_table(frame, Wanted({}, {}, everything=True), read)


def read_groups(values: Any) -> tuple[tuple[Group, ...], Ints]:
    """Give the groups in one array or several, and each row's position among them."""

    def read(table: Table, roles: Roles) -> Counts:
        reading = Reading.of(table, roles, {})
        return check_cells(reading, row_cells(reading)).counts

    if values is None:
        raise InputError("Give each row's group.")
    counts = with_roles(None, {"by": values}, {}, read)
    return counts.groups, counts.group


def _input_names(table: Table, roles: Roles, chosen: list[str] | None, excluded: list[str]) -> list[str]:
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
