"""Groups from the values of the `by` columns: crossed, with spellings merged and the unknown marked."""

import re
from dataclasses import dataclass

import numpy as np

from evenhand.errors import InputError, option
from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.counts import Counts, too_many_groups
from evenhand.stats.names import Group, fold, is_no_answer, spell
from evenhand.tables.cells import Cells
from evenhand.tables.coded import Coded
from evenhand.tables.limits import MOST_SPELLINGS, check_groups
from evenhand.tables.options import as_texts
from evenhand.tables.reading import Reading, bin_names, role
from evenhand.tables.table import MOST_CELLS

_DENSE = 1_000_000


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: tuple[Group, ...]
    group: Ints
    """Each cell's position in `groups`."""
    spellings: dict[str, dict[str, str]]
    """For each column that is not cut into bins: every text seen, and the name that it was given."""


def find_groups(reading: Reading, cells: Cells) -> Grouping:
    roles = reading.roles
    columns = [cells.keys[role(position)] for position in range(len(roles.grouping))]
    if not columns:
        return Grouping(((),), np.zeros(cells.size, dtype=np.intp), {})
    codes, used, sizes, places = _crossed(reading, columns)
    _refuse_slip(reading, columns)
    names = [_names(reading, name, column) for name, column in zip(roles.grouping, columns, strict=True)]
    raw = list(
        zip(*([name[at] for at in each] for name, each in zip(names, places, strict=True)), strict=True)
    )
    check_groups(roles, roles.by, list({group[: len(roles.by)] for group in raw}))
    check_groups(roles, roles.within, list({group[len(roles.by) :] for group in raw}))
    people: Floats | None = cells.rows if cells.count is None else np.nan_to_num(cells.count)
    if people is not None:
        sizes = np.bincount(codes, people).astype(np.float64)
    # Merge on one entry for each group, so that the cells are moved only once, if at all.
    merged = Counts(
        roles.grouping, tuple(raw), np.arange(len(raw)), people=sizes[used]
    ).with_spellings_merged()
    if not np.array_equal(used, merged.group):
        moves = np.zeros(used[-1] + 1, dtype=np.intp)
        moves[used] = merged.group
        codes = moves.take(codes)
    final = [merged.groups[at] for at in merged.group.tolist()]
    spellings = {
        name: {
            text: merged_name
            for at, group in zip(places[index], final, strict=True)
            if (text := columns[index].values[at]) and (merged_name := group[index])
        }
        for index, name in enumerate(roles.grouping)
        if name not in roles.bins
    }
    return Grouping(merged.groups, codes.astype(np.intp, copy=False), spellings)


def _crossed(reading: Reading, columns: list[Coded]) -> tuple[Ints, Ints, Floats, list[list[int]]]:
    """Give each cell's code, the codes in use, how many cells have each code, and the used codes' values."""
    roles = reading.roles
    codes, sizes = columns[0].codes, columns[0].sizes
    places = np.arange(len(sizes))[np.newaxis]
    for index, column in enumerate(columns):
        if index:
            width = len(column.values)
            codes = codes.astype(np.intp) * width + column.codes
            if len(sizes) * width <= min(_DENSE, 8 * len(codes)):
                present = np.arange(len(sizes) * width)
            else:
                present, codes = np.unique(codes, return_inverse=True)
            sizes = np.bincount(codes, minlength=len(present))
            places = np.vstack([places[:, present // width], present % width])
        if np.count_nonzero(sizes) > (MOST_SPELLINGS if index < len(roles.by) else MOST_CELLS // 10):
            raise too_many_groups(roles.by if index < len(roles.by) else roles.grouping)
    used = np.flatnonzero(sizes)
    return codes, used, sizes.astype(np.float64), places[:, used].tolist()


def _refuse_slip(reading: Reading, columns: list[Coded]) -> None:
    """A batch may lack an `unknown` value. But if it has nearly that value, one of the two is mistyped."""
    unknown = {fold(text): text for text in as_texts(reading.options.get("unknown"))}
    if not unknown:
        return
    from difflib import SequenceMatcher

    found = {fold(value): value for column in columns for value in column.found if value}
    for wanted in unknown.keys() - found.keys():
        for key in found.keys() - unknown.keys() if not re.search(r"\d", wanted) else ():
            if SequenceMatcher(None, wanted, key).ratio() > (0.8 if is_no_answer(key) else 0.9):
                raise InputError(
                    f"unknown: no row has {unknown[wanted]!r}, but some have {spell(found[key])!r}. "
                    f"If that is what you meant, give {option('unknown', spell(found[key]))}."
                )


def _names(reading: Reading, column: str, values: Coded) -> list[str | None]:
    if column in reading.roles.bins:
        names = bin_names(reading.roles.bins[column])
        return [names[int(value)] if value and value.isdecimal() else None for value in values.values]
    unknown = {"", *map(fold, as_texts(reading.options.get("unknown")))}
    return [None if fold(value or "") in unknown else spell(value) for value in values.values]
