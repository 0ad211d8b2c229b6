"""An audit, ready to read, index, add and check."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from evenhand.errors import Problems, listed
from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.document import Document, Record
from evenhand.report.numbers import people, percent, points
from evenhand.report.provenance import opening
from evenhand.stats.comparison import Comparison
from evenhand.stats.counts import Counts, pooled
from evenhand.stats.intervals import Estimate, plain, plain_count
from evenhand.stats.metrics import CELLS, GAPS, IMPACT_RATIO, METRICS
from evenhand.stats.names import crossing_name, group_name
from evenhand.tables.source import Source
from evenhand.tools.audit.base import Audited, breakdown_by, columns, group_called, parsed_key
from evenhand.tools.audit.findings import Finding, compare_selection, find
from evenhand.tools.audit.findings_text import Verb, Wording
from evenhand.tools.audit.funnel.measure import Funnel, reaching
from evenhand.tools.audit.funnel.report import funnel_sections
from evenhand.tools.audit.gate_input import check_threshold
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.measure import Audit, Breakdown, measure
from evenhand.tools.audit.periods.trend import Scale
from evenhand.tools.audit.ranking import Rankings, ranking_section
from evenhand.tools.audit.report import audit_sections, title
from evenhand.tools.audit.requirements import (
    BOUNDED,
    Check,
    Requirement,
    check,
    judge,
    with_broken,
    with_broken_strata,
)
from evenhand.tools.audit.standings import with_one_comparison
from evenhand.tools.audit.strata import Stratified, stratify


class AuditResult(Audited):
    """What `audit` returns. `first + second` is the audit of both parts of a table together.

    Index it by a metric, and by a group or a gap's columns, for an `Estimate` or a count.

    Attributes:
        overall: Everyone's counts and rates.
        breakdowns: The groups and gaps for each column of groups, and then for their crossing.
        findings: Each group beside the reference, clear differences first.
        periods: With `over`, each period's own audit, by its name.
        stages: With `stages`, each stage's own audit, by its name.

    Examples:
        >>> result = evenhand.audit(by=["F", "F", "M", "M"], decision=[1, 0, 1, 1])
        >>> result["selection_rate", "F"].value, result["n", "F"]
        (0.5, 2)
        >>> "tpr" in result  # it needs a label
        False
    """

    bounded = BOUNDED
    selected_means: str | None = None

    def __init__(self, counts: Counts, source: Source, comparison: Comparison | None = None) -> None:
        super().__init__(counts, source, comparison)
        self._by_group = self._cells(self._width)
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
        return self._stratified(self.audit)

    @cached_property
    def stages(self) -> dict[str, Self]:
        """Each stage audited among those who reached it, in order. Empty unless `stages` was given."""
        return self._stages(self.comparison)

    @cached_property
    def _shown(self) -> Audit:
        """The audit as the summary and the report give it."""
        return with_one_comparison(self.audit)

    @cached_property
    def _shown_within(self) -> list[Stratified]:
        return self._stratified(self._shown)

    def _stratified(self, audit: Audit) -> list[Stratified]:
        return stratify(self._cells(self._strata_end), audit) if self.source.asked.within else []

    @cached_property
    def _funnel(self) -> Funnel | None:
        stages = {name: part.audit for name, part in self.stages.items()}
        return Funnel(self._shown, stages) if stages else None

    @cached_property
    def _rankings(self) -> Rankings | None:
        asked = self.source.asked
        return (
            Rankings.of(self._narrowed(self._width), self.audit, asked.lower_is_selected)
            if asked.auc
            else None
        )

    def _cells(self, width: int) -> Counts:
        """An AUC keeps the rows, which no rate needs."""
        return pooled(self._narrowed(width)) if self.source.asked.auc else self._narrowed(width)

    def _stages(self, comparison: Comparison) -> dict[str, Self]:
        stages, asked = {}, self.source.asked
        for name, part in (
            reaching(self._narrowed(self._strata_end + 1), asked).items() if asked.stages else ()
        ):
            source = self._source_of_a_part(
                decision=name, selected=(), rejected=(), stages=(), order=(), over=None, every=None
            )
            stages[name] = self._like(part, source, self._within(part, comparison))
            stages[name].selected_means = None
        return stages

    def __getitem__(self, key: Any) -> Any:
        metric, names = parsed_key(key)
        if metric != "auc":
            return look_up(self.audit, key)
        if self._rankings is None:
            raise KeyError("An AUC is measured only with auc=True.")
        return self._rankings.aucs[group_called(self.breakdowns, names) if names else self.overall]

    def __contains__(self, key: object) -> bool:
        """Whether the audit has this number. A metric's name alone asks whether any group or column does."""
        if isinstance(key, str) and key in (*GAPS, IMPACT_RATIO.key):
            return self.audit.measures(key)
        return super().__contains__(key)

    def _like(
        self, counts: Counts, source: Source, comparison: Comparison, period: str | None = None
    ) -> Self:
        other = type(self)(counts, source, comparison)
        other.selected_means = self.selected_means
        return other

    def _judge(self, requirement: Requirement) -> list[Check]:
        return [judge(requirement, breakdown, self.comparison) for breakdown in self.breakdowns]

    def _checks(self, requirement: Requirement) -> list[Check]:
        checks = check(requirement, self._by_group, self.audit)
        if self.source.asked.within:
            checks = with_broken_strata(checks, self._cells(self._strata_end), self.audit)
        stages = self._stages(self.comparison.for_all(len(self.stages)))
        parts = {name: part._judge(requirement) for name, part in stages.items()}
        return [
            with_broken(one, {(name,): own[at] for name, own in parts.items()})
            for at, one in enumerate(checks)
        ]

    def _check_gate_input(self, min_coverage: float) -> None:
        problems = Problems()
        with problems.noted():
            check_threshold(self.audit, self.source.asked, are_shares=self.counts.score_bin is not None)
        with problems.noted():
            super()._check_gate_input(min_coverage)
        problems.check()

    def _scale(self, lang: Language) -> Scale:
        unit = lang.pick(" points", "%p")
        return Scale(
            "selection_rate", "demographic_parity", terms.name("selection_rate", lang), percent, points, unit
        )

    def _figures(self) -> dict[str, Any]:
        figures = self.audit.to_dict()
        return {
            **(self._rankings.added_to(figures) if self._rankings else figures),
            "findings": [finding.to_dict() for finding in self.findings],
            "selection": [
                one.to_dict() for part in self.breakdowns for one in compare_selection(part, self.audit)
            ],
            "within": [stratified.to_dict() for stratified in self.within],
            **(
                self._funnel.to_dict([part.to_dict() for part in self.stages.values()])
                if self._funnel
                else {}
            ),
        }

    def _records(self) -> list[Record]:
        rows: list[Record] = [self._record("overall", "", self.overall)]
        for breakdown in self.breakdowns:
            selection = {one.group: one.figures() for one in compare_selection(breakdown, self.audit)}
            rows += [
                self._record("group", breakdown.name, group) | selection.get(group, {})
                for group in breakdown.groups
            ]
            if breakdown.unknown:
                rows.append({"kind": "unknown", "by": breakdown.name, "n": plain_count(breakdown.unknown)})
            rows.append({"kind": "gaps", "by": breakdown.name, **columns(breakdown.gaps)})
        rows += [row for stratified in self.within for row in self._within_records(stratified)]
        return rows + [{**row, "stage": name} for name, part in self.stages.items() for row in part.records()]

    def _document(self, lang: Language) -> Document:
        shown, asked = self._shown, self.source.asked
        words = Wording(shown, asked, Verb.of(asked, self.selected_means), lang)
        meaning = opening(self.source, self.comparison.selection_is, lang, word=self.selected_means)
        first, *rest = audit_sections(words, self._shown_within)
        sections = [first, *([ranking_section(self._rankings, lang)] if self._rankings else []), *rest]
        if self._funnel:
            stages, *details = funnel_sections(self._funnel, asked, lang)
            sections = [
                stages,
                replace(first, heading=lang.pick("All stages together", "전체 단계")),
                *rest,
                *details,
            ]
        return Document(lang, title(shown, lang), sentences(meaning, self._taken(lang)), sections)

    def _taken(self, lang: Language) -> str:
        """Ties can take in far more than were asked for."""
        share = percent(self.overall.rates["selection_rate"].value)
        count = people(self.overall.selected)
        return lang.pick(
            f"That selects {count} ({share}).", f"그 결과 {count}명({share})이 선정됩니다."
        ) * bool(self.source.asked.top)

    def _record(self, kind: str, by: str, group: GroupResult) -> dict[str, Any]:
        counts = {name: plain_count(count) for name, count in group.counts.items()}
        estimates = {name: value for name, value in group.estimates.items() if name != "ece"}
        if self._rankings and group in self._rankings.aucs:
            estimates["auc"] = self._rankings.aucs[group]
        numbers = {**counts, **columns(estimates), "ece": plain(group.ece)}
        return {"kind": kind, "by": by or None, "group": group.name or None, **numbers}

    def _within_records(self, stratified: Stratified) -> list[Record]:
        by = crossing_name(stratified.by)
        rows: list[Record] = [
            {**self._record("stratum", by, group), "stratum": group_name(stratum)}
            for stratum, breakdown in stratified.strata.items()
            for group in breakdown.groups
        ]
        for one in stratified.pooled:
            ratios = columns({"pooled_ratio": one.ratio, "pooled_odds_ratio": one.odds_ratio})
            rows.append({"kind": "pooled", "by": by, "group": one.group.name, **ratios})
        return rows


def look_up(audit: Audit, key: Any) -> Estimate | float:
    """Read `metric`, `(gap, column, ...)` or `(metric, group value, ...)`. A count is a plain number."""
    metric, names = parsed_key(key)
    if (metric in CELLS and not audit.labelled) or (metric in METRICS and not audit.measures(metric)):
        raise KeyError(f"{metric} needs the true outcomes. Give the audit a label.")
    if metric in GAPS:
        return breakdown_by(audit.breakdowns, names, metric).gaps[metric]
    group = group_called(audit.breakdowns, names) if names else audit.overall
    numbers: dict[str, Estimate | float] = {**group.counts, **group.estimates}
    if metric not in numbers:
        raise KeyError(f"No number is called {metric!r}. There are {listed([*GAPS, *numbers], 30)}.")
    if metric == "impact_ratio" and not names:
        raise KeyError("An impact ratio belongs to a group: use result['impact_ratio', group].")
    found = numbers[metric]
    return int(found) if isinstance(found, float) and found.is_integer() else found
