"""Compare amounts within strata, such as categories of workers, and pool the comparisons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evenhand.stats import mantel_haenszel
from evenhand.stats.amounts import Means, Sample
from evenhand.stats.comparison import Comparison
from evenhand.stats.contrasts import Limits
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, plain_count
from evenhand.stats.names import Group
from evenhand.stats.person import weights_of, with_squares_by_person
from evenhand.tools.audit.amounts.measure import (
    AmountBreakdown,
    AmountGroup,
    Difference,
    Population,
    break_down,
    contrast,
)
from evenhand.tools.audit.amounts.privacy import Hiding

_ONE_PERSON = 1e-9  # what is kept of a stratum whose rows are all one person's
_FEWEST_HIDDEN = 3
"""A group's mean and its pooled mean are two equations, so that takes in no hidden cell or this many."""


@dataclass(frozen=True)
class Pooled(Difference):
    """The difference in the mean, over the strata that hold both groups."""

    strata: int = 0
    people: float = 0
    """Of both groups, those in these strata."""

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "strata": self.strata, "n": plain_count(self.people)}


@dataclass(frozen=True)
class AmountStrata:
    """One breakdown, within each stratum."""

    by: tuple[str, ...]
    within: tuple[str, ...]
    strata: Mapping[Group, AmountBreakdown]
    """Each is compared with the whole breakdown's reference, where it holds that group."""
    unknown: float
    pooled: tuple[Pooled, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": list(self.by),
            "within": list(self.within),
            "unknown": plain_count(self.unknown),
            "strata": [
                {
                    "stratum": list(name),
                    **part.to_dict(),
                    "findings": [one.to_dict() for one in part.findings],
                }
                for name, part in self.strata.items()
            ],
            "pooled": [pooled.to_dict() for pooled in self.pooled],
        }


def stratify(crossed: Counts, whole: AmountBreakdown, comparison: Comparison, hiding: Hiding) -> AmountStrata:
    """`crossed` is by the breakdown's columns, and then the strata's."""
    width, reference = len(whole.by), whole.reference
    within = crossed.by[width:]
    parts = crossed.split(width)
    unknown = sum(float(parts.pop(name).sizes.sum()) for name in list(parts) if None in name)
    references = dict(zip(whole.by, map(str, reference.group), strict=True)) if reference else {}
    strata = {
        name: break_down(part, Population.of(part), comparison, references, hiding.inside(within, name))
        for name, part in parts.items()
    }
    others = [one.group for one in whole.findings if one.measure == "mean"]
    pooled = [_pool(crossed, group, whole, hiding) for group in others]
    return AmountStrata(whole.by, within, strata, unknown, tuple(pooled))


def _pool(crossed: Counts, group: AmountGroup, whole: AmountBreakdown, hiding: Hiding) -> Pooled:
    """Average the strata's differences with Mantel and Haenszel's weights, as a regression on them would."""
    assert whole.reference
    pair = _shared_strata(crossed, [group.group, whole.reference.group], hiding)
    undefined = Pooled(whole.by, "mean", group, whole.reference, Estimate(), Estimate())
    if pair.amount is None or not len(pair):
        return undefined
    (stratum, side), (mass, squared) = np.divmod(pair.group, 2), weights_of(pair)
    # Measured from one of its own amounts, a stratum of equal pay leaves no rounding to pass for a gap.
    base = np.full(stratum.max() + 1, np.inf)
    np.minimum.at(base, stratum, pair.amount)
    amount = pair.amount - base[stratum]
    weight, total, squares = (
        np.bincount(pair.group, values).reshape(-1, 2)
        for values in (mass, mass * amount, weights_of(with_squares_by_person(pair))[1])
    )
    share = mantel_haenszel.shares(*weight.T)
    means = share @ (total / weight)
    # What is left beside the stratum and the group. Its own mean took some of each person's deviation (HC2).
    level = (total - weight * means).sum(axis=1) / weight.sum(axis=1)
    kept = 1 - squares.sum(axis=1) / weight.sum(axis=1) ** 2
    kept[kept < _ONE_PERSON] = 1
    residual = (amount - means[side] - level[stratum]) / np.sqrt(kept)[stratum]
    scale = (share[:, None] / weight).ravel()[pair.group]
    mixed = replace(pair, weight=mass * scale, weight_squared=squared * scale**2)
    samples = [Sample.of(mixed, residual, np.flatnonzero(side == own)) for own in (0, 1)]
    everyone = Sample.of(mixed, residual), Sample.of(pair, pair.amount)
    around, means = Means.among(samples, *everyone).limits(whole.tail), means + share @ base
    limits = Limits(means, means - around.below, means + around.above)
    (difference,), (relative,) = contrast(limits.take([0]), limits.take(1))
    return replace(
        undefined, difference=difference, relative=relative, strata=len(share), people=float(pair.sizes.sum())
    )


def _shared_strata(crossed: Counts, sides: Sequence[Group], hiding: Hiding) -> Counts:
    """Keep two groups' entries in the strata that hold both, as the groups 2 × stratum + side."""
    width = len(sides[0])
    held = {group: at for at, (group, n) in enumerate(zip(crossed.groups, crossed.sizes, strict=True)) if n}
    strata = [
        [side + group[width:] for side in sides]
        for group in held
        if group[:width] == sides[0] and None not in group and sides[1] + group[width:] in held
    ]
    shown = [cells for cells in strata if not any(hiding.hides(crossed.by, cell) for cell in cells)]
    cells = [
        cell for own in (strata if len(strata) - len(shown) >= _FEWEST_HIDDEN else shown) for cell in own
    ]
    moves = np.full(len(crossed.groups), -1)
    moves[[held[cell] for cell in cells]] = range(len(cells))
    moved = replace(crossed, groups=tuple(cells), group=moves.take(crossed.group))
    return moved.take(moved.group >= 0)
