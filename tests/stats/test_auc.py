import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from evenhand.stats.auc import cross_validated_auc


def auc(score, member, weight):
    """One fold, with a cell for each row."""
    table = np.array([[weight * ~member], [weight * member]])
    return cross_validated_auc(score[None], table, table**2, 1.96)


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    member = random.random(2_000) < 0.3
    return np.round(random.normal(member), 1), member, random.lognormal(size=2_000)


def test_equals_scikit_learn_with_ties_and_weights(rows):
    score, member, weight = rows
    assert auc(*rows).value == pytest.approx(roc_auc_score(member, score, sample_weight=weight))


def test_the_variance_is_twice_delongs(rows):
    score, member, _ = rows
    below = [(rankdata(score)[side] - rankdata(score[side])) / (~side).sum() for side in (member, ~member)]
    delong = sum(shares.var() / len(shares) for shares in below)
    found = auc(score, member, np.ones(len(score)))
    assert found.high - found.value == pytest.approx(1.96 * np.sqrt(2 * delong), rel=0.01)


def test_a_perfect_score_on_few_people_is_not_certain():
    member = np.arange(20) < 10
    found = auc(member * 1.0, member, np.ones(20))
    assert found.value == 1
    assert found.low < 0.9


def test_is_undefined_without_a_pair():
    assert not auc(np.arange(5.0), np.ones(5, bool), np.ones(5)).defined
