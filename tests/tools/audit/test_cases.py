"""Inputs that other fairness tools get wrong, through Python and through the command."""

import csv

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import evenhand
from evenhand import InputError

AABB = ["a", "a", "b", "b"]
EXIT_STATUS = {"met": 0, "broken": 1, "undecided": 3}


@pytest.fixture(params=["python", "command"])
def audit(request, cli, tmp_path):
    """Audit columns given by role, and give the JSON. Bad input raises, whichever way it went in."""

    def in_python(columns, require=None, **options):
        result = evenhand.audit(**columns, **options)
        return (result.check(require) if require else result).to_dict()

    def by_command(columns, **options):
        with (tmp_path / "rows.csv").open("w", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        options = {**{role: role for role in columns}, **options}
        flags = [part for name, value in options.items() for part in ("--" + name.replace("_", "-"), value)]
        done = cli("audit", tmp_path / "rows.csv", *flags, "--format", "json")
        if done.status == 2:
            assert not done.out
            raise InputError(done.err, done.err)
        assert done.status == EXIT_STATUS[done.json.get("verdict", "met")]
        return done.json

    return in_python if request.param == "python" else by_command


def selected(**groups):
    """Make rows from `group=(selected, of)`."""
    by = [name for name, (_, n) in groups.items() for _ in range(n)]
    return {"by": by, "decision": [int(row < k) for k, n in groups.values() for row in range(n)]}


def gap(result, name="demographic_parity"):
    return result["breakdowns"][0]["gaps"][name]


def group(result, name):
    return next(one for one in result["breakdowns"][0]["groups"] if one["group"] == [name])


def test_yes_and_no_are_read(audit):
    words = ["yes", "yes", "no", "no"]
    assert gap(audit({"by": AABB, "label": words, "decision": words}))["value"] == 1


def test_other_labels_need_positive(audit):
    columns = {"by": AABB, "label": [">50K", "<=50K"] * 2, "decision": [1, 1, 0, 0]}
    with pytest.raises(InputError, match=r"(?s)(?=.*'>50K')(?=.*'<=50K')(?=.*positive)"):
        audit(columns)
    assert group(audit(columns, positive=">50K"), "a")["tp"] == 1


def test_scores_given_as_decisions_suggest_score(audit):
    with pytest.raises(InputError, match=r"--score|`score`"):
        audit({"by": AABB, "decision": [0.9, 0.8, 0.1, 0.2]})


def test_series_in_different_orders_are_refused():
    with pytest.raises(InputError, match=r"(?s)(?=.*by)(?=.*decision)"):
        evenhand.audit(by=pd.Series(AABB), decision=pd.Series([1, 1, 0, 0], index=[3, 2, 1, 0]))


def test_a_group_without_positives_has_no_tpr(audit):
    result = audit({"by": AABB, "label": [1, 0, 0, 0], "decision": [1, 0, 0, 0]})
    assert group(result, "b")["tpr"] == {"value": None, "low": None, "high": None}
    assert gap(result, "equalized_odds") == {"value": None, "low": None, "high": None, "left_out": [["b"]]}


def test_the_reason_for_an_undefined_rate_is_shown():
    text = evenhand.audit(by=AABB, label=[1, 0, 0, 0], decision=[1, 0, 0, 0]).to_text(details=True)
    assert "TPR is undefined in b: no one has a positive label" in text


def test_equal_groups_have_an_interval_from_zero(audit):
    assert gap(audit(selected(a=(10, 20), b=(10, 20), c=(10, 20))))["low"] == 0


def test_none_of_three_is_not_certain(audit):
    assert group(audit(selected(a=(5, 10), b=(0, 3))), "b")["selection_rate"]["high"] > 0.5


def test_an_empty_group_is_counted_as_unknown(audit):
    result = audit({"by": ["a", "a", "b", None], "decision": [1, 0, 1, 1]})
    assert (result["rows"], result["breakdowns"][0]["unknown"], result["overall"]["selected"]) == (4, 1, 3)


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical, pl.Series, pa.array])
def test_the_unknown_is_in_every_table_and_chart(container):
    result = evenhand.audit(
        by=container(["a", "a", "b", None]), label=[1, 0, 1, 0], score=[0.9, 0.2, 0.7, 0.6]
    )
    blocks = [
        block
        for section in result.document(evenhand.language.Language.EN).sections
        for block in section.blocks
    ]
    drawn = [block for block in blocks if hasattr(block, "caption")]
    assert len(drawn) == 12
    for block in drawn:
        assert ": 1 (in the total" in str(block) or "'(unknown)', '1'" in str(block)
    assert result.to_frame().filter(pl.col("kind") == "unknown")["n"].to_list() == [1]


def test_when_nobody_is_selected_ratios_are_undefined(audit):
    result = audit(selected(a=(0, 50), b=(0, 50)), require="impact_ratio>=0.8", selection_is="benefit")
    assert [group(result, name)["selection_rate"]["value"] for name in "ab"] == [0, 0]
    assert [group(result, name)["impact_ratio"]["value"] for name in "ab"] == [None, None]
    assert result["verdict"] == "undecided"


def test_none_of_a_hundred_is_a_clear_difference(audit):
    result = audit(selected(a=(50, 100), b=(0, 100)))
    assert group(result, "b")["impact_ratio"]["value"] == 0
    assert [finding["verdict"] for finding in result["findings"]] == ["clear_difference"]


def test_exactly_four_fifths_is_not_below(audit):
    result = audit(selected(a=(9, 15), b=(15, 20)))
    assert group(result, "a")["impact_ratio"]["value"] == 0.8
    assert result["selection"][0]["below_four_fifths"] is False


def test_one_group_has_no_gap_and_passes_no_gate(audit):
    result = audit(selected(a=(500, 1000)), require="impact_ratio>=0.8", selection_is="benefit")
    assert gap(result)["value"] is None
    assert result["verdict"] == "undecided"


def test_a_missing_decision_names_its_row(audit):
    with pytest.raises(InputError, match="row 3"):
        audit({"by": AABB, "decision": [1, 1, float("nan"), 1]})


def test_a_ratio_requirement_asks_for_the_direction(audit):
    denied = selected(a=(10, 100), b=(29, 100))
    with pytest.raises(InputError, match=r"selection.is"):
        audit(denied, reference="a", require="impact_ratio>=0.8")
    result = audit(denied, reference="a", require="impact_ratio>=0.8", selection_is="harm")
    assert group(result, "b")["impact_ratio"]["value"] == 71 / 90
    assert result["verdict"] != "met"
    assert result["selection"][0]["shortfall"] == pytest.approx(19)


def test_yes_or_blank_suggests_naming_the_blank(audit):
    hired = {"by": AABB, "decision": ["yes", "", "", ""]}
    with pytest.raises(InputError, match=r"rejected.''"):
        audit(hired)
    assert gap(audit(hired, rejected=""))["value"] == 0.5


@pytest.mark.parametrize("weight", [0.3, 0.7, 12.6])
def test_exactly_four_fifths_is_not_below_it_under_weights(weight):
    decision = [1] * 50 + [0] * 50 + [1] * 40 + [0] * 60
    result = evenhand.audit(by=["a"] * 100 + ["b"] * 100, decision=decision, weight=[weight] * 200)
    assert result["impact_ratio", "b"].value == 0.8
