"""A policy's figures, and those of its alternatives, as JSON values and as the rows of one table."""

from typing import Any

from evenhand.core.intervals import plain, plain_count
from evenhand.core.names import group_name
from evenhand.core.policy.file import steps_fields
from evenhand.core.policy.record import PolicyRecord
from evenhand.core.thresholds.alternatives import Alternatives, Point
from evenhand.text.document import Record
from evenhand.text.language import Language
from evenhand.text.thresholds.terms import steps_text


def figures(record: PolicyRecord, own: Point, others: Alternatives | None) -> dict[str, Any]:
    """A policy that was loaded from its file has no alternatives, and gives None for each."""

    def described(one: Point) -> dict[str, Any]:
        groups = [
            {"group": list(group), **steps_fields(steps), **people}
            for group, steps, people in zip(
                record.decider.groups, one.outcome.rule, _people(one, others), strict=True
            )
        ]
        return {**_overall(record, one), "groups": groups}

    return {
        "thresholds": {
            group_name(group): steps_fields(steps).get("threshold")
            for group, steps in zip(record.decider.groups, record.decider.rule, strict=True)
        },
        "result": described(own),
        "alternatives": others and {name: described(one) for name, one in _rivals(others)},
        "frontier": others and list(map(described, others.frontier)),
        "useful_bound": others and others.useful_limit,
    }


def tidy_rows(record: PolicyRecord, own: Point, others: Alternatives | None) -> list[Record]:
    points = [("policy", own)]
    if others:
        points += [*_rivals(others), *(("frontier", one) for one in others.frontier)]
    return [
        {
            "kind": kind,
            **_overall(record, one),
            "group": group_name(group),
            "threshold": steps[0].threshold if len(steps) == 1 else None,
            **(
                {"lottery": steps_text(steps, Language.EN) if len(steps) > 1 else None}
                if record.decider.salt
                else {}
            ),
            **people,
        }
        for kind, one in points
        for group, steps, people in zip(
            record.decider.groups, one.outcome.rule, _people(one, others), strict=True
        )
    ]


def _rivals(others: Alternatives) -> list[tuple[str, Point]]:
    return [
        ("baseline", others.baseline),
        ("single_threshold", others.single),
        ("per_group", others.per_group),
        ("without_margin", others.without_margin),
    ]


def _overall(record: PolicyRecord, one: Point) -> dict[str, Any]:
    return {
        record.bound.limit_name: one.limit,
        record.bound.constraint: plain(one.value),
        "accuracy": one.accuracy,
        "cost": one.cost,
        "useful": one.outcome.useful,
    }


def _people(one: Point, others: Alternatives | None) -> list[dict[str, float | None]]:
    sizes, selected = one.outcome.confusion.sizes.round(6), one.selected
    changes = [None] * len(sizes) if others is None else map(plain_count, selected - others.baseline.selected)
    return [
        {"n": plain_count(size), "selected": plain_count(count), "change": change}
        for size, count, change in zip(sizes, selected, changes, strict=True)
    ]
