"""Entries that each stand for some rows, and adding up those that are alike."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Self

import numpy as np

from evenhand.stats.arrays import Floats, Ints, tally
from evenhand.tables.columns import Coded

_DENSE = 2**20


@dataclass(frozen=True, eq=False)
class Cells:
    size: int
    keys: Mapping[Hashable, Coded]
    """The texts that keep entries apart, by role: a grouping column's position, "label", and so on."""
    numbers: Mapping[str, Any]
    """Sums, except `least` and `greatest` of the scores, and `score_key`, which keeps entries apart too.
    Without `rows`, each entry is one row."""

    def rows(self, entries: Any = slice(None)) -> int:
        return int(self.numbers.get("rows", np.ones(self.size))[entries].sum())

    def take(self, entries: Any) -> Self:
        numbers = {name: values[entries] for name, values in self.numbers.items()}
        keys = {role: key.take(entries) for role, key in self.keys.items()}
        return type(self)(len(np.arange(self.size)[entries]), keys, numbers)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put entries end to end. A key that some part lacks is missing there."""
        if len(parts) < 2:
            return parts[0] if parts else cls(0, {}, {})
        keys = {
            role: Coded.joined(
                [part.keys.get(role) or Coded(np.zeros(part.size, np.uint8), [None]) for part in parts]
            )
            for role in dict.fromkeys(role for part in parts for role in part.keys)
        }
        numbers = {name: np.concatenate([part.numbers[name] for part in parts]) for name in parts[0].numbers}
        return cls(sum(part.size for part in parts), keys, numbers)

    def added_up(self) -> Self:
        """Give one entry for each combination of keys."""
        columns = [(key.codes, len(key.values)) for key in self.keys.values()]
        if (score_key := self.numbers.get("score_key")) is not None:
            levels, places = _levels(score_key)
            columns.append((places, len(levels)))
        cell, sizes, used, codes = crossed(columns, self.size)
        numbers: dict[str, Any] = {"rows": sizes[used].astype(np.float64)}
        for name, values in self.numbers.items():
            if name == "score_key":
                numbers[name] = levels[codes[-1]]
            elif name in ("least", "greatest"):
                ends: Floats = np.full(len(sizes), np.inf if name == "least" else -np.inf)
                (np.minimum if name == "least" else np.maximum).at(ends, cell, values)
                numbers[name] = ends[used]
            else:
                numbers[name] = np.bincount(cell, values, len(sizes))[used]
        keys = {
            role: Coded(own, key.values).compact()
            for (role, key), own in zip(self.keys.items(), codes, strict=False)
        }
        return type(self)(len(used), keys, numbers)


def _levels(keys: Any) -> tuple[Any, Ints]:
    """Give some values that include the keys, and each key's position. Bins' numbers need no sort."""
    least, greatest = float(keys.min(initial=0)), float(keys.max(initial=0))
    if greatest - least < 2**16:
        places = (keys - keys.dtype.type(least)).astype(np.uint16)
        if keys.dtype.kind == "i" or (places + least == keys).all():
            return np.arange(least, greatest + 1).astype(keys.dtype), places
    return np.unique(keys, return_inverse=True)


def crossed(columns: Sequence[tuple[Ints, int]], size: int) -> tuple[Ints, Ints, Ints, list[Ints]]:
    """Number the combinations of some columns, each given as its codes and how many there can be.

    Give each entry's number, the entries that have each number, the numbers in use, and their codes.
    """
    widths = [max(width, 1) for _, width in columns] or [1]
    is_dense = prod(widths) <= min(_DENSE, 64 * size + 64)
    cell: Ints = np.zeros(size, np.min_scalar_type(prod(widths)) if is_dense else np.int64)
    for (codes, _), width in zip(columns, widths, strict=False):
        if not is_dense and int(cell.max(initial=0)) * width > 2**62:
            cell = np.unique(cell, return_inverse=True)[1]
        cell *= width
        np.add(cell, codes, out=cell, casting="unsafe")
    if is_dense:
        sizes, cell = tally(cell, prod(widths)), cell.astype(np.intp)
        used = np.flatnonzero(sizes)
        return cell, sizes, used, list(np.unravel_index(used, widths))
    _, first, cell, sizes = np.unique(cell, return_index=True, return_inverse=True, return_counts=True)
    return cell, sizes, np.arange(len(sizes)), [codes[first] for codes, _ in columns]


def steps(numbers: Floats, cuts: Floats) -> Ints:
    """Count the cuts that each number reaches. For a few cuts, comparing is far quicker than searching."""
    reached = np.zeros(len(numbers), np.min_scalar_type(len(cuts)))
    for cut in cuts:
        reached += numbers >= cut
    return reached
