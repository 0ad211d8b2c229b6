"""Check and read what `fit` is given besides X: labels, groups and weights."""

from collections.abc import Collection, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, column_or_1d, indexable
from sklearn.utils.multiclass import check_classification_targets

from evenhand.core.arrays import Bools, Floats, Ints
from evenhand.core.errors import InputError, listed
from evenhand.core.inputs import Categorical, Input
from evenhand.core.names import Group, fold, group_name
from evenhand.tables.options import as_list
from evenhand.tables.rows import read_groups, read_inputs
from evenhand.tables.sides import find_sides

_GLANCE = 1_000
_CELLS_AT_ONCE = 1_000_000


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def split_groups(X: Any, by: Any, sensitive_features: Any, needed: bool = True) -> tuple[Any, Any]:
    """Give the inputs and the groups, which are either the `by` columns of X or `sensitive_features`."""
    if hasattr(X, "collect") and not isinstance(X, Sized):
        raise InputError("X is a lazy frame, and an estimator needs its rows. Collect it first.")
    if by is None:
        if sensitive_features is None and needed:
            raise InputError(
                "sensitive_features is missing: give each row's group, or name its column in X with `by`. "
                "To pass it through a Pipeline, a search or cross-validation, first call "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        return X, sensitive_features
    if sensitive_features is not None:
        raise InputError(f"Give the groups once: as by={by!r} or as sensitive_features, not as both.")
    names = _column_names(X)
    if absent := [name for name in as_list(by) if name not in names]:
        raise InputError(f"by: X has no column {listed(absent)}. Its columns are {listed(names, 30)}.")
    return without_groups(X, by), _safe_indexing(X, [names.index(name) for name in as_list(by)], axis=1)


def without_groups(X: Any, by: Any) -> Any:
    if by is None:
        return X
    return _safe_indexing(
        X, [at for at, name in enumerate(_column_names(X)) if name not in as_list(by)], axis=1
    )


def _column_names(X: Any) -> list[Any]:
    if not is_frame(X):
        raise InputError(
            f"`by` names a column, so X must be a dataframe, not {type(X).__name__}. Put the steps that "
            "make an array inside this estimator, or give sensitive_features instead."
        )
    return list(getattr(X, "column_names", None) or X.columns)


def frame_inputs(X: Any, categorical: Collection[str] = ()) -> list[Input]:
    """Read a dataframe. A large one is read a few columns at a time, so that their copies do not pile up."""
    width = len(X.columns)
    step = max(_CELLS_AT_ONCE // max(len(X), 1), 1)
    inputs = []
    for start in range(0, width, step):
        part = X if step >= width else _safe_indexing(X, list(range(width))[start : start + step], axis=1)
        inputs += [_narrowed(column) for column in read_inputs(part, categorical)]
    if len({column.name for column in inputs}) < width:
        raise InputError("X has columns whose names differ only in spaces. Give each its own name.")
    return inputs


def _narrowed(column: Input) -> Input:
    if isinstance(column, Categorical) and len(column.categories) < 2**15:
        return replace(column, codes=column.codes.astype(np.int16))
    return column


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
    sizes = {name: _length(values) for name, values in given.items()}
    first, *others = sizes
    for name in others:
        if sizes[name] != sizes[first]:
            raise InputError(f"{first} has {sizes[first]:,} rows, but {name} has {sizes[name]:,}.")
    indexed = [name for name, values in given.items() if hasattr(getattr(values, "index", None), "equals")]
    for name in indexed[1:]:
        if not given[name].index.equals(given[indexed[0]].index):
            raise InputError(
                f"{indexed[0]} and {name} have different pandas indexes, so their rows may not belong "
                "together. Pair them by index with .reindex(), or by position with .to_numpy()."
            )


def _length(values: Any) -> int:
    if _is_columns(values):
        return _length(next(iter(values.values()), ()))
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
        return int(str(values[1]) in find_sides("label", "y", [str(value) for value in values], {}).yes)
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


def group_codes(sensitive_features: Any) -> tuple[tuple[Group, ...], Ints]:
    """Give the known groups, and each row's position among them: -1 where its group is missing."""
    groups, codes = read_groups(sensitive_features)
    known = np.array([None not in group for group in groups], dtype=bool)
    positions = np.where(known, np.cumsum(known) - 1, -1).astype(np.int16)
    return tuple(group for group in groups if None not in group), positions[codes]


def needs_two_groups(groups: Sequence[Group]) -> None:
    if len(groups) < 2:
        found = f"only {group_name(groups[0])!r}" if groups else "none"
        raise InputError(f"sensitive_features must hold at least two groups to compare, and has {found}.")


def needs_comparison(
    constraint: str, groups: Sequence[Group], group: Ints, label: Bools, weight: Floats | None = None
) -> None:
    """Refuse a penalty that would pass over some group without saying so."""
    needs_two_groups(groups)
    needed = {"equal_opportunity": ["positive"], "equalized_odds": ["positive", "negative"]}
    for side in needed.get(constraint, []):
        rows = label == (side == "positive")
        mass = np.bincount(group[rows] + 1, None if weight is None else weight[rows], len(groups) + 1)
        if lacking := [group_name(one) for one, total in zip(groups, mass[1:], strict=True) if not total]:
            raise InputError(
                f"sensitive_features: {listed(lacking)} has no {side} label, so {constraint} is undefined. "
                "Merge small groups, mark them as missing (None), or use constraint='demographic_parity'."
            )
