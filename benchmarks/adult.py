"""Adult as a pandas frame, the same in our environment and in every peer's."""

import numpy as np
import pandas as pd

from evenhand.lab.dataset import load_adult
from evenhand.tables.inputs import Numeric


def adult_frame(rows: int | None = None) -> pd.DataFrame:
    """All 48,842 rows in order, or `rows` of them drawn with replacement."""
    columns = load_adult()
    if rows is not None:
        drawn = np.random.RandomState(0).randint(48_842, size=rows)
        columns = tuple(column.take(drawn) for column in columns)
    return pd.DataFrame(
        {
            column.name: column.values.astype(int)
            if isinstance(column, Numeric)
            else np.array(column.categories, dtype=object)[column.codes]
            for column in columns
        }
    )
