"""What is tried, how it is judged, and what is said."""

import json
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import evenhand
from evenhand import InputError
from evenhand.tools.alternatives.trials import threshold_for

ROWS = 4_000
draw = np.random.RandomState(0)
SEX = draw.choice(["F", "M"], ROWS)
X = pd.DataFrame({"skill": draw.normal(size=ROWS), "hobby": draw.normal(2 * (SEX == "M"))})
Y = draw.normal(2 * X["skill"] + 2 * (SEX == "M")) > 2
GIVEN = {"X": X, "y": Y, "sensitive_features": SEX, "select": 0.3, "selection_is": "benefit"}
find = partial(evenhand.find_alternatives, estimator=LogisticRegression(), **GIVEN)


@pytest.fixture(scope="module")
def result():
    return find(drop="hobby", params={"max_iter": [1, -1]}, tolerance=0.03)


def judged(result):
    found = result.to_dict()
    return [found["baseline"], *found["alternatives"]]


def statuses(result):
    return {one["name"]: one["status"] for one in result.to_dict()["tried"]}


@pytest.mark.parametrize("direction", ["benefit", "harm"])
def test_every_figure_is_what_its_model_does_on_the_evaluation_rows(direction):
    weight = np.random.RandomState(1).gamma(4, size=ROWS)
    result = find(selection_is=direction, sample_weight=weight)
    rows, tuning = result.split.evaluation, result.split.calibration
    y, weighted, baseline = Y[rows], {"sample_weight": weight[rows]}, judged(result)[0]
    assert len(result.alternatives) > 2
    for one in judged(result):
        model = result.model(one["name"])
        decided, scores = model.predict(X.iloc[rows]), model.predict_proba(X.iloc[rows])[:, 1]
        good = decided == (direction == "benefit")
        ratio = metrics.demographic_parity_ratio(y, good, sensitive_features=SEX[rows], **weighted)
        assert one["impact_ratio"]["value"] == pytest.approx(ratio)
        good = model.predict(X.iloc[tuning]) == (direction == "benefit")
        groups = {"sensitive_features": SEX[tuning], "sample_weight": weight[tuning]}
        recorded = next(trial for trial in result.to_dict()["tried"] if trial["name"] == one["name"])
        ratio = metrics.demographic_parity_ratio(Y[tuning], good, **groups)
        assert recorded["calibration"]["impact_ratio"] == pytest.approx(ratio)
        assert one["accuracy"]["value"] == pytest.approx(accuracy_score(y, decided, **weighted))
        assert one["auc"]["value"] == pytest.approx(roc_auc_score(y, scores, **weighted))
        assert np.average(model.predict(X.iloc[tuning]), weights=weight[tuning]) == pytest.approx(
            0.3, abs=0.004
        )
        for metric in ("auc", "impact_ratio") * (one is not baseline and "change" in one):
            assert one["change"][metric]["value"] == pytest.approx(
                one[metric]["value"] - baseline[metric]["value"]
            )


def test_the_evaluation_rows_choose_nothing(result):
    rows, X_other, y_other = result.split.evaluation, X.copy(), Y.copy()
    X_other.iloc[rows], y_other[rows] = -X.iloc[rows], ~Y[rows[::-1]]
    other = find(X=X_other, y=y_other, drop="hobby", params={"max_iter": [1, -1]})
    assert other.to_dict()["tried"] == result.to_dict()["tried"]
    assert other.baseline.estimates["auc"].value < 0.6
    assert sorted(np.concatenate(list(vars(result.split).values()))) == list(range(ROWS))


def test_the_frontier_is_the_fairer_candidates_that_none_beats(result):
    first, *tried = [one for one in result.to_dict()["tried"] if one["status"] != "failed"]
    merits = {
        one["name"]: np.array([one["calibration"][key] for key in ("impact_ratio", "accuracy", "auc")])
        for one in tried
    }
    expected = {
        name
        for name, own in merits.items()
        if own[0] > first["calibration"]["impact_ratio"]
        and not any((other >= own).all() and (other > own).any() for other in merits.values())
    }
    assert {one.name for one in result.alternatives} == expected != set(merits)


