import numpy as np
import pytest
from fairlearn.metrics import demographic_parity_difference
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from benchmarks.adult import adult_frame
from benchmarks.mitigation import INPUTS, scikit_learn_encoder
from evenhand import FairLogisticRegression, GroupThresholds, InputError, Policy, fit_thresholds

PLAIN = FairLogisticRegression(strength=0)


@pytest.mark.parametrize("inner", [PLAIN, make_pipeline(scikit_learn_encoder(dense=True), RidgeClassifier())])
def test_the_bound_holds_on_new_rows(X, y, sex, inner):
    model = GroupThresholds(inner, max_gap=0.08).fit(X, y, sensitive_features=sex)
    new = adult_frame().iloc[6_000:]
    decisions = model.predict(new[INPUTS], sensitive_features=new["sex"])
    assert demographic_parity_difference(decisions, decisions, sensitive_features=new["sex"]) <= 0.08
    assert np.mean(decisions == (new["income"] == ">50K")) > 0.81


class Remembering(DecisionTreeClassifier):
    def fit(self, X, y, sample_weight=None, tag=None, eval_set=None):
        self.trained_, self.tags_ = X[:, 0], tag
        return super().fit(X[:, 1:], y, sample_weight)

    def predict_proba(self, X):
        self.scored_ = X[:, 0]
        return super().predict_proba(X[:, 1:])


def test_thresholds_are_chosen_on_rows_that_the_estimator_never_saw(X, y, sex):
    rows = np.column_stack([X.index, X.select_dtypes("number")])
    model = GroupThresholds(Remembering(max_depth=6), confidence=None, calibration_size=0.25)
    inner = model.fit(rows, y, sensitive_features=sex, tag=rows[:, 0], eval_set=[(rows, y)]).estimator_
    assert sorted([*inner.trained_, *inner.scored_]) == list(X.index)
    assert (inner.tags_ == inner.trained_).all()
    assert X.index.to_series().isin(inner.scored_).groupby([sex, y]).mean().to_numpy() == pytest.approx(
        0.25, abs=0.005
    )


def test_a_frozen_model_gives_the_policy_of_fit_thresholds(X, y, sex, tmp_path):
    frozen = FrozenEstimator(FairLogisticRegression(strength=0).fit(X[:3000], y[:3000]))
    X, y, sex = X[3000:], y[3000:], sex[3000:]
    model = GroupThresholds(frozen, max_gap=0.1).fit(X, y, sensitive_features=sex)
    score = frozen.predict_proba(X)[:, 1]
    expected = fit_thresholds(by=sex, label=y, score=score, constraint="demographic_parity", max_gap=0.1)
    assert model.policy_.thresholds == expected.thresholds
    model.policy_.save(tmp_path / "policy.json")
    decisions = Policy.load(tmp_path / "policy.json").decide(by=sex, score=score)
    assert (decisions == model.predict(X, sensitive_features=sex)).all()


def test_decisions_come_back_in_the_labels_own_words(X, y, sex):
    words = y.map({1: "approved", 0: "denied"})
    settings = {"constraint": "equal_opportunity", "confidence": None}
    expected = GroupThresholds(PLAIN, **settings).fit(X, y, sensitive_features=sex)
    model = GroupThresholds(PLAIN, positive="approved", **settings).fit(X, words, sensitive_features=sex)
    approved = model.predict(X, sensitive_features=sex) == "approved"
    assert (approved == expected.predict(X, sensitive_features=sex)).all()
    with pytest.raises(InputError, match="positive"):
        GroupThresholds(PLAIN, **settings).fit(X, words, sensitive_features=sex)


def test_a_randomised_policy_gives_one_person_one_answer(X, y, sex):
    model = GroupThresholds(PLAIN, constraint="equalized_odds", max_gap=0, confidence=None, randomize=True)
    model.fit(X, y, sensitive_features=sex)
    forward = model.predict(X, sensitive_features=sex, id=X.index.to_numpy())
    backward = model.predict(X[::-1], sensitive_features=sex[::-1], id=X.index.to_numpy()[::-1])
    assert (forward == backward[::-1]).all()


def test_predicting_needs_a_group_that_fitting_saw(X, y, sex):
    model = GroupThresholds(PLAIN, max_gap=0.1).fit(X, y, sensitive_features=sex)
    with pytest.raises(InputError, match="sensitive_features"):
        model.predict(X)
    with pytest.raises(InputError, match="Other"):
        model.predict(X[:1], sensitive_features=["Other"])
    with pytest.raises(InputError, match="Give every row a group"):
        model.predict(X[:2], sensitive_features=["Male", None])
