"""`proxies`: the columns that give a group away."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from evenhand.errors import InputError, option
from evenhand.language import Language
from evenhand.options import Column, DecimalMark, Names, Several, Totals, Units, with_shared_args
from evenhand.progress import progress
from evenhand.report.document import Document, Record
from evenhand.report.result import Result
from evenhand.stats.comparison import Comparison
from evenhand.stats.intervals import plain
from evenhand.stats.names import group_name
from evenhand.tables.options import input_options
from evenhand.tables.rows import read_columns
from evenhand.tables.source import Source
from evenhand.tools.proxies.check import find_proxies
from evenhand.tools.proxies.findings import Proxies, Proxy, Strength
from evenhand.tools.proxies.report import proxies_document


@dataclass(frozen=True, repr=False)
class ProxiesResult(Result):
    """What `proxies` returns.

    Attributes:
        columns: Each column's `name`, `auc`, `pearson` and `giveaways`, strongest first.
        together: The `auc` of all the columns at once, and the `group` that they give away most.

    Examples:
        >>> result = evenhand.proxies({"sex": ["F", "M"] * 60, "title": ["Ms", "Mr"] * 60}, by="sex")
        >>> result.together.auc.value
        1.0
    """

    found: Proxies
    source: Source
    min_group: int = 0

    @property
    def columns(self) -> tuple[Proxy, ...]:
        return self.found.columns

    @property
    def together(self) -> Strength:
        return self.found.together

    def to_dict(self) -> dict[str, Any]:
        return {**self.found.to_dict(), "min_group": self.min_group, "source": self.source.to_dict()}

    def records(self) -> Sequence[Record]:
        """Give a row for each column, one for all together, and one for each column dropped."""
        rows = [_record("column", each.name, each.strength, plain(each.pearson)) for each in self.columns]
        rows.append(_record("together", None, self.together))
        dropped = zip(self.columns, self.found.remaining, strict=False)
        return rows + [_record("after_dropping", column.name, strength) for column, strength in dropped]

    def document(self, lang: Language) -> Document:
        return proxies_document(self.found, self.source, lang)

    def settings(self) -> Mapping[str, Any]:
        return {"min_group": self.min_group, "confidence": self.found.confidence}


@with_shared_args()
def proxies(
    data: Any = None,
    *,
    by: Several,
    inputs: Names = None,
    exclude: Names = None,
    min_group: int = 0,
    confidence: float = 0.95,
    unknown: Several = None,
    count: Column = None,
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
) -> ProxiesResult:
    """Find the columns that give a group away, one by one and all together.

    The measure is the cross-validated AUC: 0.5 is a guess, and 1 gives the group away entirely.

    Args:
        data: A path or a dataframe. Without it, `by` is the groups and `inputs` a table of columns.
        min_group: Leave out groups with fewer people. Those under 10 are always left out.

    Returns:
        A `ProxiesResult`.

    Examples:
        >>> table = {"sex": ["F", "M"] * 60, "team": ["a", "b", "c"] * 40, "title": ["Ms", "Mr"] * 60}
        >>> strongest = evenhand.proxies(table, by="sex").columns[0]
        >>> strongest.name, strongest.auc.value
        ('title', 1.0)
    """
    options = input_options(locals())
    if by is None:
        raise InputError(
            f"by: name the column that holds the group with {option('by')}.",
            f"by: 집단이 담긴 열을 {option('by')} 옵션으로 지정하세요.",
        )
    Comparison(min_group=min_group, confidence=confidence)  # checks both before a long read
    rows = read_columns(data, inputs, options, by=by, exclude=exclude)
    named = data is not None and inputs is not None
    # The fits are many and small: threads gain nothing, and on a busy machine they cost several times over.
    with threadpool_limits(1, "blas"), progress("Checking columns") as report:
        found = find_proxies(rows.inputs, rows.counts, confidence, min_group, report, named)
    return ProxiesResult(found, rows.source, min_group)


def _record(kind: str, name: str | None, strength: Strength, pearson: float | None = None) -> Record:
    auc, low, high = strength.auc.to_dict().values()
    group = group_name(strength.group)
    return {
        "kind": kind,
        "name": name,
        "group": group,
        "auc": auc,
        "low": low,
        "high": high,
        "pearson": pearson,
    }
