"""Tune each fix on calibration rows, and judge it once on evaluation rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from evenhand.errors import InputError, answer, listed, option
from evenhand.models.folds import Progress
from evenhand.models.logistic import Model
from evenhand.models.screening import check_group_count
from evenhand.stats.arrays import Floats
from evenhand.stats.changes import Change, measure_change
from evenhand.stats.comparison import Comparison
from evenhand.stats.confusion import Confusion
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import plain
from evenhand.stats.metrics import GAPS, rate_values
from evenhand.stats.names import Group, group_name
from evenhand.tools.audit.measure import Audit, Breakdown, measure
from evenhand.tools.mitigation.experiment import Experiment, PathPoint
from evenhand.tools.thresholds.exact import penalised_thresholds

STRENGTHS = (0, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100)
"""The penalty's strengths that tuning tries."""

_NOBODY = {
    "tpr": ("nobody with a positive label", "라벨이 양성인 사람"),
    "fpr": ("nobody with a negative label", "라벨이 음성인 사람"),
}


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    audit: Audit
    confusion: Confusion
    """Of the compared groups, in the order of `Fixes.thresholds`."""
    change: Change | None
    """From the baseline. None for the baseline itself."""
    changed: int = 0
    """The evaluation rows that it decides otherwise than the baseline."""

    @property
    def uses_group(self) -> bool:
        """Whether deciding about a person needs that person's group."""
        return self.name == "thresholds"

    @property
    def breakdown(self) -> Breakdown:
        """The groups that the fixes act on: the crossing, where there are several `by` columns."""
        return self.audit.breakdowns[-1]

    def to_dict(self) -> dict[str, Any]:
        change = self.change and self.change.to_dict()
        figures = {"audit": self.audit.to_dict(), "change": change, "decisions_changed": self.changed}
        return {"uses_group": self.uses_group, **figures}


@dataclass(frozen=True, eq=False)
class Fixes:
    constraint: str
    strength: float
    """The λ in (1 − accuracy) + λ × gap, which tuning minimises."""
    methods: Mapping[str, Method]
    sizes: Mapping[str, int]
    """The people in each of the three sets."""
    weights: Mapping[Group, tuple[float, float]]
    """Reweighing's weights for the negative and the positive label."""
    path: tuple[PathPoint, ...]
    """What each strength of the penalty did on the calibration rows."""
    chosen: PathPoint
    thresholds: Mapping[Group, float]
    """0 selects everybody, and infinity nobody."""

    def to_dict(self) -> dict[str, Any]:
        methods = {name: method.to_dict() for name, method in self.methods.items()}
        methods["reweighing"]["weights"] = {
            group_name(group): {"negative": plain(negative), "positive": plain(positive)}
            for group, (negative, positive) in self.weights.items()
        }
        methods["penalty"]["strength"] = self.chosen.strength
        methods["penalty"]["path"] = [asdict(point) for point in self.path]
        methods["thresholds"]["thresholds"] = {
            group_name(group): plain(threshold) for group, threshold in self.thresholds.items()
        }
        tuning = {"constraint": self.constraint, "strength": self.strength}
        return {**tuning, "split": dict(self.sizes), "methods": methods}


def compare_fixes(
    experiment: Experiment, constraint: str, strength: float, comparison: Comparison, progress: Progress
) -> Fixes:
    _check_labels(experiment.train.counts)
    scored = experiment.for_thresholds()
    _check_groups(experiment, scored, constraint)
    path, chosen, penalised = _tune_penalty(experiment, constraint, strength, progress)
    thresholds: Floats = np.maximum(penalised_thresholds(scored, constraint, strength), 0)
    thresholds[~experiment.compared] = 0.5

    evaluation = experiment.evaluation
    baseline = evaluation.decided(experiment.baseline)

    def confusion(decided: Counts) -> Confusion:
        return Confusion.of(decided).take(experiment.compared)

    methods = {"baseline": Method("baseline", measure(baseline, comparison), confusion(baseline), None)}
    for name, decided in (
        ("reweighing", evaluation.decided(experiment.reweighed)),
        ("penalty", evaluation.decided(penalised)),
        ("thresholds", evaluation.decided(experiment.baseline, thresholds)),
    ):
        change = measure_change(baseline, decided, comparison)
        changed = round(decided.take(np.flatnonzero(decided.selected != baseline.selected)).sizes.sum())
        methods[name] = Method(name, measure(decided, comparison), confusion(decided), change, changed)

    sets = {"train": experiment.train, "calibration": experiment.calibration, "evaluation": evaluation}
    compared = {baseline.groups[index]: index for index in np.flatnonzero(experiment.compared)}
    return Fixes(
        constraint=constraint,
        strength=strength,
        methods=methods,
        sizes={name: round(rows.counts.sizes.sum()) for name, rows in sets.items()},
        weights={group: tuple(experiment.weights[index].tolist()) for group, index in compared.items()},
        path=path,
        chosen=chosen,
        thresholds={group: float(thresholds[index]) for group, index in compared.items()},
    )


