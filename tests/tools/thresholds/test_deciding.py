import warnings
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import dask.dataframe as dd
import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evenhand import InputError, PolicyWarning, fit_thresholds
from evenhand.tables import score_bins

LAZY = {
    "polars": lambda table: pl.from_arrow(table).lazy(),
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
    "dask": lambda table: dd.from_pandas(table.to_pandas(), npartitions=2),
}
GROUP_TYPES = {
    "decimal": pa.array(map(Decimal, ["1.50", "10.00", "0.00", "1.00"]), pa.decimal128(6, 2)),
    "double": pa.array([1 / 3, 1e-5, 1e20, 2.0]),
    "float": pa.array([0.1, 0.7, 3.0, 0.2], pa.float32()),
    "boolean": pa.array([True, False, None]),
    "date": pa.array([date(2024, 1, day) for day in (5, 6, 7)]),
    "datetime": pa.array(
        [datetime(2024, 1, 5, hour, 0, 0, part) for hour in (0, 9) for part in (0, 500_000)]
    ),
    "zoned": pa.array([datetime(2024, 1, 5, hour, tzinfo=UTC) for hour in (0, 9, 10)]),
    "nanoseconds": pa.array([datetime(2024, 1, 5, hour) for hour in (0, 9, 10)], pa.timestamp("ns")),
    "time": pa.array([time(9, 30), time(9, 30, 0, 500_000), time(10)]),
    "duration": pa.array([timedelta(hours=hours) for hours in (1.5, 24, 50, 3)]),
    "binary": pa.array([b"a", "여".encode(), b"\xff", b"\xfe"]),
    "category": pa.array(["a", "b", "c"]).dictionary_encode(),
}
"""Fitting sees all but the last value of each."""


def scored(rows=600, groups=("a", "b"), places=2):
    random = np.random.default_rng(0)
    group = random.integers(len(groups), size=rows)
    score = (1 / (1 + np.exp(-random.normal(group - 1, 2)))).round(places)
    label = (random.random(rows) < score).astype(int)
    age, other = random.integers(18, 70, rows), random.integers(2, size=rows)
    return pd.DataFrame(
        {"id": range(rows), "g": np.array(groups)[group], "h": other, "age": age, "y": label, "p": score}
    )


def fitted(rows, **options):
    return fit_thresholds(
        rows, **{"by": "g", "label": "y", "score": "p", "max_gap": 0.05, "confidence": None, **options}
    )


def by_hand(policy, names, scores):
    return [int(score >= policy.thresholds[name]) for name, score in zip(names, scores, strict=True)]


@pytest.fixture(scope="module")
def lottery():
    return fitted(scored(places=0).assign(y=scored()["y"]), max_gap=0, randomize=True)


def test_every_container_gives_the_same_array(tmp_path):
    rows = scored()
    policy, expected = fitted(rows), by_hand(fitted(rows), rows["g"], rows["p"])
    rows.to_csv(tmp_path / "rows.csv", sep=";", decimal=",", index=False)
    for data in (rows, pl.from_pandas(rows), pa.table(rows), rows.to_dict("list"), tmp_path / "rows.csv"):
        assert policy.decide(data).tolist() == expected
    assert policy.decide(by=rows["g"].tolist(), score=rows["p"].to_numpy()).tolist() == expected
    assert policy.decide(rows.rename(columns={"g": "x", "p": "z"}), by="x", score="z").tolist() == expected
    assert policy.decide(rows[:0]).tolist() == []


def test_float32_scores_are_decided_as_the_same_scores_in_any_other_form():
    rows = scored(places=1)
    narrow = rows.astype({"p": np.float32})
    for policy in (fitted(rows), fitted(narrow)):
        assert policy.decide(narrow).tolist() == policy.decide(rows).tolist()
        at = {"by": list(policy.thresholds), "score": np.float32(list(policy.thresholds.values()))}
        assert policy.decide(**at).tolist() == [1, 1]
        assert policy.decide(by=at["by"], score=np.nextafter(at["score"], np.float32(0))).tolist() == [0, 0]


