"""Which estimators and inputs the search takes, and the models that it gives back."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import clone, config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import evenhand
from benchmarks.mitigation import NUMBERS, WORDS, scikit_learn_encoder
from tests.pickles.test_pickles import globals_in


def booster(library, **settings):
    module = pytest.importorskip(library, exc_type=(ImportError, OSError))
    small = {"n_estimators": 15, "max_depth": 3, "learning_rate": 0.3, "n_jobs": 1, **settings}
    if library == "lightgbm":
        return module.LGBMClassifier(verbose=-1, **small)
    return module.XGBClassifier(enable_categorical=True, **small)


def encoded(final):
    return make_pipeline(scikit_learn_encoder(dense=True), final)


def tried(result):
    return {one["name"]: one for one in result.to_dict()["tried"]}


def ratio(result, name):
    return tried(result)[name]["calibration"]["impact_ratio"]


def logistic():
    return LogisticRegression(solver="newton-cholesky")


WITH_PENALTY = {
    "lightgbm": lambda: booster("lightgbm"),
    "xgboost": lambda: booster("xgboost"),
    "a pipeline": lambda: encoded(logistic()),
    "a search of a pipeline": lambda: GridSearchCV(
        encoded(booster("lightgbm")), {"lgbmclassifier__max_depth": [1, 3]}, cv=2
    ),
    "a pipeline to a search": lambda: encoded(GridSearchCV(logistic(), {"class_weight": ["balanced"]}, cv=2)),
    "ours": lambda: evenhand.FairLogisticRegression(strength=0),
}


@pytest.mark.parametrize("kind", WITH_PENALTY)
def test_each_kind_of_candidate_acts_and_its_model_can_be_shared(find, X, kind):
    X = X.astype(dict.fromkeys(WORDS, "category"))
    result = find(WITH_PENALTY[kind](), X, drop=["relationship", "age"])
    assert [one["error"] for one in tried(result).values() if one["error"]] == []
    fixes = ("reweighing 2", "cost-sensitive 6", "penalty 30")
    assert all(ratio(result, name) > ratio(result, "baseline") + 0.15 for name in fixes)
    assert ("The parameter search ran" in result.to_text(details=True)) == ("search" in kind)

    for name in (*fixes, "without relationship, age"):
        model = result.model(name)
        restored = pickle.loads(pickle.dumps(model))
        assert (restored.predict(X) == (model.predict_proba(X)[:, 1] >= model.threshold)).all()
        assert restored.predict(X.iloc[result.split.calibration]).mean() == pytest.approx(0.2, abs=0.03)
        ours = {(module, name) for module, name in globals_in(model) if module.startswith("evenhand")}
        assert ours <= {("evenhand", name) for name in evenhand.__all__}
    assert (model.predict(X.drop(columns=["age", "relationship"])) == model.predict(X)).all()
    assert (model.predict(X[X.columns[::-1]]) == model.predict(X)).all()


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_pickle_does_not_grow_with_the_rows(library):
    def size(rows):
        draw = np.random.RandomState(0)
        X, group = draw.randint(2, size=(rows, 2)), draw.randint(2, size=rows)
        y = draw.normal(X[:, 0] + group) > 1
        result = evenhand.find_alternatives(
            booster(library, n_estimators=2), X, y, sensitive_features=group, select=0.5, selection_is="harm"
        )
        return len(pickle.dumps(result.model("penalty 3")))

    assert size(10_000) - size(1_000) < 500


@pytest.mark.parametrize(
    ("estimator", "not_applied"),
    [
        (encoded(LinearSVC()), {"penalty": "LinearSVC cannot"}),
        (encoded(CalibratedClassifierCV(GaussianNB(), cv=2)), {"penalty": "CalibratedClassifierCV cannot"}),
        (
            CalibratedClassifierCV(encoded(logistic()), cv=2),
            {"reweighing": "without the weights", "penalty": "cannot take"},
        ),
        (encoded(KNeighborsClassifier()), {"reweighing": "takes no sample_weight", "penalty": "cannot take"}),
        (encoded(LogisticRegression(solver="liblinear", l1_ratio=1, tol=0.1)), {"penalty": "L1 term"}),
    ],
)
def test_it_says_which_kinds_could_not_apply(find, X, estimator, not_applied):
    result = find(estimator, X)
    expected = not_applied | {"drop": "names no input", "params": "no other settings"}
    expected |= {"cost_sensitive": expected["reweighing"]} if "reweighing" in expected else {}
    reasons = result.to_dict()["not_applied"]
    assert reasons.keys() == expected.keys()
    assert all(part in reasons[kind] and part in result.to_text() for kind, part in expected.items())
    assert "cannot" not in result.to_text("ko")


def test_a_boosters_own_objective_is_not_replaced(find, X):
    result = find(booster("xgboost", objective="binary:logitraw"), X[NUMBERS])
    assert "replace the objective" in result.to_dict()["not_applied"]["penalty"]


def test_reweighing_at_power_one_is_the_estimator_reweighed(find, X, y, sex):
    result = find(encoded(logistic()), X)
    rows = result.split.train
    theirs = evenhand.Reweighed(encoded(logistic())).fit(X.iloc[rows], y[rows], sensitive_features=sex[rows])
    assert result.model("reweighing 1").predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-6)


def test_metadata_routing_changes_nothing(find, X):
    estimator = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    plain = tried(find(estimator, X[NUMBERS]))
    with config_context(enable_metadata_routing=True):
        assert tried(find(estimator, X[NUMBERS])) == plain


FORMS = {
    "pandas": lambda frame: frame,
    "pandas with numbered columns": lambda frame: frame.set_axis(range(frame.shape[1]), axis=1),
    "polars": pl.from_pandas,
    "pyarrow": pa.Table.from_pandas,
    "numpy": pd.DataFrame.to_numpy,
    "lists": lambda frame: frame.to_numpy().tolist(),
    "sparse": lambda frame: sparse.coo_array(frame.to_numpy()),
}


@pytest.mark.parametrize("form", FORMS)
def test_neither_a_dropped_column_nor_the_groups_is_read(find, X, sex, form):
    frame = (X[NUMBERS] / X[NUMBERS].std()).assign(male=(sex == "Male") * 1.0)
    age, male = ("age", "male") if form in ("pandas", "polars", "pyarrow") else (0, 5)
    given = FORMS[form]
    result = find(logistic(), given(frame), drop=age)
    assert result.to_dict()["never_inputs"] == [str(male)]

    def reads(name, column):
        model, other = result.model(name), frame.assign(**{column: 3 - frame[column]})
        return not np.allclose(model.predict_proba(given(frame)), model.predict_proba(given(other)), 0, 0)

    assert reads("baseline", "age")
    assert not reads(f"without {age}", "age")
    assert not any(reads(name, "male") for name in tried(result))
    rows = result.split.train
    without = logistic().fit(frame[NUMBERS[1:]].iloc[rows], find.keywords["y"][rows])
    expected = without.predict_proba(frame[NUMBERS[1:]])
    assert result.model(f"without {age}").predict_proba(given(frame)) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("form", [lambda frame: frame, pl.from_pandas])
@pytest.mark.parametrize("words", [WORDS, [*WORDS, "sex"]])
def test_the_group_may_be_a_column_even_one_that_the_pipeline_names(find, X, sex, words, form):
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer((one_hot, words), remainder=StandardScaler())
    given = {"sensitive_features": None, "by": "sex", "drop": ["relationship", "sex"]}
    result = find(make_pipeline(encoder, logistic()), form(X.assign(sex=sex)), **given)
    assert [name for name in tried(result) if "without" in name] == ["without relationship"]
    assert "reads the columns that tell the group or person: sex." in result.to_text()
    for name in tried(result):
        model = result.model(name)
        assert (model.predict_proba(form(X.assign(sex=sex))) == model.predict_proba(form(X))).all()


def test_texts_and_crossed_groups(find, adult):
    texts = (adult["occupation"].fillna("") + " " + adult["relationship"]).tolist()
    groups = adult[["sex"]].assign(older=adult["age"] > 40)
    result = find(make_pipeline(CountVectorizer(), MultinomialNB()), texts, sensitive_features=groups)
    assert len(result.baseline.audit.breakdowns[-1].groups) == 4
    assert ratio(result, "reweighing 1") > ratio(result, "baseline")


def test_a_model_is_never_fitted_again_and_asks_for_its_columns(find, X, y):
    model = find(GaussianNB(), X[NUMBERS]).model("baseline")
    assert clone(model).score(X, y) > 0.75
    with pytest.raises(evenhand.InputError, match="cannot be fitted again"):
        model.fit(X, y)
    with pytest.raises(evenhand.InputError, match="lacks 'age'"):
        model.predict(X[NUMBERS[1:]])


def test_a_finer_column_that_gives_the_group_away_is_not_read(find, X):
    result = find(GaussianNB(), X[NUMBERS], sensitive_features=X["age"] >= 40)
    assert result.to_dict()["never_inputs"] == ["age"]


@pytest.mark.parametrize(("yes", "no"), [("ok", "bad"), ("bad", "ok"), (1, -1)])
def test_xgboost_takes_any_two_classes(find, X, y, yes, no):
    estimator, X = booster("xgboost", n_estimators=3, scale_pos_weight=2), X[NUMBERS]
    result = find(estimator, X, y=np.where(y, yes, no), positive=yes, select=None)
    plain = find(estimator, X, select=None)
    assert tried(result) == tried(plain)
    model, same = pickle.loads(pickle.dumps(result.model("penalty 3"))), plain.model("penalty 3")
    assert (model.predict(X) == np.where(same.predict(X), yes, no)).all()
    assert model.classes_.tolist() == sorted([yes, no])
    assert (model.predict_proba(X)[:, int(yes > no)] == same.predict_proba(X)[:, 1]).all()
