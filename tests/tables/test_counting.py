import os
import subprocess
import sys
import unicodedata
from collections import Counter
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evenhand
from evenhand import InputError
from evenhand.tables.counting import count_decisions, count_scores
from evenhand.tables.readers import engine

pytestmark = pytest.mark.usefixtures("any_size")

EDGES = np.arange(11) / 10
NEAR_EDGES = np.clip(np.concatenate([EDGES, np.nextafter(EDGES, -1), np.nextafter(EDGES, 2)]), 0, 1).tolist()
ROWS = st.tuples(
    st.sampled_from(["a", "b", None]),
    st.booleans(),
    st.sampled_from(NEAR_EDGES) | st.floats(0, 1),
    st.integers(1, 3),
    st.floats(0.5, 4),
)


def by_score(scores, threshold=None, **options):
    return count_decisions(None, by=["a"] * len(scores), score=scores, threshold=threshold, options=options)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=st.lists(ROWS, min_size=1, max_size=40), threshold=st.sampled_from(NEAR_EDGES) | st.floats(-1, 2))
def test_counts_equal_a_loop_over_the_rows(rows, threshold):
    expected = Counter()
    for group, label, score, count, weight in rows:
        key = (group, label, score >= threshold, sum(score >= edge for edge in EDGES[1:10]))
        expected[key] = expected[key] + count * np.array([1, weight, weight**2, weight * score])
    group, label, score, count, weight = map(list, zip(*rows, strict=True))
    options = {"count": count, "weight": weight}
    got, _ = count_decisions(None, by=group, label=label, score=score, threshold=threshold, options=options)
    keys = zip([got.groups[at][0] for at in got.group], got.label, got.selected, got.score_bin, strict=True)
    sums = np.column_stack([got.people, got.weight, got.weight_squared, got.weight * got.score])
    assert dict(zip(keys, sums.tolist(), strict=True)) == {
        key: pytest.approx(value.tolist()) for key, value in expected.items()
    }


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_score_at_an_edge_is_at_it_in_its_own_precision(dtype):
    edges = EDGES.astype(dtype)
    counts, _ = by_score(np.concatenate([edges, np.nextafter(edges[1:], dtype(0))]), 0.7)
    assert np.bincount(counts.score_bin, counts.people).tolist() == [2] * 9 + [3]
    assert counts.people[counts.selected].sum() == 7


@pytest.mark.parametrize("outside", [-5e-324, np.nextafter(1, 2), 700.0, -1e308])
def test_the_default_threshold_is_only_for_probabilities(outside):
    with pytest.raises(InputError, match=r"outside 0 to 1.*`threshold`"):
        by_score([0.0, 0.95, 1.0, outside])
    assert by_score([0.0, 0.95, 1.0, outside], 0.5)[0].score_bin is None


@pytest.mark.parametrize("threshold", [float("nan"), "0.5"])
def test_a_threshold_is_a_number(threshold):
    with pytest.raises(InputError, match="finite number"):
        by_score([0.5], threshold)


def test_spellings_are_one_group_under_the_commonest(tally):
    korean = unicodedata.normalize("NFD", "여성")
    by = ["Male", "Male", " male.", "ＭＡＬＥ", "여성", "여성", korean, "NA", "None", "", " ", "n/a"]
    counts, source = count_decisions(None, by=by, decision=[1] * 12, options={"unknown": "N/A"})
    assert tally(counts) == {("Male", 1): 4, ("여성", 1): 3, ("NA", 1): 1, ("None", 1): 1, (None, 1): 3}
    assert source.spellings["group"][" male."] == "Male"


def test_incomplete_rows_are_skipped_and_reported_for_each_group(tally):
    data = {"g": list("aaabbb"), "y": [1, 0, None, 1, 0, None], "p": [1, 0, 1, np.inf, 1, None]}
    with pytest.raises(InputError, match="label: 'y' is missing or unreadable in 2 rows"):
        count_decisions(data, by="g", label="y", score="p", options={})
    counts, source = count_decisions(data, by="g", label="y", score="p", options={"skip_incomplete": True})
    assert tally(counts) == {("a", 1, 1): 1, ("a", 0, 0): 1, ("b", 0, 1): 1}
    assert source.skipped == {("a",): 1, ("b",): 2}


