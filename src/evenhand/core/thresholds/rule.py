"""A rule: for each group one threshold, or a lottery among a few."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from evenhand.core.arrays import Floats, Ints


class Step(NamedTuple):
    threshold: float
    share: float = 1.0
    """The share of the group's people who are held to this threshold."""


Rule = tuple[tuple[Step, ...], ...]
"""Each group's steps, from the highest threshold down. Their shares add up to 1."""


def plain_rule(thresholds: Iterable[float]) -> Rule:
    return tuple((Step(threshold),) for threshold in thresholds)


def chances(rule: Rule, group: Ints, score: Floats) -> Floats:
    """Give each person's chance of being selected: exactly 0 or 1 where no lottery applies."""
    chance = np.zeros(len(score))
    for position in range(max(map(len, rule))):
        thresholds, totals = np.array([_from_below(steps, position) for steps in rule]).T
        np.copyto(chance, totals.take(group), where=score >= thresholds.take(group))
    return chance


def _from_below(steps: tuple[Step, ...], position: int) -> tuple[float, float]:
    """Give the threshold that is `position` from the lowest, and the chance for a score that reaches it."""
    if position >= len(steps) - 1:
        return steps[0].threshold, 1.0
    reached = steps[-1 - position :]
    return reached[0].threshold, sum(step.share for step in reached)
