"""The penalty as a custom objective for LightGBM and XGBoost. Neither library is imported.

The penalty ties a group's rows together, which no curvature for each row can say. With the true diagonal a
strong penalty swings the groups past each other every round, and with one large enough to stop that, nothing
is learnt. So this is the method of multipliers: a mild penalty acts at once, and the rest builds up over the
rounds, until the two add up to the whole penalty's gradient.
"""

from numbers import Real
from typing import Any, Self

import numpy as np

from evenhand.errors import InputError
from evenhand.models.fit_arguments import check_paired
from evenhand.models.fit_groups import group_codes, needs_comparison
from evenhand.models.loss import sigmoid
from evenhand.models.penalty import Disparity, Penalty
from evenhand.options import FITTING, with_shared_args
from evenhand.stats.arrays import Bools, Floats
from evenhand.stats.names import Group
from evenhand.tools.mitigation.logistic import FairLogisticRegression

_FLATTEST = 1e-16
_LONGEST = 1.8
"""The longest step, in Newton steps. At 2 the groups would swing for ever."""
_MULTIPLIER_STEP = 0.3
"""The share of the mild penalty's gradient that a round adds to the multipliers. Under 1 is stable."""


@with_shared_args(like=FairLogisticRegression, shared=FITTING)
class FairObjective:
    """Cross-entropy plus `strength` × the penalty, for `lightgbm.train`, `xgboost.train` and `XGBClassifier`.

    It belongs to one training set, in one order. It checks the library's labels against `y` in every round,
    so that a fold or a shuffle cannot pair rows with other people's groups. It carries its multipliers
    from round to round, so it serves one training at a time; each new one starts afresh.

    Args:
        y: The training labels, 0 or 1.
        learning_rate: The booster's rate, or anything above it. Steps are shortened where they would
            be unstable at this rate.

    Examples:
        Give it to the booster as `objective=`. Each round then asks it for a gradient and a curvature:

        >>> y = np.array([0, 1, 0, 1])
        >>> objective = evenhand.FairObjective(y, ["F", "F", "M", "M"], strength=10)
        >>> gradient, curvature = objective(y, np.zeros(4))
        >>> gradient.tolist()
        [0.5, -0.5, 0.5, -0.5]
    """

    __module__ = "evenhand"  # the name that pickles hold
    label: Bools
    penalty: Penalty
    learning_rate: float
    _groups: tuple[Group, ...]

    def __init__(
        self,
        y: Any,
        sensitive_features: Any,
        *,
        constraint: str = "demographic_parity",
        strength: float = 1.0,
        learning_rate: float = 0.3,
    ) -> None:
        if not (isinstance(learning_rate, Real) and 0 < learning_rate <= 1):
            raise InputError(
                f"learning_rate must be above 0 and at most 1, not {learning_rate!r}.",
                f"learning_rate 값은 0 초과 1 이하여야 합니다. 받은 값은 {learning_rate!r}입니다.",
            )
        check_paired(y=y, sensitive_features=sensitive_features)
        labels = np.asarray(y).ravel()
        if not np.isin(labels, [0, 1]).all():
            raise InputError(
                "y must hold only 0 and 1, as the boosting library's labels do.",
                "y에는 부스팅 라이브러리의 라벨처럼 0과 1만 있어야 합니다.",
            )
        groups, group = group_codes(sensitive_features)
        self.label = labels.astype(bool)
        self.penalty = Penalty(constraint, strength, group)
        self.learning_rate = learning_rate
        self._groups = groups
        self._training: _MethodOfMultipliers | None = None
        if strength:
            needs_comparison(constraint, groups, group, self.label)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the rows out of a pickle: they are people, and a model that has it gets shared."""
        return {"learning_rate": self.learning_rate}

    def __deepcopy__(self, memo: object = None) -> Self:
        """Keep the rows, as `clone` and LightGBM expect of a copy."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _training=None)
        return twin

    __copy__ = __deepcopy__

    def __call__(self, first: Any, second: Any, sample_weight: Any = None) -> tuple[Floats, Floats]:
        """Give the gradient and curvature. `train` passes (logits, dataset), a wrapper (labels, logits)."""
        if not hasattr(self, "label"):
            raise InputError(
                "This objective came from a pickle, which leaves out the training rows' labels and groups. "
                "Make a new one to train with, in the process that trains.",
                "피클에서 불러온 목적 함수에는 학습 행의 라벨과 집단이 들어 있지 않습니다. 학습하는 "
                "프로세스에서 새로 만드세요.",
            )
        if hasattr(second, "get_label"):
            labels, logit, sample_weight = second.get_label(), first, second.get_weight()
        else:
            labels, logit = first, second
        if not np.array_equal(labels, self.label):
            raise InputError(
                f"This objective was made for other rows: its {len(self.label):,} labels are not the "
                f"{len(labels):,} being trained on, in their order. Make one for each training set or fold.",
                f"다른 행에 맞춰 만든 목적 함수입니다. 가지고 있는 라벨 {len(self.label):,}개가 지금 "
                f"학습하는 {len(labels):,}개와 값이나 순서가 다릅니다. 학습 집합이나 폴드마다 따로 만드세요.",
            )
        logit = np.array(logit, float)
        # A training starts from one value for all, or from margins that the user gave.
        if self._training is not None and np.ptp(logit) and not np.array_equal(logit, self._training.start):
            return self._training.next_round(logit)
        weight = None if sample_weight is None or not len(sample_weight) else np.asarray(sample_weight, float)
        if self.penalty.strength:
            needs_comparison(self.penalty.constraint, self._groups, self.penalty.group, self.label, weight)
        self._training = _MethodOfMultipliers(logit, self.label, self.penalty, weight, self.learning_rate)
        return self._training.first_round()


