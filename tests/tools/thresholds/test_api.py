import pickle
import re

import numpy as np
import pandas as pd
import pytest
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator

import evenhand
from evenhand import InputError, PolicyWarning, fit_thresholds

COLUMNS = {"by": "g", "label": "y", "score": "p"}
EXACT = {**COLUMNS, "confidence": None}


def scored(rows, seed=0, groups="ab", places=None):
    random = np.random.default_rng(seed)
    group = random.integers(len(groups), size=rows)
    score = 1 / (1 + np.exp(-random.normal(group / (len(groups) - 1) - 1, 2)))
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "g": np.array(list(groups))[group],
            "y": (random.random(rows) < score).astype(int),
            "p": score if places is None else score.round(places),
        }
    )


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("single_threshold", [False, True])
def test_the_expected_audit_is_the_audit_of_its_decisions(weight, single_threshold):
    rows = scored(3000, groups="abc", places=2).assign(w=lambda t: 1 + t["id"] % 3)
    policy = fit_thresholds(rows, **COLUMNS, max_gap=0.2, weight=weight, single_threshold=single_threshold)
    audited = evenhand.audit(
        rows.assign(d=policy.decide(rows)), by="g", label="y", decision="d", weight=weight
    )
    assert policy.expected.to_dict()["breakdowns"] == audited.to_dict()["breakdowns"]
    assert audited["demographic_parity"].value < 0.2


@pytest.mark.parametrize("options", [{}, {"randomize": True}, {"confidence": None}])
def test_counts_equal_repeated_rows(options):
    rows = scored(400, places=1).assign(n=lambda t: t["id"] % 4 * 3)
    repeated = rows.loc[rows.index.repeat(rows["n"])].drop(columns="id")  # each is someone else
    goal = {**COLUMNS, "max_gap": 0.1, **options}
    counted = fit_thresholds(rows, count="n", **goal)
    in_full = fit_thresholds(repeated, **goal)
    assert counted.rule == in_full.rule
    assert counted.records() == in_full.records()


def test_weights_move_the_rule_as_counts_do_but_do_not_buy_confidence():
    rows = scored(300, places=2).assign(w=lambda t: 100.0 * (t["id"] % 4))
    exact = [fit_thresholds(rows, **EXACT, max_gap=0.02, **{kind: "w"}).rule for kind in ("weight", "count")]
    assert exact[0] == exact[1]
    assert fit_thresholds(rows, **COLUMNS, max_gap=0.05, count="w").useful
    with pytest.raises(InputError, match="weights worth"):
        fit_thresholds(rows, **COLUMNS, max_gap=0.05, weight="w")


def test_row_order_and_the_scores_scale_change_no_decision():
    rows = scored(500, places=2)
    decisions = fit_thresholds(rows, **EXACT, max_gap=0.05).decide(rows).tolist()
    for other in (rows.assign(p=300 + 550 * rows["p"]), rows.assign(p=(rows["p"] - 0.5) * 1e200)):
        assert fit_thresholds(other[::-1], **EXACT, max_gap=0.05).decide(other).tolist() == decisions


def test_dearer_false_negatives_select_more_people():
    rows = scored(2000)
    cheap, dear = (fit_thresholds(rows, **EXACT, max_gap=0.05, false_negative_cost=cost) for cost in (1, 3))
    assert dear.decide(rows).sum() > 1.3 * cheap.decide(rows).sum()


def test_a_gap_exactly_at_the_bound_is_within_it():
    label = [1] * 4 + [0] * 6 + [1] + [0] * 9  # 0.4 − 0.1 is above 0.3 in floating point
    rows = pd.DataFrame({"g": ["a"] * 10 + ["b"] * 10, "y": label, "p": label})
    assert fit_thresholds(rows, **EXACT, max_gap=0.3).decide(rows).tolist() == label


def test_a_ratio_exactly_at_the_bound_is_within_it():
    label = [1] * 9 + [0] * 6 + [1] * 15 + [0] * 5
    rows = pd.DataFrame({"g": ["a"] * 15 + ["b"] * 20, "y": label, "p": label})
    policy = fit_thresholds(rows, **EXACT, constraint="impact_ratio", min_ratio=0.8, selection_is="benefit")
    assert policy.decide(rows).tolist() == label


def test_a_harm_bounds_the_ratio_of_those_not_selected():
    rows = scored(2000)
    policy = fit_thresholds(rows, **EXACT, constraint="impact_ratio", min_ratio=0.9, selection_is="harm")
    spared = 1 - rows.assign(d=policy.decide(rows)).groupby("g")["d"].mean()
    assert 0.9 <= spared.min() / spared.max() < 0.95
    assert policy.to_dict()["result"]["impact_ratio"] == pytest.approx(spared.min() / spared.max())


