"""Each group's confusion counts at every cut, and the threshold that makes a cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import floor, inf, log10
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.counts import Counts

Totals = NDArray[Any]
"""Floats, or int32 where every entry is one person: that halves the memory, which is most of the time."""

_FEW_KINDS = 8
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Curve:
    """What lowering one group's threshold does. Cut `i` selects those with the `i` highest distinct scores.

    Cut 0 selects nobody and the last cut everybody. People with the same score are never parted.
    """

    scores: Floats
    """The distinct scores, from the highest down."""
    tp: Totals
    """At each cut, the positives selected: people, or the sum of their weights."""
    fp: Totals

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
        return self.last - self.scores[::-1].searchsorted(np.asarray(thresholds))

    def cells(self, cuts: Ints | int) -> Floats:
        """Give the confusion matrices at these cuts, shaped (cuts, 4) in the order of `metrics.CELLS`."""
        tp, fp = self.tp[cuts], self.fp[cuts]
        return np.array([self.negatives - fp, fp, self.positives - tp, tp], dtype=float).T


def group_curves(counts: Counts) -> tuple[Curve, ...]:
    """Give a curve for each of `counts.groups`. The entries need a label and a score."""
    assert counts.score is not None
    assert counts.label is not None
    kind = counts.group.astype(np.min_scalar_type(2 * len(counts.groups)))
    kind += kind + counts.label
    entries = _entries_of_each(kind, 2 * len(counts.groups))

    def gathered(values: Floats, negatives: Ints, positives: Ints) -> Floats:
        both = np.empty(len(negatives) + len(positives), dtype=values.dtype)
        values.take(negatives, out=both[: len(negatives)], mode="clip")  # the default mode copies twice
        values.take(positives, out=both[len(negatives) :], mode="clip")
        return both

    mass = counts.mass
    parts = [
        (gathered(counts.score, *own), len(own[0]), None if mass is None else gathered(mass, *own))
        for own in zip(entries[::2], entries[1::2], strict=True)
    ]
    # Fresh memory costs as much as sorting does here, so each piece is let go as soon as it is used.
    del entries
    return tuple(_curve(*parts.pop(0)) for _ in counts.groups)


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


def _entries_of_each(kind: Ints, kinds: int) -> list[Ints]:
    if kinds <= _FEW_KINDS:
        return [np.flatnonzero(kind == one) for one in range(kinds)]
    order = np.argsort(kind, kind="stable")  # by radix, in one pass, since the integers are narrow
    return np.split(order, np.searchsorted(kind, np.arange(1, kinds, dtype=kind.dtype), sorter=order))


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
        del order
        tp = _running_total(positive)
        fp = np.arange(len(tp), dtype=tp.dtype)
        fp -= tp
    else:
        mass = mass[order[::-1]].astype(float, copy=False)
        tp, fp = _running_total(mass * positive), _running_total(mass * ~positive)
    return _with_ties_joined(score, tp, fp)


def _with_ties_joined(score: Floats, tp: Totals, fp: Totals) -> Curve:
    """`score` rises, and stays so in memory, or `cut_at` would copy it on every call."""
    is_new = np.ones(len(tp), dtype=bool)
    np.not_equal(score[:-1], score[1:], out=is_new[1:-1])
    if is_new.all():
        return Curve(score[::-1], tp, fp)
    starts = np.flatnonzero(is_new)
    cuts = len(score) - starts[::-1]
    return Curve(score[starts[:-1]][::-1], tp[cuts], fp[cuts])


def _running_total(values: Totals) -> Totals:
    # Summing in place, with no cast on the way, is ten times as fast.
    total = np.zeros(len(values) + 1, dtype=float if values.dtype.kind == "f" else np.int32)
    total[1:] = values
    return np.cumsum(total, dtype=total.dtype, out=total)


def threshold_for(curve: Curve, cut: int, binned: bool = False) -> float:
    """Give a threshold that makes this cut. +∞ selects nobody and −∞ everybody, whatever a new score is.

    Where the scores are the lower edges of bins, only the edge itself is known to make the cut.
    """
    if cut in (0, curve.last):
        return inf if cut == 0 else -inf
    above = float(curve.scores[cut - 1])
    return above if binned else between(float(curve.scores[cut]), above)


def between(below: float, above: float) -> float:
    """Give a short decimal that is over `below` and not over `above`, however the scores are stored.

    The same score may come back as a float32, a float64 or text. A threshold well clear of both scores
    decides all three alike. So does one that float32 rounds up, for a new score that lands exactly on it.
    """
    if max(abs(below), abs(above)) < _LARGEST_FLOAT32:
        clear = max(_forms(below)), min(_forms(above))
        below, above = clear if clear[0] < clear[1] else (below, above)
        for candidate in _short_decimals(below, above):
            if float(np.float32(candidate)) >= candidate:
                return candidate
    return next(_short_decimals(below, above), above)


def _forms(score: float) -> tuple[float, float, float]:
    narrow = np.float32(score)
    return score, float(narrow), float(str(narrow))


def _short_decimals(below: float, above: float) -> Iterator[float]:
    middle, reach = below / 2 + above / 2, (above / 2 - below / 2) * 0.8
    if reach == 0:
        return
    coarsest = max(-floor(log10(reach)) - 1, -307)
    for places in range(coarsest, coarsest + 4):
        for steps in (0, 1, -1, 2, -2):
            candidate = round(middle + steps * 10.0**-places, places) + 0.0
            if abs(candidate - middle) <= reach and below < candidate < above:
                yield candidate
