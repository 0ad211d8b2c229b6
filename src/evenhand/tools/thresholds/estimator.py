"""A classifier whose scores are cut at a threshold for each group."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from evenhand.errors import InputError, advising, listed
from evenhand.models.fit_arguments import (
    check_paired,
    read_labels,
    read_weight,
    row_count,
    take_rows,
)
from evenhand.models.fit_groups import group_codes, split_groups
from evenhand.models.wrapped import Wrapper, fit_clone
from evenhand.options import FITTING, with_shared_args
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.tools.thresholds.api import fit_thresholds

_NOT_THE_POLICYS = ("estimator", "calibration_size", "positive", "by", "random_state")


@with_shared_args(like=fit_thresholds, shared=FITTING)
class GroupThresholds(Wrapper):
    """Fit a classifier on some rows, and choose each group's threshold on the others.

    It needs the group when it predicts. Different cut-offs by protected group can be unlawful:
    42 U.S.C. 2000e-2(l) forbids them for US employment tests.

    With `by`, `predict(X)` needs nothing else, so any scorer works. A gap's bound is 0.05 unless given.

    Args:
        estimator: A classifier with `predict_proba` or `decision_function`. A `FrozenEstimator` is not
            fitted again, and every row goes to the thresholds: give it rows that it was not trained on.
        calibration_size: The share of each group's rows that is held back for the thresholds.
        random_state: Draws the rows that are held back.

    Attributes:
        estimator_: The fitted copy of `estimator`.
        policy_: The `Policy`, to read, save, or turn into SQL.

    Examples:
        >>> from sklearn.linear_model import LogisticRegression
        >>> draw = np.random.RandomState(0)
        >>> sex = draw.choice(["F", "M"], 2000)
        >>> X = draw.normal(sex == "M").reshape(-1, 1)
        >>> y = draw.normal(X[:, 0]) > 0.5
        >>> model = evenhand.GroupThresholds(LogisticRegression(), max_gap=0.1)
        >>> model.fit(X, y, sensitive_features=sex).predict([[0.5], [0.5]], sensitive_features=["F", "M"])
        array([ True, False])
    """

    __module__ = "evenhand"  # the name that pickles hold
    __metadata_request__fit: ClassVar = {"sensitive_features": True}
    __metadata_request__predict: ClassVar = {"sensitive_features": True, "id": True}
    __metadata_request__score: ClassVar = {"sensitive_features": True, "id": True}

    def __init__(
        self,
        estimator: Any,
        *,
        constraint: str = "demographic_parity",
        max_gap: float | None = None,
        min_ratio: float | None = None,
        confidence: float | None = 0.95,
        randomize: bool = False,
        single_threshold: bool = False,
        false_positive_cost: float = 1.0,
        false_negative_cost: float = 1.0,
        selection_is: str | None = None,
        min_group: int = 0,
        salt: str | None = None,
        calibration_size: float = 0.3,
        positive: Any = None,
        by: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.constraint = constraint
        self.max_gap = max_gap
        self.min_ratio = min_ratio
        self.confidence = confidence
        self.randomize = randomize
        self.single_threshold = single_threshold
        self.false_positive_cost = false_positive_cost
        self.false_negative_cost = false_negative_cost
        self.selection_is = selection_is
        self.min_group = min_group
        self.salt = salt
        self.calibration_size = calibration_size
        self.positive = positive
        self.by = by
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None, **params: Any
    ) -> Self:
        X, groups = split_groups(X, self.by, sensitive_features)
        validate_data(self, X, y, skip_check_array=True)
        self.classes_, label, self._positive_index = read_labels(
            y, self.positive, matters=self._is_one_sided()
        )
        check_paired(X=X, y=y, sensitive_features=groups, sample_weight=sample_weight)
        weight = read_weight(sample_weight, label)
        if isinstance(self.estimator, FrozenEstimator):
            self.estimator_ = self.estimator
        else:
            train, held = self._split(group_codes(groups)[1], label)
            y = self.classes_[(label == self._positive_index).astype(np.intp)]
            X_train, y_train, weight_train, groups_train = (
                take_rows(values, train) for values in (X, y, weight, groups)
            )
            per_row = {
                name: take_rows(one, train) for name, one in params.items() if row_count(one) == len(y)
            }
            self.estimator_ = fit_clone(
                self.estimator, X_train, y_train, weight_train, groups_train, params | per_row
            )
            X, label, weight, groups = (take_rows(values, held) for values in (X, label, weight, groups))
        goal = {
            name: value for name, value in self.get_params(deep=False).items() if name not in _NOT_THE_POLICYS
        }
        if self.max_gap is None and self.constraint != "impact_ratio":
            goal["max_gap"] = 0.05
        if weight is not None:
            goal["weight"] = weight
        scores, own = self._scores(X), self.get_params(deep=False)
        with advising(
            "Check the groups and the estimator's scores.", "집단과 추정기의 점수를 확인하세요.", own
        ):
            self.policy_ = fit_thresholds(by=groups, label=label, score=scores, **goal)
        return self

    def predict(self, X: Any, *, sensitive_features: Any = None, id: Any = None) -> Any:
        """Decide each row. A randomised policy also needs `id`, so that one person always gets one answer."""
        check_is_fitted(self, "policy_")
        X, groups = split_groups(X, self.by, sensitive_features)
        scores = self._scores(X)
        check_paired(X=X, sensitive_features=groups, id=id)
        with advising("Give every row a group that fitting saw.", "모든 행에 학습 때 있던 집단을 넣으세요."):
            selected = self.policy_.decide(by=groups, score=scores, id=id)
        return self.classes_[(selected == self._positive_index).astype(np.intp)]

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None, id: Any = None
    ) -> float:
        """Give the accuracy of the decisions."""
        decisions = self.predict(X, sensitive_features=sensitive_features, id=id)
        return accuracy_score(y, decisions, sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = tags.classifier_tags.multi_label = False
        return tags

    def _is_one_sided(self) -> bool:
        """Whether swapping the classes would change the decisions."""
        alike = self.constraint in ("demographic_parity", "equalized_odds")
        return (
            not alike or self.false_positive_cost != self.false_negative_cost or self.selection_is is not None
        )

    def _split(self, group: Ints, label: Bools) -> tuple[Ints, Ints]:
        """Hold back the same share of every group and label, and at least one row of every group."""
        if not (isinstance(self.calibration_size, Real) and 0 < self.calibration_size < 1):
            raise InputError(
                f"calibration_size must be between 0 and 1, not {self.calibration_size!r}.",
                f"calibration_size 값은 0과 1 사이여야 합니다. 받은 값은 {self.calibration_size!r}입니다.",
            )
        order = check_random_state(self.random_state).permutation(len(label))
        order = order[np.lexsort((label[order], group[order]))]
        held = np.zeros(len(label), bool)
        held[order] = np.diff(np.floor(np.arange(len(label) + 1) * self.calibration_size)) > 0
        held[order[np.flatnonzero(np.diff(group[order], prepend=-1))]] = True
        return np.flatnonzero(~held), np.flatnonzero(held)

    def _scores(self, X: Any) -> Floats:
        model = self.estimator_
        if (theirs := list(getattr(model, "classes_", self.classes_))) != list(self.classes_):
            raise InputError(
                f"y has the classes {listed(self.classes_.tolist())}, and the estimator was fitted on "
                f"{listed(np.array(theirs).tolist())}. Give both the same labels.",
                f"y의 클래스는 {listed(self.classes_.tolist())}인데, 추정기가 학습한 클래스는 "
                f"{listed(np.array(theirs).tolist())}입니다. 양쪽의 라벨을 맞추세요.",
            )
        if hasattr(model, "predict_proba"):
            scores = model.predict_proba(X)
        elif hasattr(model, "decision_function"):
            scores = model.decision_function(X)
        else:
            raise InputError(
                "estimator must have predict_proba or decision_function, to give scores to cut.",
                "기준값을 적용할 점수가 필요하므로 estimator에 predict_proba나 decision_function이 있어야 "
                "합니다.",
            )
        if scores.ndim == 1:  # LightGBM's predict_proba too gives log-odds, under a custom objective.
            return scores if self._positive_index else -scores
        return scores[:, self._positive_index]
