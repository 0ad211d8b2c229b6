"""Logistic regression, with or without the penalty."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from evenhand.core.arrays import Bools, Floats
from evenhand.core.models.design import Matrix
from evenhand.core.models.loss import Loss, LossTerms, sigmoid
from evenhand.core.models.newton import minimise
from evenhand.core.models.penalty import Disparity, Penalty, check_strength

_CERTAIN = 40.0
"""The intercept's size where every row has one label. The best one is infinite; this rounds to the same."""
_SAMPLE = 8
"""A large problem starts from the answer for one row in this many."""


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
    if start is None or start.inverse_hessian is None:
        start = _rough_fit(loss)
    if start is None or start.inverse_hessian is None:
        parameters[0] = np.log(positive / negative)
        inverse = None
    else:
        parameters, inverse = np.append(start.intercept, start.coefficients), start.inverse_hessian
    point, inverse = minimise(loss, parameters, inverse, rough)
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
