import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evenhand
from evenhand import Estimate, InputError
from evenhand.tools.compare.changes_text import with_interval

ROWS = 3_000


def table():
    """The new model marks women down."""
    random = np.random.RandomState(0)
    sex, chance = random.choice(["F", "M", ""], ROWS, p=[0.45, 0.5, 0.05]), random.rand(ROWS)
    p, q = chance.round(2), (chance + random.normal(0, 0.05, ROWS) - 0.15 * (sex == "F")).clip(0, 1).round(2)
    return pd.DataFrame(
        {
            "sex": sex,
            "age": random.randint(20, 60, ROWS),
            "y": (random.rand(ROWS) < chance).astype(int),
            "p": p,
            "q": q,
            "old": np.where(p >= 0.5, "Yes", "No"),
            "new": (q >= 0.5).astype(int),
            "p gaps": np.where(random.rand(ROWS) < 0.1, np.nan, p),
            "q gaps": np.where(random.rand(ROWS) < 0.1, np.nan, q),
            "old gaps": np.where(random.rand(ROWS) < 0.1, np.nan, p >= 0.5),
            "new gaps": np.where(random.rand(ROWS) < 0.1, np.nan, q >= 0.5),
            "n": random.randint(0, 4, ROWS),
            "w": random.rand(ROWS) + 0.5,
            "who": random.randint(500, size=ROWS),
        }
    )


