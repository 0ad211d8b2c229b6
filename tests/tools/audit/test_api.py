import io
import json
import operator
import pickle
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve

import evenhand
from evenhand import InputError

COLUMNS = {"by": ["sex", "site"], "label": "y", "score": "p"}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    sex, site = random.choice(["F", "M"], 900, p=[0.3, 0.7]), random.choice(["x", "y", "z"], 900)
    p = random.beta(2 + (sex == "M"), 3)
    return pd.DataFrame(
        {"sex": sex, "site": site, "p": p, "y": (random.random(900) < p) * 1, "w": random.uniform(1, 5, 900)}
    )


def numbers(result):
    # Fisher's test applies only without weights.
    return result.to_frame("pandas").drop(columns="p_value").select_dtypes("number").to_numpy(dtype=float)


@pytest.mark.parametrize("weight", [None, "w"])
def test_rates_and_gaps_equal_fairlearns(frame, weight):
    result = evenhand.audit(frame, **COLUMNS, weight=weight)
    oracles = {
        "selection_rate": fairlearn.selection_rate,
        "accuracy": sklearn.accuracy_score,
        "tpr": fairlearn.true_positive_rate,
        "fpr": fairlearn.false_positive_rate,
        "fnr": fairlearn.false_negative_rate,
        "tnr": fairlearn.true_negative_rate,
        "ppv": sklearn.precision_score,
    }
    weights = {"sample_weight": frame[weight]} if weight else {}
    for breakdown in result.breakdowns:
        given = {
            "y_true": frame.y,
            "y_pred": (frame.p >= 0.5) * 1,
            "sensitive_features": frame[list(breakdown.by)],
        }
        theirs = fairlearn.MetricFrame(
            metrics=oracles, sample_params=dict.fromkeys(oracles, weights), **given
        )
        ours = [[group.rates[rate].value for rate in oracles] for group in breakdown.groups]
        assert np.allclose(ours, theirs.by_group)
        for name in ("demographic_parity", "equalized_odds", "equal_opportunity"):
            expected = getattr(fairlearn, f"{name}_difference")(**given, **weights)
            assert breakdown.gaps[name].value == pytest.approx(expected)
        lowest = min(group.impact_ratio.value for group in breakdown.groups)
        assert lowest == pytest.approx(fairlearn.demographic_parity_ratio(**given, **weights))


def test_calibration_equals_scikit_learns(frame):
    women = frame[frame.sex == "F"]
    rate, score = calibration_curve(women.y, women.p, n_bins=10, strategy="uniform")
    sizes = np.histogram(women.p, np.linspace(0, 1, 11))[0]
    expected = np.average(np.abs(rate - score), weights=sizes[sizes > 0])
    assert evenhand.audit(frame, **COLUMNS)["ece", "F"].value == pytest.approx(expected)


def test_a_score_on_an_edge_is_in_the_upper_bin_and_one_is_in_the_last():
    result = evenhand.audit(by=["a"] * 11, label=[1] * 11, score=[tenths / 10 for tenths in range(11)])
    assert result.overall.calibration.people.tolist() == [1] * 9 + [2]


def test_intervals_and_fishers_test_equal_scipys(frame):
    result = evenhand.audit(frame, **COLUMNS)
    women, men = result.breakdowns[0].groups
    exact = stats.binomtest(int(women.selected), int(women.n)).proportion_ci()
    assert (result["selection_rate", "F"].low, result["selection_rate", "F"].high) == pytest.approx(exact)
    table = [[group.selected, group.n - group.selected] for group in (women, men)]
    assert result.to_dict()["selection"][0]["p_value"] == pytest.approx(stats.fisher_exact(table).pvalue)


def test_the_scale_of_weights_changes_nothing(frame):
    weighted = evenhand.audit(frame.assign(w=1000.0), **COLUMNS, weight="w")
    assert np.allclose(numbers(weighted), numbers(evenhand.audit(frame, **COLUMNS)), equal_nan=True)


def test_heavy_weights_on_the_rare_outcome_widen_the_interval():
    random = np.random.default_rng(0)
    covered = []
    for _ in range(200):
        decision = random.random(400) < 0.02
        result = evenhand.audit(by=["a"] * 400, decision=decision, weight=np.where(decision, 5.0, 1.0))
        covered.append(result["selection_rate"].low <= 0.1 / 1.08 <= result["selection_rate"].high)
    assert np.mean(covered) >= 0.935


rows = st.lists(
    st.tuples(st.sampled_from("abc"), st.booleans(), st.booleans(), st.integers(0, 5)),
    min_size=1,
    max_size=20,
)


@settings(max_examples=40)
@given(rows.filter(lambda drawn: any(count for *_, count in drawn)), st.randoms())
def test_counts_equal_repeated_rows_in_any_order(drawn, random):
    counted = pd.DataFrame(drawn, columns=["g", "y", "d", "n"])
    repeated = counted.loc[counted.index.repeat(counted.n)].sample(frac=1, random_state=random.randrange(99))
    named = {"by": "g", "label": "y", "decision": "d"}
    assert (
        evenhand.audit(counted, **named, count="n").records() == evenhand.audit(repeated, **named).records()
    )


@pytest.mark.parametrize("weight", [None, "w"])
def test_parts_add_up_to_the_whole(frame, weight):
    ordered = frame.sort_values(["sex", "y"])
    parts = [ordered[:100].assign(sex="f"), ordered[100:500], ordered[500:]]
    added = sum(evenhand.audit(part, **COLUMNS, weight=weight) for part in parts)
    whole = evenhand.audit(frame, **COLUMNS, weight=weight)
    assert added.to_frame()["group"].to_list() == whole.to_frame()["group"].to_list()
    assert np.allclose(numbers(added), numbers(whole), equal_nan=True)


