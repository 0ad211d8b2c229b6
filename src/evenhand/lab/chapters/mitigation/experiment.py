"""Chapter 4: the baseline, reweighing, the penalty and post-processing on one split."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evenhand.lab.grid import sweep, two_groups
from evenhand.lab.settings import DatasetInfo, Settings, TrainingConfig
from evenhand.lab.training import Runner, TrainedExperiment, decided
from evenhand.models.loss import LossTerms
from evenhand.stats.arrays import Floats
from evenhand.stats.changes import Change, measure_change
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import plain
from evenhand.tools.audit.measure import Audit, measure
from evenhand.tools.thresholds.exact import penalised_thresholds

STRENGTHS = (0.0, 0.05, 0.1, 0.15, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.5, 8.0, 10.0)


class PathMetrics(NamedTuple):
    """One point of a method's path, on the evaluation rows. None is undefined."""

    strength: float
    accuracy: float | None
    demographic_parity: float | None
    equalized_odds: float | None


@dataclass(frozen=True)
class MitigationFacts:
    audits: Mapping[str, Audit]
    changes: Mapping[str, Change]
    weights: Floats
    training: Floats
    """The weights, and the training rows that they apply to, shaped (groups, labels)."""
    loss: LossTerms
    baseline_loss: LossTerms
    thresholds: Floats
    paths: Mapping[str, Sequence[PathMetrics]]
    paths_complete: bool


def run(runner: Runner, settings: Settings) -> MitigationFacts:
    training = settings.training
    trained = runner.trained(training)

    def judged(rows: Counts) -> tuple[Audit, Change]:
        return measure(rows), measure_change(trained.evaluated, rows)

    model, thresholds = trained.penalised(settings.strength), _thresholds(runner, training, settings.strength)
    fixes = {
        "reweighing": runner.cached(
            ("reweighing", training), lambda: judged(trained.scored(trained.evaluation, trained.reweighed))
        ),
        "penalty": judged(trained.scored(trained.evaluation, model)),
        "thresholds": runner.cached(
            ("thresholds", training, *thresholds), lambda: judged(decided(trained.evaluated, thresholds))
        ),
    }
    points = [
        runner.deferred(("path", *training, one), partial(_path_points, runner, training, one))
        for one in STRENGTHS
    ]
    rows = trained.train.counts
    assert rows.label is not None
    return MitigationFacts(
        audits={"baseline": trained.audit, **{method: audit for method, (audit, _) in fixes.items()}},
        changes={method: change for method, (_, change) in fixes.items()},
        weights=trained.weights,
        training=np.bincount(2 * rows.group + rows.label, minlength=2 * len(rows.groups))
        .reshape(-1, 2)
        .astype(float),
        loss=model.loss,
        baseline_loss=runner.cached(("unpenalised", training), lambda: trained.penalised(0).loss),
        thresholds=thresholds,
        paths={
            method: [PathMetrics(*both[method]) for both in points if both]
            for method in ("penalty", "thresholds")
        },
        paths_complete=all(points),
    )


def to_dict(facts: MitigationFacts, info: DatasetInfo) -> dict[str, Any]:
    methods: dict[str, dict[str, Any]] = {
        name: {"audit": audit.to_dict()} for name, audit in facts.audits.items()
    }
    for name, change in facts.changes.items():
        methods[name]["change"] = change.to_dict()
    for name, points in facts.paths.items():
        methods[name]["path"] = [point._asdict() for point in points]
    weights = zip(info.groups, facts.weights.tolist(), strict=False)
    methods["reweighing"]["weights"] = {group: list(map(plain, by_label)) for group, by_label in weights}
    methods["penalty"]["loss"] = {**asdict(facts.loss), "total": facts.loss.total}
    methods["thresholds"]["thresholds"] = dict(zip(info.groups, facts.thresholds.tolist(), strict=False))
    return {"methods": methods}


def _thresholds(runner: Runner, training: TrainingConfig, strength: float) -> Floats:
    """Choose on the calibration rows: among the 289 pairs for two groups, and exactly for more."""
    trained, known = runner.trained(training), len(runner.dataset.info.groups)
    rows = runner.cached(("calibration rows", training), lambda: trained.scored(trained.calibration))
    if known > 2:
        return np.clip(penalised_thresholds(rows, "demographic_parity", strength), 0, 1)
    pairs = runner.cached(("calibration sweep", training), lambda: sweep(two_groups(rows, 0, 1)))
    return np.append(pairs.thresholds[pairs.choose(strength)], [0.5] * (len(rows.groups) - known))


def _path_points(runner: Runner, training: TrainingConfig, strength: float) -> dict[str, PathMetrics]:
    trained = runner.trained(training)
    penalised = trained.scored(trained.evaluation, trained.penalised(strength))
    post_processed = decided(trained.evaluated, _thresholds(runner, training, strength))
    return {
        "penalty": _path_metrics(trained, strength, penalised),
        "thresholds": _path_metrics(trained, strength, post_processed),
    }


def _path_metrics(trained: TrainedExperiment, strength: float, rows: Counts) -> PathMetrics:
    parity, odds = (
        trained.path_point(strength, rows, gap) for gap in ("demographic_parity", "equalized_odds")
    )
    return PathMetrics(strength, plain(parity.accuracy), plain(parity.gap), plain(odds.gap))
