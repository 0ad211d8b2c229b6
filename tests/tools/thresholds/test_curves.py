import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, roc_curve

from evenhand.stats.counts import Counts
from evenhand.tools.thresholds.curves import between, cells_at, group_curves

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
FLOATS_32 = st.floats(-1e6, 1e6, width=32)


def scored(rows, groups, weighted=False):
    random = np.random.default_rng(rows)
    weight = random.uniform(0.5, 3, rows) if weighted else None
    return Counts(
        ("g",),
        tuple((str(index),) for index in range(groups)),
        random.integers(groups, size=rows),
        label=random.random(rows) < 0.4,
        score=random.normal(size=rows).round(1),
        weight=weight,
        weight_squared=None if weight is None else weight**2,
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("groups", [1, 3, 130])
def test_curves_are_scikit_learns_roc_curves(groups, weighted):
    counts = scored(60 * groups, groups, weighted)
    for index, curve in enumerate(group_curves(counts)):
        own = counts.take(counts.group == index)
        fpr, tpr, scores = roc_curve(own.label, own.score, sample_weight=own.weight, drop_intermediate=False)
        np.testing.assert_array_equal(curve.scores, scores[1:])
        np.testing.assert_allclose(curve.tp / curve.positives, tpr)
        np.testing.assert_allclose(curve.fp / curve.negatives, fpr)


def test_a_score_exactly_at_the_threshold_is_selected():
    counts = scored(200, 1)
    thresholds = [-np.inf, -0.3, 0.0, 0.25, 0.7, np.inf]
    expected = [confusion_matrix(counts.label, counts.score >= value).ravel() for value in thresholds]
    np.testing.assert_array_equal(cells_at(group_curves(counts), thresholds)[0], expected)


def test_an_entry_for_nobody_makes_no_cut_and_a_group_may_be_empty():
    counts = Counts(
        ("g",),
        (("a",), ("b",)),
        np.zeros(3, dtype=int),
        label=np.array([True, False, False]),
        score=np.array([0.9, 0.5, 0.1]),
        people=np.array([2.0, 0.0, 3.0]),
    )
    a, b = group_curves(counts)
    assert (a.scores.tolist(), a.tp.tolist(), a.fp.tolist()) == ([0.9, 0.1], [0, 2, 2], [0, 0, 3])
    assert cells_at((b,), [0.5]).tolist() == [[[0, 0, 0, 0]]]


def test_the_callers_scores_keep_their_order():
    counts = scored(50, 2)
    before = counts.score.copy()
    group_curves(counts)
    np.testing.assert_array_equal(counts.score, before)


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