@pytest.mark.parametrize("names", [[0, 1], [0.0, 1.0], ["0", "1"], ["0.0", " 1.0"]])
def test_groups_fitted_as_numbers_are_found_however_they_are_stored(names):
    rows = scored(groups=(0, 1))
    policy = fitted(rows)
    assert policy.decide(rows.assign(g=np.array(names)[rows["g"]])).tolist() == policy.decide(rows).tolist()


@pytest.mark.parametrize("person", [{"by": "a", "score": 0.5}, {"data": {"g": "a", "p": 0.5}}])
def test_one_persons_values_belong_in_lists(person):
    with pytest.raises(InputError, match="put each value in a list"):
        fitted(scored()).decide(**person)


def test_case_and_spaces_make_no_other_group():
    policy = fitted(scored())
    assert policy.decide(by=[" A", "a.", "B "], score=[0.9, 0.1, 0.9]).tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("g", "c", r"never seen, in 2 rows. The first is 'c' in row 3\. The policy's groups are 'a', 'b'"),
        ("g", None, "The first is a blank in row 3"),
        ("p", np.nan, "score: 'p' is missing or not a finite number in 2 rows. .* row 3"),
        ("p", np.inf, "'inf' in row 3"),
    ],
)
def test_a_row_that_cannot_be_decided_is_an_error_or_a_blank(column, value, message):
    rows = scored()
    policy, broken = fitted(rows), rows.copy()
    broken.loc[[2, 5], column] = value
    with pytest.raises(InputError, match=message):
        policy.decide(broken)
    expected = policy.decide(rows).astype(float)
    expected[[2, 5]] = np.nan
    np.testing.assert_array_equal(policy.decide(broken, skip_incomplete=True), expected)


def test_crossed_columns_are_matched_by_name_and_an_unseen_crossing_is_refused():
    rows = scored(2000, groups=(0, 1))
    seen = rows[(rows["g"] == 1) | (rows["h"] == 1)]
    policy = fitted(seen, by=["g", "h"])
    expected = by_hand(policy, seen["g"].astype(str) + " / " + seen["h"].astype(str), seen["p"])
    assert policy.decide(by=seen[["h", "g"]], score=seen["p"]).tolist() == expected
    with pytest.raises(InputError, match="The first is '0' / '0'"):
        policy.decide(rows)
    with pytest.raises(InputError, match="needs 2"):
        policy.decide(by=rows["g"], score=rows["p"])


def test_a_policy_carries_its_bins_and_what_means_unknown():
    rows = scored(2000)
    rows.loc[:5, "age"] = 999
    policy = fitted(rows, by="age", bins="age=25,40", unknown=999)
    ages, names = [-3, 24.9, 25, 39.9, 40, 500], ["<25", "<25", "25-<40", "25-<40", ">=40", ">=40"]
    for score in policy.thresholds.values():
        assert policy.decide(by=ages, score=[score] * 6).tolist() == by_hand(policy, names, [score] * 6)
    assert np.isnan(policy.decide(by=[999, None, "old"], score=[0.9] * 3, skip_incomplete=True)).all()


def test_nobody_and_everybody_hold_for_any_new_score():
    with pytest.warns(PolicyWarning, match="not useful"):
        policy = fit_thresholds(
            by=list("aabb"), label=[0, 0, 1, 1], score=[0.5] * 4, max_gap=0, confidence=None
        )
    assert len(set(policy.decide(by=list("abab"), score=[-1e300, -1e300, 1e300, 1e300]))) == 1


def test_scores_on_another_scale_are_decided_with_a_warning():
    rows = scored()
    with pytest.warns(PolicyWarning, match="outside the range") as caught:
        assert fitted(rows).decide(rows.assign(p=300 + 550 * rows["p"])).all()
    assert caught[0].filename == __file__


def test_shares_given_to_a_policy_fitted_on_percentages_are_pointed_out():
    rows = scored()
    with pytest.warns(PolicyWarning, match="selects 0.0% of these rows, where its rates in fitting"):
        fitted(rows.assign(p=100 * rows["p"])).decide(rows)


def test_one_score_is_pointed_out_only_when_it_is_far_out_of_range():
    policy = fitted(scored().assign(p=lambda rows: 600 + 200 * rows["p"]))
    assert policy.decide(by=["a"], score=[850]).tolist() == [1]
    with pytest.warns(PolicyWarning, match="outside the range"):
        policy.decide(by=["a"], score=[0.97])


