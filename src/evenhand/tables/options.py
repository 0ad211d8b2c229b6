"""The options that say how to read a table, shared by every function and command."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, cast

from evenhand.errors import InputError, option
from evenhand.stats.names import spell


class InputOptions(TypedDict, total=False):
    """`evenhand.options` describes each."""

    positive: Any
    negative: Any
    selected: Any
    rejected: Any
    unknown: Any
    count: Any
    weight: Any
    where: Any
    bins: Any
    skip_incomplete: bool
    sheet: str | None
    encoding: str | None
    decimal: str | None


def input_options(arguments: Mapping[str, Any]) -> InputOptions:
    """Pick the options for reading out of a public function's arguments."""
    options = {
        name: arguments[name] for name in InputOptions.__annotations__ if arguments.get(name) is not None
    }
    if options.get("decimal") not in (None, ".", ","):
        raise InputError(f"{option('decimal')} must be '.' or ',', not {options['decimal']!r}.")
    return cast(InputOptions, options)


def as_list(given: Any) -> list[Any]:
    """Read an option that takes one value or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def as_texts(given: Any) -> list[str]:
    """Spell an option's values as a file would hold them. A missing value is blank."""
    return ["" if value is None or value != value else spell(value) for value in as_list(given)]


def blank_means_no(options: InputOptions) -> bool:
    return "" in as_texts(options.get("rejected")) + as_texts(options.get("negative"))


def conditions(options: InputOptions) -> dict[str, list[str]]:
    """Give `where` as the values to keep in each column."""
    kept: dict[str, list[str]] = {}
    for column, values in _pairs("where", options.get("where"), "split=evaluation"):
        kept.setdefault(column, []).extend([""] if values is None else as_texts(values))
    return kept


def bin_edges(options: InputOptions) -> dict[str, list[float]]:
    """Give `bins` as the edges for each column."""
    edges = {}
    for column, given in _pairs("bins", options.get("bins"), "age=25,40"):
        try:
            cuts = [float(edge) for edge in (given.split(",") if isinstance(given, str) else given)]
        except (TypeError, ValueError):
            cuts = []
        if not cuts or not all(map(math.isfinite, cuts)) or cuts != sorted(set(cuts)):
            raise InputError(
                f"bins: the edges for {column!r} must be numbers in rising order, as in age=25,40, "
                f"not {given!r}."
            )
        edges[column] = cuts
    return edges


def _pairs(name: str, given: Any, example: str) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(column), values) for column, values in given.items()]
    pairs = []
    for item in as_list(given):
        if not isinstance(item, str) or not re.match("[^=]*(?<![<>!])=", item):
            raise InputError(
                f"{name}: give a column, = and a value, as in {example}, not {item!r}. "
                "There is no other comparison."
            )
        column, _, value = item.partition("=")
        pairs.append((column.strip(), value))
    return pairs
