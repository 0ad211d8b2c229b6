"""Fit a rule, or say what the rows can support instead."""

from bisect import bisect_left
from dataclasses import replace
from math import ceil, floor

import numpy as np

from evenhand.core.errors import InputError, option
from evenhand.core.intervals import confidence_level, rough_count
from evenhand.core.names import group_name
from evenhand.core.rates import rate_values
from evenhand.core.thresholds.problem import Outcome, Problem, Search, one_for_all

WRONG_WAY = (
    "A higher score must mean that the positive label is more likely. For a risk score, make the bad "
    "outcome the positive label, and call selection a harm."
)

_STEPS = 1000
_SCALES = [1.1**power for power in range(1, 128)]
_COUNTED = {"selection_rate": "people", "tpr": "positive labels", "fpr": "negative labels"}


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


def rows_needed(problem: Problem, search: Search) -> int | None:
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
    rows = rows_needed(problem, search)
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
    worth = "weights worth " if problem.weighted else ""
    text = f"The limiting group is {name!r}, with {worth}{problem.sizes[rate, group]:,.0f} {counted}."
    if len(problem.bounded) > 2:
        text += f" {option('min_group')} puts small groups outside the bound."
    return text
