import pickle

import numpy as np
import pytest
from fairlearn.metrics import demographic_parity_difference
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit
from sklearn import clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import log_loss

from benchmarks.mitigation import scikit_learn_encoder
from evenhand import FairObjective, GroupThresholds, InputError
from scripts.boosters import boosting_libraries

lightgbm, xgboost = boosting_libraries()
ROUNDS = 40


def with_lightgbm(X, y, objective, weight=None, **more):
    settings = {"objective": objective, "learning_rate": 0.3, "boost_from_average": False, "num_leaves": 8}
    booster = lightgbm.train(
        settings | more | {"verbose": -1, "num_threads": 1}, lightgbm.Dataset(X, y, weight=weight), ROUNDS
    )
    return booster.predict(X, raw_score=True, num_threads=1)


def with_lightgbm_wrapper(X, y, objective, weight=None, **more):
    settings = {"learning_rate": 0.3, "boost_from_average": False, "num_leaves": 8, "verbose": -1}
    model = lightgbm.LGBMClassifier(objective=objective, n_estimators=ROUNDS, n_jobs=1, **settings, **more)
    return model.fit(X, y, sample_weight=weight).booster_.predict(X, raw_score=True, num_threads=1)


def with_xgboost(X, y, objective, weight=None, **more):
    settings = {"objective": "binary:logistic", "base_score": 0.5, "max_depth": 3, "nthread": 1}
    rows = xgboost.DMatrix(X, y, weight=weight, nthread=1)
    booster = xgboost.train(settings | more, rows, ROUNDS, obj=objective if callable(objective) else None)
    return booster.predict(rows, output_margin=True)


def with_xgboost_wrapper(X, y, objective, weight=None, **more):
    objective = objective if callable(objective) else "binary:logistic"
    model = xgboost.XGBClassifier(
        objective=objective, base_score=0.5, max_depth=3, n_estimators=ROUNDS, n_jobs=1, **more
    )
    logit = model.fit(X, y, sample_weight=weight).predict(X, output_margin=True)
    assert model.predict_proba(X)[:, 1] == pytest.approx(expit(logit), abs=1e-6)
    return logit


BOOSTS = [with_lightgbm, with_lightgbm_wrapper, with_xgboost, with_xgboost_wrapper]
LIBRARIES = pytest.mark.parametrize("boost", BOOSTS)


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
@pytest.mark.parametrize("strength", [10, 100, 10_000])
def test_the_penalty_narrows_the_gap(matrix, y, sex, boost, strength):
    plain, fair = (boost(matrix, y, FairObjective(y, sex, strength=one)) >= 0 for one in (0, strength))
    gaps = [demographic_parity_difference(y, decided, sensitive_features=sex) for decided in (plain, fair)]
    assert gaps[1] < gaps[0] / 4
    assert np.mean(fair == y) > 0.84


@pytest.mark.parametrize(("rate", "strength"), [(0.05, 100), (0.3, 1), (0.3, 100), (1, 1_000)])
def test_steps_that_move_whole_groups_come_to_rest_at_the_true_minimum(y, sex, rate, strength):
    """One leaf for each group is the booster most likely to swing them past each other."""
    y, man = y.to_numpy(), (sex == "Male").to_numpy(int)

    def loss(leaves):
        logit = leaves[man]
        return np.mean(np.logaddexp(0, logit) - y * logit) + strength * np.ptp(expit(leaves)) ** 2

    objective, leaves = FairObjective(y, man, strength=strength, learning_rate=rate), np.zeros(2)
    for _ in range(300):
        gradient, curvature = objective(y, leaves[man])
        leaves -= rate * np.bincount(man, gradient) / np.bincount(man, curvature)
    best = minimize(loss, [-1, -1], method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-14})
    assert leaves == pytest.approx(best.x, abs=1e-5)


@LIBRARIES
def test_a_second_training_owes_nothing_to_the_first(matrix, y, sex, boost):
    objective = FairObjective(y, sex, strength=100)
    assert (boost(matrix, y, objective) == boost(matrix, y, objective)).all()


def test_a_training_from_given_margins_starts_afresh_too(matrix, y, sex):
    objective = FairObjective(y, sex, strength=100)
    rows = xgboost.DMatrix(matrix, y, base_margin=matrix[:, 1], nthread=1)
    first, second = (xgboost.train({"nthread": 1}, rows, 10, obj=objective).predict(rows) for _ in range(2))
    assert (first == second).all()


def test_weights_that_leave_one_group_are_refused(y, sex):
    with pytest.raises(InputError, match="'Female' has no weight"):
        FairObjective(y, sex)(y, np.zeros(len(y)), sex == "Male")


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

    objective = FairObjective(y, group, constraint=constraint, strength=4)
    gradient, curvature = objective(y, logit, weight)
    assert gradient == pytest.approx(approx_fprime(logit, loss, 1e-7), abs=1e-5)
    assert (curvature > 0).all()
    for _ in range(100):  # Later rounds reach it once the logits hold still.
        gradient, _ = objective(y, logit / 2, weight)
    assert gradient == pytest.approx(approx_fprime(logit / 2, loss, 1e-7), abs=1e-5)


@LIBRARIES
def test_other_rows_than_its_own_are_refused(matrix, y, sex, boost):
    with pytest.raises(InputError, match="made for other rows"):
        boost(matrix[::-1].copy(), y[::-1], FairObjective(y, sex))


