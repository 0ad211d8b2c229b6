import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.models.levels import Condition, distinct
from evenhand.tables.inputs import Categorical, Numeric


def holds(condition, values):
    if condition == Condition(condition.column):
        return ~np.isfinite(values)
    inside = np.isfinite(values)
    bounds = condition.at_least, condition.at_most, condition.below
    for bound, compare in zip(bounds, (np.greater_equal, np.less_equal, np.less), strict=True):
        if bound is not None:
            inside &= compare(values, bound)
    return inside


@given(
    st.one_of(
        st.lists(st.floats(), min_size=1, max_size=80),
        st.lists(st.integers(-300, 300), min_size=30, max_size=120),
        st.lists(st.floats(0, 1), min_size=30, max_size=120),
    ),
    st.integers(2, 8),
)
def test_a_condition_selects_exactly_the_rows_of_its_levels(values, most):
    values = np.array(values, dtype=float)
    levels = distinct(Numeric("x", values), None).in_ranges(most)
    spans = [(first, last) for last in range(levels.size - 1) for first in range(last + 1)]
    for first, last in [*spans, (levels.size - 1, levels.size - 1)]:
        expected = (levels.codes >= first) & (levels.codes <= last)
        assert (holds(levels.condition(first, last), values) == expected).all()


def test_a_very_common_value_leaves_the_other_ranges_to_the_rest():
    values = np.append(np.zeros(9_500), np.arange(1, 501) * 10.0)
    sizes = np.bincount(distinct(Numeric("gain", values), None).in_ranges(10).codes)
    assert len(sizes) >= 9
    assert sizes[1:].max() < 100


def test_cuts_are_round_numbers():
    levels = distinct(Numeric("x", np.random.default_rng(0).random(5_000)), None).in_ranges(10)
    assert (levels.starts[1:] == levels.starts[1:].round(2)).all()


@pytest.mark.parametrize(
    ("column", "identifies"),
    [
        (Numeric("row", np.arange(50.0)), True),
        (Numeric("filtered row", np.arange(0, 6_000.0, 5)), True),
        (Categorical("name", np.arange(50), tuple(map(str, range(50)))), True),
        (Numeric("salary", 30_000 + 997 * np.arange(50.0)), False),
        (Numeric("height", np.linspace(150, 190, 500)), False),
        (Numeric("age", np.arange(50.0) // 2), False),
        (Categorical("job", np.arange(3), ("a", "b", "c")), False),
        (Numeric("우편번호", np.arange(500.0) // 3), False),
        (Numeric("service number", np.append(np.arange(50.0), np.full(50, np.nan))), False),
    ],
)
def test_only_ids_and_row_numbers_identify_rows(column, identifies):
    assert distinct(column, None).identifies_rows == identifies
