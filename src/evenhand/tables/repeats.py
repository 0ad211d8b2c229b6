"""Finding the distinct values of a long NumPy array that repeats a few, without hashing each as an object."""

from typing import Any

import numpy as np

from evenhand.stats.arrays import Ints

_GLANCE = 2_000
_SLOT_BITS = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def repeats(values: Any) -> tuple[Any, Ints] | None:
    """Give some of the values, and each row's position among them. None if they rarely repeat.

    A sample suggests the values, and every row is then checked against its suggestion. Rows that fail
    the check are added as they are, so the values given need not be distinct.
    """
    if len(values) < _GLANCE or not values.itemsize:
        return None
    values = np.ascontiguousarray(values)
    words = _words(values)
    step = len(values) // _GLANCE
    taken, first = np.unique(_slots(words[::step]), return_index=True)
    if len(taken) > _GLANCE // 4:
        return None
    place = np.zeros(2**_SLOT_BITS, dtype=np.intp)
    place[taken] = np.arange(len(taken))
    codes = place.take(_slots(words))
    wrong = words[first * step].take(codes, axis=0) != words
    missed = np.unique(np.flatnonzero(wrong) // words.shape[1])
    if len(missed) > len(values) // 20:
        return None
    codes[missed] = len(taken) + np.arange(len(missed))
    return values[np.concatenate([first * step, missed])], codes


def _slots(words: Any) -> Ints:
    mixed = words[:, 0] * _MIXER
    for column in range(1, words.shape[1]):
        mixed += words[:, column]
        mixed *= _MIXER
    mixed >>= np.uint64(64 - _SLOT_BITS)
    return mixed.view(np.int64)


def _words(values: Any) -> Any:
    """Give each row's bytes as integers. For Python objects those are addresses: equal for one object."""
    word = np.uint32 if values.itemsize % 8 else np.uint64
    return np.frombuffer(values.data, dtype=word).reshape(len(values), -1)
