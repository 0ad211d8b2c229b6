"""The tables of New York City's Local Law 144."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from evenhand.api.audit_result import AuditResult
from evenhand.core.audit.comparison import Comparison, Direction
from evenhand.core.audit.ll144 import above_median, least_category, with_ethnicity_first, without_no_answers
from evenhand.core.counts import Counts
from evenhand.core.errors import InputError
from evenhand.core.source import Source
from evenhand.tables.counting import count_decisions, count_scores
from evenhand.tables.options import InputOptions, as_texts
from evenhand.text.audit import ll144 as words
from evenhand.text.document import Document, Record
from evenhand.text.language import Language
from evenhand.text.source import opening


class LL144Result(AuditResult):
    """An audit by sex, race/ethnicity and their crossing. `median` is None for decisions."""

    def __init__(self, counts: Counts, source: Source, comparison: Comparison, median: float | None) -> None:
        super().__init__(counts, source, comparison)
        self.median = median

    def settings(self) -> Mapping[str, Any]:
        return {**super().settings(), "median": self.median}

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "median": self.median, "notice": words.notice(Language.EN)}

    def records(self) -> list[Record]:
        return [*super().records(), {"kind": "notice", "notice": words.notice(Language.EN)}]

    def document(self, lang: Language) -> Document:
        score = self.source.options.get("score", "score")
        rule = None if self.median is None else words.above_median(score, self.median, lang)
        meaning = opening(self.source, self.comparison.selection_is, lang, rule)
        return Document(
            lang, words.title(lang), meaning, words.ll144_sections(self.audit, bool(rule), self.source, lang)
        )


def ll144(
    data: Any = None,
    *,
    sex: Any,
    race: Any,
    ethnicity: Any = None,
    decision: Any = None,
    score: Any = None,
    hispanic: Any = None,
    exclude_small: bool = False,
    selection_is: Direction = "benefit",
    confidence: float = 0.95,
    **options: Unpack[InputOptions],
) -> LL144Result:
    """Give selection or scoring rates and impact ratios by sex, race/ethnicity and their crossing.

    The result is not itself the independent audit that the law requires.

    Args:
        data: A path or any dataframe, as for `audit`.
        ethnicity: A separate column for Hispanic or Latino, which then takes precedence over race.
        decision: Who was selected, for selection rates. Give this or `score`.
        score: For scoring rates: the share who score above the whole sample's median.
        hispanic: The values of `ethnicity` that mean Hispanic or Latino, if they do not say so themselves.
        exclude_small: Leave categories under 2% of the data out of the impact ratios. They are still listed.
        **options: How to read the input, as for `audit`.
    """
    if (decision is None) == (score is None):
        raise InputError("Give either decision, for selection rates, or score, for scoring rates.")
    if hispanic is not None and ethnicity is None:
        raise InputError("hispanic names values of the ethnicity column, so give ethnicity too.")
    comparison = Comparison(selection_is=selection_is, confidence=confidence)
    roles = {"sex": sex, "race": race} | ({} if ethnicity is None else {"ethnicity": ethnicity})
    by = roles if data is None else list(roles.values())
    median = None
    if score is None:
        counts, source = count_decisions(data, by=by, decision=decision, options=options)
    else:
        counts, source = count_scores(data, by=by, score=score, options=options, exact_median=True)
        counts, median = above_median(counts)
    counts, no_answers = without_no_answers(counts)
    if ethnicity is not None:
        counts = with_ethnicity_first(counts, as_texts(hispanic))
    if exclude_small:
        comparison = replace(comparison, min_group=least_category(counts), small_ratios=False)
    recorded = {**source.options, "hispanic": as_texts(hispanic), "exclude_small": exclude_small}
    recorded["unknown"] = [*as_texts(options.get("unknown")), *no_answers]
    return LL144Result(counts, replace(source, options=recorded), comparison, median)
