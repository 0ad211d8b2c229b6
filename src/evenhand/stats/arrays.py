"""The array types that the package passes around, and arithmetic that is safe on them."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import call
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
T = TypeVar("T")

_WORTH_A_THREAD = 200_000
BLOCK = 2**16
"""Values at a time, so that what is made of them stays in the processor's cache."""


def divide(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, with NaN wherever the denominator is zero."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))


def dot(weight: Floats, values: Floats | Bools) -> float:
    """Give `weight @ values` without BLAS, whose threads make it many times slower on a busy machine."""
    return float(np.einsum("i,i", weight, values))


def tally(codes: Ints, length: int) -> Ints:
    """Count each code below `length`. In blocks, since `bincount` would first widen them all in memory."""
    step = max(BLOCK, 8 * length)
    blocks = (np.bincount(codes[at : at + step], minlength=length) for at in range(0, len(codes), step))
    return sum(blocks, np.zeros(length, np.intp))


def side_by_side(jobs: Sequence[Callable[[], T]], size: int) -> list[T]:
    """Do NumPy's work on every core, if there are `size` values enough to gain by it. A browser has one."""
    if not _is_worth_a_thread(size):
        return [job() for job in jobs]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(call, jobs))


def pipelined(jobs: Iterable[tuple[Callable[[], T], int]]) -> Iterator[T]:
    """Do jobs in order, each given with its size. A large one runs while the next is being made."""
    running: list[Any] = []
    try:
        for job, size in jobs:
            if running:
                yield running.pop().result()
            if _is_worth_a_thread(size):
                from concurrent.futures import ThreadPoolExecutor

                running.append((pool := ThreadPoolExecutor(1)).submit(job))
                pool.shutdown(wait=False)
            else:
                yield job()
    finally:  # A result also comes before an error in making the next job, as it would without the thread.
        if running:
            yield running.pop().result()


def _is_worth_a_thread(size: int) -> bool:
    return size >= _WORTH_A_THREAD and sys.platform != "emscripten"