def test_parity_works_where_a_group_has_only_negative_labels_and_equalized_odds_names_it():
    rows = scored(600, groups="aaaaab")
    rows.loc[rows["g"] == "b", "y"] = 0
    assert fit_thresholds(rows, **EXACT, max_gap=0.1).expected["demographic_parity"].value <= 0.1
    with pytest.raises(InputError, match="undefined for 'b': no row there has a positive label"):
        fit_thresholds(rows, **EXACT, constraint="equalized_odds", max_gap=0.1)


class Scores(BaseEstimator):
    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        return np.asarray(X)[:, 0]


@pytest.mark.parametrize("constraint", ["demographic_parity", "equalized_odds"])
def test_at_no_tolerance_the_lottery_is_as_accurate_as_fairlearns(constraint):
    rows = scored(1500, groups="abc", places=2)
    policy = fit_thresholds(rows, **EXACT, constraint=constraint, max_gap=0, randomize=True)
    theirs = ThresholdOptimizer(estimator=Scores(), constraints=constraint, predict_method="predict")
    theirs.fit(rows[["p"]], rows["y"], sensitive_features=rows["g"])
    chance = theirs._pmf_predict(rows[["p"]], sensitive_features=rows["g"])[:, 1]
    accuracy = policy.expected.overall.rates["accuracy"].value
    assert policy.expected[constraint].value < 1e-9
    assert None in policy.thresholds.values()
    assert -1e-9 <= accuracy - np.mean(np.where(rows["y"], chance, 1 - chance)) < 1e-3
    assert np.mean(abs(1 - rows["y"] - policy.probability(rows))) == pytest.approx(accuracy)


def test_the_bound_holds_on_new_rows_where_the_exact_fit_breaks_it():
    population, broken = scored(200_000), {0.95: 0, None: 0}
    group, score = (population["g"] == "b").to_numpy(), population["p"].to_numpy()
    a, b = np.sort(score[~group]), np.sort(score[group])
    for seed in range(150):
        rows = population.sample(1500, replace=True, random_state=seed)
        for confidence in broken:
            cut = fit_thresholds(rows, **COLUMNS, max_gap=0.08, confidence=confidence).thresholds
            broken[confidence] += (
                abs(a.searchsorted(cut["a"]) / len(a) - b.searchsorted(cut["b"]) / len(b)) > 0.08
            )
    assert broken[0.95] <= 0.05 * 150
    assert broken[None] > 0.2 * 150


@pytest.mark.parametrize("options", [{}, {"randomize": True}, {"single_threshold": True}])
def test_what_a_refusal_offers_is_true(options):
    rows = scored(600, groups="aab", places=2)
    with pytest.raises(InputError, match="confidence='none'") as refusal:
        fit_thresholds(rows, **COLUMNS, max_gap=0.02, **options)
    smallest = float(re.search(r"max_gap=([\d.]+)", str(refusal.value))[1])
    assert fit_thresholds(rows, **COLUMNS, max_gap=smallest, **options).useful
    with pytest.raises(InputError):
        fit_thresholds(rows, **COLUMNS, max_gap=smallest - 0.001, **options)
    if "single_threshold" in options:
        assert re.search(r"(?s)even on these rows.*for 'a' to .* for 'b'.*would not", str(refusal.value))
        assert "limiting group" not in str(refusal.value)
        return
    assert "limiting group is 'b'" in str(refusal.value)
    times = int(re.search(r"roughly ([\d,]+)", str(refusal.value))[1].replace(",", "")) / len(rows)
    assert fit_thresholds(rows.assign(n=np.ceil(times)), count="n", **COLUMNS, max_gap=0.02, **options).useful
    with pytest.raises(InputError):
        fit_thresholds(rows.assign(n=times // 2), count="n", **COLUMNS, max_gap=0.02, **options)


def test_when_only_a_constant_meets_the_bound_it_says_so_with_the_best_useful_gap():
    label = [1] * 5 + [0] * 5 + [1] * 2 + [0] * 8
    rows = pd.DataFrame({"g": ["a"] * 10 + ["b"] * 10, "y": label, "p": label})
    with pytest.raises(InputError, match="everybody or nobody"):
        fit_thresholds(rows, **COLUMNS, max_gap=0.1)
    with pytest.warns(PolicyWarning, match=r"selects nobody.*gap of at most 30\.0 points\."):
        policy = fit_thresholds(rows, **EXACT, max_gap=0.1)
    assert not policy.useful
    assert policy.to_dict()["useful_bound"] == 0.3
    assert "Not a useful rule" in policy.to_text()
    assert "실효성 있는 규칙이 아닙니다" in policy.to_text("ko")


def test_scores_that_point_the_wrong_way_are_refused():
    label = np.arange(400) % 4 == 0
    values = {"by": np.arange(400) % 3, "label": label, "score": 1.0 - label}
    with pytest.raises(InputError, match="runs backwards"):
        fit_thresholds(**values, max_gap=0.2)


def test_scores_that_tell_nothing_give_no_useful_rule():
    values = {"by": np.arange(400) % 3, "label": np.arange(400) % 4 == 0, "score": np.full(400, 0.5)}
    with pytest.raises(InputError, match="higher score"):
        fit_thresholds(**values, max_gap=0.2)
    ratio = {"constraint": "impact_ratio", "min_ratio": 0.8, "selection_is": "benefit"}
    with pytest.warns(PolicyWarning, match="higher score"):
        text = fit_thresholds(**values, **ratio, confidence=None).to_text()
    assert "impact ratio is undefined" in text
    assert "unlawful" not in text


def test_the_margins_price_is_shown_and_pointed_out_where_it_is_high():
    rows, goal = scored(1000), {**COLUMNS, "constraint": "equal_opportunity"}
    with pytest.raises(InputError) as refusal:
        fit_thresholds(rows, **goal, max_gap=0.01)
    smallest = float(re.search(r"max_gap=([\d.]+)", str(refusal.value))[1])
    for max_gap, is_dear in ((smallest, True), (0.2, False)):
        policy = fit_thresholds(rows, **goal, max_gap=max_gap)
        exact = fit_thresholds(rows, **goal, max_gap=max_gap, confidence=None)
        assert policy.to_dict()["alternatives"]["without_margin"] == exact.to_dict()["result"]
        assert ("The margin is costly" in policy.to_text()) == is_dear


def test_small_groups_can_stand_outside_the_bound_and_get_the_best_single_threshold():
    rows = pd.concat([scored(3000), scored(6, 1, "cd")], ignore_index=True)
    with pytest.raises(InputError, match="min_group"):
        fit_thresholds(rows, **COLUMNS, max_gap=0.1)
    policy = fit_thresholds(rows, **COLUMNS, max_gap=0.1, min_group=30)
    common = policy.to_dict()["alternatives"]["baseline"]["groups"][0]["threshold"]
    alone = fit_thresholds(rows[:3000], **COLUMNS, max_gap=0.1)
    assert policy.thresholds == {**alone.thresholds, "c": common, "d": common}
    (promise,) = [line for line in policy.to_text().splitlines() if line.startswith("With 95%")]
    assert "gap among the 2 groups of 30 or more people is at most 10.0 points" in promise
    assert promise.endswith("Outside the bound, with fewer than 30 people: c and d.")
    assert "c (no bound)" in policy.to_text()


def test_people_with_no_group_are_counted_and_get_no_threshold():
    rows = scored(1000)
    rows.loc[:6, "g"] = None
    policy = fit_thresholds(rows, **COLUMNS, max_gap=0.1)
    assert policy.rule == fit_thresholds(rows[7:], **COLUMNS, max_gap=0.1).rule
    assert policy.to_dict()["fitted_on"]["unknown"] == 7
    assert "get no threshold: 7." in policy.to_text()


def test_each_row_of_the_frontier_is_what_fitting_with_its_bound_gives():
    rows = scored(2000)
    figures = fit_thresholds(rows, **COLUMNS, max_gap=0.07).to_dict()
    *bounded, unbounded = figures["frontier"]
    assert len(bounded) > 3
    for point in bounded:
        refitted = fit_thresholds(rows, **COLUMNS, max_gap=point["max_gap"])
        assert [group["threshold"] for group in point["groups"]] == list(refitted.thresholds.values())
        assert point["cost"] >= unbounded["cost"]
    baseline = rows["p"] >= figures["alternatives"]["baseline"]["groups"][0]["threshold"]
    assert (baseline != rows["y"]).sum() == min(((rows["p"] >= cut) != rows["y"]).sum() for cut in rows["p"])
    changes = (refitted.decide(rows) - baseline.astype(int)).groupby(rows["g"]).sum()
    assert [group["change"] for group in point["groups"]] == changes.tolist()


def test_the_frontier_is_not_changed_by_what_happens_to_the_arrays_later():
    rows = scored(1000)
    values = {"by": rows["g"], "label": rows["y"], "score": np.array(rows["p"]), "weight": 1 + rows["id"] % 2}
    before, policy = fit_thresholds(**values, max_gap=0.1).records(), fit_thresholds(**values, max_gap=0.1)
    values["score"][:] = 0
    assert policy.records() == before


@pytest.mark.parametrize(("direction", "levels_down"), [("benefit", True), ("harm", False), (None, False)])
def test_levelling_down_is_named_only_for_the_direction_given(direction, levels_down):
    label = [1] * 4 + [0] * 6 + [1] * 30 + [0] * 10
    rows = pd.DataFrame({"g": ["a"] * 10 + ["b"] * 40, "y": label, "p": label + np.arange(50) / 100})
    rows["n"] = np.where((rows["g"] == "a") & (rows["y"] == 0), 6, np.where(rows["g"] == "a", 6, 1))
    text = fit_thresholds(rows, **EXACT, count="n", max_gap=0.2, selection_is=direction).to_text()
    assert "it selects 6 fewer in the group b." in text
    assert ("Levelling down" in text) == levels_down


def test_a_pickle_holds_no_scores():
    small, large = (fit_thresholds(scored(rows), **COLUMNS, max_gap=0.1) for rows in (2000, 50_000))
    assert len(pickle.dumps(large)) < len(pickle.dumps(small)) + 100
    assert pickle.loads(pickle.dumps(large)).rule == large.rule


@pytest.mark.parametrize("goal", [{"max_gap": 0.06}, {"constraint": "impact_ratio", "min_ratio": 0.8}])
def test_the_gate_confirms_what_the_policy_said_it_would(goal):
    met = []
    for seed in range(20):
        policy = fit_thresholds(scored(2000, seed), **COLUMNS, **goal, selection_is="benefit")
        holdout, requirement = scored(1000, 100 + seed), policy.confirmable(1000)
        audited = evenhand.audit(by=holdout["g"], decision=policy.decide(holdout), selection_is="benefit")
        met.append(audited.check(requirement).verdict == "met")
    assert np.mean(met) >= 0.8
    small, large = (float(policy.confirmable(rows).split("=")[1]) for rows in (200, 100_000))
    assert abs(small - large) > 0.1
    assert policy.confirmable(1) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "(?s)needs a bound in `max_gap`.*max_gap=0.05"),
        ({"max_gap": 5}, "from 0 to 1"),
        ({"max_gap": float("nan")}, "from 0 to 1"),
        ({"max_gap": 0.1, "constraint": "predictive_parity"}, "must be one of"),
        ({"max_gap": 0.1, "constraint": "impact_ratio"}, "`min_ratio"),
        (
            {"min_ratio": 0.8, "constraint": "impact_ratio"},
            "(?s)benefit or a harm.*selection_is='benefit'.*selection_is='harm'",
        ),
        ({"max_gap": 0.1, "confidence": 95}, "confidence must be"),
        ({"max_gap": 0.1, "false_positive_cost": -1}, "false_positive_cost must be"),
        ({"max_gap": 0.1, "randomize": True, "single_threshold": True}, "not both"),
        ({"max_gap": 0.1, "salt": "x"}, "only for `randomize"),
        ({"max_gap": 0.1, "where": "g=a"}, "two or more groups to compare, and found 'a'"),
        ({"max_gap": 0.1, "label": None}, "`label`"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        fit_thresholds(scored(50), **{**COLUMNS, **arguments})


def test_a_policy_equals_its_saved_copy_and_no_other_fit(tmp_path):
    policy = fit_thresholds(scored(500), **EXACT, max_gap=0.1)
    policy.save(tmp_path / "policy.json")
    loaded = evenhand.Policy.load(tmp_path / "policy.json")
    assert policy == loaded == fit_thresholds(scored(500), **EXACT, max_gap=0.1)
    assert len({policy, loaded}) == 1
    assert policy != fit_thresholds(scored(500, seed=1), **EXACT, max_gap=0.1)
    assert policy != policy.to_json()


def test_a_loaded_policy_writes_no_blank_picture(tmp_path):
    loaded = evenhand.Policy.from_json(fit_thresholds(scored(500), **EXACT, max_gap=0.1).to_json())
    with pytest.raises(InputError, match="no chart"):
        loaded.plot(tmp_path / "frontier.svg")
    assert not list(tmp_path.iterdir())


def test_the_expected_audit_records_no_one_threshold():
    rows = {"by": ["F", "F", "M", "M"], "label": [0, 1, 0, 1], "score": [10, 30, 40, 60]}
    expected = evenhand.fit_thresholds(**rows, max_gap=0.05, confidence=None).expected
    assert "threshold" not in expected.to_dict()["source"]["options"]
    assert "score ≥ threshold" in expected.to_text()
