"""An error is a question: each answer leads on, in Python and on the command line, in either language."""

import os
import pickle
import re
import shlex
from threading import Thread

import duckdb
import pandas as pd
import pytest

import evenhand
from evenhand import InputError

PAYS = "".join(f"{'FM'[pay % 2]},{pay // 2 % 2},{pay}\n" for pay in range(60))
TWO_IDS = "".join(f"{at // 2},u{at // 2},{'FM'[at // 2 % 2]},{at % 2}\n" for at in range(60))
SCORE = {"decision": None, "score": "d"}
QUESTIONS = {
    "pair": ("g,d\nF,in\nM,out\n", {}),
    "three values": ("g,d\nF,a\nM,b\nM,c\n", {}),
    "one side of three": ("g,d\nF,a\nM,b\nM,c\n", {"selected": "c"}),
    "the other side of three": ("g,d\nF,a\nM,b\nM,c\n", {"rejected": "c"}),
    "a value on neither side": ("g,d\nF,a\nM,b\nM,c\n", {"selected": "a", "rejected": "b"}),
    "a mistyped side": ("g,d\nF,hired\nM,out\n", {"selected": "hire"}),
    "a word or a blank": ("g,d\nF,Hired\nM,\nF,\nM,Hired\n", {}),
    "yes or a blank": ("g,d\nF,yes\nM,\nF,\nM,yes\n", {}),
    "yes or a blank, skipped": ("g,d\nF,yes\nM,\nF,\nM,yes\n", {"skip_incomplete": True}),
    "a missing word": ("g,d\nF,1\nM,NA\nM,0\n", {}),
    "a missing label": ("g,y,d\nF,1,1\nM,,1\nM,0,0\n", {"label": "y"}),
    "a side with no column": ("g,d\nF,1\nM,0\n", {"positive": "1"}),
    "scores as decisions": ("g,d\nF,0.2\nM,0.7\n", {}),
    "no decisions": ("g,y\nF,a\nM,b\n", {"decision": None, "label": "y", "positive": "a"}),
    "a needless threshold": ("g,d\nF,1\nM,0\n", {"threshold": 0.5}),
    "a missing score": ("g,d\nF,0.2\nM,n/a\n", SCORE),
    "a threshold in points": ("g,d\nF,20%\nM,70%\n", SCORE | {"threshold": 50}),
    "two units": ("g,d\nF,20%\nM,70\n", SCORE | {"threshold": 50}),
    "a decimal mark": ("g;d\nF;1,234\nM;7\n", SCORE | {"threshold": 5}),
    "two decimal marks": ("g;d\nF;1,5\nM;7.25\n", SCORE | {"threshold": 5}),
    "text to cut": ("g,d\n20,1\nold,0\n", {"bins": "g=30"}),
    "text to compare": ("g,d,x\nF,1,3\nM,0,old\n", {"where": "x>1"}),
    "a mistyped unknown": ("g,d\nF,1\nDeclined,0\n", {"unknown": "Decline"}),
    "a short row": ("g,d,x\nF,1,a\nM,0\nM,1,b\n", {}),
    "a total": ("x,g,d\na,F,1\nSubtotal,,1\nb,M,0\n", {}),
    "a margin": ("g,d,n\nF,1,3\nF,0,9\nM,1,8\nM,0,5\nAll,1,11\nAll,0,14\n", {"count": "n"}),
    "numbers of people": ("g,n,d\nF,40,1\nM,30,0\n", {"count": "n"}),
    "larger numbers of people": ("g,n,d\nF,40,3\nM,30,7\n", {"count": "n"}),
    "a count beside out_of": ("g,n,d\nF,40,3\nM,30,7\n", {"count": "n", "out_of": "n"}),
    "labels given once": ("g,d\nF,1\n,0\nM,1\n,1\n", {}),
    "a filter's labels given once": ("x,g,d\nA,F,1\n,M,0\nB,F,1\n,M,1\n", {"where": "x=A"}),
    "a label turned round": ("g,y,d\nF,0,0\nM,1,1\n", {"label": "y", "positive": "0"}),
    "a decision turned round": ("g,y,d\nF,no,0\nM,yes,1\n", {"label": "y", "selected": "0"}),
    "a second header": ("g,d\nsex,late\nF,1\nF,0\nM,1\n", {}),
    "a row of units": ("g,d\n,points\nF,0.9\nF,0.1\nM,1\n", SCORE),
    "units above another column": ("g,d,age\n,,years\nF,1,30\nF,0,41\nM,1,52\n", {}),
    "two IDs": ("id,user_id,g,d\n" + TWO_IDS, {}),
    "an encoding": ("g,d\n여성,1\n남성,0\n".encode("cp949"), {}),
    "Unicode text": ("g,d\n여성,1\n남성,0\n".encode("utf-16"), {}),
    "a needless sheet": ("g,d\nF,1\n", {"sheet": "A"}),
    "text among an input's numbers": (
        "g,d,pay\nF,1,-oops\n" + PAYS,
        {"by": None, "metric": "selection_rate"},
    ),
    "the decision as an input": (
        "g,d,pay\n" + PAYS,
        {"by": None, "metric": "selection_rate", "inputs": ["d", "pay"]},
    ),
}


def given(options):
    return {
        name: value for name, value in ({"by": "g", "decision": "d"} | options).items() if value is not None
    }


def tool(arguments):
    return "scan" if "metric" in arguments else "audit"


def problems_of(path, arguments):
    try:
        getattr(evenhand, tool(arguments))(path, **arguments)
    except InputError as error:
        return error.problems
    return ()