def test_an_id_that_many_people_share_is_pointed_out(lottery):
    with pytest.warns(PolicyWarning, match="Distinct IDs in these 600 rows: 2"):
        lottery.decide(scored(places=0), id="h")


def test_a_person_gets_one_answer_in_any_order_batch_or_spelling_of_the_id(lottery):
    rows = scored(places=0)
    decisions, chance = lottery.decide(rows, id="id"), lottery.probability(rows)
    assert 0 < decisions[(chance > 0) & (chance < 1)].mean() < 1
    assert lottery.decide(rows[::-1], id="id").tolist() == decisions[::-1].tolist()
    assert [lottery.decide(rows[at : at + 1], id="id")[0] for at in range(60)] == decisions[:60].tolist()
    for ids in (rows["id"] * 1.0, *(rows["id"].map(form.format) for form in ("{}", "{}.0", " {:06}"))):
        assert lottery.decide(rows.assign(id=ids), id="id").tolist() == decisions.tolist()


def test_the_lottery_selects_at_its_stated_chance(lottery):
    rows = pd.concat([scored(places=0)] * 100, ignore_index=True)
    chance, decisions = lottery.probability(rows), lottery.decide(rows, id=rows.index.to_numpy())
    for value in np.unique(chance):
        assert decisions[chance == value].mean() == pytest.approx(value, abs=0.012)


