import csv
import io

import pandas as pd
import pytest

NAMES = ["bias", "metrics", "tradeoffs", "mitigation"]


def test_the_terminal_gives_the_results_and_markdown_the_whole_lesson(cli):
    table, markdown = (cli("chapter", "mitigation", "--format", kind).out for kind in ("table", "markdown"))
    for figure in ("85.0%", "0.180", "0.068", "0.097", "0.008", "0.335"):
        assert figure in table
        assert figure in markdown
    for prose in ("Kamiran", "You can change the data", "Raise λ from 0"):
        assert prose in markdown
        assert prose not in table


@pytest.mark.parametrize("name", NAMES)
def test_every_chapter_prints_in_korean(cli, name):
    out = cli("chapter", name, "--lang", "ko", "--sample", 1500).out
    assert "여성" in out
    assert "Female" not in out


def test_the_terminal_has_the_intervals_that_the_page_shows(cli):
    assert "PPV gap" in cli("chapter", "metrics").out
    assert "24/48" in cli("chapter", "tradeoffs").out


def test_csv_has_a_row_for_each_pair_or_rate(cli):
    pairs, rates = (
        list(csv.DictReader(io.StringIO(cli("chapter", name, "--format", "csv").out)))
        for name in ("tradeoffs", "metrics")
    )
    assert len(pairs) == 289
    assert (pairs[1]["threshold_Female"], pairs[1]["threshold_Male"]) == ("0.1", "0.15")
    assert [row["value"] for row in rates if (row["group"], row["metric"]) == ("Female", "tpr")] == ["0.5"]


@pytest.mark.parametrize(
    ("option", "rule"),
    [
        ("--keep=1.2", "from 0 to 1"),
        ("--threshold=nan", "from 0 to 1"),
        ("--strength=-1", "from 0 to 10"),
        ("--seed=-1", "from 0 to 4,294,967,295"),
        ("--t0=0.33", "steps of 0.05"),
        ("--sample=10", "'48842'"),
        ("--inputs=agee", "'age'"),
    ],
)
def test_a_bad_setting_is_refused_with_its_rule(cli, option, rule):
    finished = cli("chapter", "metrics", option)
    assert (finished.status, finished.out) == (2, "")
    assert option.split("=")[0] in finished.err
    assert rule in finished.err


def test_a_setting_of_another_chapter_is_not_ignored_silently(cli):
    assert "--strength has no effect" in cli("chapter", "metrics", "--strength", 2).err


def test_the_example_audits_to_the_numbers_of_the_chapter(cli, tmp_path):
    path = tmp_path / "adult.csv"
    assert cli("example", path, "--seed", 3).status == 0
    rows = pd.read_csv(path)
    assert rows.split.tolist() == ["train"] * 3600 + ["calibration"] * 1200 + ["evaluation"] * 1200
    assert list(rows.columns[[0, 9, 14, 15, 16]]) == ["age", "sex", "income", "split", "score"]

    options = ["--by=sex", "--label=income", "--positive=>50K", "--score=score", "--where=split=evaluation"]
    audited = cli("audit", path, *options, "--format=json").json["breakdowns"][0]
    taught = cli("chapter", "metrics", "--seed=3", "--format=json").json["audit"]["breakdowns"][0]
    assert audited["gaps"] == taught["gaps"]


def test_a_bad_seed_or_path_writes_nothing(cli, tmp_path):
    assert "--seed" in cli("example", tmp_path / "adult.csv", "--seed=-1").err
    assert "folder does not exist" in cli("example", tmp_path / "no" / "adult.csv").err
    assert "'adult.csv'" in cli("example", tmp_path / "adult.xlsx").err
    assert not list(tmp_path.iterdir())


def test_replacing_a_file_is_said(cli, tmp_path):
    assert ["replacing the" in cli("example", tmp_path / "a.csv").err for _ in range(2)] == [False, True]
