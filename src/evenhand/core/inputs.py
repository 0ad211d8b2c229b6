"""The columns that a model, the proxy check and the scan read."""

from dataclasses import dataclass, replace
from typing import Self

from evenhand.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Numeric:
    name: str
    values: Floats
    """NaN is missing."""

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Categorical:
    name: str
    codes: Ints
    """Each row's position in `categories`. -1 is missing."""
    categories: tuple[str, ...]

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, codes=self.codes[rows])


Input = Numeric | Categorical
