"""Scored rows, prepared once so that any number of bounds can be tried on them."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from evenhand.errors import InputError, listed, option
from evenhand.stats.arrays import Floats
from evenhand.stats.confusion import Confusion
from evenhand.stats.counts import Counts
from evenhand.stats.metrics import COLUMN, DENOMINATORS
from evenhand.stats.names import group_name
from evenhand.stats.person import with_squares_by_person
from evenhand.tools.thresholds.curves import Curve, group_curves, pooled_curve, threshold_for
from evenhand.tools.thresholds.cuts import Cuts
from evenhand.tools.thresholds.exact import Window, best_cuts, best_shared_cut
from evenhand.tools.thresholds.goal import Bound, Costs, Rule, chances, plain_rule

Search = Callable[["Problem", Window, float], Rule | None]
"""Gives the best rule for the bounded groups that fits the window, unless it gains less than the floor."""

_CLOSE_ENOUGH = 0.98
_TRIES_AT_SHARING = 2
_NEEDS = {"tpr": ("positive", "양성"), "fpr": ("negative", "음성")}


@dataclass(frozen=True, eq=False)
class Outcome:
    """A rule, and what it does on the rows it was fitted on."""

    rule: Rule
    confusion: Confusion
    useful: bool
    """Whether it keeps half of what unbounded thresholds gain over selecting everybody or nobody."""


class Problem:
    def __init__(
        self, counts: Counts, bound: Bound, costs: Costs, *, min_group: int = 0, binned: bool = False
    ) -> None:
        """People with an unknown group are left out. Groups under `min_group` are outside the bound."""
        self.bound, self.costs, self.binned = bound, costs, binned
        curves = group_curves(counts)
        self.repeated = counts.person is not None
        counts = with_squares_by_person(counts)
        self.weighted = counts.weight_squared is not None
        # Curves hold only weights, so people are counted from the entries: a copy, which cannot change.
        self._weighted_counts = deepcopy(counts) if self.weighted else None
        sizes = counts.sizes if self.weighted else np.array([c.positives + c.negatives for c in curves])
        known = np.array([None not in group for group in counts.groups], dtype=bool)
        self.unknown = float(sizes[~known].sum())
        self._kept = np.flatnonzero(known & np.array([curve.last > 0 for curve in curves], dtype=bool))
        self.groups = tuple(counts.groups[index] for index in self._kept)
        self.curves = tuple(curves[index] for index in self._kept)
        self.people = sizes[self._kept]
        self.bounded = np.flatnonzero(self.people >= min_group)
        self._check(min_group)
        self.cuts = Cuts([self.curves[index] for index in self.bounded], bound.rates, costs)
        self._columns = [COLUMN[rate] for rate in bound.rates]

        unbounded = float(self.cuts.gain(self.cuts.cheapest())[0])
        everybody = float(self.cuts.gain(self.cuts.last)[0])
        self.constant_threshold = -inf if everybody > 0 else inf
        """Selects everybody or nobody, whichever is cheaper. That meets every bound, on any rows."""
        self.constant_gain = max(everybody, 0)
        self.scores_gain = unbounded - self.constant_gain
        self.scores_help = self.scores_gain > self.cuts.tolerance
        self.useful_gain = (unbounded + self.constant_gain) / 2 if self.scores_help else inf

    @cached_property
    def sizes(self) -> Floats:
        """The effective denominators, shaped (rates, bounded groups)."""
        if not self.weighted:
            return self.cuts.totals[..., 0]
        return self._sample(self._confusion(plain_rule([inf] * len(self.groups))))[1]

    @property
    def label_sizes(self) -> Floats:
        """Every group's effective numbers of positives and of negatives, shaped (2, groups)."""
        sizes = self._confusion(plain_rule([inf] * len(self.groups))).sample[1]
        return sizes[:, [COLUMN["tpr"], COLUMN["fpr"]]].T

    @cached_property
    def pooled(self) -> Cuts:
        """The cuts that all the bounded groups can share."""
        return Cuts([pooled_curve(self.cuts.curves)], (), self.costs)

    @cached_property
    def common_threshold(self) -> float:
        """The cheapest threshold for everyone, with no bound."""
        return threshold_for(self.pooled.curves[0], int(self.pooled.cheapest()[0, 0]), self.binned)

    @property
    def score_range(self) -> tuple[float, float]:
        ends = [float(curve.scores[end]) for curve in self.curves for end in (0, -1)]
        return min(ends), max(ends)

    def rule_for(self, cuts: list[int]) -> Rule:
        pairs = zip(self.cuts.curves, cuts, strict=True)
        return plain_rule(threshold_for(curve, cut, self.binned) for curve, cut in pairs)

    def solve(self, bound: Bound, search: Search, *, floor: float = -inf, scale: float = 1) -> Outcome | None:
        """Give the cheapest rule within the bound. `scale` pretends that there are more rows.

        The margin is sized before the rule is known, but how noisy a rate is depends on the rule. So each
        answer is checked against its own noise, and sought again with a truer margin where that falls short.
        """
        sizes, tries = self.sizes * scale, 0
        shares = _shares(1 / sizes) if bound.confidence and len(self.bounded) == 2 else None
        while (rule := search(self, Window(bound, sizes, shares), floor)) is not None:
            outcome = self.outcome(rule, shared=search is one_for_all)
            if bound.confidence is None:
                return outcome
            hits, own_sizes = (part * scale for part in self._sample(outcome.confusion))
            rate = (hits + 1) / (own_sizes + 2)
            own_shares = _shares(rate * (1 - rate) / own_sizes)
            # The cosine of the angle between two ways of sharing is the part of the margin that survives.
            kept = 1 if shares is None else np.sqrt(shares * own_shares).sum(axis=1).min()
            if kept >= _CLOSE_ENOUGH and (own_sizes >= _CLOSE_ENOUGH * sizes).all():
                return outcome
            sizes, tries = np.minimum(sizes, own_sizes), tries + 1
            shares = own_shares if shares is not None and tries < _TRIES_AT_SHARING else None
        return None

    def exact(self, search: Search) -> Outcome:
        """Give the cheapest rule within the bound on these rows, with no margin."""
        outcome = self.solve(replace(self.bound, confidence=None), search)
        assert outcome is not None  # selecting everybody or nobody meets every bound
        return outcome

    def gain(self, confusion: Confusion) -> float:
        """Give the cost that these decisions save in the bounded groups, against selecting nobody."""
        _, fp, _, tp = confusion.mass[self.bounded].sum(axis=0)
        return float(self.costs.gain(tp, fp))

    def outcome(self, rule: Rule, *, shared: bool = False) -> Outcome:
        """Complete a rule for the bounded groups, and count what it does."""
        if len(rule) < len(self.groups):
            others = rule[0] if shared else plain_rule([self.common_threshold])[0]
            own = dict(zip(self.bounded.tolist(), rule, strict=True))
            rule = tuple(own.get(index, others) for index in range(len(self.groups)))
        confusion = self._confusion(rule)
        return Outcome(rule, confusion, self.gain(confusion) >= self.useful_gain - self.cuts.tolerance)

    def with_one_threshold(self, threshold: float) -> Outcome:
        return self.outcome(plain_rule([threshold] * len(self.groups)))

    def _sample(self, confusion: Confusion) -> tuple[Floats, Floats]:
        hits, sizes = confusion.sample
        return hits[self.bounded][:, self._columns].T, sizes[self.bounded][:, self._columns].T

    def _confusion(self, rule: Rule) -> Confusion:
        if (counts := self._weighted_counts) is None:
            cells = [
                sum(share * curve.cells(curve.cut_at(threshold)) for threshold, share in steps)
                for curve, steps in zip(self.curves, rule, strict=True)
            ]
            return Confusion(np.array(cells), None, None, labelled=True)
        assert counts.score is not None
        assert counts.label is not None
        position = np.zeros(len(counts.groups), dtype=np.intp)
        position[self._kept] = np.arange(len(self._kept))
        chance = chances(rule, position[counts.group], counts.score)
        kind, kinds = 2 * counts.group.astype(np.intp) + counts.label, 2 * len(counts.groups)

        def total(values: Floats | None) -> Floats:
            sums = [
                np.bincount(kind, p if values is None else p * values, kinds) for p in (1 - chance, chance)
            ]
            return np.stack(sums, axis=-1, dtype=float).reshape(-1, 4)[self._kept]

        weight = None if counts.weight is None else total(counts.weight)
        return Confusion(total(counts.people), weight, total(counts.weight_squared), True)

    def _check(self, min_group: int) -> None:
        if len(self.bounded) < 2:
            large = f" with at least {min_group:,} people (min_group)" if min_group else ""
            korean = f"{min_group:,}명(min_group) 이상인 " if min_group else ""
            found = listed(group_name(self.groups[index]) for index in self.bounded)
            raise InputError(
                f"by: a bound needs two or more groups{large} to compare, and found {found or 'none'}.",
                f"by: 한도를 두려면 {korean}집단이 둘은 있어야 하는데 {len(self.bounded)}개입니다.",
            )
        for rate in self.bound.rates:
            if lacking := [group_name(self.groups[i]) for i in self.bounded if _lacks(self.curves[i], rate)]:
                raise InputError(
                    f"constraint {self.bound.constraint!r} compares the groups' {rate.upper()}, which is "
                    f"undefined for {listed(lacking)}: no row there has a {_NEEDS[rate][0]} label. Add rows, "
                    "choose another constraint, or put small groups outside the bound with "
                    f"{option('min_group')}.",
                    f"{self.bound.constraint!r} 제약은 집단별 {rate.upper()} 값을 비교하는데, "
                    f"{listed(lacking)} 집단에는 라벨이 {_NEEDS[rate][1]}인 행이 없어 값이 정의되지 "
                    f"않습니다. 행을 더 모으거나, 다른 제약을 고르거나, {option('min_group')} 옵션으로 작은 "
                    "집단을 한도에서 빼세요.",
                )


def one_for_each(problem: Problem, window: Window, floor: float) -> Rule | None:
    """The search for a threshold in each group."""
    cuts = best_cuts(problem.cuts, window, floor)
    return None if cuts is None else problem.rule_for(cuts.tolist())


def one_for_all(problem: Problem, window: Window, floor: float) -> Rule | None:
    """The search for a single threshold."""
    cut = best_shared_cut(problem.cuts, problem.pooled, window, floor)
    if cut is None:
        return None
    return plain_rule([threshold_for(problem.pooled.curves[0], cut, problem.binned)] * len(problem.bounded))


def _lacks(curve: Curve, rate: str) -> bool:
    return bool(curve.cells(0) @ DENOMINATORS[:, COLUMN[rate]] == 0)


def _shares(variances: Floats) -> Floats:
    return variances / variances.sum(axis=1, keepdims=True)
