"""Matching the names that people give to the names that a table has."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from evenhand.errors import InputError, listed
from evenhand.stats.counts import MAX_GROUPS, too_many_groups
from evenhand.stats.names import fold

_GLANCE = 200


@dataclass(frozen=True)
class Header:
    """A table's column names. Dataframes need them distinct, which files do not promise."""

    written: tuple[str, ...]
    names: tuple[str, ...]

    @classmethod
    def of(cls, written: Iterable[object]) -> "Header":
        texts = tuple(map(str, written))
        names: dict[str, None] = {}
        for position, text in enumerate(texts, start=1):
            names[unused(text.strip() or f"column {position}", names)] = None
        return cls(texts, tuple(names))

    def position(self, given: object, argument: str = "column") -> int:
        """Find a column: by its exact name if there is one, or else whatever its case and spaces."""
        wanted = str(given)
        found = [index for index, text in enumerate(self.written) if text == wanted]
        found = found or [index for index, text in enumerate(self.written) if fold(text) == fold(wanted)]
        found = found or [index for index, name in enumerate(self.names) if name == wanted]
        if not found:
            raise no_column(wanted, argument, self.names)
        if len(found) > 1:
            places = " and ".join(str(index + 1) for index in found[:2])
            raise InputError(f"{argument}: columns {places} are both named {wanted!r}. Rename one of them.")
        return found[0]

    def find(self, given: object, argument: str = "column") -> str:
        return self.names[self.position(given, argument)]

    @cached_property
    def has_words(self) -> bool:
        """A row that equals a header such as 0,1 may be data."""
        return any(re.search(r"[^\W\d]{3}", text) for text in self.written)

    def is_repeat(self, cells: Sequence[str]) -> bool:
        return self.has_words and tuple(cells) == self.written


def absent(named: Iterable[str], row: Iterable[object]) -> list[str]:
    """Give the named columns that a row does not hold."""
    keys = {fold(cell) for cell in row}
    return [name for name in named if fold(name) not in keys]


def no_header(named: Mapping[str, str], rows: Iterable[Sequence[object]], file: str) -> InputError:
    """Say which column is missing from the row that looks most like a header."""
    filled = [[str(cell).strip() for cell in row if str(cell).strip()] for row in rows]
    if not any(filled):
        return InputError(f"{file} is empty. It needs a row of column names, then the data.")
    closest = max(filled, key=lambda row: (-len(absent(named, row)), len(row)))
    missing = absent(named, closest)[0]
    return no_column(missing, named[missing], closest, f" in {file}")


def no_column(wanted: str, argument: str, names: Sequence[str], place: str = "") -> InputError:
    from difflib import get_close_matches

    keys = {fold(name): name for name in names}
    close = get_close_matches(fold(wanted), keys, n=1)
    hint = f" Did you mean {keys[close[0]]!r}?" if close else ""
    shown = listed([name[:60] for name in names], 30)
    return InputError(f"{argument}: there is no column {wanted!r}{place}.{hint} The columns are {shown}.")


def refuse_ids(header: Header, rows: Iterable[Sequence[object]], columns: Sequence[str]) -> None:
    """Refuse a `by` column that is new in most of a file's first rows, before the rest takes any memory."""
    seen: dict[int, set[object]] = {header.position(column, "by"): set() for column in columns}
    for number, row in enumerate(islice(rows, 5 * MAX_GROUPS)):
        for at, values in seen.items():
            values.update(row[at : at + 1])
        if number == _GLANCE and all(len(values) < _GLANCE // 4 for values in seen.values()):
            return
    for at, values in seen.items():
        if len(set(map(fold, values))) > MAX_GROUPS + 10:  # a few may be blank or unknown
            raise too_many_groups([header.names[at]])


def unused(name: str, taken: Mapping[str, object]) -> str:
    # Polars would take these two forms for patterns.
    if name == "*" or (name.startswith("^") and name.endswith("$")):
        name += " "
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate
