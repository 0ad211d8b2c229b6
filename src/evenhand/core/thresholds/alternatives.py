"""What other rules would have done on the same rows, so that a policy's price can be read."""

from dataclasses import dataclass, replace

from evenhand.core.arrays import Floats, Ints
from evenhand.core.audit.impact import favoured
from evenhand.core.rates import divide, gap_values, rate_values
from evenhand.core.thresholds.fitting import tightest_limit
from evenhand.core.thresholds.goal import Bound, Costs
from evenhand.core.thresholds.problem import Outcome, Problem, Search, one_for_all, one_for_each

_GAPS = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75)
_RATIOS = (0.98, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
_DEAR = 0.2
_MANY_GROUPS = 500
"""Past this, each bound takes so long that the frontier has only every third."""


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
