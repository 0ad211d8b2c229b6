"""A column as a few levels: its categories, or ranges of its numbers."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from evenhand.stats.arrays import Floats, Ints
from evenhand.tables.inputs import Categorical, Input, Numeric, as_days, is_id

_TELLING_BLANKS = 10  # who has a service number at all can say a great deal, so such a column is examined


@dataclass(frozen=True)
class Condition:
    """A category, a range of numbers or dates or, with neither, an empty cell."""

    column: str
    value: str | None = None
    at_least: float | date | None = None
    below: float | None = None
    at_most: float | date | None = None

    def to_dict(self) -> dict[str, str | float | bool]:
        stated = {
            name: value.isoformat() if isinstance(value, date) else value
            for name, value in vars(self).items()
            if value is not None
        }
        return stated if len(stated) > 1 else {**stated, "missing": True}


@dataclass(frozen=True, eq=False)
class Levels:
    name: str
    codes: Ints
    """Each row's level. The last level is the empty cells."""
    size: int
    categories: tuple[str, ...] = ()
    starts: Floats | None = None
    """For numbers, the value at which each level starts."""
    ends: Floats | None = None
    """The last value of each level. None where a level runs up to the next one's start."""
    dates: bool = False
    """Whether the numbers are days, as `date.toordinal` counts them."""

    def condition(self, first: int, last: int) -> Condition:
        """Describe the rows whose level is from `first` to `last`."""
        if first == self.size - 1:
            return Condition(self.name)
        if self.starts is None:
            return Condition(self.name, self.categories[first])
        start = self._stated(self.starts[first])
        if self.ends is not None and self.ends[last] == self.starts[first]:
            return Condition(self.name, at_least=start, at_most=start)
        if last == self.size - 2:
            return Condition(self.name, at_least=start)
        at_least = start if first else None
        if self.ends is None:
            return Condition(self.name, at_least=at_least, below=float(self.starts[last + 1]))
        return Condition(self.name, at_least=at_least, at_most=self._stated(self.ends[last]))

    def _stated(self, value: float) -> float | date:
        return date.fromordinal(int(value)) if self.dates else float(value)


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column's distinct values, with the rows and people that hold each."""

    levels: Levels
    rows: Ints
    people: Floats
    identifies_rows: bool
    """An ID that never repeats. Its values predict nothing, and their order may be only a sort's."""

    @property
    def whole(self) -> bool:
        """Whether these are whole numbers."""
        return self.levels.starts is not None and _all_whole(self.levels.starts)

    @property
    def measures_rows(self) -> bool:
        """Whether these are numbers so fine that most rows have their own, as no cross-tabulation's are."""
        mostly_alone = 2 * np.count_nonzero(self.rows == 1) > len(self.levels.codes)
        return bool(mostly_alone) and self.levels.starts is not None and not self.identifies_rows

    def may_be_codes(self, ranges: int, people_each: int) -> bool:
        """Whether these numbers may name things, as postcodes do, and ranges would blur them."""
        return self.whole and ranges < len(self.rows) <= self.people.sum() / people_each

    def in_ranges(self, most: int) -> Levels:
        """Cut numbers into about `most` ranges, under 255, of equal size. Categories stay as they are."""
        fine, values = self.levels, self.levels.starts
        if values is None or len(values) <= most:
            return fine
        firsts = _range_starts(self.people, most)
        starts, ends = values[firsts], values[np.append(firsts[1:], len(values)) - 1]
        rounded = len(values) > 4 * most and not fine.dates
        if rounded:
            starts = _rounded(starts, self.whole)
        merged = np.append(np.searchsorted(starts, values, side="right") - 1, len(starts))
        codes = merged.astype(np.uint8)[fine.codes]
        return replace(fine, codes=codes, size=len(starts) + 1, starts=starts, ends=None if rounded else ends)


def distinct(column: Input, people: Floats | None, named: bool = False) -> Distinct:
    """Numbers that the user `named` as an input are not taken for an ID."""
    if isinstance(column, Numeric):
        levels = _numbers(column)
    else:
        days = as_days(column)
        levels = _categories(column) if days is None else replace(_numbers(days), dates=True)
    rows = np.bincount(levels.codes, minlength=levels.size)[:-1]
    held = rows if people is None else np.bincount(levels.codes, people, levels.size)[:-1]
    wanted = levels.dates or (named and isinstance(column, Numeric))
    wanted |= len(levels.codes) - int(rows.sum()) >= _TELLING_BLANKS
    identifies = not wanted and rows.max(initial=0) == 1 and is_id(column)
    return Distinct(levels, rows, held.astype(float), bool(identifies))


def _categories(column: Categorical) -> Levels:
    # Unused categories go, so that the levels depend on these rows alone.
    codes = column.codes.astype(np.intp, copy=False)
    used = np.flatnonzero(np.bincount(codes + 1, minlength=len(column.categories) + 1)[1:])
    position: Ints = np.full(len(column.categories) + 1, len(used), np.intp)
    if len(used) < 256:
        position = position.astype(np.uint8)
    position[used] = np.arange(len(used))
    names = tuple(column.categories[index] for index in used.tolist())
    return Levels(column.name, position[codes], len(used) + 1, names)


def _numbers(column: Numeric) -> Levels:
    values, known = column.values, np.isfinite(column.values)
    present = values if known.all() else values[known]
    if len(present) and present.max() < present.min() + max(len(present), 2**16) and _all_whole(present):
        # Small whole numbers can be counted, which is many times faster than sorting them.
        offsets = (present - present.min()).astype(np.intp)
        seen = np.bincount(offsets) > 0
        starts, codes = np.flatnonzero(seen) + present.min(), (np.cumsum(seen) - 1)[offsets]
    else:
        starts, codes = np.unique(present, return_inverse=True)
    if present is not values:
        codes, known_codes = np.full(len(values), len(starts)), codes
        codes[known] = known_codes
    return Levels(column.name, codes, len(starts) + 1, starts=starts, ends=starts)


def _all_whole(values: Floats) -> bool:
    return bool(np.all(values == np.rint(values)))


def _range_starts(people: Floats, most: int) -> Ints:
    """Give a very common value, such as a zero, one range, and share the other ranges among the rest."""
    capped = people
    for _ in range(8):
        capped = np.minimum(people, capped.sum() / most)
    middle = (np.cumsum(capped) - capped / 2) / capped.sum()
    return np.flatnonzero(np.diff(np.floor(middle * most), prepend=-1))


def _rounded(starts: Floats, whole: bool) -> Floats:
    """Move each cut to a round number nearby, which a reader can repeat."""
    gaps = np.diff(starts)
    room = np.minimum(gaps, np.append(gaps[1:], np.inf)) / 2
    places = -np.floor(np.log10(room))
    places = np.minimum(places, 0) if whole else places
    cuts = [round(cut, int(place)) for cut, place in zip(starts[1:].tolist(), places.tolist(), strict=True)]
    return np.array([starts[0], *cuts])
