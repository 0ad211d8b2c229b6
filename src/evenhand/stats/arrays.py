"""The array types that the package passes around, and arithmetic that is safe on them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def divide(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, with NaN wherever the denominator is zero."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))


def dot(weight: Floats, values: Floats | Bools) -> float:
    """Give `weight @ values` without BLAS, whose threads make it many times slower on a busy machine."""
    return float(np.einsum("i,i", weight, values))
