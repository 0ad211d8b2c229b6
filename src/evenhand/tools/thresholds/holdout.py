"""Which requirement a gate could confirm on new rows, found by gating simulated ones."""

import shlex
from dataclasses import replace
from math import ceil, floor

import numpy as np

from evenhand.language import Language
from evenhand.report.document import Paragraph, Section
from evenhand.stats.confusion import Confusion
from evenhand.stats.counts import Counts
from evenhand.stats.effective import effective_size
from evenhand.stats.names import Group, spell
from evenhand.tools.audit.measure import measure
from evenhand.tools.audit.requirements import Requirement, check
from evenhand.tools.thresholds.record import Binned, PolicyRecord

CHANCE = 0.9
_HOLDOUTS, _FEWEST_HOLDOUTS, _MOST_GROUPS_IN_ALL = 100, 10, 2000


def confirmable(record: PolicyRecord, rows: int) -> Requirement | None:
    """Give the tightest requirement, in hundredths, that a holdout of this size meets nine times in ten.

    Each holdout is drawn from its own guess at the population, since the fitting rows are a sample too.
    None means that no requirement would tell anything.
    """
    bound, decider, confusion = record.bound, record.decider, record.confusion
    anything = Requirement(bound.constraint, *((">=", 0) if bound.is_ratio else ("<=", 1)))
    mass, squared = confusion.mass, confusion.weight_squared
    worth = record.rows if squared is None else float(effective_size(mass.sum(), squared.sum()))
    holdouts = min(max(_MOST_GROUPS_IN_ALL // len(decider.groups), _FEWEST_HOLDOUTS), _HOLDOUTS)
    comparison = record.comparison
    if record.repeated:  # `min_group` counts rows, and a simulated row is a whole person
        comparison = replace(comparison, min_group=comparison.min_group * worth / record.rows)
    random = np.random.default_rng(0)
    shortfalls = []
    for population in random.gamma(mass.ravel() * worth / mass.sum(), size=(holdouts, mass.size)):
        drawn = random.multinomial(ceil(rows * worth / record.rows), population / population.sum())
        counts = as_counts(decider.columns, decider.groups, Confusion(drawn.astype(float), None, None, True))
        estimates = [one.estimate for one in check(anything, counts, measure(counts, comparison))]
        shortfalls.append(np.max([1 - one.low if bound.is_ratio else one.high for one in estimates]))
    shortfall = np.quantile(np.nan_to_num(shortfalls, nan=1), CHANCE, method="higher")
    limit = floor(100 * (1 - shortfall)) / 100 if bound.is_ratio else ceil(100 * shortfall) / 100
    return None if limit == anything.bound else Requirement(anything.metric, anything.sign, limit)


def as_counts(by: tuple[str, ...], groups: tuple[Group, ...], confusion: Confusion) -> Counts:
    """Give one entry for each cell of each group's confusion matrix."""
    group, cell = np.divmod(np.arange(confusion.people.size), 4)
    weight, squared = (
        None if sums is None else sums.ravel() for sums in (confusion.weight, confusion.weight_squared)
    )
    people, label, selected = confusion.people.ravel(), cell >= 2, cell % 2 == 1
    return Counts(by, groups, group, label, selected, people=people, weight=weight, weight_squared=squared)


def holdout_section(
    record: PolicyRecord, rows: int, confirmable: Requirement | None, lang: Language
) -> Section:
    heading = lang.pick("Checking it on new rows", "새 데이터로 확인하기")
    if confirmable is None:
        text = lang.pick(
            f"An audit of {rows:,} new rows could confirm no bound on this rule.",
            f"새 데이터 {rows:,}행으로는 이 규칙에 대해 어떤 한도도 확인할 수 없습니다.",
        )
        return Section(heading, [Paragraph(text)])
    text = lang.pick(
        f"New rows have noise of their own. On {rows:,} new rows, the audit below should confirm "
        f"{confirmable} about 9 times in 10.",
        f"새 데이터에도 표본 오차가 있습니다. 새 데이터 {rows:,}행에 아래 명령을 실행하면 열 번 중 아홉 번쯤 "
        f"{confirmable} 조건을 확인할 수 있습니다.",
    )
    if not confirmable.allows(limit := record.bound.limit) or limit == confirmable.bound:
        text += lang.pick(" That confirms the rule's own bound.", " 이로써 규칙의 한도도 확인됩니다.")
    else:
        text += lang.pick(
            " Requiring the rule's own bound may well be undecided.",
            " 규칙의 한도를 그대로 요구하면 결론이 나지 않기 쉽습니다.",
        )
    return Section(heading, [Paragraph(text), Paragraph(_gate(record, confirmable))])


def _gate(record: PolicyRecord, requirement: Requirement) -> str:
    """Spell out every option that the forecast assumed."""
    asked, by = record.source.asked, record.decider.by
    given = [("by", part.column) for part in by]
    given += [("bins", f"{p.column}={','.join(map(spell, p.edges))}") for p in by if isinstance(p, Binned)]
    given += [("unknown", value) for value in asked.unknown]
    if record.bound.rates != ("selection_rate",):
        given.append(("label", str(asked.label)))
        given += [(side, value) for side in ("positive", "negative") for value in getattr(asked, side)]
    given += [(name, column) for name in ("count", "weight", "person") if (column := getattr(asked, name))]
    given += [("min-group", str(record.min_group))] if record.min_group else []
    given += [("selection-is", record.bound.selection_is)] if record.bound.selection_is else []
    given += [("decision", "decision"), ("require", str(requirement))]
    # A value such as -1 would pass for an option if it stood alone.
    words = (f"--{name}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}" for name, value in given)
    skip = " --skip-incomplete" * bool(record.unknown or record.source.skipped)
    return f"evenhand audit decided.csv {' '.join(words)}{skip}"
