import numpy as np
import pytest

from evenhand.tools.thresholds.cuts import RangeArgmax


@pytest.mark.parametrize("size", [1, 2, 3, 10, 3000])
def test_the_maximum_of_a_range_is_what_a_scan_finds(size):
    random = np.random.default_rng(size)
    values = random.integers(-1, 2, size).cumsum().astype(float)
    first, last = np.sort(random.integers(size, size=(2, 500)), axis=0)
    found = RangeArgmax(values).argmax(first, last)
    assert ((first <= found) & (found <= last)).all()
    assert values[found].tolist() == [values[a : b + 1].max() for a, b in zip(first, last, strict=True)]
