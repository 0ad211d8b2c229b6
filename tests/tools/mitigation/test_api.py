import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fairlearn.metrics import demographic_parity_difference, equalized_odds_difference
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.adult import adult_frame
from benchmarks.mitigation import INPUTS, WORDS, scikit_learn_encoder
from evenhand import FairLogisticRegression, InputError, mitigate

ADULT = adult_frame().iloc[:3_000][[*INPUTS, "sex", "race", "income"]]
ORDER = np.random.RandomState(0).permutation(len(ADULT))
TRAIN, CALIBRATION, EVALUATION = (ADULT.iloc[rows] for rows in np.split(ORDER, [1_800, 2_400]))


def compared(table=ADULT, **settings):
    return mitigate(
        table, **{"by": "sex", "label": "income", "positive": ">50K", "exclude": "race"} | settings
    )


def truth(rows):
    return rows["income"] == ">50K"


def cost(rows, decisions, strength=1):
    gap = demographic_parity_difference(truth(rows), decisions, sensitive_features=rows["sex"])
    return np.mean(decisions != truth(rows)) + strength * gap


@pytest.fixture(scope="module")
def result():
    return compared()


@pytest.fixture(scope="module")
def baseline():
    model = make_pipeline(
        scikit_learn_encoder(dense=True), LogisticRegression(solver="newton-cholesky", tol=1e-12)
    )
    return model.fit(TRAIN, truth(TRAIN))


def test_every_method_can_be_rebuilt_from_its_settings(result, baseline):
    methods = result.to_dict()["methods"]
    assert list(methods) == ["baseline", "reweighing", "penalty", "thresholds"]
    weights = methods["reweighing"]["weights"]
    weight = [
        weights[sex]["positive" if y else "negative"]
        for sex, y in zip(TRAIN["sex"], truth(TRAIN), strict=True)
    ]
    encode = baseline[0].transform
    reweighed = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(
        encode(TRAIN), truth(TRAIN), weight
    )
    penalised = FairLogisticRegression(strength=methods["penalty"]["strength"])
    penalised.fit(TRAIN[INPUTS], truth(TRAIN), sensitive_features=TRAIN["sex"])
    cuts = EVALUATION["sex"].map(methods["thresholds"]["thresholds"])
    for name, decisions in {
        "baseline": baseline.predict(EVALUATION),
        "reweighing": reweighed.predict(encode(EVALUATION)),
        "penalty": penalised.predict(EVALUATION[INPUTS]),
        "thresholds": baseline.predict_proba(EVALUATION)[:, 1] >= cuts,
    }.items():
        audit = methods[name]["audit"]
        odds = equalized_odds_difference(truth(EVALUATION), decisions, sensitive_features=EVALUATION["sex"])
        assert audit["rows"] == 600
        assert audit["overall"]["accuracy"]["value"] == pytest.approx(np.mean(decisions == truth(EVALUATION)))
        assert audit["breakdowns"][0]["gaps"]["equalized_odds"]["value"] == pytest.approx(odds)


@pytest.mark.parametrize("strength", [0, 0.1, 1])
def test_tuning_finds_the_least_cost_on_the_calibration_rows(baseline, strength):
    fixes = compared(strength=strength).fixes
    score, y, women = (
        baseline.predict_proba(CALIBRATION)[:, 1],
        truth(CALIBRATION),
        CALIBRATION["sex"] == "Female",
    )
    errors, rates = [], []
    for rows in (women, ~women):
        selected = score[rows] >= np.append(score[rows], 2)[:, None]
        errors.append((selected != y[rows].to_numpy()).sum(axis=1) / len(y))
        rates.append(selected.mean(axis=1))
    least = (np.add.outer(*errors) + strength * np.abs(np.subtract.outer(*rates))).min()
    cuts = np.where(women, fixes.thresholds["Female",], fixes.thresholds["Male",])
    assert cost(CALIBRATION, score >= cuts, strength) == pytest.approx(least)

    strengths = [step.strength for step in fixes.path]
    path = FairLogisticRegression().path(
        TRAIN[INPUTS], truth(TRAIN), strengths, sensitive_features=TRAIN["sex"]
    )
    costs = [cost(CALIBRATION, model.predict(CALIBRATION[INPUTS]), strength) for model in path]
    assert fixes.chosen.strength == strengths[np.argmin(np.round(costs, 12))]


def test_nothing_is_chosen_on_the_evaluation_rows(result):
    changed = ADULT.copy()
    changed.loc[EVALUATION.index, ["income", "age"]] = [">50K", 99]
    fixes = compared(changed).fixes
    assert (fixes.thresholds, fixes.path, fixes.weights) == (
        result.fixes.thresholds,
        result.fixes.path,
        result.fixes.weights,
    )


def test_a_lazy_frame_and_a_pickle_give_the_same(result):
    assert compared(pl.from_pandas(ADULT).lazy()).to_dict()["methods"] == result.to_dict()["methods"]
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_counts_equal_repeated_rows():
    times = np.arange(len(ADULT)) % 3
    repeated = compared(ADULT.loc[ADULT.index.repeat(times)])
    assert compared(ADULT.assign(n=times), count="n").to_dict()["methods"] == repeated.to_dict()["methods"]


