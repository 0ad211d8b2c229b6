"""What a column's levels say about membership of one group, learned without the fold that is being judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evenhand.models.design import Design
from evenhand.models.folds import FoldAssignment
from evenhand.models.levels import Levels
from evenhand.models.logistic import fit_logistic
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.stats.auc import cross_validated_auc
from evenhand.stats.intervals import Estimate

FOLDS = 5
_PRIOR_PEOPLE = 0.5, 200.0  # the least and the most that a level is pulled towards the overall share
_TRAINING_ENTRIES = 4_000  # members, and as many others: plenty, for one coefficient a column
_ENTRIES_A_COLUMN = 100
_SCORE_STEPS = 2_048
# Learning the coefficients too gives the AUC of noise a long upper tail; simulations/proxies.py checks this.
_TWO_STAGES = 1.25


@dataclass(frozen=True, eq=False)
class WeightOfEvidence:
    codes: Ints
    """Each entry's level."""
    weight: Floats
    weight_squared: Floats
    """Both are shaped (2, folds, levels): non-members, then members."""

    @classmethod
    def count(cls, column: Levels, assignment: FoldAssignment, member: Bools) -> Self:
        codes, size = column.codes[assignment.row], column.size
        cell = (member * FOLDS + assignment.fold) * size + codes
        return cls(codes, *assignment.totals(cell, (2, FOLDS, size)))

    def auc(self, z: float) -> Estimate:
        score = np.array([self.log_odds(fold)[fold] for fold in range(FOLDS)])
        return cross_validated_auc(score, self.weight, self.weight_squared, z)

    def log_odds(self, judged: int) -> Floats:
        """Give each level's evidence for the entries of each fold, shaped (folds, levels).

        No entry's evidence comes from its own fold, so a model cannot take memorised noise for a signal.
        """
        training = np.delete(self.weight, judged, axis=1).sum(axis=1)
        others, members = seen = np.maximum(training[:, None] - self.weight, 0)
        seen[:, judged] = training
        totals = seen.sum(axis=2, keepdims=True) + 0.5
        share, prior = totals[1] / totals.sum(axis=0), _prior_people(training)
        return np.log((members / share + prior) / (others / (1 - share) + prior))


def _prior_people(training: Floats) -> float:
    """Estimate, from how much more the levels differ than chance would make them, how far to trust one."""
    people = training.sum(axis=0)
    members, people = training[1, people > 0], people[people > 0]
    total, freedom = people.sum(), len(people) - 1
    if not 0 < members.sum() < total:
        return _PRIOR_PEOPLE[1]
    share = members.sum() / total
    excess = ((members - share * people) ** 2 / people).sum() / (share * (1 - share)) - freedom
    room = total - (people**2).sum() / total - freedom
    return float(np.clip(room / excess - 1, *_PRIOR_PEOPLE)) if min(excess, room) > 0 else _PRIOR_PEOPLE[1]


def joint_aucs(
    levels: Sequence[Levels], assignment: FoldAssignment, member: Bools, drops: int, z: float
) -> list[Estimate]:
    """Give the AUC of a logistic regression on the columns' evidence, then without the first, and so on."""
    columns = [WeightOfEvidence.count(column, assignment, member) for column in levels]
    tables = np.zeros((drops + 1, 2, 2, FOLDS, _SCORE_STEPS))
    most = max(_TRAINING_ENTRIES, _ENTRIES_A_COLUMN * len(columns))
    for fold in range(FOLDS):
        judged = np.flatnonzero(assignment.fold == fold)
        training, weight = _training_entries(assignment, member, fold, most)
        odds = [column.log_odds(fold) for column in columns]
        pairs = list(zip(odds, columns, strict=True))
        seen = np.array([table[assignment.fold[training], column.codes[training]] for table, column in pairs])
        unseen = np.array([table[fold][column.codes[judged]] for table, column in pairs])
        held_out, offset = assignment.take(judged), member[judged] * _SCORE_STEPS
        for dropped in range(drops + 1):
            model = fit_logistic(Design.of(seen[dropped:].T), member[training], weight)
            steps = _in_steps(np.einsum("c,ce->e", model.coefficients, unseen[dropped:]))
            tables[dropped, :, :, fold] = held_out.totals(offset + steps, (2, _SCORE_STEPS))
    score = np.broadcast_to(np.arange(_SCORE_STEPS, dtype=float), (FOLDS, _SCORE_STEPS))
    return [cross_validated_auc(score, weight, squared, z * _TWO_STAGES) for weight, squared in tables]


def _training_entries(
    assignment: FoldAssignment, member: Bools, judged: int, most: int
) -> tuple[Ints, Floats]:
    """Take the first entries of each side, which are a random sample, weighted to stand for all of them."""
    entries, weights = [], []
    outside = assignment.fold != judged
    for side in (member, ~member):
        every = np.flatnonzero(side & outside)
        weight = assignment.weight[every]
        # An entry far heavier than the rest must not be left to chance.
        heavy = weight * most > weight.sum()
        light = np.flatnonzero(~heavy)[:most]
        stands_for = weight.sum(where=~heavy) / (weight[light].sum() or 1)
        entries += [every[heavy], every[light]]
        weights += [weight[heavy], weight[light] * stands_for]
    return np.concatenate(entries), np.concatenate(weights)


def _in_steps(score: Floats) -> Ints:
    """Round scores to a fine grid, so that ranking them takes a count and no sort."""
    span = np.ptp(score) if len(score) else 0
    if span == 0:
        return np.zeros(len(score), np.intp)
    return ((score - score.min()) * ((_SCORE_STEPS - 1) / span)).astype(np.intp)
