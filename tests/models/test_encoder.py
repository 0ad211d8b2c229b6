import numpy as np
import pytest

from evenhand.errors import InputError
from evenhand.models.encoder import Encoder
from evenhand.tables.inputs import Categorical, Numeric


def numbers(*values):
    return Numeric("x", np.array(values, dtype=float))


def words(*values):
    categories = tuple(sorted({value for value in values if value is not None}))
    codes = [-1 if value is None else categories.index(value) for value in values]
    return Categorical("x", np.array(codes), categories)


def encoded(training, later):
    encoder = Encoder.fit([training])
    design = encoder.encode([later])
    units = np.eye(design.width)
    return {name: design.times(unit).tolist() for name, unit in zip(encoder.names, units, strict=True)}


def test_numbers_are_standardised_as_the_training_rows_were():
    assert encoded(numbers(1, 5), numbers(3, 7)) == {"x": [0, 2]}


def test_a_constant_column_is_only_shifted():
    assert encoded(numbers(*[0.1] * 7), numbers(0.1, 1.1)) == {"x": [0, pytest.approx(1)]}


def test_a_missing_number_is_the_mean_and_is_marked_if_training_had_one():
    assert encoded(numbers(1, 5, np.nan), numbers(np.nan, 5)) == {"x": [0, 1], "x=(missing)": [1, 0]}
    assert encoded(numbers(1, 5), numbers(np.nan, 5)) == {"x": [0, 1]}
    assert encoded(numbers(1, 5), words(None)) == {"x": [0]}


def test_categories_are_matched_by_name_and_a_new_one_sets_nothing():
    assert encoded(words("b", "c", None), words("a", "C ", None)) == {
        "x=b": [0, 0, 0],
        "x=c": [0, 1, 0],
        "x=(missing)": [0, 0, 1],
    }


def test_categories_that_look_like_numbers_later_still_match():
    assert encoded(words("1", "a"), numbers(2, 1, np.nan)) == {"x=1": [0, 1, 0], "x=a": [0, 0, 0]}


def test_weights_count_as_repeats():
    weighted = Encoder.fit([numbers(1, 5, 99)], np.array([3.0, 1.0, 0.0]))
    assert weighted == Encoder.fit([numbers(1, 1, 1, 5)])


def test_bad_values_name_their_column():
    with pytest.raises(InputError, match=r"'x' held numbers.*'many'"):
        encoded(numbers(1, 5), words("3", "many"))
    with pytest.raises(InputError, match="'x' holds an infinite value"):
        Encoder.fit([numbers(1, np.inf)])


def test_too_many_columns_are_refused_naming_the_widest():
    with pytest.raises(InputError, match=r"(?s)2,001 columns.*'x' has the most.*exclude='x'"):
        Encoder.fit([Categorical("x", np.arange(2001), tuple(map(str, range(2001))))])
