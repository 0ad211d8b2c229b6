import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

import evenhand
from simulations.strata import Design, simulate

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


def test_one_stratum_gives_the_plain_ratio_and_its_interval(berkeley):
    result = evenhand.audit(berkeley, **COLUMNS, where="department=A", reference="Men")
    expected = result["impact_ratio", "Women"].to_dict()
    assert result.within[0].pooled[0].ratio.to_dict() == pytest.approx(expected)


def within(**strata):
    """Audit strata given as ((selected, of) for a, (selected, of) for b), against b."""
    rows = [
        (group, name, decision, k if decision else n - k)
        for name, pair in strata.items()
        for group, (k, n) in zip("ab", pair, strict=True)
        for decision in (1, 0)
    ]
    frame = pd.DataFrame(rows, columns=["g", "job", "d", "n"])
    return evenhand.audit(frame, by="g", within="job", decision="d", count="n", reference="b")


@pytest.mark.parametrize(
    ("strata", "words"),
    [
        ({"x": [(80, 100), (20, 100)], "y": [(20, 100), (80, 100)]}, "It depends on the job."),
        ({"x": [(1, 5), (10, 1000)], "y": [(0, 5), (10, 1000)]}, "Like for like, too little data"),
        ({"x": [(0, 100), (50, 100)]}, "0.00 times (0.00 to 0.07)"),
        ({"x": [(50, 100), (0, 100)]}, "is +50.0 points overall, and +50.0 within"),
        (
            {"x": [(5000, 10_000), (5000, 10_000)]},
            "Like for like, similar: any difference is below 1.4 points",
        ),
    ],
)
def test_the_headline_claims_what_the_strata_show(strata, words):
    assert words in within(**strata).to_text()


def test_two_unclear_differences_are_no_reversal():
    (pooled,) = within(x=[(7, 10), (13, 20)], y=[(7, 20), (3, 10)]).within[0].pooled
    assert pooled.overall_ratio < 1 < pooled.ratio.value
    assert not pooled.reverses


@pytest.mark.parametrize(
    "design",
    [
        Design([(2, 3)] * 9 + [(2000, 2000)], (0.01, 0.01), 1),
        Design([(400, 20), (100, 900)], (0.05, 0.95), 0.5),
    ],
)
def test_pooling_holds_for_tiny_groups_and_unlike_strata(design):
    coverage, clear = simulate(design, 200)
    assert coverage >= 0.935
    assert clear <= 0.065 if design.ratio == 1 else clear > 0.9


def test_two_people_in_a_shared_stratum_reverse_nothing():
    decision = [1] * 20 + [0] * 80 + [1] * 80 + [0] * 20 + [1, 0]
    result = evenhand.audit(
        by=["a"] * 100 + ["b"] * 100 + ["a", "b"], decision=decision, within=[*range(200), 200, 200]
    )
    assert not result.within[0].pooled[0].reverses
    assert "This rests on only 2 of their 202" in result.to_text()


def test_pairs_that_flip_one_way_are_a_clear_difference():
    decision = [1, 1] * 85 + [1, 0] * 15 + [0, 0] * 100
    result = evenhand.audit(
        by=["a", "b"] * 200, decision=decision, within=[at // 2 for at in range(400)], reference="a"
    )
    (pooled,) = result.within[0].pooled
    # Bonett and Price's interval for paired proportions.
    less, more, n = 16 / 202, 1 / 202, 202
    reach = 1.959964 * ((less + more - (less - more) ** 2) / n) ** 0.5
    assert (pooled.difference.low, pooled.difference.high) == pytest.approx(
        (more - less - reach, more - less + reach)
    )
    assert pooled.ratio.low < pooled.ratio.value == pytest.approx(0.85)
    assert pooled.ratio.high < 1
    assert "b (group), clearly so within the same " in result.to_text()
