import csv
import json
import re
import shlex

import numpy as np
import polars as pl
import pytest

from evenhand import Policy, fit_thresholds

COLUMNS = ("--by", "g", "--label", "y", "--score", "p")
EXACT = (*COLUMNS, "--confidence", "none")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    group = random.integers(2, size=4000)
    score = (1 / (1 + np.exp(-random.normal(group - 1, 2)))).round(2)
    columns = {"g": np.array(["a", "b"])[group], "y": (random.random(4000) < score).astype(int), "p": score}
    rows = pl.DataFrame({**columns, "split": ["calibration", "evaluation"] * 2000}).with_row_index("id")
    rows.write_csv("rows.csv")
    return rows


def test_fit_on_calibration_rows_apply_to_evaluation_rows_and_gate(cli, table):
    fit = cli(
        "thresholds",
        "rows.csv",
        *COLUMNS,
        "--max-gap",
        0.05,
        "--where",
        "split=calibration",
        "--out",
        "p.json",
    )
    assert "42 U.S.C. 2000e-2(l)" in fit.out
    assert len(re.findall(r"One threshold: ", fit.out)) == 2
    requirement = re.search(r"(?s)On 2,000 new rows.*--require '(.+?)'", fit.out)[1]
    assert cli("apply", "p.json", "rows.csv", "--where", "split=evaluation", "--out", "out.csv").status == 0
    assert pl.read_csv("out.csv")["split"].to_list() == ["evaluation"] * 2000
    gate = ("audit", "out.csv", "--by", "g", "--decision", "decision", "--require")
    assert cli(*gate, requirement).status == 0
    assert cli(*gate, "demographic_parity<=0.02").status == 3


@pytest.mark.parametrize(
    "goal",
    [
        "--constraint impact_ratio --min-ratio 0.8 --selection-is harm",
        "--constraint equalized_odds --max-gap 0.2 --by id --bins id=2000 --weight w",
    ],
)
def test_the_gate_that_it_suggests_works_as_printed(cli, table, goal):
    group = (
        pl.when(pl.col("id") < 6).then(pl.lit("c")).when(pl.col("id") < 9).then(pl.lit("-1")).otherwise("g")
    )
    label = pl.col("y").replace_strict({0: "it's not", 1: ">50K"})
    table.with_columns(g=group, y=label, w=1 + pl.col("id") % 2).write_csv("rows.csv")
    reading = ("--positive", ">50K", "--unknown=-1", "--min-group", 50)
    fit = cli("thresholds", "rows.csv", *COLUMNS, *reading, *goal.split(), "--out", "p.json")
    cli("apply", "p.json", "rows.csv", "--out", "decided.csv", "--skip-incomplete")
    gate = cli(*shlex.split(re.search("^evenhand (audit .*)", fit.out, re.MULTILINE)[1]))
    assert (gate.status, gate.err) == (0, "")


@pytest.mark.parametrize(
    "options",
    [
        {"constraint": "equalized_odds", "max_gap": 0.08, "false_negative_cost": 2},
        {"constraint": "impact_ratio", "min_ratio": 0.8, "selection_is": "harm", "confidence": 0.9},
        {"constraint": "equal_opportunity", "max_gap": 0, "confidence": None, "randomize": True, "salt": "s"},
        {"max_gap": 0.25, "single_threshold": True},
    ],
)
def test_the_command_gives_what_python_does(cli, table, options):
    words = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
    printed = cli("thresholds", "rows.csv", *COLUMNS, *words, "--format", "json", "--out", "p.json").json
    policy = fit_thresholds("rows.csv", by="g", label="y", score="p", **options)
    assert printed == json.loads(policy.to_json())
    assert Policy.load("p.json").rule == policy.rule
    korean = cli("thresholds", "rows.csv", *COLUMNS, *words, "--lang", "ko").out
    assert not re.search(r"\b(the|and|with|of)\b", korean)


