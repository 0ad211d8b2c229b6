"""The scan from start to end: split, search, confirm, merge."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np

from evenhand.errors import InputError, option
from evenhand.models.folds import Progress, assign_folds, check_width, take_sample
from evenhand.models.levels import Condition, Distinct, Levels
from evenhand.stats.arrays import dot
from evenhand.stats.comparison import Direction
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import check_confidence
from evenhand.stats.names import fold
from evenhand.tables.inputs import Input
from evenhand.tools.scan.confirm import Subsample, confirm
from evenhand.tools.scan.findings import (
    HIT,
    MISS,
    OUTSIDE,
    SHARES,
    Detectable,
    Scan,
    Side,
    SubgroupFinding,
    check_metric,
    detectable_rate,
    outcomes,
    worse_sides,
)
from evenhand.tools.scan.search import (
    MOST_CANDIDATES,
    ROUNDS,
    BeamSearch,
    Subgroup,
    cost,
    excess_evidence,
    members,
)

MOST_COLUMNS = 200
_RANGES = 100
_FEWEST_PEOPLE = 10


def scan_subgroups(
    inputs: Sequence[Input],
    counts: Counts,
    metric: str = "error_rate",
    selection_is: Direction | None = None,
    confidence: float = 0.95,
    min_group: int = 0,
    progress: Progress = lambda done, total: None,
    named: bool = False,
) -> Scan:
    """Find where the rate is worse than elsewhere. `counts` has one entry for each row of `inputs`."""
    check_confidence(confidence)
    check_metric(metric)
    check_width(inputs, MOST_COLUMNS, ("a scan", "하위 집단 탐색"))
    _check_defined(counts, metric)
    sample = take_sample(
        sorted(inputs, key=lambda column: fold(column.name)), counts, np.ones(len(counts), bool), named
    )
    outcome = outcomes(sample.counts, metric)
    columns = [levels for column in sample.columns for levels in _readings(column)]
    searched = tuple(dict.fromkeys(column.name for column in columns))
    unused = [column for column in sample.columns if column.levels.name not in searched]
    # A rate and its complement are one question, so they get one split.
    mirrored = worse_sides(metric, None) == ("lower",)
    split_on = np.array([HIT, MISS, OUTSIDE])[outcome] if mirrored else outcome
    entries = assign_folds(sample, columns, split_on, 2)
    searching, confirming, both = (
        Subsample.of(entries, columns, outcome, folds) for folds in ([0], [1], [0, 1])
    )
    everyone = np.ones(len(both.hit), bool)
    overall = both.rate(everyone, confidence)

    def size(subgroup: Subgroup) -> int:
        inside = members(subgroup, [column.codes for column in columns])
        return round(
            float(inside.sum()) if sample.counts.people is None else dot(sample.counts.people, inside)
        )

    sides = worse_sides(metric, selection_is)
    steps, total = count(1), len(sides) * ROUNDS * len(columns)
    least = max(min_group * overall.denominator / counts.sizes.sum(), _FEWEST_PEOPLE) / 2
    candidates = [
        (subgroup, side)
        for side in sides
        for subgroup in _suggest(
            columns,
            searching,
            side,
            least,
            MOST_CANDIDATES // len(sides),
            lambda: progress(next(steps), total),
        )
        if size(subgroup) >= min_group
    ]
    candidates.sort(key=lambda candidate: -_strength(candidate[0], candidate[1], columns, both))
    rate, effective_size = both.effective(everyone)
    rows = float(counts.sizes.sum())
    return Scan(
        metric=metric,
        sides=sides,
        rows=rows,
        overall=overall,
        confirming=float(confirming.entries.people.sum()),
        columns=searched,
        identifiers=tuple(column.levels.name for column in unused if column.identifies_rows),
        too_sparse=tuple(column.levels.name for column in unused if not column.identifies_rows),
        candidates=len(candidates),
        findings=tuple(
            SubgroupFinding(
                conditions=_conditions(found.subgroup, columns),
                side=found.side,
                n=size(found.subgroup),
                inside=confirming.rate(found.inside, confidence),
                elsewhere=confirming.rate(~found.inside, confidence),
                p_value=found.p_value,
                merged=tuple(_conditions(other, columns) for other in found.merged),
            )
            for found in confirm(candidates, confirming, confidence)
        ),
        detectable=tuple(
            Detectable(share, round(share * rows), side, detectable_rate(rate, effective_size, share, side))
            for side in sides
            for share in SHARES
            if share * rows >= max(min_group, 1)
        ),
        confidence=confidence,
        min_group=min_group,
        whole_rows=sample.whole_rows,
        repeated=counts.person is not None,
    )


def _readings(column: Distinct) -> list[Levels]:
    """Give the ways to search a column: none, if no condition on it could hold enough people."""
    fine = column.levels
    if column.identifies_rows or not len(column.rows):
        return []
    if fine.starts is None:
        commonest = max(column.people.max(), len(fine.codes) - column.rows.sum())
        return [fine] if commonest >= _FEWEST_PEOPLE else []
    readings = [column.in_ranges(_RANGES)]
    if column.may_be_codes(_RANGES, 2 * _FEWEST_PEOPLE) and not fine.dates:
        readings.append(
            Levels(fine.name, fine.codes, fine.size, tuple(f"{code:z.0f}" for code in fine.starts))
        )
    return readings


def _check_defined(counts: Counts, metric: str) -> None:
    counted = outcomes(counts, metric) != OUTSIDE
    if not (counted.any() if counts.mass is None else dot(counts.mass, counted)):
        raise InputError(
            f"metric: {metric!r} is undefined here, because nobody is in its denominator. "
            f"Choose another with {option('metric')}.",
            f"metric: 분모에 들어가는 사람이 없어 {metric!r} 지표가 정의되지 않습니다. {option('metric')} "
            "옵션으로 다른 지표를 고르세요.",
        )


def _suggest(
    columns: Sequence[Levels],
    subsample: Subsample,
    side: Side,
    least: float,
    most: int,
    advance: Callable[[], None],
) -> list[Subgroup]:
    bad = subsample.hit if side == "higher" else ~subsample.hit
    if not columns or bad.all() or not bad.any():
        return []
    least_weight = least * subsample.entries.weight.sum() / subsample.entries.people.sum()
    search = BeamSearch(columns, subsample.codes, bad, subsample.entries.weight, least_weight)
    return search.candidates(most, advance)


def _strength(subgroup: Subgroup, side: Side, columns: Sequence[Levels], both: Subsample) -> float:
    weight = both.entries.weight
    bad, inside = both.hit if side == "higher" else ~both.hit, members(subgroup, both.codes)
    rate = dot(weight, bad) / float(weight.sum())
    evidence = excess_evidence(dot(weight, inside & bad), rate * dot(weight, inside), rate, len(subgroup))
    return float(evidence) - cost(subgroup, columns)


def _conditions(subgroup: Subgroup, columns: Sequence[Levels]) -> tuple[Condition, ...]:
    return tuple(columns[column].condition(first, last) for column, first, last in subgroup)
