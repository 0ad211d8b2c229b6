"""The totals and notes that spreadsheets hold beside their data, which must not be counted as people."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from evenhand.core.counts import Counts
from evenhand.core.errors import InputError
from evenhand.core.names import fold
from evenhand.tables.series import text_of
from evenhand.tables.table import ROW, Table

_WORDS = r"(?:(?:grand )?totals?|합 ?계|총 ?계|총 ?합계?):?"
_SUBTOTAL = rf"(?:^| )(?:{_WORDS}|sub-?total|소 ?계|요약)$"
_MOST_NOTES = 5


def is_total(row: Sequence[object], words: str = f"^{_WORDS}$") -> bool:
    """Whether a row is the word "total", then only numbers, with some cell blank."""
    filled = [text for cell in row if (text := fold(cell))]
    return (
        0 < len(filled) < len(row)
        and bool(re.search(words, filled[0]))
        and not any(re.search(r"[^\W\d]", text) for text in filled[1:])
    )


def refuse_subtotals(table: Table) -> None:
    """Refuse a total among the rows of a file that is in memory."""
    if table.rows is None:
        return
    first = pl.coalesce(pl.col(name).cast(pl.String) for name in table.header.names).str.strip_chars()
    for row in table.rows.filter(first.str.contains(f"(?i){_SUBTOTAL}")).iter_rows(named=True):
        if is_total(cells := _cells(table, row), _SUBTOTAL):
            raise _not_a_person(table, row, cells, "a total")


def refuse_notes(table: Table) -> None:
    """Refuse lone cells below a last blank row. Where a blank means no, they would pass for people."""
    if table.rows is None or len(table.header.names) < 2:
        return
    gaps = (table.rows[ROW].diff() > 1).arg_true()
    if len(gaps) and len(gaps) * 2 < table.rows.height <= gaps[-1] + _MOST_NOTES:
        below = table.rows[gaps[-1] :].rows(named=True)
        if all(sum(map(bool, _cells(table, row))) == 1 for row in below):
            raise _not_a_person(table, below[0], _cells(table, below[0]), "a note below the table")


def refuse_total_group(counts: Counts) -> None:
    """Refuse a pivot table's margin: a group named "total" that holds as many people as all the others."""
    for position, column in enumerate(counts.by):
        names = [group[position] or "" for group in counts.groups]
        for name in {name for name in names if re.fullmatch(f"{_WORDS}|all|전체", fold(name))}:
            sizes = counts.sizes
            if 2 * sizes[np.equal(names, name)].sum() == sizes.sum():
                raise InputError(
                    f"by: {name!r} in {column!r} holds as many people as all the other groups together, so "
                    "it is their total, and everyone would count twice. Delete its rows."
                )


def _cells(table: Table, row: dict[str, object]) -> list[str]:
    return [(text_of(row[name]) or "").strip() for name in table.header.names]


def _not_a_person(table: Table, row: dict[str, object], cells: list[str], kind: str) -> InputError:
    text = next(filter(None, cells))[:60]
    return InputError(
        f"{table.names[0]} has {text!r}{table.place(row)}, which looks like {kind} and would be counted as "
        "people. Delete such rows."
    )
