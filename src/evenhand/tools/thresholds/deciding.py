"""Decide the rows of any table with a policy."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from evenhand.errors import InputError, Problems, answer, listed, option
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.names import crossing_name, group_name
from evenhand.tables.cells import Cells, crossed
from evenhand.tables.columns import MISSING_WORDS, Raw, coded, take, text_of
from evenhand.tables.faults import quoted, reading_problems, wrong_number
from evenhand.tables.header import absent
from evenhand.tables.options import InputOptions
from evenhand.tables.readers.engine import Engine, is_finite, lazy_frame, steps
from evenhand.tables.readers.series import to_series
from evenhand.tables.reading import COMPARISONS, Reading
from evenhand.tables.table import OpenTable, open_table
from evenhand.tools.thresholds.decided import MOST_IDS, Decided
from evenhand.tools.thresholds.goal import chances
from evenhand.tools.thresholds.record import Binned, Decider, Named, draws

_EXACT_WHOLE_NUMBERS = {pl.Float32: 2**24, pl.Float64: 2**53}
_FAULTS = {
    "by": (
        "blank, unknown, or a group that the policy has never seen,",
        "비었거나 미상이거나 정책이 본 적 없는 집단인",
    ),
    "score": ("missing or not a finite number", "없거나 유한한 숫자가 아닌"),
    "id": ("missing", "없는"),
}


@dataclass(frozen=True)
class Request:
    """The rows to decide. `by`, `score` and `id` are names or values; None takes the policy's names."""

    data: Any
    by: Any
    score: Any
    id: Any
    options: InputOptions


@contextmanager
def open_rows(decider: Decider, request: Request) -> Iterator[Reading]:
    """Open the rows, with the `by` columns in the policy's order and cut at its edges."""
    if request.data is None and (request.by is None or request.score is None):
        raise InputError(
            "Give a table to decide, or the values of both `by` and `score`.",
            "판정할 표를 넘기거나, `by`와 `score`의 값을 모두 넘기세요.",
        )
    own_values = request.data.values() if isinstance(request.data, Mapping) else [request.score]
    if any(isinstance(value, Real) for value in own_values):
        raise InputError(
            "To decide one person, put each value in a list, as in by=['Female'], score=[0.4].",
            "한 사람을 판정하려면 by=['Female'], score=[0.4]처럼 값을 리스트에 넣으세요.",
        )
    given = {
        "by": list(decider.columns) if request.by is None else request.by,
        "score": decider.score if request.score is None else request.score,
        "id": None if decider.salt is None else request.id,
    }
    with open_table(request.data, given, request.options) as table:
        by = decider.in_order(table.roles.by)
        binned = {name: part for name, part in zip(by, decider.by, strict=True) if isinstance(part, Binned)}
        roles = replace(table.roles, by=by, bins={name: list(part.edges) for name, part in binned.items()})
        unknown = [value for part in binned.values() for value in part.unknown]
        yield Reading(replace(table, roles=roles, options={**table.options, "unknown": unknown}))


def decided_batches(
    decided: Decided, reading: Reading, *, carried: Sequence[str] = (), draw: bool = True
) -> Iterator[tuple[dict[str, Raw], Floats]]:
    """Give batches of the `carried` columns, with their decisions: NaN where there is none.

    Without `draw`, a lottery gives its chance in place of a decision. `decided` keeps the totals.
    """
    decider, table = decided.record.decider, reading.table
    id_column = table.roles.single.get("id") if draw else None
    count_column = decided.record.source.asked.count
    decided.holds_counts = bool(count_column and not absent([count_column], table.header.written))
    if draw and decider.salt is not None and id_column is None:
        raise InputError(
            f"A randomised policy needs each person's ID, given with {option('id')}, so that one person "
            "always gets one answer.",
            f"무작위 정책은 한 사람이 늘 같은 판정을 받도록 {option('id')} 옵션으로 각자의 ID를 받아야 "
            "합니다.",
        )
    columns = {
        "by": table.roles.by,
        "score": [table.roles.single["score"]],
        "id": [id_column] if id_column else [],
    }
    faults: dict[str, tuple[int, list[str | None], tuple[str, str]]] = {}
    has_wrong_score = False
    for reader, batch, cells, at in reading.rows([*carried, *columns["id"]], limited=False):
        raw = {name: own if at is None else take(own, at) for name, own in batch.columns.items()}
        group, score = _groups(decider, cells), cells.numbers["score"]
        if fault := cells.keys.get(("fault", "score")):
            score, has_wrong_score = np.where(fault.codes, np.nan, score), True
        chance, has_id = chances(decider.rule, group, score), None
        if id_column and decider.salt is not None:
            ids = to_series(raw[id_column]).alias(id_column)
            has_id = _hold_lottery(decider.salt, ids, chance)
            if len(decided.ids) <= MOST_IDS:
                decided.ids.update(map(str, ids.unique().head(MOST_IDS + 1)))
        for role, complete in (("by", group >= 0), ("score", np.isfinite(score)), ("id", has_id)):
            if complete is not None and len(faulty := np.flatnonzero(~complete)):
                chance[faulty], first = np.nan, int(faulty[0])
                row = batch.places and batch.places[first if at is None else at[first]]
                texts = [text_of(raw[name][first]) for name in columns[role]]
                rows, *example = faults.get(role, (0, texts, table.place(reader, row or None)))
                faults[role] = (rows + len(faulty), *example)  # type: ignore[assignment]
        decided.add(group, score, chance)
        yield {name: raw[name] for name in carried}, chance
    problems = Problems(reading_problems(reading, strays=False))
    problems.extend(wrong_number(reading, "score") if has_wrong_score else ())
    if not table.options.get("skip_incomplete"):
        problems.extend(_undecided(decider, role, columns[role], *fault) for role, fault in faults.items())
    problems.check()


