"""The table of counts that every rate, interval and threshold comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import getitem
from typing import Any, Self

import numpy as np

from evenhand.errors import InputError, option
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.names import Group, crossing_name, fold, group_order

MAX_GROUPS = 5_000
BINS = 10
BIN_EDGES = np.arange(1, BINS) / BINS
"""The inner edges of the calibration bins, [0, 0.1) to [0.9, 1]."""

_OUTCOMES = ("label", "selected", "score", "score_bin", "amount", "true_amount")
_ENTRY_FIELDS = (*_OUTCOMES, "people", "weight", "weight_squared", "person")


@dataclass(frozen=True, eq=False)
class Counts:
    """Entries that each stand for some people who are alike: single rows, or the cells of a group-by."""

    by: tuple[str, ...]
    groups: tuple[Group, ...]
    group: Ints
    """Each entry's position in `groups`."""
    label: Bools | None = None
    selected: Bools | None = None
    score: Floats | None = None
    """The entry's score: the weighted mean, where it stands for people whose scores differ."""
    score_bin: Ints | None = None
    """The calibration bin. Present only where the scores are probabilities."""
    people: Floats | None = None
    """None means one person in each entry."""
    weight: Floats | None = None
    """The sum of the entry's survey weights. None means that everyone weighs 1."""
    weight_squared: Floats | None = None
    """The sum of the squared survey weights. Present whenever `weight` is, and after
    `with_squares_by_person`."""
    person: Ints | None = None
    """Whose rows the entry holds, where some people have several. At −1, each row is someone else's."""
    copies: float = 1
    """How many people, all alike, each `person` stands for. Only `scaled` makes it more than 1."""
    amount: Floats | None = None
    """What everyone in the entry got, in place of a decision."""
    true_amount: Floats | None = None

    def __len__(self) -> int:
        return len(self.group)

    @property
    def mass(self) -> Floats | None:
        """What each entry adds to a rate. None means 1."""
        return self.people if self.weight is None else self.weight

    @property
    def sizes(self) -> Floats:
        """The number of people in each group."""
        return np.bincount(self.group, self.people, len(self.groups)).astype(float)

    def take(self, entries: Ints | Bools) -> Self:
        """Keep some entries, and every group."""
        fields = {name: getattr(self, name) for name in ("group", *_ENTRY_FIELDS)}
        kept = {name: values[entries] for name, values in fields.items() if values is not None}
        return replace(self, **kept)

    @cached_property
    def members(self) -> dict[int, Ints]:
        """The entries of each group that has any, by its position."""
        # NumPy sorts small integers by their digits, in one pass.
        group = self.group.astype(np.min_scalar_type(len(self.groups)), copy=False)
        order = group.argsort(kind="stable")
        ends = group.searchsorted(np.arange(len(self.groups), dtype=group.dtype), "right", order).tolist()
        return {at: order[start:end] for at, (start, end) in enumerate(pairwise([0, *ends])) if end > start}

    def split(self, width: int) -> dict[Group, Self]:
        """Give the counts by the first `width` columns, for each value of the others that has people."""
        outer, parts = self.grouped_by(range(width, len(self.by))), {}
        for at, entries in outer.members.items():
            part = self.take(entries)
            if part.people is None or part.people.any():
                is_used = np.bincount(part.group, minlength=len(self.groups)) > 0
                groups = tuple(self.groups[used][:width] for used in np.flatnonzero(is_used).tolist())
                moves = np.cumsum(is_used) - 1
                parts[outer.groups[at]] = replace(
                    part, by=self.by[:width], groups=groups, group=moves.take(part.group)
                )
        return parts

    def scaled(self, times: float) -> Self:
        """Give the counts of a sample that is so many times larger, and otherwise the same."""
        sums = {name: self._explicit(name) for name in ("people", "weight", "weight_squared")}
        larger: dict[str, Any] = {name: times * values for name, values in sums.items() if values is not None}
        return replace(self, copies=times * self.copies, **larger)

    def with_probabilities(self, probability: Floats, threshold: float | Floats = 0.5) -> Self:
        """Score and decide the entries. `threshold` is one number, or one for each group."""
        cuts = np.asarray(threshold)
        return replace(
            self,
            score=probability,
            score_bin=np.searchsorted(BIN_EDGES, probability, side="right"),
            selected=probability >= (cuts[self.group] if cuts.ndim else cuts),
        )

    def grouped_by(self, columns: Sequence[int]) -> Self:
        """Group the same entries by only some of the `by` columns."""
        narrowed = [tuple(group[column] for column in columns) for group in self.groups]
        return self._regrouped(tuple(self.by[column] for column in columns), narrowed)

    def with_spellings_merged(self) -> Self:
        """Make one group of those that differ only in spelling, named by the commonest spelling."""
        sizes = self.sizes.tolist()
        names = [_commonest_spellings(values, sizes) for values in zip(*self.groups, strict=True)]
        respelled = [tuple(map(getitem, names, group)) for group in self.groups]
        return self._regrouped(self.by, respelled)

    def __add__(self, other: Self) -> Self:
        """Join the counts of two parts of one table, which were read with the same options."""
        joined: dict[str, Any] = {}
        for name in _ENTRY_FIELDS:
            parts = [part._explicit(name) for part in (self, other)]
            known = [values for values in parts if values is not None]
            joined[name] = np.concatenate(known) if len(known) == len(parts) else None
        group = np.concatenate([self.group, other.group.astype(np.intp) + len(self.groups)])
        return replace(self, groups=self.groups + other.groups, group=group, **joined).with_spellings_merged()

    def _explicit(self, name: str) -> Floats | None:
        if name == "people" and self.people is None:
            return np.ones(len(self))
        return getattr(self, name)

    def _regrouped(self, by: tuple[str, ...], renamed: Sequence[Group]) -> Self:
        groups = tuple(sorted(set(renamed), key=group_order))
        position = {group: index for index, group in enumerate(groups)}
        moves = np.array([position[group] for group in renamed], dtype=np.intp)
        return replace(self, by=by, groups=groups, group=moves[self.group])


