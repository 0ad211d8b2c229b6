"""A fitted rule: read it, save it, and decide with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evenhand.errors import InputError, reason
from evenhand.language import Language
from evenhand.options import Column, DecimalMark, Several, Totals, Units, with_shared_args
from evenhand.report.document import Document, Record
from evenhand.report.result import FilePath, Result
from evenhand.stats.arrays import Floats
from evenhand.stats.names import group_name
from evenhand.tables.options import input_options
from evenhand.tools.audit.requirements import Requirement
from evenhand.tools.thresholds import file, price, rule_text
from evenhand.tools.thresholds.applied import Applied, apply
from evenhand.tools.thresholds.decided import Decided
from evenhand.tools.thresholds.decided_text import warn_of_doubts
from evenhand.tools.thresholds.deciding import (
    Request,
    decided_batches,
    decided_lazily,
    is_lazy,
    open_rows,
)
from evenhand.tools.thresholds.fitting import Alternatives, Point, alternatives, point
from evenhand.tools.thresholds.goal import Step
from evenhand.tools.thresholds.holdout import as_counts, confirmable, holdout_section
from evenhand.tools.thresholds.problem import Problem, Search
from evenhand.tools.thresholds.record import PolicyRecord
from evenhand.tools.thresholds.sql import to_sql

if TYPE_CHECKING:
    from evenhand.tools.audit.result import AuditResult

_LARGEST_FILE = 2**26


class Policy(Result):
    """What `fit_thresholds` and `Policy.load` return: a rule to read, save, and decide with.

    Until it is saved or pickled it also holds the fitting scores, from which it works out the frontier and
    the best single threshold when they are first asked for. A saved policy holds only totals.

    Attributes:
        thresholds: Each group's threshold.
        expected: The audit of its decisions on the fitting rows.

    Examples:
        >>> rows = {"by": ["F", "F", "M", "M"], "label": [0, 1, 0, 1], "score": [10, 30, 40, 60]}
        >>> policy = evenhand.fit_thresholds(**rows, max_gap=0.05, confidence=None)
        >>> evenhand.Policy.from_json(policy.to_json()).decide(by=["F", "M"], score=[35, 35]).tolist()
        [1, 0]
    """

    __module__ = "evenhand"  # the name that pickles hold

    def __init__(self, record: PolicyRecord, fitting: tuple[Problem, Search] | None = None) -> None:
        self.record, self.source, self._fitting = record, record.source, fitting
        self._gates: dict[int, Requirement | None] = {}
        self.holdout = record.rows
        """The number of new rows that the text and `confirmable` speak of."""

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a policy that `save` wrote, in this release or an earlier one."""
        try:
            with Path(path).expanduser().open("rb") as saved:
                text = saved.read(_LARGEST_FILE)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot read the policy {str(path)!r}: {reason(error)}. Check the path.",
                f"정책 파일({str(path)!r})을 읽을 수 없습니다: {reason(error)}. 경로를 확인하세요.",
            ) from None
        return cls(file.from_text(text, (repr(str(path)), f"{str(path)!r} 파일")))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a policy from the text of its file, or from `to_json()`."""
        return cls(file.from_text(text, ("This text", "이 문자열")))

    def save(self, path: FilePath) -> None:
        self._write(path, file.to_text(self.record).encode())

    @property
    def rule(self) -> dict[str, tuple[Step, ...]]:
        """Each group's thresholds, and the share of the group that is held to each."""
        decider = self.record.decider
        return dict(zip(map(group_name, decider.groups), decider.rule, strict=True))

    @property
    def thresholds(self) -> dict[str, float | None]:
        """Each group's threshold: ∞ selects nobody and −∞ everybody. None is a lottery: see `rule`."""
        return {name: steps[0].threshold if len(steps) == 1 else None for name, steps in self.rule.items()}

    @property
    def useful(self) -> bool:
        """Whether it keeps half of what unbounded thresholds gain over selecting everybody or nobody."""
        return self.record.useful

    @cached_property
    def expected(self) -> AuditResult:
        """The audit of its decisions on the fitting rows. A lottery makes the counts fractional."""
        from evenhand.tools.audit.result import AuditResult

        record = self.record
        counts = as_counts(record.decider.columns, record.decider.groups, record.confusion)
        return AuditResult(counts, self.source, record.comparison)

    def confirmable(self, rows: int | None = None) -> str | None:
        """Give the tightest requirement that a gate on this many new rows would confirm nine times in ten."""
        requirement = self._confirmable(self.holdout if rows is None else rows)
        return None if requirement is None else str(requirement)

    @with_shared_args()
    def decide(
        self,
        data: Any = None,
        *,
        by: Several = None,
        score: Column = None,
        id: Column = None,
        column: str = "decision",
        where: Several = None,
        skip_incomplete: bool = False,
        fill_down: Several = None,
        totals: Totals | None = None,
        pad_rows: bool = False,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: DecimalMark | None = None,
        units: Units | None = None,
    ) -> Any:
        """Decide each row.

        Args:
            by: The group's column, if it is not named as in fitting.
            score: The score's column, likewise.
            id: The column that says who each row is about. A randomised policy needs it; others ignore it.
            column: The name of a lazy frame's new column.
            skip_incomplete: Leave the decision blank for a blank or unseen group, or a missing score or ID.

        Returns:
            An array of 1 and 0, in the rows' order. A lazy frame instead comes back lazy, with one more
            column: null for a missing score, and for any group that is not spelled as it was in fitting.

        Raises:
            InputError: At a blank or unseen group, or a missing score or ID.
        """
        options = input_options(locals())
        decider, request = self.record.decider, Request(data, by, score, id, options)
        if is_lazy(data):
            decider.thresholds_for("a lazy frame", "지연 프레임")
            with open_rows(decider, request) as reading:
                return decided_lazily(decider, reading, column)
        decisions = self._decided(request, draw=True)
        return decisions if options.get("skip_incomplete") else decisions.astype(np.int8)

    @with_shared_args(like=decide)
    def probability(
        self,
        data: Any = None,
        *,
        by: Several = None,
        score: Column = None,
        where: Several = None,
        skip_incomplete: bool = False,
        fill_down: Several = None,
        totals: Totals | None = None,
        pad_rows: bool = False,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: DecimalMark | None = None,
        units: Units | None = None,
    ) -> Floats:
        """Give each row's chance of being selected: 1 or 0, except in a lottery.

        Args:
        """
        options = input_options(locals())
        return self._decided(Request(data, by, score, None, options), draw=False)

    @with_shared_args(like=decide)
    def apply(
        self,
        data: Any,
        out: FilePath,
        *,
        by: Several = None,
        score: Column = None,
        id: Column = None,
        column: str = "decision",
        where: Several = None,
        skip_incomplete: bool = False,
        fill_down: Several = None,
        totals: Totals | None = None,
        pad_rows: bool = False,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: DecimalMark | None = None,
        units: Units | None = None,
    ) -> Applied:
        """Write a table again, with the decisions as its last column. A file of any size streams through.

        Args:
            data: A path or a dataframe.
            out: The .csv, .tsv or .parquet file to write.
            column: The name of the new column.

        Returns:
            A result that says how many rows of each group were selected. Its `drifted` is true, and a
            `PolicyWarning` is given, if a difference between groups has clearly moved since fitting.
        """
        options = input_options(locals())
        return apply(self.record, Request(data, by, score, id, options), Path(out), column)

    def to_sql(self, *, by: str | Sequence[str] | None = None, score: str | None = None) -> str:
        """Give one expression for DuckDB, SQLite and PostgreSQL: 1, 0, or NULL where `decide` would raise.

        It knows only the spellings of each group that were seen in fitting. `by` and `score` name the
        columns, if they are not called what they were then.
        """
        return to_sql(self.record.decider.renamed([by] if isinstance(by, str) else by, score))

    def settings(self) -> Mapping[str, Any]:
        record, bound = self.record, self.record.bound
        return {
            "constraint": bound.constraint,
            bound.limit_name: bound.limit,
            "confidence": bound.confidence or "none",
            "randomize": record.decider.salt is not None,
            "single_threshold": record.single_threshold,
            "false_positive_cost": float(record.costs.false_positive),
            "false_negative_cost": float(record.costs.false_negative),
            "selection_is": bound.selection_is,
            "min_group": record.min_group,
        }

    def to_dict(self) -> dict[str, Any]:
        """Give what the policy's file holds, and after it the figures that go with the policy."""
        return {
            **file.to_fields(self.record),
            **price.figures(self.record, self._own, self._alternatives),
            "holdout": {"rows": self.holdout, "confirmable": self.confirmable()},
            "expected": self.expected.audit.to_dict(),
        }

    def records(self) -> list[Record]:
        """Give a row for each group under the policy, each alternative, and each bound of the frontier."""
        return price.tidy_rows(self.record, self._own, self._alternatives)

    def document(self, lang: Language) -> Document:
        record, others = self.record, self._alternatives
        sections = rule_text.rule_sections(record, self._own, others, lang)
        if others:
            sections += [
                price.comparison_section(record, others, lang),
                price.frontier_section(record, others, lang),
            ]
        sections.append(holdout_section(record, self.holdout, self._confirmable(self.holdout), lang))
        return Document(lang, rule_text.title(record, lang), rule_text.opening(record, lang), sections)

    def __eq__(self, other: object) -> bool:
        """Equal policies have the same checksum: one rule, fitted to the same request on the same rows."""
        return self._checksum == other._checksum if isinstance(other, Policy) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._checksum)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the file's text, which holds no scores and which later releases can read."""
        return type(self).from_json, (file.to_text(self.record),)

    @cached_property
    def _checksum(self) -> str:
        return str(file.to_fields(self.record)["checksum"])

    @cached_property
    def _own(self) -> Point:
        record = self.record
        return point(record.outcome, record.bound.limit, record.bound, record.costs, record.bounded)

    @cached_property
    def _alternatives(self) -> Alternatives | None:
        return None if self._fitting is None else alternatives(*self._fitting, self.record.outcome)

    def _confirmable(self, rows: int) -> Requirement | None:
        check_holdout(rows)
        if rows not in self._gates:
            self._gates[rows] = confirmable(self.record, int(rows))
        return self._gates[rows]

    def _decided(self, request: Request, *, draw: bool) -> Floats:
        decided = Decided(self.record)
        with open_rows(self.record.decider, request) as reading:
            batches = [values for _, values in decided_batches(decided, reading, draw=draw)]
        warn_of_doubts(decided)
        return batches[0] if len(batches) == 1 else np.concatenate([np.zeros(0), *batches])


def check_holdout(rows: int) -> None:
    if not (isinstance(rows, Integral) and 0 < rows <= 10**12):
        raise InputError(
            f"holdout must be a number of rows, from 1 to 10¹², not {rows!r}.",
            f"holdout 값은 1부터 10¹²까지의 행 수여야 합니다. 받은 값은 {rows!r}입니다.",
        )