def is_lazy(data: Any) -> bool:
    return lazy_frame(data) is not None


def decided_lazily(decider: Decider, reading: Reading, column: str) -> Any:
    """Give the engine's own frame with one more column. Nothing is checked, so what is unknown gives null."""
    thresholds, table = decider.thresholds_for("a lazy frame", "지연 프레임"), reading.table
    engine = table.readers[0]
    assert isinstance(engine, Engine)
    check_free(table, column)
    frame = _filtered(engine.frame, reading)
    key, keys = nw.lit(0, nw.Int64), np.zeros(len(decider.groups), dtype=object)
    for name, part, names in zip(table.roles.by, decider.by, zip(*decider.groups, strict=True), strict=True):
        if isinstance(part, Named):
            place = _place(reading, name, part)
        else:
            number = _as_number(reading, name)
            is_known = is_finite(number) & ~number.is_in(list(part.unknown) or [np.inf]).fill_null(False)
            place = nw.when(is_known).then(steps(number.fill_null(0), table.rounded(name, part.edges)))
        # Each column is a digit: one more than the place, and 0 where there is none.
        key = key * (len(part.names) + 1) + (place.fill_null(-1).cast(nw.Int64) + 1)
        keys = keys * (len(part.names) + 1) + [part.names.index(str(own)) + 1 for own in names]
    if keys.max() >= 2**62:
        raise InputError(
            f"by: {listed(decider.columns)} have too many values to cross in an engine. Use fewer columns.",
            f"by: {listed(decider.columns)} 열은 값이 너무 많아 엔진에서 교차할 수 없습니다. 열을 줄이세요.",
        )
    own, score = nw.col("evenhand:key"), _as_number(reading, table.roles.single["score"])
    threshold = own.replace_strict(keys.tolist(), thresholds, default=0.0, return_dtype=nw.Float64)
    decision = nw.when(own.is_in(keys.tolist()) & is_finite(score)).then((score >= threshold).cast(nw.Int8))
    frame = (
        frame.with_columns(key.alias("evenhand:key"))
        .with_columns(decision.alias(column))
        .drop("evenhand:key")
    )
    renamed = {
        name: old for name, old in zip(table.header.names, table.header.written, strict=True) if name != old
    }
    return (frame.rename(renamed) if renamed else frame).to_native()


def _distinct(reading: Reading, column: str) -> tuple[nw.Expr, pl.Series, pl.Series]:
    """Give what to look a lazy column's values up by, each distinct result of that, and its value."""
    engine = reading.table.readers[0]
    assert isinstance(engine, Engine)
    # A value may not survive the way to Python and back into SQL, but the engine's own text for it does.
    is_sql = not (engine.frame.implementation.is_polars() or engine.frame.implementation.is_dask())
    as_text = reading.table.type_of(column) == "text" or (is_sql and engine.schema[column] != nw.Binary)
    key = nw.col(column).cast(nw.String) if as_text else nw.col(column)
    if not as_text and engine.schema[column].is_float():
        key = nw.when(~key.is_nan()).then(key)
    distinct = engine.collect(engine.frame.select(key=key, value=nw.col(column)).unique())
    return key, distinct["key"], distinct["value"]


def _place(reading: Reading, column: str, part: Named) -> nw.Expr:
    """Give each row's position among a column's names, or −1."""
    engine = reading.table.readers[0]
    assert isinstance(engine, Engine)
    dtype, positions = engine.schema[column], {name: at for at, name in enumerate(part.names)}
    key, places = nw.col(column).cast(nw.String), {text: positions[name] for text, name in part.texts.items()}
    # Engines agree on the text of these types, so no query is needed.
    if not (dtype.is_integer() or dtype in (nw.String, nw.Categorical, nw.Enum, nw.Boolean)):
        key, keys, values = _distinct(reading, column)
        texts = coded(values)
        names = part.names_of(texts.values)
        places = {
            own: positions[name] for own, at in zip(keys, texts.codes, strict=True) if (name := names[at])
        }
        if not places or engine.frame.implementation.is_dask():  # it cannot replace a value by another type
            found = (
                key.is_in([own]).fill_null(False).cast(nw.Int64) * (at + 1) for own, at in places.items()
            )
            return sum(found, start=key.is_null().cast(nw.Int64) * 0 - 1)
    return key.replace_strict(places, default=-1, return_dtype=nw.Int64)


