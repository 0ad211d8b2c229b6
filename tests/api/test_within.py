import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

import evenhand

# Admitted of applied at Berkeley in 1973 (Bickel, Hammel and O'Connell, 1975), in departments A to F.
BERKELEY = {
    "Women": [(89, 108), (17, 25), (202, 593), (131, 375), (94, 393), (24, 341)],
    "Men": [(512, 825), (353, 560), (120, 325), (138, 417), (53, 191), (22, 373)],
}
COLUMNS = {"by": "sex", "decision": "admitted", "count": "n", "within": "department"}


@pytest.fixture
def berkeley():
    rows = [
        (sex, department, admitted, k if admitted else n - k)
        for sex, departments in BERKELEY.items()
        for department, (k, n) in zip("ABCDEF", departments, strict=True)
        for admitted in (1, 0)
    ]
    return pd.DataFrame(rows, columns=["sex", "department", "admitted", "n"])


def test_pooled_figures_equal_statsmodels(berkeley):
    (pooled,) = evenhand.audit(berkeley, **COLUMNS).within[0].pooled
    theirs = StratifiedTable([[[k, n - k] for k, n in pair] for pair in zip(*BERKELEY.values(), strict=True)])
    assert pooled.odds_ratio.value == pytest.approx(theirs.oddsratio_pooled)
    assert (pooled.odds_ratio.low, pooled.odds_ratio.high) == pytest.approx(theirs.oddsratio_pooled_confint())
    assert pooled.ratio.value == pytest.approx(theirs.riskratio_pooled)
    assert pooled.p_value == pytest.approx(theirs.test_null_odds().pvalue)


def test_the_ratios_interval_in_one_stratum_is_katzs(berkeley):
    (pooled,) = evenhand.audit(berkeley, **COLUMNS, where="department=A").within[0].pooled
    reach = 1.959964 * np.sqrt(1 / 89 - 1 / 108 + 1 / 512 - 1 / 825)
    assert [pooled.ratio.low, pooled.ratio.high] == pytest.approx(
        89 / 108 / (512 / 825) * np.exp([-reach, reach])
    )


def test_berkeley_reverses(berkeley, cli, tmp_path):
    berkeley.to_csv(tmp_path / "berkeley.csv", index=False)
    command = ["audit", tmp_path / "berkeley.csv", *(f"--{name}={value}" for name, value in COLUMNS.items())]
    result = cli(*command, "--format", "json").json
    assert (
        result["breakdowns"] == evenhand.audit(berkeley, **COLUMNS | {"within": None}).to_dict()["breakdowns"]
    )
    (within,) = result["within"]
    assert (within["pooled"][0]["reverses"], within["pooled"][0]["clear"]) == (True, False)
    assert within["strata"][0]["groups"][0]["impact_ratio"]["value"] == pytest.approx(512 / 825 / (89 / 108))
    text = cli(*command).out
    assert "The direction reverses." in text
    assert "hides that bias" in text


def test_a_harm_pools_those_not_selected(berkeley):
    harm = evenhand.audit(berkeley.assign(admitted=1 - berkeley.admitted), **COLUMNS, selection_is="harm")
    assert (
        harm.within[0].pooled[0].to_dict()
        == evenhand.audit(berkeley, **COLUMNS).within[0].pooled[0].to_dict()
    )


def test_strata_with_one_group_or_no_name_are_left_out_and_counted(berkeley):
    extra = pd.DataFrame([("Women", "G", 1, 500), ("Men", None, 0, 70)], columns=berkeley.columns)
    (within,) = evenhand.audit(pd.concat([berkeley, extra]), **COLUMNS, reference="Men").within
    assert (within.unknown, within.pooled[0].strata, within.pooled[0].people) == (70, 6, 1835)
    assert within.pooled[0].ratio == evenhand.audit(berkeley, **COLUMNS).within[0].pooled[0].ratio


def test_groups_that_never_meet_cannot_be_compared():
    result = evenhand.audit(by=list("aabb"), within=list("xxyy"), decision=[1, 0, 1, 1])
    assert not result.within[0].pooled[0].ratio.defined
    assert "cannot be compared" in result.to_text()
