"""Refusals that need only some of the rows, so that they can come early."""

from collections.abc import Sequence

import polars as pl

from evenhand.errors import InputError
from evenhand.stats.counts import MAX_GROUPS, too_many_groups
from evenhand.stats.names import Group, fold_group
from evenhand.tables.coded import coded
from evenhand.tables.reading import Reading, role
from evenhand.tables.roles import Roles
from evenhand.tables.series import text_of
from evenhand.tables.sides import MOST_VALUES, unclear_sides
from evenhand.tables.table import MOST_CELLS, SAMPLE_ROWS, collect

_ROWS_FOR_EACH_KEY = 50
MOST_SPELLINGS = 10 * MAX_GROUPS
"""Past this many, no merging of spellings is expected to bring the groups within the limit."""


def look_ahead(reading: Reading) -> int:
    """Refuse an ID from the first rows, before it fills the memory. Give a guess at the distinct keys."""
    size, height, distinct = SAMPLE_ROWS, reading.table.height, _repeating_start(reading)
    if distinct:
        return distinct
    while reading.key_columns and (height is None or height > 10 * size) and distinct <= MOST_CELLS:
        keys = collect(reading.frame.head(size).select(**reading.keys).unique())
        distinct = keys.height
        if distinct * _ROWS_FOR_EACH_KEY < size:
            break
        check_distinct(reading, keys)
        size *= 10
    return distinct


def _repeating_start(reading: Reading) -> int:
    """Guess the distinct keys from a CSV file's first rows, or give 0 if new values keep coming."""
    rows, names, distinct = reading.table.first_rows, reading.table.header.names, 1
    for at in (names.index(column) for column in reading.key_columns.values() if column in names):
        values = ["".join(row[at : at + 1]) for row in rows]
        if not 1 < len(set(values)) == len(set(values[: len(values) // 2])):
            return 0
        distinct *= len(set(values))
    return distinct


def check_distinct(reading: Reading, distinct: pl.DataFrame) -> None:
    """Refuse if the distinct keys of the first rows are already too many."""
    roles = reading.roles
    for columns in (roles.by, roles.within):
        names = [role(roles.grouping.index(column)) for column in columns]
        groups = distinct.select(names).unique().head(MOST_SPELLINGS + 1)
        if groups.height > MAX_GROUPS:
            check_groups(roles, columns, [tuple(map(text_of, row)) for row in groups.rows()])
    for name in ("label", "decision"):
        if name in roles.single and distinct[role(name)].n_unique() > MOST_VALUES:
            raise unclear_sides(name, roles.single[name], coded(distinct[role(name)]).found)


def check_groups(roles: Roles, columns: Sequence[str], groups: Sequence[Group]) -> None:
    if len(groups) <= MAX_GROUPS:
        return
    if (
        len(groups) <= MOST_SPELLINGS
        and len({fold_group(each) for each in groups if all(each)}) <= MAX_GROUPS
    ):
        return
    error = too_many_groups(columns)
    raise error if columns == roles.by else InputError(str(error).replace("by:", "within:", 1))
