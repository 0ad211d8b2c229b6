"""What logistic regression minimises, with its first and second derivatives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenhand.core.arrays import Bools, Floats
from evenhand.core.design import Matrix
from evenhand.core.penalty import Disparity

_LARGEST_EXPONENT = 700.0


def sigmoid(logit: Floats) -> Floats:
    result = np.maximum(logit, -_LARGEST_EXPONENT)
    np.exp(np.negative(result, out=result), out=result)
    result += 1
    return np.reciprocal(result, out=result)


@dataclass(frozen=True)
class LossTerms:
    bce: float
    """The mean binary cross-entropy."""
    ridge: float
    """‖w‖² / 2Cn."""
    disparity: float
    """The penalty before it is multiplied by its strength."""
    strength: float

    @property
    def penalty(self) -> float:
        return self.strength * self.disparity

    @property
    def total(self) -> float:
        return self.bce + self.ridge + self.penalty


@dataclass(frozen=True, eq=False)
class Loss:
    design: Matrix
    label: Bools
    share: Floats
    """Each row's share of the total weight."""
    ridge: float
    """1 / Cn."""
    disparity: Disparity | None
    strength: float

    def at(self, parameters: Floats) -> "Point":
        """Evaluate the loss. The parameters are the intercept, then the coefficients."""
        logit = self.design.times(parameters[1:])
        logit += parameters[0]
        probability = sigmoid(logit)
        # −log p(label) = max(z, 0) − z·label − log max(p, 1 − p), which never takes the log of 0.
        likelier = np.subtract(1, probability)
        np.log(np.maximum(likelier, probability, out=likelier), out=likelier)
        logit *= (logit > 0).view(np.int8) - self.label.view(np.int8)
        logit -= likelier
        means = self.disparity.means(probability) if self.disparity else np.zeros(0)
        terms = LossTerms(
            bce=float(np.einsum("i,i", self.share, logit)),  # BLAS would wake its threads for this
            ridge=self.ridge * float(parameters[1:] @ parameters[1:]) / 2,
            disparity=self.disparity.value(means) if self.disparity else 0.0,
            strength=self.strength,
        )
        return Point(self, parameters, probability, means, terms)


@dataclass(frozen=True, eq=False)
class Point:
    loss: Loss
    parameters: Floats
    probability: Floats
    means: Floats
    terms: LossTerms

    @cached_property
    def gradient(self) -> Floats:
        loss = self.loss
        by_logit = self.probability - loss.label
        by_logit *= loss.share
        if loss.disparity and loss.strength:
            slopes = loss.disparity.slopes(loss.strength * self.means)
            slopes *= self.probability
            slopes *= 1 - self.probability
            by_logit += slopes
        gradient = _weighted_sum(loss.design, by_logit)
        gradient[1:] += loss.ridge * self.parameters[1:]
        return gradient

    def hessian(self, exact: bool = True) -> Floats:
        """Give the second derivative, or else its Gauss–Newton part, which never curves downwards."""
        loss, disparity = self.loss, self.loss.disparity
        steepness = self.probability * (1 - self.probability)
        if not (disparity and loss.strength):
            return self._ridged_gram(loss.share * steepness)
        bend = loss.share
        if exact:
            bend = bend + disparity.slopes(loss.strength * self.means) * (1 - 2 * self.probability)
        hessian = self._ridged_gram(bend * steepness)
        steepness *= disparity.share
        jacobian = np.array(
            [_weighted_sum(loss.design.take(rows), steepness[rows]) for rows in disparity.rows_of_cells()]
        ).reshape(-1, len(hessian))
        return hessian + loss.strength * jacobian.T @ disparity.pull(jacobian)

    def _ridged_gram(self, weights: Floats) -> Floats:
        design = self.loss.design
        gram = np.diag(np.full(design.width + 1, self.loss.ridge))
        gram[1:, 1:] += design.gram(weights)
        gram[0] = gram[:, 0] = _weighted_sum(design, weights)
        return gram


def _weighted_sum(design: Matrix, weights: Floats) -> Floats:
    """Sum the rows, with the intercept's column of ones in front."""
    return np.concatenate([[weights.sum()], design.weighted_sum(weights)])
