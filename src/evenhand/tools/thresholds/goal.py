"""What the user asks for, a bound and the cost of each error, and the rule that answers it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import NamedTuple, Self

import numpy as np

from evenhand.errors import InputError, answer, listed, option
from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.comparison import Direction, needs_direction
from evenhand.stats.intervals import check_confidence
from evenhand.stats.metrics import GAPS, IMPACT_RATIO, RATES, SELECTED

# The search needs rates that move one way as a threshold does, which a predictive value need not.
CONSTRAINTS = {
    metric.key: metric.rates
    for metric in (*GAPS.values(), IMPACT_RATIO)
    if all(RATES[rate].counts is SELECTED for rate in metric.rates)
}


@dataclass(frozen=True)
class Bound:
    constraint: str
    limit: float
    """The largest gap, or the least impact ratio."""
    confidence: float | None = None
    """How sure it must be to hold on new rows. None asks only that it hold on the rows at hand."""
    selection_is: Direction | None = None

    @classmethod
    def asked(
        cls,
        constraint: str,
        max_gap: float | None,
        min_ratio: float | None,
        confidence: float | None,
        selection_is: Direction | None,
    ) -> Self:
        """Check the user's arguments."""
        if not isinstance(constraint, str) or constraint not in CONSTRAINTS:
            raise InputError(
                f"constraint must be one of {listed(CONSTRAINTS)}, not {constraint!r}.",
                f"constraint 값은 {listed(CONSTRAINTS)} 중에서 고르세요. 받은 값은 {constraint!r}입니다.",
            )
        is_ratio = constraint == "impact_ratio"
        limit, other = (min_ratio, max_gap) if is_ratio else (max_gap, min_ratio)
        name, other_name, example = (
            ("min_ratio", "max_gap", 0.8) if is_ratio else ("max_gap", "min_ratio", 0.05)
        )
        if limit is None or other is not None:
            instead = (
                ("", "")
                if other is None
                else (f", and no {option(other_name)}", f"{option(other_name)} 대신 ")
            )
            raise InputError(
                f"constraint {constraint!r} needs a bound in {option(name)}{instead[0]}.",
                f"{constraint!r} 제약의 한도는 {instead[1]}{option(name)} 옵션으로 지정해야 합니다.",
                answer(
                    *(
                        ("Use a common bound", "흔히 쓰는 한도로 합니다")
                        if limit is None
                        else ("Keep that bound", "그 한도만 씁니다")
                    ),
                    **{name: example if limit is None else limit}
                    | ({} if other is None else {other_name: None}),
                ),
            )
        if not (_is_number(limit) and 0 <= limit <= 1) or (is_ratio and limit == 0):
            least = ("above 0 and at most", "초과") if is_ratio else ("from 0 to", "이상")
            raise InputError(
                f"{name} must be a share {least[0]} 1, such as {example}, not {limit!r}.",
                f"{name} 값은 {example}처럼 0 {least[1]} 1 이하의 비율이어야 합니다. 받은 값은 "
                f"{limit!r}입니다.",
            )
        if is_ratio and selection_is is None:
            raise needs_direction("A bound on the impact ratio", "영향 비율의 한도가 뜻하는 것")
        if confidence is not None:
            check_confidence(confidence)
        return cls(constraint, float(limit), confidence, selection_is)

    @property
    def is_ratio(self) -> bool:
        return self.constraint == "impact_ratio"

    @property
    def limit_name(self) -> str:
        return "min_ratio" if self.is_ratio else "max_gap"

    @property
    def rates(self) -> tuple[str, ...]:
        return CONSTRAINTS[self.constraint]


@dataclass(frozen=True)
class Costs:
    false_positive: float = 1
    false_negative: float = 1

    def __post_init__(self) -> None:
        for error, cost in vars(self).items():
            if not (_is_number(cost) and 0 < cost < inf):
                raise InputError(
                    f"{error}_cost must be a number above 0, not {cost!r}.",
                    f"{error}_cost 값은 0보다 큰 숫자여야 합니다. 받은 값은 {cost!r}입니다.",
                )

    def gain(self, tp: Floats, fp: Floats) -> Floats:
        """Give the cost that these selections save, against selecting nobody."""
        if self.false_positive == self.false_negative == 1:
            return tp - fp
        return float(self.false_negative) * tp - float(self.false_positive) * fp

    def per_person(self, cells: Floats) -> float:
        """Give the mean cost of confusion matrices shaped (groups, 4)."""
        _, fp, fn, _ = cells.sum(axis=0)
        return float((self.false_positive * fp + self.false_negative * fn) / cells.sum())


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


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
