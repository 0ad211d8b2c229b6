"""The SQL expression, on real engines, against `decide`."""

import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pytest

from evenhand import InputError, Policy, fit_thresholds
from tests.tools.thresholds.test_deciding import GROUP_TYPES

AWKWARD = ["O'Brien", 'a "b"; DROP TABLE t; --', "back\\slash", "여성"]
SCORE, GROUP = 'the "score"', "group"


@pytest.fixture(scope="module")
def postgres():
    """Start a server of our own, which listens only on a socket in its folder."""
    found = [shutil.which("pg_ctl"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))]
    if os.name != "posix" or not any(found):
        pytest.skip("PostgreSQL is not installed")
    programs = Path(next(filter(None, found))).resolve().parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *words, text=None):
            settings = {"capture_output": True, "encoding": "utf-8", "cwd": folder, "user": user}
            done = subprocess.run([programs / program, *words], input=text, **settings)
            assert done.returncode == 0, done.stderr
            return done.stdout

        def query(script):
            words = (
                "-h",
                folder,
                "-p",
                "5432",
                "-U",
                "tester",
                "-d",
                "postgres",
                "-qAtX",
                "-v",
                "ON_ERROR_STOP=1",
            )
            return [int(line) if line else None for line in run("psql", *words, text=script).splitlines()]

        run("initdb", "-D", "data", "-U", "tester", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-k {folder} -p 5432 -c listen_addresses=''")
        try:
            yield query
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


@pytest.fixture(params=["duckdb", "sqlite", "postgres"])
def decide_in_sql(request):
    def decide(policy, groups, scores, group_type="TEXT", score_type="DOUBLE PRECISION"):
        rows = [(at, *row) for at, row in enumerate(zip(groups, scores, strict=True))]
        create = f'CREATE TEMP TABLE t (i INTEGER, "group" {group_type}, "the ""score""" {score_type})'
        select = f"SELECT {policy.to_sql()} FROM t ORDER BY i"
        if request.param == "postgres":
            cells = [["NULL" if cell is None else f"$${cell}$$" for cell in row] for row in rows]
            values = ", ".join(f"({', '.join(row)})" for row in cells)
            return request.getfixturevalue("postgres")(
                f"SET TIME ZONE 'UTC'; {create}; INSERT INTO t VALUES {values}; {select};"
            )
        with closing(
            duckdb.connect() if request.param == "duckdb" else sqlite3.connect(":memory:")
        ) as database:
            database.execute(f"SET TimeZone = 'UTC'; {create}" if request.param == "duckdb" else create)
            database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
            return [value for (value,) in database.execute(select).fetchall()]

    return decide


def fitted(names, scale=1.0, **options):
    random = np.random.default_rng(1)
    group = random.integers(len(names), size=1000)
    score = 1 / (1 + np.exp(-random.normal(group / 3 - 1, 2)))
    data = {GROUP: [names[at] for at in group], "y": random.random(1000) < score, SCORE: score * scale}
    return fit_thresholds(data, by=GROUP, label="y", score=SCORE, max_gap=0.02, confidence=None, **options)


def in_python(policy, groups, scores):
    decisions = policy.decide(by=groups, score=scores, skip_incomplete=True)
    return [None if np.isnan(value) else value for value in decisions]


@pytest.mark.parametrize("scale", [1.0, 850.0, 1e-9, 1e30])
def test_a_score_at_a_threshold_or_one_step_either_side(decide_in_sql, scale):
    policy = fitted(AWKWARD, scale)
    groups = [name for name in policy.thresholds for _ in range(3)]
    scores = [
        float(np.nextafter(cut, to)) for cut in policy.thresholds.values() for to in (-np.inf, cut, np.inf)
    ]
    assert decide_in_sql(policy, groups, scores) == in_python(policy, groups, scores) == [0, 1, 1] * 4


@pytest.mark.parametrize("score_type", ["REAL", "NUMERIC(12, 8)"])
def test_a_narrower_column_that_holds_the_threshold_reaches_it(decide_in_sql, score_type):
    policy = fitted(AWKWARD)
    groups = [name for name in policy.thresholds for _ in range(2)]
    scores = [round(cut - less, 8) for cut in policy.thresholds.values() for less in (1e-6, 0)]
    assert decide_in_sql(policy, groups, scores, score_type=score_type) == [0, 1] * 4


def test_what_python_refuses_is_null(decide_in_sql):
    groups, scores = ["c", None, "", "a", "a", "a", "a", "a"], [1, 1, 1, None, np.nan, np.inf, -np.inf, 1]
    assert decide_in_sql(fitted(["a", "b"]), groups, scores) == [None] * 7 + [1]


def test_only_the_spellings_seen_in_fitting_match(decide_in_sql):
    policy = fitted(["Female", " female ", "Male"])
    assert decide_in_sql(policy, ["Female", " female ", "FEMALE"], [1] * 3) == [1, 1, None]


@pytest.mark.parametrize(
    ("names", "group_type"),
    [([0, 1], "INTEGER"), ([0, 1], "DOUBLE PRECISION"), ([0.0, 1.0], "INTEGER"), ([False, True], "BOOLEAN")],
)
def test_numbers_and_booleans_match_whatever_the_columns_type(decide_in_sql, names, group_type):
    policy = fitted(names)
    stored = [False, True] if group_type == "BOOLEAN" else [0, 1]
    scores = [np.mean(list(policy.thresholds.values())).item()] * 2
    assert decide_in_sql(policy, stored, scores, group_type) == in_python(policy, names, scores) == [1, 0]


@pytest.mark.parametrize(("group_type", "dtype"), [("DOUBLE PRECISION", np.float64), ("REAL", np.float32)])
def test_bins_include_their_lower_edge(decide_in_sql, group_type, dtype):
    policy = fitted([0.1, 0.8, 30, -1], bins={GROUP: [0.7, 25]}, unknown=-1)
    values = [0.69, 0.7, 24.9, 25.0, 1e9, -1.0, np.nan]
    for cut in policy.thresholds.values():
        expected = in_python(policy, np.array(values, dtype), [cut] * 7)
        assert decide_in_sql(policy, values, [cut] * 7, group_type) == expected
        assert expected[-2:] == [None, None]


def test_everybody_and_nobody_still_need_a_score(decide_in_sql):
    data = {GROUP: list("aabb"), "y": [1, 1, 0, 0], SCORE: [1, 2, 1, 2]}
    policy = fit_thresholds(data, by=GROUP, label="y", score=SCORE, max_gap=1, confidence=None)
    assert decide_in_sql(policy, list("abab"), [-1e300, 1e300, None, None]) == [1, 0, None, None]


def test_sqlite_does_not_take_blank_text_for_a_score_of_zero():
    columns = """'a' AS "group", CAST(column1 AS TEXT) AS "the ""score""\" """
    rows = f"SELECT {columns} FROM (VALUES (''), ('NA'), ('0.99'))"
    with closing(sqlite3.connect(":memory:")) as database:
        decided = database.execute(f"SELECT {fitted(['a', 'b']).to_sql()} FROM ({rows})").fetchall()
    assert decided == [(None,), (None,), (1,)]


def test_the_columns_can_have_other_names():
    policy = Policy.load(Path(__file__).with_name("format-1.json"))
    rows = "(VALUES ('Male', 39, 0.5), ('Male', 39, 0.4), ('여성', 70, 0)) AS people (gender, years, p)"
    expression = policy.to_sql(by=["gender", "years"], score="p")
    assert duckdb.sql(f"SELECT {expression} FROM {rows}").fetchall() == [(1,), (0,), (1,)]
    assert policy.to_sql(by=["age", "sex"]) == policy.to_sql()
    with pytest.raises(InputError, match="needs 2"):
        policy.to_sql(by="gender")


@pytest.mark.parametrize(
    ("kind", "group_type"),
    [
        ("decimal", "DECIMAL(6, 2)"),
        ("decimal", "DECIMAL(20, 9)"),
        ("double", "DOUBLE PRECISION"),
        ("float", "REAL"),
        ("date", "DATE"),
        ("date", "TIMESTAMP"),
        ("datetime", "TIMESTAMP"),
        ("zoned", "TIMESTAMPTZ"),
        ("time", "TIME"),
        ("duration", "INTERVAL"),
    ],
)
def test_every_type_of_group_is_decided_as_in_memory(decide_in_sql, kind, group_type):
    values = GROUP_TYPES[kind].to_pylist() if kind != "float" else [0.1, 0.7, 3.0, 0.2]
    policy = fitted(values[:-1])
    groups, scores = zip(*product(values, policy.thresholds.values()), strict=True)
    # SQLite holds a midnight as text, in one of its own forms.
    stored = [re.sub(r",|(?<=00:00:00)\+00:00", "", str(group)) for group in groups]
    assert decide_in_sql(policy, stored, scores, group_type) == in_python(policy, list(groups), list(scores))


@pytest.mark.parametrize(
    ("names", "stored", "group_type"),
    [
        (["250.1", "250.2"], "250.10", "TEXT"),
        ([1.25, 2.5], "1.3", "DECIMAL(4, 1)"),
        ([1, 2], "10", "INTEGER"),
        (["2024-01-05 09:30:00", "2024-01-06 09:30:00"], "2024-01-05", "DATE"),
    ],
)
def test_a_value_that_is_only_near_a_group_is_null(decide_in_sql, names, stored, group_type):
    assert decide_in_sql(fitted(names), [stored], [1], group_type) == [None]
