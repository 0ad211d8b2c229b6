import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.models.design import Design


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.integers(0, 60), st.integers(0, 3), st.lists(st.integers(1, 40), max_size=14), st.integers(0, 99))
def test_products_equal_those_of_the_written_out_matrix(rows, numeric, sizes, seed):
    random = np.random.RandomState(seed)
    numbers = random.normal(size=(rows, numeric))
    codes = [random.randint(size + 1, size=rows) for size in sizes]
    full = np.hstack([numbers, *(np.eye(n + 1)[code, :n] for n, code in zip(sizes, codes, strict=True))])
    kept = random.rand(rows) < 0.7
    whole = Design.of(numbers, codes, sizes)
    for design, matrix in ((whole, full), (whole.take(kept), full[kept])):
        weights, coefficients = random.normal(size=len(matrix)), random.normal(size=design.width)
        np.testing.assert_allclose(design.times(coefficients), matrix @ coefficients, atol=1e-10)
        np.testing.assert_allclose(design.weighted_sum(weights), weights @ matrix, atol=1e-10)
        np.testing.assert_allclose(design.gram(weights), matrix.T * weights @ matrix, atol=1e-10)


def test_the_gram_matrix_of_many_rows_adds_up_its_blocks():
    random = np.random.RandomState(0)
    numbers, weights = random.normal(size=(9_000, 40)), random.rand(9_000)
    assert Design.of(numbers).gram(weights) == pytest.approx(numbers.T * weights @ numbers)
