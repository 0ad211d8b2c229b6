"""The totals that a table holds among its values, whose people would count twice."""

import re
from collections.abc import Iterator, Sequence
from math import log, pi

import numpy as np

from evenhand.errors import InputError, listed
from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.names import fold
from evenhand.tables.cells import Cells, crossed
from evenhand.tables.columns import Coded
from evenhand.tables.grid import TOTAL_ANSWERS, TOTAL_WORD
from evenhand.tables.readers.reader import FEW_ROWS, FIRST_ROWS
from evenhand.tables.reading import LARGEST, Reading
from evenhand.tables.table import OpenTable

Margins = dict[str, set[str | None]]
"""For each column, its values that are totals of the others."""

_AVERAGE = "average|avg|mean|median|평균|중앙값|중위수"
_STATISTIC = f"{TOTAL_WORD}|{_AVERAGE}|min(?:imum)?|max(?:imum)?|count|최[소솟대댓]값|개수"
_MOST_VALUES = 1_000
_MOST_FOR_EVERY_SUBSET = 16
_LEAST_SUM, _FEWEST_SUMMED = 20, 6  # small whole numbers, such as ratings, add up by chance
_ODDS = 100
"""A sum of only some values is taken for a subtotal if chance would give it less than once in so many."""


def find_margins(table: OpenTable, first_rows: dict[str, Coded]) -> Margins:
    """Look in every column of a table of counts. One margin can hide another, so look until none is left."""
    named = {*table.roles.numeric.values(), *table.roles.grouping, *table.roles.single.values()}
    others = [
        name for name, column in first_rows.items() if name not in named and len(column.found) <= _MOST_VALUES
    ]
    is_whole = len(next(iter(first_rows.values())).codes) < FIRST_ROWS
    margins: Margins = {}
    while True:
        known = sum(map(len, margins.values()))
        for also in [others] if is_whole else [[name] for name in others] or [[]]:
            cells = Reading(table, dict(margins), also).counted()
            for column, value in _margins_in(table, cells) if cells.size else ():
                margins.setdefault(column, set()).add(value)
        if known == sum(map(len, margins.values())):
            return margins


def subtotals(table: OpenTable) -> Margins:
    """A payroll's subtotal or average can have a group and an amount like anyone's, and its name anywhere."""
    if not table.files and (table.readers[0].height or 0) > FEW_ROWS:
        return {}  # converting every column of such a frame would take longer than its audit
    roles = table.roles
    names = [
        name
        for name in table.flat_columns()
        if name in roles.grouping or (table.type_of(name) == "text" and name not in roles.columns)
    ]
    first = table.first_rows(names)
    groups = [first[name] for name in roles.grouping]
    found = {
        name: _statistics(column, groups) | (set() if name in roles.grouping else named_totals(column.values))
        for name, column in first.items()
        if re.search(_STATISTIC, "\n".join(filter(None, column.values)).lower())
    }
    return {name: values for name, values in found.items() if values}


def _statistics(column: Coded, groups: Sequence[Coded]) -> set[str | None]:
    """Give the names of summary rows, if the table closes with an average, once for each group at most.

    Anywhere else, "Average" may be a rating and "Max" a name.
    """
    named = named_totals(column.values, _STATISTIC)
    is_closing = np.logical_and.accumulate(column.among(named)[::-1])[::-1]
    averages = np.flatnonzero(column.among(named_totals(column.values, _AVERAGE, of_parts=False)))
    distinct = {tuple(one.codes[row] for one in (column, *groups)) for row in averages}
    if not (0 < len(averages) == len(distinct) and is_closing[averages].all()):
        return set()
    return named - named_totals(column.take(~is_closing).found, _STATISTIC, of_parts=False)


def sums_of_rows_above(amounts: Floats) -> Ints:
    """Give the rows that each total those since the one before, and a last that totals them all.

    Chance can make one such sum of a few round numbers, but not of many, nor twice.
    """
    found: list[int] = []
    start = 0
    while len(run := amounts[start : start + FIRST_ROWS]):
        is_sum = (
            np.isclose(2 * run, np.cumsum(run), rtol=0, atol=0.0051) & (run > _LEAST_SUM) & (run < LARGEST)
        )
        if not len(at := np.flatnonzero(is_sum & (np.cumsum(run != 0) > 2))):
            break
        found.append(start + int(at[0]))
        start = found[-1] + 1
    parts = amounts[:-1].sum() - amounts[found].sum()
    if start < len(amounts) and _LEAST_SUM < amounts[-1] < LARGEST and abs(amounts[-1] - parts) < 0.0051:
        found.append(len(amounts) - 1)
    is_sure = len(found) > 1 or (found and np.count_nonzero(amounts[: found[0]]) >= _FEWEST_SUMMED)
    return np.array(found if is_sure else [], dtype=np.intp)


