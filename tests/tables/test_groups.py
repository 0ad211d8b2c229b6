import pandas as pd
import pytest

from evenhand import InputError, audit
from evenhand.tables.counting import count_decisions


def groups(values, **options):
    counts, _ = count_decisions(None, by=values, decision=[1] * len(values), options=options)
    return [name for (name,) in counts.groups]


def test_names_that_look_alike_are_one_group():
    alike = ["African American"] * 2 + ["African  American", "African\u00a0American\u200b"]
    assert groups([*alike, "\u200b"]) == ["African American", None]


@pytest.mark.parametrize(("given", "held"), [("Decline", "Declined"), ("Witheld", "Withheld")])
def test_a_mistyped_unknown_is_refused(given, held):
    with pytest.raises(InputError, match=f"no row has '{given}', but some have '{held}'"):
        groups(["F", held], unknown=given)
    assert groups(["F", held], unknown=[given, held]) == ["F", None]


@pytest.mark.parametrize(
    ("given", "held"), [("Declined", "Male"), ("Undisclosed", "Disclosed"), ("Department 99", "Department 9")]
)
def test_a_batch_may_lack_the_unknown(given, held):
    assert groups([held], unknown=given) == [held]


def test_pandas_bins_are_in_order_of_size():
    assert groups(pd.cut([150, 50, 10, 1], [0, 9, 20, 100, 200])) == [
        "(0, 9]",
        "(9, 20]",
        "(20, 100]",
        "(100, 200]",
    ]


@pytest.mark.parametrize("condition", ["group>=a", "group<1,5"])
def test_where_compares_only_numbers(condition):
    with pytest.raises(InputError, match="only with a plain number"):
        groups(["1"], where=condition)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("group>=5", ["5", "10"]),
        ("group>5", ["10"]),
        ("group<=5", ["4.5", "5"]),
        (["group>4.5", "group<10"], ["5"]),
        ("group!=5", ["4.5", "10", None]),
    ],
)
def test_where_compares(where, kept):
    assert groups([4.5, 5, 10, None], where=where) == groups(["4.5", "5", "10", ""], where=where) == kept


def test_a_name_cannot_act_on_a_terminal_through_csv():
    text = audit(by=["\x1b[2Ja", "b"], decision=[1, 0]).to_csv()
    assert "\x1b" not in text
    assert r"\x1b[2Ja" in text
