"""The rates that a scan can follow, and which way each one is worse."""

from typing import Literal

import numpy as np

from evenhand.core.arrays import Ints
from evenhand.core.audit.comparison import Direction
from evenhand.core.counts import Counts
from evenhand.core.errors import InputError, listed, option
from evenhand.core.rates import CELLS, RATES

Side = Literal["higher", "lower"]

METRICS = {"error_rate": (("fp", "fn"), CELLS), **RATES}
MISS, HIT, OUTSIDE = range(3)
"""A row is in the rate's denominator only, in its numerator too, or in neither."""


def check_metric(metric: str) -> None:
    if not isinstance(metric, str) or metric not in METRICS:
        raise InputError(f"metric must be one of {listed(METRICS)}, not {metric!r}.")


def worse_sides(metric: str, selection_is: Direction | None) -> tuple[Side, ...]:
    """Where nothing says which way is worse, look both ways."""
    if metric == "selection_rate" and selection_is:
        return ("lower",) if selection_is == "benefit" else ("higher",)
    if metric in ("selection_rate", "base_rate"):
        return "higher", "lower"
    return ("higher",) if metric in ("error_rate", "fpr", "fnr") else ("lower",)


def outcomes(counts: Counts, metric: str) -> Ints:
    """Give MISS, HIT or OUTSIDE for each entry."""
    if counts.label is None and metric != "selection_rate":
        raise InputError(
            f"label: the metric {metric!r} needs the true outcomes. Name a column with {option('label')}, "
            f"or scan the decisions alone with {option('metric', 'selection_rate')}."
        )
    if counts.selected is None and metric != "base_rate":
        raise InputError(
            f"decision: the metric {metric!r} needs the decisions. "
            f"Name a column with {option('decision')} or {option('score')}."
        )
    cell = np.zeros(len(counts), np.uint8)
    for step, answers in ((2, counts.label), (1, counts.selected)):
        if answers is not None:
            cell += np.uint8(step) * answers
    above, below = METRICS[metric]
    return np.array([HIT if name in above else MISS if name in below else OUTSIDE for name in CELLS])[cell]