def _tune_penalty(
    experiment: Experiment, constraint: str, price: float, progress: Progress
) -> tuple[tuple[PathPoint, ...], PathPoint, Model]:
    """Give the path, and its cheapest point with that point's model. Ties go to the weaker penalty."""
    path: list[PathPoint] = []
    for strength, model in zip(STRENGTHS, experiment.penalty_path(STRENGTHS, constraint), strict=True):
        path.append(experiment.path_point(strength, experiment.calibration.decided(model), constraint))
        progress(len(path), len(STRENGTHS))
        if min(path, key=lambda point: round(point.cost(price), 12)) is path[-1]:
            best = path[-1], model
    return tuple(path), *best


def _check_labels(training: Counts) -> None:
    if training.label is None or not np.bincount(training.label, training.mass, 2).all():
        raise InputError(
            f"label: the {len(training):,} training rows do not hold both a positive and a negative label, "
            f"so there is nothing to learn. Check {option('label')} and {option('positive')}, or add rows.",
            f"label: 학습 집합 {len(training):,}행에 양성과 음성 라벨이 다 있지 않아 배울 것이 없습니다. "
            f"{option('label')}, {option('positive')} 옵션을 확인하거나 행을 더 모으세요.",
        )


def _check_groups(experiment: Experiment, scored: Counts, constraint: str) -> None:
    """Refuse to tune a gap that some group has no rate for: the search would pass that group over."""
    compared = [group_name(scored.groups[index]) for index in np.flatnonzero(experiment.compared)]
    if len(compared) < 2:
        raise InputError(
            f"by: a fix needs two groups to compare, and found {listed(compared) or 'none'}. "
            f"Check {option('by')}, or lower {option('min_group')}, which counts evaluation rows.",
            f"by: 격차를 줄이려면 비교할 집단이 둘은 있어야 하는데 {len(compared)}개입니다. {option('by')} "
            f"옵션을 확인하거나, 평가 집합의 행 수에 적용되는 {option('min_group')} 값을 낮추세요.",
        )
    rows = len(experiment.train.counts) + len(scored) + len(experiment.evaluation.counts)
    check_group_count(
        len(compared),
        rows,
        "by",
        (
            f"Cut numbers into ranges with {option('bins')}",
            f"{option('bins')} 옵션으로 숫자를 구간으로 나누거나",
        ),
    )
    cells, judged = Confusion.of(scored).mass, experiment.evaluation.counts.sizes
    for rate in GAPS[constraint].rates:
        if len(lacking := np.flatnonzero(experiment.compared & np.isnan(rate_values(cells, rate)))):
            english, korean = _NOBODY.get(rate, ("nobody", "사람"))
            names, answers = listed(group_name(scored.groups[index]) for index in lacking), []
            if np.count_nonzero(judged[experiment.compared] > judged[lacking].max()) > 1:
                least = int(judged[lacking].max()) + 1
                answers.append(answer("Set small groups aside", "작은 집단을 뺍니다", min_group=least))
            if rate in _NOBODY:
                answers.append(
                    answer("Compare selection rates", "선정률을 비교합니다", constraint="demographic_parity")
                )
            raise InputError(
                f"by: among the {len(scored):,} calibration rows there is {english} in {names}, so "
                f"{constraint} cannot be tuned. Add rows.",
                f"by: 보정 집합 {len(scored):,}행 가운데 {names} 집단에는 {korean}이 없어 {constraint} "
                "격차를 조정할 수 없습니다. 행을 더 모으세요.",
                *answers,
            )
