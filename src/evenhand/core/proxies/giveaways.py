"""The values of a column that give a group away."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.core.counts import Counts
from evenhand.core.folds import Dealt
from evenhand.core.intervals import normal_quantile, plain_count, wilson
from evenhand.core.levels import Condition, Levels
from evenhand.core.names import Group

_MOST = 3
_FEWEST_MEMBERS = 10  # fewer could be chance, and naming their value could single them out
_TELLING_ODDS = 1.5  # a value must clearly multiply the odds of the group by this much


@dataclass(frozen=True)
class Giveaway:
    condition: Condition
    group: Group
    n: float
    """The people who hold the value."""
    members: float
    """Those of them who are in the group."""
    share: float
    overall_share: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "condition": self.condition.to_dict(),
            "group": list(self.group),
            "n": plain_count(self.n),
            "members": plain_count(self.members),
            "share": self.share,
            "overall_share": self.overall_share,
        }


def giveaways(levels: Levels, dealt: Dealt, counts: Counts, confidence: float) -> tuple[Giveaway, ...]:
    """Give the values that tell most about most people. Neighbouring numbers that agree are one range."""
    present, group = np.unique(counts.group[dealt.row], return_inverse=True)
    shape = len(present), levels.size
    cell = group * levels.size + levels.codes[dealt.row]
    weight, squared = dealt.totals(cell, shape)
    people = np.bincount(cell, dealt.people, weight.size).reshape(shape)
    total = np.maximum(weight.sum(axis=0), 1e-100)
    overall = weight.sum(axis=1, keepdims=True) / weight.sum()
    z = normal_quantile(1 - (1 - confidence) / weight.size)
    low, _ = wilson(weight / total, total**2 / np.maximum(squared.sum(axis=0), 1e-100), z)
    telling = (low * (1 - overall) > _TELLING_ODDS * overall * (1 - low)) & (people >= _FEWEST_MEMBERS)
    information = weight * np.log(np.where(telling, weight / total / overall, 1))

    runs: list[tuple[int, int, int]] = []
    ranged = levels.starts is not None
    for row, level in np.argwhere(telling).tolist():
        if ranged and runs and runs[-1][::2] == (row, level - 1) and level < levels.size - 1:
            runs[-1] = row, runs[-1][1], level
        else:
            runs.append((row, level, level))
    runs.sort(key=lambda run: -information[run[0], run[1] : run[2] + 1].sum())
    return tuple(
        Giveaway(
            condition=levels.condition(first, last),
            group=counts.groups[present[row]],
            n=float(people[:, first : last + 1].sum()),
            members=float(people[row, first : last + 1].sum()),
            share=float(weight[row, first : last + 1].sum() / total[first : last + 1].sum()),
            overall_share=float(overall[row, 0]),
        )
        for row, first, last in runs[:_MOST]
    )
