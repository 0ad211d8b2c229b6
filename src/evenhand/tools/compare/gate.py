"""Requirements on a change or on the flip rate, judged by their whole interval as an audit's are."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import floor
from typing import Any

from evenhand.errors import InputError, answer, option
from evenhand.language import Language, sentences
from evenhand.report.document import Document, Paragraph, Record, Section
from evenhand.report.numbers import percent
from evenhand.stats.changes import CHANGED_RATES
from evenhand.stats.comparison import needs_direction
from evenhand.stats.intervals import Estimate, plain_count
from evenhand.stats.metrics import IMPACT_RATIO
from evenhand.stats.names import crossing_name, group_name
from evenhand.tools.audit.gate import GateResult
from evenhand.tools.audit.gate_input import check_coverage, check_min_coverage, check_threshold
from evenhand.tools.audit.requirements import BOUNDED, CHANGE, Check, Outcome, Requirement, needs_label
from evenhand.tools.audit.requirements import check as checks_on
from evenhand.tools.audit.requirements_text import (
    WORST_FIRST,
    gate_heading,
    judged,
    one_decision,
    verdict_paragraph,
)
from evenhand.tools.compare import models_text, pairs_text
from evenhand.tools.compare.models import AUC, OF_GROUPS, Model
from evenhand.tools.compare.pairs import Matched

OF_MODELS = [*(CHANGE + name for name in (*OF_GROUPS, *CHANGED_RATES, AUC)), *BOUNDED]
OF_PAIRS = ["flip_rate", "demographic_parity"]


@dataclass(frozen=True)
class ComparedCheck:
    """One requirement on one model or one pair of groups."""

    requirement: Requirement
    about: Mapping[str, Any]
    """The model and the columns of groups, or the pair, as JSON values."""
    estimate: Estimate
    n: float
    is_one_decision: bool
    """Whether all got the same decision, which meets most bounds and shows nothing."""
    words: Callable[[Language], str]

    @property
    def verdict(self) -> Outcome:
        verdict = self.requirement.judge(self.estimate)
        return "undecided" if verdict == "met" and self.is_one_decision else verdict

    def to_dict(self) -> dict[str, Any]:
        figures = {"estimate": self.estimate.to_dict(), "verdict": self.verdict, "n": plain_count(self.n)}
        return {"requirement": str(self.requirement), **self.about, **figures}


@verdict_paragraph.register
def _paragraph(check: ComparedCheck, lang: Language) -> Paragraph:
    return judged(check.verdict, check.words(lang), lang)


class ComparedGate(GateResult):
    checks: tuple[Any, ...]

    def records(self) -> list[Record]:
        verdicts = [
            flat(
                {
                    "kind": "requirement",
                    **check.about,
                    "requirement": str(check.requirement),
                    "verdict": check.verdict,
                    **Estimate.to_dict(check.estimate),
                }
            )
            for check in self.checks
        ]
        return [*self.audited.records(), *verdicts]

    def document(self, lang: Language) -> Document:
        document = self.audited.document(lang)
        checks = sorted(self.checks, key=lambda check: WORST_FIRST.index(check.verdict))
        verdicts = Section(
            gate_heading(self.verdict, lang), [verdict_paragraph(check, lang) for check in checks]
        )
        return replace(document, sections=[verdicts, *document.sections])


def flat(values: Mapping[str, Any]) -> dict[str, Any]:
    """Make one row of a table from JSON values: an estimate is three cells, and a list of names is one."""
    row: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, dict):
            row |= {name: value["value"], f"{name}_low": value["low"], f"{name}_high": value["high"]}
        elif isinstance(value, list):
            row[name] = (crossing_name(value) if name == "by" else group_name(tuple(value))) or None
        else:
            row[name] = value
    return row


def check_models(
    requirement: Requirement, models: Sequence[Model], min_coverage: float
) -> Iterator[ComparedCheck]:
    """Judge each model after the first: its change from that, or else its own audit."""
    for model in models[1:]:
        if requirement.metric.startswith(CHANGE):
            yield from _check_change(requirement, model, models[0])
        else:
            for check in checks_on(requirement, model.audit.counts, model.audit.audit):
                about = {"model": model.name, "by": list(check.breakdown.by)}
                words = partial(_own_words, model.name, check)
                yield ComparedCheck(
                    requirement, about, check.estimate, check.n, check.selection_rate in (0, 1), words
                )
    for audit in (model.audit for model in models):
        check_threshold(audit.audit, audit.source.asked, are_shares=audit.counts.score_bin is not None)
    check_coverage(models[0].audit.breakdowns, min_coverage)


def check_pairs(requirement: Requirement, matched: Matched, min_coverage: float) -> Iterator[ComparedCheck]:
    if not requirement.is_ceiling:
        raise InputError(
            f"require: the flip rate takes an upper bound, as in 'flip_rate<=0.02', not '{requirement}'.",
            f"require: 뒤집힘 비율에는 'flip_rate<=0.02'처럼 상한을 둡니다. 받은 값은 '{requirement}'입니다.",
        )
    if not any(pair.flip_rate.defined for pair in matched.pairs):
        raise InputError(
            f"require: {requirement.metric} needs decisions. Give the least score that is selected with "
            f"{option('threshold')}.",
            f"require: {requirement.metric} 지표에는 판정이 있어야 합니다. 선정되는 최저 점수를 "
            f"{option('threshold')} "
            "옵션으로 지정하세요.",
            cause="no_threshold",
        )
    check_min_coverage(min_coverage)
    fewest = min(matched.pairs, key=lambda pair: pair.n)
    if (share := fewest.n / matched.cases) < min_coverage:
        names = f"{group_name(fewest.group)!r}, {group_name(fewest.reference)!r}"
        raise InputError(
            f"require: only {percent(share)} of the cases were run under both of {names}, so a verdict would "
            "say nothing about the rest.",
            f"require: {names} 두 집단으로 모두 실행한 사례가 전체의 {percent(share)}뿐이어서, 조건을 "
            "판정해도 "
            "나머지 사례에 대해서는 알 수 없습니다.",
            answer(
                "Judge the complete cases",
                "짝이 있는 사례만으로 판정합니다",
                min_coverage=floor(100 * share) / 100,
            ),
            cause="low_coverage",
        )
    # Two groups can each be near the reference and far from each other.
    for pair in (one for one in matched.every_pair() if one.n / matched.cases >= min_coverage):
        of_flips = requirement.metric == "flip_rate"
        estimate, is_excess = pair.gated if of_flips else pair.gap, of_flips and pair.excess_flip_rate.defined
        about = {
            "group": list(pair.group),
            "reference": list(pair.reference),
            "metric": "excess_flip_rate" if is_excess else requirement.metric,
        }
        is_one = pair.selection_rate + pair.reference_selection_rate in (0, 2)
        words = partial(_noting, is_one, partial(pairs_text.verdict_words, requirement, pair, estimate))
        yield ComparedCheck(
            requirement, about, estimate, pair.repeated if is_excess else pair.n, is_one, words
        )


def _check_change(requirement: Requirement, model: Model, first: Model) -> Iterator[ComparedCheck]:
    metric, audit = requirement.metric.removeprefix(CHANGE), model.audit
    if metric == IMPACT_RATIO.key and audit.comparison.selection_is is None:
        raise needs_direction(f"require: {requirement}", f"require: {requirement} 조건")
    if not audit.audit.measures("accuracy" if metric == AUC else metric):
        raise needs_label(requirement)
    if metric == AUC and not model.has_scores:
        raise InputError(
            f"require: {requirement.metric} needs every row's score in memory. Give {option('score')}, in a "
            "dataframe or a file of up to 10 million rows.",
            f"require: {requirement.metric} 지표는 모든 행의 점수를 메모리에 올려야 구할 수 있습니다. "
            f"데이터프레임이나 1,000만 행 이하의 파일에서 {option('score')} 옵션을 지정하세요.",
        )
    for at, part in enumerate(audit.breakdowns) if metric in OF_GROUPS else [(-1, None)]:
        groups = part.compared if part else [audit.overall]
        n, selected = sum(group.n for group in groups), sum(group.selected for group in groups)
        about, is_one = (
            {"model": model.name, "by": list(part.by) if part else []},
            bool(part) and selected in (0, n),
        )
        words = partial(_noting, is_one, partial(models_text.verdict_words, requirement, model, first, at))
        yield ComparedCheck(requirement, about, model.change_in(metric, at), n, is_one, words)


def _own_words(name: str, check: Check, lang: Language) -> str:
    return f"{name}, {verdict_paragraph(check, lang).text}"


def _noting(is_one_decision: bool, words: Callable[[Language], str], lang: Language) -> str:
    return sentences(words(lang), one_decision(lang) if is_one_decision else "")