TABLE = table()
MODELS = [{"decision": ["old", "new"]}, {"score": ["p", "q"]}]
FLAGS = ["--by", "sex", "--label", "y", "--decision", "old", "--decision", "new"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("compare") / "models.csv"
    TABLE.to_csv(path, index=False)
    return path


def leaves(value, without=(), at=()):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        parts = [leaves(one, without, (*at, key)) for key, one in items if key not in without]
        return {key: one for part in parts for key, one in part.items()}
    return {at: value}


def assert_same(first, second, without=()):
    assert leaves(first, without) == pytest.approx(leaves(second, without), abs=1e-9)


@pytest.mark.parametrize("models", MODELS)
@pytest.mark.parametrize(
    "options",
    [
        {"by": "sex"},
        {"by": ["sex", "age"], "bins": "age=40", "label": "y", "selection_is": "harm", "reference": "M"},
        {"by": "sex", "label": "y", "count": "n", "weight": "w", "where": "age>=30"},
        {"by": "sex", "label": "y", "person": "who", "confidence": 0.9},
    ],
)
def test_each_models_audit_is_that_of_its_column(path, models, options):
    ((role, columns),) = models.items()
    found = evenhand.compare(path, **models, **options).to_dict()["models"]
    assert [model["name"] for model in found] == columns
    for model, column in zip(found, columns, strict=True):
        assert_same(model["audit"], evenhand.audit(path, **{role: column}, **options).to_dict())
    old, new = (model["audit"]["breakdowns"] for model in found)
    for was, now, change in zip(old, new, found[1]["change"]["breakdowns"], strict=True):
        values = [part["gaps"]["demographic_parity"]["value"] for part in (was, now, change)]
        assert values[2] == pytest.approx(values[1] - values[0])


@pytest.mark.parametrize("models", [{"decision": ["old gaps", "new gaps"]}, {"score": ["p gaps", "q gaps"]}])
@pytest.mark.parametrize("label", ["y", None])
def test_a_row_that_one_model_lacks_is_left_out_of_all(models, label):
    (columns,) = models.values()
    with pytest.raises(InputError) as error:
        evenhand.compare(TABLE, by="sex", label=label, **models)
    assert error.value.problems[0].cause == "incomplete"
    found = evenhand.compare(TABLE, by="sex", label=label, skip_incomplete=True, **models)
    complete = TABLE.dropna(subset=columns)
    assert_same(
        found.to_dict(), evenhand.compare(complete, by="sex", label=label, **models).to_dict(), ["source"]
    )
    for model in found.models:
        assert sum(model.audit.source.skipped.values()) == ROWS - len(complete)


def test_auc_is_scikit_learns():
    result = evenhand.compare(TABLE, by="sex", label="y", score=["p", "q"], count="n", weight="w")
    old, new = (roc_auc_score(TABLE.y, TABLE[name], sample_weight=TABLE.n * TABLE.w) for name in "pq")
    assert [model.auc.value for model in result.models] == pytest.approx([old, new])
    assert result["q"].auc_change.value == pytest.approx(new - old)
    assert result["q"].auc_change.high < 0 < result["q"].auc.high - result["p"].auc.low


def test_who_gains_and_loses_is_counted():
    result = evenhand.compare(TABLE, by="sex", decision=["old", "new"], selection_is="harm")
    women = TABLE[TABLE.sex == "F"]
    counted, found = pd.crosstab(women.old, women.new), result.to_dict()["models"][1]
    assert found["change"]["groups"][0]["newly_selected"] == counted.loc["No", 1]
    assert found["change"]["groups"][0]["no_longer_selected"] == counted.loc["Yes", 0]
    assert found["decisions_changed"] == ((TABLE.old == "Yes") != TABLE.new).sum()
    assert "Clearly better: selection rate for F" in str(result)
    assert str(result).index("(lose)") < str(result).index("(gain)")


def test_arrays_and_thresholds_give_what_columns_do():
    expected = evenhand.compare(TABLE.assign(low=TABLE.p >= 0.3), by="sex", decision=["old", "low"])[1].change
    arrays = evenhand.compare(by=TABLE.sex, decision={"a": TABLE.old, "b": (TABLE.p >= 0.3).to_numpy()})
    cuts = evenhand.compare(TABLE, by="sex", score=["p", "p"], threshold=[0.5, 0.3])
    assert arrays["b"].change.to_dict() == cuts["p ≥ 0.3"].change.to_dict() == expected.to_dict()


def test_low_ranks_can_be_the_selected_ones():
    ranks = TABLE.assign(rank=(100 - 100 * TABLE.p).round(), new_rank=(100 - 100 * TABLE.q).round())
    options = {"by": "sex", "label": "y", "score": ["rank", "new_rank"], "threshold": 50}
    with pytest.raises(InputError, match="named like a rank"):
        evenhand.compare(ranks, **options)
    found = evenhand.compare(ranks, **options, lower_is_selected=True).to_dict()
    expected = evenhand.compare(TABLE, by="sex", label="y", score=["p", "q"]).to_dict()
    assert_same(found["models"], expected["models"], ["audit", "name"])


@pytest.mark.parametrize("engine", ["Parquet", "Polars lazy", "DuckDB", "Spark"])
def test_engines_give_the_same(engine, tmp_path, request):
    narrow = TABLE.astype({"q gaps": "float32"})
    narrow.to_parquet(data := tmp_path / "models.parquet")
    if engine == "Spark":
        data = request.getfixturevalue("spark").read.parquet(str(data))
    elif engine == "DuckDB":
        data = pytest.importorskip("duckdb").read_parquet(str(data))
    elif engine == "Polars lazy":
        data = pytest.importorskip("polars").scan_parquet(data)
    shared = {"by": "sex", "count": None if engine == "Spark" else "n", "skip_incomplete": True}
    for options in (
        {"decision": ["old", "new gaps"], "label": "y"},
        {"score": ["p gaps", "q gaps"], "threshold": 0.7, "label": "y"},
        {"score": "p", "pairs": "who"},
    ):
        found, expected = (evenhand.compare(one, **shared, **options) for one in (data, narrow))
        assert_same(found.to_dict(), expected.to_dict(), ["source", "auc"])
    if engine == "DuckDB":
        result = evenhand.compare(data, by="sex", label="y", score=["p", "q"])
        assert "There is no AUC" in str(result)
        with pytest.raises(InputError, match="in memory"):
            result.check("change.auc>=0")


@pytest.mark.parametrize(
    ("requirement", "status"),
    [
        ("change.equalized_odds<=0.02", 1),
        ("change.equalized_odds<=40%", 0),
        ("change.demographic_parity<=0.13", 3),
        ("change.accuracy>=-0.05", 0),
        ("change.impact_ratio>=-0.05", 1),
        ("demographic_parity<=0.08", 1),
        ("change.demographic_parity>=0", 2),
        ("change.auc>=0", 2),
        ("flip_rate<=0.1", 2),
        ("accuracy>=-0.1", 2),
    ],
)
def test_the_gate_has_the_audits_exit_statuses(cli, path, requirement, status):
    done = cli("compare", path, *FLAGS, "--selection-is", "benefit", "--require", requirement)
    assert done.status == status
    assert done.err.split(" ")[0] == ["", "Broken.", "Error:", "Undecided."][status]


def test_a_model_that_selects_nobody_does_not_pass_and_one_that_changes_nothing_says_so():
    result = evenhand.compare(
        TABLE.assign(none=0, same=TABLE.new), by="sex", decision=["new", "none", "same"]
    )
    gate = result.check("change.demographic_parity<=0.02")
    assert [check.verdict for check in gate.checks] == ["undecided", "met"]
    assert "same, against new. It changes no decision." in str(result)
    with pytest.raises(AssertionError, match="one decision for everybody"):
        result.require("change.demographic_parity<=0.02")


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_every_form_of_output(cli, path, tmp_path, lang):
    words = ["compare", path, *FLAGS, "--lang", lang, "--require", "change.equalized_odds<=0.02"]
    found = cli(*words, "--format", "json", "--report", tmp_path / "report.html").json
    change = found["models"][1]["change"]["gaps"]["equalized_odds"]
    assert (found["verdict"], found["requirements"][0]["estimate"]) == ("broken", change)
    rows = list(csv.DictReader(io.StringIO(cli(*words, "--format", "csv").out)))
    (row,) = [row for row in rows if (row["model"], row["metric"]) == ("new", "equalized_odds")]
    assert (float(row["change_low"]), rows[-1]["verdict"]) == (pytest.approx(change["low"]), "broken")
    for text in (
        cli(*words).out,
        cli(*words, "--format", "markdown").out,
        (tmp_path / "report.html").read_text("utf-8"),
    ):
        assert f"+{100 * change['low']:.1f}, +{100 * change['high']:.1f}" in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"decision": "old"}, "two or more"),
        ({"decision": ["old", "OLD"]}, "twice"),
        ({"decision": "old", "score": "p"}, "not both"),
        ({"score": ["p", "q"], "threshold": [0.1, 0.2, 0.3]}, "one for each"),
        ({"score": ["p", "age"]}, "outside 0 to 1"),
        ({"decision": ["old", "nwe"]}, "no column 'nwe'"),
    ],
)
def test_what_cannot_be_compared_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        evenhand.compare(TABLE, by="sex", **options)


@pytest.mark.parametrize(
    "options",
    [
        {"decision": ["p", "q"]},
        {"decision": ["old", "new"], "pairs": "who"},
        {"decision": "old", "pairs": "who", "label": "y"},
        {"decision": "old", "pairs": "who", "person": "age"},
        {"decision": ["old", "new"], "threshold": 0.5},
    ],
)
def test_every_answer_leads_to_a_result(options):
    with pytest.raises(InputError) as error:
        evenhand.compare(TABLE, by="sex", **options)
    answers = [answer for problem in error.value.problems for answer in problem.answers]
    assert answers
    for answer in answers:
        assert evenhand.compare(TABLE, by="sex", **options | answer.options).to_dict()["schema"] == 1


def test_a_clear_change_is_not_written_as_reaching_zero():
    assert with_interval(Estimate(0.011, 0.0003, 0.022), "impact_ratio") == "+0.011 [+0.0003, +0.0220]"
    assert with_interval(Estimate(0.011, -0.0003, 0.022), "impact_ratio") == "+0.011 [0.000, +0.022]"
