"""Check and read what an estimator's `fit` is given: inputs, labels and weights."""

from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, column_or_1d, indexable
from sklearn.utils.multiclass import check_classification_targets

from evenhand.errors import InputError, listed
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.names import fold
from evenhand.tables.inputs import Categorical, Input, is_dates
from evenhand.tables.readers.memory import different_indexes
from evenhand.tables.rows import read_inputs
from evenhand.tables.sides import find_sides
from evenhand.tables.table import Roles

_GLANCE = 1_000
_CELLS_AT_ONCE = 1_000_000


def _is_columns(values: Any) -> bool:
    """Tell a mapping of group columns from a sparse matrix, some of which are mappings too."""
    return isinstance(values, Mapping) and not hasattr(values, "shape")


def take_rows(values: Any, rows: Ints) -> Any:
    if _is_columns(values):
        return {name: take_rows(column, rows) for name, column in values.items()}
    return None if values is None else _safe_indexing(indexable(values)[0], rows)


def check_paired(**arguments: Any) -> None:
    """Refuse arguments whose rows may not belong together."""
    given = {name: values for name, values in arguments.items() if values is not None}
    sizes = {name: row_count(values) for name, values in given.items()}
    first, *others = sizes
    for name in others:
        if sizes[name] != sizes[first]:
            raise InputError(f"{first} has {sizes[first]:,} rows, but {name} has {sizes[name]:,}.")
    indexed = [name for name, values in given.items() if hasattr(getattr(values, "index", None), "equals")]
    for name in indexed[1:]:
        if not given[name].index.equals(given[indexed[0]].index):
            raise different_indexes(indexed[0], name)


def row_count(values: Any) -> int:
    if _is_columns(values):
        return row_count(next(iter(values.values()), ()))
    if isinstance(values, Sized) and not hasattr(values, "shape"):
        return len(values)
    shape = values.shape if hasattr(values, "shape") else np.asarray(values).shape
    return shape[0] if shape else 1


def class_codes(y: Any) -> tuple[Any, Ints]:
    """Give the classes in scikit-learn's order, and each row's position among them."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    y = column_or_1d(y, warn=True)
    try:
        # The first rows usually show every class, which saves sorting them all.
        classes = np.unique(y[:_GLANCE])
        codes = np.searchsorted(classes[:-1], y)
        if not np.array_equal(classes[codes], y):
            classes, codes = np.unique(y, return_inverse=True)
    except TypeError:
        raise InputError("y has missing labels, or mixes text and numbers. Give every row a class.") from None
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise InputError("y has missing labels (NaN) or infinite ones. Give every row a class.")
    check_classification_targets(classes[:20] if classes.dtype.kind != "f" else y)
    return classes, codes


def read_labels(y: Any, positive: Any, matters: bool) -> tuple[Any, Bools, int]:
    """Give the two classes, whether each row is positive, and the positive class's position."""
    classes, codes = class_codes(y)
    values = classes.tolist()
    if len(values) > 2:
        raise InputError(f"Only binary classification is supported, and y has the classes {listed(values)}.")
    if len(values) < 2:
        raise InputError(
            f"y must have two classes, and has {f'one class, {values[0]!r}' if values else 'no rows'}."
        )
    index = _positive_index(values, positive, matters)
    return classes, codes == index, index


def _positive_index(values: list[Any], positive: Any, matters: bool) -> int:
    if positive is not None:
        if fold(positive) not in (folded := [fold(value) for value in values]) and positive not in values:
            raise InputError(f"positive must be one of the classes, {listed(values)}, not {positive!r}.")
        return values.index(positive) if positive in values else folded.index(fold(positive))
    try:
        return int(
            str(values[1])
            in find_sides("label", [str(value) for value in values], {}, Roles(single={"label": "y"})).yes
        )
    except InputError:
        if matters and values != [-1, 1]:
            raise InputError(
                f"y has the classes {listed(values)}, and the result depends on which is the positive "
                f"outcome. Say so with `positive`, as in positive={values[1]!r}."
            ) from None
    return 1


def read_weight(sample_weight: Any, label: Bools | Ints) -> Floats | None:
    if sample_weight is None:
        return None
    weight = np.asarray(sample_weight, dtype=float)
    if weight.shape != label.shape or not (np.isfinite(weight) & (weight >= 0)).all():
        raise InputError("sample_weight must be one finite number for each row, and none below zero.")
    if len(np.flatnonzero(np.bincount(label, weight))) < len(np.flatnonzero(np.bincount(label))[:2]):
        raise InputError(
            "sample_weight is zero for all rows, or for all but one class. Two classes need weight."
        )
    return weight


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def column_names(X: Any) -> list[Any]:
    return list(getattr(X, "column_names", None) or X.columns)


@contextmanager
def advising(english: str, korean: str) -> Iterator[None]:
    """Put this advice in place of any answers, whose options no estimator has."""
    try:
        yield
    except InputError as error:
        error.problems = tuple(
            replace(one, words=(f"{one.words[0]} {english}", f"{one.words[1]} {korean}"), answers=())
            if one.answers
            else one
            for one in error.problems
        )
        raise


def frame_inputs(X: Any, categorical: Collection[str] = ()) -> list[Input]:
    """Read a dataframe. A large one is read a few columns at a time, so that their copies do not pile up."""
    width = len(X.columns)
    step = max(_CELLS_AT_ONCE // max(len(X), 1), 1)
    inputs = []
    for start in range(0, width, step):
        part = X if step >= width else _safe_indexing(X, list(range(width))[start : start + step], axis=1)
        with advising(
            "Convert the column to numbers, with NaN where one is missing.",
            "열을 숫자로 바꾸고, 빠진 값은 NaN으로 두세요.",
        ):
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
