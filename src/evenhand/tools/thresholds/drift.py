"""Whether the differences between groups' selection rates have moved since a policy was fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.stats.arrays import Floats
from evenhand.stats.contrasts import Limits, difference, pairs_among
from evenhand.stats.intervals import Estimate, clopper_pearson
from evenhand.stats.metrics import COLUMN
from evenhand.stats.names import Group
from evenhand.tools.thresholds.record import PolicyRecord

LEAST_MOVE = 0.05
CONFIDENCE = 0.995
"""For all pairs at once. A batch job runs every day, so a false alarm must be far rarer than 1 in 20."""


@dataclass(frozen=True)
class Drift:
    """The pair of groups whose difference has most surely moved, as positions among the policy's."""

    fell: int
    rose: int
    """Each relative to the other: both rates may have gone the same way."""
    move: Estimate

    def to_dict(self, groups: tuple[Group, ...]) -> dict[str, Any]:
        pair = {"group": list(groups[self.fell]), "against": list(groups[self.rose])}
        return {**pair, "move": self.move.to_dict(), "confidence": CONFIDENCE}


def find_drift(record: PolicyRecord, selected: Floats, rows: Floats) -> Drift | None:
    """Compare a batch's totals for each group with the fitting rows'. None is no clear drift."""
    present = np.flatnonzero(rows)
    if len(present) < 2:
        return None
    tail = (1 - CONFIDENCE) / 2 / pairs_among(len(present))
    fitted = [(rate[present], size[present]) for rate, size in _fitted_samples(record)]
    size = rows[present]
    if record.repeated:  # new people are taken to have as many rows each as those in fitting
        size = np.maximum(size / rows_for_each_person(record)[present], 1)
    now = _limits(selected[present] / rows[present], size, tail)
    shifts = [difference(now, _limits(*sample, tail)) for sample in fitted]

    surest = None
    # One group against all at a time, since thousands of groups make millions of pairs.
    for fell in range(len(present)):
        moves = [difference(shift, shift.take(fell)) for shift in shifts]
        least = np.min([move.low for move in moves], axis=0)
        rose = int(least.argmax())
        if least[rose] >= LEAST_MOVE and (surest is None or least[rose] > surest[0]):
            move = Estimate(*map(float, moves[0].take(rose)))
            surest = least[rose], Drift(int(present[fell]), int(present[rose]), move)
    return surest and surest[1]


def rows_for_each_person(record: PolicyRecord) -> Floats:
    """Give how many of each group's fitting rows were worth one independent person."""
    return record.confusion.sizes / record.confusion.sample[1][:, COLUMN["selection_rate"]]


def _fitted_samples(record: PolicyRecord) -> list[tuple[Floats, Floats]]:
    """Give the groups' rates in fitting, with the sizes that they rest on: weighted, and then not.

    A batch has no weights. It may be drawn from the population that the weights stand for, or as the
    fitting rows were, so only a move from both counts.
    """
    confusion, column = record.confusion, COLUMN["selection_rate"]
    size = confusion.sample[1][:, column]
    samples = [(confusion.rates[:, column], size)]
    if confusion.weight is not None:
        selected, people = (part[:, column] for part in confusion.fractions(confusion.people))
        samples.append((selected / people, size if record.repeated else people))
    return samples


def _limits(rate: Floats, size: Floats, tail: float) -> Limits:
    return Limits(rate, *clopper_pearson(rate * size, size, tail))