def test_the_unit_of_survey_weights_does_not_matter(result):
    weight = 1.0 + np.arange(len(ADULT)) % 5
    small, large = (compared(ADULT.assign(w=weight * unit), weight="w").fixes for unit in (1, 1024))
    assert small.thresholds == pytest.approx(large.thresholds)
    assert small.thresholds != pytest.approx(result.fixes.thresholds)


def test_ids_are_left_out_and_named(result):
    with_ids = compared(ADULT.assign(row=ADULT.index, name=[f"p{row}" for row in ADULT.index]))
    assert (with_ids.inputs, with_ids.identifiers) == (tuple(INPUTS), ("row", "name"))
    assert with_ids.categorical == tuple(WORDS)
    assert with_ids.to_dict()["methods"] == result.to_dict()["methods"]
    assert "Left out as IDs or dates: row and name." in with_ids.to_text()


def test_missing_inputs_and_groups_lose_no_row():
    holed = ADULT.mask(np.random.RandomState(0).rand(*ADULT.shape) < 0.1).assign(income=ADULT["income"])
    audit = compared(holed).methods["thresholds"].audit
    assert audit.overall.n == 600
    assert audit.breakdowns[0].unknown == holed.loc[EVALUATION.index, "sex"].isna().sum()


def test_crossed_groups_and_small_ones():
    result = compared(by=["sex", "race"], exclude=(), min_group=20, constraint="equalized_odds")
    assert [len(breakdown.by) for breakdown in result.methods["penalty"].audit.breakdowns] == [1, 1, 2]
    sizes = EVALUATION.groupby(["sex", "race"]).size()
    assert list(result.fixes.thresholds) == list(sizes.index[sizes >= 20])
    assert "given no fix: Female / " in result.to_text()


def test_a_group_without_positives_suits_parity_but_not_odds():
    table = ADULT.assign(sex=np.where(~truth(ADULT) & (ADULT.index % 4 == 0), "b", "a"))
    result = compared(table)
    assert json.loads(result.to_json())["methods"]["reweighing"]["weights"]["b"]["positive"] is None
    assert "TPR —: no one has a positive label" in result.to_text(details=True)
    with pytest.raises(InputError, match="nobody with a positive label in 'b'"):
        compared(table, constraint="equalized_odds")


def test_closing_the_gap_by_selecting_nobody_is_said():
    random = np.random.RandomState(0)
    group = random.choice(list("ab"), 2_000)
    table = pd.DataFrame({"g": group, "x": random.rand(2_000), "y": random.rand(2_000) < 0.1})
    assert "It selects 0.0% of people" in mitigate(table, by="g", label="y").to_text()


def test_the_summary_says_who_is_at_each_end_of_the_gap(result, baseline):
    rates = pd.Series(baseline.predict(EVALUATION), EVALUATION["sex"]).groupby("sex").mean()
    ends = f"Female. Its selection rate is {rates['Female']:.1%}, against {rates['Male']:.1%} for Male"
    fixed = {one.name: one.rates["selection_rate"] for one in result.methods["reweighing"].breakdown.groups}
    assert (
        f"highest for Male ({fixed['Male']:.1%}) and lowest for Female ({fixed['Female']:.1%})"
        in result.to_text()
    )
    assert ends in " ".join(result.to_text().split())


def test_records_hold_each_change_beside_its_value(result):
    frame = result.to_frame("pandas")
    accuracy = frame[frame["group"].isna() & (frame["metric"] == "accuracy")].set_index("method")
    assert accuracy["change"][1:].to_numpy() == pytest.approx(
        accuracy["value"][1:] - accuracy["value"]["baseline"]
    )


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (
            ADULT.assign(rich=truth(ADULT)),
            {},
            r"(?s)'rich' is a copy of the label.*exclude=\['race', 'rich'\]",
        ),
        (ADULT.assign(title=ADULT["sex"].str[0]), {}, "'title' is a copy of the group 'sex'"),
        (ADULT, {"inputs": ["age", "sex"]}, "'sex' is a copy of the group"),
        (ADULT, {"inputs": ["wage"]}, "wage"),
        (ADULT[["sex", "race", "income"]], {}, "No column is left"),
        (ADULT[truth(ADULT)], {}, "both a positive and a negative"),
        (ADULT[ADULT["sex"] == "Male"], {}, "two groups"),
        (ADULT.assign(sex=ADULT.index // 2 / 7), {}, "too many to compare.*`bins`"),
        (ADULT[:8], {}, "rows"),
        (ADULT.assign(n=10**6), {"count": "n"}, "at most 20,000,000"),
        (ADULT, {"constraint": "parity"}, "constraint must be one of"),
        (ADULT, {"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_is_refused(table, settings, message):
    with pytest.raises(InputError, match=message):
        compared(table, **settings)
