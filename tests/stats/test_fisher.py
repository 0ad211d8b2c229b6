import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evenhand.stats.fisher import fisher_exact


@given(
    st.lists(st.integers(0, 60), min_size=4, max_size=4), st.sampled_from(["two-sided", "greater", "less"])
)
def test_small_tables_equal_scipy(cells, alternative):
    a, b, c, d = cells
    expected = stats.fisher_exact([[a, b], [c, d]], alternative).pvalue
    assert fisher_exact(a, a + b, c, c + d, alternative) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    "table", [(50_300, 49_700, 50_000, 50_000), (3, 10**6, 30, 10**6), (0, 10**5, 10**5, 0)]
)
def test_large_tables_equal_scipy(table):
    a, b, c, d = table
    assert fisher_exact(a, a + b, c, c + d) == pytest.approx(
        stats.fisher_exact([[a, b], [c, d]]).pvalue, rel=1e-6
    )
