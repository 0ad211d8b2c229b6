import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evenhand
from evenhand import InputError

# The worked examples in the city's rule, as others quote them. Each table has its own total.
EXAMPLES = pd.read_csv(Path(__file__).with_name("ll144_examples.csv"), dtype={"published_impact_ratio": str})
TABLES = ["sex", "race", "intersectional"]


def ratios(result, table):
    return {
        tuple(group["group"]): group["impact_ratio"]["value"]
        for group in result["breakdowns"][table]["groups"]
    }


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("example", ["selection", "scoring"])
def test_the_rules_worked_examples(example, table, cli, tmp_path):
    published = EXAMPLES[(EXAMPLES.example == example) & (EXAMPLES.table == table)]
    rows = pd.concat(
        [
            published.assign(x=1, n=published.selected),
            published.assign(x=0, n=published.n - published.selected),
        ]
    )
    if example == "scoring":
        # People of unknown category hold the median at 0, since these tables do not each split in half.
        rows = pd.concat([rows, pd.DataFrame({"x": [0], "n": [100]})])
    rows[["sex", "race", "x", "n"]].to_csv(tmp_path / "example.csv", index=False)
    columns = {
        "sex": "sex",
        "race": "race",
        "count": "n",
        "decision" if example == "selection" else "score": "x",
    }
    result = cli(
        "ll144", tmp_path / "example.csv", *(f"--{k}={v}" for k, v in columns.items()), "--format=json"
    ).json
    assert result["breakdowns"] == evenhand.ll144(rows, **columns).to_dict()["breakdowns"]
    ours = ratios(result, TABLES.index(table))
    highest = (published.selected / published.n).max()
    for row in published.itertuples():
        ratio = ours[tuple(value for value in (row.sex, row.race) if isinstance(value, str))]
        assert ratio == pytest.approx(row.selected / row.n / highest)
        # The rule divides rates that it has already rounded, which can move the last digit by one.
        assert ratio == pytest.approx(
            float(row.published_impact_ratio), abs=10 ** (2 - len(row.published_impact_ratio))
        )


@pytest.mark.parametrize("scores", [[1, 2, 3, 4, 5, 6], [1, 2, 2, 2, 2, 9], [10, 20, 30, 40, 50]])
def test_the_scoring_rate_counts_those_above_the_whole_samples_median(scores):
    sex = (["F", "M", None] * 2)[: len(scores)]
    for count in (None, [3] * len(scores)):
        result = evenhand.ll144(sex=sex, race=["Asian"] * len(scores), score=scores, count=count)
        assert result.median == np.median(scores)
        assert result["selection_rate"].value == np.mean(scores > np.median(scores))


def test_hispanic_or_latino_takes_precedence_over_race():
    given = {
        "sex": ["F"] * 5,
        "race": ["White", "Black", None, "White", "White"],
        "decision": [1, 0, 1, 0, 1],
    }
    for ethnicity in (
        ["Hispanic or Latino"] * 3 + ["Not Hispanic or Latino", None],
        ["Y", "y", "Y", "N", ""],
    ):
        race = evenhand.ll144(**given, ethnicity=ethnicity).breakdowns[1]
        assert {group.name: group.n for group in race.groups} == {"Hispanic or Latino": 3, "White": 2}
    coded = ["H", "H", "H", "NH", "NH"]
    with pytest.raises(InputError, match="'H', 'NH'"):
        evenhand.ll144(**given, ethnicity=coded)
    assert evenhand.ll144(**given, ethnicity=coded, hispanic="h")["n", "Hispanic or Latino"] == 3


def test_categories_under_two_percent_are_listed_without_a_ratio():
    given = {
        "sex": ["F"] * 5,
        "race": ["Asian", "Asian", "Black", "Black", "White"],
        "decision": [1, 0, 1, 0, 1],
        "count": [168, 169, 2, 5, 6],
    }
    assert evenhand.ll144(**given)["impact_ratio", "White"].value == 1
    result = evenhand.ll144(**given, exclude_small=True)
    assert ratios(result.to_dict(), 1) == {
        ("Asian",): 1,
        ("Black",): pytest.approx(2 / 7 / (168 / 337)),
        ("White",): None,
    }
    assert result["selection_rate", "White"].value == 1


def test_every_format_gives_the_unknown_and_the_notice():
    result = evenhand.ll144(sex=["F", "M", None], race=["Asian", None, None], decision=[1, 0, 1])
    assert [breakdown.unknown for breakdown in result.breakdowns] == [1, 2, 2]
    for text in (result.to_text(), result.to_markdown(), result.to_html(), result.to_json(), result.to_csv()):
        assert "not itself an independent audit" in text


@pytest.mark.parametrize(
    "answer",
    [
        "Declined",
        "Prefer not to say",
        "I don't wish to answer",
        "N/A",
        "무응답",
        "NA",
        "Did not disclose",
        "Opt out",
    ],
)
def test_no_answer_is_no_category(answer):
    given = {"sex": ["F", "M", answer], "race": ["Two or more races"] * 3, "decision": [0, 1, 1]}
    result = evenhand.ll144(**given, ethnicity=["No", answer, "No"])
    assert [breakdown.unknown for breakdown in result.breakdowns] == [1, 0, 1]
    assert f"Counted as unknown: “{answer}”." in result.to_text()


