import csv
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

from evenhand import InputError, Policy, fit_thresholds
from evenhand.tables.readers import delimited


@pytest.fixture(autouse=True)
def _saved_policy(tmp_path, monkeypatch):
    """Save a policy, fitted on integer groups, with thresholds near 0.3 for group 0 and 0.7 for group 1."""
    monkeypatch.chdir(tmp_path)
    rows = {"g": [0, 0, 0, 1, 1, 1], "y": [0, 0, 1, 0, 1, 1], "p": [0, 0.2, 0.4, 0.6, 0.8, 1], "n": [100] * 6}
    fit_thresholds(rows, by="g", label="y", score="p", count="n", max_gap=1, confidence=None).save("p.json")


@pytest.fixture(params=["whole", "streamed"])
def either_size(request, monkeypatch):
    if request.param == "streamed":
        for name, size in (("SMALL_FILE", -1), ("CHUNK", 256), ("TAIL", 8)):
            monkeypatch.setattr(delimited, name, size)


def written(text, name="in.csv"):
    Path(name).write_bytes(text.encode())
    return name


def cells(name, separator=","):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.usefixtures("either_size")
def test_the_other_cells_pass_through_untouched(cli):
    source = written(
        ' Note ,G,p,,zip,zip\n"a, ""b""\r\nc",0,0.50,,007,1e3\n'
        '=1+1,1,.5,"", x ,NA\n-,0.0,10%,,,\n홍길동,1,0.9,,,\n'
    )
    assert cli("apply", "p.json", source, "--out", "out.csv", "--units", "read").status == 0
    assert [row[:-1] for row in cells("out.csv")] == cells(source)
    assert [row[-1] for row in cells("out.csv")] == ["decision", "1", "0", "0", "1"]
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf Note")


def test_semicolons_and_decimal_commas_stay(cli):
    cli("apply", "p.json", written("Scores for May\n\ng;p\n0;0,55\n1;0,55\n"), "--out", "out.csv")
    assert Path("out.csv").read_bytes() == b"g;p;decision\n0;0,55;1\n1;0,55;0\n"


def test_pipes_and_other_column_names(cli):
    done = cli(
        "apply",
        "p.json",
        written("k,s\n0,0.5\n"),
        "--by",
        "k",
        "--score",
        "s",
        "--column",
        "hired",
        "--out",
        "-",
    )
    assert done.out == "k,s,hired\n0,0.5,1\n"


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,0.5", "'2' in row 4"),
        (",0.5", "a blank in row 4"),
        ("1,", "a blank in row 4"),
        ("1,NaN", "'NaN' in row 4"),
    ],
)
def test_a_row_that_cannot_be_decided_stops_everything_or_is_left_blank(cli, row, message):
    source = written(f"g,p\n0,0.5\n1,0.5\n0,0.1\n{row}\n1,0.9\n{row}\n")
    Path("out.csv").write_text("earlier", encoding="utf-8")
    refused = cli("apply", "p.json", source, "--out", "out.csv")
    assert refused.status == 2
    assert f"in 2 rows. The first is {message}" in refused.err
    assert Path("out.csv").read_text(encoding="utf-8") == "earlier"
    summary = cli("apply", "p.json", source, "--out", "out.csv", "--skip-incomplete", "--format", "json").json
    assert [row[-1] for row in cells("out.csv")[1:]] == ["1", "0", "0", "", "1", ""]
    assert (summary["rows"], summary["selected"], summary["blank"]) == (6, 2, 2)


@pytest.mark.parametrize(
    ("text", "out", "message"),
    [
        ("g,p,Decision\n0,0.5,1\n", "out.csv", "already has a column 'decision'"),
        ("g,p\n0,0.5\n", "in.csv", "overwrite the input"),
        ("g,p\n0,0.5\n", "p.json", "overwrite the input"),
        ("g,p\n0,0.5\n", "out.xlsx", ".csv, .tsv or .parquet"),
        ("g,score\n0,0.5\n", "out.csv", "no column 'p'"),
        ("g,p\n0,0.5\n0,0,5\n", "out.csv", "has 3 cells"),
        ('g,p\n0,"1,234"\n', "out.csv", "decimal mark or a thousands separator"),
    ],
)
def test_bad_input_changes_no_file(cli, tmp_path, text, out, message):
    source = written(text)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = cli("apply", "p.json", source, "--out", out, "--skip-incomplete")
    assert done.status == 2
    assert message in done.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.usefixtures("either_size")
