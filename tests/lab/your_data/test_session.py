import csv
import json
import re
import shlex
from inspect import signature
from pathlib import Path

import openpyxl
import pytest

import evenhand
from evenhand.lab.dataset import Dataset
from evenhand.lab.your_data.words import LABELS
from evenhand.tables.readers import delimited, workbook

AWKWARD = Path(__file__).parents[1] / "awkward"
SPELLING = re.compile(r"(?<![\w(])--[a-z]|`|[\ue000-\ue002]|\b(?!made)[a-z]+_[a-z]+(?:=|: )|\buse explain")


def said(reply):
    """Give all that the page would show, but for the command."""
    document = reply.get("document", {})
    blocks = [block for section in document.get("sections", ()) for block in section["blocks"]]
    texts = [document.get("opening"), [{**block, "spec": None} for block in blocks]]
    for problem in reply.get("problems", ()):
        assert not re.match("[a-z_, ]+: ", problem["text"])
        texts += [problem["text"], *(one["text"] for one in problem["answers"])]
    return json.dumps(texts, ensure_ascii=False)


def written(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_awkward_files_give_the_commands_result_and_no_word_of_its_flags(tab, awkward, cli, monkeypatch):
    for path, (steps, command) in awkward.items():
        tab.open(path)
        for step in (*steps, None):
            for tab.lang in ("ko", "en"):
                assert not SPELLING.search(said(tab.change())), path.name
            if step:
                tab.press(step) if isinstance(step, str) else tab.choose(**dict([step]))
        assert tab.json == cli(*command).json, path.name
        monkeypatch.chdir(path.parent)
        assert tab.json == cli(*shlex.split(tab.reply["command"])[1:], "--format=json").json


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_example_answers_every_question_with_no_column_chosen(tab, lang):
    tab.lang = lang
    tab.open()
    commands = []
    for task in ("selected", "funnel", "ll144", "paid"):
        assert not SPELLING.search(said(tab.choose(task=task)))
        commands.append(tab.reply["command"])
    commands.append(tab.change({"options": tab.reply["steps"][0]["change"]})["command"])
    roles = [re.findall(r" --(\w+)", command) for command in commands]
    assert roles == [
        ["by", "decision"],
        ["by", "stages"],
        ["sex", "race", "decision"],
        *[["by", "amount"]] * 2,
    ]
    assert commands[-1].startswith("evenhand explain")


@pytest.mark.parametrize("task", ["selected", "paid"])
def test_the_example_is_compared_within_its_jobs(tab, task):
    tab.open()
    tab.choose(task=task)
    sections = tab.choose(within="Job")["document"]["sections"]
    tables = [block for one in sections for block in one["blocks"] if block["type"] == "Table"]
    assert "Within each Job" in [one["heading"] for one in sections]
    assert any(table["columns"][0] == "Job" and table["rows"] for table in tables)


def test_every_option_of_the_tools_has_words_for_the_page():
    tools = (evenhand.audit, evenhand.explain, evenhand.ll144)
    options = {name for tool in tools for name in signature(tool).parameters}
    assert options - LABELS.keys() == {"data", "title", "note", "details"}


def test_a_results_advice_names_a_control_that_is_there(tab):
    assert "give the setting “Being selected is: a harm”" in said(tab.open())
    assert tab.control("selection_is")["label"] == "Being selected is"
    assert "Being selected is a harm." in said(tab.choose(selection_is="harm"))


def test_an_error_that_opens_with_an_argument_names_its_control(tab):
    tab.open()
    (problem,) = tab.choose(score="Test score")["problems"]
    assert re.fullmatch("Score: 'Test score' .* with the setting “Cut-off score”.", problem["text"])
    assert "must be a finite number" in said(tab.choose(threshold="high"))
    assert tab.choose(threshold="70")["command"].endswith("--score 'Test score' --threshold 70.0")


def test_a_decision_is_not_explained_by_its_own_earlier_stages_unless_they_are_ticked(tab):
    tab.open()
    assert "Similar people still differ" in said(tab.press("What accounts"))
    ticked = tab.control("inputs")["value"]
    assert ticked == ["Race", "Job", "Years of experience", "Current pay", "Test score", "Qualified"]
    assert "No clear gap among similar people" in said(tab.choose(inputs=[*ticked, "Passed interview"]))


def test_a_table_of_totals_is_not_taken_for_people_unasked(tab):
    assert "how many people each row stands for" in said(tab.open(AWKWARD / "months.csv"))
    assert "Audit of 48 decisions" in tab.press("No, each row")["document"]["title"]


def test_a_yes_or_no_with_a_rival_is_offered_first_but_not_chosen(tab, tmp_path):
    rows = [["note", "sex", "smoker", "d"], *[["x", "F", 1, 0], ["y", "M", 0, 1]] * 5]
    assert "Which column is meant for “Decision”?" in said(tab.open(written(tmp_path / "a.csv", rows)))
    _, likely, others = tab.control("decision")["groups"]
    assert likely == ["Likely", [["d", "d: 0, 1"], ["smoker", "smoker: 1, 0"]]]
    assert [name for name, _ in others[1]] == ["note", "sex"]


def test_what_was_said_of_one_column_is_not_applied_to_the_next(tab, tmp_path):
    rows = [["sex", "status", "first try"], *[["F", "A", "B"], ["M", "B", "C"], ["M", "C", "A"]] * 4]
    tab.open(written(tmp_path / "a.csv", rows))
    tab.choose(selected__1="selected", selected__2="rejected", selected__3="selected")
    assert tab.reply["command"].endswith("--rejected B --selected A --selected C")
    tab.choose(task="paid")
    assert "--selected A" in tab.choose(task="selected")["command"]
    assert "Which mean selected?" in said(tab.choose(decision="first try"))


def test_an_answer_is_listed_and_can_be_undone(tab):
    asked = said(tab.open(AWKWARD / "total_in_the_middle.csv"))
    tab.press("Leave such")
    assert said(tab.press("Totals and notes: left out")) == asked


@pytest.mark.parametrize(
    "top", [",sex,hired\n", "Hiring,2026,Q1,final\n\nid,sex,hired\n", "id,sex,hired\n\n"]
)
def test_the_header_is_found_with_a_blank_name_or_under_a_title(tab, tmp_path, top):
    (tmp_path / "a.csv").write_text(top + "1,F,1\n2,M,0\n3,M,1\n")
    assert tab.open(tmp_path / "a.csv")["command"].endswith("--by sex --decision hired")


def test_each_encoding_that_is_offered_shows_how_it_reads_the_file(tab, tmp_path):
    (path := tmp_path / "a.csv").write_bytes("sex,hired\n남자,1\n여자,0\n".encode("cp949"))
    (problem,) = tab.open(path)["problems"]
    samples = {one["change"]["encoding"]: one["sample"] for one in problem["answers"]}
    assert samples == {"cp1252": "sex, hired\n³²ÀÚ,1", "cp949": "sex, hired\n남자,1"}


def test_a_workbook_opens_at_its_table_and_asks_where_two_sheets_have_the_columns(tab, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for title, times in (("2025", 3), ("2026", 9)):
        sheet = book.create_sheet(title)
        for row in (["Hiring", None, "Confidential"], [], ["Name", "Sex", "Job", "Hired"]):
            sheet.append(row)
        for row in [["a", "F", "x", True], ["b", "M", "x", False]] * times:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert tab.open(tmp_path / "a.xlsx")["preview"]["columns"] == ["Name", "Sex", "Job", "Hired"]
    assert "Audit of 6 decisions" in tab.press("Read '2025'")["document"]["title"]
    assert "Audit of 18 decisions" in tab.choose(sheet="2026")["document"]["title"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "is empty"),
        (b"sex,hired\n", "no rows|Choose a column"),
        (b'sex,hired\n"F,1\nM,0\n', "double quote"),
        (b'{"sex": "F"}', "neither CSV nor a workbook"),
        ((AWKWARD / "glossary_sheet.xlsx").read_bytes()[:3000], "Cannot read a.csv as a workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not UTF-8"),
    ],
    ids=["empty", "header", "quote", "json", "cut short", "picture"],
)
def test_a_file_that_cannot_be_read_says_why(tab, tmp_path, content, expected):
    (tmp_path / "a.csv").write_bytes(content)
    reply = tab.open(tmp_path / "a.csv")
    assert re.search(expected, reply.get("prompt") or said(reply))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_change_of_column_does_not_parse_the_file_again(tab, tmp_path, monkeypatch, cli, suffix):
    rows = [["sex", "job", "hired"], *(["FM"[n % 2], "abc"[n % 3], int(n % 5 == 0)] for n in range(3000))]
    path = written(tmp_path / f"a{suffix}", rows)
    if suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    monkeypatch.setattr(delimited, "CHUNK", 64_000)
    monkeypatch.setattr(delimited, "_SHARING_FROM", 8_000)
    expected = cli("audit", path, "--by=job", "--decision=hired", "--format=json").json
    tab.open(path)
    if suffix == ".csv":
        assert len(tab.progress) > 3
        assert tab.progress == [*sorted(tab.progress)[:-1], 1]
    monkeypatch.setattr(delimited.Delimited, "_rows", None)
    monkeypatch.setattr(workbook, "_open", None)
    monkeypatch.setattr(delimited, "partial", lambda *_: None)
    tab.choose(by="job")
    assert tab.json == expected