def test_a_count_of_zero_stands_for_nobody_and_large_counts_do_not_wrap():
    count = np.array([0, 2**31 - 1, 2**31 - 1], dtype=np.int32)
    counts, _ = by_score([0.9, 0.1, 0.1], count=count, weight=np.full(3, 70_000, dtype=np.int32))
    assert counts.people[counts.selected].sum() == 0
    assert counts.weight_squared.sum() == pytest.approx((2**32 - 2) * 70_000**2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": [1, -1]}, "'-1' in row 2.*whole number from 0"),
        ({"count": [1, 1.5], "skip_incomplete": True}, "'1.5' in row 2.*whole number"),
        ({"weight": [1, -0.5], "skip_incomplete": True}, "'-0.5' in row 2"),
        ({"weight": [None, 1]}, "a blank in row 1"),
        ({"count": [0, 0]}, "nobody is counted"),
        ({"weight": [0, 0]}, "nobody is counted"),
        ({"weight": [1e200, 1]}, "row 1"),
    ],
)
def test_counts_and_weights_follow_their_rules(options, message):
    with pytest.raises(InputError, match=message):
        by_score([0.1, 0.9], **options)


SPLIT = pl.DataFrame(
    {
        "g": list("aabb"),
        "d": [1, None, 0, None],
        "split": ["Test", "train", " test", None],
        "year": [1.0, 2.0, 1.0, np.nan],
        "day": [date(2024, 1, 2), None] * 2,
        "new": [True, False] * 2,
    }
)


@pytest.mark.parametrize(
    "where",
    ["split=test", {"SPLIT": "test"}, {"year": 1}, ["year=1", "g=a", "g=b"], "day=2024-01-02", "new=true"],
)
def test_where_keeps_rows_before_they_are_checked(where, tally):
    counts, source = count_decisions(SPLIT, by="g", decision="d", options={"where": where})
    assert (tally(counts), source.filtered) == ({("a", 1): 1, ("b", 0): 1}, 2)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("split=tset", "no row has 'tset' in 'split'.*'train'"),
        (["split=train", "g=b"], "together"),
        ("split", "as in split=evaluation"),
        ("part=1", "where: there is no column 'part'"),
        ("split=", "a blank in row 4"),
        ({"year": None}, "a blank in row 4"),
    ],
)
def test_where_explains_itself(where, message):
    with pytest.raises(InputError, match=message):
        count_decisions(SPLIT, by="g", decision="d", options={"where": where})


@pytest.mark.parametrize("ages", [[24.9, 25, 39, 40, None, -1], ["24,9", "25", " 39", "40", "NA", "-1"]])
def test_bins_hold_their_lower_edge(ages, tally):
    options = {"bins": "age=25,40", "unknown": -1}
    counts, _ = count_decisions({"age": ages, "d": [1] * 6}, by="age", decision="d", options=options)
    assert tally(counts) == {("<25", 1): 1, ("25-<40", 1): 2, (">=40", 1): 1, (None, 1): 2}


@pytest.mark.parametrize(
    ("bins", "message"),
    [("age=25", "(?s)'old' in row 2.*unknown='old'"), ("age=40,25", "rising order"), ("d=1", "`by` columns")],
)
def test_bins_explain_themselves(bins, message):
    with pytest.raises(InputError, match=message):
        count_decisions({"age": ["1", "old"], "d": [1, 0]}, by="age", decision="d", options={"bins": bins})


