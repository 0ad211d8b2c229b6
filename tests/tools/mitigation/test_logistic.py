import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from fairlearn.metrics import demographic_parity_difference, equal_opportunity_difference
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.mitigation import scikit_learn_encoder
from evenhand import FairLogisticRegression, InputError


@pytest.mark.parametrize("container", [lambda X: X, pl.from_pandas, pa.Table.from_pandas])
def test_a_dataframe_at_strength_zero_equals_scikit_learns_pipeline(X, y, container):
    encoder = scikit_learn_encoder(dense=True).fit(X)
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(encoder.transform(X), y)
    ours = FairLogisticRegression(strength=0).fit(container(X), y)
    assert ours.predict_proba(container(X)) == pytest.approx(
        theirs.predict_proba(encoder.transform(X)), abs=1e-6
    )
    named = dict(zip(encoder.get_feature_names_out(), theirs.coef_[0], strict=True))
    assert ours.coefficients_["age"] == pytest.approx(named["standardscaler__age"], abs=1e-6)
    assert ours.coefficients_["relationship=Wife"] == pytest.approx(
        named["onehotencoder__relationship_Wife"], abs=1e-6
    )


def test_an_array_is_used_as_given(X, y):
    numbers = X.select_dtypes("number").to_numpy()
    theirs = LogisticRegression(C=0.01, solver="newton-cholesky", tol=1e-12).fit(numbers, y)
    ours = FairLogisticRegression(strength=0, C=0.01).fit(numbers, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, rel=1e-5)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, rel=1e-5)


def test_a_column_far_from_zero_keeps_its_coefficient(X, y):
    numbers = X[["age", "education-num"]].to_numpy(float)
    near, far = (FairLogisticRegression(strength=0).fit(numbers + shift, y) for shift in (0, 1e10))
    assert far.predict_proba(numbers + 1e10) == pytest.approx(near.predict_proba(numbers), abs=1e-5)


@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.coo_matrix])
def test_every_container_gives_one_model(adult, X, y, container):
    matrix = container(scikit_learn_encoder(dense=True).fit_transform(X))
    from_frame, from_matrix = (
        FairLogisticRegression("equalized_odds", 5).fit(table, y, sensitive_features=adult["race"])
        for table in (X, matrix)
    )
    assert from_matrix.predict_proba(matrix) == pytest.approx(from_frame.predict_proba(X), abs=1e-6)


def test_the_penalty_narrows_the_gap(X, y, sex):
    plain, fair = FairLogisticRegression().path(X, y, [0, 10], sensitive_features=sex)
    assert demographic_parity_difference(y, plain.predict(X), sensitive_features=sex) > 0.15
    assert demographic_parity_difference(y, fair.predict(X), sensitive_features=sex) < 0.03


def test_a_path_equals_separate_fits_and_leaves_the_estimator_unfitted(X, y, sex):
    template = FairLogisticRegression("equalized_odds")
    for strength, fitted in zip(
        [3, 0, 30], template.path(X, y, [3, 0, 30], sensitive_features=sex), strict=True
    ):
        alone = FairLogisticRegression("equalized_odds", strength).fit(X, y, sensitive_features=sex)
        assert fitted.get_params() == alone.get_params()
        assert fitted.coef_ == pytest.approx(alone.coef_, abs=1e-5)
    assert not hasattr(template, "coef_")


def test_equal_opportunity_asks_which_word_is_positive(X, y, sex):
    words = y.map({1: "approved", 0: "denied"})
    model = FairLogisticRegression("equal_opportunity", 30)
    with pytest.raises(InputError, match=r"'approved', 'denied'.*positive"):
        model.fit(X, words, sensitive_features=sex)
    expected = model.fit(X, y, sensitive_features=sex).predict(X)
    model.set_params(positive="approved").fit(X, words, sensitive_features=sex)
    assert ((model.predict(X) == "approved") == expected).all()
    assert ((model.predict_proba(X)[:, 0] >= 0.5) == expected).all()
    assert equal_opportunity_difference(y, expected, sensitive_features=sex) < 0.05


def test_several_group_columns_are_crossed(adult, X, y):
    joined = FairLogisticRegression().fit(X, y, sensitive_features=adult["sex"] + adult["race"])
    for crossed in (adult[["sex", "race"]], adult[["sex", "race"]].to_numpy()):
        model = FairLogisticRegression().fit(X, y, sensitive_features=crossed)
        assert model.coef_ == pytest.approx(joined.coef_, abs=1e-6)


def test_missing_values_a_constant_column_and_a_new_category_are_all_defined(X, y, sex):
    holed = X.assign(
        age=X["age"].where(X.index % 7 > 0), occupation=X["occupation"].where(X.index % 5 > 0), one=1
    )
    model = FairLogisticRegression().fit(holed, y, sensitive_features=sex.where(X.index % 3 > 0))
    assert model.coefficients_["one"] == 0
    assert {"age=(missing)", "occupation=(missing)"} <= set(model.coefficients_)
    row = holed.iloc[[1]]
    lost = model.decision_function(row) - model.decision_function(row.assign(workclass="Astronaut"))
    assert lost == pytest.approx([model.coefficients_[f"workclass={row['workclass'].item()}"]])


def test_a_row_gets_the_same_answer_alone_as_in_the_table():
    codes = pd.DataFrame({"code": ["01", "1", "A", None] * 25, "size": [1.0, None, 2.0, 4.0] * 25})
    model = FairLogisticRegression(strength=0).fit(codes, [1, 0, 1, 0] * 25)
    alone = [model.decision_function(codes.iloc[[row]])[0] for row in range(4)]
    assert alone == pytest.approx(model.decision_function(codes)[:4])


