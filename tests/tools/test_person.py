"""In every tool, a person's rows are one piece of evidence, and stay on one side of a split."""

import pickle
import shlex
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import evenhand
from evenhand.lab.own_table import read_dataset
from evenhand.language import Language
from evenhand.models.folds import assign_folds, take_sample
from evenhand.stats.changes import measure_change
from evenhand.stats.counts import Counts
from evenhand.tools.mitigation.experiment import Split

NOISE, SCORES = (Path(__file__).with_name(f"repeated_{name}.csv") for name in ("noise", "scores"))
SCORED = {"by": "sex", "label": "y", "score": "score"}
TOOLS = {
    "audit": lambda table, **more: evenhand.audit(table, **SCORED, within="job", **more),
    "ll144": lambda table, **more: evenhand.ll144(
        table, sex="sex", race="job", category=["x=White", "y=Asian", "z=Black"], score="score", **more
    ),
    "thresholds": lambda table, **more: evenhand.fit_thresholds(table, **SCORED, max_gap=0.25, **more),
    "mitigate": lambda table, **more: evenhand.mitigate(table, by="sex", label="y", inputs=["score"], **more),
    "proxies": lambda table, **more: evenhand.proxies(table, by="sex", inputs=["score", "job"], **more),
    "scan": lambda table, **more: evenhand.scan(
        table, label="y", score="score", inputs=["sex", "job"], **more
    ),
}


def people(count=300, rows=1, seed=0, noise=0.0):
    """Give each person `rows` rows, which differ only by `noise`."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(count), rows)
    own, luck = random.normal(size=(2, count))[:, who]
    job, weight = random.choice(["x", "y", "z"], count)[who], random.uniform(1, 3, count)[who]
    own = own + noise * random.normal(size=len(who))
    return pl.DataFrame(
        {
            "person_id": [f"WHO{number:05}" for number in who],
            "sex": np.array(["F", "M"])[who % 2],
            "job": job,
            "y": own + luck / 2 > 0,
            "score": 1 / (1 + np.exp(-own)),
            "w": weight,
        }
    )


def numbers(value, key=None):
    """List a result's numbers, under their keys."""
    if isinstance(value, dict):
        skipped = ("source", "fitted_on")
        return [pair for name, item in value.items() if name not in skipped for pair in numbers(item, name)]
    if isinstance(value, list):
        return [pair for item in value for pair in numbers(item, key)]
    return [(key, value)] if isinstance(value, int | float) else []


def limits(result):
    return [value for key, value in numbers(result.to_dict()) if key in ("low", "high")]


def width(estimate):
    return estimate.high - estimate.low


def test_a_scan_of_repeated_noise_confirms_nothing():
    assert evenhand.scan(NOISE, label="y", decision="d").findings == ()
    assert evenhand.scan(NOISE, label="y", decision="d", person="none", exclude="person_id").findings


def test_equal_groups_with_five_rows_each_seldom_differ():
    tables = [people(200, 5, seed) for seed in range(60)]
    assert sum(evenhand.audit(table, by="sex", score="score").findings[0].clear for table in tables) <= 5


def test_repeating_rows_certifies_no_more_than_listing_each_once():
    refusals = []
    for table in (SCORES, pl.read_csv(SCORES).unique("id")):
        with pytest.raises(evenhand.InputError, match="smallest bound") as refused:
            evenhand.fit_thresholds(table, **SCORED, max_gap=0.03)
        refusals.append([one.options.get("max_gap") for one in refused.value.problems[0].answers])
    assert refusals[0] == refusals[1]
    assert any(refusals[0])


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("noise", [0.5, 5])
def test_a_large_sample_has_the_cluster_robust_interval(noise, weight):
    table = people(6000, np.random.default_rng(1).integers(1, 9, 6000), noise=noise)
    rate = evenhand.audit(table, by="sex", decision="y", weight=weight)["selection_rate", "F"]
    own = table.filter(sex="F")
    model = sm.WLS(own["y"].to_numpy() * 1.0, np.ones(len(own)), own["w"].to_numpy() if weight else 1.0)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": own["person_id"].rank("dense").to_numpy()})
    assert rate.value == pytest.approx(fit.params[0])
    assert width(rate) == pytest.approx(np.ptp(fit.conf_int()), rel=0.04)


@pytest.mark.parametrize("tool", TOOLS)
def test_one_row_each_changes_no_number(tool):
    named, plain = TOOLS[tool](people(), person="person_id"), TOOLS[tool](people())
    assert numbers(named.to_dict()) == numbers(plain.to_dict())
    assert "stand for 300 people" in named.document(Language.EN).opening