def too_many_groups(by: Sequence[str], argument: str = "by") -> InputError:
    columns = crossing_name(map(repr, by))
    return InputError(
        f"{argument}: {columns} has more than {MAX_GROUPS:,} groups, the limit for a breakdown. If it is an "
        f"ID, choose another column. If it is a number, cut it into ranges with {option('bins')}.",
        f"{argument}: {columns}의 집단이 한도인 {MAX_GROUPS:,}개를 넘습니다. ID라면 다른 열을 고르고, "
        f"숫자라면 {option('bins')} 옵션으로 구간을 나누세요.",
        cause="too_many_groups",
    )


def _commonest_spellings(
    values: Sequence[str | None], sizes: Sequence[float]
) -> dict[str | None, str | None]:
    people: dict[str, int] = {}
    for value, size in zip(values, sizes, strict=True):
        if value is not None:
            people[value] = people.get(value, 0) + round(size)
    first: dict[str, str] = {}
    commonest_first = sorted(sorted(people), key=people.__getitem__, reverse=True)
    return {None: None, **{value: first.setdefault(fold(value), value) for value in commonest_first}}


def cell_of(counts: Counts) -> Ints:
    """Number each entry's combination of group, label, decision and score bin."""
    cell = counts.group.astype(np.intp)
    for part, kinds in ((counts.label, 2), (counts.selected, 2), (counts.score_bin, BINS)):
        cell = cell if part is None else cell * kinds + part
    return cell


def pooled(counts: Counts) -> Counts:
    """Give one entry for each cell, in a fixed order. People's own entries stay apart."""
    if counts.person is not None:
        return counts
    cell = cell_of(counts)
    rows = np.bincount(cell)
    used = np.flatnonzero(rows)
    example = np.zeros(len(rows), dtype=np.intp)
    example[cell] = np.arange(len(cell))

    def total(values: Floats | None) -> Floats:
        return (rows if values is None else np.bincount(cell, values))[used].astype(np.float64)

    cells = replace(counts.take(example[used]), people=total(counts.people))
    if counts.weight is not None:
        cells = replace(cells, weight=total(counts.weight), weight_squared=total(counts.weight_squared))
    if counts.score is not None and cells.score is not None:
        with np.errstate(over="ignore"):
            moment = total(counts.score if counts.mass is None else counts.score * counts.mass)
        mass = total(counts.mass)
        cells = replace(cells, score=np.divide(moment, mass, out=cells.score, where=mass > 0))
    return cells
