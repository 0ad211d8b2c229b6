"""Logistic regression, with or without the penalty, by Newton's method with BFGS updates.

With many categories the Hessian is too large to invert, and conjugate gradients find each step.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from evenhand.errors import InputError
from evenhand.models.design import Design, Matrix
from evenhand.models.loss import Iterate, Loss, LossTerms, sigmoid
from evenhand.models.penalty import Disparity, Penalty, check_strength
from evenhand.stats.arrays import Bools, Floats

_CERTAIN = 40.0
"""The intercept's size where every row has one label. The best one is infinite; this rounds to the same."""
_SAMPLE = 8
"""A large problem starts from the answer for one row in this many."""
_MAX_STEPS = 1_000
_CONVERGED = 1e-17
"""The squared Newton decrement under which another step is not worth taking."""
_LAST_STEP = 1e-15
"""Under this, a step that is expected to converge is taken without a pass over the rows to confirm it."""
_ROUNDING = 1e-13
"""Losses this close cannot be told apart, though their gradients still can."""
_SLOW = 0.1
"""The Hessian is renewed when a step leaves more than this share of the squared decrement."""
_WIDE = 2_000
"""Inverting costs width³. Conjugate gradients cost about this much for each cell of the table."""


@dataclass(frozen=True, eq=False)
class Model:
    intercept: float
    coefficients: Floats
    loss: LossTerms
    """On the training rows."""
    inverse_hessian: Floats | None = field(default=None, repr=False)
    """Lets a nearby fit that starts here skip its first Hessian."""

    def logit(self, design: Matrix) -> Floats:
        return design.times(self.coefficients) + self.intercept

    def probability(self, design: Matrix) -> Floats:
        return sigmoid(self.logit(design))


def fit_logistic(
    design: Matrix,
    label: Bools,
    weight: Floats | None = None,
    penalty: Penalty | None = None,
    start: Model | None = None,
    C: float = 1.0,
) -> Model:
    """Minimise mean BCE + ‖w‖²/2Cn + the penalty, where n is the total weight.

    `start` is a model of the same columns, and only saves time. With no inputs, everyone gets the base rate.
    With one label everyone gets that label, and with no rows a probability of one half.
    """
    return _fit(_loss(design, label, weight, penalty, C), start)


def fit_path(
    design: Matrix,
    label: Bools,
    penalty: Penalty | None,
    strengths: Iterable[float],
    weight: Floats | None = None,
    start: Model | None = None,
    C: float = 1.0,
) -> Iterator[Model]:
    """Fit at each strength in place of the penalty's own, each fit starting from the one before."""
    loss = _loss(design, label, weight, penalty, C)
    for strength in strengths:
        check_strength(strength)
        start = _fit(replace(loss, strength=strength), start)
        yield start


def _loss(design: Matrix, label: Bools, weight: Floats | None, penalty: Penalty | None, C: float) -> Loss:
    label = np.asarray(label, bool)
    total = float(len(label) if weight is None else weight.sum()) or 1.0
    share = np.full(len(label), 1 / total) if weight is None else weight / total
    if penalty is None:
        return Loss(design, label, share, 1 / (C * total), None, 0.0)
    disparity = Disparity.of(penalty.constraint, penalty.group, label, weight)
    return Loss(design, label, share, 1 / (C * total), disparity, penalty.strength)


def _fit(loss: Loss, start: Model | None, rough: bool = False) -> Model:
    parameters = np.zeros(loss.design.width + 1)
    negative, positive = np.bincount(loss.label, loss.share, 2)
    if not (positive and negative):
        parameters[0] = _CERTAIN * np.sign(positive - negative)
        return Model(float(parameters[0]), parameters[1:], loss.at(parameters).terms)
    parameters[0] = np.log(positive / negative)
    if isinstance(loss.design, Design) and _is_wide(loss.design):
        if start is not None and abs(start.intercept) < _CERTAIN:
            parameters = np.append(start.intercept, start.coefficients)
        if point := _newton_cg(loss.at(parameters), loss.design):
            return Model(float(point.parameters[0]), point.parameters[1:], point.terms)
    if start is None or start.inverse_hessian is None:
        start = _rough_fit(loss)
    if start is None or start.inverse_hessian is None:
        inverse = None
    else:
        parameters, inverse = np.append(start.intercept, start.coefficients), start.inverse_hessian
    point, inverse = _newton(loss, parameters, inverse, rough)
    return Model(float(point.parameters[0]), point.parameters[1:], point.terms, inverse)


def _rough_fit(loss: Loss) -> Model | None:
    """Fit a sample of the rows, where that is far cheaper than the first steps on all of them."""
    rows = len(loss.label)
    if rows // _SAMPLE < max(2_000, 30 * loss.design.width):
        return None
    # One row from each run of rows, so that neither a sorted nor an alternating table misleads.
    sample = np.arange(0, rows - _SAMPLE + 1, _SAMPLE)
    sample += np.random.RandomState(0).randint(_SAMPLE, size=len(sample))
    share = loss.share[sample]
    if not share.any():
        return None
    disparity = loss.disparity and loss.disparity.take(sample)
    design, label = loss.design.take(sample), loss.label[sample]
    return _fit(
        Loss(design, label, share / share.sum(), loss.ridge, disparity, loss.strength), None, rough=True
    )


