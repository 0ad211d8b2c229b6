"""The penalised loss by each row's logit, which is what a gradient-boosting library asks for.

The penalty ties a group's rows together, which no curvature for each row can say. With the true diagonal a
strong penalty swings the groups past each other every round, and with one large enough to stop that, nothing
is learnt. So this is the method of multipliers: a mild penalty acts at once, and the rest builds up over the
rounds, until the two add up to the whole penalty's gradient.
"""

import numpy as np

from evenhand.core.arrays import Bools, Floats
from evenhand.core.models.loss import sigmoid
from evenhand.core.models.penalty import Disparity, Penalty

_FLATTEST = 1e-16
_LONGEST = 1.8
"""The longest step, in Newton steps. At 2 the groups would swing for ever."""
_BUILD_UP = 0.3
"""The share of the mild penalty's pull that a round hands on to the next. Under 1 is stable."""


class Run:
    """One booster's training, from the logits `start`."""

    def __init__(
        self, start: Floats, label: Bools, penalty: Penalty, weight: Floats | None, learning_rate: float
    ) -> None:
        self.start = start
        self._label, self._strength, self._learning_rate = label, penalty.strength, learning_rate
        self._mass = np.ones(len(label)) if weight is None else weight
        self._disparity = Disparity.of(penalty.constraint, penalty.group, label, weight)
        self._built_up = np.zeros(self._disparity.cells)

    def first_round(self) -> tuple[Floats, Floats]:
        """Give the exact gradient of n × (mean BCE + penalty), and a curvature for each row."""
        probability = sigmoid(self.start)
        return self._derivatives(
            probability, self._strength * self._disparity.means(probability), self._strength
        )

    def next_round(self, logit: Floats) -> tuple[Floats, Floats]:
        probability = sigmoid(logit)
        mild = min(self._strength, 1 / self._learning_rate)
        pull = mild * self._disparity.means(probability) + self._built_up
        if mild < self._strength:  # This comes to rest where `pull` is the whole strength × the means.
            self._built_up += _BUILD_UP * ((1 - mild / self._strength) * pull - self._built_up)
        return self._derivatives(probability, pull, mild)

    def _derivatives(self, probability: Floats, pull: Floats, strength: float) -> tuple[Floats, Floats]:
        """Raise the curvature until a step is safe at `strength`, even if a row's whole group moves too."""
        mass, disparity = self._mass, self._disparity
        steepness = probability * (1 - probability)
        gradient = mass * (probability - self._label) + disparity.slopes(mass.sum() * pull) * steepness
        together = strength * mass.sum() * disparity.share * disparity.stiffness(disparity.means(steepness))
        curvature = steepness * np.maximum(mass, self._learning_rate / _LONGEST * (mass + together))
        return gradient, np.maximum(curvature, _FLATTEST)
