"""Which column plays which part, whether the caller named columns or passed their values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from evenhand.errors import InputError
from evenhand.tables.columns import absent, unused
from evenhand.tables.files import Wanted
from evenhand.tables.memory import columns_of
from evenhand.tables.opening import with_table
from evenhand.tables.options import InputOptions, bin_edges, conditions
from evenhand.tables.table import OpenTable

T = TypeVar("T")

_PLURAL = ("by", "within")


@dataclass(frozen=True)
class Roles:
    """Column names, as the table has them."""

    by: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    single: Mapping[str, str] = field(default_factory=dict)
    """The column of each of label, decision, score, count and weight that was given."""
    where: Mapping[str, list[str]] = field(default_factory=dict)
    bins: Mapping[str, list[float]] = field(default_factory=dict)

    @property
    def grouping(self) -> tuple[str, ...]:
        return self.by + self.within


def with_roles(
    data: Any,
    given: Mapping[str, Any],
    options: InputOptions,
    work: Callable[[OpenTable, Roles], T],
    *,
    also: Mapping[str, str] | None = None,
    everything: bool = False,
    counting: bool = False,
) -> T:
    """Open `data` with the columns that the arguments in `given`, the options and `also` name.

    `counting` says that the `by` columns make the groups, and so are held to the limit on those.
    """
    arguments = {**given, "count": options.get("count"), "weight": options.get("weight")}
    names, loose = _names(data, arguments)
    where, bins = conditions(options), bin_edges(options)
    named = {**(also or {}), **dict.fromkeys(where, "where")}
    named |= {name: argument for argument, each in names.items() for name in each}

    def resolved(table: OpenTable) -> T:
        found = {
            argument: tuple(table.header.find(name, argument) for name in each)
            for argument, each in names.items()
        }
        kept: dict[str, list[str]] = {}
        for name, values in where.items():
            kept.setdefault(table.header.find(name, "where"), []).extend(values)
        roles = Roles(
            found.pop("by", ()),
            found.pop("within", ()),
            {argument: name for argument, (name,) in found.items()},
            kept,
            {table.header.find(name, "bins"): edges for name, edges in bins.items()},
        )
        _check(table, roles)
        return work(table, roles)

    groups = absent(names.get("by", []), bins) if counting and not where else []
    if data is None:  # `where` can then name only one of the arguments
        named = {}
    return with_table(data, Wanted(named, options, everything, groups), resolved, loose)


def _names(
    data: Any, arguments: Mapping[str, Any]
) -> tuple[dict[str, list[str]], dict[str, tuple[str, Any]]]:
    """Give each argument's column names, making up names for values."""
    names: dict[str, list[str]] = {}
    loose: dict[str, tuple[str, Any]] = {}
    for argument, value in arguments.items():
        if value is None:
            continue
        items = list(value) if argument in _PLURAL and isinstance(value, list | tuple) else [value]
        if data is not None and all(isinstance(item, str | int) for item in items):
            names[argument] = [str(item) for item in items]
            continue
        in_memory = columns_of(data)
        taken = dict.fromkeys(in_memory[0].names if in_memory else ())
        for name, values in _columns(argument, value):
            name = unused(name, {**taken, **loose})
            names.setdefault(argument, []).append(name)
            loose[name] = (argument, values)
    return names, loose


def _columns(argument: str, value: Any) -> list[tuple[str, Any]]:
    """Split an argument's values into named columns: only `by` and `within` can have several."""
    several = [value]
    if (table := columns_of(value)) and (argument in _PLURAL or len(table[0].names) == 1):
        return [(name, table[1](position)) for position, name in enumerate(table[0].names)]
    if argument in _PLURAL and isinstance(value, np.ndarray) and value.ndim == 2:
        several = list(value.T)
    elif argument in _PLURAL and isinstance(value, list | tuple) and value and _is_column(value[0]):
        is_rows = all(isinstance(row, tuple) and len(row) == len(value[0]) for row in value)
        several = list(zip(*value, strict=True)) if is_rows else list(value)
    default = "group" if argument == "by" else argument
    return [(_name_of(values) or default, values) for values in several]


def _is_column(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _name_of(values: Any) -> str:
    name = getattr(values, "name", None)
    return name.strip() if isinstance(name, str) else ""


def _check(table: OpenTable, roles: Roles) -> None:
    for column in roles.grouping:
        if roles.grouping.count(column) > 1:
            argument = "by and within" if column in roles.by and column in roles.within else "by"
            raise InputError(f"{argument}: the column {column!r} is given twice. Give it once.")
    for column in roles.bins:
        if column not in roles.grouping:
            raise InputError(f"bins: {column!r} is not one of the `by` columns. Only those can be cut.")
    for column in (*roles.grouping, *roles.single.values(), *roles.where):
        if table.schema[column].is_nested():
            raise InputError(f"The column {column!r} must hold one number or text in each row, not several.")
