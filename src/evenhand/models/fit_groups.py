"""Find each row's group, and refuse groups that a fix could not act on."""

import warnings
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from evenhand.errors import Answer, InputError, advising, answer, listed
from evenhand.language import Words
from evenhand.models.fit_arguments import column_names, is_frame
from evenhand.models.screening import check_group_count
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.names import Group, group_name
from evenhand.tables.inputs import Categorical, Input
from evenhand.tables.options import as_list
from evenhand.tables.rows import read_groups

_ROWS_FOR_A_COPY = 10
"""With fewer rows for each group, a column could match the groups by chance."""


def split_groups(X: Any, by: Any, sensitive_features: Any, needed: bool = True) -> tuple[Any, Any]:
    """Give the inputs and the groups, which come either from X, as `by` says, or as `sensitive_features`."""
    if hasattr(X, "collect") and not isinstance(X, Sized):
        raise InputError(
            "X is a lazy frame, and an estimator needs its rows. Collect it first.",
            "X가 지연 프레임입니다. 추정기에는 실제 행이 필요하니 먼저 collect를 호출하세요.",
        )
    if isinstance(sensitive_features, str):
        raise InputError(
            "sensitive_features must be each row's group, not a name.",
            "sensitive_features에는 열 이름이 아니라 각 행의 집단을 넘겨야 합니다.",
            answer(
                "Construct the estimator to take that column of X",
                "X의 그 열을 쓰도록 추정기를 만듭니다",
                by=sensitive_features,
                sensitive_features=None,
            ),
        )
    if by is None:
        if sensitive_features is None and needed:
            raise InputError(
                "sensitive_features is missing: give each row's group, or name its column in X with `by`. "
                "To pass it through a Pipeline, a search or cross-validation, first call "
                "sklearn.set_config(enable_metadata_routing=True).",
                "sensitive_features가 없습니다. 각 행의 집단을 넘기거나 X의 집단 열을 `by`로 지정하세요. "
                "Pipeline, 탐색, 교차 검증을 거쳐 넘기려면 먼저 "
                "sklearn.set_config(enable_metadata_routing=True)를 호출하세요.",
            )
        return X, sensitive_features
    if sensitive_features is not None:
        raise InputError(
            f"Give the groups once: as by={by!r} or as sensitive_features, not as both.",
            f"집단은 by={by!r} 또는 sensitive_features 중 한쪽으로만 지정하세요.",
        )
    return without_groups(X, by), by(X) if callable(by) else pick_columns(X, by)


def without_groups(X: Any, by: Any) -> Any:
    if by is None or callable(by):
        return X
    return _safe_indexing(
        X, [at for at, name in enumerate(_named_columns(X)) if name not in as_list(by)], axis=1
    )


def pick_columns(X: Any, by: Any) -> Any:
    names = _named_columns(X)
    if absent := [name for name in as_list(by) if name not in names]:
        raise InputError(
            f"by: X has no column {listed(absent)}. Its columns are {listed(names, 30)}.",
            f"by: X에 {listed(absent)} 열이 없습니다. 있는 열은 {listed(names, 30)}입니다.",
        )
    return _safe_indexing(X, [names.index(name) for name in as_list(by)], axis=1)


def _named_columns(X: Any) -> list[Any]:
    if not is_frame(X):
        raise InputError(
            f"`by` names a column, so X must be a dataframe, not {type(X).__name__}. Put the steps that "
            "make an array inside this estimator, or give sensitive_features instead.",
            f"`by`는 열 이름이므로 X가 데이터프레임이어야 하는데 {type(X).__name__}입니다. 배열을 만드는 "
            "단계를 이 추정기 안에 넣거나, 대신 sensitive_features를 넘기세요.",
        )
    return column_names(X)


def point_out_copies(inputs: Sequence[Input], group: Ints) -> None:
    """Warn of an input that varies between groups and never within one, as their dummy columns do.

    As in scikit-learn, X is the user's choice of inputs, so the column is used all the same.
    """
    known = np.flatnonzero(group >= 0)
    if len(known) < _ROWS_FOR_A_COPY * (int(group.max()) + 1):
        return
    member = np.zeros(int(group.max()) + 1, np.intp)
    member[group[known]] = known
    for column in inputs:
        values = column.codes if isinstance(column, Categorical) else column.values
        typical = values[member]
        parts = (known[:1_000], known)  # The first rows usually settle it.
        if np.ptp(typical) and all((values[rows] == typical[group[rows]]).all() for rows in parts):
            warnings.warn(
                f"The column {column.name!r} of X holds the group, so this model decides by it. If that is "
                f"not meant, drop it, or construct the estimator with by={column.name!r} in place of "
                "sensitive_features.",
                stacklevel=2,
            )


def group_codes(sensitive_features: Any) -> tuple[tuple[Group, ...], Ints]:
    """Give the known groups, and each row's position among them: -1 where its group is missing."""
    with advising(
        "Give a few groups, such as ranges of a number.", "숫자라면 구간으로 나누어 집단 수를 줄이세요."
    ):
        groups, codes = read_groups(sensitive_features)
    known = np.array([None not in group for group in groups], dtype=bool)
    check_group_count(
        int(known.sum()),
        len(codes),
        "sensitive_features",
        ("Cut numbers into a few ranges", "숫자를 몇 개의 구간으로 나누거나"),
    )
    positions = np.where(known, np.cumsum(known) - 1, -1).astype(np.int16)
    return tuple(group for group in groups if None not in group), positions[codes]


def needs_two_groups(groups: Sequence[Group]) -> None:
    if len(groups) < 2:
        found = f"only {group_name(groups[0])!r}" if groups else "none"
        raise InputError(
            f"sensitive_features must hold at least two groups to compare, and has {found}.",
            f"비교하려면 sensitive_features에 집단이 둘 이상 있어야 하는데 {len(groups)}개입니다.",
        )


def needs_comparison(
    constraint: str, groups: Sequence[Group], group: Ints, label: Bools, weight: Floats | None = None
) -> None:
    """Refuse a penalty that would pass over some group without saying so."""
    needs_two_groups(groups)
    if weight is not None and np.count_nonzero(np.bincount(group + 1, weight)[1:]) < 2:
        _needs_mass(
            groups,
            group,
            weight,
            (
                "no weight, which leaves no two groups to compare.",
                "가중치가 없어 비교할 두 집단이 남지 않습니다.",
            ),
        )
    needed = {"equal_opportunity": ["positive"], "equalized_odds": ["positive", "negative"]}
    for side in needed.get(constraint, []):
        rows = label == (side == "positive")
        _needs_mass(
            groups,
            group[rows],
            None if weight is None else weight[rows],
            (
                f"no {side} label, so {constraint} is undefined. Merge small groups, or mark them as "
                "missing (None).",
                f"{'양성' if side == 'positive' else '음성'} 라벨이 없어 {constraint} 값이 정의되지 "
                "않습니다. 작은 집단을 합치거나 결측(None)으로 두세요.",
            ),
            answer("Compare selection rates", "선정률을 비교합니다", constraint="demographic_parity"),
        )


def _needs_mass(
    groups: Sequence[Group], group: Ints, weight: Floats | None, lack: Words, *answers: Answer
) -> None:
    mass = np.bincount(group + 1, weight, len(groups) + 1)[1:]
    if lacking := [group_name(one) for one, total in zip(groups, mass, strict=True) if not total]:
        raise InputError(
            f"sensitive_features: {listed(lacking)} has {lack[0]}",
            f"sensitive_features: {listed(lacking)} 집단에 {lack[1]}",
            *answers,
        )