@pytest.mark.filterwarnings("ignore:Cannot compute class probabilities")
@pytest.mark.parametrize(
    "model",
    [xgboost.XGBClassifier(n_estimators=5, n_jobs=1), lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1)],
)
def test_a_pickled_model_predicts_but_holds_nobodys_label_or_group(matrix, y, sex, model):
    objective = FairObjective(y, sex)
    model = clone(clone(model).set_params(objective=objective)).fit(matrix, y)
    saved = pickle.dumps(model)
    assert objective.label.tobytes() not in saved
    assert objective.penalty.group.tobytes() not in saved
    assert (pickle.loads(saved).predict(matrix) == model.predict(matrix)).all()
    with pytest.raises(InputError, match="came from a pickle"):
        pickle.loads(saved).fit(matrix, y)


@pytest.mark.filterwarnings("ignore:Cannot compute class probabilities")
def test_thresholds_can_cut_lightgbms_log_odds(matrix, y, sex):
    booster = lightgbm.LGBMClassifier(objective=FairObjective(y, sex), n_estimators=20, n_jobs=1)
    model = GroupThresholds(FrozenEstimator(booster.fit(matrix, y)), confidence=None)
    assert model.fit(matrix, y, sensitive_features=sex).score(matrix, y, sensitive_features=sex) > 0.82


def stopped_early(library, matrix, y, objective, settings, metric=None):
    """Train on two thirds until the rest stop improving. Give the best round, and the rest's log-odds."""
    (X, X_rest), (y, y_rest) = np.split(matrix, [4_000]), np.split(y.to_numpy(), [4_000])
    settings = {"learning_rate": 0.1, "max_depth": 3, "n_jobs": 1} | settings
    if library == "xgboost":
        rest = xgboost.DMatrix(X_rest, y_rest, nthread=1)
        stopping = {"evals": [(rest, "rest")], "early_stopping_rounds": 10, "verbose_eval": False}
        booster = xgboost.train(settings, xgboost.DMatrix(X, y, nthread=1), 150, obj=objective, **stopping)
        return booster.best_iteration, booster.predict(rest, output_margin=True)
    settings |= {"objective": objective, "verbose": -1}
    stop = [] if "n_iter_no_change" in settings else [lightgbm.early_stopping(10, verbose=False)]
    if library == "lightgbm":
        rows, rest = lightgbm.Dataset(X, y), lightgbm.Dataset(X_rest, y_rest)
        booster = lightgbm.train(settings, rows, 150, [rest], feval=metric, callbacks=stop)
    else:
        model = lightgbm.LGBMClassifier(n_estimators=150, **settings)
        booster = model.fit(X, y, eval_X=X_rest, eval_y=y_rest, eval_metric=metric, callbacks=stop).booster_
    return booster.best_iteration, booster.predict(X_rest, num_threads=1)


@pytest.mark.parametrize(
    ("library", "settings"),
    [
        ("lightgbm", {"metric": "binary_logloss"}),
        ("lightgbm", {"metrics": "auc,binary_error", "n_iter_no_change": 10}),
        ("wrapper", {}),
        ("xgboost", {}),
        ("xgboost", {"eval_metric": "logloss"}),
        ("xgboost", {"objective": "binary:logitraw"}),
    ],
)
def test_early_stopping_that_takes_log_odds_for_probabilities_is_refused(matrix, y, sex, library, settings):
    with pytest.raises(InputError, match="Early stopping"):
        stopped_early(library, matrix, y, FairObjective(y[:4_000], sex[:4_000]), settings)


@pytest.mark.parametrize("strength", [10, 1_000])
@pytest.mark.parametrize("library", ["lightgbm", "wrapper", "xgboost"])
def test_early_stopping_as_documented_gives_a_trained_and_fair_model(matrix, y, sex, library, strength):
    objective = FairObjective(y[:4_000], sex[:4_000], strength=strength, learning_rate=0.1)
    settings = {"objective": "binary:logistic"} if library == "xgboost" else {"metric": "None"}
    best, logit = stopped_early(library, matrix, y, objective, settings, objective.log_loss)
    assert best > 50
    assert np.mean((logit >= 0) == y[4_000:]) > 0.83
    assert demographic_parity_difference(y[4_000:], logit >= 0, sensitive_features=sex[4_000:]) < 0.05


@pytest.mark.parametrize(("library", "name"), [("lightgbm", "metric"), ("xgboost", "eval_metric")])
def test_early_stopping_may_watch_a_ranking(matrix, y, sex, library, name):
    assert stopped_early(library, matrix, y, FairObjective(y[:4_000], sex[:4_000]), {name: "auc"})[0] > 10


def test_the_metric_is_scikit_learns_log_loss():
    y, logit, weight = [0, 1, 1], np.array([-2, 0.5, -1]), np.array([1, 2, 3])
    expected = log_loss(y, expit(logit), sample_weight=weight)
    assert FairObjective.log_loss(y, logit, weight) == ("log_loss", pytest.approx(expected), False)


@pytest.mark.parametrize(
    ("boost", "settings"),
    [
        *((boost, {"scale_pos_weight": 3}) for boost in BOOSTS),
        (with_lightgbm, {"is_unbalance": True}),
        (with_lightgbm_wrapper, {"unbalance": "true"}),
    ],
)
def test_the_librarys_class_weights_weigh_the_loss_but_not_the_gap(matrix, y, sex, boost, settings):
    ours = boost(matrix, y, FairObjective(y, sex, strength=0), **settings)
    assert ours == pytest.approx(boost(matrix, y, "binary", **settings), abs=1e-3)
    chance = expit(boost(matrix, y, FairObjective(y, sex, strength=1_000), **settings))
    assert chance[sex == "Male"].mean() == pytest.approx(chance[sex == "Female"].mean(), abs=0.01)
