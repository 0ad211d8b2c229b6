"""What logistic regression minimises, with its first and second derivatives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenhand.models.design import Matrix
from evenhand.models.penalty import Disparity
from evenhand.stats.arrays import BLOCK, Bools, Floats

_LARGEST_EXPONENT = 700.0


def sigmoid(logit: Floats, out: Floats | None = None) -> Floats:
    result: Floats = np.maximum(logit, -_LARGEST_EXPONENT, out=out)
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

    def at(self, parameters: Floats) -> "Iterate":
        """Evaluate the loss. The parameters are the intercept, then the coefficients."""
        probability, bce = np.empty(len(self.label)), 0.0
        plain_slope = None if self.disparity and self.strength else np.zeros(len(parameters))
        for rows, design in self.design.chunks():
            label, share = self.label[rows], self.share[rows]
            logit = design.times(parameters[1:])
            logit += parameters[0]
            chance = sigmoid(logit, out=probability[rows])
            bce += _cross_entropy(logit, chance, label, share)
            if plain_slope is not None:
                plain_slope += _weighted_sum(design, share * (chance - label))
        means = self.disparity.means(probability) if self.disparity else np.zeros(0)
        terms = LossTerms(
            bce=bce,
            ridge=self.ridge * float(parameters[1:] @ parameters[1:]) / 2,
            disparity=self.disparity.value(means) if self.disparity else 0.0,
            strength=self.strength,
        )
        return Iterate(self, parameters, probability, means, terms, plain_slope)


@dataclass(frozen=True, eq=False)
class Iterate:
    """The loss at one value of the parameters."""

    loss: Loss
    parameters: Floats
    probability: Floats
    means: Floats
    terms: LossTerms
    plain_slope: Floats | None
    """The cross-entropy's gradient. A penalty's needs every row's probability first, so it has to wait."""

    @cached_property
    def gradient(self) -> Floats:
        slope = self._penalised_slope() if self.plain_slope is None else self.plain_slope
        return slope + self.loss.ridge * np.append(0, self.parameters[1:])

    def hessian(self, exact: bool = True) -> Floats:
        """Give the second derivative, or else its Gauss–Newton part, which never curves downwards."""
        weights, left, right = self._hessian_parts(exact)
        gram = self._ridged_gram(weights)
        return gram + left @ right if len(right) else gram

    def hessian_times(self, exact: bool = True) -> Callable[[Floats], Floats]:
        """Give the product of the same matrix with a vector, without writing the matrix out."""
        design, (weights, left, right) = self.loss.design, self._hessian_parts(exact)

        def times(vector: Floats) -> Floats:
            product = _weighted_sum(design, weights * (design.times(vector[1:]) + vector[0]))
            product[1:] += self.loss.ridge * vector[1:]
            return product + left @ (right @ vector)

        return times

    def _hessian_parts(self, exact: bool) -> tuple[Floats, Floats, Floats]:
        """Give the rows' weights in its Gram matrix, and two thin matrices whose product is the rest."""
        loss, disparity = self.loss, self.loss.disparity
        steepness = self.probability * (1 - self.probability)
        if not (disparity and loss.strength):
            nothing = np.zeros((0, len(self.parameters)))
            return loss.share * steepness, nothing.T, nothing
        curvature = loss.share
        if exact:
            curvature = curvature + disparity.slopes(loss.strength * self.means) * (1 - 2 * self.probability)
        weights = curvature * steepness
        steepness *= disparity.share
        jacobian = np.zeros((disparity.cells, len(self.parameters)))
        for slope, rows in zip(jacobian, disparity.rows_of_cells(), strict=True):
            for block in np.array_split(rows, len(rows) // BLOCK + 1):  # or most of the table is copied
                slope += _weighted_sum(loss.design.take(block), steepness[block])
        return weights, loss.strength * jacobian.T, disparity.gradient(jacobian)

    def _penalised_slope(self) -> Floats:
        loss = self.loss
        by_logit = self.probability - loss.label
        by_logit *= loss.share
        if loss.disparity:
            slopes = loss.disparity.slopes(loss.strength * self.means)
            slopes *= self.probability
            slopes *= 1 - self.probability
            by_logit += slopes
        return _weighted_sum(loss.design, by_logit)

    def _ridged_gram(self, weights: Floats) -> Floats:
        design = self.loss.design
        gram = np.diag(np.full(design.width + 1, self.loss.ridge))
        gram[1:, 1:] += design.gram(weights)
        gram[0] = gram[:, 0] = _weighted_sum(design, weights)
        return gram


def _cross_entropy(logit: Floats, probability: Floats, label: Bools, share: Floats) -> float:
    """Sum max(z, 0) − z·label − log max(p, 1 − p), which never takes the log of 0. It overwrites `logit`."""
    likelier = np.subtract(1, probability)
    np.log(np.maximum(likelier, probability, out=likelier), out=likelier)
    logit *= (logit > 0).view(np.int8) - label.view(np.int8)
    logit -= likelier
    return float(np.einsum("i,i", share, logit))  # BLAS would wake its threads for this


def _weighted_sum(design: Matrix, weights: Floats) -> Floats:
    """Sum the rows, with the intercept's column of ones in front."""
    return np.concatenate([[weights.sum()], design.weighted_sum(weights)])
