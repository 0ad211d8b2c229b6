"""Which requirement a gate could confirm on new rows, found by gating simulated ones."""

from math import ceil, floor

import numpy as np

from evenhand.core.audit.measure import measure
from evenhand.core.audit.requirements import Requirement, check
from evenhand.core.confusion import Confusion
from evenhand.core.counts import Counts
from evenhand.core.names import Group
from evenhand.core.policy.record import PolicyRecord

CHANCE = 0.9
_HOLDOUTS, _FEWEST_HOLDOUTS, _MOST_GROUPS_IN_ALL = 100, 10, 2000


def confirmable(record: PolicyRecord, rows: int) -> Requirement | None:
    """Give the tightest requirement, in hundredths, that a holdout of this size meets nine times in ten.

    Each holdout is drawn from its own guess at the population, since the fitting rows are a sample too.
    None means that no requirement would tell anything.
    """
    bound, decider, confusion = record.bound, record.decider, record.confusion
    anything = Requirement(bound.constraint, *((">=", 0) if bound.is_ratio else ("<=", 1)))
    # Weighted rows say as much as a smaller number of unweighted ones.
    mass = confusion.mass
    worth = (
        record.rows if confusion.weight_squared is None else mass.sum() ** 2 / confusion.weight_squared.sum()
    )
    holdouts = min(max(_MOST_GROUPS_IN_ALL // len(decider.groups), _FEWEST_HOLDOUTS), _HOLDOUTS)
    random = np.random.default_rng(0)
    shortfalls = []
    for population in random.gamma(mass.ravel() * worth / mass.sum(), size=(holdouts, mass.size)):
        drawn = random.multinomial(ceil(rows * worth / record.rows), population / population.sum())
        counts = as_counts(decider.columns, decider.groups, Confusion(drawn.astype(float), None, None, True))
        estimates = [one.estimate for one in check(anything, counts, measure(counts, record.comparison))]
        shortfalls.append(np.max([1 - one.low if bound.is_ratio else one.high for one in estimates]))
    shortfall = np.quantile(np.nan_to_num(shortfalls, nan=1), CHANCE, method="higher")
    limit = floor(100 * (1 - shortfall)) / 100 if bound.is_ratio else ceil(100 * shortfall) / 100
    return None if limit == anything.bound else Requirement(anything.metric, anything.sign, limit)


def as_counts(by: tuple[str, ...], groups: tuple[Group, ...], confusion: Confusion) -> Counts:
    """Give one entry for each cell of each group's confusion matrix."""
    group, cell = np.divmod(np.arange(confusion.people.size), 4)
    weight, squared = (
        None if sums is None else sums.ravel() for sums in (confusion.weight, confusion.weight_squared)
    )
    people, label, selected = confusion.people.ravel(), cell >= 2, cell % 2 == 1
    return Counts(by, groups, group, label, selected, people=people, weight=weight, weight_squared=squared)
