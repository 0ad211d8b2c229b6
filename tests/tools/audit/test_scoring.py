import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from fairlearn import metrics as fairlearn
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import evenhand
from evenhand import InputError


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"sex": random.integers(0, 2, 600), "x": random.normal(size=600)}, index=random.permutation(600)
    )
    return X, (X.x + X.sex + random.normal(size=600) > 0.5) * 1


@pytest.mark.parametrize(
    ("metric", "oracle", "sign"),
    [
        ("demographic_parity", fairlearn.demographic_parity_difference, -1),
        ("equalized_odds", fairlearn.equalized_odds_difference, -1),
        ("impact_ratio", fairlearn.demographic_parity_ratio, 1),
    ],
)
def test_each_fold_equals_fairlearn_by_column_and_by_routing(data, metric, oracle, sign):
    X, y = data
    expected = []
    for train, test in KFold(3).split(X):
        decided = LogisticRegression().fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test])
        expected.append(sign * oracle(y.iloc[test], decided, sensitive_features=X.sex.iloc[test]))
    by_column = pickle.loads(pickle.dumps(evenhand.scorer(metric, by="sex", selection_is="benefit")))
    assert cross_val_score(LogisticRegression(), X, y, cv=KFold(3), scoring=by_column) == pytest.approx(
        expected
    )
    with sklearn.config_context(enable_metadata_routing=True):
        routed = evenhand.scorer(metric, selection_is="benefit")
        scores = cross_val_score(
            LogisticRegression(), X, y, cv=KFold(3), scoring=routed, params={"sensitive_features": X.sex}
        )
    assert scores == pytest.approx(expected)


def test_a_search_trades_accuracy_against_the_gap(data):
    X, y = data
    for strength, best in [(0, 1), (100, 1e-9)]:
        scoring = {
            "accuracy": "accuracy",
            "both": evenhand.scorer("demographic_parity", by=0, strength=strength),
        }
        search = GridSearchCV(LogisticRegression(), {"C": [1e-9, 1]}, scoring=scoring, refit="both")
        assert search.fit(X.to_numpy(), y).best_params_ == {"C": best}


def test_groups_reach_an_estimator_that_decides_by_them(data):
    X, y = data
    model = evenhand.GroupThresholds(
        LogisticRegression(), constraint="demographic_parity", max_gap=0.1, confidence=None
    )
    model.fit(X, y, sensitive_features=X.sex)
    expected = np.mean(model.predict(X, sensitive_features=X.sex) == y)
    assert evenhand.scorer("accuracy", by="sex")(model, X, y) == pytest.approx(expected)
    assert evenhand.scorer("accuracy", by="sex")(make_pipeline(model), X, y) == pytest.approx(expected)


def test_an_estimator_that_finds_its_own_groups_is_not_handed_the_scorers(data):
    X, y = data
    model = evenhand.GroupThresholds(LogisticRegression(), by="sex", confidence=None).fit(X, y)
    assert evenhand.scorer("accuracy", by="sex")(model, X, y) == pytest.approx(model.score(X, y))
    with pytest.raises(InputError, match="X has no column 'race'"):
        evenhand.scorer("accuracy", by="race")(model, X, y)


def test_undefined_is_nan_and_text_classes_need_positive(data):
    X, y = data
    nobody = DummyClassifier(strategy="constant", constant=0).fit(X, y)
    assert np.isnan(evenhand.scorer("predictive_parity", by="sex")(nobody, X, y))
    words = y.map({1: "approved", 0: "denied"})
    model = LogisticRegression().fit(X, words)
    with pytest.raises(InputError, match="positive"):
        evenhand.scorer("equal_opportunity", by="sex")(model, X, words)
    expected = evenhand.scorer("equal_opportunity", by="sex")(LogisticRegression().fit(X, y), X, y)
    assert evenhand.scorer("equal_opportunity", by="sex", positive="approved")(model, X, words) == expected
