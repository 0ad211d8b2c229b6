import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from evenhand.stats import contrasts
from evenhand.stats.contrasts import Limits
from evenhand.stats.intervals import clopper_pearson, normal_quantile, wilson
from simulations.intervals import Design, simulate


def test_a_difference_from_wilson_limits_is_newcombes():
    first, second = (
        Limits(k / n, *wilson(k / n, n, normal_quantile(0.975))) for k, n in [(56, 70), (48, 80)]
    )
    _, low, high = contrasts.difference(first, second)
    assert (low, high) == pytest.approx(confint_proportions_2indep(56, 70, 48, 80, method="newcomb"))


def test_a_ratios_ends_are_where_the_scaled_difference_reaches_zero():
    top, bottom = (Limits(k / n, *clopper_pearson(k, n, 0.025)) for k, n in [(9, 40), (30, 55)])
    low, high = contrasts.ratio_limits(top, bottom)
    assert contrasts.difference(top, Limits(*(low * part for part in bottom))).low == pytest.approx(0)
    assert contrasts.difference(top, Limits(*(high * part for part in bottom))).high == pytest.approx(0)


@pytest.mark.parametrize("seed", range(10))
def test_dropping_beaten_groups_changes_no_interval(seed, monkeypatch):
    random = np.random.default_rng(seed)
    n = np.round(10 ** random.uniform(0, 3, 150))
    k = random.binomial(n.astype(int), random.uniform(0.1, 0.9, 150))
    plain, strict = (Limits(k / n, *clopper_pearson(k, n, tail)) for tail in (0.025, 1e-5))
    columns = [Limits(*np.stack([one, one.complement()], axis=-1)) for one in (plain, strict)]
    for one in columns:
        one.value[seed::20, 1] = np.nan
    pruned = contrasts.gaps_of(*columns), contrasts.ratio_to_highest_limits(plain, strict)
    monkeypatch.setattr(contrasts, "_FEW_GROUPS", 1000)
    assert pruned[0] == contrasts.gaps_of(*columns)
    assert np.allclose(pruned[1], contrasts.ratio_to_highest_limits(plain, strict))


def test_coverage_holds_with_many_tiny_groups_beside_a_large_one():
    result = simulate(Design((5,) * 29 + (5000,), (0.01,) * 30), 300)
    assert min(result["coverage"].values()) >= 0.935
    assert max(result["false alarms"].values()) <= 0.065
