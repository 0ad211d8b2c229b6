"""Cells in, checked counts out. Every table passes through here, however it arrived."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np

from evenhand.errors import InputError, listed, option
from evenhand.stats.arrays import Bools, Floats
from evenhand.stats.counts import BIN_EDGES, BINS, Counts
from evenhand.tables import faults
from evenhand.tables.cells import FINITE_SCORE, Cells
from evenhand.tables.digest import digests
from evenhand.tables.groups import find_groups
from evenhand.tables.options import as_texts
from evenhand.tables.reading import UNREADABLE, Reading, role
from evenhand.tables.sides import SIDE_OPTIONS, BinaryCoding, find_sides, shown, wide_table
from evenhand.tables.source import Asked, Source
from evenhand.tables.table import OpenTable, steps
from evenhand.tables.totals import refuse_total_group

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class Checked:
    counts: Counts
    source: Source
    kept: Bools | None
    """The cells that `counts` has entries for. None means all."""

    def of_kept(self, values: Floats | None) -> Floats:
        assert values is not None
        return values if self.kept is None else values[self.kept]

    def result(self, table: OpenTable) -> tuple[Counts, Source]:
        return self.counts, replace(self.source, digests=digests(table.stamps, self.counts))


def check_cells(reading: Reading, cells: Cells) -> Checked:
    if not cells.size:
        where = listed(reading.table.names, 3) or "The table"
        raise InputError(f"{where} has column names but no rows.")
    grouping = find_groups(reading, cells)
    for position, column in enumerate(reading.roles.grouping):
        if column in reading.roles.bins and str(UNREADABLE) in cells.keys[role(position)].found:
            raise faults.unreadable_bin(reading, position)
    sides = {
        name: find_sides(name, column, cells.keys[role(name)].found, reading.options)
        for name, column in reading.roles.single.items()
        if name in SIDE_OPTIONS
    }
    yes = {name: cells.keys[role(name)].among(each.yes) for name, each in sides.items()}
    counts = Counts(
        reading.roles.grouping,
        grouping.groups,
        grouping.group,
        label=yes.get("label"),
        selected=yes.get("decision"),
        score=cells.score,
        people=cells.rows if cells.count is None else cells.count,
        weight=cells.weight,
        weight_squared=cells.weight_squared,
    )
    table = reading.table
    source = Source(
        table.names,
        _recorded(reading, sides),
        reading.filtered,
        paths=table.paths,
        spellings=grouping.spellings,
    )
    kept = None
    if incomplete := [*_without_side(reading, cells, sides), *_without_number(reading, cells)]:
        kept = ~np.any(incomplete, axis=0)
        skipped = np.bincount(counts.group[~kept], None if cells.rows is None else cells.rows[~kept])
        source = replace(
            source, skipped={counts.groups[at]: int(skipped[at]) for at in np.flatnonzero(skipped)}
        )
        counts = counts.take(kept)
    _check_someone(reading, counts)
    refuse_total_group(counts, has_counts=cells.count is not None)
    if cells.count is not None and "decision" in sides:
        _refuse_wide_table(reading, cells, counts, sides["decision"])
    return Checked(counts, source, kept)


def score_key(reading: Reading, threshold: float | None) -> nw.Expr:
    """Keep scores in different cells wherever the threshold, a calibration edge, 0 or 1 lies between them."""
    column = reading.roles.single["score"]
    cuts = np.unique(reading.table.rounded(column, [0, *BIN_EDGES, _threshold(threshold)]))
    # Multiplying is quicker than comparing with every cut, but its rounding blurs a few of them.
    precision = np.float32 if reading.table.schema[column] == nw.Float32 else np.float64
    before = np.nextafter(cuts.astype(precision), precision(-np.inf)).astype(np.float64)
    below, at = (np.floor(np.clip(each, -1, 1) * BINS) for each in (before, cuts))
    tenths = (FINITE_SCORE.clip(-1.0, 1.0) * float(BINS)).floor().cast(nw.Int8)
    return tenths + steps(FINITE_SCORE, [*cuts[below == at], np.nextafter(1, 2)])


def with_decisions(reading: Reading, cells: Cells, checked: Checked, threshold: float | None) -> Checked:
    """Add what follows from scores: who is selected, unless a column says so, and the calibration bins."""
    column = reading.roles.single.get("score")
    if threshold is not None and (column is None or "decision" in reading.roles.single):
        raise InputError(f"{option('threshold')} turns a score into decisions. Give a score and no decision.")
    if column is None:
        return checked
    counts, source, least = checked.counts, checked.source, checked.of_kept(cells.least_score)
    *edges, cut = reading.table.rounded(column, [*BIN_EDGES, _threshold(threshold)])
    outside = least[(least < 0) | (least > 1)]
    if not len(outside):
        counts = replace(counts, score_bin=np.searchsorted(edges, least, side="right"))
    if counts.selected is None:
        if threshold is None and len(outside):
            raise InputError(
                f"score: {column!r} has values outside 0 to 1, such as {outside.min():.10g}, so there is no "
                f"default threshold. Give the least score that is selected with {option('threshold')}."
            )
        if cut > 1 and not len(outside):
            faults.check_not_percentages(reading, _threshold(threshold))
        counts = replace(counts, selected=least >= cut)
        source = source.amended(threshold=_threshold(threshold))
    return replace(checked, counts=counts, source=source)


def _threshold(given: float | None) -> float:
    if given is not None and not (isinstance(given, Real) and np.isfinite(float(given))):
        raise InputError(f"threshold must be a finite number, not {given!r}.")
    return DEFAULT_THRESHOLD if given is None else float(given)


def _without_side(reading: Reading, cells: Cells, sides: dict[str, BinaryCoding]) -> list[Bools]:
    incomplete = []
    for name, each in sides.items():
        column = cells.keys[role(name)]
        if neither := set(column.found) - each.yes - each.no:
            incomplete.append(column.among(neither))
            if not reading.options.get("skip_incomplete"):
                raise faults.missing_side(reading, name, _rows(cells, incomplete[-1]), neither)
            if bool(each.yes) != bool(each.no):
                raise faults.one_side_left(reading, name, each.yes | each.no, neither)
    return incomplete


def _without_number(reading: Reading, cells: Cells) -> list[Bools]:
    incomplete = []
    for name, values in (("count", cells.count), ("weight", cells.weight), ("score", cells.least_score)):
        if values is not None and not (usable := np.isfinite(values)).all():
            incomplete.append(~usable)
            if error := faults.wrong_number(reading, name):
                raise error
            if not reading.options.get("skip_incomplete"):
                raise faults.missing_number(reading, name, _rows(cells, ~usable))
    return incomplete


def _rows(cells: Cells, chosen: Bools) -> int:
    return int(chosen.sum() if cells.rows is None else cells.rows[chosen].sum())


def _check_someone(reading: Reading, counts: Counts) -> None:
    if not len(counts):
        raise InputError(
            "skip_incomplete: every row is incomplete, so none is left. Check the columns chosen."
        )
    for name, values in (("count", counts.people), ("weight", counts.weight)):
        if values is not None and not values.any():
            raise InputError(
                f"{name}: {reading.roles.single[name]!r} is 0 in every row, so nobody is counted."
            )


def _refuse_wide_table(reading: Reading, cells: Cells, counts: Counts, sides: BinaryCoding) -> None:
    """In "F,12,0 / M,18,1" the last column is more likely the number hired than the decision of all 18."""
    is_named = all(as_texts(reading.options.get(side)) for side in SIDE_OPTIONS["decision"])
    has_a_row_each = _rows(cells, np.ones(cells.size, dtype=bool)) == len(counts.groups)
    if has_a_row_each and not is_named and shown(sides.yes) == ["1"] and counts.sizes.max() > 1:
        raise wide_table("decision", reading.roles.single["decision"], [*sides.yes, *sides.no])


def _recorded(reading: Reading, sides: dict[str, BinaryCoding]) -> Asked:
    roles, options, table = reading.roles, reading.options, reading.table
    for name, pair in SIDE_OPTIONS.items():
        for side in pair:
            if name not in sides and as_texts(options.get(side)):
                raise InputError(
                    f"{option(side)} names a value of the {name}, but no {name} column is given."
                )
    recorded: dict[str, Any] = {"by": list(roles.by), "within": list(roles.within), **roles.single}
    for name, each in sides.items():
        for side, values in zip(SIDE_OPTIONS[name], (each.yes, each.no), strict=True):
            recorded[side] = shown(values) or as_texts(options.get(side))
    if "score" in roles.single and table.schema[roles.single["score"]] == nw.Float32:
        recorded["score_type"] = "float32"
    recorded |= {
        "unknown": as_texts(options.get("unknown")),
        "where": dict(roles.where),
        "bins": dict(roles.bins),
        "skip_incomplete": bool(options.get("skip_incomplete")),
        "sheet": table.sheet,
        "total_rows_left_out": table.total_rows,
        "encoding": options.get("encoding"),
        "decimal": options.get("decimal"),
    }
    return Asked(**recorded)
