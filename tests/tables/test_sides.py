import pytest

from evenhand import InputError
from evenhand.tables.counting import count_decisions
from evenhand.tables.rows import read_rows


def selected(values, **options):
    return read_rows(None, by=["a"] * len(values), decision=values, options=options).counts.selected.tolist()


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([1, 0], {}, [1, 0]),
        ([True, False], {}, [1, 0]),
        (["Yes", " y", "TRUE", "1.0", "예", "No.", "아니오", "0,0"], {}, [1] * 5 + [0] * 3),
        ([0, 0], {}, [0, 0]),
        ([1, 0], {"selected": 0}, [0, 1]),
        ([0, 0], {"selected": 1}, [0, 0]),
        ([True, False], {"selected": 1}, [1, 0]),
        ([">50K", "<=50K.", ">50K."], {"selected": ">50k"}, [1, 0, 1]),
        (["in", "out"], {"rejected": "out"}, [1, 0]),
        ([1, 2], {"selected": "2"}, [0, 1]),
        ([-1, 1], {"selected": 1}, [0, 1]),
        (["a", "b", "c"], {"selected": ["a", "b"], "rejected": "c"}, [1, 1, 0]),
        (["out"], {"selected": "in", "rejected": "out"}, [0]),
        (["yes", None, " "], {"rejected": ""}, [1, 0, 0]),
        (["x", None], {"rejected": ""}, [1, 0]),
        (["yes", "no", None], {"rejected": ""}, [1, 0, 0]),
        (["no", None], {"rejected": ""}, [0, 0]),
        (["yes", None], {"selected": ""}, [0, 1]),
        (["no", None], {"selected": ""}, [0, 1]),
        (["x", None], {"selected": "x", "rejected": ""}, [1, 0]),
        (["in", "out", None], {"selected": "in", "rejected": ["out", ""]}, [1, 0, 0]),
        (["Offer", "None"], {"rejected": "none"}, [1, 0]),
        (["x", "-"], {"rejected": "-"}, [1, 0]),
    ],
)
def test_values_take_their_sides(values, options, expected):
    assert selected(values, **options) == expected


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([">50K", "<=50K"], {}, "(?s)'<=50K', '>50K'.*selected='>50K'"),
        ([1, 2], {}, "(?s)'1', '2'.*selected='2'"),
        ([0.9, 0.8, 0.1, 0.2], {}, "`score`"),
        ([0, 1, 2], {}, "Name both sides"),
        (["a", "b", "c"], {"selected": "a"}, "Name both sides"),
        (["a", "b", "c"], {"selected": "a", "rejected": "b"}, "(?s)'c' in row 3.*'c' means selected"),
        (["hired", "out"], {"selected": "hire"}, "no row has 'hire'"),
        (["hired"], {"selected": "hire"}, "no row has 'hire'"),
        (["a", "b"], {"selected": "a", "rejected": "A"}, "both have 'a'"),
        ([1, 1, float("nan"), 1], {}, "in 1 row. The first is a blank in row 3"),
        (["1", "0", "NA"], {}, "'NA' in row 3"),
        (["in", "NA"], {"selected": "in"}, "'NA' in row 2"),
        (["yes", None], {}, "rejected=''"),
        (["Hired", None], {}, "rejected=''"),
        (["yes", None], {"skip_incomplete": True}, "(?s)would have only 'yes'.*rejected=''"),
        ([None, None], {"skip_incomplete": True}, "every row is incomplete"),
        ([1, 0], {"positive": 1}, "no label column"),
    ],
)
@pytest.mark.usefixtures("any_size")
def test_unclear_values_are_an_error(values, options, message):
    with pytest.raises(InputError, match=message):
        count_decisions(None, by=["a"] * len(values), decision=values, options=options)


def test_a_label_has_options_of_its_own():
    arguments = {"by": ["a", "b"], "label": [">50K", "<=50K"], "decision": [1, 0]}
    with pytest.raises(InputError, match=r"(?s)label: .*'<=50K', '>50K'.*positive="):
        count_decisions(None, **arguments, options={})
    options = count_decisions(None, **arguments, options={"positive": ">50k"})[1].asked.to_dict()
    assert (options["positive"], options["negative"], options["selected"]) == ([">50K"], ["<=50K"], ["1"])
