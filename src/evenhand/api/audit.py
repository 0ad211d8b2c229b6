"""Audit decisions or scores, group by group."""

from typing import Any, Unpack

from evenhand.api.audit_result import AuditResult
from evenhand.core.audit.comparison import Comparison, Direction
from evenhand.tables.counting import count_decisions
from evenhand.tables.options import InputOptions


def audit(
    data: Any = None,
    *,
    by: Any,
    label: Any = None,
    decision: Any = None,
    score: Any = None,
    threshold: float | None = None,
    within: Any = None,
    reference: Any = None,
    selection_is: Direction | None = None,
    min_group: int = 0,
    confidence: float = 0.95,
    **options: Unpack[InputOptions],
) -> AuditResult:
    """Measure each group's rates, the gaps and ratios between them, and how sure each is.

    A gap is the highest group's rate minus the lowest's, so 0 means that all rates are equal. A rate whose
    denominator is zero is NaN, never 0.

    Args:
        data: A path or any dataframe, whose columns the other arguments name.
            Without it, they are the values themselves.
        by: The group. With several columns, each is audited alone, and then their crossing.
        label: The true outcome. Without it there are only selection rates.
        decision: Who was selected. Give this or `score`.
        score: The model's score. A row is selected when `score >= threshold`.
        threshold: 0.5 by default, but only for scores from 0 to 1.
        within: Also compare groups inside each stratum of this column, and pool the comparisons.
        reference: The group to compare with. By default, findings use the largest and ratios the highest.
        selection_is: "benefit" or "harm". For a harm, ratios compare the rates of not being selected.
        min_group: Smaller groups are listed, but are in no gap and are never the reference.
        confidence: How often an interval holds the true value.
        **options: How to read the input: `positive`, `negative`, `selected`, `rejected`, `unknown`, `count`,
            `weight`, `where`, `bins`, `skip_incomplete`, `sheet`, `encoding` and `decimal`.

    Raises:
        InputError: If the input cannot be read in exactly one way.
    """
    comparison = Comparison(reference, selection_is, min_group, confidence)
    counts, source = count_decisions(
        data,
        by=by,
        within=within,
        label=label,
        decision=decision,
        score=score,
        threshold=threshold,
        options=options,
    )
    return AuditResult(counts, source, comparison)
