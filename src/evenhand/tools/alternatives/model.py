"""One fitted candidate, with the threshold at which it was judged."""

from collections.abc import Sequence
from typing import Any, NoReturn, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from evenhand.errors import InputError
from evenhand.models.loss import sigmoid
from evenhand.models.wrapped import final_step, is_from
from evenhand.stats.arrays import Floats
from evenhand.tools.alternatives.inputs import Constants, prepared


class AlternativeModel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What `AlternativesResult.model` gives: a classifier that selects at one threshold, without the group.

    It is the very model that was judged, so like scikit-learn's `FrozenEstimator` it is never fitted again.

    Args:
        estimator: The fitted copy of your estimator. Its own `predict` knows nothing of the arguments below.
        threshold: Select at or above this probability of the positive class. For an estimator that gives
            no probabilities, it is on the scale of its `decision_function`.
        positive_index: The positive class's position in `classes_`.
        columns: The dataframe's columns that the estimator is given, or None for any other X.
        constants: The columns that are held at one value, and so have no say. A dataframe may lack them.
        classes: The classes, where the estimator was fitted on 1 for the positive one and 0 for the other.

    Examples:
        >>> from sklearn.linear_model import LogisticRegression
        >>> fitted = LogisticRegression().fit([[1], [2], [3], [4]], [0, 0, 1, 1])
        >>> evenhand.AlternativeModel(fitted, threshold=0.75).predict([[3], [4]]).tolist()
        [0, 1]
    """

    __module__ = "evenhand"  # the name that pickles hold

    def __init__(
        self,
        estimator: Any,
        *,
        threshold: float = 0.5,
        positive_index: int = 1,
        columns: Sequence[Any] | None = None,
        constants: Constants | None = None,
        classes: Any = None,
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.positive_index = positive_index
        self.columns = columns
        self.constants = constants
        self.classes = classes

    @property
    def classes_(self) -> Any:
        return self.estimator.classes_ if self.classes is None else self.classes

    @property
    def _fitted_index(self) -> int:
        """The positive class's position in the estimator's own `classes_`."""
        return self.positive_index if self.classes is None else 1

    def fit(self, X: Any, y: Any = None, **params: Any) -> NoReturn:
        raise InputError(
            "This model is the one that was judged, and cannot be fitted again. For new rows, run "
            "find_alternatives on them. To pass it to code that calls fit, wrap it in FrozenEstimator.",
            "평가를 마친 모델이므로 다시 학습할 수 없습니다. 새 데이터에는 find_alternatives를 다시 "
            "실행하세요. fit을 호출하는 코드에 넘기려면 FrozenEstimator로 감싸세요.",
        )

    def predict(self, X: Any) -> Any:
        selected = self.score_samples(X) >= self.threshold
        return np.asarray(self.classes_)[(selected == self.positive_index).astype(np.intp)]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Give the estimator's probabilities. Training with the group leaves them uncalibrated."""
        positive = self.score_samples(X)
        return np.column_stack([1 - positive, positive][:: 1 if self.positive_index else -1])

    def decision_function(self, X: Any) -> Floats:
        """Give the distance from the threshold, which is above 0 for `classes_[1]`."""
        return (self.score_samples(X) - self.threshold) * (1 if self.positive_index else -1)

    def score_samples(self, X: Any) -> Floats:
        """Give the scores that `threshold` cuts. They are higher for the positive class."""
        X, sign = prepared(X, self.columns, self.constants or {}), 1 if self._fitted_index else -1
        final = final_step(self.estimator)[1]
        if is_from(final, "lightgbm") and callable(final.objective):  # It then gives no probabilities.
            with config_context(enable_metadata_routing=False):
                return sigmoid(sign * self.estimator.predict(X, raw_score=True))
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(X), float)[:, self._fitted_index]
        return sign * np.asarray(self.estimator.decision_function(X), float)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self
