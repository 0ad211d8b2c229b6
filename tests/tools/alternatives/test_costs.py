"""The cost-sensitive steps."""

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import evenhand

ROWS = 9_000
draw = np.random.RandomState(0)
GROUP = draw.choice(3, ROWS, p=[0.5, 0.3, 0.2])
X = np.column_stack(
    [draw.normal(size=ROWS), draw.normal(1.5 * (GROUP == 1)), draw.normal(1.5 * (GROUP == 2))]
)
Y = draw.normal(X[:, 0] + X[:, 1] / 2 - X[:, 2] / 2) > 0.5
WEIGHT = draw.gamma(4, size=ROWS)
LABELS = {
    "demographic_parity": [(False, True)],
    "equal_opportunity": [(True,)],
    "predictive_equality": [(False,)],
    "equalized_odds": [(False,), (True,)],
}


def steps(estimator, inputs=X, **options):
    given = {"sensitive_features": GROUP, "select": 0.3, "selection_is": "benefit"} | options
    result = evenhand.find_alternatives(estimator, inputs, Y, **given)
    baseline, *tried = result.to_dict()["tried"]
    return result, baseline, [one for one in tried if one["kind"] == "cost_sensitive"]


@pytest.mark.parametrize("constraint", LABELS)
def test_the_steps_close_the_gap_between_three_groups_by_degrees(constraint):
    _, baseline, tried = steps(LogisticRegression(), constraint=constraint)
    left = np.array([one["calibration"][constraint] for one in tried]) / baseline["calibration"][constraint]
    assert left.min() < 0.3 < 0.6 < left[0]


@pytest.mark.parametrize("constraint", LABELS)
def test_no_classifier_with_the_same_rates_is_more_accurate(constraint):
    """A full tree on a few distinct rows can learn any rule, so a linear program knows its best."""
    cell = np.unique(X.round().clip(-1, 2), axis=0, return_inverse=True)[1]
    result, _, tried = steps(
        DecisionTreeClassifier(), cell[:, None], constraint=constraint, sample_weight=WEIGHT
    )
    rows, cells = result.split.train, np.arange(cell.max() + 1)

    def mass(among):
        return np.bincount(cell[rows], (WEIGHT * among)[rows], len(cells))

    gain = mass(Y) - mass(~Y)
    rates = [
        mass((group == GROUP) & np.isin(Y, labels)) for group in range(3) for labels in LABELS[constraint]
    ]
    rates.append(mass(1) * 1.0)
    assert len(tried) == 8
    for one in tried[::3]:
        own = result.model(one["name"]).estimator.predict(cells[:, None])
        best = linprog(-gain, A_eq=rates, b_eq=np.array(rates) @ own, bounds=(0, 1))
        assert gain @ own == pytest.approx(-best.fun)


def test_the_record_is_enough_to_fit_a_step_again():
    groups = np.where(np.arange(ROWS) % 10, GROUP.astype(str), None)
    result, _, tried = steps(LogisticRegression(), sensitive_features=groups, sample_weight=WEIGHT)
    costs, rows = {one["group"]: one for one in tried[-1]["settings"]["costs"]}, result.split.train
    cost = np.array([costs[groups[at]]["false_negative" if Y[at] else "false_positive"] for at in rows])
    assert sum(one["reversed"] for one in costs.values()) == np.count_nonzero(cost < 0) > 0
    weight = np.abs(cost) * WEIGHT[rows]
    again = LogisticRegression().fit(
        X[rows], Y[rows] ^ (cost < 0), weight / weight.sum() * WEIGHT[rows].sum()
    )
    assert result.model(tried[-1]["name"]).predict_proba(X) == pytest.approx(again.predict_proba(X))
    assert f"{costs['2']['false_negative']:.3f}" in result.to_text(details=True)


def test_the_costs_start_from_the_labels_at_the_cut():
    """A model whose classes are reweighed gives probabilities that say nothing of that."""
    for select, low, high in ((0.05, 0.75, 1), (0.9, 0, 0.15)):
        _, _, tried = steps(LogisticRegression(class_weight={False: 1, True: 30}), select=select)
        assert low < tried[0]["settings"]["costs"][-1]["false_positive"] < high


def test_a_named_model_that_learnt_reversed_labels_says_so():
    result, _, tried = steps(LogisticRegression(), tolerance=0.5)
    said = result.to_text()
    named = [one for one in tried if one["name"] in result.named]
    has_reversed = [any(own["reversed"] for own in one["settings"]["costs"]) for one in named]
    assert [f"“{one['name']}” was trained with labels reversed" in said for one in named] == has_reversed
    assert set(has_reversed) == {True, False}


def test_a_group_that_is_set_aside_neither_gets_nor_moves_any_cost():
    def costs(groups, **options):
        return [
            one["settings"]["costs"]
            for one in steps(LogisticRegression(), sensitive_features=groups, **options)[2]
        ]

    aside = costs(GROUP.astype(str), min_group=450)
    assert aside == costs(np.where(GROUP < 2, GROUP.astype(str), None))
    first, second, rest = aside[0]
    shares = np.bincount(GROUP)[:2]
    mean = np.average([first["false_positive"], second["false_positive"]], weights=shares)
    assert (rest["group"], rest["false_positive"]) == (None, pytest.approx(mean, abs=0.003))


def test_with_no_gap_there_is_no_step():
    result = evenhand.find_alternatives(
        LogisticRegression(),
        X.repeat(2, axis=0),
        Y.repeat(2),
        sensitive_features=["a", "b"] * ROWS,
        person=np.arange(ROWS).repeat(2),
        selection_is="benefit",
    )
    assert "no gap" in result.to_dict()["not_applied"]["cost_sensitive"]
