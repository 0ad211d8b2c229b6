import numpy as np
import pytest
from scipy.stats import beta
from statsmodels.stats.proportion import proportion_confint

from evenhand.stats.intervals import clopper_pearson, normal_quantile, wilson


@pytest.mark.parametrize("tail", [0.25, 0.025, 1e-3, 1e-6, 1e-10])
@pytest.mark.parametrize("whole", [True, False])
def test_limits_equal_scipys_beta_quantiles(tail, whole):
    random = np.random.default_rng(0)
    n = np.round(10 ** random.uniform(0.4, 7, 1000))
    k = np.clip(
        np.where(random.random(1000) < 0.5, random.random(1000) * n, 10 ** random.uniform(-1, 2, 1000)),
        0.6,
        n - 0.6,
    )
    k = np.round(k) if whole else k
    low, high = clopper_pearson(k, n, tail)
    expected_low, expected_high = beta.ppf(tail, k, n - k + 1), beta.isf(tail, k + 1, n - k)
    assert np.all(np.abs([low - expected_low, high - expected_high]) < 1e-4 * (expected_high - expected_low))


def test_none_all_and_nobody():
    low, high = clopper_pearson([0, 3, 0], [3, 3, 0], 0.025)
    assert low == pytest.approx([0, 0.025 ** (1 / 3), 0], abs=1e-6)
    assert high == pytest.approx([1 - 0.025 ** (1 / 3), 1, 1], abs=1e-6)


def test_wilson_limits_equal_statsmodels():
    k, n = np.array([0, 1, 7, 20]), np.array([5, 300, 20, 20])
    expected = proportion_confint(k, n, method="wilson")
    assert np.allclose(wilson(k / n, n, normal_quantile(0.975)), expected)


@pytest.mark.parametrize("tail", [0.25, 0.025, 1e-6])
def test_a_tiny_fraction_of_a_hit_has_limits(tail):
    k, n = np.meshgrid(10.0 ** np.arange(-8, 0), [1, 7.5, 1e3, 1e8])
    low, high = clopper_pearson(k, n, tail)
    assert np.allclose([low, high], [beta.ppf(tail, k, n - k + 1), beta.isf(tail, k + 1, n - k)], rtol=1e-4)