@pytest.mark.parametrize(
    "other", [{"threshold": 0.6}, {"positive": 0}, {"reference": "F"}, {"by": "sex"}, {"weight": "w"}]
)
def test_audits_with_different_options_do_not_add(frame, other):
    with pytest.raises(InputError, match="same options"):
        evenhand.audit(frame, **COLUMNS) + evenhand.audit(frame, **COLUMNS | other)


def test_added_parts_record_their_own_rows(frame):
    first, second = (evenhand.audit(frame, **COLUMNS, where=f"site={site}") for site in "xy")
    assert "The parts counted: (site = x) + (site = y)." in (first + second).to_text()


def test_one_number_is_found_by_name(frame):
    result = evenhand.audit(frame, **COLUMNS)
    as_json = json.loads(result.to_json())
    assert (
        result["demographic_parity", "SEX"].to_dict()
        == as_json["breakdowns"][0]["gaps"]["demographic_parity"]
    )
    assert float(result["tpr", "f", "x"]) == as_json["breakdowns"][2]["groups"][0]["tpr"]["value"]
    assert (result["n"], result["n", "site=x"]) == (900, (frame.site == "x").sum())
    for key in ["demographic_parity", ("tpr", "nobody"), "recall", "impact_ratio"]:
        with pytest.raises(KeyError):
            result[key]


def test_small_groups_are_listed_but_not_compared():
    given = {"by": ["a", "a", "b", "b", "c", "c"], "decision": [1, 0] * 3, "count": [50, 50, 40, 60, 3, 0]}
    result = evenhand.audit(**given, min_group=10)
    assert result["selection_rate", "c"].value == 1
    assert (result["demographic_parity"].value, result["impact_ratio", "b"].value) == pytest.approx(
        (0.1, 0.8)
    )
    assert [finding.group.name for finding in result.findings] == ["b"]
    with pytest.raises(InputError, match="min_group"):
        evenhand.audit(**given, min_group=10, reference="c")


def test_a_group_with_an_undefined_rate_could_have_any():
    result = evenhand.audit(
        by=list("aabbc"), label=[1, 1, 1, 1, 0], decision=[1, 0, 1, 0, 0], count=[9000, 1000] * 2 + [5]
    )
    gap = result["equal_opportunity"]
    assert (gap.value, gap.left_out) == (0, (("c",),))
    assert gap.high > 0.9


def test_each_column_has_its_own_reference(frame):
    result = evenhand.audit(frame, **COLUMNS, reference=["f", "site=z"])
    assert [part.reference.name for part in result.breakdowns] == ["F", "z", "F / z"]
    assert result["impact_ratio", "M"].value > 1
    with pytest.raises(InputError, match="'F', 'M'"):
        evenhand.audit(frame, **COLUMNS, reference="Female")
    with pytest.raises(InputError, match=r"(?s)reference='sex=F'.*reference='site=F'"):
        evenhand.audit(frame.assign(site=frame.sex), **COLUMNS, reference="F")


def test_a_result_survives_pickling(frame):
    result = evenhand.audit(frame, **COLUMNS)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_years_of_daily_audits_keep_their_hashes():
    source = evenhand.audit(by=["a", "b"], decision=[1, 0]).source
    total = pickle.loads(pickle.dumps(reduce(operator.add, [source] * 1100)))
    assert total.digests() == source.digests() * 1100


def test_a_number_can_be_formatted_and_needs_its_columns():
    result = evenhand.audit(by=list("aabb"), decision=[1, 1, 1, 0])
    assert f"{result['demographic_parity']:.2f} of {result['n']}" == "0.50 of 4"
    with pytest.raises(KeyError, match="label"):
        result["tpr", "a"]


def test_the_table_holds_the_hiring_comparisons():
    result = evenhand.audit(by=list("aabb"), decision=[1, 0, 1, 0], count=[30, 70, 15, 85])
    row = result.to_frame("pandas").set_index("group").loc["b"]
    assert (row.below_four_fifths, row.shortfall) == (True, pytest.approx(15))
    assert row.p_value == pytest.approx(stats.fisher_exact([[30, 70], [15, 85]]).pvalue)


def test_csv_says_what_was_read_and_what_selected_means(frame):
    result = evenhand.audit(frame, **COLUMNS, where="site=x")
    table = pd.read_csv(io.StringIO(result.to_csv()))
    assert list(table) == [*result.to_frame().columns, "about"]
    assert "p >= 0.5" in table.about[0]
    assert result.to_csv().isascii()
    assert "site = x" in table.about[0]


def test_in_says_which_numbers_an_audit_has():
    rows = {"by": {"sex": ["F", "M"], "age": ["old", "old"]}, "decision": [1, 0]}
    labelled, unlabelled = evenhand.audit(**rows, label=[1, 1]), evenhand.audit(**rows)
    for key in (
        "selection_rate",
        "demographic_parity",
        "impact_ratio",
        ("n", "F"),
        ("selection_rate", "F", "old"),
    ):
        assert key in unlabelled
    for key in ("tpr", "equalized_odds", ("tp", "F")):
        assert (key in labelled, key in unlabelled) == (True, False)
    for key in ("tprr", ("tpr", "nobody"), 0):
        assert key not in labelled
