"""The lab's sample as a table, for trying the other commands on."""

import numpy as np

from evenhand.chapters.adult import load_adult
from evenhand.chapters.bench import Trained
from evenhand.chapters.choosing import choose
from evenhand.chapters.dataset import Dataset
from evenhand.core.inputs import Input, Numeric
from evenhand.text.document import Record


def scored_rows(seed: int = 0) -> list[Record]:
    """Give the rows in the sample's order: Adult's columns, then `split` and `score`."""
    dataset = Dataset.adult()
    trained = Trained(dataset, choose(dataset.subject, {"seed": str(seed)}).training)
    records: list[Record] = []
    for split, rows in vars(trained.split).items():
        columns = {column.name: _cells(column.take(rows)) for column in load_adult()}
        columns["split"] = [split] * len(rows)
        columns["score"] = np.asarray(trained.scored(getattr(trained, split)).score).tolist()
        records += [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return records


def _cells(column: Input) -> list[int] | list[str]:
    if isinstance(column, Numeric):
        return column.values.astype(int).tolist()
    return [column.categories[code] for code in column.codes]
