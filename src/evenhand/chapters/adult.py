"""UCI Adult, the data that the lab teaches with. `data/README.md` has its credit and licence."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.core.inputs import Categorical, Input, Numeric


@cache
def load_adult() -> tuple[Input, ...]:
    """All 15 columns and 48,842 rows, in the published order. `?` is a category like any other."""
    with (files("evenhand") / "data" / "adult.npz").open("rb") as file, np.load(file) as packed:
        return tuple(_column(name, packed) for name in packed["columns"].tolist())


def _column(name: str, packed: np.lib.npyio.NpzFile) -> Input:
    categories = packed.get(f"{name}.categories")
    values: NDArray[Any] = packed[name].astype(np.float64 if categories is None else np.intp)
    values.flags.writeable = False  # every caller shares the cached arrays
    if categories is None:
        return Numeric(name, values)
    return Categorical(name, values, tuple(categories.tolist()))
