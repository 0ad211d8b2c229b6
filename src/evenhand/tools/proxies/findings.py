"""What a proxy check finds: each column's AUC, and the values that point to a group."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.models.folds import FoldAssignment
from evenhand.models.levels import Condition, Levels
from evenhand.stats.counts import Counts
from evenhand.stats.effective import effective_size
from evenhand.stats.intervals import Estimate, normal_quantile, plain, plain_count, wilson
from evenhand.stats.names import Group

_MOST_RULES = 3
_FEWEST_MEMBERS = 10  # fewer could be chance, and naming their value could single them out
_TELLING_ODDS = 1.5  # a value must clearly multiply the odds of the group by this much


@dataclass(frozen=True)
class AssociationRule:
    """Whoever meets the condition is far likelier than others to be in the group."""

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


@dataclass(frozen=True)
class Strength:
    """How well something tells each group from everyone else."""

    groups: dict[Group, Estimate]

    @property
    def group(self) -> Group:
        """The group that it most surely gives away. An average over groups would hide that one."""
        return max(self.groups, key=lambda group: np.nan_to_num(self.groups[group].low))

    @property
    def auc(self) -> Estimate:
        return self.groups[self.group]

    @property
    def clear(self) -> bool:
        return self.auc.low > 0.5

    def to_dict(self) -> dict[str, Any]:
        return {
            **_auc_dict(self.auc),
            "group": list(self.group),
            "groups": [{"group": list(group), **_auc_dict(auc)} for group, auc in self.groups.items()],
        }


@dataclass(frozen=True)
class Proxy:
    name: str
    kind: str
    """Read as "categories", "numbers" (dates too), "codes" (numbers that name things) or "identifier"."""
    strength: Strength
    pearson: float
    """With membership of the second of two groups. NaN for text, a constant, or more groups."""
    giveaways: tuple[AssociationRule, ...]
    follows_group: bool = False
    """An ID, so not measured, whose order goes with a group all the same."""

    @property
    def auc(self) -> Estimate:
        return self.strength.auc

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            **self.strength.to_dict(),
            "pearson": plain(self.pearson),
            "follows_group": self.follows_group,
            "giveaways": [value.to_dict() for value in self.giveaways],
        }


@dataclass(frozen=True)
class Proxies:
    by: tuple[str, ...]
    groups: dict[Group, float]
    """The people in each group that was compared."""
    too_small: dict[Group, float]
    unknown: float
    columns: tuple[Proxy, ...]
    """Strongest first."""
    together: Strength
    remaining: tuple[Strength, ...]
    """Without the strongest column, without the two strongest, and so on."""
    confidence: float
    whole_rows: bool
    repeated: bool = False
    """Whether some people have several rows. The counts are then of rows."""

    def to_dict(self) -> dict[str, Any]:
        names = [column.name for column in self.columns]
        return {
            "schema": 1,
            "rows": plain_count(sum(self.groups.values())),
            "by": list(self.by),
            "groups": [{"group": list(group), "n": plain_count(n)} for group, n in self.groups.items()],
            "too_small": [{"group": list(group), "n": plain_count(n)} for group, n in self.too_small.items()],
            "unknown": plain_count(self.unknown),
            "confidence": self.confidence,
            "whole_rows": self.whole_rows,
            "columns": [column.to_dict() for column in self.columns],
            "together": self.together.to_dict(),
            "remaining": [
                {"dropped": names[:dropped], **strength.to_dict()}
                for dropped, strength in enumerate(self.remaining, 1)
            ],
        }


def _auc_dict(auc: Estimate) -> dict[str, float | None]:
    return {"auc": plain(auc.value), "low": plain(auc.low), "high": plain(auc.high)}


def association_rules(
    levels: Levels, assignment: FoldAssignment, counts: Counts, confidence: float
) -> tuple[AssociationRule, ...]:
    """Give the values that tell most about most people. Neighbouring numbers that agree are one range."""
    present, group = np.unique(counts.group[assignment.row], return_inverse=True)
    shape = len(present), levels.size
    cell = group * levels.size + levels.codes[assignment.row]
    weight, squared = assignment.totals(cell, shape)
    people = np.bincount(cell, assignment.people, weight.size).reshape(shape)
    total = np.maximum(weight.sum(axis=0), 1e-100)
    overall = weight.sum(axis=1, keepdims=True) / weight.sum()
    z = normal_quantile(1 - (1 - confidence) / weight.size)
    low, _ = wilson(weight / total, effective_size(total, squared.sum(axis=0)), z)
    members = people
    if counts.person is not None:
        person = counts.person[assignment.row]
        once = np.unique(person * weight.size + cell, return_index=True)[1]
        heads = np.where(person < 0, assignment.people, np.bincount(once, minlength=len(cell)))
        members = np.bincount(cell, heads, weight.size).reshape(shape)
    telling = (low * (1 - overall) > _TELLING_ODDS * overall * (1 - low)) & (members >= _FEWEST_MEMBERS)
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
        AssociationRule(
            condition=levels.condition(first, last),
            group=counts.groups[present[row]],
            n=float(people[:, first : last + 1].sum()),
            members=float(people[row, first : last + 1].sum()),
            share=float(weight[row, first : last + 1].sum() / total[first : last + 1].sum()),
            overall_share=float(overall[row, 0]),
        )
        for row, first, last in runs[:_MOST_RULES]
    )
