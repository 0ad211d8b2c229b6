"""What audits of decisions and of amounts share: their periods, adding up, and the gate."""

import gc
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

from evenhand.errors import InputError, listed
from evenhand.language import Language
from evenhand.report.document import Document, Record
from evenhand.stats.comparison import Comparison
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, plain
from evenhand.stats.names import fold, fold_group
from evenhand.tables.source import Source
from evenhand.tools.audit.gate import Gated, GateResult
from evenhand.tools.audit.gate_input import check_coverage
from evenhand.tools.audit.measure import Grouped, M, Member
from evenhand.tools.audit.periods.naming import in_order
from evenhand.tools.audit.periods.trend import Scale, trend_sections
from evenhand.tools.audit.requirements import Judged, Requirement


@contextmanager
def _uncollected() -> Iterator[None]:
    """Thousands of new objects would have Python search the whole program for cycles, doubling the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Audited(Gated):
    def __init__(self, counts: Counts, source: Source, comparison: Comparison | None = None) -> None:
        """The columns of `counts` are the groups', then any for strata, the stages passed and the period."""
        self.counts, self.source, self.comparison = counts, source, comparison or Comparison()
        self._strata_end = len(counts.by) - bool(source.asked.stages) - bool(source.asked.over)
        self._width = self._strata_end - len(source.asked.within)

    @property
    @abstractmethod
    def breakdowns(self) -> Sequence[Grouped[Member]]: ...

    @abstractmethod
    def __getitem__(self, key: Any) -> Any: ...

    @abstractmethod
    def _figures(self) -> dict[str, Any]: ...

    @abstractmethod
    def _records(self) -> list[Record]: ...

    @abstractmethod
    def _document(self, lang: Language) -> Document: ...

    @abstractmethod
    def _scale(self, lang: Language) -> Scale:
        """Say which figure a trend follows, and how to write it."""

    @abstractmethod
    def _like(
        self, counts: Counts, source: Source, comparison: Comparison, period: str | None = None
    ) -> Self:
        """Audit other counts in the same way. With `period`, they are that part of these."""

    @abstractmethod
    def _judge(self, requirement: Requirement) -> Sequence[Judged]:
        """Judge a requirement on each breakdown."""

    @abstractmethod
    def _checks(self, requirement: Requirement) -> Sequence[Judged]:
        """Do that, if the requirement fits this audit, and add what a reader would ask next."""

    @cached_property
    def periods(self) -> dict[str, Self]:
        """Each period audited alone, in order. Empty unless `over` was given."""
        return self._periods(self.comparison)

    @cached_property
    def _periods_together(self) -> dict[str, Self]:
        """The same, with intervals that all hold at once."""
        return self._periods(self.comparison.for_all(len(self._in_periods)))

    @cached_property
    def _in_periods(self) -> dict[str, Counts]:
        parts = self.counts.split(len(self.counts.by) - 1) if self.source.asked.over else {}
        return {name: parts[name,] for name in in_order([name for (name,) in parts if name is not None])}

    def _periods(self, comparison: Comparison) -> dict[str, Self]:
        if not self._in_periods:
            return {}
        source = self._source_of_a_part(over=None, every=None)
        return {
            name: self._like(part, source, self._within(part, comparison), name)
            for name, part in self._in_periods.items()
        }

    def _source_of_a_part(self, **asked: Any) -> Source:
        return replace(self.source.amended(**asked), skipped={}, filtered=0, remarks={})

    def _within(self, part: Counts, comparison: Comparison) -> Comparison:
        """Keep the named references that a part of the rows holds."""
        kept = {}
        for column, value in self._references.items():
            own = part.grouped_by([part.by.index(column)])
            if dict(zip(own.groups, own.sizes, strict=True)).get((value,), 0) >= max(comparison.min_group, 1):
                kept[column] = value
        return replace(comparison, reference=kept or None)

    @cached_property
    def _references(self) -> dict[str, str]:
        groups = [group[: self._width] for group in self.counts.groups]
        return self.comparison.references(self.counts.by[: self._width], groups)

    def _narrowed(self, width: int) -> Counts:
        return self.counts if width == len(self.counts.by) else self.counts.grouped_by(range(width))

    def __contains__(self, key: object) -> bool:
        """Whether the audit has this number."""
        try:
            self[key]
        except KeyError:
            return False
        return True

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Audited):
            return NotImplemented
        source = self.source + other.source
        if self.settings() != other.settings():
            raise InputError(
                f"Audits add only with the same options: {self.settings()} and {other.settings()}.",
                f"옵션이 같은 감사만 더할 수 있는데, 각각 {self.settings()}, {other.settings()}입니다.",
            )
        both = self._like(self.counts + other.counts, source, self.comparison)
        both.presentation = self.presentation
        return both

    def __radd__(self, other: Literal[0]) -> Self:
        return self if other == 0 else NotImplemented  # `sum` starts from 0

    def _gate(self, requirements: Sequence[Requirement], min_coverage: float) -> GateResult:
        checks = [each for one in requirements for each in self._with_periods(one, self._checks(one))]
        self._check_gate_input(min_coverage)
        return GateResult(self, checks)

    def _check_gate_input(self, min_coverage: float) -> None:
        check_coverage(self.breakdowns, min_coverage)

    def _with_periods(self, requirement: Requirement, checks: Sequence[Judged]) -> list[Judged]:
        """A period meets a bound on its own, but breaks it only allowing for the number of periods."""
        periods: list[dict[str, Judged]] = [{} for _ in checks]
        for name, part in self.periods.items():
            for at, alone in enumerate(part._judge(requirement)):
                is_broken = alone.verdict == "broken"
                periods[at][name] = (
                    self._periods_together[name]._judge(requirement)[at] if is_broken else alone
                )
        return [replace(one, periods=own) for one, own in zip(checks, periods, strict=True)]

    @_uncollected()
    def to_dict(self) -> dict[str, Any]:
        periods = [{"period": name, "audit": part.to_dict()} for name, part in self.periods.items()]
        over = {"periods": periods} if self.source.asked.over else {}
        return {**self._figures(), **over, "source": self.source.to_dict()}

    def records(self) -> list[Record]:
        """Give a row for everyone, each group and each breakdown's gaps; then the same in each part."""
        parts = [{**row, "period": name} for name, part in self.periods.items() for row in part.records()]
        return [*self._records(), *parts]

    @_uncollected()
    def document(self, lang: Language) -> Document:
        document, asked = self._document(lang), self.source.asked
        if not asked.over:
            return document
        parts = {name: part.breakdowns for name, part in self._periods_together.items()}
        undated = self.counts.sizes.sum() - sum(part.sizes.sum() for part in self._in_periods.values())
        trend, *details = trend_sections(self.breakdowns, parts, undated, asked, self._scale(lang), lang)
        first, *rest = document.sections
        return replace(document, sections=[first, trend, *rest, *details])


