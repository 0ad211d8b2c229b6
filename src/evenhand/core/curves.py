"""Each group's confusion counts at every threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from evenhand.core.arrays import Bools, Floats, Ints
from evenhand.core.counts import Counts


@dataclass(frozen=True, eq=False)
class Curve:
    """What lowering one group's threshold does. Cut `i` selects those with the `i` highest distinct scores.

    Cut 0 selects nobody and the last cut everybody. People with the same score are never parted.
    """

    scores: Floats
    """The distinct scores, from the highest down."""
    tp: Floats
    """At each cut, the positives selected: people, or the sum of their weights."""
    fp: Floats

    @property
    def last(self) -> int:
        return len(self.scores)

    @property
    def positives(self) -> float:
        return float(self.tp[-1])

    @property
    def negatives(self) -> float:
        return float(self.fp[-1])

    def cut_at(self, thresholds: ArrayLike) -> Ints:
        """Give the cut that `score >= threshold` makes."""
        return self.last - np.searchsorted(self.scores[::-1], np.asarray(thresholds))

    def cells(self, cuts: Ints | int) -> Floats:
        """Give the confusion matrices at these cuts, shaped (..., 4) in the order of `rates.CELLS`."""
        tp, fp = self.tp[cuts], self.fp[cuts]
        return np.stack([self.negatives - fp, fp, self.positives - tp, tp], axis=-1)


def group_curves(counts: Counts) -> tuple[Curve, ...]:
    """Give a curve for each of `counts.groups`. The entries need a label and a score."""
    assert counts.score is not None
    assert counts.label is not None
    # NumPy sorts narrow integers by radix, in one pass.
    kind = counts.group.astype(np.min_scalar_type(2 * len(counts.groups)))
    kind += kind + counts.label
    order = np.argsort(kind, kind="stable")
    edges = np.searchsorted(kind, np.arange(2 * len(counts.groups) + 1, dtype=kind.dtype), sorter=order)
    score = counts.score.take(order)
    mass = None if counts.mass is None else counts.mass.take(order)
    return tuple(
        _curve(score[start:end], negatives - start, None if mass is None else mass[start:end])
        for (start, end), negatives in zip(pairwise(edges[::2]), edges[1::2], strict=True)
    )


def pooled_curve(curves: Sequence[Curve]) -> Curve:
    """Give the curve of several groups together."""
    score = np.concatenate([curve.scores[::-1] for curve in curves])
    order = np.argsort(score, kind="stable")
    tp = np.concatenate([np.diff(curve.tp)[::-1] for curve in curves])
    fp = np.concatenate([np.diff(curve.fp)[::-1] for curve in curves])
    return _with_ties_joined(score[order], _running_total(tp[order[::-1]]), _running_total(fp[order[::-1]]))


def cells_at(curves: tuple[Curve, ...], thresholds: ArrayLike) -> Floats:
    """Give every group's confusion matrix at each threshold, shaped (groups, thresholds, 4)."""
    return np.array([curve.cells(curve.cut_at(thresholds)) for curve in curves])


def _curve(score: Floats, negatives: int, mass: Floats | None) -> Curve:
    """Build a curve from scores that list the negatives first. It reorders `score`."""
    if mass is None:
        # Sorting values is several times faster than sorting positions, and a stable sort then only merges.
        score[:negatives].sort()
        score[negatives:].sort()
        order = np.argsort(score, kind="stable")
    else:
        present = np.flatnonzero(mass)
        order = present[np.argsort(score[present])]
    score, positive = score.take(order), (order >= negatives)[::-1]
    if mass is None:
        tp = _running_total(positive)
        fp = np.arange(len(tp), dtype=float)
        fp -= tp
    else:
        mass = mass[order[::-1]]
        tp, fp = _running_total(mass * positive), _running_total(mass * ~positive)
    return _with_ties_joined(score, tp, fp)


def _with_ties_joined(score: Floats, tp: Floats, fp: Floats) -> Curve:
    """`score` rises, and stays so in memory, or `cut_at` would copy it on every call."""
    is_new = np.ones(len(tp), dtype=bool)
    np.not_equal(score[:-1], score[1:], out=is_new[1:-1])
    if is_new.all():
        return Curve(score[::-1], tp, fp)
    starts = np.flatnonzero(is_new)
    cuts = len(score) - starts[::-1]
    return Curve(score[starts[:-1]][::-1], tp[cuts], fp[cuts])


def _running_total(values: Floats | Bools) -> Floats:
    total = np.zeros(len(values) + 1)
    np.cumsum(values, dtype=float, out=total[1:])
    return total