def test_parquet_keeps_its_types_and_its_text_is_safe_in_a_spreadsheet(cli):
    rows = pl.DataFrame({"g": [0, 1, 1], "p": np.float32([0.5, 0.5, 0.9]), "note": ["=1+1", None, "-5"]})
    rows.write_parquet("in.parquet")
    for out in ("out.parquet", "out.tsv"):
        cli("apply", "p.json", "in.parquet", "--out", out)
    assert pl.read_parquet("out.parquet").equals(
        rows.with_columns(decision=pl.Series([1, 0, 1], dtype=pl.Int8))
    )
    assert cells("out.tsv", "\t")[1:] == [
        ["0", "0.5", "'=1+1", "1"],
        ["1", "0.5", "", "0"],
        ["1", "0.9", "-5", "1"],
    ]


def test_a_workbook_and_several_files(cli):
    book = openpyxl.Workbook()
    for row in (["id", "g", "p"], [17, 0, 0.5]):
        book.active.append(row)
    book.save("in.xlsx")
    cli("apply", "p.json", "in.xlsx", "--out", "out.csv")
    assert cells("out.csv")[1] == ["17", "0", "0.5", "1"]
    cli("apply", "p.json", written("g,p\n0,0.5\n"), written("P,G\n0.5,1\n", "more.csv"), "--out", "out.csv")
    assert cells("out.csv") == [["g", "p", "decision"], ["0", "0.5", "1"], ["1", "0.5", "0"]]


def test_a_file_with_no_rows_gives_one_with_no_rows(cli):
    assert cli("apply", "p.json", written("g,p\n"), "--out", "out.csv").status == 0
    assert cells("out.csv") == [["g", "p", "decision"]]


@pytest.mark.usefixtures("either_size")
def test_a_lottery_gives_each_person_the_answer_that_python_does(cli):
    rows = pl.DataFrame({"g": ["a", "b"] * 50, "y": [1, 1, 1, 0, 0, 0, 0, 0, 1, 0] * 10}).with_row_index("id")
    rows = rows.with_columns(p=pl.col("y"))
    fit_thresholds(rows, by="g", label="y", score="p", max_gap=0, confidence=None, randomize=True).save(
        "p.json"
    )
    rows.reverse().with_columns(pl.col("id").cast(pl.Float64)).write_csv("in.csv")
    assert "--id" in cli("apply", "p.json", "in.csv", "--out", "out.csv").err
    cli("apply", "p.json", "in.csv", "--out", "out.csv", "--id", "id")
    expected = Policy.load("p.json").decide(rows, id="id")
    assert pl.read_csv("out.csv")["decision"].reverse().to_list() == expected.tolist() != rows["y"].to_list()


def test_scores_on_another_scale_are_pointed_out(cli):
    source = written("g,p\n" + "0,650\n" * 20)
    done = cli("apply", "p.json", source, "--out", "out.csv")
    assert "20 of 20 scores lie outside" in done.out
    assert "20 of 20 scores lie outside" in done.err
    assert re.search(r"100\.0% +33\.3%", done.out)
    assert "점수를 확인하세요" in cli("apply", "p.json", source, "--out", "out.csv", "--lang", "ko").out


def test_the_summary_is_never_written_over_the_input():
    applied = Policy.load("p.json").apply(written("g,p\n0,0.5\n", "in.html"), "out.csv")
    with pytest.raises(InputError, match="overwrite the input"):
        applied.to_html("in.html")


def test_the_summary_keeps_its_format_when_the_rows_go_to_standard_output(cli, tmp_path):
    rows, policy = tmp_path / "few.csv", tmp_path / "few.json"
    rows.write_text("g,y,p\n" + "a,1,0.9\na,0,0.1\nb,1,0.8\nb,0,0.2\n" * 50)
    columns = ["--by", "g", "--label", "y", "--score", "p"]
    cli("thresholds", rows, *columns, "--max-gap", 0.1, "--confidence", "none", "--out", policy)
    done = cli("apply", policy, rows, "--out", "-", "--format", "json")
    assert done.out.splitlines()[0] == "g,y,p,decision"
    assert {key: json.loads(done.err)[key] for key in ("schema", "selected")} == {
        "schema": 1,
        "selected": 100,
    }
