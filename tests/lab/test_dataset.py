import numpy as np
import pytest

from evenhand.lab.dataset import load_adult
from evenhand.tables.inputs import Categorical


def row(index):
    return [
        column.categories[column.codes[index]] if isinstance(column, Categorical) else column.values[index]
        for column in load_adult()
    ]


def tally(name):
    column = next(column for column in load_adult() if column.name == name)
    return dict(zip(column.categories, np.bincount(column.codes).tolist(), strict=True))


def test_the_test_file_follows_the_training_file():
    assert row(0)[:4] == [39, "State-gov", 77516, "Bachelors"]
    assert row(0)[10:] == [2174, 0, 40, "United-States", "<=50K"]
    assert row(32561)[:4] == [25, "Private", 226802, "11th"]


def test_totals_are_the_published_ones():
    assert len(load_adult()) == 15
    assert tally("sex") == {"Female": 16192, "Male": 32650}
    assert tally("income") == {"<=50K": 37155, ">50K": 11687}


def test_a_question_mark_is_a_category():
    assert tally("workclass")["?"] == 2799


def test_a_caller_cannot_change_the_shared_columns():
    with pytest.raises(ValueError, match="read-only"):
        load_adult()[0].values[0] = 1
