"""Compare the baseline and three fixes on a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from evenhand.errors import InputError, adding_to, listed, option
from evenhand.language import Language
from evenhand.models.penalty import check_penalty
from evenhand.models.screening import screen
from evenhand.options import Column, DecimalMark, Names, Several, Totals, Units, with_shared_args
from evenhand.progress import progress
from evenhand.report.document import Document, Record
from evenhand.report.result import Result
from evenhand.stats.changes import CHANGED_RATES
from evenhand.stats.comparison import Comparison, Direction
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate
from evenhand.tables.inputs import Input
from evenhand.tables.options import as_list, input_options
from evenhand.tables.rows import read_rows
from evenhand.tables.source import Source
from evenhand.tools.mitigation.experiment import Experiment, Split
from evenhand.tools.mitigation.fixes import Fixes, Method, compare_fixes
from evenhand.tools.mitigation.report import mitigation_document

MOST_PEOPLE = 20_000_000
"""The limit for a table with `count`, whose people each become a row."""


@dataclass(frozen=True, eq=False, repr=False)
class MitigationResult(Result):
    """What `mitigate` returns.

    Attributes:
        methods: `baseline`, `reweighing`, `penalty` and `thresholds`, each with its `audit` and its `change`.
        inputs: The columns that the models read.
        categorical: Those of them that were read as categories, not as numbers.
        identifiers: The columns that were left out as IDs or dates.

    Examples:
        >>> table = {"id": range(300), "sex": ["F", "M"] * 150, "years": [1, 2, 3] * 100}
        >>> result = evenhand.mitigate(table | {"hired": [0, 1, 0, 0, 1] * 60}, by="sex", label="hired")
        >>> result.inputs, result.identifiers
        (('years',), ('id',))
    """

    fixes: Fixes
    inputs: tuple[str, ...]
    categorical: tuple[str, ...]
    identifiers: tuple[str, ...]
    seed: int
    source: Source

    @property
    def methods(self) -> Mapping[str, Method]:
        return self.fixes.methods

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": 1,
            **self.settings(),
            "categorical": list(self.categorical),
            "identifiers": list(self.identifiers),
            **self.fixes.to_dict(),
            "source": self.source.to_dict(),
        }

    def records(self) -> list[Record]:
        return [record for method in self.methods.values() for record in _records(method)]

    def document(self, lang: Language) -> Document:
        return mitigation_document(
            self.fixes, self.inputs, self.categorical, self.identifiers, self.source, lang
        )

    def settings(self) -> dict[str, Any]:
        comparison = self.methods["baseline"].audit.comparison
        return {
            "inputs": list(self.inputs),
            "constraint": self.fixes.constraint,
            "strength": self.fixes.strength,
            "seed": self.seed,
            "selection_is": comparison.selection_is,
            "min_group": comparison.min_group,
            "confidence": comparison.confidence,
        }


@with_shared_args()
def mitigate(
    data: Any,
    *,
    by: Several,
    label: Column,
    inputs: Names = None,
    exclude: Names = None,
    constraint: str = "demographic_parity",
    strength: float = 1.0,
    seed: int = 0,
    selection_is: Direction | None = None,
    min_group: int = 0,
    confidence: float = 0.95,
    positive: Several = None,
    negative: Several = None,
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
) -> MitigationResult:
    """Train a logistic regression and three fixes, and show what each gains and what it costs.

    Models are fitted on 60% of the rows, the fixes are tuned on 20%, and all are judged once on the rest.

    Args:
        data: A path or any dataframe.
        inputs: The columns that the models read, as in age,job. By default, all but IDs and dates.
        constraint: The gap that the fixes are tuned for: demographic_parity, equal_opportunity or
            equalized_odds.
        strength: Tuning minimises (1 − accuracy) + strength × gap. 0 tunes for accuracy alone.
        seed: Shuffles the rows before they are split.
        min_group: List groups with fewer evaluation rows, but leave them out of gaps and fixes.

    Returns:
        A `MitigationResult`.

    Raises:
        InputError: If an input is a copy of the label or the group, or the table cannot be used.

    Examples:
        >>> draw = np.random.RandomState(0)
        >>> group = draw.randint(2, size=2000)
        >>> years = draw.normal(group)
        >>> table = {"group": group, "years": years, "hired": draw.normal(years) > 1}
        >>> result = evenhand.mitigate(table, by="group", label="hired")
        >>> result.methods["thresholds"].change.gaps["demographic_parity"].high < 0  # clearly narrower
        True
    """
    options = input_options(locals())
    check_penalty(constraint, strength)
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise InputError(
            f"seed must be a whole number from 0 to {2**32 - 1:,}, not {seed!r}.",
            f"seed 값은 0부터 {2**32 - 1:,}까지의 정수여야 합니다. 받은 값은 {seed!r}입니다.",
        )
    comparison = Comparison(selection_is=selection_is, min_group=min_group, confidence=confidence)
    if label is None:
        raise InputError(
            f"A model needs outcomes to learn from. Name their column with {option('label')}.",
            f"모델이 배우려면 실제 결과가 필요합니다. 그 열을 {option('label')} 옵션으로 지정하세요.",
        )
    named = None if inputs is None else as_list(inputs)
    rows = read_rows(data, by=by, label=label, inputs=named, exclude=as_list(exclude), options=options)
    counts, columns = _one_row_each(rows.counts, rows.inputs)
    with adding_to("exclude", rows.source.asked.exclude):
        screened = screen(columns, counts, named=named is not None)
    if not screened.inputs:
        ids = listed(screened.ids)
        english, korean = (
            (f" ({ids} looked like IDs or dates)", f"({ids} 열은 ID나 날짜로 보입니다)") if ids else ("", "")
        )
        raise InputError(
            f"No column is left for a model to read{english}. Name some with {option('inputs')}.",
            f"모델이 읽을 열이 남지 않았습니다{korean}. {option('inputs')} 옵션으로 지정하세요.",
        )
    with adding_to("exclude", rows.source.asked.exclude):
        experiment = Experiment(counts, screened.inputs, Split.of(counts, seed), min_group)
    with progress("Fitting models") as report:
        fixes = compare_fixes(experiment, constraint, float(strength), comparison, report)
    names = tuple(column.name for column in screened.inputs)
    categorical = tuple(one.name for one in experiment.encoder.categories)
    return MitigationResult(fixes, names, categorical, screened.ids, int(seed), rows.source)


def _one_row_each(counts: Counts, inputs: Sequence[Input]) -> tuple[Counts, Sequence[Input]]:
    """Repeat each counted row, so that its people, if they are different ones, can fall in different sets."""
    if counts.people is None:
        return counts, inputs
    if (total := counts.people.sum()) > MOST_PEOPLE:
        raise InputError(
            f"count: the table stands for {total:,.0f} people, and models are compared on at most "
            f"{MOST_PEOPLE:,}. Take a sample, or if these are survey weights use {option('weight')}.",
            f"count: 표의 인원이 {total:,.0f}명인데, 모델 비교는 {MOST_PEOPLE:,}명까지만 할 수 있습니다. "
            f"표본을 뽑거나, 조사 가중치라면 {option('weight')} 옵션을 쓰세요.",
        )
    rows = np.repeat(np.arange(len(counts)), counts.people.astype(np.intp))
    each = replace(counts.take(rows), people=None)
    if each.weight is not None:
        weight = each.weight / counts.people[rows]
        each = replace(each, weight=weight, weight_squared=weight**2)
    return each, [column.take(rows) for column in inputs]


def _records(method: Method) -> list[Record]:
    """Give a row for each rate of everyone, each gap, and each rate of each group."""

    def record(group: str | None, metric: str, value: Estimate, changes: Mapping[str, Estimate]) -> Record:
        change = changes.get(metric, Estimate()).to_dict()
        return {
            "method": method.name,
            "group": group,
            "metric": metric,
            **Estimate.to_dict(value),
            **dict(zip(("change", "change_low", "change_high"), change.values(), strict=True)),
        }

    change, overall = method.change, method.audit.overall
    rows = [
        record(None, rate, overall.rates[rate], change.overall if change else {}) for rate in CHANGED_RATES
    ]
    rows += [record(None, *gap, change.gaps if change else {}) for gap in method.breakdown.gaps.items()]
    for group in method.breakdown.groups:
        changes = change.groups[group.group] if change else {}
        rows += [record(group.name, rate, group.rates[rate], changes) for rate in CHANGED_RATES]
    return rows
