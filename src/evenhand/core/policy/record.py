"""What a policy file holds: the rule, what was asked for, and the totals of the rows it was fitted on."""

from dataclasses import dataclass

import numpy as np

from evenhand.core.arrays import Ints
from evenhand.core.audit.comparison import Comparison
from evenhand.core.confusion import Confusion
from evenhand.core.policy.decider import Decider
from evenhand.core.source import Source
from evenhand.core.thresholds.goal import Bound, Costs
from evenhand.core.thresholds.problem import Outcome


@dataclass(frozen=True, eq=False)
class PolicyRecord:
    decider: Decider
    bound: Bound
    costs: Costs
    min_group: int
    single_threshold: bool
    source: Source
    confusion: Confusion
    useful: bool
    unknown: float
    """People whose group was not known, and who played no part."""
    score_range: tuple[float, float]

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.decider.rule, self.confusion, self.useful)

    @property
    def comparison(self) -> Comparison:
        return Comparison(selection_is=self.bound.selection_is, min_group=self.min_group)

    @property
    def bounded(self) -> Ints:
        return np.flatnonzero(self.confusion.sizes.round(6) >= self.min_group)

    @property
    def rows(self) -> int:
        return round(self.confusion.sizes.sum())