def _newton(
    loss: Loss, start: Floats, inverse: Floats | None = None, rough: bool = False
) -> tuple[Iterate, Floats]:
    """Give the minimum, and the Hessian's inverse there. `inverse` is that of a nearby problem, if any.

    A `rough` fit is on a sample. It stops well within the sample's own error, and renews the Hessian: a good
    one saves passes over the whole table, which cost far more.
    """
    point, before = loss.at(start), np.inf
    for _ in range(_MAX_STEPS):
        fresh = False
        if inverse is None or not 0 <= _decrement(point, inverse) <= _SLOW * before:
            inverse, fresh = _inverted(_curvature(point)), True
        decrement = _decrement(point, inverse)
        # A sample's own error, in these units, is about 1 for each parameter. Stop at a tenth of that.
        if rough and decrement * len(loss.label) <= max(len(start) / 10, 1):
            return point, inverse if fresh else _inverted(_curvature(point))
        if decrement <= _CONVERGED or (fresh and before <= decrement <= _ROUNDING):
            return point, inverse
        step = -(inverse @ point.gradient)
        if decrement <= _LAST_STEP and decrement**2 <= _CONVERGED * before < np.inf:
            return replace(point, parameters=point.parameters + step), inverse
        after = _backtrack(point, step, decrement)
        if after is None and fresh:
            return point, inverse
        if after is None:
            inverse = None
        else:
            inverse = _bfgs_update(inverse, point, after)
            point, before = after, decrement
    raise InputError(
        f"The model did not converge in {_MAX_STEPS:,} steps. Lower the strength, or rescale the inputs.",
        f"모델이 {_MAX_STEPS:,}단계 안에 수렴하지 않았습니다. 벌점 강도를 낮추거나 입력의 척도를 맞추세요.",
    )


def _is_wide(design: Design) -> bool:
    columns = design.numbers.shape[1] + len(design.hot)
    return design.one_hot**3 > _WIDE * max(len(design) * columns, 5_000)


def _newton_cg(point: Iterate, design: Design) -> Iterate | None:
    """Give the minimum, or None where the problem is so ill-conditioned that only the inverse will do."""
    loss = point.loss
    for _ in range(_MAX_STEPS // 10):
        weights = loss.share * point.probability * (1 - point.probability)
        diagonal = np.append(weights.sum(), design.gram_diagonal(weights)) + loss.ridge
        step = _conjugate_gradients(point.hessian_times(), -point.gradient, diagonal)
        if step is None and loss.strength:
            step = _conjugate_gradients(point.hessian_times(exact=False), -point.gradient, diagonal)
        if step is None:
            return None
        if (decrement := -float(step @ point.gradient)) <= _CONVERGED:
            return point
        if (after := _backtrack(point, step, decrement)) is None:
            return None
        point = after
    return None


def _conjugate_gradients(
    times: Callable[[Floats], Floats], target: Floats, diagonal: Floats
) -> Floats | None:
    """Solve roughly, and better as the target shrinks. None means no downhill step was found in time."""
    solution, residual = np.zeros(len(target)), target
    direction = residual / diagonal
    size = residual @ direction
    enough = size * np.clip(np.sqrt(size), 1e-4, 1e-2)
    for _ in range(_MAX_STEPS):
        if size <= enough:
            return solution
        product = times(direction)
        if not (curvature := direction @ product) > 0:
            return None
        solution += size / curvature * direction
        residual = residual - size / curvature * product
        scaled = residual / diagonal
        size, before = residual @ scaled, size
        direction = scaled + size / before * direction
    return None


def _inverted(curvature: Floats) -> Floats:
    scale = 1 / np.sqrt(np.diag(curvature))
    scales = np.outer(scale, scale)
    return scales * np.linalg.inv(curvature * scales)


def _decrement(point: Iterate, inverse: Floats) -> float:
    """Give the squared Newton decrement: twice the fall in the loss that a full step predicts."""
    return float(point.gradient @ (inverse @ point.gradient))


def _curvature(point: Iterate) -> Floats:
    """Give the Hessian, or a stand-in wherever it would not lead downhill."""
    hessian = point.hessian()
    if not np.isfinite(hessian).all():
        raise InputError(
            "The inputs or the strength are too large to fit a model with. Scale them down.",
            "입력값이나 벌점 강도가 너무 커서 모델을 학습할 수 없습니다. 크기를 줄이세요.",
        )
    if point.loss.strength and not _is_positive(hessian):
        hessian = point.hessian(exact=False)
    damping = 1e-14
    while not _is_positive(hessian):  # Rounding can lose the ridge beside huge columns that move together.
        hessian = hessian + damping * np.diag(np.diag(hessian) + point.loss.ridge)
        damping *= 100
    return hessian


def _is_positive(matrix: Floats) -> bool:
    try:
        pivots = np.diag(np.linalg.cholesky(matrix))
    except np.linalg.LinAlgError:
        return False
    return bool((pivots**2 > 1e-14 * np.diag(matrix)).all())


def _backtrack(point: Iterate, step: Floats, decrement: float) -> Iterate | None:
    for length in 0.5 ** np.arange(50):
        after = point.loss.at(point.parameters + length * step)
        if after.terms.total <= point.terms.total - 1e-4 * length * decrement + _ROUNDING:
            return after
    return None


def _bfgs_update(inverse: Floats, point: Iterate, after: Iterate) -> Floats:
    step, change = after.parameters - point.parameters, after.gradient - point.gradient
    curvature = step @ change
    if not curvature > -1e-3 * (step @ point.gradient) > 0:
        return inverse
    expected = inverse @ change
    half = np.outer(step / curvature, (1 + change @ expected / curvature) / 2 * step - expected)
    return inverse + half + half.T
