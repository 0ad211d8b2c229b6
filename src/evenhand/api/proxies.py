"""`proxies`: the columns that give a group away."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from threadpoolctl import threadpool_limits

from evenhand.api.discovery import read_columns
from evenhand.api.result import Result
from evenhand.core.audit.comparison import Comparison
from evenhand.core.errors import InputError, option
from evenhand.core.intervals import plain
from evenhand.core.names import group_name
from evenhand.core.proxies.check import find_proxies
from evenhand.core.proxies.results import Proxies, Proxy, Strength
from evenhand.core.source import Source
from evenhand.progress import progress
from evenhand.tables.options import InputOptions
from evenhand.text.discovery.proxies import proxies_document
from evenhand.text.document import Document, Record
from evenhand.text.language import Language

_INAPPLICABLE = dict.fromkeys(
    ("positive", "negative", "selected", "rejected"), "a proxy check reads no label and no decision"
)


@dataclass(frozen=True, repr=False)
class ProxiesResult(Result):
    found: Proxies
    source: Source
    min_group: int = 0

    @property
    def columns(self) -> tuple[Proxy, ...]:
        """Each column's `name`, `auc`, `pearson` and `giveaways`, strongest first."""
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


def proxies(
    data: Any = None,
    *,
    by: Any,
    inputs: Any = None,
    exclude: Any = (),
    min_group: int = 0,
    confidence: float = 0.95,
    **options: Unpack[InputOptions],
) -> ProxiesResult:
    """Measure how well each column, and all together, predict the group.

    The measure is the cross-validated AUC: 0.5 is a guess, and 1 gives the group away entirely.

    Args:
        data: A path or a dataframe. Without it, `by` is the groups and `inputs` a table of columns.
        by: The column that holds the group, or several to cross.
        inputs: The columns to check. By default, every column with no other role.
        exclude: Columns to leave out of that default.
        min_group: Leave out groups with fewer people. Those under 10 are always left out.
        confidence: How often an interval holds the true value.
        **options: How to read the table: `count`, `weight`, `where`, `bins`, `unknown` and so on.
    """
    if by is None:
        raise InputError(f"by: name the column that holds the group with {option('by')}.")
    Comparison(min_group=min_group, confidence=confidence)  # checks both before a long read
    rows = read_columns(data, inputs, options, _INAPPLICABLE, by=by, exclude=exclude)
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
