"""Groups from the values of the `by` columns: crossed, with spellings merged and the unknown marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.errors import InputError, answer
from evenhand.stats.arrays import Ints
from evenhand.stats.counts import MAX_GROUPS, Counts, too_many_groups
from evenhand.stats.names import Group, fold, fold_group, is_no_answer, spell
from evenhand.tables.cells import Cells, crossed
from evenhand.tables.options import as_texts
from evenhand.tables.sides import MOST_VALUES, SIDE_OPTIONS, unclear_sides
from evenhand.tables.table import OpenTable

MOST_SPELLINGS = 10 * MAX_GROUPS
"""Past this many, no merging of spellings is expected to bring the groups within the limit."""


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: tuple[Group, ...]
    group: Ints
    """Each entry's position in `groups`."""
    spellings: dict[str, dict[str, str]]
    """For each column that is not cut into bins: every text seen, and the name that it was given."""


def find_groups(table: OpenTable, cells: Cells) -> Grouping:
    roles = table.roles
    columns = [cells.keys[position] for position in range(len(roles.grouping))]
    if not columns:
        return Grouping(((),), np.zeros(cells.size, dtype=np.intp), {})
    codes, sizes, used, places = crossed(
        [(column.codes, len(column.values)) for column in columns], cells.size
    )
    if len(used) > 4 * MOST_SPELLINGS:
        raise too_many_groups(roles.grouping)
    texts = [[column.values[at] for at in own.tolist()] for column, own in zip(columns, places, strict=True)]
    unknown = {"", *map(fold, as_texts(table.options.get("unknown")))}
    names = {text: None if fold(text or "") in unknown else spell(text) for own in texts for text in set(own)}
    raw = list(zip(*([names[text] for text in own] for own in texts), strict=True))
    _check_groups(roles.by, {group[: len(roles.by)] for group in raw}, "by")
    _check_groups(roles.within, {group[len(roles.by) :] for group in raw}, "within")
    if (people := cells.numbers.get("count", cells.numbers.get("rows"))) is not None:
        sizes = np.bincount(codes, people)
    # Merge on one entry for each group, so that the cells are moved only once, if at all.
    spelled = Counts(roles.grouping, tuple(raw), np.arange(len(raw)), people=sizes[used].astype(np.float64))
    merged = spelled.with_spellings_merged()
    if not np.array_equal(used, merged.group):
        moves = np.zeros(used[-1] + 1, dtype=np.intp)
        moves[used] = merged.group
        codes = moves.take(codes)
    final = [merged.groups[at] for at in merged.group.tolist()]
    spellings = {
        column: {
            text: name for text, group in zip(texts[at], final, strict=True) if text and (name := group[at])
        }
        for at, column in enumerate(roles.grouping)
        if column not in roles.bins
    }
    return Grouping(merged.groups, codes, spellings)


def check_limits(table: OpenTable, cells: Cells) -> None:
    """Refuse an ID from some of the rows, before the rest take any memory."""
    roles = table.roles
    for position, column in enumerate(roles.grouping):
        if len(cells.keys[position].values) > MAX_GROUPS + len(as_texts(table.options.get("unknown"))):
            found: set[Group] = {(value,) for value in cells.keys[position].found[: MOST_SPELLINGS + 1]}
            _check_groups([column], found, "by" if column in roles.by else "within")
    for role in cells.keys.keys() & SIDE_OPTIONS:
        if (
            len(cells.keys[role].values) > MOST_VALUES
            and len(found_values := cells.keys[role].found) > MOST_VALUES
        ):
            raise unclear_sides(str(role), roles.single[str(role)], found_values, roles)


def mistyped_unknowns(table: OpenTable, cells: Cells) -> Iterator[InputError]:
    """A batch may lack an `unknown` value. But if it has nearly that value, one of the two is mistyped."""
    given = as_texts(table.options.get("unknown"))
    if not given:
        return
    from difflib import SequenceMatcher

    unknown = {fold(text): text for text in given}
    found = {
        fold(value): spell(value)
        for at in range(len(table.roles.grouping))
        for value in cells.keys[at].found
        if value
    }
    for wanted in unknown.keys() - found.keys():
        for key in found.keys() - unknown.keys() if not re.search(r"\d", wanted) else ():
            if SequenceMatcher(None, wanted, key).ratio() > (0.8 if is_no_answer(key) else 0.9):
                others = [text for text in given if fold(text) != wanted]
                yield InputError(
                    f"unknown: no row has {unknown[wanted]!r}, but some have {found[key]!r}.",
                    f"unknown: {unknown[wanted]!r} 값은 어느 행에도 없고, 비슷한 {found[key]!r} 값이 "
                    "있습니다.",
                    answer("That is what was meant", "그 값을 뜻했습니다", unknown=[*others, found[key]]),
                    answer("It is a real group", "실제 집단입니다", unknown=others or None),
                    cause="mistyped_unknown",
                )


def _check_groups(columns: Sequence[str], groups: set[Group], argument: str) -> None:
    if len(groups) > MAX_GROUPS and (
        len(groups) > MOST_SPELLINGS or len({fold_group(each) for each in groups if all(each)}) > MAX_GROUPS
    ):
        raise too_many_groups(columns, argument)
