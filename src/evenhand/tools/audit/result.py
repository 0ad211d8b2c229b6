"""An audit, ready to read, index, add and check."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from evenhand.errors import InputError, listed
from evenhand.language import Language
from evenhand.report.document import Document, Record, visible
from evenhand.report.provenance import opening
from evenhand.report.result import Result
from evenhand.stats.comparison import Comparison
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, plain, plain_count
from evenhand.stats.metrics import CELLS, GAPS, IMPACT_RATIO, METRICS
from evenhand.stats.names import crossing_name, fold, fold_group, group_name
from evenhand.tables.options import as_list
from evenhand.tables.source import Source
from evenhand.tools.audit.findings import Finding, compare_selection, find
from evenhand.tools.audit.findings_text import Verb, Wording
from evenhand.tools.audit.gate_input import MIN_COVERAGE, check_gate_input
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.measure import Audit, Breakdown, measure
from evenhand.tools.audit.report import audit_sections, title
from evenhand.tools.audit.requirements import (
    Check,
    Outcome,
    Requirement,
    check,
    overall_verdict,
    with_broken_strata,
)
from evenhand.tools.audit.requirements_text import verdict_paragraph, with_verdicts
from evenhand.tools.audit.standings import with_one_comparison
from evenhand.tools.audit.strata import Stratified, stratify

_SETTINGS = ("reference", "selection_is", "min_group", "confidence")


class GateResult(Result):
    """What `AuditResult.check` returns: the audit with its requirements judged. True only when all are met.

    Attributes:
        verdict: "met", "broken" or "undecided".
        checks: Each requirement on each breakdown, with its `estimate`, `verdict` and `rows_needed`, the
            people `n` that it covers, their `selection_rate`, and the strata that it is `broken_in`.

    Examples:
        >>> result = evenhand.audit(by=["F", "F", "M", "M"], decision=[1, 0, 1, 0])
        >>> gate = result.check("demographic_parity<=0.1")
        >>> gate.verdict, bool(gate)
        ('undecided', False)
    """

    def __init__(self, audited: Result, checks: Sequence[Check]) -> None:
        self.audited, self.checks, self.source = audited, tuple(checks), audited.source
        self.presentation = audited.presentation

    @property
    def verdict(self) -> Outcome:
        return overall_verdict(self.checks)

    def __bool__(self) -> bool:
        return self.passes()

    def passes(self, on_inconclusive: str = "fail") -> bool:
        if on_inconclusive not in ("fail", "pass"):
            raise InputError(
                f"on_inconclusive must be 'fail' or 'pass', not {on_inconclusive!r}.",
                f"on_inconclusive 값은 'fail'이나 'pass'여야 합니다. 받은 값은 {on_inconclusive!r}입니다.",
            )
        return self.verdict == "met" or (self.verdict == "undecided" and on_inconclusive == "pass")

    def summary(self, lang: str = "en") -> str:
        """Give a line for each check that is not met."""
        unmet = [verdict_paragraph(check, Language(lang)) for check in self.checks if check.verdict != "met"]
        return "\n".join(visible(f"{paragraph.lead} {paragraph.text}") for paragraph in unmet)

    def settings(self) -> Mapping[str, Any]:
        required = dict.fromkeys(str(check.requirement) for check in self.checks)
        return {**self.audited.settings(), "require": list(required)}

    def to_dict(self) -> dict[str, Any]:
        checks = [check.to_dict() for check in self.checks]
        return {**self.audited.to_dict(), "verdict": self.verdict, "requirements": checks}

    def records(self) -> list[Record]:
        verdicts = [
            {
                "kind": "requirement",
                "by": check.breakdown.name,
                "requirement": str(check.requirement),
                "verdict": check.verdict,
                "n": plain_count(check.n),
                "selection_rate": plain(check.selection_rate),
            }
            for check in self.checks
        ]
        return [*self.audited.records(), *verdicts]

    def document(self, lang: Language) -> Document:
        document = self.audited.document(lang)
        return replace(document, sections=with_verdicts(document.sections, self.checks, lang))


class AuditResult(Result):
    """What `audit` returns. `first + second` is the audit of both parts of a table together.

    Index it by a metric, and by a group or a gap's columns, for an `Estimate` or a count.

    Attributes:
        overall: Everyone's counts and rates.
        breakdowns: The groups and gaps for each column of groups, and then for their crossing.
        findings: Each group beside the reference, clear differences first.

    Examples:
        >>> result = evenhand.audit(by=["F", "F", "M", "M"], decision=[1, 0, 1, 1])
        >>> result["selection_rate", "F"].value, result["n", "F"]
        (0.5, 2)
        >>> "tpr" in result  # it needs a label
        False
    """

    selected_means: str | None = None

    def __init__(self, counts: Counts, source: Source, comparison: Comparison | None = None) -> None:
        self.counts, self.source, self.comparison = counts, source, comparison or Comparison()
        strata = len(source.asked.within)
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

    def __contains__(self, key: object) -> bool:
        """Whether the audit has this number. A metric's name alone asks whether any group or column does."""
        if isinstance(key, str) and key in (*GAPS, IMPACT_RATIO.key):
            return self.audit.measures(key)
        try:
            self[key]
        except KeyError:
            return False
        return True

    def __add__(self, other: "AuditResult") -> "AuditResult":
        if type(self) is not AuditResult or type(other) is not AuditResult:
            return NotImplemented
        if self.comparison != other.comparison:
            raise InputError(
                f"Audits add only with the same options: {self.settings()} and {other.settings()}.",
                f"옵션이 같은 감사만 더할 수 있는데, 각각 {self.settings()}, {other.settings()}입니다.",
            )
        source = self.source + other.source
        both = AuditResult(self.counts + other.counts, source, self.comparison)
        both.presentation, both.selected_means = self.presentation, self.selected_means
        return both

    def __radd__(self, other: Literal[0]) -> "AuditResult":
        return self if other == 0 else NotImplemented  # `sum` starts from 0

    def check(self, *requirements: str | Iterable[str], min_coverage: float = MIN_COVERAGE) -> GateResult:
        """Judge requirements such as "demographic_parity<=0.1" on every breakdown. No verdict raises.

        It asks, with an `InputError`, if the group is known for under `min_coverage` of the people, or the
        threshold lies outside the scores.
        """
        texts = [text for given in requirements for text in as_list(given)]
        if not texts:
            raise InputError(
                "require: give at least one requirement, such as 'demographic_parity<=0.1'.",
                "require: 'demographic_parity<=0.1' 같은 요구 조건을 하나 이상 지정하세요.",
            )
        parsed = map(Requirement.parse, texts)
        checks = [each for one in parsed for each in check(one, self._by_group, self.audit)]
        check_gate_input(self.audit, self.counts, self.source.asked, min_coverage)
        if self.source.asked.within:
            checks = with_broken_strata(checks, self.counts, self.audit)
        return GateResult(self, checks)

    def require(
        self,
        *requirements: str | Iterable[str],
        on_inconclusive: Literal["fail", "pass"] = "fail",
        min_coverage: float = MIN_COVERAGE,
    ) -> GateResult:
        """Raise AssertionError if a requirement is broken or, by default, undecided. Made for tests."""
        __tracebackhide__ = True
        gate = self.check(*requirements, min_coverage=min_coverage)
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
        shown, asked = with_one_comparison(self.audit), self.source.asked
        within = stratify(self.counts, shown) if asked.within else []
        words = Wording(shown, asked, Verb.of(asked, self.selected_means), lang)
        meaning = opening(self.source, self.comparison.selection_is, lang, word=self.selected_means)
        return Document(lang, title(shown, lang), meaning, audit_sections(words, within))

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


def look_up(audit: Audit, key: Any) -> Estimate | float:
    """Read `metric`, `(gap, column, ...)` or `(metric, group value, ...)`. A count is a plain number."""
    metric, *where = key if isinstance(key, tuple) else (key,)
    names = [fold(name) for part in where for name in (part if isinstance(part, tuple | list) else [part])]
    if (metric in CELLS and not audit.labelled) or (metric in METRICS and not audit.measures(metric)):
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
