"""Telling an ID or a row number from a column that says something about people."""

import re

import numpy as np

from evenhand.core.inputs import Categorical, Input

_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|key|no\.?|number)$|^id[\W_])|[a-z]I[dD]$|번호$|아이디$|사번$|학번$"
)
_FEWEST_IDS = 20
_CHANCE_REPEATS = 5  # whole numbers that should have repeated this often, and never do, were handed out


def is_id(column: Input) -> bool:
    named = bool(_ID_NAME.search(column.name.strip()))
    if isinstance(column, Categorical):
        filled = column.codes[column.codes >= 0]
        distinct = int(np.count_nonzero(np.bincount(filled)))
        return distinct >= _FEWEST_IDS and distinct > len(filled) / (10 if named else 2)
    values = column.values[np.isfinite(column.values)]
    if len(values) < _FEWEST_IDS or (values != np.floor(values)).any():
        return False
    distinct, span = len(np.unique(values)), float(values.max()) - float(values.min())
    # Whole amounts of money can all differ too, but unlike row numbers they leave wide spaces between them.
    counts_up = distinct > 0.99 * len(values) and span < 2 * distinct
    handed_out = distinct == len(values) and distinct**2 / 2 >= _CHANCE_REPEATS * span
    return counts_up or handed_out or (named and distinct >= max(_FEWEST_IDS, len(values) / 10))
