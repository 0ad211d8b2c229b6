"""Decide the rows of any table with a policy."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import prod
from numbers import Real
from typing import Any, TypeVar

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.errors import InputError, listed, option
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.names import crossing_name, fold, group_name
from evenhand.tables import faults
from evenhand.tables.coded import coded
from evenhand.tables.columns import absent
from evenhand.tables.numerals import MISSING_WORDS
from evenhand.tables.options import InputOptions
from evenhand.tables.reading import Reading, role
from evenhand.tables.roles import Roles, with_roles
from evenhand.tables.series import text_of
from evenhand.tables.table import FILE, ROW, OpenTable, collect, is_finite
from evenhand.tools.thresholds.decided import MOST_IDS, Decided
from evenhand.tools.thresholds.goal import chances
from evenhand.tools.thresholds.record import Binned, Decider, Named, PolicyRecord, draws

T = TypeVar("T")

_BATCH = 250_000
_EXACT_WHOLE_NUMBERS = {pl.Float32: 2**24, pl.Float64: 2**53}


@dataclass(frozen=True)
class Request:
    """The rows to decide. `by`, `score` and `id` are names or values; None takes the policy's names."""

    data: Any
    by: Any
    score: Any
    id: Any
    options: InputOptions


class Tally:
    def __init__(self, record: PolicyRecord, reading: Reading) -> None:
        self._record, self._reading = record, reading
        self.decided = Decided(record)
        self._faults: Counter[str] = Counter()
        self._first: dict[str, dict[str, object]] = {}

    def add(
        self, rows: pl.DataFrame, group: Ints, score: Floats, has_id: Bools | None, decision: Floats
    ) -> None:
        """Count a batch, and blank the decisions of its incomplete rows."""
        for name, complete in (("by", group >= 0), ("score", np.isfinite(score)), ("id", has_id)):
            if complete is not None and not complete.all():
                faulty = np.flatnonzero(~complete)
                decision[faulty] = np.nan
                self._faults[name] += len(faulty)
                row = {ROW: self.decided.rows + int(faulty[0]) + 1} if self._reading.table.is_local else {}
                self._first.setdefault(name, row | rows.row(int(faulty[0]), named=True))
        self.decided.add(group, score, decision)

    def add_ids(self, ids: pl.Series) -> None:
        if len(self.decided.ids) <= MOST_IDS:
            self.decided.ids.update(map(str, ids.unique().head(MOST_IDS + 1)))

    def check(self) -> None:
        reading = self._reading
        if self._faults["score"] and (error := faults.wrong_number(reading, "score")):
            raise error
        if reading.options.get("skip_incomplete"):
            return
        fix = f"leave such decisions blank with {option('skip_incomplete', True)}."
        if self._faults["by"]:
            known = listed(map(group_name, self._record.decider.groups))
            start = self._start(
                "by", reading.roles.by, "blank, unknown, or a group that the policy has never seen,"
            )
            raise InputError(f"{start} The policy's groups are {known}. Correct it, or {fix}")
        for name, fault in (("score", "missing or not a finite number"), ("id", "missing")):
            if self._faults[name]:
                raise InputError(
                    f"{self._start(name, (reading.roles.single[name],), fault)} Fill it in, or {fix}"
                )

    def _start(self, name: str, columns: tuple[str, ...], fault: str) -> str:
        row, count = self._first[name], self._faults[name]
        texts = [(text_of(row[column]) or "").strip() for column in columns]
        value = " / ".join(repr(text[:60]) if text else "a blank" for text in texts)
        return (
            f"{name}: {crossing_name(map(repr, columns))} is {fault} in {count:,} row{'s' * (count > 1)}. "
            f"The first is {value}{self._reading.table.place(row)}."
        )


def with_rows(decider: Decider, request: Request, work: Callable[[Reading], T], *, everything: bool) -> T:
    """Open the rows, with the `by` columns in the policy's order and cut at its edges."""
    if request.data is None and (request.by is None or request.score is None):
        raise InputError("Give a table to decide, or the values of both `by` and `score`.")
    own_values = request.data.values() if isinstance(request.data, Mapping) else [request.score]
    if any(isinstance(value, Real) for value in own_values):
        raise InputError("To decide one person, put each value in a list, as in by=['Female'], score=[0.4].")
    given = {
        "by": list(decider.columns) if request.by is None else request.by,
        "score": decider.score if request.score is None else request.score,
        "id": None if decider.salt is None else request.id,
    }

    def start(table: OpenTable, roles: Roles) -> T:
        by = decider.in_order(roles.by)
        binned = {name: part for name, part in zip(by, decider.by, strict=True) if isinstance(part, Binned)}
        roles = replace(roles, by=by, bins={name: list(part.edges) for name, part in binned.items()})
        unknown = [value for part in binned.values() for value in part.unknown]
        return work(Reading.of(table, roles, {**request.options, "unknown": unknown}))

    return with_roles(request.data, given, request.options, start, everything=everything)


def is_lazy(data: Any) -> bool:
    return isinstance(nw.from_native(data, pass_through=True), nw.LazyFrame)