@pytest.mark.parametrize(("select", "tolerance"), [(0.3, 0), (0.3, 0.008), (0.05, 0.008), (0.3, 0.5)])
def test_naming_needs_a_clear_gain_and_both_costs_within_the_tolerance(select, tolerance):
    result = find(select=select, tolerance=tolerance)
    expected = set()
    for one in judged(result)[1:]:
        change = one["change"]
        within = min(change["auc"]["value"], change["overall"]["accuracy"]["value"]) >= -tolerance
        assert one["within_tolerance"] == within
        expected |= {one["name"]} if within and change["impact_ratio"]["low"] > 0 else set()
    assert set(result.named) == expected
    assert ("No alternative is clearly fairer" in result.to_text()) == (not expected)
    assert tolerance not in (0, 0.5) or bool(expected) == bool(tolerance)


def test_intervals_allow_for_the_number_judged(result):
    one, rows = result.alternatives[-1], result.split.evaluation
    before, after = (result.model(name).predict(X.iloc[rows]) == Y[rows] for name in ("baseline", one.name))
    alone = 1.96 * np.std(after * 1.0 - before) / np.sqrt(len(rows))
    assert (one.changes["accuracy"].high - one.changes["accuracy"].low) / 2 > 1.25 * alone


def test_with_no_gap_nothing_is_named():
    result = find(sensitive_features=np.random.RandomState(2).permutation(SEX), tolerance=0.5)
    assert result.named == ()
    assert "No alternative is clearly fairer." in result.to_text()


@pytest.mark.parametrize("constraint", ["equal_opportunity", "predictive_equality", "equalized_odds"])
def test_a_gap_is_the_same_whichever_class_sorts_first(constraint):
    first, second = (
        find(y=np.where(Y, yes, "m"), positive=yes, constraint=constraint, selection_is=None) for yes in "az"
    )
    tried = [[one["calibration"][constraint] for one in each.to_dict()["tried"]] for each in (first, second)]
    assert tried[0] == pytest.approx(tried[1])
    assert [one.name for one in first.alternatives] == [one.name for one in second.alternatives]
    selected = first.model("penalty 10").predict(X) == "a"
    assert (selected == (second.model("penalty 10").predict(X) == "z")).all()
    scores, apart = first.model("penalty 100").predict_proba(X)[:, 0], []
    for side in (Y, ~Y):  # The penalty evens the mean score among the rows that the gap is about.
        rows = np.intersect1d(np.flatnonzero(side), first.split.train)
        apart.append(np.ptp(pd.Series(scores[rows]).groupby(SEX[rows]).mean()))
    assert constraint == "equalized_odds" or np.argmin(apart) == (constraint == "predictive_equality")
    assert np.corrcoef(selected, Y)[0, 1] > 0.5
    assert (selected == (first.model("penalty 10").decision_function(X) < 0)).all()


def test_a_narrower_gap_counts_as_fairer():
    result = find(constraint="demographic_parity", tolerance=0.5)
    assert result.named
    assert all(one.changes["demographic_parity"].high < 0 for one in result.alternatives if one.is_named)
    assert "Demographic parity gap under" in result.to_text()


def test_by_default_the_share_is_the_estimators_own():
    result = find(select=None)
    own = LogisticRegression().fit(X.iloc[result.split.train], Y[result.split.train])
    rows = X.iloc[result.split.calibration]
    assert (result.model("baseline").predict(rows) == own.predict(rows)).all()


@pytest.mark.parametrize(("is_harm", "expected"), [(False, 1.5), (True, 2.5)])
def test_a_tie_stays_whole_and_gets_the_good_outcome(is_harm, expected):
    scores = np.array([1.0, 2, 2, 3])
    assert threshold_for(scores, np.ones(4), 0.5, is_harm) == expected
    assert threshold_for(scores, np.ones(4), 0.01, is_harm) == 2.5


