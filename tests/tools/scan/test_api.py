import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evenhand
from evenhand import InputError
from evenhand.tools.scan.findings import SCANNED


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    job, age = random.choice(["nurse", "miner", "clerk"], 6_000), random.integers(20, 60, 6_000)
    label = random.random(6_000) < 0.3
    wrong = random.random(6_000) < np.where((job == "miner") & (age >= 45), 0.6, 0.05)
    return pd.DataFrame({"job": job, "age": age, "y": label * 1, "d": (label ^ wrong) * 1})


def scan(data, **options):
    return evenhand.scan(data, **{"label": "y", "decision": "d", **options})


def figures(result):
    return {key: value for key, value in json.loads(result.to_json()).items() if key != "source"}


def test_a_finding_reads_as_a_sentence_with_its_counts(frame):
    result = scan(frame)
    (finding,) = result.to_dict()["findings"]
    assert finding["conditions"] == [{"column": "age", "at_least": 45}, {"column": "job", "value": "miner"}]
    assert finding["n"] == len(frame.query("job == 'miner' and age >= 45"))
    rate, apart = finding["rate"], {key: 100 * value for key, value in finding["difference"].items()}
    assert apart["value"] == pytest.approx(100 * (rate["value"] - finding["elsewhere"]["value"]))
    assert (
        f"Where age is 45 or more and job is miner ({finding['n']} people), the error rate is "
        f"{apart['value']:.1f} points higher than elsewhere ({apart['low']:.1f} to {apart['high']:.1f}). "
        f"Of {rate['denominator']} people checked, {rate['numerator']} got a wrong decision: "
        f"{rate['value']:.1%} ({rate['low']:.1%} to {rate['high']:.1%})"
    ) in result.to_text()


def test_every_way_to_give_the_table_agrees(frame, tmp_path):
    frame.sort_values(["y", "d"]).to_csv(tmp_path / "people.csv", index=False)
    expected = figures(scan(frame))
    assert figures(scan(tmp_path / "people.csv")) == expected
    assert figures(scan(pl.from_pandas(frame).lazy())) == expected
    assert figures(scan(frame.assign(d=frame["d"] * 0.9), decision=None, score="d")) == expected
    assert figures(scan(frame.value_counts().reset_index(), count="count")) == expected
    assert (
        figures(evenhand.scan(label=frame["y"], decision=frame["d"], inputs=frame[["job", "age"]]))
        == expected
    )


@pytest.mark.parametrize("metric", SCANNED)
@pytest.mark.parametrize("lang", ["en", "ko"])
def test_every_metric_has_its_sentences(frame, metric, lang):
    frame["y"] |= frame["age"] < 25
    result = scan(frame, metric=metric)
    assert f"{result.findings[0].inside.rate.value:.1%}" in result.to_text(lang)


def test_one_side_of_the_table_is_enough_for_its_own_rate(frame):
    assert scan(frame.drop(columns="y"), label=None, metric="selection_rate").findings
    assert "Selected" not in scan(frame.drop(columns="d"), decision=None, metric="base_rate").to_text()


def test_nothing_found_says_what_could_have_been_missed(frame):
    result = scan(frame, where="job=nurse")
    assert not result.findings
    assert "could have been missed even with its error rate as high as" in result.to_text()
    assert "too little data to tell" in scan(frame[:12]).to_text()
    assert result.to_frame()["subgroup"].to_list() == ["everyone"]


def test_a_stray_word_among_numbers_is_named_and_can_be_excused(frame):
    frame["age"] = ["Refused", *map(str, frame["age"][1:])]
    with pytest.raises(InputError, match=r"(?s)'Refused'.*unknown="):
        scan(frame)
    assert scan(frame, unknown="Refused").findings[0].conditions[0].at_least == 45


def test_extreme_numbers_give_a_defined_result(frame):
    frame["age"] = (frame["age"] + np.linspace(0, 0.9, len(frame)) - 40) * 8e306
    assert scan(frame).findings[0].inside.rate.value > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "f1"}, "metric must be one of 'error_rate'"),
        ({"label": None}, "`label`"),
        ({"inputs": ["y", "age"]}, "'y' is the label"),
        ({"decision": None}, "`decision`"),
        ({"exclude": ["job", "age"]}, "no column is left"),
        ({"selection_is": "good"}, "selection_is must be"),
    ],
)
def test_bad_input_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        scan(frame, **options)


def erring_where(frame, inside):
    wrong = np.random.default_rng(1).random(len(frame)) < np.where(inside, 0.9, 0.05)
    return frame.assign(d=frame["y"] ^ wrong)


@pytest.mark.parametrize("form", [None, "%Y-%m-%d", "%m/%d/%Y %H:%M"])
def test_dates_are_searched_as_ranges(frame, form):
    when = pd.Series(pd.date_range("2024-08-01", "2024-10-15", len(frame)))
    frame = erring_where(frame.assign(applied=when.dt.strftime(form) if form else when), when >= "2024-10-01")
    result = scan(frame)
    assert figures(result)["findings"][0]["conditions"] == [{"column": "applied", "at_least": "2024-10-01"}]
    assert "applied is 2024-10-01 or later" in result.to_text()
    assert "applied 값이 2024-10-01 이후인" in result.to_text("ko")


def test_one_bad_code_does_not_blame_its_neighbours(frame):
    frame["branch"] = 100 + np.arange(len(frame)) % 200
    (finding,) = figures(scan(erring_where(frame, frame["branch"] == 257)))["findings"]
    assert finding["conditions"] == [{"column": "branch", "value": "257"}]


def test_a_row_number_is_searched_only_when_named(frame):
    frame = erring_where(frame.assign(seq=frame.index), frame.index >= 5_000)
    assert figures(scan(frame))["identifiers"] == ["seq"]
    assert scan(frame, inputs=["seq", "age"]).findings[0].conditions[0].column == "seq"


def test_a_column_of_rare_values_is_not_called_searched(frame):
    result = scan(frame.assign(note=[f"note {row // 2}" for row in frame.index]))
    assert (result.found.columns, result.found.too_sparse) == (("age", "job"), ("note",))
    assert "too rare or empty: note." in result.to_text()


@pytest.mark.parametrize("pair", [("error_rate", "accuracy"), ("fnr", "tpr"), ("fpr", "tnr")])
def test_a_rate_and_its_complement_find_the_same(frame, pair):
    one, other = (scan(frame, metric=metric).findings[0] for metric in pair)
    assert (one.conditions, one.inside.denominator) == (other.conditions, other.inside.denominator)


def test_the_rest_of_a_finding_is_not_another(frame):
    assert len(scan(frame[["y", "d"]], label=None, metric="selection_rate").findings) == 1


def test_a_weighted_rate_says_so(frame):
    assert "decision. Weighted, the rate is" in scan(frame.assign(w=1 + frame["y"]), weight="w").to_text()


@pytest.mark.parametrize(("metric", "matters"), [("error_rate", False), ("selection_rate", True)])
def test_a_missing_direction_is_mentioned_only_where_it_changes_the_search(frame, metric, matters):
    assert ("benefit" in scan(frame, metric=metric).to_text()) == matters
