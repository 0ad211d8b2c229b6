"""Find one number in an audit."""

from collections.abc import Sequence
from typing import Any

from evenhand.core.audit.groups import GroupResult
from evenhand.core.audit.measure import Audit, Breakdown
from evenhand.core.errors import listed
from evenhand.core.intervals import Estimate
from evenhand.core.names import fold, fold_group
from evenhand.core.rates import CELLS, GAPS, NEED_NO_LABEL, RATES

_NEED_A_LABEL = {*CELLS, *RATES, *GAPS, "ece"} - {*NEED_NO_LABEL}


def look_up(audit: Audit, key: Any) -> Estimate | float:
    """Read `metric`, `(gap, column, ...)` or `(metric, group value, ...)`. A count is a plain number."""
    metric, *where = key if isinstance(key, tuple) else (key,)
    names = [fold(name) for part in where for name in (part if isinstance(part, tuple | list) else [part])]
    if metric in _NEED_A_LABEL and not audit.labelled:
        raise KeyError(f"{metric} needs the true outcomes. Give the audit a label.")
    if metric in GAPS:
        return _breakdown(audit, names).gaps[metric]
    group = _group(audit, names) if names else audit.overall
    numbers: dict[str, Estimate | float] = {**group.counts, **group.estimates}
    if metric not in numbers:
        raise KeyError(f"No number is called {metric!r}. There are {listed([*GAPS, *numbers], 30)}.")
    if metric == "impact_ratio" and not names:
        raise KeyError("An impact ratio belongs to a group: use result['impact_ratio', group].")
    found = numbers[metric]
    return int(found) if isinstance(found, float) and found.is_integer() else found


def _breakdown(audit: Audit, columns: Sequence[str]) -> Breakdown:
    for breakdown in audit.breakdowns:
        if sorted(map(fold, breakdown.by)) == sorted(columns) or (not columns and len(audit.breakdowns) == 1):
            return breakdown
    choices = listed(breakdown.by for breakdown in audit.breakdowns)
    raise KeyError(
        f"Name the gap's columns, as in result['demographic_parity', column]. There are {choices}."
    )


def _group(audit: Audit, values: Sequence[str]) -> GroupResult:
    matches = [
        group
        for breakdown in audit.breakdowns
        for group in breakdown.groups
        if list(fold_group(group.group)) == values
        or (len(breakdown.by) == 1 and [fold(f"{breakdown.name}={group.name}")] == values)
    ]
    if len(matches) > 1:
        raise KeyError(f"Several columns have the value {listed(values)}. Write it as 'column=value'.")
    if not matches:
        groups = listed(group.name for breakdown in audit.breakdowns for group in breakdown.groups)
        raise KeyError(f"No group is called {listed(values)}. There are {groups}.")
    return matches[0]
