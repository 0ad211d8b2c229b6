"""Fit a rule, or say what the rows can support instead, and find what other rules would have done."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from evenhand.errors import InputError, option
from evenhand.stats.arrays import Floats, Ints, divide
from evenhand.stats.intervals import confidence_level, rough_count
from evenhand.stats.metrics import gap_values, rate_values
from evenhand.stats.names import group_name
from evenhand.tools.audit.groups import favoured
from evenhand.tools.thresholds.goal import Bound, Costs
from evenhand.tools.thresholds.problem import Outcome, Problem, Search, one_for_all, one_for_each

WRONG_WAY = (
    "A higher score must mean that the positive label is more likely. For a risk score, make the bad "
    "outcome the positive label, and call selection a harm."
)

_STEPS = 1000
_SCALES = [1.1**power for power in range(1, 128)]
_COUNTED = {"selection_rate": "people", "tpr": "positive labels", "fpr": "negative labels"}
_GAPS = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75)
_RATIOS = (0.98, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
_DEAR = 0.2
_MANY_GROUPS = 500
"""Past this, each bound takes so long that the frontier has only every third."""


def fit(problem: Problem, search: Search) -> Outcome:
    """With a confidence, only a useful rule is returned. Without one, the cheapest is, useful or not."""
    if problem.bound.confidence is None:
        return problem.exact(search)
    if outcome := useful_rule(problem, search, problem.bound.limit):
        return outcome
    raise InputError(_refusal(problem, search))


def useful_rule(problem: Problem, search: Search, limit: float, scale: float = 1) -> Outcome | None:
    if not problem.scores_help:
        return None
    return problem.solve(replace(problem.bound, limit=limit), search, floor=problem.useful_gain, scale=scale)


def tightest_limit(problem: Problem, search: Search) -> float | None:
    """Give the tightest limit, in thousandths, that is looser than the one asked and has a useful rule."""
    asked = problem.bound.limit * _STEPS
    steps = range(ceil(asked) - 1, 0, -1) if problem.bound.is_ratio else range(floor(asked) + 1, _STEPS + 1)
    first = bisect_left(steps, True, key=lambda step: bool(useful_rule(problem, search, step / _STEPS)))
    return steps[first] / _STEPS if first < len(steps) else None


def _rows_needed(problem: Problem, search: Search) -> int | None:
    """Estimate, to two digits, how many rows like these would support the limit that was asked."""
    limit = problem.bound.limit
    first = bisect_left(_SCALES, True, key=lambda scale: bool(useful_rule(problem, search, limit, scale)))
    return rough_count(_SCALES[first] * problem.people.sum()) if first < len(_SCALES) else None


def _refusal(problem: Problem, search: Search) -> str:
    bound = problem.bound
    assert bound.confidence is not None
    exact = f"{option('confidence', None)} gives the cheapest rule for these rows, useful or not"
    exact += ", with no promise about new rows."
    if not problem.scores_help:
        constant = "everybody" if problem.constant_threshold < 0 else "nobody"
        return (
            f"score: at these error costs no threshold is cheaper than selecting {constant}, so no rule is "
            f"useful. {WRONG_WAY} {exact}"
        )
    kind = "single threshold" if search is one_for_all else "rule"
    asked = f"{bound.constraint} {'at or above' if bound.is_ratio else 'within'} {bound.limit:g}"
    rows = _rows_needed(problem, search)
    if rows is None and not problem.exact(search).useful:
        sentences = [
            f"{bound.limit_name}: no useful {kind} keeps {asked}, even on these rows. Only selecting "
            "everybody or nobody, or a rule that gives up over half of what the scores gain, does.",
            _furthest_apart(problem),
        ]
    else:
        sentences = [
            f"{bound.limit_name}: these {problem.people.sum():,.0f} rows cannot show, with "
            f"{confidence_level(bound.confidence)} confidence, that any useful {kind} keeps {asked} on new "
            "rows. Only selecting everybody or nobody, or a rule that gives up over half of what the "
            "scores gain, is sure to.",
            _limiting_group(problem),
        ]
    if (limit := tightest_limit(problem, search)) is None:
        sentences.append("No looser bound can be certified either.")
    else:
        extreme = "largest" if bound.is_ratio else "smallest"
        sentences.append(f"The {extreme} bound that can be certified is {option(bound.limit_name, limit)}.")
    if rows is None:
        sentences.append(f"More rows like these would not make {bound.limit:g} possible.")
    else:
        sentences.append(f"Certifying {bound.limit:g} would take roughly {rows:,} rows like these.")
    return "\n".join([*sentences, exact])


def _furthest_apart(problem: Problem) -> str:
    cells = problem.with_one_threshold(problem.common_threshold).confusion.mass[problem.bounded]
    rate = max(problem.bound.rates, key=lambda rate: np.ptp(rate_values(cells, rate)))
    values = rate_values(cells, rate)
    low, high = (
        f"{values[end]:.1%} for {group_name(problem.groups[problem.bounded[end]])!r}"
        for end in (values.argmin(), values.argmax())
    )
    return f"At the best single threshold with no bound, {rate} runs from {low} to {high}."


def _limiting_group(problem: Problem) -> str:
    rate, group = divmod(int(problem.sizes.argmin()), len(problem.bounded))
    name = group_name(problem.groups[problem.bounded[group]])
    counted = _COUNTED[problem.bound.rates[rate]]
    worth = "repeated rows worth " if problem.repeated else "weights worth " if problem.weighted else ""
    text = f"The limiting group is {name!r}, with {worth}{problem.sizes[rate, group]:,.0f} {counted}."
    if len(problem.bounded) > 2:
        text += f" {option('min_group')} puts small groups outside the bound."
    return text


@dataclass(frozen=True, eq=False)
class Point:
    """A rule's figures on the fitting rows."""

    outcome: Outcome
    limit: float | None
    """The bound that it was fitted within. None is no bound."""
    value: float
    """Its gap, or its lowest impact ratio."""
    accuracy: float
    cost: float
    """For each person."""

    @property
    def selected(self) -> Floats:
        """The people selected in each group."""
        return favoured(self.outcome.confusion.people, "benefit")