def test_a_lottery_refuses_what_would_give_one_person_two_answers(lottery):
    rows = scored(places=0)
    for attempt, message in [
        (lambda: lottery.decide(rows), "needs each person's ID"),
        (lambda: lottery.decide(rows.assign(id=rows["id"].where(rows["id"] != 4)), id="id"), "id: .* row 5"),
        (lambda: lottery.decide(rows.assign(id=rows["id"] + 1e17), id="id"), "lost digits"),
        (lambda: lottery.decide(pl.from_pandas(rows).lazy(), id="id"), "share no hash"),
        (lottery.to_sql, "share no hash"),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()


def collected(frame):
    return nw.from_native(frame).collect(backend="polars").to_native().sort("id")


@pytest.mark.parametrize("engine", LAZY)
def test_a_lazy_frame_is_fitted_and_decided_where_it_lives(engine):
    rows = scored(2000, groups=("a", " B", "b"))
    options = {"by": ["g", "h", "age"], "bins": "age=40", "max_gap": 0.1}
    policy = fitted(LAZY[engine](pa.table(rows)), **options)
    assert policy.rule == fitted(rows, **options).rule
    rows.loc[[0, 1], "g"], rows.loc[2, "age"], rows.loc[[3, 4], "p"] = ["c", None], np.nan, [np.nan, np.inf]
    rows.loc[5, ["g", "h", "age", "p"]] = ["a", 0, 40, policy.thresholds["a / 0 / >=40"]]
    table = pa.table(rows).set_column(5, "p", pa.array(rows["p"].to_numpy()))  # keeps NaN apart from null
    lazy = LAZY[engine](table)
    decided = policy.decide(lazy)
    assert type(decided) is type(lazy)
    result = collected(decided)
    assert result.columns == [*rows.columns, "decision"]
    assert result["decision"][:6].fill_nan(None).to_list() == [None] * 5 + [1]
    np.testing.assert_array_equal(result["decision"].to_numpy(), policy.decide(rows, skip_incomplete=True))
    with pytest.raises(InputError, match="already has a column 'decision'"):
        policy.decide(decided)


@pytest.mark.parametrize("engine", LAZY)
def test_a_lazy_frame_can_select_everybody_in_one_group_and_nobody_in_another(engine):
    rows = pd.DataFrame(
        {"id": range(4), "g": [True, True, False, False], "y": [1, 1, 0, 0], "p": [1, 2, 1, 2]}
    )
    decided = fitted(rows, max_gap=1).decide(LAZY[engine](pa.table(rows)))
    assert collected(decided)["decision"].to_list() == [1, 1, 0, 0]


def test_too_many_scores_are_counted_in_bins_whose_edges_are_the_thresholds(monkeypatch):
    monkeypatch.setattr(score_bins, "MOST_CELLS", 400)
    rows = scored(3000, places=9)
    policy = fitted(LAZY["duckdb"](pa.table(rows)))
    selected = rows.assign(d=policy.decide(rows)).groupby("g")["d"].sum()
    assert selected.tolist() == [group["selected"] for group in policy.to_dict()["result"]["groups"]]
    assert f"{policy.source.asked.score_bins} fine bins" in policy.to_text()


@pytest.mark.parametrize("engine", LAZY)
def test_a_lazy_frame_keeps_its_column_names_and_can_be_filtered(engine):
    rows = scored().rename(columns={"g": " G", "h": "a.b"})
    decided = collected(fitted(rows).decide(LAZY[engine](pa.table(rows)), where="y=1"))
    assert decided.columns == [*rows.columns, "decision"]
    assert decided["decision"].to_list() == fitted(rows).decide(rows[rows["y"] == 1]).tolist()


def typed(values):
    """Give a table with these groups, and a policy that has not seen the last."""
    rows = scored(groups=range(len(values)))
    table = pa.table(rows).set_column(1, "g", values.take(rows["g"].to_numpy()))
    return table, fitted(table.filter((rows["g"] < len(values) - 1).to_numpy()))


@pytest.fixture(params=[*LAZY, "spark"])
def lazily(request, tmp_path):
    def read(table):
        if request.param in ("polars", "duckdb"):
            return LAZY[request.param](table)
        pq.write_table(table, path := str(tmp_path / "rows.parquet"), row_group_size=300)
        if request.param == "dask":
            return dd.read_parquet(path, split_row_groups=True, dtype_backend="pyarrow")
        return request.getfixturevalue("spark").read.parquet(path)

    return read


@pytest.mark.parametrize(
    ("lazily", "kind"),
    # Spark reads no times, nanoseconds or durations from Parquet, and Polars cannot take DuckDB's intervals.
    [
        (engine, kind)
        for engine in (*LAZY, "spark")
        for kind in GROUP_TYPES
        if (engine, kind)
        not in {("spark", "time"), ("spark", "nanoseconds"), ("spark", "duration"), ("duckdb", "duration")}
    ],
    indirect=["lazily"],
)
def test_a_lazy_frame_decides_every_type_of_group_as_memory_does(lazily, kind):
    table, policy = typed(GROUP_TYPES[kind])
    first = next(iter(policy.thresholds))
    for where in (None, f"g!={first}"):
        expected = policy.decide(table, where=where, skip_incomplete=True)
        decided = nw.from_native(policy.decide(lazily(table), where=where)).select("id", "decision")
        np.testing.assert_array_equal(collected(decided)["decision"].to_numpy(), expected)


@pytest.mark.parametrize(
    "where",
    [None, "t=", "t!=", "t!=X", ["t=x", "t=y"], ["age>=30", "age<50.5"], "p>0.5", "f<=0.7", "f=0.7", "f!="],
)
def test_a_lazy_frame_is_filtered_and_its_text_scores_read_as_in_memory(lazily, where):
    rows = scored()
    policy = fitted(rows)
    scores = [None, "n/a", "", " 0.9 ", "1e-1", *map(str, rows["p"][5:])]
    table = pa.table(rows).set_column(5, "p", pa.array(scores))
    table = table.append_column("t", pa.array(["x", " X", "y", "", None, "z"] * 100))
    table = table.append_column("f", pa.array([0.7, 0.8, None, np.nan] * 150, pa.float32()))
    with warnings.catch_warnings(action="ignore", category=PolicyWarning):
        expected = policy.decide(table, where=where, skip_incomplete=True)
    decided = nw.from_native(policy.decide(lazily(table), where=where)).select("id", "decision")
    np.testing.assert_array_equal(collected(decided)["decision"].to_numpy(), expected)


@pytest.mark.parametrize("engine", LAZY)
@pytest.mark.parametrize("kind", ["float", "nanoseconds", "zoned"])
def test_a_batch_that_holds_only_unseen_groups_or_only_one_is_decided(engine, kind):
    table, policy = typed(GROUP_TYPES[kind])
    for value in (GROUP_TYPES[kind][0], GROUP_TYPES[kind][-1]):
        batch = table.filter([one == value for one in table["g"]])
        decided = collected(policy.decide(LAZY[engine](batch)))["decision"].to_numpy()
        np.testing.assert_array_equal(decided, policy.decide(batch, skip_incomplete=True))
