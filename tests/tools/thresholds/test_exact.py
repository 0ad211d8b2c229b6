"""Every search against trying everything, in exact arithmetic, on small inputs with ties."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import binomtest
from statsmodels.stats.proportion import proportion_confint

from evenhand.stats.counts import Counts
from evenhand.stats.metrics import gap_values
from evenhand.tools.thresholds.exact import penalised_thresholds
from evenhand.tools.thresholds.goal import CONSTRAINTS, Bound, Costs
from evenhand.tools.thresholds.mixing import mixture_search
from evenhand.tools.thresholds.problem import Problem, one_for_all, one_for_each

BOUNDS = [(name, None) for name in CONSTRAINTS if name != "impact_ratio"]
BOUNDS += [("impact_ratio", "benefit"), ("impact_ratio", "harm")]
THRESHOLDS = range(7)
SEEDS = range(40)


def scored(seed, groups=None, people=1):
    """Give few rows, scores from 0 to 5, and both labels in every group."""
    random = np.random.default_rng(seed)
    groups = groups or 2 + seed % 2
    group = np.concatenate([np.arange(groups).repeat(2), random.integers(groups, size=6 * groups)])
    score = random.integers(6, size=len(group)).astype(float)
    label = random.random(len(group)) < (score + group) / 7
    label[: 2 * groups] = [False, True] * groups
    people = random.integers(1, 4, len(group)) * float(people) if seed % 3 == 0 or people > 1 else None
    names = tuple((str(index),) for index in range(groups))
    return Counts(("g",), names, group, label=label, score=score, people=people)


def asked(seed, constraint, direction):
    limits = ["0.5", "0.75", "0.8", "1"] if direction else ["0", "0.1", "0.25", "0.3"]
    limit = limits[seed // 2 % 4]
    costs = Costs(*[(1, 1), (1, 3), (2, 1)][seed % 3])
    return Bound(constraint, float(limit), None, direction), Fraction(limit), costs


def tally(counts, group, threshold, costs):
    """Give one group's cost, and each rate as (numerator, denominator)."""
    people = (np.ones(len(counts)) if counts.people is None else counts.people) * (counts.group == group)
    tn, fp, fn, tp = (
        np.bincount(2 * counts.label + (counts.score >= threshold), people, 4).astype(int).tolist()
    )
    rates = {"selection_rate": (tp + fp, tn + fp + fn + tp), "tpr": (tp, tp + fn), "fpr": (fp, fp + tn)}
    return costs.false_positive * fp + costs.false_negative * fn, rates


def every_rule(counts, costs, shared=False):
    tallies = [[tally(counts, g, t, costs) for t in THRESHOLDS] for g in range(len(counts.groups))]
    return zip(*tallies, strict=True) if shared else product(*tallies)


def widest_gap(rule, constraint):
    rates = [[Fraction(*own[rate]) for _, own in rule] for rate in CONSTRAINTS[constraint]]
    return max(max(values) - min(values) for values in rates)


def meets(rule, bound, limit):
    if not bound.is_ratio:
        return widest_gap(rule, bound.constraint) <= limit
    good = [abs((bound.selection_is == "harm") - Fraction(*own["selection_rate"])) for _, own in rule]
    return min(good) >= limit * max(good)


def cost(rule):
    return sum(own for own, _ in rule)


def tallied(counts, outcome, costs):
    return [tally(counts, group, step.threshold, costs) for group, (step,) in enumerate(outcome.rule)]


@pytest.mark.parametrize("search", [one_for_each, one_for_all])
@pytest.mark.parametrize(("constraint", "direction"), BOUNDS)
def test_the_search_finds_the_cheapest_rule(constraint, direction, search):
    for seed in SEEDS:
        counts, (bound, limit, costs) = scored(seed), asked(seed, constraint, direction)
        outcome = Problem(counts, bound, costs).solve(bound, search)
        found, shared = tallied(counts, outcome, costs), search is one_for_all
        assert meets(found, bound, limit)
        assert cost(found) == min(
            cost(r) for r in every_rule(counts, costs, shared) if meets(r, bound, limit)
        )
        assert not shared or len(set(outcome.rule)) == 1


@pytest.mark.parametrize("constraint", ["demographic_parity", "equalized_odds"])
def test_with_a_confidence_it_finds_the_cheapest_rule_whose_wilson_intervals_fit(constraint):
    bound, costs = Bound(constraint, 0.3, 0.9), Costs()
    interval = cache(lambda k, n: binomtest(k, n).proportion_ci(1 - 0.2 / 3, method="wilsoncc"))

    def fits(rule):
        return all(np.ptp([interval(*own[rate]) for _, own in rule]) <= bound.limit for rate in bound.rates)

    for seed in range(10):
        counts = scored(seed, groups=3, people=20)
        found = tallied(counts, Problem(counts, bound, costs).solve(bound, one_for_each), costs)
        assert fits(found)
        assert cost(found) == min(cost(rule) for rule in every_rule(counts, costs) if fits(rule))


