"""Adding up entries that are alike, so that a result never holds single rows."""

from dataclasses import replace

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counts import BINS, Counts


def cell_of(counts: Counts) -> Ints:
    """Number each entry's combination of group, label, decision and score bin."""
    cell = counts.group.astype(np.intp)
    for part, kinds in ((counts.label, 2), (counts.selected, 2), (counts.score_bin, BINS)):
        cell = cell if part is None else cell * kinds + part
    return cell


def pooled(counts: Counts) -> Counts:
    """Give one entry for each cell, in a fixed order."""
    cell = cell_of(counts)
    rows = np.bincount(cell)
    used = np.flatnonzero(rows)
    example = np.zeros(len(rows), dtype=np.intp)
    example[cell] = np.arange(len(cell))

    def total(values: Floats | None) -> Floats:
        return (rows if values is None else np.bincount(cell, values))[used].astype(np.float64)

    cells = replace(counts.take(example[used]), people=total(counts.people))
    if counts.weight is not None:
        cells = replace(cells, weight=total(counts.weight), weight_squared=total(counts.weight_squared))
    if counts.score is not None and cells.score is not None:
        with np.errstate(over="ignore"):
            moment = total(counts.score if counts.mass is None else counts.score * counts.mass)
        mass = total(counts.mass)
        cells = replace(cells, score=np.divide(moment, mass, out=cells.score, where=mass > 0))
    return cells
