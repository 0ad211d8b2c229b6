import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from evenhand.lab.dataset import Dataset
from evenhand.lab.training import TrainedExperiment


def headline(method):
    audit = method["audit"]
    return audit["overall"]["accuracy"]["value"], audit["breakdowns"][0]["gaps"]["demographic_parity"][
        "value"
    ]


def penalised(theirs, strength):
    """Give SciPy's least loss, and its scores for the evaluation rows."""
    x, y = theirs.encode(theirs.train), theirs.train.y.to_numpy()
    women = (theirs.train.sex == "Female").to_numpy()
    contrast = women / women.sum() - ~women / (~women).sum()

    def loss(parameters):
        w = parameters[1:]
        logit = x @ w + parameters[0]
        p = expit(logit)
        value = (
            np.mean(np.logaddexp(0, logit) - y * logit)
            + w @ w / (2 * len(y))
            + strength * (contrast @ p) ** 2
        )
        slope = (p - y) / len(y) + 2 * strength * (contrast @ p) * contrast * p * (1 - p)
        return value, np.append(slope.sum(), slope @ x + w / len(y))

    best = minimize(loss, np.zeros(x.shape[1] + 1), jac=True, method="BFGS", options={"gtol": 1e-9})
    return best.fun, expit(theirs.encode(theirs.evaluation) @ best.x[1:] + best.x[0])


@pytest.mark.parametrize(("seed", "strength"), [(0, 1), (1, 10), (2, 0.25)])
def test_the_fixes_agree_with_scikit_learn_and_scipy(chapter, outside, seed, strength):
    theirs, methods = outside(seed), chapter("mitigation", seed=seed, strength=strength)["methods"]
    train, rows = theirs.train, theirs.evaluation
    sizes = [train.groupby(columns).y.transform("size") for columns in ("sex", "y", ["sex", "y"])]
    weight = sizes[0] * sizes[1] / sizes[2] / len(train)
    least, scores = penalised(theirs, strength)
    cuts = methods["thresholds"]["thresholds"]

    assert headline(methods["baseline"]) == pytest.approx(theirs.judge(rows, theirs.scores(rows)))
    assert headline(methods["reweighing"]) == pytest.approx(theirs.judge(rows, theirs.scores(rows, weight)))
    assert headline(methods["penalty"]) == pytest.approx(theirs.judge(rows, scores))
    assert methods["penalty"]["loss"]["total"] == pytest.approx(least, abs=1e-9)
    assert headline(methods["thresholds"]) == pytest.approx(
        theirs.judge(rows, theirs.scores(rows), cuts["Female"], cuts["Male"])
    )
    assert (
        cuts == chapter("tradeoffs", seed=seed, strength=strength)["chosen_on"]["calibration"]["thresholds"]
    )


def test_a_path_passes_through_the_result_at_each_strength(chapter):
    methods = chapter("mitigation", strength=2)["methods"]
    for name in ("penalty", "thresholds"):
        (point,) = (point for point in methods[name]["path"] if point["strength"] == 2)
        assert (point["accuracy"], point["demographic_parity"]) == pytest.approx(headline(methods[name]))


def test_without_female_training_rows_their_weights_are_undefined_and_the_penalty_idle():
    adult = Dataset.adult()
    trained = TrainedExperiment(adult, adult.info.defaults.training._replace(keep=0))
    np.testing.assert_allclose(trained.weights, [[np.nan, np.nan], [1, 1]])
    np.testing.assert_allclose(trained.penalised(1).coefficients, trained.baseline.coefficients)
