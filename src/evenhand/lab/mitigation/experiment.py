"""Chapter 4: the baseline, reweighing, the penalty and post-processing on one split."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from evenhand.lab.bench import Bench, Trained, decided
from evenhand.lab.facts import MitigationFacts, Stop
from evenhand.lab.grid import sweep
from evenhand.lab.settings import Settings, Training
from evenhand.lab.subject import Subject
from evenhand.lab.tradeoffs.experiment import two_groups
from evenhand.stats.arrays import Floats
from evenhand.stats.changes import Change, measure_change
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import plain
from evenhand.tools.audit.measure import Audit, measure
from evenhand.tools.thresholds.exact import penalised_thresholds

STRENGTHS = (0.0, 0.05, 0.1, 0.15, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.5, 8.0, 10.0)


def run(bench: Bench, settings: Settings) -> MitigationFacts:
    training = settings.training
    trained = bench.trained(training)

    def judged(rows: Counts) -> tuple[Audit, Change]:
        return measure(rows), measure_change(trained.evaluated, rows)

    model, thresholds = trained.penalised(settings.strength), _thresholds(bench, training, settings.strength)
    fixes = {
        "reweighing": bench.kept(
            ("reweighing", training), lambda: judged(trained.scored(trained.evaluation, trained.reweighed))
        ),
        "penalty": judged(trained.scored(trained.evaluation, model)),
        "thresholds": bench.kept(
            ("thresholds", training, *thresholds), lambda: judged(decided(trained.evaluated, thresholds))
        ),
    }
    stops = [
        bench.later(("stops", *training, one), partial(_stops, bench, training, one)) for one in STRENGTHS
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
        baseline_loss=bench.kept(("unpenalised", training), lambda: trained.penalised(0).loss),
        thresholds=thresholds,
        paths={
            method: [Stop(*both[method]) for both in stops if both] for method in ("penalty", "thresholds")
        },
        paths_complete=all(stops),
    )


def to_dict(facts: MitigationFacts, subject: Subject) -> dict[str, Any]:
    methods: dict[str, dict[str, Any]] = {
        name: {"audit": audit.to_dict()} for name, audit in facts.audits.items()
    }
    for name, change in facts.changes.items():
        methods[name]["change"] = change.to_dict()
    for name, stops in facts.paths.items():
        methods[name]["path"] = [stop._asdict() for stop in stops]
    weights = zip(subject.groups, facts.weights.tolist(), strict=False)
    methods["reweighing"]["weights"] = {group: list(map(plain, by_label)) for group, by_label in weights}
    methods["penalty"]["loss"] = {**asdict(facts.loss), "total": facts.loss.total}
    methods["thresholds"]["thresholds"] = dict(zip(subject.groups, facts.thresholds.tolist(), strict=False))
    return {"methods": methods}


def _thresholds(bench: Bench, training: Training, strength: float) -> Floats:
    """Choose on the calibration rows: among the 289 pairs for two groups, and exactly for more."""
    trained, known = bench.trained(training), len(bench.dataset.subject.groups)
    rows = bench.kept(("calibration rows", training), lambda: trained.scored(trained.calibration))
    if known > 2:
        return np.clip(penalised_thresholds(rows, "demographic_parity", strength), 0, 1)
    pairs = bench.kept(("calibration sweep", training), lambda: sweep(two_groups(rows, 0, 1)))
    return np.append(pairs.thresholds[pairs.choose(strength)], [0.5] * (len(rows.groups) - known))


def _stops(bench: Bench, training: Training, strength: float) -> dict[str, Stop]:
    trained = bench.trained(training)
    penalised = trained.scored(trained.evaluation, trained.penalised(strength))
    post_processed = decided(trained.evaluated, _thresholds(bench, training, strength))
    return {
        "penalty": _stop(trained, strength, penalised),
        "thresholds": _stop(trained, strength, post_processed),
    }


def _stop(trained: Trained, strength: float, rows: Counts) -> Stop:
    parity, odds = (
        trained.path_point(strength, rows, gap) for gap in ("demographic_parity", "equalized_odds")
    )
    return Stop(strength, plain(parity.accuracy), plain(parity.gap), plain(odds.gap))
