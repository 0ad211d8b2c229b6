"""`scan`: the subgroups where a rate is worse than elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from evenhand.api.discovery import read_columns
from evenhand.api.result import Result
from evenhand.core.audit.comparison import Comparison, Direction
from evenhand.core.intervals import plain_count
from evenhand.core.scan.findings import Finding, Scan, Tally
from evenhand.core.scan.metrics import check_metric
from evenhand.core.scan.run import scan_subgroups
from evenhand.core.source import Source
from evenhand.progress import progress
from evenhand.tables.options import InputOptions
from evenhand.text.discovery.conditions import conditions_text
from evenhand.text.discovery.scan import scan_document
from evenhand.text.document import Document, Record
from evenhand.text.language import Language

_INAPPLICABLE = {"bins": "a scan chooses its own ranges"}


@dataclass(frozen=True, repr=False)
class ScanResult(Result):
    found: Scan
    source: Source
    selection_is: Direction | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The confirmed subgroups, strongest first."""
        return self.found.findings

    def to_dict(self) -> dict[str, Any]:
        return {**self.found.to_dict(), "selection_is": self.selection_is, "source": self.source.to_dict()}

    def records(self) -> Sequence[Record]:
        """Give a row for everyone, then one for each finding."""
        rows = [self._record(None, "everyone", self.found.rows, self.found.overall, None)]
        for rank, finding in enumerate(self.findings, 1):
            subgroup = conditions_text(finding.conditions, Language.EN)
            rows.append(self._record(rank, subgroup, finding.n, finding.inside, finding))
        return rows

    def document(self, lang: Language) -> Document:
        return scan_document(self.found, self.source, self.selection_is, lang)

    def settings(self) -> Mapping[str, Any]:
        return {
            "metric": self.found.metric,
            "selection_is": self.selection_is,
            "min_group": self.found.min_group,
            "confidence": self.found.confidence,
        }

    def _record(
        self, rank: int | None, subgroup: str, n: float, tally: Tally, finding: Finding | None
    ) -> Record:
        return {
            "rank": rank,
            "subgroup": subgroup,
            "n": plain_count(n),
            "metric": self.found.metric,
            **tally.to_dict(),
            "elsewhere": finding and finding.elsewhere.rate.value,
            "p_value": finding and finding.p_value,
        }


def scan(
    data: Any = None,
    *,
    label: Any = None,
    decision: Any = None,
    score: Any = None,
    threshold: float | None = None,
    metric: str = "error_rate",
    inputs: Any = None,
    exclude: Any = (),
    selection_is: Direction | None = None,
    min_group: int = 0,
    confidence: float = 0.95,
    **options: Unpack[InputOptions],
) -> ScanResult:
    """Find subgroups of up to three conditions where a rate is worse than elsewhere.

    Half of the rows suggest subgroups and the other half confirm them, so chance findings are rare.

    Args:
        data: A path or a dataframe. Without it, the arguments are the values and `inputs` a table of columns.
        label: The true outcomes. Only "selection_rate" does without them.
        decision: Who was selected. Give this or `score`.
        score: The model's scores.
        threshold: Select at or above this score. 0.5 by default, for scores from 0 to 1.
        metric: "error_rate", or any rate of an audit, such as "fpr", "tpr" or "selection_rate".
        inputs: The columns to search. By default, every column with no other role.
        exclude: Columns to leave out of that default.
        selection_is: "benefit" or "harm". Without it, a selection rate is searched both ways.
        min_group: Report no subgroup with fewer people.
        confidence: Of the intervals. The chance of any false finding is at most half of what it leaves.
        **options: How to read the table: `positive`, `selected`, `count`, `weight`, `where` and so on.
    """
    Comparison(selection_is=selection_is, min_group=min_group, confidence=confidence)  # checks all three
    check_metric(metric)
    rows = read_columns(
        data,
        inputs,
        options,
        _INAPPLICABLE,
        label=label,
        decision=decision,
        score=score,
        threshold=threshold,
        exclude=exclude,
    )
    named = data is not None and inputs is not None
    with progress("Searching subgroups") as report:
        found = scan_subgroups(
            rows.inputs, rows.counts, metric, selection_is, confidence, min_group, report, named
        )
    return ScanResult(found, rows.source, selection_is)
