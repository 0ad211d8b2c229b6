import re

import pytest

from benchmarks.adult import adult_frame
from evenhand import mitigate

OUTCOME = ["--by", "sex", "--label", "income", "--positive", ">50K"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("mitigate") / "adult.csv"
    table = adult_frame().iloc[:4_000].replace({"Male": "<b>Male</b>"})
    table.to_csv(path, index=False)
    return path


def test_json_is_what_python_gives(cli, file):
    options = ["--inputs", "age, education-num", "--inputs", "relationship", "--strength", 0.5, "--seed", 3]
    printed = cli("mitigate", file, *OUTCOME, *options, "--format", "json").json
    inputs = ["age", "education-num", "relationship"]
    expected = mitigate(file, by="sex", label="income", positive=">50K", inputs=inputs, strength=0.5, seed=3)
    assert printed == expected.to_dict()
    assert printed["inputs"] == inputs


def test_it_says_what_got_worse_and_names_no_winner(cli, file):
    out = cli("mitigate", file, *OUTCOME, "--exclude", "fnlwgt,race").out
    assert out.index("Reweighing.") < out.index("Penalty.") < out.index("Thresholds.")
    assert re.search(r"Clearly worse: .*the false positive rate for Female \(\+", out)
    assert "Inputs: as numbers, age," in out
    assert "as categories, workclass, education," in " ".join(out.split())
    assert not re.search(r"fnlwgt|\b(best|winner|recommended|fair)\b", out)


@pytest.mark.parametrize(("lang", "words"), [("en", "Clearly worse"), ("ko", "분명히 나빠진 것")])
def test_the_report_has_its_charts_and_keeps_text_as_text(cli, file, tmp_path, lang, words):
    assert cli("mitigate", file, *OUTCOME, "--lang", lang, "--report", tmp_path / "fixes.html").status == 0
    page = (tmp_path / "fixes.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 2 * 3  # a broad and a narrow layout of each
    assert words in page
    assert "<b>Male" not in page


def test_a_copy_of_the_label_stops_the_command(cli, file):
    finished = cli("mitigate", file, *OUTCOME, "--inputs", "age,income")
    assert (finished.status, finished.out) == (2, "")
    assert "'income' is a copy of the label" in finished.err