def test_the_report_has_its_charts_and_the_other_formats_every_rule(cli, table, tmp_path):
    table.with_columns(g=pl.col("g").replace("a", "<script>a")).write_csv("rows.csv")
    fit = ("thresholds", "rows.csv", *COLUMNS, "--max-gap", 0.05)
    done = cli(*fit, "--report", "r.html", "--sql", "p.sql", "--out", "p.json", "--format", "csv")
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert report.count("<svg") == 3 * 2  # a broad and a narrow layout of each
    assert "<script" not in report
    assert (tmp_path / "p.sql").read_text(encoding="utf-8").strip() == Policy.load("p.json").to_sql()
    kinds = {row["kind"] for row in csv.DictReader(done.out.splitlines())}
    assert kinds == {"policy", "baseline", "single_threshold", "per_group", "without_margin", "frontier"}


def test_counts_equal_repeated_rows(cli, table):
    table.group_by("g", "y", "p").len().write_csv("counts.csv")
    goal = (*EXACT, "--max-gap", 0.03, "--format", "json")
    assert (
        cli("thresholds", "counts.csv", "--count", "len", *goal).json["groups"]
        == (cli("thresholds", "rows.csv", *goal).json["groups"])
    )


def test_ties_at_the_cut_are_decided_together(cli, table):
    label = [1, 1, 1, 1, 0, 0, 1, 1, 1, 0, 0, 0]
    pl.DataFrame(
        {"g": list("aaaaaabbbbbb"), "y": label, "p": [9, 5, 5, 5, 5, 1, 9, 8, 7, 3, 2, 1]}
    ).write_csv("t.csv")
    cli("thresholds", "t.csv", *EXACT, "--max-gap", 0.2, "--out", "p.json")
    cli("apply", "p.json", "t.csv", "--out", "out.csv")
    assert pl.read_csv("out.csv")["decision"][1:5].n_unique() == 1


def test_a_group_with_only_negative_labels(cli, table):
    small = (pl.col("id") % 10 == 0).alias("small")
    table.with_columns(
        g=pl.when(small).then(pl.lit("b")).otherwise(pl.lit("a")), y=pl.col("y") * ~small
    ).write_csv("t.csv")
    parity = cli("thresholds", "t.csv", *EXACT, "--max-gap", 0.1, "--format", "json").json
    assert parity["result"]["demographic_parity"] <= 0.1
    odds = cli("thresholds", "t.csv", *EXACT, "--max-gap", 0.1, "--constraint", "equalized_odds")
    assert odds.status == 2
    assert "undefined for 'b'" in odds.err


def test_a_refusal_writes_nothing_and_an_exact_fit_that_is_not_useful_says_so(cli, table, tmp_path):
    label = [1] * 5 + [0] * 5 + [1] * 2 + [0] * 8
    pl.DataFrame({"g": ["a"] * 10 + ["b"] * 10, "y": label, "p": label}).write_csv("t.csv")
    refused = cli("thresholds", "t.csv", *COLUMNS, "--max-gap", 0.1, "--out", "p.json")
    assert (refused.status, refused.out, (tmp_path / "p.json").exists()) == (2, "", False)
    assert "--confidence none" in refused.err
    assert "It selects nobody" in cli("thresholds", "t.csv", *EXACT, "--max-gap", 0.1).out
    as_json = cli("thresholds", "t.csv", *EXACT, "--max-gap", 0.1, "--format", "json")
    assert as_json.json["thresholds"] == {"a": "nobody", "b": "nobody"}
    assert "gap of at most 30.0 points" in as_json.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "rows.csv"], "overwrite the input"),
        (["--out", "p.html", "--report", "p.html"], "different files"),
        (["--confidence", "high"], "or none"),
        (["--holdout", "0"], "number of rows"),
        (["--randomize", "--sql", "p.sql", "--out", "p.json"], "cannot run in SQL"),
    ],
)
def test_bad_usage_changes_no_file(cli, table, tmp_path, words, message):
    done = cli("thresholds", "rows.csv", *COLUMNS, "--max-gap", 0.1, *words)
    assert done.status == 2
    assert message in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]
    assert pl.read_csv("rows.csv").height == table.height
