import numpy as np
import pytest

from evenhand.models.reweighing import reweighing_weights, weight_table


def test_kamiran_and_calders_ten_rows():
    group, label = np.repeat([0, 1], 5), np.array([1, 1, 1, 1, 0, 1, 1, 0, 0, 0], bool)
    expected = [0.75] * 4 + [2] + [1.5] * 2 + [2 / 3] * 3
    assert reweighing_weights(group, label) == pytest.approx(expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_three_groups_get_six_weights_that_even_out_the_base_rates(weighted):
    random = np.random.RandomState(0)
    group = random.randint(3, size=500)
    label = random.rand(500) < 0.2 + 0.25 * group
    given = random.exponential(size=500) if weighted else None
    weights = reweighing_weights(group, label, given)
    assert len(np.unique(weight_table(group, label, given))) == 6
    assert np.bincount(group, weights) == pytest.approx(np.bincount(group, given))
    rates = np.bincount(group, weights * label) / np.bincount(group, weights)
    assert rates == pytest.approx([np.average(label, weights=given)] * 3)


def test_an_empty_cell_has_no_weight_and_an_unknown_row_keeps_its_own():
    group, label = np.array([0, 0, 1, 1, -1]), np.array([0, 1, 0, 0, 1], bool)
    expected = np.array([[1.5, 0.5], [0.75, np.nan], [np.nan, np.nan]])
    assert weight_table(group, label, groups=3) == pytest.approx(expected, nan_ok=True)
    assert reweighing_weights(group, label) == pytest.approx([1.5, 0.5, 0.75, 0.75, 1])
