"""Any table in, counts out."""

from dataclasses import replace
from typing import Any

import narwhals as nw

from evenhand.errors import InputError, option
from evenhand.stats.counts import BINS, Counts, pooled
from evenhand.tables.cells import grouped_cells, row_cells
from evenhand.tables.checks import check_cells, score_key, with_decisions
from evenhand.tables.limits import look_ahead
from evenhand.tables.options import InputOptions
from evenhand.tables.reading import Reading
from evenhand.tables.roles import Roles, with_roles
from evenhand.tables.score_bins import count_distinct
from evenhand.tables.source import Source
from evenhand.tables.table import OpenTable, collect

FEW_ROWS = 200_000
"""Up to this many in memory are added up in their own order, so the last digit of a sum never varies."""
MANY_CELLS = 2_000
MOST_ROWS = 10_000_000
"""Up to this many, the scores of a file are brought into memory."""


def count_decisions(
    data: Any,
    *,
    by: Any,
    label: Any = None,
    decision: Any = None,
    score: Any = None,
    threshold: float | None = None,
    within: Any = None,
    options: InputOptions,
) -> tuple[Counts, Source]:
    """Count people by group, label, decision and score bin, in one group-by.

    The `within` columns come last in the counts' `by`.
    """
    if decision is None and score is None:
        raise InputError(
            f"Give the decisions with {option('decision')} or the scores with {option('score')}."
        )

    def count(table: OpenTable, roles: Roles) -> tuple[Counts, Source]:
        reading = _start(table, roles, options)
        if table.height is not None and table.height <= FEW_ROWS:
            cells = row_cells(reading)
        else:
            key = None if score is None else score_key(reading, threshold)
            many = look_ahead(reading) * (1 if key is None else BINS) > MANY_CELLS
            cells = grouped_cells(reading, key, many=many)
        checked = with_decisions(reading, cells, check_cells(reading, cells), threshold)
        return replace(checked, counts=pooled(checked.counts)).result(table)

    given = {"by": by, "within": within, "label": label, "decision": decision, "score": score}
    return with_roles(data, given, options, count, counting=True)


def count_scores(
    data: Any, *, by: Any, label: Any = None, score: Any, options: InputOptions, exact_median: bool = False
) -> tuple[Counts, Source]:
    """Give entries with scores and no decisions: rows, distinct scores, or fine bins if those are too many.

    With bins, `source.asked.score_bins` is their number, and an entry's score is the least in its
    bin. With `exact_median`, the entries promise only to give the same median as the rows do, and the same
    people above it.
    """
    if score is None:
        raise InputError(f"Give the scores with {option('score')}.")

    def count(table: OpenTable, roles: Roles) -> tuple[Counts, Source]:
        reading = _start(table, roles, options)
        if _fits_in_memory(reading):
            return check_cells(reading, row_cells(reading)).result(table)
        look_ahead(reading)
        return count_distinct(reading, exact_median=exact_median).result(table)

    return with_roles(data, {"by": by, "label": label, "score": score}, options, count, counting=True)


def _start(table: OpenTable, roles: Roles, options: InputOptions) -> Reading:
    if not roles.by:
        raise InputError(f"Give at least one column of groups with {option('by')}.")
    return Reading.of(table, roles, options)


def _fits_in_memory(reading: Reading) -> bool:
    if reading.table.height is not None:
        return True
    return reading.table.is_local and collect(reading.frame.select(nw.len())).item() <= MOST_ROWS