@pytest.mark.parametrize("as_counts", [False, True])
def test_exact_duplicates_give_the_intervals_of_one_row_each(as_counts):
    options = {**SCORED, "by": ["sex", "job"]}
    once = evenhand.audit(people(60), **options)
    if as_counts:
        again = evenhand.audit(people(60).with_columns(n=7), **options, count="n", person="person_id")
    else:
        again = evenhand.audit(people(60, 7), **options)
    assert limits(again) == pytest.approx(limits(once), abs=1e-6)
    assert np.allclose(again.overall.calibration.limits(), once.overall.calibration.limits())
    needed = [result.check("demographic_parity<=0.01").checks[0].rows_needed for result in (once, again)]
    assert needed[1] == pytest.approx(7 * needed[0], rel=0.1)


def test_rows_without_an_id_are_each_someone_else():
    table = people(60, 3).with_columns(person_id=pl.when(sex="F").then("person_id"))
    result, plain = (evenhand.audit(table, **SCORED, person=name) for name in ("person_id", "none"))
    assert result["tpr", "M"].low == pytest.approx(plain["tpr", "M"].low)
    assert result["tpr", "F"].low < plain["tpr", "F"].low
    assert "120 people" in result.to_text()


def test_a_person_who_wins_in_one_group_and_loses_in_another_widens_the_difference():
    won = np.arange(2000) % 2 == 0
    result = evenhand.audit(
        by=np.repeat(["a", "b"], 2000), decision=np.append(won, ~won), person=np.tile(np.arange(2000), 2)
    )
    # Each person's difference is 1 or −1.
    assert width(result.findings[0].difference) == pytest.approx(2 * 1.96 / np.sqrt(2000), rel=0.04)


def test_a_person_in_every_stratum_counts_once():
    table = people(200).drop("job").join(pl.DataFrame({"job": list("vwxyz")}), how="cross")
    result = evenhand.audit(table, by="sex", decision="y", within="job")
    (pooled,), once = result.within[0].pooled, evenhand.audit(people(200), by="sex", decision="y")
    assert pooled.difference.to_dict() == pytest.approx(once.findings[0].difference.to_dict())
    assert not pooled.odds_ratio.defined
    assert result.to_dict()["selection"][0]["p_value"] is None
    assert "Fisher's test does not apply where a person has several rows" in result.to_text(details=True)


def test_each_stratum_is_judged_by_its_people():
    result = evenhand.audit(NOISE, by="sex", decision="d", within="city")
    assert result.within[0].pooled[0].higher_in == result.within[0].pooled[0].lower_in == ()


def test_a_saved_policy_keeps_what_its_rows_are_worth():
    once, again = (evenhand.fit_thresholds(people(300, rows), **SCORED, max_gap=0.25) for rows in (1, 6))
    assert again.thresholds == once.thresholds
    for policy in (again, evenhand.Policy.from_json(again.to_json()), pickle.loads(pickle.dumps(again))):
        assert policy == again
        assert limits(policy.expected) == pytest.approx(limits(once.expected), abs=1e-6)
        assert policy.confirmable() == once.confirmable()
        assert "300 people" in policy.to_text()
        assert "weighted" not in policy.expected.to_text()


