"""Logistic regression with the training penalty."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from evenhand.errors import InputError, advising
from evenhand.models.design import Design, Matrix
from evenhand.models.encoder import Encoder, check_width
from evenhand.models.fit_arguments import (
    check_paired,
    frame_inputs,
    is_frame,
    read_labels,
    read_weight,
    refuse_dates,
)
from evenhand.models.fit_groups import (
    group_codes,
    needs_comparison,
    point_out_copies,
    split_groups,
    without_groups,
)
from evenhand.models.logistic import Model, fit_path
from evenhand.models.loss import LossTerms, sigmoid
from evenhand.models.penalty import Penalty, check_penalty
from evenhand.options import FITTING, with_shared_args
from evenhand.stats.arrays import Floats, Ints
from evenhand.tables.inputs import Categorical

_FAR = 1e3
"""A column this many deviations from zero is centred, or its spread would be lost to rounding."""


@with_shared_args(shared=FITTING)
class FairLogisticRegression(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Logistic regression that is penalised for giving groups different mean probabilities.

    It minimises mean cross-entropy + ‖w‖²/2Cn + `strength` × the mean, over pairs of groups, of the squared
    difference in mean probability. It predicts without the group. The penalty is a smooth stand-in for the
    gap between decisions and guarantees nothing about it: audit the result on other rows. At
    `strength=0` it is scikit-learn's `LogisticRegression`, and needs no groups.

    Arrays and sparse matrices are used as given. In a dataframe, numbers are standardised, text is one-hot
    encoded, and missing values are allowed. Dates are refused, and a column that holds the group is used,
    with a warning.

    Args:
        constraint: "demographic_parity" compares all rows, "equal_opportunity" the positives, and
            "equalized_odds" the positives and the negatives in turn.
        strength: The penalty's weight. 0 is the ordinary logistic loss.
        C: The inverse of the ridge's strength, as in scikit-learn.

    Attributes:
        coef_: Shaped (1, columns), for the log-odds of `classes_[1]`. A dataframe's numeric columns have
            theirs for each standard deviation.
        coefficients_: The same numbers by name, such as "age" and "workclass=Private".
        loss_: The terms of the training loss: `bce`, `ridge`, `penalty` and `total`.

    Examples:
        >>> X, y, sex = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1], list("FFFMMM")
        >>> for strength in (0, 10):
        ...     model = evenhand.FairLogisticRegression(strength=strength).fit(X, y, sensitive_features=sex)
        ...     print(model.predict_proba([[2], [5]])[:, 1].round(2))
        [0.24 0.76]
        [0.48 0.52]
    """

    __module__ = "evenhand"  # the name that pickles hold
    __metadata_request__fit: ClassVar = {"sensitive_features": True}
    classes_: Any
    encoder_: Encoder | None
    _positive_index: int

    def __init__(
        self,
        constraint: str = "demographic_parity",
        strength: float = 1.0,
        *,
        C: float = 1.0,
        positive: Any = None,
        by: Any = None,
    ) -> None:
        self.constraint = constraint
        self.strength = strength
        self.C = C
        self.positive = positive
        self.by = by

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None) -> Self:
        return next(self._fit_each(X, y, [self.strength], sample_weight, sensitive_features))

    def path(
        self,
        X: Any,
        y: Any,
        strengths: Iterable[float],
        *,
        sample_weight: Any = None,
        sensitive_features: Any = None,
    ) -> list[Self]:
        """Give a fitted copy for each strength. X is encoded once, and each fit starts at the last."""
        if not isinstance(strengths, Iterable):
            raise InputError(
                f"strengths must be a list of numbers, not {strengths!r}.",
                f"strengths에는 숫자의 리스트를 넘기세요. 받은 값은 {strengths!r}입니다.",
            )
        strengths = list(strengths)
        fits = clone(self)._fit_each(X, y, strengths, sample_weight, sensitive_features)
        return [copy(fitted).set_params(strength=one) for one, fitted in zip(strengths, fits, strict=True)]

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self, "coef_")
        return self._design(without_groups(X, self.by)).times(self.coef_[0]) + self.intercept_[0]

    def predict_proba(self, X: Any) -> Floats:
        logit = self.decision_function(X)
        return np.column_stack([sigmoid(-logit), sigmoid(logit)])

    def predict_log_proba(self, X: Any) -> Floats:
        logit = self.decision_function(X)
        return -np.logaddexp(0, np.column_stack([logit, -logit]))

    def predict(self, X: Any) -> Any:
        logit = self.decision_function(X)
        second = logit >= 0 if self._positive_index else logit > 0
        return self.classes_[second.astype(np.intp)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """Store inner objects as dicts, so that a pickle does not depend on where their classes live."""
        state = super().__getstate__()
        return state | {name: asdict(state[name]) for name in ("encoder_", "loss_") if state.get(name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state.get("encoder_"):
            self.encoder_ = Encoder.from_dict(state["encoder_"])
        if state.get("loss_"):
            self.loss_ = LossTerms(**state["loss_"])

    def _fit_each(
        self, X: Any, y: Any, strengths: list[float], sample_weight: Any, sensitive_features: Any
    ) -> Iterator[Self]:
        for strength in strengths:
            check_penalty(self.constraint, strength)
        if not (isinstance(self.C, Real) and 0 < self.C < np.inf):
            raise InputError(
                f"C must be a finite number above 0, not {self.C!r}.",
                f"C 값은 0보다 큰 유한한 숫자여야 합니다. 받은 값은 {self.C!r}입니다.",
            )
        X, given = split_groups(X, self.by, sensitive_features, needed=any(strengths))
        # The other two constraints treat the classes alike, so they need not be told which is positive.
        matters = self.constraint == "equal_opportunity" and any(strengths)
        self.classes_, label, self._positive_index = read_labels(y, self.positive, matters)
        check_paired(X=X, y=y, sensitive_features=given, sample_weight=sample_weight)
        weight = read_weight(sample_weight, label)
        penalty = None
        if any(strengths):
            groups, group = group_codes(given)
            needs_comparison(self.constraint, groups, group, label, weight)
            penalty = Penalty(self.constraint, 0, group)
        design, shift = self._training_design(X, weight, penalty)
        for model in fit_path(design, label, penalty, strengths, weight, C=self.C):
            self._keep(model, shift)
            yield self

    def _keep(self, model: Model, shift: Floats) -> None:
        sign = 1 if self._positive_index else -1
        self.coef_ = sign * model.coefficients[None]
        self.intercept_ = sign * np.array([model.intercept - shift @ model.coefficients])
        names = self.encoder_.names if self.encoder_ else [f"x{index}" for index in range(len(shift))]
        self.coefficients_ = dict(zip(names, self.coef_[0].tolist(), strict=True))
        self.loss_ = model.loss

    def _training_design(
        self, X: Any, weight: Floats | None, penalty: Penalty | None
    ) -> tuple[Matrix, Floats]:
        """Give the design, and what was taken off each column to make it."""
        self.encoder_ = None
        if is_frame(X):
            validate_data(self, X, skip_check_array=True)
            inputs = frame_inputs(X)
            refuse_dates(inputs)
            if penalty:
                point_out_copies(inputs, penalty.group)
            with advising("Drop it.", "그 열을 빼세요."):
                self.encoder_ = Encoder.fit(inputs, weight)
            return self.encoder_.encode(inputs, len(X)), np.zeros(len(self.encoder_.names))
        matrix = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        check_width(matrix.shape[1])
        if sparse.issparse(matrix):
            return _matrix(matrix), np.zeros(matrix.shape[1])
        sample = matrix[:: len(matrix) // 1_000 + 1]
        mean = sample.mean(axis=0)
        shift = np.where(np.abs(mean) > _FAR * sample.std(axis=0) + 1, mean, 0)
        return _matrix(matrix - shift if shift.any() else matrix), shift

    def _design(self, X: Any) -> Matrix:
        if self.encoder_ is None:
            return _matrix(validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False))
        if not is_frame(X):
            raise InputError(
                f"X must be a dataframe, as it was in fit, not a {type(X).__name__}.",
                f"학습할 때처럼 X가 데이터프레임이어야 하는데 {type(X).__name__}입니다.",
            )
        validate_data(self, X, skip_check_array=True, reset=False)
        categories = {one.name: one for one in self.encoder_.categories}
        inputs = frame_inputs(X, categories)
        for column in inputs:
            if isinstance(column, Categorical) and column.name in categories:
                categories[column.name].refuse_all_new(column)
        return self.encoder_.encode(inputs, len(X))


def _matrix(X: Any) -> Matrix:
    return SparseDesign(sparse.csr_array(X)) if sparse.issparse(X) else Design.of(X)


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

    def chunks(self) -> Iterator[tuple[slice, Self]]:
        yield slice(None), self

    def times(self, coefficients: Floats) -> Floats:
        return self.matrix @ coefficients

    def weighted_sum(self, weights: Floats) -> Floats:
        return self.matrix.T @ weights

    def gram(self, weights: Floats) -> Floats:
        return (self.matrix.T @ (sparse.diags_array(weights) @ self.matrix)).toarray()
