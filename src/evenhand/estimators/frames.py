"""Read a dataframe's columns as a model's inputs."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from evenhand.core.dates import is_dates
from evenhand.core.errors import InputError, listed
from evenhand.core.inputs import Categorical, Input
from evenhand.tables.rows import read_inputs

_CELLS_AT_ONCE = 1_000_000
_ADVICE_WITH_OPTION = re.compile(r"(?<=\.) [A-Z][^.]* --[a-z].*")


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def column_names(X: Any) -> list[Any]:
    return list(getattr(X, "column_names", None) or X.columns)


@contextmanager
def advising(advice: str) -> Iterator[None]:
    """Put `advice` in place of any that names an option of the commands, which no estimator has."""
    try:
        yield
    except InputError as error:
        raise InputError(_ADVICE_WITH_OPTION.sub(" " + advice, str(error))) from None


def frame_inputs(X: Any, categorical: Collection[str] = ()) -> list[Input]:
    """Read a dataframe. A large one is read a few columns at a time, so that their copies do not pile up."""
    width = len(X.columns)
    step = max(_CELLS_AT_ONCE // max(len(X), 1), 1)
    inputs = []
    for start in range(0, width, step):
        part = X if step >= width else _safe_indexing(X, list(range(width))[start : start + step], axis=1)
        with advising("Convert the column to numbers, with NaN where one is missing."):
            inputs += [_narrowed(column) for column in read_inputs(part, categorical)]
    if len({column.name for column in inputs}) < width:
        raise InputError("X has columns whose names differ only in spaces. Give each its own name.")
    return inputs


def _narrowed(column: Input) -> Input:
    if isinstance(column, Categorical) and len(column.categories) < 2**15:
        return replace(column, codes=column.codes.astype(np.int16))
    return column


def refuse_dates(inputs: Sequence[Input]) -> None:
    if dates := [column.name for column in inputs if is_dates(column)]:
        raise InputError(
            f"X has dates in {listed(dates)}. Each day would be a category that no later row has. "
            "Drop the column, or turn it into numbers such as an age or a month."
        )
