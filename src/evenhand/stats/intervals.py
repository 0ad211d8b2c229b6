"""Intervals for one rate."""

from dataclasses import dataclass
from math import ceil, floor, isfinite, isnan, log, log10, nan, pi
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evenhand.errors import InputError
from evenhand.stats.arrays import Floats, divide

_NODES, _NODE_WEIGHTS = np.polynomial.laguerre.laggauss(16)
_MOST_STEPS = 50
_BLOCK = 1024  # quantiles at a time, so that the nodes of all stay in the processor's cache
_LAST_STEP = 1e-2  # in standard errors; Halley's method cubes the error, so about 1e-6 of one remains


@dataclass(frozen=True, slots=True)
class Estimate:
    """A number and its interval. All three are NaN where it is undefined.

    Args:
        value: What was seen.
        low: The interval's lower limit.
        high: Its upper limit.

    Examples:
        >>> rate = evenhand.audit(by=["F"] * 10, decision=[1] * 10)["selection_rate"]
        >>> print(f"{rate:.0%}, and at least {rate.low:.0%}")
        100%, and at least 69%
    """

    value: float = nan
    low: float = nan
    high: float = nan

    @property
    def defined(self) -> bool:
        return not isnan(self.value)

    @property
    def side(self) -> int:
        """Give 1 if the whole interval is above 0, −1 if it is below, and otherwise 0."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def to_dict(self) -> dict[str, float | None]:
        if isfinite(self.value + self.low + self.high):  # the usual case, in a third of the time
            return {"value": float(self.value), "low": float(self.low), "high": float(self.high)}
        return {"value": plain(self.value), "low": plain(self.low), "high": plain(self.high)}


def plain(number: float) -> float | None:
    """Give a number as JSON can hold it: undefined and unbounded are None."""
    return float(number) if isfinite(number) else None


def plain_all(numbers: Floats, *, whole: bool = False) -> Any:
    """Do that to an array, and give nested lists. With `whole`, whole numbers are integers."""
    values = numbers.astype(object)
    if whole:
        is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**63)
        values[is_whole] = numbers[is_whole].astype(np.int64)
    values[~np.isfinite(numbers)] = None
    return values.tolist()


def plain_count(count: float) -> float | None:
    return int(count) if float(count).is_integer() else plain(count)


def rough_count(count: float) -> int:
    """Round an estimate of the rows needed up to two digits."""
    unit: int = 10 ** max(floor(log10(count)) - 1, 0)
    return ceil(count / unit) * unit


def check_confidence(confidence: float) -> None:
    if not (isinstance(confidence, float) and 0.5 <= confidence < 1):
        raise InputError(
            f"confidence must be at least 0.5 and below 1, such as 0.95, not {confidence!r}.",
            f"confidence 값은 0.95처럼 0.5 이상 1 미만이어야 합니다. 받은 값은 {confidence!r}입니다.",
        )


def confidence_level(confidence: float) -> str:
    """Write a confidence as a percentage, such as "95%" or "99.9%"."""
    return f"{100 * confidence:g}%"


def normal_quantile(probability: float) -> float:
    return NormalDist().inv_cdf(probability)


def wilson(rate: ArrayLike, n: ArrayLike, z: float) -> tuple[Floats, Floats]:
    """Give Wilson's score limits. They are NaN where `n` is 0."""
    observed, pull = np.asarray(rate, dtype=float), divide(z * z, n)
    centre = observed + pull / 2
    reach = np.sqrt(pull * (observed * (1 - observed) + pull / 4))
    return np.maximum((centre - reach) / (1 + pull), 0), np.minimum((centre + reach) / (1 + pull), 1)


def clopper_pearson(k: ArrayLike, n: ArrayLike, tail: ArrayLike) -> tuple[Floats, Floats]:
    """Give exact limits for k of n, each wrong with probability at most `tail`.

    Counts may be fractional. Where `n` is 0 the limits are 0 and 1: the rate could be anything.
    """
    hits, total, tails = np.broadcast_arrays(np.asarray(k, dtype=float), np.asarray(n, dtype=float), tail)
    # The upper limit for the hits is one minus the lower limit for the misses.
    a = np.array([hits, total - hits])
    some = a > 1e-9
    lower = np.zeros(a.shape)
    lower[some] = _beta_quantile(a[some], a[::-1][some] + 1, np.log([tails, tails])[some])
    return lower[0], 1 - lower[1]


def _beta_quantile(a: Floats, b: Floats, log_tail: Floats) -> Floats:
    """Invert the beta distribution's lower tail, which NumPy lacks.

    On the logit scale the density is log-concave, so Gauss–Laguerre quadrature gives the tail with few
    nodes at any sample size, and Halley's method on its logarithm seldom needs more than one step.
    """
    log_gammas = _log_gamma(np.array([a, b, a + b]))
    target = log_tail + log_gammas[0] + log_gammas[1] - log_gammas[2]
    error = np.sqrt(1 / a + 1 / b)
    # Under one hit, as weights can give, the tail is nearly a power of x.
    logit = np.where(a < 1, (target + np.log(a)) / a, _rough_logit(np.maximum(a, 1), b, log_tail))
    moving = np.arange(len(a))
    for _ in range(_MOST_STEPS):
        if not len(moving):
            break
        blocks = (moving[start : start + _BLOCK] for start in range(0, len(moving), _BLOCK))
        step = np.concatenate([_halley_step(logit[at], a[at], b[at], target[at]) for at in blocks])
        logit[moving] -= step
        moving = moving[np.abs(step) > _LAST_STEP * np.minimum(error[moving], 1)]
    return np.exp(_log_expit(logit))


def _rough_logit(a: Floats, b: Floats, log_tail: Floats) -> Floats:
    """Approximate the quantile's logit: Abramowitz and Stegun, formulas 26.2.23 and 26.5.22."""
    t = np.sqrt(-2 * log_tail)
    z = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
    over_a, over_b = 1 / (2 * a - 1), 1 / (2 * b - 1)
    h, bend = 2 / (over_a + over_b), (z * z - 3) / 6
    w = z * np.sqrt(h + bend) / h - (over_b - over_a) * (bend + 5 / 6 - 2 / (3 * h))
    return np.log(a / b) - 2 * w


def _log_expit(logit: Floats) -> Floats:
    """Give log(1 / (1 + exp(−logit))), several times as fast as `logaddexp` would."""
    return np.minimum(logit, 0) - np.log1p(np.exp(-np.abs(logit)))


def _log_gamma(x: Floats) -> Floats:
    """Stirling's series, taken four steps up, where it is good to 1e-7."""
    up = x + 4
    series = (1 / 12 - (1 / 360 - 1 / (1260 * up * up)) / (up * up)) / up
    return (up - 0.5) * np.log(up) - up + log(2 * pi) / 2 + series - np.log(x * (x + 1) * (x + 2) * (x + 3))


def _halley_step(logit: Floats, a: Floats, b: Floats, target: Floats) -> Floats:
    log_x = _log_expit(logit)
    x, total = np.exp(log_x), a + b
    slope = a - total * x
    scale = np.maximum(slope, 0) + 2 * np.sqrt(total * x * (1 - x))
    back = -_NODES[:, None] / scale
    heights = np.exp(_NODES[:, None] + a * back - total * np.log1p(x * np.expm1(back)))
    tail_over_density = np.einsum("i,ij->j", _NODE_WEIGHTS, heights) / scale  # `@` would wake BLAS's threads
    miss = a * log_x + b * (log_x - logit) + np.log(tail_over_density) - target
    return miss * tail_over_density / np.maximum(1 - miss * (slope * tail_over_density - 1) / 2, 0.5)