def decided_batches(
    decider: Decider, reading: Reading, tally: Tally, *, carried: tuple[str, ...] = (), draw: bool = True
) -> Iterator[tuple[pl.DataFrame, Floats]]:
    """Give batches of rows, with the `carried` columns, and their decisions: NaN where there is none.

    Without `draw`, a lottery gives its chance in place of a decision.
    """
    table, id_column = reading.table, reading.roles.single.get("id")
    if draw and decider.salt is not None and id_column is None:
        raise InputError(
            f"A randomised policy needs each person's ID, given with {option('id')}, so that one person "
            "always gets one answer."
        )
    needed = [*carried, *reading.roles.by, *reading.roles.single.values()]
    needed += [name for name in (ROW, FILE) if name in table.schema]
    query = reading.frame.select(*map(nw.col, dict.fromkeys(needed)), **reading.keys, **reading.numbers)
    in_memory = table.height is not None or not table.is_local
    for rows in [collect(query)] if in_memory else query.to_native().collect_batches(chunk_size=_BATCH):
        group, score = _groups(decider, rows), rows[role("score")].to_numpy()
        chance = chances(decider.rule, group, score)
        has_id = None
        if draw and decider.salt is not None and id_column:
            has_id = _hold_lottery(decider.salt, rows[id_column], chance)
            tally.add_ids(rows[id_column])
        tally.add(rows, group, score, has_id, chance)
        yield rows, chance
    tally.check()


def decided_lazily(decider: Decider, reading: Reading, column: str) -> Any:
    """Give the engine's own frame with one more column. Nothing is checked, so what is unknown gives null."""
    thresholds = decider.thresholds_for("a lazy frame")
    table, key = reading.table, nw.lit(0, nw.Int64)
    check_free(table, column)
    for position, part in enumerate(decider.by):
        place = reading.keys[role(position)]
        if isinstance(part, Named):
            places = {text: part.names.index(name) for text, name in part.texts.items()}
            place = place.cast(nw.String).replace_strict(places, default=-1, return_dtype=nw.Int64)
        # Each digit is one more than the place, and 0 where there is none.
        key = key * (len(part.names) + 1) + (place.fill_null(-1).cast(nw.Int64) + 1).clip(0)
    keys = _keys(decider).tolist()
    own, score = nw.col(role("key")), nw.col(role("score"))
    threshold = own.replace_strict(keys, thresholds, default=0.0, return_dtype=nw.Float64)
    decision = nw.when(own.is_in(keys) & is_finite(score)).then((score >= threshold).cast(nw.Int8))
    frame = reading.frame.with_columns(key.alias(role("key"))).with_columns(decision.alias(column))
    # Dropping ours, and not selecting the rest, since Spark cannot select a name that has a dot.
    header = table.header
    frame = frame.drop(*(name for name in frame.collect_schema() if name not in (*header.names, column)))
    renamed = {name: old for name, old in zip(header.names, header.written, strict=True) if name != old}
    return (frame.rename(renamed) if renamed else frame).to_native()


def check_free(table: OpenTable, column: str) -> None:
    if not column.strip():
        raise InputError("column must be the name to give the decisions, not a blank.")
    if not absent([column], table.header.written):
        raise InputError(
            f"The table already has a column {column!r}, which the decisions would hide. Rename it, or "
            f"give the new column another name with {option('column')}."
        )


def _keys(decider: Decider) -> Ints:
    """Number each group with one digit for each column."""
    if prod(len(part.names) + 1 for part in decider.by) >= 2**63:
        raise InputError(f"by: {listed(decider.columns)} have too many values to cross. Use fewer columns.")
    keys: Ints = np.zeros(len(decider.groups), dtype=np.int64)
    for part, names in zip(decider.by, zip(*decider.groups, strict=True), strict=True):
        digits = {name: digit for digit, name in enumerate(part.names, start=1)}
        keys = keys * (len(digits) + 1) + np.array([digits[name] for name in names], dtype=np.int64)
    return keys


def _groups(decider: Decider, rows: pl.DataFrame) -> Ints:
    """Give each row's position among the policy's groups, or −1."""
    key: Any = 0
    for position, part in enumerate(decider.by):
        column = coded(rows[role(position)])
        if isinstance(part, Named):
            places = {name: place for place, name in enumerate(part.names)}
            known = {fold(text): places[name] for text, name in part.texts.items()}
            digits = [known.get(fold(value or ""), -1) + 1 for value in column.values]
        else:
            digits = [max(int(value or -1) + 1, 0) for value in column.values]
        key = key * (len(part.names) + 1) + np.array(digits, dtype=np.int64).take(column.codes)
    keys = _keys(decider)
    if len(decider.by) == 1:
        positions = np.full(len(decider.by[0].names) + 1, -1)
        positions[keys] = np.arange(len(keys))
        return positions.take(key)
    order = keys.argsort()
    found = order.take(keys[order[:-1]].searchsorted(key))
    return np.where(keys.take(found) == key, found, -1)


def _hold_lottery(salt: str, ids: pl.Series, chance: Floats) -> Bools:
    """Turn each chance into a decision, and say which rows have an ID."""
    largest = _EXACT_WHOLE_NUMBERS.get(type(ids.dtype))  # type: ignore[arg-type]
    if largest and (ids.fill_nan(None).abs() >= largest).any():
        raise InputError(
            f"id: {ids.name!r} holds floating-point numbers of {largest:,} or more, which have lost digits. "
            "Read the IDs as integers or text."
        )
    if not (ids.dtype.is_integer() or ids.dtype == pl.String):
        ids = pl.Series([text_of(value) for value in ids.to_list()], dtype=pl.String)
    texts = ids.cast(pl.String).fill_null("")
    drawn = np.flatnonzero((chance > 0) & (chance < 1))
    chance[drawn] = draws(salt, texts.gather(drawn).to_list()) < chance[drawn]
    return ~texts.str.strip_chars().str.to_lowercase().is_in(MISSING_WORDS).to_numpy()
