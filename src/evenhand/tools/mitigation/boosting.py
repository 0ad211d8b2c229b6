"""The penalty as a custom objective for LightGBM and XGBoost. Neither library is imported.

The penalty ties a group's rows together, which no curvature for each row can say. With the true diagonal a
strong penalty swings the groups past each other every round, and with one large enough to stop that, nothing
is learnt. So this is the method of multipliers: a mild penalty acts at once, and the rest builds up over the
rounds, until the two add up to the whole penalty's gradient.
"""

import inspect
import re
from collections.abc import Mapping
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
_ON_LOG_ODDS = {"none", "null", "na", "custom", "auc", "aucpr", "average_precision"}
"""The libraries' metrics that need no probabilities, and their ways to name none."""


@with_shared_args(like=FairLogisticRegression, shared=FITTING)
class FairObjective:
    """Cross-entropy plus `strength` × the penalty, for `lightgbm.train`, `xgboost.train` and `XGBClassifier`.

    It belongs to one training set, in one order. It checks the library's labels against `y` in every round,
    so that a fold or a shuffle cannot pair rows with other people's groups. It carries its multipliers
    from round to round, so it serves one training at a time; each new one starts afresh.

    The booster's `scale_pos_weight` or `is_unbalance` weighs the cross-entropy, and not the gap. Early
    stopping on a metric that would take log-odds for probabilities is an error: see `log_loss`.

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
        labels, logit, weight = _read_call(first, second, sample_weight)
        if not np.array_equal(labels, self.label):
            raise InputError(
                f"This objective was made for other rows: its {len(self.label):,} labels are not the "
                f"{len(labels):,} being trained on, in their order. Make one for each training set or fold.",
                f"다른 행에 맞춰 만든 목적 함수입니다. 가지고 있는 라벨 {len(self.label):,}개가 지금 "
                f"학습하는 {len(labels):,}개와 값이나 순서가 다릅니다. 학습 집합이나 폴드마다 따로 만드세요.",
            )
        # A training starts from one value for all, or from margins that the user gave.
        if self._training is not None and np.ptp(logit) and not np.array_equal(logit, self._training.start):
            return self._training.next_round(logit)
        if self.penalty.strength:
            needs_comparison(self.penalty.constraint, self._groups, self.penalty.group, self.label, weight)
        library, arguments = _train_call()
        _check_early_stopping(library, arguments)
        scale = _class_weights(dict(arguments.get("params", {})), self.label)
        self._training = _MethodOfMultipliers(
            logit, self.label, self.penalty, weight, scale, self.learning_rate
        )
        return self._training.first_round()

    @staticmethod
    def log_loss(first: Any, second: Any, sample_weight: Any = None) -> tuple[str, float, bool]:
        """Measure log-odds for LightGBM's early stopping, as `feval` or `eval_metric`."""
        labels, logit, weight = _read_call(first, second, sample_weight)
        return "log_loss", float(np.average(np.logaddexp(0, logit) - labels * logit, weights=weight)), False


def _read_call(first: Any, second: Any, weight: Any) -> tuple[Any, Floats, Floats | None]:
    """Give the labels, logits and weights, in whichever form the library passed them."""
    if hasattr(second, "get_label"):
        first, second, weight = second.get_label(), first, second.get_weight()
    weight = None if weight is None or not len(weight) else np.asarray(weight, float)
    return first, np.array(second, float), weight


def _train_call() -> tuple[str, Mapping[str, Any]]:
    """Find the library's `train` among the callers, since neither tells an objective its settings."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        library = frame.f_globals.get("__name__", "").partition(".")[0]
        if library in ("lightgbm", "xgboost") and frame.f_code.co_name == "train":
            return library, frame.f_locals
    return "", {}


def _check_early_stopping(library: str, arguments: Mapping[str, Any]) -> None:
    """A metric that takes log-odds for probabilities worsens as the model learns, and stops it at once."""
    settings = dict(arguments.get("params", {}))
    callbacks = [type(one).__name__ for one in arguments.get("callbacks") or ()]
    if not ("EarlyStopping" in str(callbacks) or (settings.get("early_stopping_round") or 0) > 0):
        return
    named = [settings.get(name) or "" for name in ("metric", "metrics", "metric_types", "eval_metric")]
    metrics = re.findall(r"[\w@.-]+", str(named).lower())
    if library == "lightgbm" and not _ON_LOG_ODDS.issuperset(metrics):
        fix = "metric='None', feval=objective.log_loss (LGBMClassifier.fit: eval_metric=objective.log_loss)"
    elif library == "xgboost" and not (
        str(settings.get("objective")).endswith(":logistic")
        or arguments.get("custom_metric")
        or (metrics and metrics[-1] in _ON_LOG_ODDS)  # XGBoost watches only the last
    ):
        fix = "{'objective': 'binary:logistic'}"
    else:
        return
    raise InputError(
        "Early stopping would end this training too soon, because its metric takes log-odds for "
        f"probabilities. Train with {fix}.",
        "조기 종료의 지표가 로그 오즈를 확률로 읽어 학습이 너무 일찍 끝납니다. 다음 설정으로 학습하세요: "
        f"{fix}.",
    )


def _class_weights(settings: Mapping[str, Any], label: Bools) -> Floats:
    """Give each row the weight that the library's own objective would give its class."""
    unbalanced = (settings.get(name) for name in ("is_unbalance", "unbalance", "unbalanced_sets"))
    if any(str(one).lower() in ("true", "+") for one in unbalanced):
        own = np.where(label, label.sum(), (~label).sum())
        return own.max() / own
    return np.where(label, float(settings.get("scale_pos_weight") or 1), 1.0)


class _MethodOfMultipliers:
    """One booster's training, from the logits `start`."""

    def __init__(
        self,
        start: Floats,
        label: Bools,
        penalty: Penalty,
        weight: Floats | None,
        scale: Floats,
        learning_rate: float,
    ) -> None:
        self.start = start
        self._label, self._strength, self._learning_rate = label, penalty.strength, learning_rate
        self._mass = scale if weight is None else scale * weight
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
