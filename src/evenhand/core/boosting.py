"""The penalised loss by each row's logit, which is what a gradient-boosting library asks for."""

import numpy as np

from evenhand.core.arrays import Bools, Floats
from evenhand.core.loss import sigmoid
from evenhand.core.penalty import Disparity, Penalty

_FLATTEST = 1e-16


def derivatives(
    logit: Floats, label: Bools, penalty: Penalty, weight: Floats | None, learning_rate: float
) -> tuple[Floats, Floats]:
    """Give the gradient of n × (mean BCE + penalty), and a curvature for each row.

    The penalty ties a group's rows together, which no diagonal can say: the true diagonal is almost
    BCE's own, and a strong penalty then swings the groups past each other every round. So the curvature is
    raised until a step of `learning_rate` cannot overshoot, even if a row's whole group moves with it.
    """
    probability = sigmoid(logit)
    steepness = probability * (1 - probability)
    mass = np.ones(len(label)) if weight is None else weight
    disparity = Disparity.of(penalty.constraint, penalty.group, label, weight)
    scale = penalty.strength * mass.sum()
    slopes = disparity.slopes(scale * disparity.means(probability))
    together = scale * disparity.share * disparity.stiffness(disparity.means(steepness))
    curvature = steepness * np.maximum(mass, learning_rate * (mass + together))
    return mass * (probability - label) + slopes * steepness, np.maximum(curvature, _FLATTEST)
