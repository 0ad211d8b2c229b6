"""Testing the suggested subgroups on the other half, and making one finding of those that say the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from evenhand.core.arrays import Bools
from evenhand.core.folds import dot
from evenhand.core.intervals import normal_quantile
from evenhand.core.scan.halves import Half
from evenhand.core.scan.metrics import Side
from evenhand.core.scan.search import Subgroup, members

_SAME_PEOPLE = 0.5  # subgroups that share this much of their union are one finding
_MATTERS = normal_quantile(0.95)


@dataclass(frozen=True, eq=False)
class Confirmed:
    subgroup: Subgroup
    side: Side
    inside: Bools
    """Its entries in the confirming half."""
    p_value: float
    merged: list[Subgroup] = field(default_factory=list)


def confirm(candidates: Sequence[tuple[Subgroup, Side]], half: Half, confidence: float) -> list[Confirmed]:
    """Test each candidate in turn. One that the earlier ones explain joins the nearest of them."""
    # Each test is one side of a two-sided one, as the limits of an interval are.
    correction, level = 2 * len(candidates), 1 - confidence

    def tested(subgroup: Subgroup, side: Side) -> Confirmed | None:
        inside = members(subgroup, half.codes)
        if (p_value := correction * half.p_value(inside, side)) > level:
            return None
        found = Confirmed(subgroup, side, inside, p_value)
        simpler = _without_idle_condition(found, half)
        return (tested(simpler, side) if simpler else None) or found

    kept: list[Confirmed] = []
    for found in filter(None, (tested(*candidate) for candidate in candidates)):
        same = _explained_by(found, kept, half, -normal_quantile(level / correction))
        if same is None:
            kept.append(found)
        elif found.subgroup not in (same.subgroup, *same.merged):
            same.merged.append(found.subgroup)
    return kept


def _without_idle_condition(found: Confirmed, half: Half) -> Subgroup:
    """Drop a condition that the confirming half does not bear out: it could name a race for no reason."""
    excess = {
        rest: half.excess_given(found.inside, [members(rest, half.codes)], found.side)
        for rest in combinations(found.subgroup, len(found.subgroup) - 1)
    }
    rest = min(excess, key=excess.__getitem__)
    return rest if excess[rest] < _MATTERS else ()


def _explained_by(found: Confirmed, kept: Sequence[Confirmed], half: Half, z: float) -> Confirmed | None:
    for other in kept:
        if (found.inside != other.inside).all():  # "lower for women" only repeats "higher for men"
            return other
    alike, people = [other for other in kept if other.side == found.side], half.dealt.people
    overlaps = [
        dot(people, found.inside & other.inside) / dot(people, found.inside | other.inside) for other in alike
    ]
    if not any(overlaps):
        return None
    adds = half.excess_given(found.inside, [other.inside for other in alike], found.side) > z
    return None if adds and max(overlaps) < _SAME_PEOPLE else alike[int(np.argmax(overlaps))]
