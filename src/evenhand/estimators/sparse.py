"""A SciPy sparse matrix, as the solver reads one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from scipy import sparse

from evenhand.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class SparseDesign:
    matrix: Any
    """A `csr_array` of floats."""

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def take(self, rows: Ints) -> Self:
        return type(self)(self.matrix[rows])

    def runs(self) -> Iterator[tuple[slice, Self]]:
        yield slice(None), self

    def times(self, coefficients: Floats) -> Floats:
        return self.matrix @ coefficients

    def weighted_sum(self, weights: Floats) -> Floats:
        return self.matrix.T @ weights

    def gram(self, weights: Floats) -> Floats:
        return (self.matrix.T @ (sparse.diags_array(weights) @ self.matrix)).toarray()
