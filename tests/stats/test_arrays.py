import pytest

from evenhand.stats.arrays import pipelined

SMALL, LARGE = 1, 10**9


def test_pipelined_jobs_come_back_in_order():
    sizes = [LARGE, SMALL, LARGE, LARGE, SMALL, SMALL, LARGE]
    assert list(pipelined((at.__int__, size) for at, size in enumerate(sizes))) == list(range(len(sizes)))


@pytest.mark.parametrize("size", [SMALL, LARGE])
def test_a_result_comes_before_an_error_in_making_the_next_job(size):
    def jobs():
        yield (lambda: "first"), size
        raise ValueError("second")

    results = pipelined(jobs())
    assert next(results) == "first"
    with pytest.raises(ValueError, match="second"):
        next(results)
