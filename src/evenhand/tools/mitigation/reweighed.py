"""Reweighing, for any classifier that takes sample weights."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from evenhand.errors import InputError
from evenhand.models import reweighing
from evenhand.models.fit_arguments import check_paired, class_codes, read_weight
from evenhand.models.fit_groups import (
    group_codes,
    needs_two_groups,
    split_groups,
    without_groups,
)
from evenhand.models.wrapped import Wrapper, fit_clone
from evenhand.options import FITTING, with_shared_args
from evenhand.stats.arrays import Floats
from evenhand.stats.names import group_name

_Prediction = Callable[..., Floats]


@with_shared_args(shared=FITTING)
def reweighing_weights(y: Any, sensitive_features: Any, sample_weight: Any = None) -> Floats:
    """Give each row the weight under which group and label are independent (Kamiran and Calders, 2012).

    A row of group a and label y weighs P(a)·P(y) / P(a, y), times its `sample_weight`. Where the two are
    independent already, every weight is 1. A row whose group is missing keeps the weight that it had.

    Args:

    Returns:
        An array with one weight for each row.

    Examples:
        >>> evenhand.reweighing_weights([0, 0, 1, 0, 1, 1], list("FFFMMM")).tolist()
        [0.75, 0.75, 1.5, 1.5, 0.75, 0.75]
    """
    return _weigh(y, sensitive_features, sample_weight)[0]


def _weigh(
    y: Any, sensitive_features: Any, sample_weight: Any
) -> tuple[Floats, dict[tuple[str, Any], float]]:
    classes, label = class_codes(y)
    check_paired(y=y, sensitive_features=sensitive_features, sample_weight=sample_weight)
    if len(classes) < 2:
        raise InputError(
            "y has one class or none, and reweighing needs at least two.",
            "재가중을 하려면 y에 클래스가 둘 이상 있어야 합니다.",
        )
    groups, group = group_codes(sensitive_features)
    needs_two_groups(groups)
    weight = read_weight(sample_weight, label)
    table = reweighing.weight_table(group, label, weight, len(groups))
    named = {
        (group_name(groups[row]), classes.tolist()[column]): float(table[row, column])
        for row, column in np.argwhere(~np.isnan(table))
    }
    return reweighing.reweighing_weights(group, label, weight), named


def _inner_has(method: str) -> Callable[[_Prediction], _Prediction]:
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


@with_shared_args(shared=FITTING)
class Reweighed(Wrapper):
    """Fit a classifier with `reweighing_weights`. It predicts without the group.

    Args:
        estimator: A classifier that takes `sample_weight`, or a pipeline or search that ends in one.

    Attributes:
        estimator_: The fitted copy of `estimator`.
        weights_: The weight for each (group, label) that the training rows held.

    Examples:
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y, sex = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1], list("FFFMMM")
        >>> evenhand.Reweighed(LogisticRegression()).fit(X, y, sensitive_features=sex).weights_
        {('F', 0): 0.75, ('F', 1): 1.5, ('M', 0): 1.5, ('M', 1): 0.75}
    """

    __module__ = "evenhand"  # the name that pickles hold
    __metadata_request__fit: ClassVar = {"sensitive_features": True}

    def __init__(self, estimator: Any, *, by: Any = None) -> None:
        self.estimator = estimator
        self.by = by

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None, **params: Any
    ) -> Self:
        X, groups = split_groups(X, self.by, sensitive_features)
        validate_data(self, X, y, skip_check_array=True)
        check_paired(X=X, y=y, sensitive_features=groups, sample_weight=sample_weight)
        weight, self.weights_ = _weigh(y, groups, sample_weight)
        self.estimator_ = fit_clone(self.estimator, X, y, weight, groups, params)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> Any:
        return self._ask("predict", X)

    @_inner_has("predict_proba")
    def predict_proba(self, X: Any) -> Floats:
        return self._ask("predict_proba", X)

    @_inner_has("predict_log_proba")
    def predict_log_proba(self, X: Any) -> Floats:
        return self._ask("predict_log_proba", X)

    @_inner_has("decision_function")
    def decision_function(self, X: Any) -> Floats:
        return self._ask("decision_function", X)

    def _ask(self, method: str, X: Any) -> Any:
        check_is_fitted(self, "estimator_")
        return getattr(self.estimator_, method)(without_groups(X, self.by))