def test_a_candidate_that_ties_keep_from_the_share_is_not_judged():
    result = find(estimator=DecisionTreeClassifier(max_depth=6), select=0.1, params={"max_depth": 1})
    assert statuses(result)["max_depth=1"] == "other_share"
    stump = find(
        estimator=DecisionTreeClassifier(max_depth=1), select=0.1, params={"class_weight": {0: 1.00001}}
    )
    assert "No threshold on the baseline's scores selects 10.0%" in stump.to_text()
    assert statuses(stump)["class_weight={0: 1.00001}"] == "no_fairer"  # it is held to the baseline's share


def test_the_record_has_every_candidate_with_its_failure_or_warning(result):
    tried = {one["name"]: one for one in json.loads(result.to_json())["tried"]}
    assert {one["kind"] for one in tried.values()} == {
        *("baseline", "reweighing", "cost_sensitive", "penalty", "drop", "params")
    }
    assert "'max_iter' parameter" in tried["max_iter=-1"]["error"]
    assert tried["max_iter=1"]["warnings"][0].startswith("ConvergenceWarning")
    for lang in ("en", "ko"):
        for text in (result.to_text(lang, details=True), result.to_html(lang=lang)):
            assert all(name in text for name in (*tried, "ConvergenceWarning", "InvalidParameterError"))
    with pytest.raises(InputError, match="There are 'baseline'"):
        result.model("max_iter=-1")


def test_every_form_of_output(result, tmp_path):
    best = result.named[0]
    assert f"“{best}”" in result.to_text()
    assert "Clearly worse: " in result.to_text()
    assert "뚜렷이 더 공정해지는 대안" in result.to_markdown("ko")
    table = result.to_frame("pandas").query("name == @best and metric == 'selection_rate'").set_index("group")
    assert table.loc["F", "change"] > 0 > table.loc["M", "change"]
    assert result.to_csv().count("\n") == len(result.records()) + 1
    assert len(result.plot(tmp_path / "frontier.svg").charts) == 2


def test_processes_give_the_same_result_and_a_seed_reaches_the_estimator():
    search = partial(find, estimator=DecisionTreeClassifier(max_features=1, min_samples_leaf=20))
    assert search(n_jobs=2).to_dict() == search().to_dict() != search(random_state=1).to_dict()


def test_the_record_names_the_inputs_and_the_weights(result):
    assert result.to_dict()["inputs"] == ["skill", "hobby"]
    assert "The inputs are skill and hobby." in result.to_text(details=True)
    assert "weighted" not in result.to_text()
    assert "Every fit and figure is weighted." in find(sample_weight=1 + np.arange(ROWS) % 2).to_text()


@pytest.mark.parametrize("estimator", [GaussianNB(), KNeighborsClassifier()])
def test_progress_is_shown(monkeypatch, capsys, estimator):
    monkeypatch.setattr("evenhand.progress.LOG_SECONDS", 0)
    find(estimator=estimator)
    assert capsys.readouterr().err.endswith("Fitting alternatives: 100%\n")


def test_a_persons_rows_stay_together_and_count_once():
    person = np.repeat(np.arange(1_000), 4)
    repeated = {"X": X.iloc[person].assign(who=person), "y": Y[person], "sensitive_features": SEX[person]}
    result = find(**repeated, person="who")
    assert sum(len(set(person[rows])) for rows in vars(result.split).values()) == 1_000
    assert result.model("baseline").constants == {"who": (0, False)}
    once = find(X=X[:1_000], y=Y[:1_000], sensitive_features=SEX[:1_000]).baseline.estimates["accuracy"]
    accuracy = result.baseline.estimates["accuracy"]
    assert accuracy.high - accuracy.low == pytest.approx(once.high - once.low, rel=0.15)


