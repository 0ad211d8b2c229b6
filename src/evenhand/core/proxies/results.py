"""What a proxy check finds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.core.intervals import Estimate, plain, plain_count
from evenhand.core.names import Group
from evenhand.core.proxies.giveaways import Giveaway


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
    giveaways: tuple[Giveaway, ...]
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