def columns(estimates: Mapping[str, Estimate]) -> dict[str, float | None]:
    """Give estimates as the cells of a row."""
    ends = (("", "value"), ("_low", "low"), ("_high", "high"))
    return {
        name + suffix: plain(getattr(one, end)) for name, one in estimates.items() for suffix, end in ends
    }


def parsed_key(key: Any) -> tuple[Any, list[str]]:
    """Read `metric`, `(gap, column, ...)` or `(metric, group value, ...)`."""
    metric, *where = key if isinstance(key, tuple) else (key,)
    return metric, [
        fold(name) for part in where for name in (part if isinstance(part, tuple | list) else [part])
    ]


def breakdown_by(breakdowns: Sequence[Grouped[M]], names: Sequence[str], example: str) -> Grouped[M]:
    for breakdown in breakdowns:
        if sorted(map(fold, breakdown.by)) == sorted(names) or (not names and len(breakdowns) == 1):
            return breakdown
    choices = listed(breakdown.by for breakdown in breakdowns)
    raise KeyError(f"Name the gap's columns, as in result[{example!r}, column]. There are {choices}.")


def group_called(breakdowns: Sequence[Grouped[M]], values: Sequence[str]) -> M:
    matches = [
        group
        for breakdown in breakdowns
        for group in breakdown.groups
        if list(fold_group(group.group)) == values
        or (len(breakdown.by) == 1 and [fold(f"{breakdown.name}={group.name}")] == values)
    ]
    if len(matches) > 1:
        raise KeyError(f"Several columns have the value {listed(values)}. Write it as 'column=value'.")
    if not matches:
        groups = listed(group.name for breakdown in breakdowns for group in breakdown.groups)
        raise KeyError(f"No group is called {listed(values)}. There are {groups}.")
    return matches[0]
