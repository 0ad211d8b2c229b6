"""The `where` filter. Spellings are matched here, on distinct values, and the engine is given the matches."""

from collections.abc import Mapping
from dataclasses import replace

import narwhals as nw
import numpy as np

from evenhand.errors import InputError, listed
from evenhand.stats.names import fold, spell
from evenhand.tables.coded import coded
from evenhand.tables.table import MOST_CELLS, OpenTable, collect


def narrowed(table: OpenTable, where: Mapping[str, list[str]]) -> tuple[OpenTable, int]:
    """Give the table of kept rows, and the number left out."""
    table = table.numbered()
    keys: dict[str, nw.Expr] = {}
    for index, column in enumerate(where):
        keys |= {f"value{index}": nw.col(column), f"text{index}": nw.col(column).cast(nw.String)}
    cells = collect(table.frame.select(**keys).group_by(*keys).agg(rows=nw.len()).head(MOST_CELLS + 1))
    if cells.height > MOST_CELLS:
        raise InputError(f"where: {listed(where)} has more than {MOST_CELLS:,} values. Filter beforehand.")
    frame, kept = table.frame, np.ones(cells.height, dtype=bool)
    for index, (column, wanted) in enumerate(where.items()):
        values = coded(cells[f"value{index}"])
        folded = {value: fold(value or "") for value in values.found}
        if cells.height and (strangers := [text for text in wanted if fold(text) not in folded.values()]):
            found = listed(sorted({spell(value or "") for value in folded}))
            raise InputError(f"where: no row has {listed(strangers)} in {column!r}. Its values are {found}.")
        keep = set(map(fold, wanted))
        matches = values.among({value for value, key in folded.items() if key in keep})
        texts = cells[f"text{index}"].filter(matches).unique()
        matching = keys[f"text{index}"].is_in(texts.drop_nulls().to_list() or [""]).fill_null(False)
        frame = frame.filter(matching | nw.col(column).is_null() if texts.has_nulls() else matching)
        kept &= matches
    if cells.height and not kept.any():
        raise InputError(f"where: no row meets the conditions on {listed(where)} together.")
    rows = cells["rows"].to_numpy().astype(np.int64)
    height = None if table.height is None else int(rows[kept].sum())
    return replace(
        table, frame=frame, height=height, rows=None, first_rows=(), parts=table.parts or (table.frame,)
    ), int(rows[~kept].sum())
