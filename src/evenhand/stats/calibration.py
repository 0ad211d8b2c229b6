"""Whether a probability means what it says."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.stats.arrays import Floats, divide
from evenhand.stats.counts import BINS, Counts
from evenhand.stats.effective import effective_size
from evenhand.stats.intervals import clopper_pearson, plain, plain_count
from evenhand.stats.person import squares_by_person, weights_of


@dataclass(frozen=True, eq=False)
class Calibration:
    """One group's ten bins. An empty bin's score and rate are NaN."""

    ece: float
    people: Floats
    mean_score: Floats
    positive_rate: Floats
    sample: Floats
    """Each bin's effective sample size."""

    def limits(self, confidence: float = 0.95) -> tuple[Floats, Floats]:
        """Give each bin's interval for its positive rate."""
        hits = np.nan_to_num(self.positive_rate) * self.sample
        return clopper_pearson(hits, self.sample, (1 - confidence) / 2)

    def bins(self) -> list[dict[str, Any]]:
        return [
            {
                "from": index / BINS,
                "n": plain_count(self.people[index]),
                "mean_score": plain(self.mean_score[index]),
                "positive_rate": plain(self.positive_rate[index]),
            }
            for index in np.flatnonzero(self.people).tolist()
        ]


def calibrate(counts: Counts) -> list[Calibration | None]:
    """Give each group's calibration, or None where there are no labels or no probabilities."""
    if counts.label is None or counts.score is None or counts.score_bin is None:
        return [None] * len(counts.groups)
    cell = BINS * counts.group.astype(np.intp) + counts.score_bin

    def total(values: Floats | None) -> Floats:
        return np.bincount(cell, values, BINS * len(counts.groups)).astype(float).reshape(-1, BINS)

    each = np.ones(len(counts)) if counts.mass is None else counts.mass
    people, mass = total(counts.people), total(each)
    # An entry of no weight has no mean score.
    scores, positives = total(each * np.nan_to_num(counts.score)), total(each * counts.label)
    sample = people if counts.weight is None else effective_size(mass, total(counts.weight_squared))
    if counts.person is not None:
        # Bins are not compared with each other, so a person's rows are tied together only within one.
        in_bin = np.unique(counts.person * mass.size + cell, return_inverse=True)[1]
        squared = squares_by_person(np.where(counts.person < 0, -1, in_bin), *weights_of(counts))
        sample = effective_size(mass, total(squared))
    ece = divide(np.abs(scores - positives).sum(axis=1), mass.sum(axis=1)).tolist()
    parts = zip(ece, people, divide(scores, mass), divide(positives, mass), sample, strict=True)
    return [Calibration(*group) for group in parts]