def test_the_downloads_are_the_commands(tab, cli, tmp_path):
    tab.lang, path = "ko", AWKWARD / "ll144_na.csv"
    tab.open(path)
    tab.choose(selection_is="benefit")
    command = ["audit", path, "--by=sex", "--decision=hired", "--selection-is=benefit", "--lang=ko"]
    printed = cli(*command, "--format=csv", "--title=제목", "--note=<b>", "--report", tmp_path / "r.html").out
    assert tab.download("csv")["text"] == printed
    drawings = ["<svg></svg>"] * len(tab.download("html")["specs"])
    report = re.sub("<svg.*?</svg>", "<svg></svg>", (tmp_path / "r.html").read_text("utf-8"))
    assert tab.download("html", "제목", "<b>", drawings=drawings)["text"] == report


def test_the_chapters_get_the_table_without_the_decision_that_was_audited(tab):
    tab.open()
    assert not any(step.get("chapters") for step in tab.reply["steps"])
    assert tab.choose(label="Qualified")["steps"][-1]["chapters"]
    assert tab.change(chapters=True)["has_table"]
    info = Dataset.unpack(tab.session.table()).info
    assert (info.by, info.label, info.rows) == ("Sex", "Qualified", 1500)
    assert "Job" in info.inputs
    assert "Hired" not in info.inputs
