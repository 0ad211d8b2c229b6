import pytest

from evenhand.language import Language
from evenhand.models.levels import Condition
from evenhand.report.conditions import condition_text


@pytest.mark.parametrize(
    ("stated", "english", "korean"),
    [
        ({"value": "a"}, "a", "a"),
        ({}, "empty", "빈칸"),
        ({"at_least": 0.0}, "0 or more", "0 이상"),
        ({"at_most": 0.0}, "0 or less", "0 이하"),
        ({"below": -0.5}, "under −0.5", "−0.5 미만"),
        ({"at_least": 1994.0, "at_most": 1994.0}, "1994", "1994"),
        ({"at_least": 25.0, "at_most": 39.0}, "25 to 39", "25 이상 39 이하"),
        ({"at_least": 0.25, "below": 0.4}, "0.25 to under 0.4", "0.25 이상 0.4 미만"),
    ],
)
def test_each_kind_of_condition_reads_as_a_clause(stated, english, korean):
    clauses = [condition_text(Condition("x", **stated), lang) for lang in Language]
    assert clauses == [f"x is {english}", f"x 값이 {korean}"]