def test_small_and_unknown_groups_are_in_no_ratio():
    groups = SEX.astype(object)
    groups[np.flatnonzero(X["skill"] < -1)[:40]], groups[-50:] = "few", None
    everyone = find(sensitive_features=groups)
    assert everyone.baseline.estimates["impact_ratio"].value == 0
    assert "Groups with few evaluation rows: few (" in everyone.to_text()
    result = find(sensitive_features=groups, min_group=30, tolerance=0.03)
    assert result.baseline.estimates["impact_ratio"].value > 0.4
    assert result.named
    assert "under the least group size" in result.to_text()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"select": 20}, "select must be a share"),
        ({"select": 0}, "select must be a share"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"constraint": "parity"}, "constraint must be"),
        ({"random_state": "a"}, "random_state must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"drop": ["hoby"]}, "no column 'hoby'"),
        ({"X": X.to_numpy(), "drop": ["hobby"]}, "give positions"),
        ({"params": {"depth": [1]}}, "no setting 'depth'"),
        ({"params": {"tol": []}}, "at least one value"),
        ({"params": "tol"}, "params must map"),
        ({"person": "id"}, "no column 'id'"),
        ({"estimator": LogisticRegression}, "must be a scikit-learn classifier"),
        ({"estimator": LinearRegression()}, "must be a scikit-learn classifier"),
        ({"estimator": FrozenEstimator(GaussianNB().fit(X, Y))}, "frozen"),
        ({"estimator": DummyClassifier()}, "same score"),
        ({"estimator": DummyClassifier(), "select": None}, "own predict selects 0%"),
        ({"y": Y[1:]}, "but y has"),
        ({"y": np.arange(ROWS) == 0}, "too few"),
        ({"sensitive_features": ["F"] * ROWS}, "at least two groups"),
        ({"y": Y & (SEX == "M"), "constraint": "equal_opportunity"}, "fewer than two groups have the rates"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        find(**given)


@pytest.mark.parametrize(
    "given",
    [
        {"selection_is": None},
        {"min_group": 1_000},
        {"y": np.where(Y, "paid", "late")},
        {"X": X.assign(sex=SEX), "sensitive_features": "sex"},
    ],
)
def test_every_answer_works(given):
    with pytest.raises(InputError) as error:
        find(estimator=GaussianNB(), **given)
    answers = error.value.problems[0].answers
    assert answers
    for one in answers:
        assert find(estimator=GaussianNB(), **given | dict(one.options)).baseline.estimates["auc"].value > 0.8


def said(result, lang="en"):
    return " ".join(result.to_text(lang).split())


@pytest.mark.parametrize(
    ("first", "given"),
    [(SEX, {"by": "first", "sensitive_features": None}), (10**9 + np.arange(ROWS), {"person": "first"})],
)
def test_a_column_of_groups_or_people_keeps_its_place_and_has_no_say(first, given):
    table = X.assign(first=first, other=SEX == "?")[["first", "skill", "hobby", "other"]]
    by_position = make_pipeline(make_column_transformer(("passthrough", [1, 2])), LogisticRegression())
    for estimator in (by_position, LogisticRegression()):
        result = find(estimator=estimator, X=table, **given)
        own = LogisticRegression().fit(X.iloc[result.split.train], Y[result.split.train])
        scores = result.model("baseline").predict_proba(table.drop(columns="first"))
        assert scores == pytest.approx(own.predict_proba(X), abs=0.005)


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize("settings", [{}, {"C": 0.1, "class_weight": "balanced"}])
def test_a_vanishing_penalty_is_the_baseline(monkeypatch, settings, output):
    monkeypatch.setattr("evenhand.tools.alternatives.candidates.STRENGTHS", (1e-9,))
    table, estimator = X.assign(skill=X["skill"] / 100), LogisticRegression(tol=1e-9, **settings)
    with config_context(transform_output=output):
        result = find(estimator=estimator, X=table, sample_weight=1 + 2 * Y)
        ours, theirs = (result.model(name).predict_proba(table) for name in ("penalty 1e-09", "baseline"))
    assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"fit_intercept": False}, "without an intercept"),
        ({"max_iter": 1}, "At strength 0"),
        ({"solver": "liblinear", "C": 0.001}, "At strength 0"),
    ],
)
def test_no_penalty_is_tried_that_would_change_something_else(settings, why):
    result = find(estimator=LogisticRegression(**settings))
    assert why in result.to_dict()["not_applied"]["penalty"]
    assert not any("penalty" in name for name in statuses(result))


@pytest.mark.parametrize("kind", [float, object, "boolean", "category"])
def test_a_copy_with_empty_cells_is_not_read(kind):
    male = pd.Series(SEX == "M", dtype=object).mask(np.arange(ROWS) % 12 == 0).astype(kind)
    assert find(estimator=GaussianNB(), X=X.assign(male=male)).to_dict()["never_inputs"] == ["male"]


