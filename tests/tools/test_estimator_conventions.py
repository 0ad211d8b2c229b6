"""What scikit-learn expects of every estimator."""

import pickle
from zlib import crc32

import numpy as np
import pytest
from scipy import sparse
from sklearn import clone, config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

from benchmarks.mitigation import scikit_learn_encoder
from evenhand import FairLogisticRegression, GroupThresholds, Reweighed


def groups_for(X):
    """Make two groups from the rows' values, so that repeating or reordering rows moves no one."""
    values = X.toarray() if sparse.issparse(X) else np.asarray(X)
    if values.dtype.kind not in "iuf" or not values.size:
        return np.arange(len(values)) % 2 == 1
    return np.array([crc32(row.astype(np.float32).tobytes()) % 2 == 1 for row in np.atleast_1d(values)])


def applies(check, estimator):
    if check.startswith("check_sample_weight_equivalence"):
        # A weighted row is held back whole or not at all, where its repeats would fall on both sides.
        return not isinstance(estimator, GroupThresholds)
    return check != "check_array_api_input"  # The estimators compute with NumPy only.


EXACT = LogisticRegression(solver="newton-cholesky", tol=1e-10)
CHECKS = [
    pytest.param(estimator, check, id=f"{type(estimator).__name__}-{check.func.__name__}")
    for one in (
        FairLogisticRegression(strength=0),
        FairLogisticRegression(by=groups_for),
        Reweighed(EXACT, by=groups_for),
        GroupThresholds(EXACT, by=groups_for, max_gap=0.9, confidence=None),
    )
    for estimator, check in estimator_checks_generator(one)
    if applies(check.func.__name__, one)
]


# Many checks use random labels, for which the only honest policy is a useless one.
@pytest.mark.filterwarnings("ignore:The cheapest rule within this bound is not useful")
@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


MITIGATORS = pytest.mark.parametrize(
    ("mitigator", "grid"),
    [
        (FairLogisticRegression(), {"strength": [1, 30]}),
        (Reweighed(LogisticRegression(max_iter=500)), {"estimator__C": [1, 1e-4]}),
        (GroupThresholds(LogisticRegression(max_iter=500), confidence=None), {"max_gap": [0.2, 0.0005]}),
    ],
)


@MITIGATORS
def test_routing_brings_the_groups_through_a_search_and_a_pipeline(X, y, sex, mitigator, grid):
    pipeline = make_pipeline(scikit_learn_encoder(dense=True), mitigator)
    grid = {f"{pipeline.steps[-1][0]}__{name}": values for name, values in grid.items()}
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y, sensitive_features=sex)
        first, second = search.cv_results_["mean_test_score"]
        assert first > max(second, 0.82)
        groups = {"sensitive_features": sex} if isinstance(mitigator, GroupThresholds) else {}
        restored = pickle.loads(pickle.dumps(search.best_estimator_))
        again = clone(search.best_estimator_).fit(X, y, sensitive_features=sex)
        assert (restored.predict(X, **groups) == again.predict(X, **groups)).all()
