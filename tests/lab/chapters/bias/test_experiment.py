import numpy as np
import pandas as pd
import pytest


def test_the_band_is_the_range_of_eight_independent_fits(chapter, outside):
    rates = []
    for seed in range(3, 11):
        theirs = outside(seed, keep=0.1)
        women = theirs.evaluation.query("sex == 'Female' and y")
        rates.append((theirs.scores(women) >= 0.5).mean())
    curve = chapter("bias", seed=3)["curve"]
    (band,) = (
        point for point in curve if (point["keep"], point["rate"], point["group"]) == (0.1, "tpr", "Female")
    )
    assert [band["low"], band["mean"], band["high"]] == pytest.approx(
        [min(rates), np.mean(rates), max(rates)]
    )


def test_without_female_training_rows_women_are_still_judged(chapter):
    result = chapter("bias", keep=0)
    female = result["audit"]["breakdowns"][0]["groups"][0]
    assert result["training_rows"] == {"Female": 0, "Male": 2386}
    assert female["n"] == 403
    assert 0 < female["tpr"]["value"] < 1


def test_correlations_are_weak_though_the_inputs_give_sex_away(chapter, outside):
    proxies = chapter("bias")["proxies"]
    columns = {column["name"]: column for column in proxies["columns"]}
    sample = pd.concat(vars(outside(0)).values())
    assert columns["hours-per-week"]["pearson"] == pytest.approx(
        sample["hours-per-week"].corr(sample.sex == "Male")
    )
    assert columns["relationship"]["pearson"] is None
    assert proxies["together"]["auc"] > columns["relationship"]["auc"] > 0.8


def test_sex_is_never_counted_as_its_own_proxy(chapter):
    proxies = chapter("bias", inputs="sex,age")["proxies"]
    assert proxies["together"]["auc"] < 0.6
    assert "sex" not in [column["name"] for column in proxies["columns"]]
