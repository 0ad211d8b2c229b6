"""One pass over a table: its filter, its bins and its numbers, from raw cells to entries."""

import operator
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from math import nan
from typing import Any

import numpy as np

from evenhand.errors import InputError
from evenhand.language import Words
from evenhand.stats.arrays import Bools, Floats, Ints, pipelined
from evenhand.stats.counts import MAX_GROUPS, too_many_groups
from evenhand.stats.names import fold, spell
from evenhand.tables.cells import Cells, steps
from evenhand.tables.columns import MISSING_WORDS, Coded, Raw, coded, take, without_times
from evenhand.tables.groups import check_limits
from evenhand.tables.numerals import Numerals, numeral
from evenhand.tables.options import as_texts
from evenhand.tables.readers.reader import FEW_ROWS, FIRST_ROWS, MOST_CELLS, Batch, GroupBy, Reader, summands
from evenhand.tables.table import OpenTable

LARGEST = 1e15
"""For a count or a weight."""
MISSING, WRONG = "missing", "wrong"
"""The values of the key ("fault", role), which entries have where that role's number cannot be used."""

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MOST_NAMED = 1_000
_SIGNED = ("score", "amount", "label")


@dataclass(eq=False)
class Reading:
    table: OpenTable
    margins: Mapping[str, Collection[str | None]] = field(default_factory=dict)
    """The values, in each column, whose rows are totals."""
    also: Sequence[str] = ()
    """More columns to keep entries apart by, under the key ("also", name)."""
    filtered: int = 0
    totals: int = 0
    numerals: dict[str, Numerals] = field(default_factory=dict)
    filter_values: dict[str, dict[str, str]] = field(default_factory=dict)
    """Some values of each column that `where` matches, by their folded spelling: at least those wanted."""
    cut_at: Sequence[tuple[str, float]] = ()
    """More columns of numbers to keep entries apart by whether they reach a cut: "yes", "no" or None, under
    the key ("cut", position)."""

    def counted(self, cuts: Floats | None = None, score_key: Any = None) -> Cells:
        """Add the rows up, apart wherever one of `cuts` lies between their scores or `score_key` differs."""
        group_by = self._group_by(cuts, score_key)
        self._look_ahead()
        parts: list[Cells] = []
        summed = (self._summed(batch, cuts, score_key) for _, batch in self.table.grouped(group_by))
        for added_up in pipelined((cells.added_up, cells.size) for cells in summed):
            parts.append(added_up)
            check_limits(self.table, added_up)
            # Merging also shows too many groups early, where no one batch has them.
            if sum(part.size for part in parts[1:]) > parts[0].size + MAX_GROUPS:
                parts = [Cells.joined(parts).added_up()]
                check_limits(self.table, parts[0])
                if parts[0].size > 2 * MOST_CELLS and "person" not in self.table.roles.single:
                    raise too_many_groups(self.table.roles.grouping)
        return Cells.joined(parts).added_up() if len(parts) > 1 else Cells.joined(parts)

    def distinct(self) -> Iterator[Cells]:
        """Give the rows in parts, added up at most where their amounts are the same."""
        for _, batch in self.table.grouped(self._group_by(None, None)):
            cells = self._summed(batch, None, None)
            check_limits(self.table, cells)
            yield replace(cells, numbers={"rows": np.ones(cells.size), **cells.numbers})

    def rows(
        self, carried: Sequence[str] = (), most: int | None = None, *, limited: bool = True
    ) -> Iterator[tuple[Reader, Batch, Cells, Ints | None]]:
        """Give each batch with its reader, an entry for each row that is kept, and which rows those are.

        With `limited`, too many groups are refused as soon as they show.
        """
        if limited:
            self._look_ahead()
        for reader, batch in self.table.batches(list(dict.fromkeys([*self._columns, *carried])), most):
            cells, at = self.entries(batch)
            if limited:
                check_limits(self.table, cells)
            yield reader, batch, cells, at

    def entries(self, batch: Batch) -> tuple[Cells, Ints | None]:
        """Give an entry for each of a batch's that is kept, and their positions in it: None for all."""
        roles, at = self.table.roles, self._kept(batch)
        raw = batch.columns if at is None else {name: take(batch.columns[name], at) for name in self._columns}
        keys: dict[Hashable, Coded] = {
            role: self._binned(name, raw[name])
            if isinstance(role, int) and name in roles.bins
            else coded(without_times(raw[name]) if name in roles.timed else raw[name])
            for role, name in self._keys.items()
        }
        read = {role: self.numbers(name, raw[name]) for role, name in self._numeric.items()}
        if self.table.options.get("blank_is_zero"):
            read["amount"] = np.nan_to_num(read["amount"])
        numbers = dict(read)
        for role, values in read.items():
            is_usable = np.isfinite(values) if role in _SIGNED else (values >= 0) & (values <= LARGEST)
            if role in ("count", "hits"):
                is_usable &= values == np.floor(values)
            if role == "hits":
                is_usable &= ~(values > read["count"])
            if not is_usable.all():
                keys["fault", role] = Coded(
                    np.where(np.isnan(values), 1, 2 * ~is_usable), [None, MISSING, WRONG]
                )
                numbers[role] = np.where(is_usable, values, 0)
        for position, (name, cut) in enumerate(self.cut_at):
            values = self.numbers(name, raw[name])
            keys["cut", position] = Coded(
                np.where(np.isfinite(values), values >= cut, 2), ["no", "yes", None]
            )
        totals = {
            f"sum of {name}": values if at is None else values[at] for name, values in batch.totals.items()
        }
        cells = Cells(batch.size if at is None else len(at), keys, numbers | totals)
        return _as_two_rows(cells, at) if "hits" in numbers else (cells, at)

    def first(self, column: str, faulty: Callable[[Cells, Raw], Bools]) -> tuple[str | None, Words]:
        """Find the first faulty entry: the text in its `column`, and where it is."""
        again, table = self._again(), self.table
        columns = list(dict.fromkeys([*self._columns, column]))
        rows = table.batches(columns, 10 * FIRST_ROWS if table.is_lazy else None)
        for reader, batch in chain(rows, table.grouped(self._group_by(None, None))):
            cells, at = again.entries(batch)
            raw = batch.columns[column] if at is None else take(batch.columns[column], at)
            for found in np.flatnonzero(faulty(cells, raw))[:1].tolist():
                row = None if batch.places is None else batch.places[found if at is None else at[found]]
                return coded(raw[found : found + 1]).found[0], table.place(reader, row)
        return None, ("", "")

    def place_of(self, column: str, text: str) -> Words:
        return self.first(column, lambda _, raw: coded(raw).among([text]))[1]

    def matches(self, column: str, values: Sequence[str], raw: Raw) -> Bools:
        """Say which cells are among the values that `where` names, however they are spelled."""
        texts, wanted, seen = coded(raw), set(map(fold, values)), self.filter_values.setdefault(column, {})
        folded = {value: fold(value or "") for value in texts.found}
        seen |= {
            key: spell(value or "")
            for value, key in folded.items()
            if key in wanted or len(seen) < _MOST_NAMED
        }
        return texts.among({value for value, key in folded.items() if key in wanted})

    def bounds(self, column: str, texts: Sequence[str]) -> Floats:
        bounds = [(numeral(text) or [nan])[0] for text in texts]
        if not np.isfinite(bounds).all() or any(re.search(r",|[^\W\d]\s*$", text) for text in texts):
            raise InputError(
                f"where: {column!r} can be compared only with a plain number, as in years>=2.5, not "
                f"{texts[-1]!r}.",
                f"where: {column!r} 열은 years>=2.5처럼 숫자와만 비교할 수 있습니다. 받은 값은 "
                f"{texts[-1]!r}입니다.",
            )
        return self.table.rounded(column, bounds)

    def numbers(self, column: str, raw: Raw) -> Floats:
        if column not in self.numerals:
            is_count = column in (self._numeric.get("count"), self._numeric.get("hits"))
            self.numerals[column] = numerals_for(self.table, column, trust_point=not is_count)
        return self.numerals[column].read(raw)

    def _look_ahead(self) -> None:
        """Files come in batches. A frame comes at once, so refuse an ID from its first rows."""
        table = self.table
        if table.roles.by and (
            table.is_lazy or (not table.files and (table.readers[0].height or 0) > FEW_ROWS)
        ):
            for _, batch in table.grouped(replace(self._group_by(None, None), most=FIRST_ROWS)):
                check_limits(table, self._again().entries(batch)[0])

    def _again(self) -> "Reading":
        return Reading(self.table, self.margins, self.also)

    @cached_property
    def _keys(self) -> dict[Hashable, str]:
        roles = self.table.roles
        texts = {"label", "decision", "person", "top_per"} - self._numeric.keys()
        texts -= {"decision"} if "hits" in self._numeric else set()
        return (
            roles.naming
            | {role: name for role, name in roles.single.items() if role in texts}
            | {("stage", at): name for at, name in enumerate(roles.stages)}
            | {("also", name): name for name in self.also}
        )

    @cached_property
    def _numeric(self) -> dict[str, str]:
        return self.table.roles.numeric

    @cached_property
    def _columns(self) -> list[str]:
        filters = [column for column, _ in (*self.table.roles.where, *self.cut_at)]
        return list(dict.fromkeys([*self._keys.values(), *self._numeric.values(), *filters, *self.margins]))

    def _group_by(self, score_cuts: Floats | None, score_key: Any) -> GroupBy:
        table, roles = self.table, self.table.roles
        exact = [
            name for role, name in self._keys.items() if not (isinstance(role, int) and name in roles.bins)
        ]
        exact += [*self.margins, *(column for column, sign in roles.where if sign not in COMPARISONS)]
        ends = {name: [*edges, *self._unknown_numbers] for name, edges in roles.bins.items()}
        for (column, sign), values in roles.where.items():
            ends.setdefault(column, []).extend(self.bounds(column, values) if sign in COMPARISONS else ())
        cuts = {
            name: [*(own := table.rounded(name, each)), *np.nextafter(own, np.inf)]
            for name, each in ends.items()
            if each
        }
        for name, cut in self.cut_at:
            cuts.setdefault(name, []).append(cut)
        for role, name in self._numeric.items():
            own_cuts = (
                [0, np.nextafter(LARGEST, np.inf)]
                if role != "score"
                else [0]
                if score_cuts is None
                else score_cuts
            )
            cuts.setdefault(name, []).extend(own_cuts)
        sums = {} if self._numeric.keys() & {"hits", "amount"} else self._numeric
        exact += [] if sums else self._numeric.values()
        return GroupBy(exact, {name: np.unique(each) for name, each in cuts.items()}, sums, score_key)

    def _summed(self, batch: Batch, cuts: Floats | None, score_key: Any) -> Cells:
        """Give the entries with what each adds to its cell: the engine's sums, or else its own numbers."""
        cells = self.entries(batch)[0]
        own = {
            role: values for role, values in cells.numbers.items() if role in ("count", "weight", *_SIGNED)
        }
        numbers = {
            name.removeprefix("sum of "): values for name, values in cells.numbers.items() if name not in own
        }
        keys = dict(cells.keys)
        if not numbers.keys() - {"rows"}:
            with np.errstate(over="ignore"):
                numbers |= {
                    name: added * numbers["rows"] if numbers else added
                    for name, added in summands(own).items()
                }
        numbers |= {role: own[role] for role in ("amount", "label") if role in own}
        if (score := own.get("score")) is not None:
            numbers["least"] = score
            if cuts is not None:
                numbers["score_key"] = steps(score, cuts)
            if score_key is not None:
                from evenhand.tables.readers.engine import evaluated

                if "score_key" not in numbers:
                    numbers |= {"greatest": score, "score_key": evaluated(score_key, score)}
                if (mass := numbers.get("weight", numbers.get("count"))) is not None:
                    keys["has_mass"] = Coded((mass > 0).view(np.uint8), ["no", "yes"])
        return Cells(cells.size, keys, numbers)

    def _kept(self, batch: Batch) -> Ints | None:
        if not (self.table.roles.where or self.margins):
            return None
        rows, kept = batch.totals.get("rows", np.ones(batch.size)), np.ones(batch.size, dtype=bool)
        for (column, sign), values in self.table.roles.where.items():
            if sign in COMPARISONS:
                numbers = self.numbers(column, batch.columns[column])
                for bound in self.bounds(column, values):
                    kept &= COMPARISONS[sign](numbers, bound)
            else:
                kept &= self.matches(column, values, batch.columns[column]) == (sign == "=")
        self.filtered += int(rows[~kept].sum())
        for column, margins in self.margins.items():
            is_total = kept & coded(batch.columns[column]).among(margins)
            self.totals += int(rows[is_total].sum())
            kept &= ~is_total
        return np.flatnonzero(kept)

    def _binned(self, column: str, raw: Raw) -> Coded:
        numbers, edges = self.numbers(column, raw), self.table.roles.bins[column]
        is_unknown = np.isnan(numbers) | np.isin(numbers, self.table.rounded(column, self._unknown_numbers))
        places = steps(numbers, self.table.rounded(column, edges)).astype(np.uint16)
        return Coded(np.where(is_unknown, len(edges) + 1, places), [*bin_names(edges), None])

    @cached_property
    def _unknown_numbers(self) -> list[float]:
        read = [numeral(text) for text in as_texts(self.table.options.get("unknown"))]
        return [number.by_point for number in read if number and np.isfinite(number.by_point)]


