"""Who is compared with whom, and how sure an interval is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from evenhand.errors import InputError, listed, option
from evenhand.stats.intervals import check_confidence
from evenhand.stats.names import Group, fold

Direction = Literal["benefit", "harm"]


@dataclass(frozen=True)
class Comparison:
    reference: Any = None
    """A group's value, a "column=value" string, a list of either, or a mapping from column to value."""
    selection_is: Direction | None = None
    min_group: float = 0
    confidence: float = 0.95
    small_ratios: bool = True
    """Whether groups under `min_group` are still given an impact ratio."""

    def __post_init__(self) -> None:
        check_confidence(self.confidence)
        if self.selection_is not in (None, "benefit", "harm"):
            raise InputError(f"selection_is must be 'benefit' or 'harm', not {self.selection_is!r}.")
        if not (isinstance(self.min_group, Real) and self.min_group >= 0):
            raise InputError(f"min_group must be a number of people, 0 or more, not {self.min_group!r}.")

    @property
    def tail(self) -> float:
        return (1 - self.confidence) / 2

    def references(self, by: Sequence[str], groups: Sequence[Group]) -> dict[str, str]:
        """Match `reference` to the data: each column that has one, and its value as the data spells it."""
        if self.reference is None:
            return {}
        values = {
            column: {fold(value): value for value in found if value is not None}
            for column, found in zip(by, zip(*groups, strict=True), strict=True)
        }
        chosen: dict[str, str] = {}
        for wanted in self._wanted():
            column, value = _match(wanted, values)
            if chosen.setdefault(column, value) != value:
                raise InputError(
                    f"reference: {column!r} takes one reference, not both {chosen[column]!r} and {value!r}."
                )
        return chosen

    def _wanted(self) -> list[object]:
        if isinstance(self.reference, Mapping):
            return [f"{column}={fold(value)}" for column, value in self.reference.items()]
        return list(self.reference) if isinstance(self.reference, list | tuple) else [self.reference]


def needs_direction(what: str) -> InputError:
    return InputError(
        f"{what} depends on whether being selected is a benefit (a loan, a job) or a harm (a denial, a risk "
        f"flag). Give {option('selection_is', 'benefit')} or {option('selection_is', 'harm')}."
    )


def _match(wanted: object, values: Mapping[str, Mapping[str, str]]) -> tuple[str, str]:
    name, _, value = str(wanted).partition("=")
    matches = [(column, found[fold(wanted)]) for column, found in values.items() if fold(wanted) in found]
    matches = matches or [
        (column, found[fold(value)])
        for column, found in values.items()
        if fold(column) == fold(name) and fold(value) in found
    ]
    if not matches:
        there = "; ".join(f"{column!r} has {listed(found.values())}" for column, found in values.items())
        raise InputError(f"reference: no group is called {wanted!r}. {there}.")
    if len(matches) > 1:
        raise InputError(
            f"reference: {wanted!r} is a value of {listed(column for column, _ in matches)}. "
            f"Name the column too, as in {option('reference', '='.join(matches[0]))}."
        )
    return matches[0]
