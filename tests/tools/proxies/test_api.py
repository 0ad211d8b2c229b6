import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evenhand
from evenhand import InputError


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    sex = random.choice(["F", "M"], 2_000)
    job = np.where(random.random(2_000) < 0.6, np.where(sex == "F", "nurse", "miner"), "clerk")
    age = 45 + np.where(sex == "F", 1, 12) * random.choice([-1, 1], 2_000) + random.integers(-8, 9, 2_000)
    return pd.DataFrame({"sex": sex, "job": job, "age": age, "noise": np.arange(2_000) % 4})


def figures(result):
    return {key: value for key, value in json.loads(result.to_json()).items() if key != "source"}


def test_every_way_to_give_the_table_agrees(frame, tmp_path):
    frame.sort_values("sex").to_csv(tmp_path / "people.csv", index=False)
    inputs, expected = frame.drop(columns="sex"), figures(evenhand.proxies(frame, by="sex"))
    assert figures(evenhand.proxies(tmp_path / "people.csv", by="sex")) == expected
    assert figures(evenhand.proxies(pl.from_pandas(frame).lazy(), by="sex")) == expected
    assert figures(evenhand.proxies(inputs, by=frame["sex"])) == expected
    assert figures(evenhand.proxies(by=frame["sex"], inputs=inputs)) == expected


def test_a_table_of_counts_equals_its_rows(frame):
    counted = evenhand.proxies(frame.value_counts().reset_index(), by="sex", count="count")
    assert figures(counted) == figures(evenhand.proxies(frame, by="sex"))


def test_the_sentences_follow_the_numbers(frame):
    text = evenhand.proxies(frame, by="sex").to_text()
    assert "These columns give the group away." in text
    assert "A correlation would miss age." in text
    assert "The rest show no clear link." in text
    noise = evenhand.proxies(frame, by="sex", inputs=["noise"])
    assert "No clear proxy." in noise.to_text()
    assert "뚜렷한 대리 정보를 찾지 못했습니다." in noise.to_text("ko")
    assert "strongest" not in noise.to_text()


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_crossed_and_binned_groups_each_get_a_row(frame, lang):
    result = evenhand.proxies(frame, by=["sex", "age"], bins="age=45")
    assert len(result.together.groups) == 4
    assert "M / >=45" in result.to_text(lang)


@pytest.mark.parametrize("extreme", [1.7e308, 5e-324])
def test_extreme_numbers_give_a_defined_result(frame, extreme):
    frame["age"] = np.where(frame["sex"] == "F", -extreme, extreme)
    (column,) = evenhand.proxies(frame, by="sex", inputs="age").columns
    assert (column.auc.value, column.pearson) == pytest.approx((1, 1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": ["job", "age", "noise"]}, "no column is left"),
        ({"where": "sex=F"}, "needs two groups"),
        ({"min_group": -1}, "min_group must be"),
        ({"by": None}, "`by`"),
    ],
)
def test_bad_input_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        evenhand.proxies(frame, **{"by": "sex", **options})


def test_numbers_issued_by_group_are_flagged_and_measured_when_named(frame):
    frame["staff"] = frame.index + np.where(frame["sex"] == "F", 10_000, 20_000)
    assert "The order of staff follows the group." in evenhand.proxies(frame, by="sex").to_text()
    assert evenhand.proxies(frame, by="sex", inputs=["staff"]).together.auc.value > 0.98


def test_an_id_is_not_said_to_be_measured(frame):
    text = evenhand.proxies(frame[["sex"]].assign(row=frame.index), by="sex").to_text()
    assert "Nothing was measured." in text
    assert "not measured" in text
    assert "follows the group" not in text


def test_having_an_id_at_all_can_give_the_group_away(frame):
    frame["service"] = [f"S{row}" if sex == "M" else None for row, sex in frame["sex"].items()]
    strongest = evenhand.proxies(frame, by="sex").columns[0]
    assert (strongest.name, strongest.auc.value) == ("service", 1)


@pytest.mark.parametrize(
    "written",
    [
        lambda n: str(np.datetime64("2000-01-01") + np.timedelta64(n, "D")),
        lambda n: f"{30_000_000 + 997 * n:,}원",
    ],
)
def test_dates_and_amounts_of_won_keep_their_order(frame, written):
    numbers = np.random.default_rng(1).integers(5_000, size=len(frame)) + 2_500 * (frame["sex"] == "F")
    (column,) = evenhand.proxies(frame[["sex"]].assign(x=list(map(written, numbers))), by="sex").columns
    assert column.auc.value == pytest.approx(0.875, abs=0.02)


def test_weighted_shares_say_so(frame):
    assert (
        "by weight are"
        in evenhand.proxies(frame.assign(w=1 + frame["noise"]), by="sex", weight="w").to_text()
    )
