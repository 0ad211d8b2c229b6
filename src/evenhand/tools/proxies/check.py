"""How well each column, and all of them together, predict the group."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil, nan, sqrt

import numpy as np

from evenhand.errors import InputError, listed, option
from evenhand.models.folds import FoldAssignment, Progress, assign_folds, check_width, take_sample
from evenhand.models.levels import Distinct, Levels
from evenhand.stats.arrays import Bools, Floats, divide, dot
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, check_confidence, normal_quantile
from evenhand.stats.names import crossing_name, fold, group_name
from evenhand.stats.person import headcount
from evenhand.tables.inputs import Input
from evenhand.tools.proxies.evidence import FOLDS, WeightOfEvidence, joint_aucs
from evenhand.tools.proxies.findings import Proxies, Proxy, Strength, association_rules

FEWEST_PEOPLE = 10
"""A smaller group cannot be spread over the folds."""
MOST_GROUPS = 100
MOST_COLUMNS = 500
MOST_DROPS = 5
_RANGES = 4, 64
_REPEATED_BELOW, _MOST_REPEATS = 5_000, 5  # with fewer people, one draw of the folds shows in the AUC
_ORDERED_R, _ORDERED_ERRORS = 0.1, 4  # an ID follows the group from this r, and this many standard errors


class ProxyCheck:
    """Assigns the people to folds once, then answers for one column, or several together, at a time."""

    def __init__(
        self,
        inputs: Sequence[Input],
        counts: Counts,
        confidence: float = 0.95,
        min_group: int = 0,
        named: bool = False,
    ) -> None:
        check_confidence(confidence)
        check_width(inputs, MOST_COLUMNS, ("a proxy check", "대리 정보 검사"))
        self.compared = _compared_groups(counts, min_group)
        self.sample = take_sample(inputs, counts, np.isin(counts.group, self.compared), named)
        self._confidence = confidence
        self._position = {column.name: index for index, column in enumerate(inputs)}
        ranges = int(np.clip(np.cbrt(self.sample.observations) * 1.5, *_RANGES))
        self._readings = [_readings(column, ranges) for column in self.sample.columns]
        finest = [list(readings.values())[-1] for readings in self._readings]
        repeats = min(ceil(_REPEATED_BELOW / self.sample.observations), _MOST_REPEATS)
        self._assignments = [
            assign_folds(self.sample, finest, self.sample.counts.group, FOLDS, seed)
            for seed in range(repeats)
        ]
        # Telling one of two groups from the other is one question, not two.
        self.targets = self.compared[1:] if len(self.compared) == 2 else self.compared
        self._z = normal_quantile(1 - (1 - confidence) / 2 / len(self.targets))
        self._chosen: dict[str, tuple[str, Strength]] = {}

    def column(self, name: str) -> Proxy:
        index = self._position[name]
        kind, strength = self._reading(name)
        counts = self.sample.counts
        pearson = self._pearson(index, self.targets[0]) if len(self.targets) == 1 else nan
        levels = self._readings[index][kind]
        rules = (
            association_rules(levels, self._assignments[0], counts, self._confidence)
            if strength.clear
            else ()
        )
        least = max(
            _ORDERED_R,
            _ORDERED_ERRORS / sqrt(len(counts) if counts.person is None else self.sample.observations),
        )
        follows_group = kind == "identifier" and any(
            abs(self._pearson(index, target)) > least for target in self.targets
        )
        return Proxy(name, kind, strength, pearson, rules, follows_group)

    def together(self, names: Iterable[str]) -> Strength:
        return self.dropping(list(names), 0)[0]

    def dropping(
        self, names: Sequence[str], drops: int, done: Callable[[], None] = lambda: None
    ) -> list[Strength]:
        """Give the strength of the named columns together, then without the first, and so on."""
        levels = [self._readings[self._position[name]][self._reading(name)[0]] for name in names]
        levels = levels or [_one_level("", len(self.sample.counts))]
        paths = []
        for target in self.targets:
            repeats = [
                joint_aucs(levels, assignment, self._members(assignment, target), drops, self._z)
                for assignment in self._assignments
            ]
            paths.append([_mean(aucs) for aucs in zip(*repeats, strict=True)])
            done()
        return [self._strength(aucs) for aucs in zip(*paths, strict=True)]

    def _reading(self, name: str) -> tuple[str, Strength]:
        """Take the column's plain reading, unless the other is clearly stronger."""
        if name not in self._chosen:
            for kind, levels in self._readings[self._position[name]].items():
                found = self._strength([self._auc(levels, group) for group in self.targets])
                if name not in self._chosen or found.auc.low > self._chosen[name][1].auc.high:
                    self._chosen[name] = kind, found
        return self._chosen[name]

    def _auc(self, levels: Levels, target: int) -> Estimate:
        return _mean(
            [
                WeightOfEvidence.count(levels, assignment, self._members(assignment, target)).auc(self._z)
                for assignment in self._assignments
            ]
        )

    def _pearson(self, index: int, target: int) -> float:
        counts = self.sample.counts
        return _pearson(self.sample.columns[index].levels, counts.group == target, counts.mass)

    def _members(self, assignment: FoldAssignment, target: int) -> Bools:
        return (self.sample.counts.group == target)[assignment.row]

    def _strength(self, aucs: Sequence[Estimate]) -> Strength:
        groups = self.sample.counts.groups
        return Strength({groups[target]: auc for target, auc in zip(self.targets, aucs, strict=True)})