@dataclass(frozen=True, eq=False)
class Alternatives:
    baseline: Point
    """The cheapest single threshold with no bound: what changes are measured from."""
    single: Point
    per_group: Point
    """The best of each kind within the policy's bound."""
    without_margin: Point
    """The best of the policy's own kind within its bound on these rows alone."""
    frontier: tuple[Point, ...]
    """The best of the policy's own kind at each bound, from the tightest to none."""
    useful_limit: float | None
    """Where the policy is not useful, the tightest bound at which one is."""
    has_dear_margin: bool
    """Whether the margin gives up much of what the scores gain."""


def point(outcome: Outcome, limit: float | None, bound: Bound, costs: Costs, bounded: Ints) -> Point:
    cells = outcome.confusion.mass
    if bound.is_ratio:
        rates = favoured(cells[bounded], bound.selection_is) / cells[bounded].sum(axis=1)
        value = divide(rates.min(), rates.max())
    else:
        value = gap_values(cells[bounded], bound.constraint)
    accuracy = rate_values(cells.sum(axis=0), "accuracy")
    return Point(outcome, limit, float(value), float(accuracy), costs.per_person(cells))


def alternatives(problem: Problem, search: Search, chosen: Outcome) -> Alternatives:
    bound = problem.bound

    def measured(outcome: Outcome, limit: float | None) -> Point:
        return point(outcome, limit, bound, problem.costs, problem.bounded)

    def best(kind: Search, limit: float) -> Point:
        if kind is search and limit == bound.limit:
            return measured(chosen, limit)
        # A margin can rule out even a constant decision, though that meets every bound for certain.
        outcome = problem.solve(replace(bound, limit=limit), kind, floor=problem.constant_gain)
        return measured(outcome or problem.with_one_threshold(problem.constant_threshold), limit)

    baseline = unbounded = measured(problem.with_one_threshold(problem.common_threshold), None)
    if search is not one_for_all:
        unbounded = measured(problem.outcome(problem.rule_for(problem.cuts.cheapest()[:, 0].tolist())), None)
    frontier: list[Point] = []
    limits = (_RATIOS if bound.is_ratio else _GAPS)[:: 3 if len(problem.groups) > _MANY_GROUPS else 1]
    for limit in sorted({*limits, bound.limit}, reverse=bound.is_ratio):
        is_free = bool(frontier) and frontier[-1].cost <= unbounded.cost * (1 + 1e-12)
        if limit == bound.limit or not is_free:
            frontier.append(best(search, limit))
    exact = problem.exact(search) if bound.confidence else chosen
    margin = problem.gain(exact.confusion) - problem.gain(chosen.confusion)
    return Alternatives(
        baseline,
        best(one_for_all, bound.limit),
        best(one_for_each if search is one_for_all else search, bound.limit),
        measured(exact, bound.limit),
        (*(one for one in frontier if one.outcome.useful or one.outcome is chosen), unbounded),
        None if chosen.useful else tightest_limit(problem, search),
        margin > _DEAR * problem.scores_gain + problem.cuts.tolerance,
    )