def flags(arguments):
    pairs = [
        (name, one)
        for name, value in arguments.items()
        for one in (value if isinstance(value, list) else [value])
    ]
    return [
        word for name, value in pairs for word in ("--" + name.replace("_", "-"), value) if word is not True
    ]


@pytest.mark.parametrize("name", QUESTIONS)
def test_every_answer_leads_to_a_result(name, write):
    path, arguments = write(QUESTIONS[name][0]), given(QUESTIONS[name][1])
    (problem,) = problems_of(path, arguments)
    assert problem.answers
    for answer in problem.answers:
        assert problems_of(path, given(dict.fromkeys(["by", "decision"]) | arguments | answer.options)) == ()


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.parametrize("name", QUESTIONS)
def test_the_command_prints_flags_that_work(name, lang, write, cli):
    path, arguments = write(QUESTIONS[name][0]), given(QUESTIONS[name][1])
    done = cli(tool(arguments), path, *flags(arguments), "--lang", lang)
    cause, *lines = done.err.splitlines()
    assert done.status == 2
    assert bool(re.search("니다|세요|나요", cause)) == (lang == "ko")
    for line, answer in zip(lines, problems_of(path, arguments)[0].answers, strict=True):
        kept = {name: value for name, value in arguments.items() if name not in answer.options}
        typed = shlex.split(re.sub(r"\(.*\)$", "", line.rpartition(": ")[2]))
        assert cli(tool(arguments), path, *flags(kept), *typed).status == 0


def test_independent_problems_come_in_one_run(write):
    path = write("g,y,p,x\nF,good,0.2,a\nM,bad,75%,b\nM,bad\nTotal,bad,0.4,c\nF,good,,d\n")
    causes = {problem.cause for problem in problems_of(path, {"by": "g", "label": "y", "score": "p"})}
    assert causes == {"ragged_row", "margin", "mixed_units", "unclear_sides", "incomplete"}
    assert [
        problem.cause for problem in problems_of(path, {"by": "sex", "decision": "hired", "label": "y"})
    ] == ["no_column"] * 2


def test_an_error_is_data_and_survives_a_pickle():
    with pytest.raises(InputError) as raised:
        evenhand.audit(by=["F", "M"], decision=["in", "out"])
    (problem,) = pickle.loads(pickle.dumps(raised.value)).to_dict("ko")["problems"]
    assert problem["cause"] == "unclear_sides"
    assert problem["answers"][0] == {
        "meaning": "'in' 값이 선정을 뜻합니다",
        "options": {"selected": ["in"], "rejected": ["out"]},
    }


def test_a_named_pipe_gives_what_it_was_last_fed(tmp_path):
    os.mkfifo(pipe := tmp_path / "rows.csv")
    for rows in (2, 4):
        Thread(target=pipe.write_text, args=["g,d\n" + "a,1\n" * rows], daemon=True).start()
        assert evenhand.audit(pipe, by="g", decision="d").overall.n == rows


def test_a_nested_value_on_any_line_of_json_is_refused(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text('{"g": ["a"], "d": 1}\n{"g": "b", "d": 0}\n')
    with pytest.raises(evenhand.InputError, match="'g'"):
        evenhand.audit(path, by="g", decision="d")


@pytest.mark.parametrize("bound", ["50k", "50kg"])
def test_a_unit_in_a_bound_is_not_dropped(bound):
    table = {"g": list("abab"), "d": [1, 0, 0, 1], "pay": [20_000, 30_000, 60_000, 70_000]}
    with pytest.raises(evenhand.InputError, match="only with a plain number"):
        evenhand.audit(table, by="g", decision="d", where=f"pay>{bound}")


def test_a_table_of_totals_is_offered_what_its_decision_is_out_of():
    table = {"sex": ["F", "M"], "applicants": [120, 180], "hired": [18, 54]}
    with pytest.raises(evenhand.InputError) as asked:
        evenhand.audit(table, by="sex", decision="hired")
    first = asked.value.problems[0].answers[0].options
    assert evenhand.audit(table, by="sex", decision="hired", **first)["selection_rate", "F"].value == 0.15


@pytest.mark.parametrize("copies", [1, 40_000])
def test_row_names_without_a_heading_do_not_shift_the_columns(tmp_path, copies):
    rows = pd.DataFrame(
        {"sex": list("FFMM"), "race": list("abab"), "seen": [1, 1, 1, 0], "hired": [0, 0, 1, 0]}
    )
    pd.concat([rows] * copies).to_csv(path := tmp_path / "rows.csv", index_label=False)
    with pytest.raises(evenhand.InputError, match="give that column a name"):
        evenhand.audit(path, by="race", decision="hired")


@pytest.mark.parametrize(
    "shape", ["ROLLUP (sex, dept)", "CUBE (sex, dept)", "GROUPING SETS ((sex, dept), ())"]
)
@pytest.mark.parametrize("columns", [{"by": "sex"}, {"by": ["sex", "dept"]}, {"by": "sex", "within": "dept"}])
def test_the_totals_of_sql_are_found(shape, columns):
    cells = "('F', 'A', 23, 69), ('F', 'B', 31, 65), ('M', 'A', 43, 71), ('M', 'B', 52, 85)"
    table = duckdb.sql(
        f"SELECT sex, dept, sum(k)::INT k, sum(n)::INT n FROM (VALUES {cells}) t(sex, dept, k, n) GROUP BY "
        f"{shape}"
    ).pl()
    with pytest.raises(evenhand.InputError, match="looks like a total"):
        evenhand.audit(table, **columns, decision="k", out_of="n")
    assert evenhand.audit(table, **columns, decision="k", out_of="n", totals="drop").overall.n == 290
