"""An audit, ready to read, index, add and check."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal

from evenhand.api.adding import joined
from evenhand.api.gate import GateResult
from evenhand.api.lookup import look_up
from evenhand.api.result import Result
from evenhand.core.audit.comparison import Comparison
from evenhand.core.audit.findings import Finding, find
from evenhand.core.audit.groups import GroupResult
from evenhand.core.audit.measure import Audit, Breakdown, measure
from evenhand.core.audit.requirements import Requirement, check
from evenhand.core.audit.selection import compare_selection
from evenhand.core.audit.strata import Stratified, stratify
from evenhand.core.counts import Counts
from evenhand.core.errors import InputError
from evenhand.core.intervals import Estimate, plain, plain_count
from evenhand.core.names import crossing_name, group_name
from evenhand.core.source import Source
from evenhand.tables.options import as_list
from evenhand.text.audit.report import audit_sections, title
from evenhand.text.audit.strata import within_section
from evenhand.text.document import Document, Record
from evenhand.text.language import Language
from evenhand.text.source import opening

_SETTINGS = ("reference", "selection_is", "min_group", "confidence")


class AuditResult(Result):
    """What `audit` returns.

    `result["demographic_parity"]` is a gap and `result["tpr", "Female"]` a group's rate, each with
    `.value`, `.low` and `.high`. `first + second` is the audit of both parts of a table together.
    """

    def __init__(self, counts: Counts, source: Source, comparison: Comparison | None = None) -> None:
        self.counts, self.source, self.comparison = counts, source, comparison or Comparison()
        strata = len(source.options.get("within") or ())
        self._by_group = counts.grouped_by(range(len(counts.by) - strata)) if strata else counts
        self.audit: Audit = measure(self._by_group, self.comparison)

    @property
    def overall(self) -> GroupResult:
        return self.audit.overall

    @property
    def breakdowns(self) -> tuple[Breakdown, ...]:
        return self.audit.breakdowns

    @cached_property
    def findings(self) -> list[Finding]:
        return find(self.audit)

    @cached_property
    def within(self) -> list[Stratified]:
        """Each breakdown inside each stratum. Empty unless `within` was given."""
        return [] if self._by_group is self.counts else stratify(self.counts, self.audit)

    def __getitem__(self, key: Any) -> Any:
        return look_up(self.audit, key)

    def __add__(self, other: "AuditResult") -> "AuditResult":
        if type(self) is not AuditResult or type(other) is not AuditResult:
            return NotImplemented
        if self.comparison != other.comparison:
            raise InputError(
                f"Audits add only with the same options: {self.settings()} and {other.settings()}."
            )
        source = joined(self.source, other.source)
        return AuditResult(self.counts + other.counts, source, self.comparison)

    def __radd__(self, other: Literal[0]) -> "AuditResult":
        return self if other == 0 else NotImplemented  # `sum` starts from 0

    def check(self, *requirements: str | Iterable[str]) -> GateResult:
        """Judge requirements such as "demographic_parity<=0.1" on every breakdown, without raising."""
        texts = [text for given in requirements for text in as_list(given)]
        if not texts:
            raise InputError("require: give at least one requirement, such as 'demographic_parity<=0.1'.")
        parsed = map(Requirement.parse, texts)
        return GateResult(self, [each for one in parsed for each in check(one, self._by_group, self.audit)])

    def require(
        self, *requirements: str | Iterable[str], on_inconclusive: Literal["fail", "pass"] = "fail"
    ) -> GateResult:
        """Raise AssertionError if a requirement is broken or, by default, undecided. Made for tests."""
        __tracebackhide__ = True
        gate = self.check(*requirements)
        if not gate.passes(on_inconclusive):
            raise AssertionError(gate.summary())
        return gate

    def settings(self) -> Mapping[str, Any]:
        return {name: getattr(self.comparison, name) for name in _SETTINGS}

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.audit.to_dict(),
            "findings": [finding.to_dict() for finding in self.findings],
            "selection": [
                one.to_dict() for part in self.breakdowns for one in compare_selection(part, self.audit)
            ],
            "within": [stratified.to_dict() for stratified in self.within],
            "source": self.source.to_dict(),
        }

    def records(self) -> list[Record]:
        """Give one row for everyone, each group, each breakdown's gaps, and each group in each stratum."""
        rows = [self._record("overall", "", self.overall)]
        for breakdown in self.breakdowns:
            selection = {one.group: one.figures() for one in compare_selection(breakdown, self.audit)}
            rows += [
                self._record("group", breakdown.name, group) | selection.get(group, {})
                for group in breakdown.groups
            ]
            if breakdown.unknown:
                rows.append({"kind": "unknown", "by": breakdown.name, "n": plain_count(breakdown.unknown)})
            rows.append({"kind": "gaps", "by": breakdown.name, **_columns(breakdown.gaps)})
        return rows + [row for stratified in self.within for row in self._within_records(stratified)]

    def document(self, lang: Language) -> Document:
        within = [within_section(self.within, self.audit, lang)] if self.within else []
        meaning = opening(self.source, self.comparison.selection_is, lang)
        sections = audit_sections(self.audit, self.findings, self.source, lang, within)
        return Document(lang, title(self.audit, lang), meaning, sections)

    def _record(self, kind: str, by: str, group: GroupResult) -> dict[str, Any]:
        counts = {name: plain_count(count) for name, count in group.counts.items()}
        estimates = {name: value for name, value in group.estimates.items() if name != "ece"}
        numbers = {**counts, **_columns(estimates), "ece": plain(group.ece)}
        return {"kind": kind, "by": by or None, "group": group.name or None, **numbers}

    def _within_records(self, stratified: Stratified) -> list[Record]:
        by = crossing_name(stratified.by)
        rows: list[Record] = [
            {**self._record("stratum", by, group), "stratum": group_name(stratum)}
            for stratum, breakdown in stratified.strata.items()
            for group in breakdown.groups
        ]
        for pooled in stratified.pooled:
            ratios = _columns({"pooled_ratio": pooled.ratio, "pooled_odds_ratio": pooled.odds_ratio})
            rows.append({"kind": "pooled", "by": by, "group": pooled.group.name, **ratios})
        return rows


def _columns(estimates: Mapping[str, Estimate]) -> dict[str, float | None]:
    columns: dict[str, float | None] = {}
    for name, estimate in estimates.items():
        columns |= {
            name: plain(estimate.value),
            f"{name}_low": plain(estimate.low),
            f"{name}_high": plain(estimate.high),
        }
    return columns
