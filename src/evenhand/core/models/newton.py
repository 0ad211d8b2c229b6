"""Newton's method with backtracking. A Hessian is kept, and corrected by BFGS, for as long as it serves."""

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.errors import InputError
from evenhand.core.models.loss import Loss, Point

_MAX_STEPS = 1_000
_CONVERGED = 1e-17
"""The fall in the loss that the next step promises, under which that step is not worth taking."""
_ROUNDING = 1e-13
"""Losses this close cannot be told apart, though their gradients still can."""
_SLOW = 0.1
"""The Hessian is renewed when a step leaves more than this share of the promised fall."""


def minimise(
    loss: Loss, start: Floats, inverse: Floats | None = None, rough: bool = False
) -> tuple[Point, Floats]:
    """Give the minimum, and the Hessian's inverse there. `inverse` is that of a nearby problem, if any.

    A `rough` fit is on a sample. It stops well within the sample's own error, and renews the Hessian: a good
    one saves passes over the whole table, which cost far more.
    """
    point, before = loss.at(start), np.inf
    for _ in range(_MAX_STEPS):
        fresh = False
        if inverse is None or not 0 <= _promise(point, inverse) <= _SLOW * before:
            inverse, fresh = _inverted(_curvature(point)), True
        promise = _promise(point, inverse)
        if rough and promise * len(loss.label) <= 1:
            return point, inverse if fresh else _inverted(_curvature(point))
        if promise <= _CONVERGED or (fresh and before <= promise <= _ROUNDING):
            return point, inverse
        after = _descend(point, -(inverse @ point.gradient), promise)
        if after is None and fresh:
            return point, inverse
        if after is None:
            inverse = None
        else:
            inverse = _corrected(inverse, point, after)
            point, before = after, promise
    raise InputError(
        f"The model did not converge in {_MAX_STEPS:,} steps. Lower the strength, or rescale the inputs."
    )


def _inverted(curvature: Floats) -> Floats:
    scale = 1 / np.sqrt(np.diag(curvature))
    scales = np.outer(scale, scale)
    return scales * np.linalg.inv(curvature * scales)


def _promise(point: Point, inverse: Floats) -> float:
    return float(point.gradient @ (inverse @ point.gradient))


def _curvature(point: Point) -> Floats:
    """Give the Hessian, or a stand-in wherever it would not lead downhill."""
    hessian = point.hessian()
    if not np.isfinite(hessian).all():
        raise InputError("The inputs or the strength are too large to fit a model with. Scale them down.")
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


def _descend(point: Point, step: Floats, promise: float) -> Point | None:
    for length in 0.5 ** np.arange(50):
        after = point.loss.at(point.parameters + length * step)
        if after.terms.total <= point.terms.total - 1e-4 * length * promise + _ROUNDING:
            return after
    return None


def _corrected(inverse: Floats, point: Point, after: Point) -> Floats:
    moved, turned = after.parameters - point.parameters, after.gradient - point.gradient
    bend = moved @ turned
    if not bend > -1e-3 * (moved @ point.gradient) > 0:
        return inverse
    expected = inverse @ turned
    half = np.outer(moved / bend, (1 + turned @ expected / bend) / 2 * moved - expected)
    return inverse + half + half.T