def numerals_for(table: OpenTable, column: str, *, trust_point: bool = True) -> Numerals:
    # Where semicolons part the columns, or people or money are counted, 1.000 may well be a thousand.
    options, has_semicolons = table.options, any(reader.separator == ";" for reader in table.readers)
    missing = MISSING_WORDS | set(map(fold, as_texts(options.get("unknown"))))
    missing |= {"-inf"} if "inf" in missing else set()
    amounts = [table.roles.numeric.get(role) for role in ("amount", "label")]
    trust_point = trust_point and not has_semicolons and column not in amounts
    return Numerals(
        column,
        options.get("decimal"),
        options.get("units"),
        trust_point,
        lambda: table.whole_column(column),
        missing,
        words={fold(word): at for at, word in enumerate(as_texts(options.get("order")), 1)}
        if column in amounts
        else {},
    )


def bin_names(edges: Sequence[float]) -> list[str]:
    texts = [spell(edge) for edge in edges]
    return [f"<{texts[0]}", *(f"{low}-<{high}" for low, high in pairwise(texts)), f">={texts[-1]}"]


def _as_two_rows(cells: Cells, at: Ints | None) -> tuple[Cells, Ints]:
    """Turn "3 of 40" into a row for the 3 who were selected, and one for the 37 who were not."""
    twice, is_selected = np.repeat(np.arange(cells.size), 2), np.tile(np.array([1, 0], np.uint8), cells.size)
    both = cells.take(twice)
    numbers = dict(both.numbers)
    hits = numbers.pop("hits")
    numbers["count"] = np.where(is_selected, hits, np.maximum(numbers["count"] - hits, 0))
    return Cells(
        both.size, {**both.keys, "decision": Coded(is_selected, ["0", "1"])}, numbers
    ), twice if at is None else at[twice]
