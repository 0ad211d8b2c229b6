"""The lab's sample as a table, for trying the other commands on."""

import numpy as np

from evenhand.lab.bench import Trained
from evenhand.lab.choosing import choose
from evenhand.lab.dataset import Dataset, load_adult
from evenhand.report.document import Record
from evenhand.tables.inputs import Input, Numeric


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