def test_the_limit_counts_groups_and_not_spellings():
    names = [f"group {number}" for number in range(5000)]
    assert (
        len(count_decisions(None, by=[*names, "GROUP 1", None], decision=[1] * 5002, options={})[0].groups)
        == 5001
    )
    with pytest.raises(InputError, match="more than 5,000 groups"):
        count_decisions(None, by=[*names, "one more"], decision=[1] * 5001, options={})
    crossed = {"a": np.arange(6000) % 100, "b": np.arange(6000) // 100}
    with pytest.raises(InputError, match="'a' × 'b' has more than 5,000 groups"):
        count_scores(None, by=crossed, score=np.ones(6000), options={})


@pytest.mark.parametrize(("by", "decision", "message"), [("id", "d", "5,000 groups"), ("d", "id", "`score`")])
@pytest.mark.parametrize("repeats", [1, 20])
def test_an_id_is_refused_from_the_first_rows(by, decision, message, repeats, tmp_path):
    rows = pl.int_range(600_000)
    pl.select(id=rows // repeats, d=rows % 2).write_csv(tmp_path / "ids.csv")
    with (tmp_path / "ids.csv").open("a") as file:
        file.write('"a quote that never closes, and must never be reached')
    with pytest.raises(InputError, match=message):
        count_decisions(tmp_path / "ids.csv", by=by, decision=decision, options={})


def test_many_values_are_no_id_once_they_are_cut_or_filtered(write):
    path = write("pay,d\n" + "".join(f"{pay},{int(pay < 9)}\n" for pay in range(6000)))
    assert len(count_decisions(path, by="pay", decision="d", options={"bins": "PAY=3000"})[0].groups) == 2
    assert len(count_decisions(path, by="pay", decision="d", options={"where": "d=1"})[0].groups) == 9


def test_counting_in_batches_gives_the_same_counts(monkeypatch, tmp_path, tally):
    rows = pl.int_range(30_000)
    frame = pl.select(g=rows % 300, p=rows % 101 / 100)
    expected = count_decisions(frame, by="g", score="p", options={})[0]
    monkeypatch.setattr(engine, "FIRST_ROWS", 100)
    monkeypatch.setattr(engine, "_SLICE", 2_000)
    frame.write_parquet(tmp_path / "a.parquet")
    counts = count_decisions(tmp_path / "a.parquet", by="g", score="p", options={})[0]
    assert tally(counts) == tally(expected)
    assert counts.score == pytest.approx(expected.score)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a limit on address space")
def test_an_id_in_a_csv_file_is_refused_under_a_cap_of_1_gb(write):
    script = (
        "import os, resource; os.sched_setaffinity(0, list(os.sched_getaffinity(0))[:2])\n"
        "resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))\n"
        "from evenhand.cli.main import main; main()"
    )
    path = write("id,d\n" + "".join(f"person {number},1\n" for number in range(300_000)))
    words = ["audit", path, "--by", "id", "--decision", "d"]
    done = subprocess.run(
        [sys.executable, "-c", script, *words],
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | {"MALLOC_ARENA_MAX": "1"},
    )
    assert (done.returncode, "5,000 groups" in done.stderr) == (2, True)


def test_counting_a_file_imports_no_other_dataframe_library(write):
    script = (
        "import sys; from evenhand.tables.counting import count_decisions\n"
        "count_decisions(sys.argv[1], by='g', score='p', options={})\n"
        "print(*{'pandas', 'pyarrow', 'python_calamine', 'rich'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, write("g,p\na,1\n")], capture_output=True, check=True
    )
    assert not done.stdout.strip()


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7, 0.55])
def test_scores_beside_each_edge_are_counted_alike_in_an_engine_and_in_memory(precision, threshold):
    edges = np.array([*np.arange(1, 10) / 10, threshold], dtype=precision)
    scores = np.concatenate([np.nextafter(edges, precision(0)), edges, np.nextafter(edges, precision(1))])
    frame = pl.DataFrame({"g": ["a"] * len(scores), "y": 1, "p": scores})
    for data in (frame, frame.lazy()):
        overall = evenhand.audit(data, by="g", label="y", score="p", threshold=threshold).overall
        assert overall.selected == np.sum(scores >= edges[-1])
        assert overall.calibration.people.tolist() == np.bincount(np.digitize(scores, edges[:9])).tolist()