def _as_number(reading: Reading, column: str) -> nw.Expr:
    """Give a column's numbers. The rules read its distinct texts, and the engine is told what each means."""
    if reading.table.type_of(column) != "text":
        return nw.col(column).cast(nw.Float64)
    texts = _distinct(reading, column)[1].drop_nulls()
    numbers = reading.numbers(column, texts)
    Problems(reading.numerals[column].doubts(partial(reading.place_of, column))).check()
    known = {text: number for text, number in zip(texts, numbers.tolist(), strict=True) if number == number}
    return (
        nw.col(column)
        .cast(nw.String)
        .replace_strict(known or {"0": 0.0}, default=np.nan, return_dtype=nw.Float64)
    )


def _filtered(frame: Any, reading: Reading) -> Any:
    for (column, sign), values in reading.table.roles.where.items():
        if sign in COMPARISONS:
            number = _as_number(reading, column)
            for bound in reading.bounds(column, values):
                frame = frame.filter(is_finite(number) & COMPARISONS[sign](number, float(bound)))
        else:
            key, keys, own = _distinct(reading, column)
            is_wanted = reading.matches(column, values, own)
            wanted = keys.filter(is_wanted).drop_nulls().to_list()
            matching = key.is_null() & own.filter(is_wanted).has_nulls()
            matching = matching | key.is_in(wanted).fill_null(False) if wanted else matching
            frame = frame.filter(matching if sign == "=" else ~matching)
    Problems(reading_problems(reading)).check()
    return frame


def check_free(table: OpenTable, column: str) -> None:
    if not column.strip():
        raise InputError(
            "column must be the name to give the decisions, not a blank.",
            "column에는 판정 열에 붙일 이름이 있어야 합니다.",
        )
    if not absent([column], table.header.written):
        other = next(
            name for number in count(2) if absent([name := f"{column} {number}"], table.header.written)
        )
        raise InputError(
            f"The table already has a column {column!r}, which the decisions would hide.",
            f"표에 이미 {column!r} 열이 있어 판정이 그 열을 가리게 됩니다.",
            answer("Give the new column another name", "새 열에 다른 이름을 붙입니다", column=other),
        )


def _undecided(
    decider: Decider,
    role: str,
    columns: Sequence[str],
    rows: int,
    texts: Sequence[str | None],
    place: tuple[str, str],
) -> InputError:
    names, groups = crossing_name(map(repr, columns)), listed(map(group_name, decider.groups))
    english, korean = (
        " / ".join(words) for words in zip(*(quoted(text and text.strip()) for text in texts), strict=True)
    )
    known = (
        (f" The policy's groups are {groups}.", f" 정책의 집단은 {groups}입니다.")
        if role == "by"
        else ("", "")
    )
    return InputError(
        f"{role}: {names} is {_FAULTS[role][0]} in {rows:,} row{'s' * (rows > 1)}. The first is "
        f"{english}{place[0]}.{known[0]}",
        f"{role}: {names} 값이 {_FAULTS[role][1]} 행이 {rows:,}개입니다. 첫 번째는 "
        f"{korean}입니다{place[1]}.{known[1]}",
        answer("Leave such decisions blank", "그런 행은 판정을 비워 둡니다", skip_incomplete=True),
        cause="incomplete",
    )


def _groups(decider: Decider, cells: Cells) -> Ints:
    """Give each row's position among the policy's groups, or −1."""
    keys = [cells.keys[position] for position in range(len(decider.by))]
    cell, sizes, used, codes = crossed([(key.codes, len(key.values)) for key in keys], cells.size)
    columns = []
    for part, key, own in zip(decider.by, keys, codes, strict=True):
        names = part.names_of(key.values) if isinstance(part, Named) else [*part.names, None]
        columns.append([names[at] for at in own.tolist()])
    positions, found = {group: at for at, group in enumerate(decider.groups)}, np.full(len(sizes), -1)
    found[used] = [positions.get(group, -1) for group in zip(*columns, strict=True)]
    return found.take(cell)


def _hold_lottery(salt: str, ids: pl.Series, chance: Floats) -> Bools:
    """Turn each chance into a decision, and say which rows have an ID."""
    largest = _EXACT_WHOLE_NUMBERS.get(type(ids.dtype))  # type: ignore[arg-type]
    if largest and (ids.fill_nan(None).abs() >= largest).any():
        raise InputError(
            f"id: {ids.name!r} holds floating-point numbers of {largest:,} or more, which have lost digits. "
            "Read the IDs as integers or text.",
            f"id: {ids.name!r} 열에 {largest:,} 이상의 부동소수점 수가 있어 자릿수가 손실되었습니다. ID를 "
            "정수나 문자열로 읽으세요.",
        )
    if not (ids.dtype.is_integer() or ids.dtype == pl.String):
        ids = pl.Series([text_of(value) for value in ids.to_list()], dtype=pl.String)
    texts = ids.cast(pl.String).fill_null("")
    drawn = np.flatnonzero((chance > 0) & (chance < 1))
    chance[drawn] = draws(salt, texts.gather(drawn).to_list()) < chance[drawn]
    return ~texts.str.strip_chars().str.to_lowercase().is_in(MISSING_WORDS).to_numpy()
