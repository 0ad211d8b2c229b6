"""Check and read what an estimator's `fit` is given: inputs, labels and weights."""

from collections.abc import Collection, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, column_or_1d, indexable
from sklearn.utils.multiclass import check_classification_targets

from evenhand.errors import InputError, advising, answer, listed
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
            raise InputError(
                f"{first} has {sizes[first]:,} rows, but {name} has {sizes[name]:,}.",
                f"행 수가 다릅니다: {first} {sizes[first]:,}행, {name} {sizes[name]:,}행.",
            )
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
        raise InputError(
            "fit requires y to be passed, but the target y is None.",
            "fit에는 y가 필요한데 None을 받았습니다.",
        )
    y = column_or_1d(y, warn=True)
    try:
        # The first rows usually show every class, which saves sorting them all.
        classes = np.unique(y[:_GLANCE])
        codes = np.searchsorted(classes[:-1], y)
        if not np.array_equal(classes[codes], y):
            classes, codes = np.unique(y, return_inverse=True)
    except TypeError:
        raise InputError(
            "y has missing labels, or mixes text and numbers. Give every row a class.",
            "y에 빠진 라벨이 있거나 문자열과 숫자가 섞여 있습니다. 모든 행에 클래스를 넣으세요.",
        ) from None
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise InputError(
            "y has missing labels (NaN) or infinite ones. Give every row a class.",
            "y에 빠진 라벨(NaN)이나 무한대가 있습니다. 모든 행에 클래스를 넣으세요.",
        )
    check_classification_targets(classes[:20] if classes.dtype.kind != "f" else y)
    return classes, codes


def read_labels(y: Any, positive: Any, matters: bool) -> tuple[Any, Bools, int]:
    """Give the two classes, whether each row is positive, and the positive class's position."""
    classes, codes = class_codes(y)
    values = classes.tolist()
    if len(values) > 2:
        raise InputError(
            f"Only binary classification is supported, and y has the classes {listed(values)}.",
            f"이진 분류만 지원하는데, y의 클래스는 {listed(values)}입니다.",
        )
    if len(values) < 2:
        raise InputError(
            f"y must have two classes, and has {f'one class, {values[0]!r}' if values else 'no rows'}.",
            "y에는 클래스가 둘 있어야 하는데, "
            f"{f'{values[0]!r} 하나뿐입니다' if values else '행이 없습니다'}.",
        )
    index = _positive_index(values, positive, matters)
    return classes, codes == index, index


def _positive_index(values: list[Any], positive: Any, matters: bool) -> int:
    if positive is not None:
        if fold(positive) not in (folded := [fold(value) for value in values]) and positive not in values:
            raise InputError(
                f"positive must be one of the classes, {listed(values)}, not {positive!r}.",
                f"positive 값은 클래스 {listed(values)} 중 하나여야 합니다. 받은 값은 {positive!r}입니다.",
            )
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
                f"outcome.",
                f"y의 클래스 {listed(values)} 중 어느 쪽이 양성인지에 따라 결과가 달라집니다.",
                *(answer(f"{one!r} is", f"{one!r} 값이 양성입니다", positive=one) for one in values),
            ) from None
    return 1


def read_weight(sample_weight: Any, label: Bools | Ints) -> Floats | None:
    if sample_weight is None:
        return None
    weight = np.asarray(sample_weight, dtype=float)
    if weight.shape != label.shape or not (np.isfinite(weight) & (weight >= 0)).all():
        raise InputError(
            "sample_weight must be one finite number for each row, and none below zero.",
            "sample_weight에는 행마다 0 이상의 유한한 숫자가 하나씩 있어야 합니다.",
        )
    if len(np.flatnonzero(np.bincount(label, weight))) < len(np.flatnonzero(np.bincount(label))[:2]):
        raise InputError(
            "sample_weight is zero for all rows, or for all but one class. Two classes need weight.",
            "sample_weight가 모든 행에서, 또는 한 클래스만 빼고 0입니다. 두 클래스에 가중치가 있어야 합니다.",
        )
    return weight


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def column_names(X: Any) -> list[Any]:
    return list(getattr(X, "column_names", None) or X.columns)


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
        raise InputError(
            "X has columns whose names differ only in spaces. Give each its own name.",
            "X에 이름이 공백만 다른 열이 있습니다. 열마다 다른 이름을 붙이세요.",
        )
    return inputs


def _narrowed(column: Input) -> Input:
    if isinstance(column, Categorical) and len(column.categories) < 2**15:
        return replace(column, codes=column.codes.astype(np.int16))
    return column


def refuse_dates(inputs: Sequence[Input]) -> None:
    if dates := [column.name for column in inputs if is_dates(column)]:
        raise InputError(
            f"X has dates in {listed(dates)}. Each day would be a category that no later row has. "
            "Drop the column, or turn it into numbers such as an age or a month.",
            f"X의 {listed(dates)} 열은 날짜입니다. 날짜 하나하나가 이후의 행에는 나오지 않을 범주가 됩니다. "
            "열을 빼거나 나이, 월 같은 숫자로 바꾸세요.",
        )