def named_totals(
    values: Sequence[str | None], word: str = TOTAL_WORD, of_parts: bool = True
) -> set[str | None]:
    """Give the values that are called totals: "Total", or "Sales Total" beside "Sales"."""
    keys = {value: fold(value) for value in values if value}
    named = re.compile(f"(?:(.+) )?(?:{word}):?").fullmatch
    known = {None, "grand", "overall", "전체", *(keys.values() if of_parts else ())}
    return {value for value, key in keys.items() if (parts := named(key)) and parts[1] in known}


def margin_error(margins: Margins) -> InputError:
    each = {column: listed(sorted(value or "" for value in values)) for column, values in margins.items()}
    return InputError(
        f"{'; '.join(f'{values} in {column!r}' for column, values in each.items())} looks like a total of "
        "other rows, so people would count twice.",
        f"{'; '.join(f'{column!r} 열의 {values}' for column, values in each.items())} 값은 다른 행의 합계로 "
        "보여, 그대로 두면 같은 사람이 두 번 집계됩니다.",
        *TOTAL_ANSWERS,
        cause="margin",
    )


def _margins_in(table: OpenTable, cells: Cells) -> Iterator[tuple[str, str | None]]:
    roles = table.roles
    columns: dict[object, str] = {**roles.naming}
    columns |= {role: roles.single[role] for role in ("label", "decision") if role in cells.keys}
    beside = [role for role in cells.keys if role in columns]
    columns |= {role: role[1] for role in cells.keys if isinstance(role, tuple) and role[0] == "also"}
    for role, column in columns.items():
        own = cells.keys[role]
        if not 1 < len(own.values) <= _MOST_VALUES or column in roles.bins:
            continue
        found = named_totals(own.values)
        # A grand total has cells of its own in the other columns of groups, so look without those too.
        apart = tuple(one for one in beside if one != role)
        for kept in {
            apart,
            tuple(one for one in apart if not isinstance(one, int)) if role in beside else apart,
        }:
            cell, _, used, _ = crossed(
                [(cells.keys[one].codes, len(cells.keys[one].values)) for one in kept], cells.size
            )
            people = np.zeros((len(own.values), len(used)))
            np.add.at(people, (own.codes, used.searchsorted(cell)), cells.numbers["count"])
            # A cell that holds one value alone, as a grand total's does, says nothing about sums.
            found |= {
                own.values[at] for at in _sums_of_others(people[:, np.count_nonzero(people, axis=0) > 1])
            }
        yield from ((column, value) for value in found)


def _sums_of_others(people: Floats) -> Iterator[int]:
    """Give each row of a table of values by cells that is the sum of two or more others in its cells."""
    people = people / max(
        np.gcd.reduce(people.astype(np.int64), axis=None), 1
    )  # hundreds agree by chance too
    sizes, everyone = people.sum(axis=1), people.sum(axis=0)
    held = np.flatnonzero(sizes)
    # One number stands for a row: equal sums of these are, all but surely, equal in each cell.
    hashes = people[held].astype(np.uint64) @ np.random.RandomState(0).randint(
        2**63, size=people.shape[1], dtype=np.uint64
    )
    # How many sums were tried to find each row: first those of its neighbours, and then any.
    upto = np.append(np.uint64(0), np.cumsum(hashes))
    above = np.isin(upto[:-1] - hashes, upto) & (hashes != np.roll(hashes, 1))
    below = np.isin(upto[1:] + hashes, upto) & (hashes != np.roll(hashes, -1))
    tried = np.where(above | below, 2 * len(held), np.inf)
    if len(held) <= _MOST_FOR_EVERY_SUBSET:
        sums, terms = np.zeros(1, np.uint64), np.zeros(1, int)
        for one in hashes:
            sums, terms = np.append(sums, sums + one), np.append(terms, terms + 1)
        tried = np.minimum(tried, np.where(np.isin(hashes, sums[terms > 1]), len(sums), np.inf))
    for at, tries in zip(held.tolist(), tried.tolist(), strict=True):
        own = people[at] > 0
        if own.sum() < 2 or np.count_nonzero(people[:, own].any(axis=1)) < 3:
            continue
        # Beside subtotals, the grand total is a third or a quarter of everything.
        times = everyone[own] / people[at, own]
        is_whole = times[0] >= 2 and times[0].is_integer() and (times == times[0]).all()
        is_whole = is_whole and np.count_nonzero(people[:, own].sum(axis=1) >= sizes[at]) == 1
        surprise = np.log(2 * pi * people[at, own]).sum() / 2 - log(_ODDS)
        if (is_whole and (own[everyone > 0].all() or surprise > log(len(held)))) or surprise > log(tries):
            yield at
