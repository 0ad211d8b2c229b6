from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from evenhand import GroupThresholds, Policy, PolicyWarning, fit_thresholds
from evenhand.stats.metrics import rate_values
from evenhand.tools.thresholds.drift import find_drift

GOAL = {"by": "g", "label": "y", "score": "p", "max_gap": 0.05, "confidence": None}


def drawn(rows=6000, seed=0, groups="ab"):
    random = np.random.default_rng(seed)
    score = random.random(rows).round(3)
    columns = {"g": random.choice(list(groups), rows), "y": random.random(rows) < score, "p": score}
    return pl.DataFrame(columns).with_row_index("row")


def sunk(rows, group="b"):
    return rows.with_columns(p=pl.when(g=group).then(pl.col("p") * 0.3).otherwise("p"))


def batch(policy, shifts, size):
    """Rows in which each group's selection rate is its rate in fitting, plus a shift."""
    rates = {group: policy.expected["selection_rate", group].value + shift for group, shift in shifts.items()}
    scores = [np.where(np.arange(size) < rate * size, 0.99, 0.01) for rate in rates.values()]
    return pl.DataFrame({"g": np.repeat(list(rates), size), "p": np.concatenate(scores)})


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_sunken_group_opens_the_summary_and_exits_1_with_the_file_written(cli):
    fit_thresholds(drawn(), **GOAL).save("p.json")
    rows = sunk(drawn(seed=1))
    rows.write_csv("new.csv")
    command, size = ("apply", "p.json", "new.csv", "--out"), (rows["g"] == "b").sum()
    done = cli(*command, "out.csv")
    assert (done.status, len(pl.read_csv("out.csv"))) == (1, len(rows))
    assert "Decisions\nDrift. Since fitting, the selection rate of b has fallen" in done.out
    assert f"b: 0 of {size:,} selected" in done.out
    assert "판정\n드리프트가 있습니다." in cli(*command, "out.csv", "--lang", "ko").out
    assert cli(*command, "out.csv", "--lang", "ko").err.startswith("경고: ")
    assert cli(*command, "-").status == 1

    allowed = cli(*command, "out.csv", "--allow-drift", "--format", "json")
    drift = allowed.json["drift"]
    assert (allowed.status, allowed.json["drifted"], drift["group"], drift["against"]) == (
        0,
        True,
        ["b"],
        ["a"],
    )
    fitted = Policy.load("p.json").expected
    now = pl.read_csv("out.csv").filter(g="a")["decision"].mean()
    then = fitted["selection_rate", "a"].value - fitted["selection_rate", "b"].value
    assert drift["move"]["value"] == pytest.approx(now - then)


def test_every_way_of_deciding_in_memory_warns():
    rows, new = drawn(), sunk(drawn(seed=1))
    policy, lottery = (fit_thresholds(rows, **GOAL, randomize=randomize) for randomize in (False, True))
    model = FrozenEstimator(LogisticRegression().fit(rows[["p"]], rows["y"]))
    estimator = GroupThresholds(model, confidence=None).fit(
        rows[["p"]], rows["y"], sensitive_features=rows["g"]
    )
    for decide in (
        lambda: policy.decide(new),
        lambda: policy.apply(new, "out.csv"),
        lambda: lottery.decide(new, id="row"),
        lambda: lottery.probability(new),
        lambda: estimator.predict(new[["p"]], sensitive_features=new["g"]),
    ):
        with pytest.warns(PolicyWarning, match="rate of b has fallen"):
            decide()


@pytest.mark.parametrize(
    ("shifts", "size", "drifted"),
    [
        ({"a": 0, "b": -0.04}, 50_000, False),  # sure, but small
        ({"a": 0, "b": -0.08}, 50_000, True),
        ({"a": 0, "b": -0.3}, 20, False),  # large, but unsure
        ({"a": -0.2, "b": -0.2}, 50_000, False),  # no difference moved
        ({"b": -0.3}, 50_000, False),
    ],
)
@pytest.mark.filterwarnings("ignore::evenhand.PolicyWarning")
def test_only_a_sure_move_of_five_points_in_a_difference_counts(shifts, size, drifted):
    policy = fit_thresholds(drawn(200_000), **GOAL)
    assert policy.apply(batch(policy, shifts, size), "out.csv").drifted == drifted


def test_the_fitting_rows_noise_counts_too():
    policy = fit_thresholds(drawn(200), **GOAL)
    assert not policy.apply(batch(policy, {"a": 0, "b": -0.15}, 50_000), "out.csv").drifted


def test_where_selection_harms_the_group_that_rose_is_named_first():
    policy = fit_thresholds(drawn(), **GOAL, selection_is="harm")
    with pytest.warns(PolicyWarning, match="rate of a has risen .* relative to that of b"):
        policy.decide(sunk(drawn(seed=1)))


def test_weights_and_counts_alone_are_not_drift():
    rows = drawn(20_000).with_columns(
        w=pl.when((pl.col("g") == "b") & (pl.col("p") > 0.5)).then(4).otherwise(1)
    )
    goal = GOAL | {"max_gap": 1}
    weighted = fit_thresholds(rows, **goal, weight="w")
    population = rows[np.repeat(np.arange(len(rows)), rows["w"])]
    assert not any(weighted.apply(table, "out.csv").drifted for table in (rows, population))
    counted = fit_thresholds(rows, **goal, count="w").apply(rows, "out.csv")
    assert not counted.to_dict()["drift_checked"]
    assert "Drift was not checked" in counted.to_text()


def test_a_released_policy_file_holds_all_that_the_check_needs():
    record = Policy.load(Path(__file__).with_name("format-1.json")).record
    size = np.full(len(record.decider.groups), 5000.0)
    assert find_drift(record, size * rate_values(record.confusion.mass, "selection_rate"), size) is None
    assert find_drift(record, size * (np.arange(len(size)) > 0), size) is not None