def cheapest_mixture(counts, bound, costs):
    """Solve the textbook program: a share for every threshold, and a row for every pair of groups."""
    groups = len(counts.groups)
    tallies = [tally(counts, g, t, costs) for g in range(groups) for t in THRESHOLDS]
    member = np.eye(groups).repeat(len(THRESHOLDS), axis=1)
    rows = []
    for rate in bound.rates:
        values = member * [abs((bound.selection_is == "harm") - np.divide(*own[rate])) for _, own in tallies]
        rows += [(bound.limit if bound.is_ratio else 1) * a - b for a, b in product(values, values)]
    most = [0 if bound.is_ratio else bound.limit] * len(rows)
    return linprog([own for own, _ in tallies], rows, most, member, np.ones(groups)).fun


@pytest.mark.parametrize(("constraint", "direction"), BOUNDS)
def test_the_randomised_rule_is_the_linear_programs(constraint, direction):
    for seed in SEEDS:
        counts, (bound, _, costs) = scored(seed), asked(seed, constraint, direction)
        outcome = Problem(counts, bound, costs).solve(bound, mixture_search())
        cells = outcome.confusion.people
        assert costs.per_person(cells) * cells.sum() == pytest.approx(cheapest_mixture(counts, bound, costs))
        assert bound.is_ratio or gap_values(cells, constraint) <= bound.limit + 1e-9


@pytest.mark.parametrize("constraint", ["demographic_parity", "equalized_odds"])
def test_with_a_confidence_a_mixture_keeps_its_margin_and_is_never_dearer(constraint):
    bound, costs, savings = Bound(constraint, 0.2, 0.9), Costs(), []
    for seed in range(10):
        problem = Problem(scored(seed, groups=3, people=100), bound, costs)
        mixed, plain = (problem.solve(bound, search).confusion for search in (mixture_search(), one_for_each))
        savings.append(costs.per_person(plain.people) - costs.per_person(mixed.people))
        for rate in bound.rates:
            cells = {"selection_rate": ([1, 3], [0, 1, 2, 3]), "tpr": ([3], [2, 3]), "fpr": ([1], [0, 1])}[
                rate
            ]
            k, n = (mixed.people[:, part].sum(axis=1) for part in cells)
            low, high = proportion_confint(k, n, 0.2 / 3, method="wilson")
            assert high.max() - low.min() <= bound.limit + 1e-9
    assert min(savings) >= -1e-12
    assert max(savings) > 0.01


@pytest.mark.parametrize("direction", [1, -1])
def test_a_mixture_is_found_where_the_margins_fit_only_at_rates_far_from_the_best(direction):
    """A score tells the label, and 40% are positive. Only rates under about 30% leave room for margins."""
    label = np.array([False, True] * 3) == (direction > 0)
    people = np.array([600.0, 400] * 3)
    names = (("a",), ("b",), ("c",))
    counts = Counts(("g",), names, np.arange(3).repeat(2), label=label, score=1.0 * label, people=people)
    bound = Bound("demographic_parity", 0.054, 0.9)
    outcome = Problem(counts, bound, Costs()).solve(bound, mixture_search())
    width = [np.ptp(binomtest(k, 1000).proportion_ci(1 - 0.2 / 3, method="wilsoncc")) for k in range(400)]
    most = np.searchsorted(width, bound.limit)
    right = outcome.confusion.people[:, 3 if direction > 0 else 0]
    assert 250 < most < 350
    assert right == pytest.approx([most] * 3, abs=1)


@pytest.mark.parametrize("constraint", [name for name, direction in BOUNDS if not direction])
def test_the_penalised_thresholds_have_the_least_loss_and_then_the_least_gap(constraint):
    for seed in SEEDS:
        counts, strength = scored(seed), Fraction(["0", "0.25", "1", "10"][seed // 2 % 4])

        def rank(rule, strength=strength, counts=counts):
            gap = widest_gap(rule, constraint)
            return Fraction(cost(rule), int(counts.sizes.sum())) + strength * gap, gap

        thresholds = penalised_thresholds(counts, constraint, float(strength))
        found = [tally(counts, group, threshold, Costs()) for group, threshold in enumerate(thresholds)]
        assert rank(found) == min(map(rank, every_rule(counts, Costs())))


def test_unknown_and_empty_groups_are_outside_the_penalty():
    counts = scored(1, groups=3)
    wider = replace(counts, groups=(("0",), ("1",), (None,), ("nobody",)))
    two = replace(counts.take(counts.group < 2), groups=counts.groups[:2])
    *known, unknown, empty = penalised_thresholds(wider, "demographic_parity", 5)
    assert known == penalised_thresholds(two, "demographic_parity", 5).tolist()
    assert tally(counts, 2, unknown, Costs())[0] == min(tally(counts, 2, t, Costs())[0] for t in THRESHOLDS)
    assert empty == 0.5


@pytest.mark.parametrize("constraint", ["demographic_parity", "equalized_odds"])
def test_many_groups_are_searched_as_a_few_are(constraint, monkeypatch):
    def rules(counts):
        bound = Bound(constraint, 0.4)
        problem = Problem(counts, bound, Costs())
        return [problem.solve(bound, search).rule for search in (one_for_each, one_for_all)]

    tables = [scored(seed, groups=5) for seed in SEEDS]
    tables += [replace(counts, people=counts.people / 7) for counts in tables if counts.people is not None]
    looped = list(map(rules, tables))
    monkeypatch.setattr("evenhand.tools.thresholds.cuts._FEW_GROUPS", 0)
    assert list(map(rules, tables)) == looped
