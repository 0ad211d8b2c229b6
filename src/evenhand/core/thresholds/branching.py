"""Branch and bound over boxes, many at a time, so that NumPy does the work."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evenhand.core.arrays import Floats, Ints

_NARROWEST = 1e-15
_MOST_PARTS = 32
# Both count boxes × groups. A smaller round is all overhead, and a larger one only takes more memory.
_SMALL_ROUND, _LARGE_ROUND = 256, 32_768


class Examined(NamedTuple):
    """What is known about some boxes, and the solutions that turned up in them."""

    ceiling: Floats
    """For each box, a value that nothing in it exceeds."""
    axis: Ints
    """For each box, the axis to divide it along."""
    solutions: Ints
    """One in each column."""
    values: Floats
    """For each solution. −∞ marks one that is not allowed."""


Examiner = Callable[[Floats, Floats, float], Examined]
"""Takes the boxes' low and high corners, shaped (axes, boxes), and the value to beat. It may shrink a box."""


def maximise(
    corner: Floats, examine: Examiner, *, groups: int, tolerance: float, floor: float = -np.inf
) -> Ints | None:
    """Give the best solution in the box from 0 to `corner`, or None if none reaches `floor`."""
    best, to_beat = None, floor - tolerance
    batch = max(_LARGE_ROUND // groups, 1)
    waiting = [(np.zeros((len(corner), 1)), corner[:, None].copy(), np.zeros(1, int), np.full(1, np.inf))]
    while waiting:
        low, high, axis, ceiling = waiting.pop()
        alive = np.flatnonzero(ceiling > to_beat)
        if not len(alive):
            continue
        parts = min(max(_SMALL_ROUND // (groups * len(alive)), 2), _MOST_PARTS)
        low, high = _divide(low[:, alive], high[:, alive], axis[alive], parts)
        ceiling, axis, solutions, values = examine(low, high, to_beat)
        if values[top := values.argmax()] > to_beat:
            best, to_beat = solutions[:, top], values[top] + tolerance
        width = (high - low)[axis, np.arange(len(axis))]
        alive = np.flatnonzero((ceiling > to_beat) & (width > _NARROWEST))
        if len(alive) > batch:
            alive = alive[np.argsort(ceiling[alive], kind="stable")]
        for start in range(0, len(alive), batch):
            some = alive[start : start + batch]
            waiting.append((low[:, some], high[:, some], axis[some], ceiling[some]))
    return best


def _divide(low: Floats, high: Floats, axis: Ints, parts: int) -> tuple[Floats, Floats]:
    boxes = np.arange(len(axis))
    start, end = low[axis, boxes], high[axis, boxes]
    edges = start[:, None] + (end - start)[:, None] * (np.arange(parts + 1) / parts)
    edges[:, -1] = end
    low, high = low.repeat(parts, axis=1), high.repeat(parts, axis=1)
    along = axis.repeat(parts), np.arange(len(axis) * parts)
    low[along], high[along] = edges[:, :-1].ravel(), edges[:, 1:].ravel()
    return low, high
