"""The record of two parts of a table that were read apart."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from evenhand.core.errors import InputError, listed
from evenhand.core.names import Group, fold, fold_group
from evenhand.core.source import Source

_MUST_MATCH = ("by", "within", "label", "decision", "score", "threshold", "weight", "bins", "unknown")
_SIDES = (("positive", "negative"), ("selected", "rejected"))


@dataclass(frozen=True)
class _Digests:
    """A flat list, so that a year of daily audits does not nest past Python's limit."""

    parts: tuple[Callable[[], tuple[str, ...]], ...]

    @classmethod
    def of(cls, *sources: Source) -> Self:
        each = (source.digests for source in sources)
        return cls(tuple(part for one in each for part in (one.parts if isinstance(one, cls) else [one])))

    def __call__(self) -> tuple[str, ...]:
        return tuple(digest for part in self.parts for digest in part())


def joined(first: Source, second: Source) -> Source:
    """Join two sources, or refuse if their counts do not mean the same."""
    for name in _MUST_MATCH:
        values = [source.options.get(name) for source in (first, second)]
        if _folded(values[0]) != _folded(values[1]):
            raise InputError(
                f"Audits add only with the same options, but {name} is {values[0]!r} and {values[1]!r}."
            )
    options = {**second.options, **first.options}
    for yes, no in _SIDES:
        sides = {
            side: {
                fold(value): value for source in (second, first) for value in source.options.get(side) or ()
            }
            for side in (yes, no)
        }
        if both := sides[yes].keys() & sides[no].keys():
            raise InputError(
                f"Audits add only with the same options, but {listed(both)} is {yes} in just one."
            )
        options |= {side: sorted(values.values()) for side, values in sides.items() if values}
    if (where := [source.options.get("where") for source in (first, second)])[0] != where[1]:
        options["where"] = [
            one for part in where for one in (part if isinstance(part, list) else [part or {}])
        ]
    if totals := sum(source.options.get("total_rows_left_out", 0) for source in (first, second)):
        options["total_rows_left_out"] = totals
    return replace(
        first,
        names=first.names + second.names,
        paths=first.paths + second.paths,
        options=options,
        filtered=first.filtered + second.filtered,
        skipped=_skipped(first, second),
        digests=_Digests.of(first, second),
    )


def _skipped(*sources: Source) -> dict[Group, int]:
    names: dict[Group, Group] = {}
    skipped: dict[Group, int] = {}
    for source in sources:
        for group, rows in source.skipped.items():
            name = names.setdefault(fold_group(group), group)
            skipped[name] = skipped.get(name, 0) + rows
    return skipped


def _folded(value: Any) -> Any:
    if isinstance(value, list):
        return [_folded(item) for item in value] or None
    return fold(value) if isinstance(value, str) else value