def test_the_first_screen_gives_the_total_the_precedence_and_the_low_ratios():
    given = {"sex": list("FFMM"), "race": ["White"] * 4, "decision": [1, 0] * 2, "count": [10, 90, 50, 50]}
    first = evenhand.ll144(**given, ethnicity=["N"] * 4).to_text().partition("Sex categories")[0]
    for words in (
        "200 applicants",
        "whatever their race",
        "In F, 10 in 100 were selected (10 of 100), against 50 in 100 in M",
    ):
        assert words in first


def tables(sex, race, **options):
    result = evenhand.ll144(sex=sex, race=race, decision=[at % 2 for at in range(len(sex))], **options)
    return [{group.name: group.n for group in one.groups} for one in result.breakdowns[:2]], result.to_text()


def test_spellings_of_one_category_are_one_group_under_the_commonest():
    race = ["Black or African American (Not Hispanic or Latino)", "Black", "Black", "Caucasian", "W", "W"]
    found, text = tables(["M", "Male", "Male", "F", "f", "Woman"], race)
    assert found == [{"F": 3, "Male": 3}, {"Black": 3, "W": 3}]
    assert "“M” as Male" in text


def test_the_older_categories_stay_apart_and_are_pointed_out():
    found, text = tables(["F"] * 4, ["Asian", "Asian-Pac-Islander", "Pacific Islander", "Other"])
    assert set(found[1].values()) == {1}
    assert "not among the law's categories: “Asian-Pac-Islander” and “Other”" in text


@pytest.mark.parametrize(
    ("sex", "race", "asked"),
    [
        (["F", "X"], ["White"] * 2, "'X'"),
        ([1, 2], ["White"] * 2, "'1', '2'"),
        (["H", "M"], ["White"] * 2, "'H', 'M'"),
        (["F", "White"], ["White"] * 2, "'White'"),
        (["F", "M"], ["A", "AA"], "'A', 'AA'"),
        (["F", "M"], ["Indian", "Non-white"], "'Indian', 'Non-white'"),
        (["F", "M"], ["White", "Not Hispanic or Latino"], "'Not Hispanic or Latino'"),
    ],
)
def test_any_other_value_and_an_ambiguous_code_are_asked_about(sex, race, asked):
    with pytest.raises(InputError, match=f"has {asked}, "):
        tables(sex, race)


def test_a_value_is_mapped_or_kept_in_its_own_column():
    named = ["1=Male", "2=Female", "1=White", "race:2=2", "sex:3=unknown", "3=Asian", "NA=Native American"]
    found, _ = tables([1, 2, 3, 1], ["1", "2", "3", "NA"], category=named)
    assert found == [{"Female": 1, "Male": 2}, {"2": 1, "Asian": 1, "Native American": 1, "White": 1}]
    assert tables(["M", "F"], ["M", "W"], category={"race:M": "Mixed"})[0][0] == {"F": 1, "M": 1}
    for category in ("M=Own", "M", ["race:M=White", "race:M=Asian"]):
        with pytest.raises(InputError, match="category: "):
            tables(["M", "F"], ["M", "W"], category=category)


def test_ties_at_the_median_are_shown_by_group():
    score = [5] * 100 + [1] * 200 + [5] * 290 + [1] * 10
    result = evenhand.ll144(sex=["F"] * 300 + ["M"] * 300, race=["White"] * 600, score=score)
    text = result.to_text()
    assert "Findings\nTies leave nobody above the median. 390 scores" in text
    assert re.search(r"sex: F +100/300 +33.3%\nsex: M +290/300", text)
    assert "selected" not in text.lower()


def test_the_output_is_dated_and_says_what_it_lacks_and_where_it_departs():
    rows = {"sex": ["F", "M"] * 4, "race": ["White"] * 8, "score": range(8)}
    before, result, harm = date.today(), evenhand.ll144(**rows), evenhand.ll144(**rows, selection_is="harm")
    assert before <= date.fromisoformat(result.to_dict()["date"]) <= date.today()
    assert str(result.date) in result.to_text().splitlines()[0]
    assert "the date on which the tool was first used" in result.to_text()
    assert ["departs from the rule" in one.to_text() for one in (result, harm)] == [False, True]


def test_several_ethnicities_can_all_be_hispanic():
    rows = {
        "sex": ["F", "M", "F"],
        "race": ["White"] * 3,
        "ethnicity": ["Mexican", "Cuban", "No"],
        "decision": [1, 0, 1],
    }
    with pytest.raises(evenhand.InputError) as asked:
        evenhand.ll144(**rows)
    (every,) = [one for one in asked.value.problems[0].answers if one.words[0] == "All of these do"]
    assert evenhand.ll144(**rows, **every.options)["n", "Hispanic or Latino"] == 2


@pytest.mark.parametrize(
    "no",
    [
        "Not Hispanic/Latino",
        "Non-Hispanic / Latina",
        "not_hispanic_or_latino",
        "Not Hispanic or Latino/a",
        "NonHispanic",
    ],
)
def test_no_spelling_of_not_hispanic_is_hispanic(no):
    rows = {"sex": ["F", "M", "F"], "decision": [1, 0, 1]}
    apart = evenhand.ll144(**rows, race=["White"] * 3, ethnicity=["Hispanic/Latino", no, no])
    together = evenhand.ll144(**rows, race=["Hispanic or Latino", "White", f"White ({no})"])
    assert apart["n", "Hispanic or Latino"] == together["n", "Hispanic or Latino"] == 1
