"""Audit decisions or scores, group by group."""

from __future__ import annotations

from typing import Any

from evenhand.options import Column, DecimalMark, Several, Totals, Units, with_shared_args
from evenhand.stats.comparison import Comparison, Direction
from evenhand.tables.counting import count_decisions
from evenhand.tables.options import input_options
from evenhand.tools.audit.result import AuditResult


@with_shared_args()
def audit(
    data: Any = None,
    *,
    by: Several,
    label: Column = None,
    decision: Column = None,
    score: Column = None,
    threshold: float | None = None,
    within: Several = None,
    reference: Several = None,
    selection_is: Direction | None = None,
    min_group: int = 0,
    confidence: float = 0.95,
    selected_means: str | None = None,
    title: str | None = None,
    note: str | None = None,
    details: bool = False,
    positive: Several = None,
    negative: Several = None,
    selected: Several = None,
    rejected: Several = None,
    unknown: Several = None,
    count: Column = None,
    out_of: Column = None,
    weight: Column = None,
    person: Column = None,
    where: Several = None,
    bins: Several = None,
    skip_incomplete: bool = False,
    fill_down: Several = None,
    totals: Totals | None = None,
    pad_rows: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: DecimalMark | None = None,
    units: Units | None = None,
) -> AuditResult:
    """Measure each group's rates, the gaps and ratios between them, and how sure each is.

    A gap is the highest group's rate minus the lowest's, so 0 means that all rates are equal. A rate whose
    denominator is zero is NaN, never 0. Give a decision or a score; without a label there are only
    selection rates.

    Args:
        by: The column that holds the group. With several, each is audited alone, and then their crossing.
        within: Also compare inside each stratum of this column, such as a job, and pool the comparisons.
        reference: The group to compare with, as a value or column=value; one for each column of groups.
            By default, the text uses the best off of the groups with enough people.
        selected_means: Your word for being selected, such as approved. By default, the decision's own value.
        title: A title for the text and the report.
        note: Your own words under the title.
        details: Print all the numbers, and not only the summary.
        min_group: List smaller groups, but leave them out of comparisons.

    Returns:
        An `AuditResult`.

    Raises:
        InputError: If the input cannot be read in exactly one way.

    Examples:
        >>> table = {"sex": ["F", "F", "M", "M"], "hired": [1, 0, 1, 0], "people": [20, 80, 45, 55]}
        >>> result = evenhand.audit(table, by="sex", decision="hired", count="people")
        >>> gap = result["demographic_parity"]
        >>> print(f"{gap.value:.2f}, from {gap.low:.2f} to {gap.high:.2f}")
        0.25, from 0.11 to 0.38
    """
    options = input_options(locals())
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
    result = AuditResult(counts, source, comparison)
    result.selected_means = selected_means
    return result.presented(title=title, note=note, details=details)
