import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from evenhand.tools.thresholds.curves import between

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
FLOATS_32 = st.floats(-1e6, 1e6, width=32)


@pytest.mark.parametrize(
    ("below", "above", "threshold"), [(0.3, 0.7, 0.5), (600, 601, 600.5), (-1, 1, 0), (580, 620, 600)]
)
def test_a_threshold_is_a_short_decimal(below, above, threshold):
    assert between(below, above) == threshold


@given(FLOATS, FLOATS, st.booleans())
def test_it_parts_any_two_scores(below, above, adjacent):
    assume(below < above)
    above = float(np.nextafter(below, above)) if adjacent else above
    assert below < between(below, above) <= above


@given(FLOATS_32, st.integers(1, 3))
def test_it_parts_neighbouring_float32_scores_also_once_they_are_text(score, steps):
    below = above = np.float32(score)
    for _ in range(steps):
        above = np.nextafter(above, np.float32(np.inf))
    threshold = between(float(below), float(above))
    assert max(float(below), float(str(below))) < threshold <= min(float(above), float(str(above)))


def test_a_new_float32_score_exactly_at_the_threshold_reaches_it():
    for hundredths in range(-100, 100):
        threshold = between(hundredths / 100, (hundredths + 1) / 100)
        assert float(np.float32(threshold)) >= threshold