@pytest.mark.parametrize("screened", [20_000, 100])
def test_a_small_groups_dummy_is_not_read(monkeypatch, screened):
    monkeypatch.setattr("evenhand.tools.alternatives.inputs._SCREENED_ROWS", screened)
    few = np.arange(ROWS) < 25
    result = find(estimator=GaussianNB(), X=np.c_[X, few], sensitive_features=np.where(few, "few", SEX))
    assert "the group or person: column 2." in said(result)


def test_only_training_rows_decide_what_is_a_copy(result):
    male = SEX == "M"
    male[result.split.evaluation] ^= True
    assert find(estimator=GaussianNB(), X=X.assign(male=male)).to_dict()["never_inputs"] == ["male"]


@pytest.mark.parametrize(
    ("estimator", "key"),
    [
        (GridSearchCV(LogisticRegression(), {"C": [1]}), "estimator__C"),
        (
            make_pipeline(StandardScaler(), RandomizedSearchCV(LogisticRegression(), [{"C": [1]}])),
            "randomizedsearchcv__estimator__C",
        ),
        (
            GridSearchCV(make_pipeline(GaussianNB()), {"gaussiannb": [GaussianNB()]}),
            "estimator__gaussiannb__var_smoothing",
        ),
    ],
)
def test_a_setting_that_the_estimators_search_overrides_is_refused(estimator, key):
    with pytest.raises(InputError, match=f"own search sets '{key}'"):
        find(estimator=estimator, params={key: [0.1]})


def test_a_setting_without_effect_is_flagged():
    lightgbm = pytest.importorskip("lightgbm", exc_type=(ImportError, OSError))
    estimator = lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1)
    result = find(estimator=estimator, params=[{"num_leafs": 2}, {"num_leaves": 9, "max_dept": 1}])
    assert [name for name, status in statuses(result).items() if status == "unchanged"] == ["num_leafs=2"]
    assert "had no effect: “num_leafs=2”." in said(result)
    assert "may ignore: num_leafs and max_dept." in said(result)


def test_a_search_that_fitted_nothing_says_so():
    result = find(estimator=KNeighborsClassifier())
    assert "No candidate could be fitted." in said(result)
    assert "Fitted: 0." in said(result)
    assert "No alternative is" not in said(result)
    could_not, not_asked = said(result).split("could not apply:")[1].split("not asked for:")
    assert "Reweighing: KNeighborsClassifier" in could_not
    assert "params" in not_asked
    assert "params" not in could_not
    assert "`" not in said(result) + said(result, "ko")


def test_the_best_unproven_candidate_is_given_with_its_interval():
    result = find(X=X[:700], y=Y[:700], sensitive_features=SEX[:700], confidence=0.9999, tolerance=0.5)
    best = max(result.alternatives, key=lambda one: one.changes["impact_ratio"].value)
    assert not result.named
    assert f"“{best.name}” looks fairer, at a cost within the tolerance" in said(result)
    assert "More rows could decide it." in said(result)
    assert f"to {best.changes['impact_ratio'].high:+.3f})" in said(result)


@pytest.mark.parametrize("blocked", ["calibration", "evaluation"])
def test_a_group_with_nobody_selected_is_said_to_block_the_search(result, blocked):
    groups = SEX.astype(object)
    for name, rows in vars(result.split).items():
        ranked = rows[np.argsort(X["skill"].to_numpy()[rows])]
        groups[ranked[:2] if name == blocked else ranked[[0, -1]]] = "few"
    if blocked == "evaluation":  # There, the group must not be the lowest on the calibration rows.
        groups[result.split.calibration] = SEX[result.split.calibration]
    text = said(find(sensitive_features=groups, tolerance=0.03))
    assert f"blocked the search. On the {blocked} rows, the baseline gives nobody in few" in text
    least = int(re.search(r"min_group=(\d+)", text)[1])
    assert find(sensitive_features=groups, tolerance=0.03, min_group=least).named