def test_the_printed_audit_names_the_person(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = people(300, 6).rename({"person_id": "who"})
    policy = evenhand.fit_thresholds(table, **SCORED, max_gap=0.25, person="who", min_group=500)
    policy.apply(table, "decided.csv")
    finished = cli(*shlex.split(policy.to_text(details=True).splitlines()[-1])[1:])
    assert "Requirements: met" in finished.out
    assert "300 people" in " ".join(finished.out.split())


def counts_of(person, selected=None):
    return Counts(
        ("g",), (("a",), ("b",)), np.abs(person) % 2, np.ones(len(person), bool), selected, person=person
    )


def test_no_person_is_on_two_sides_of_a_split():
    random = np.random.default_rng(0)
    person = np.append(random.integers(100, size=900), np.full(100, -1))
    counts, split = counts_of(person), Split.of(counts_of(person))
    parts = [set(person[rows].tolist()) for rows in vars(split).values()]
    assert parts[0] & parts[1] == parts[0] & parts[2] == parts[1] & parts[2] == {-1}
    assert sorted(np.concatenate(list(vars(split).values()))) == list(range(1000))

    sample = take_sample([], counts, np.ones(1000, bool), named=False)
    entries = assign_folds(sample, [], random.integers(3, size=1000), 5)
    rows = pl.DataFrame({"person": person[entries.row], "fold": entries.fold, "n": entries.people})
    found = rows.group_by("person").agg(pl.col("fold").n_unique(), pl.col("n").sum()).sort("person")
    assert found["fold"].to_list() == [5] + [1] * 100
    assert found["n"].to_list() == np.bincount(person + 1).tolist()


def test_a_change_on_duplicates_is_as_sure_as_on_one_row_each():
    before, after = np.random.default_rng(0).random((2, 80)) < 0.5
    changes = []
    for rows in (np.arange(80), np.repeat(np.arange(80), 9)):
        change = measure_change(counts_of(rows, before[rows]), counts_of(rows, after[rows]))
        changes.append([value for key, value in numbers(change.to_dict()) if key in ("low", "high")])
    assert changes[1] == pytest.approx(changes[0], abs=1e-6)


def test_mitigate_is_no_surer_for_duplicates():
    once, again = (TOOLS["mitigate"](people(300, rows)).methods["baseline"].audit.overall for rows in (1, 8))
    assert width(again.rates["accuracy"]) == pytest.approx(width(once.rates["accuracy"]), rel=0.1)


def test_what_only_identifies_people_is_no_proxy():
    table = pl.read_csv(NOISE).with_columns(name="n" + pl.col("person_id"))
    assert not evenhand.proxies(table, by="sex").together.clear
    assert evenhand.proxies(table, by="sex", person="none").together.clear


def test_a_real_subgroup_and_a_real_proxy_are_still_found():
    table = people(1500, 4, noise=1).with_columns(
        d=(pl.col("job") == "x") | pl.col("y"), team=pl.col("sex") + pl.col("job")
    )
    found = evenhand.scan(table, decision="d", metric="selection_rate", inputs=["job", "sex"]).findings
    assert found[0].conditions[0].value == "x"
    assert evenhand.proxies(table, by="sex", inputs=["team"]).columns[0].giveaways


@pytest.mark.parametrize("tool", ["audit", "ll144", "thresholds"])
def test_engines_agree(tool):
    table = people(200, 4, noise=1).with_columns(pl.col("score").round(2))
    expected = dict(enumerate(value for _, value in numbers(TOOLS[tool](table, weight="w").to_dict())))
    for frame in (table.lazy(), duckdb.from_arrow(table.to_arrow())):
        result = TOOLS[tool](frame, weight="w")
        assert dict(enumerate(value for _, value in numbers(result.to_dict()))) == pytest.approx(expected)
        assert "200 people" in result.to_text()


@pytest.mark.parametrize("tool", TOOLS)
def test_every_opening_says_whose_the_rows_are_and_no_output_names_them(tool):
    found, named = TOOLS[tool](people(300, 4)), TOOLS[tool](people(300, 4), person="person_id")
    for lang, count in (("en", "300 people"), ("ko", "300명")):
        opening = found.to_text(lang).splitlines()[1]
        assert all(words in opening for words in ("person_id", count, "person none"))
        assert "person none" not in named.to_text(lang)
    everything = found.to_json() + found.to_markdown() + found.to_markdown("ko")
    assert not any(words in everything for words in ("WHO", "1,200 people", "1,200 applicants", "1,200명"))


def test_the_lab_asks_and_its_answer_works():
    with pytest.raises(evenhand.InputError, match="takes each row for a person") as asked:
        read_dataset(people(100, 3), by="sex", label="y", inputs=["score"])
    (answer,) = asked.value.problems[0].answers
    assert (
        read_dataset(people(100, 3), by="sex", label="y", inputs=["score"], **answer.options).info.rows == 300
    )


def test_too_few_people_to_split_are_refused():
    with pytest.raises(evenhand.InputError, match="0 calibration rows"):
        TOOLS["mitigate"](people(2, 40, noise=1), person="person_id")


def test_a_file_sorted_by_group_does_not_make_a_job_the_person():
    table = {
        "job_id": np.arange(30_000) % 25,
        "sex": np.repeat(["F", "M"], 15_000),
        "d": np.arange(30_000) % 2,
    }
    result = evenhand.audit(table, by="sex", decision="d")
    assert result.to_dict() == evenhand.audit(table, by="sex", decision="d", person="none").to_dict()


def test_an_id_that_keeps_to_only_one_column_of_groups_is_a_question():
    row = np.arange(4000)
    table = {"store_id": row % 25, "region": row % 25 % 3, "sex": row % 2, "d": row % 3 == 0}
    with pytest.raises(evenhand.InputError, match="but differ in 'sex'"):
        evenhand.audit(table, by=["sex", "region"], decision="d")


def test_an_id_saved_as_a_float_is_the_same_person():
    result = evenhand.audit(by=list("FFMM"), decision=[1, 1, 0, 0], person=["1", "1.0", "2", "2.0"])
    assert "stand for 2 people" in result.to_text()