def find_proxies(
    inputs: Sequence[Input],
    counts: Counts,
    confidence: float = 0.95,
    min_group: int = 0,
    progress: Progress = lambda done, total: None,
    named: bool = False,
) -> Proxies:
    """Check every column. `counts` has one entry for each row of `inputs`."""
    check = ProxyCheck(inputs, counts, confidence, min_group, named)
    total = len(inputs) + len(check.targets)
    steps = iter(range(1, total + 1))
    columns = []
    for column in inputs:
        columns.append(check.column(column.name))
        progress(next(steps), total)
    columns.sort(key=lambda column: (-np.nan_to_num(column.auc.value), fold(column.name)))
    columns.sort(key=lambda column: not column.strength.clear)
    drops = min(sum(column.strength.clear for column in columns), max(len(columns) - 1, 0), MOST_DROPS)
    names = [column.name for column in columns]
    together, *remaining = check.dropping(names, drops, lambda: progress(next(steps), total))
    sizes = dict(zip(counts.groups, counts.sizes.tolist(), strict=True))
    compared = {counts.groups[index]: sizes.pop(counts.groups[index]) for index in check.compared}
    return Proxies(
        by=counts.by,
        groups=compared,
        too_small={group: n for group, n in sizes.items() if n and None not in group},
        unknown=sum(n for group, n in sizes.items() if None in group),
        columns=tuple(columns),
        together=together,
        remaining=tuple(remaining),
        confidence=confidence,
        whole_rows=check.sample.whole_rows,
        repeated=counts.person is not None,
    )


def _pearson(column: Levels, member: Bools, weight: Floats | None) -> float:
    """Give Pearson's r between a column's distinct numbers and membership, where the number is known."""
    if column.starts is None or len(column.starts) < 2:
        return nan
    table = np.bincount(member * column.size + column.codes, weight, 2 * column.size).reshape(2, -1)[:, :-1]
    others, members = table / table.sum()
    everyone = others + members
    x = column.starts / np.abs(column.starts).max()
    x -= dot(everyone, x)
    spread = np.sqrt(dot(everyone, x * x) * members.sum() * others.sum())
    return float(np.clip(divide(dot(members, x), spread), -1, 1))


def _compared_groups(counts: Counts, min_group: int) -> list[int]:
    fewest, sizes = max(min_group, FEWEST_PEOPLE), counts.sizes
    mass = np.bincount(counts.group, counts.mass, len(counts.groups))
    known = [index for index, group in enumerate(counts.groups) if None not in group and mass[index] > 0]
    compared = [index for index in known if sizes[index] >= fewest]
    if counts.person is not None:  # the folds take whole people
        sizes = np.array([headcount(counts.take(counts.group == index)) for index in range(len(sizes))])
        compared = [index for index in compared if sizes[index] >= FEWEST_PEOPLE]
    by = crossing_name(map(repr, counts.by))
    if len(compared) < 2:
        found = listed(f"{group_name(counts.groups[index])}: {sizes[index]:,.0f}" for index in known)
        raise InputError(
            f"by: a proxy check needs two groups of at least {fewest:,} people each, but {by} has "
            f"{found or 'no groups'}. Use more rows or another column, or join numbers with "
            f"{option('bins')}.",
            f"by: 대리 정보를 검사하려면 {fewest:,}명 이상인 집단이 둘은 있어야 합니다({by}의 집단별 인원은 "
            f"{found or '없음'}). 행을 더 모으거나, 다른 열을 고르거나, 숫자라면 {option('bins')} 옵션으로 "
            "묶으세요.",
        )
    if len(compared) > MOST_GROUPS:
        raise InputError(
            f"by: {by} has {len(compared):,} groups, and the limit for a proxy check is {MOST_GROUPS}. "
            f"Leave out small groups with {option('min_group')}, or join numbers with {option('bins')}.",
            f"by: {by}의 집단이 {len(compared):,}개인데, 대리 정보 검사는 {MOST_GROUPS}개까지만 할 수 "
            f"있습니다. {option('min_group')} 옵션으로 작은 집단을 빼거나, 숫자라면 {option('bins')} "
            "옵션으로 묶으세요.",
        )
    return compared


def _readings(column: Distinct, ranges: int) -> dict[str, Levels]:
    """Give the ways to read a column, the plainest first."""
    fine = column.levels
    if column.identifies_rows:
        return {"identifier": _one_level(fine.name, len(fine.codes))}
    if fine.starts is None:
        return {"categories": fine}
    readings = {"numbers": column.in_ranges(ranges)}
    if column.may_be_codes(ranges, 2):
        readings["codes"] = fine
    return readings


def _mean(aucs: Sequence[Estimate]) -> Estimate:
    defined = [(auc.value, auc.low, auc.high) for auc in aucs if auc.defined]
    return Estimate(*np.mean(defined, axis=0).tolist()) if defined else Estimate()


def _one_level(name: str, rows: int) -> Levels:
    return Levels(name, np.zeros(rows, np.uint8), 1)