def test_separable_rows_are_separated():
    x = np.linspace(-1, 1, 100)[:, None]
    model = FairLogisticRegression(C=1e8).fit(x, x[:, 0] > 0, sensitive_features=np.arange(100) % 2)
    assert model.score(x, x[:, 0] > 0) == 1


def test_a_group_with_one_label_suits_parity_but_not_odds(X, y):
    group = np.where((y == 0) & (X.index % 4 == 0), "b", "a")
    assert np.isfinite(FairLogisticRegression().fit(X, y, sensitive_features=group).coef_).all()
    with pytest.raises(InputError, match="'b' has no positive"):
        FairLogisticRegression("equalized_odds").fit(X, y, sensitive_features=group)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y, sex: (X, y, None), "sensitive_features"),
        (lambda X, y, sex: (X, y, sex[:10].to_numpy()), "6,000.*10"),
        (lambda X, y, sex: (X, y, sex[::-1]), "X and sensitive_features.*index"),
        (lambda X, y, sex: (X, y, ["all"] * len(y)), "two groups"),
        (lambda X, y, sex: (X, y, np.arange(len(y))), "5,000 groups"),
        (lambda X, y, sex: (X.assign(day=pd.to_datetime(X.index % 99, unit="D")), y, sex), "dates in 'day'"),
        (
            lambda X, y, sex: (X.assign(pay=[*map(str, X.index[1:]), "ask"]), y, sex),
            "'ask'[^-]*Convert[^-]*$",
        ),
        (lambda X, y, sex: (X.assign(debt=np.inf), y, sex), "'debt' has 'inf'[^-]*$"),
        (lambda X, y, sex: (X, 0 * y, sex), "one class"),
        (lambda X, y, sex: (X, y.index % 3, sex), "Only binary"),
        (lambda X, y, sex: (X, y.map({1: "yes"}), sex), "missing"),
        (lambda X, y, sex: (X.assign(name=[f"p{row}" for row in X.index]), y, sex), "'name' has[^-]*$"),
        (lambda X, y, sex: (sparse.eye_array(len(y)), y, sex), "at most 2,000"),
    ],
)
def test_bad_input_is_refused(X, y, sex, change, message):
    X, y, sex = change(X, y, sex)
    with pytest.raises(InputError, match=message):
        FairLogisticRegression().fit(X, y, sensitive_features=sex)


@pytest.mark.parametrize("container", [lambda X: X, pl.from_pandas, pa.Table.from_pandas])
def test_a_frame_read_in_parts_gives_the_same_model(X, y, container, monkeypatch):
    whole = FairLogisticRegression(strength=0).fit(X, y)
    monkeypatch.setattr("evenhand.models.fit_arguments._CELLS_AT_ONCE", 2 * len(X))
    assert FairLogisticRegression(strength=0).fit(container(X), y).coefficients_ == whole.coefficients_


@pytest.mark.parametrize("seed", range(20))
def test_badly_scaled_columns_still_reach_the_minimum(seed):
    random = np.random.RandomState(seed)
    plain = random.standard_t(3, (300, 5))
    y = plain.sum(axis=1) + random.logistic(size=300) > 0
    wild = (plain + 10.0 ** random.randint(6, size=5)) * 10.0 ** random.randint(7, size=5)
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(plain, y)
    ours = FairLogisticRegression(strength=0, C=1e9).fit(wild, y)
    assert ours.predict_proba(wild) == pytest.approx(theirs.predict_proba(plain), abs=1e-6)


def test_flags_and_codes_mean_the_same_when_they_come_back_as_numbers(X, y):
    written = pd.DataFrame({"old": X["age"] > 40, "code": "0" + (X["education-num"] // 4).astype(str)})
    numbers = written.astype(int)
    for fitted_on, other in ((written, numbers), (numbers, written)):
        model = FairLogisticRegression(strength=0).fit(fitted_on, y)
        assert (model.predict_proba(other) == model.predict_proba(fitted_on)).all()


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_large_array_equals_scikit_learn(order):
    random = np.random.RandomState(0)
    X, weight = np.asarray(random.normal(size=(40_001, 20)), order=order), random.exponential(size=40_001)
    y = X[:, :5].sum(axis=1) + random.logistic(size=len(X)) > 1
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(X, y, weight)
    assert FairLogisticRegression(strength=0).fit(X, y, weight).coef_ == pytest.approx(theirs.coef_, abs=1e-7)


@pytest.mark.parametrize("columns", ["sex", ["race", "sex"]])
def test_a_group_among_the_inputs_is_used_and_pointed_out(adult, X, y, sex, columns):
    with pytest.warns(UserWarning, match="'man' of X holds the group"):
        model = FairLogisticRegression().fit(
            X.assign(man=(sex == "Male") * 1), y, sensitive_features=adult[columns]
        )
    assert model.coefficients_["man"] != 0


@pytest.mark.parametrize("pair", [["a", "A"], ["a", "a "], ["a", "a."]])
def test_categories_that_differ_only_in_spelling_are_kept_apart(pair):
    X, y = pd.DataFrame({"grade": pair * 50}), [0, 1] * 50
    assert FairLogisticRegression(strength=0).fit(X, y).score(X, y) == 1


def test_a_column_whose_categories_are_all_new_is_refused():
    model = FairLogisticRegression(strength=0).fit(pd.DataFrame({"plan": ["a", "b"] * 50}), [0, 1] * 50)
    with pytest.raises(InputError, match=r"'plan'.*'x', 'y'.*'a', 'b'"):
        model.predict(pd.DataFrame({"plan": ["x", "y", None] * 3}))
    for plans in (["x"], ["x"] * 9 + ["a"], [None] * 9):
        assert len(model.predict(pd.DataFrame({"plan": plans}))) == len(plans)