class _MethodOfMultipliers:
    """One booster's training, from the logits `start`."""

    def __init__(
        self, start: Floats, label: Bools, penalty: Penalty, weight: Floats | None, learning_rate: float
    ) -> None:
        self.start = start
        self._label, self._strength, self._learning_rate = label, penalty.strength, learning_rate
        self._mass = np.ones(len(label)) if weight is None else weight
        self._disparity = Disparity.of(penalty.constraint, penalty.group, label, weight)
        self._multipliers = np.zeros(self._disparity.cells)

    def first_round(self) -> tuple[Floats, Floats]:
        """Give the exact gradient of n × (mean BCE + penalty), and a curvature for each row."""
        probability = sigmoid(self.start)
        return self._derivatives(
            probability, self._strength * self._disparity.means(probability), self._strength
        )

    def next_round(self, logit: Floats) -> tuple[Floats, Floats]:
        probability = sigmoid(logit)
        mild = min(self._strength, 1 / self._learning_rate)
        estimate = mild * self._disparity.means(probability) + self._multipliers
        if mild < self._strength:  # This comes to rest where `estimate` is the whole strength × the means.
            target = (1 - mild / self._strength) * estimate
            self._multipliers += _MULTIPLIER_STEP * (target - self._multipliers)
        return self._derivatives(probability, estimate, mild)

    def _derivatives(self, probability: Floats, estimate: Floats, strength: float) -> tuple[Floats, Floats]:
        """Raise the curvature until a step is safe at `strength`, even if a row's whole group moves too."""
        mass, disparity = self._mass, self._disparity
        steepness = probability * (1 - probability)
        gradient = mass * (probability - self._label) + disparity.slopes(mass.sum() * estimate) * steepness
        bound = disparity.curvature_bound(disparity.means(steepness))
        together = strength * mass.sum() * disparity.share * bound
        curvature = steepness * np.maximum(mass, self._learning_rate / _LONGEST * (mass + together))
        return gradient, np.maximum(curvature, _FLATTEST)
