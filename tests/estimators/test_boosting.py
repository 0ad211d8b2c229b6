import lightgbm
import numpy as np
import pytest
import xgboost
from fairlearn.metrics import demographic_parity_difference
from scipy.optimize import approx_fprime
from scipy.special import expit

from benchmarks.mitigation import scikit_learn_encoder
from evenhand import FairObjective, InputError

ROUNDS = 40


def with_lightgbm(X, y, objective, weight=None):
    settings = {"objective": objective, "learning_rate": 0.3, "boost_from_average": False, "num_leaves": 8}
    booster = lightgbm.train(
        settings | {"verbose": -1, "num_threads": 1}, lightgbm.Dataset(X, y, weight=weight), 40
    )
    return booster.predict(X, raw_score=True, num_threads=1)


def with_lightgbm_wrapper(X, y, objective, weight=None):
    settings = {"learning_rate": 0.3, "boost_from_average": False, "num_leaves": 8, "verbose": -1}
    model = lightgbm.LGBMClassifier(objective=objective, n_estimators=ROUNDS, n_jobs=1, **settings)
    return model.fit(X, y, sample_weight=weight).booster_.predict(X, raw_score=True, num_threads=1)


def with_xgboost(X, y, objective, weight=None):
    settings = {"objective": "binary:logistic", "base_score": 0.5, "max_depth": 3, "nthread": 1}
    rows = xgboost.DMatrix(X, y, weight=weight, nthread=1)
    booster = xgboost.train(settings, rows, ROUNDS, obj=objective if callable(objective) else None)
    return booster.predict(rows, output_margin=True)


def with_xgboost_wrapper(X, y, objective, weight=None):
    objective = objective if callable(objective) else "binary:logistic"
    model = xgboost.XGBClassifier(
        objective=objective, base_score=0.5, max_depth=3, n_estimators=ROUNDS, n_jobs=1
    )
    logit = model.fit(X, y, sample_weight=weight).predict(X, output_margin=True)
    assert model.predict_proba(X)[:, 1] == pytest.approx(expit(logit), abs=1e-6)
    return logit


LIBRARIES = pytest.mark.parametrize(
    "boost", [with_lightgbm, with_lightgbm_wrapper, with_xgboost, with_xgboost_wrapper]
)


@pytest.fixture
def matrix(X):
    return scikit_learn_encoder(dense=True).fit_transform(X)


@LIBRARIES
@pytest.mark.parametrize("weighted", [False, True])
def test_strength_zero_is_the_librarys_own_objective(matrix, y, sex, boost, weighted):
    weight = 1.0 + np.arange(len(y)) % 3 if weighted else None
    ours = boost(matrix, y, FairObjective(y, sex, strength=0), weight)
    assert ours == pytest.approx(boost(matrix, y, "binary", weight), abs=1e-3)


@LIBRARIES
def test_the_penalty_narrows_the_gap(matrix, y, sex, boost):
    plain, fair = (boost(matrix, y, FairObjective(y, sex, strength=one)) >= 0 for one in (0, 10))
    gaps = [demographic_parity_difference(y, decided, sensitive_features=sex) for decided in (plain, fair)]
    assert gaps[1] < gaps[0] / 2
    assert np.mean(fair == y) > 0.82


@pytest.mark.parametrize("boost", [with_lightgbm, with_xgboost])
def test_a_strong_penalty_never_overshoots(matrix, y, sex, boost):
    objective, losses = FairObjective(y, sex, strength=100), []

    def watched(logit, rows):
        logit = logit.astype(float)
        apart = expit(logit[sex == "Male"]).mean() - expit(logit[sex == "Female"]).mean()
        losses.append(np.mean(np.logaddexp(0, logit) - y * logit) + 100 * apart**2)
        return objective(logit, rows)

    boost(matrix, y, watched)
    assert len(losses) == ROUNDS
    assert (np.diff(losses) < 0).all()


@pytest.mark.parametrize(
    ("constraint", "sets"),
    [("demographic_parity", [(0, 1)]), ("equal_opportunity", [(1,)]), ("equalized_odds", [(0,), (1,)])],
)
def test_the_gradient_matches_a_numerical_one(constraint, sets):
    random = np.random.RandomState(0)
    y, group = random.randint(2, size=60), random.randint(3, size=60)
    logit, weight = random.normal(size=60), random.exponential(size=60)

    def loss(logit):
        total = weight @ (np.logaddexp(0, logit) - y * logit)
        for labels in sets:
            a, b, c = (
                np.average(expit(logit), weights=weight * np.isin(y, labels) * (group == one))
                for one in range(3)
            )
            total += 4 * weight.sum() * ((a - b) ** 2 + (a - c) ** 2 + (b - c) ** 2) / 3
        return total

    gradient, curvature = FairObjective(y, group, constraint=constraint, strength=4)(y, logit, weight)
    assert gradient == pytest.approx(approx_fprime(logit, loss, 1e-7), abs=1e-5)
    assert (curvature > 0).all()


@LIBRARIES
def test_other_rows_than_its_own_are_refused(matrix, y, sex, boost):
    with pytest.raises(InputError, match="made for other rows"):
        boost(matrix[::-1].copy(), y[::-1], FairObjective(y, sex))
