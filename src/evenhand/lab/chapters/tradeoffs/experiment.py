"""Chapter 3: every pair of thresholds for two groups, on one model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import nan
from typing import Any, Self

import numpy as np

from evenhand.lab.grid import Sweep, sweep, two_groups
from evenhand.lab.settings import DatasetInfo, Settings, TrainingConfig
from evenhand.lab.training import Runner, TrainedExperiment, decided, over_seeds
from evenhand.stats.arrays import Floats
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import plain
from evenhand.stats.metrics import GAPS
from evenhand.tools.audit.measure import Audit, measure


@dataclass(frozen=True)
class TradeoffsFacts:
    evaluation: Sweep
    calibration: Sweep
    picked: int
    audit: Audit
    """Of the picked pair."""
    baseline: Audit
    dominated_by: int
    """How many pairs are at least as good as the picked one in accuracy and gap, and better in one."""
    honest: int
    peeked: int
    """The pairs chosen on the calibration rows and on the evaluation rows."""
    costs: Mapping[str, Floats]
    """Every pair's cost on the "calibration" rows and on the "evaluation" rows."""
    optimism: Sequence[float] | None
    """At each seed where it is defined. None is not measured yet."""

    @property
    def mean_optimism(self) -> float:
        return sum(self.optimism) / len(self.optimism) if self.optimism else nan


@dataclass(frozen=True)
class _Sweeps:
    rows: Counts
    evaluation: Sweep
    calibration: Sweep

    @classmethod
    def of(cls, trained: TrainedExperiment, pair: tuple[int, int]) -> Self:
        rows = two_groups(trained.evaluated, *pair)
        return cls(rows, sweep(rows), sweep(two_groups(trained.scored(trained.calibration), *pair)))

    def optimism(self, strength: float) -> float:
        costs = _costs(self.evaluation, strength)
        return float(costs[self.calibration.choose(strength)] - costs[self.evaluation.choose(strength)])


def run(runner: Runner, settings: Settings) -> TradeoffsFacts:
    groups, strength, training = runner.dataset.info.groups, settings.strength, settings.training
    pair = groups.index(settings.first), groups.index(settings.second)

    def sweeps(one: TrainingConfig) -> _Sweeps:
        train = runner.trained if one == training else partial(TrainedExperiment, runner.dataset)
        return runner.cached(("sweeps", one, pair), lambda: _Sweeps.of(train(one), pair))

    def optimism(one: TrainingConfig) -> float:
        return sweeps(one).optimism(strength)

    own = sweeps(training)
    picked = own.evaluation.pair_at(settings.t0, settings.t1)
    seeds = [
        runner.deferred(("optimism", *one, pair, strength), partial(optimism, one))
        for one in over_seeds(training)
    ]
    known = [value for value in seeds if value is not None]
    return TradeoffsFacts(
        evaluation=own.evaluation,
        calibration=own.calibration,
        picked=picked,
        audit=measure(decided(own.rows, own.evaluation.thresholds[picked])),
        baseline=runner.cached(("pair's audit", training, pair), lambda: measure(own.rows)),
        dominated_by=_dominated_by(own.evaluation, picked),
        honest=own.calibration.choose(strength),
        peeked=own.evaluation.choose(strength),
        costs={
            "calibration": _costs(own.calibration, strength),
            "evaluation": _costs(own.evaluation, strength),
        },
        optimism=[one for one in known if not np.isnan(one)] if len(known) == len(seeds) else None,
    )


def to_dict(facts: TradeoffsFacts, info: DatasetInfo) -> dict[str, Any]:
    pairs = facts.evaluation
    names, frontier = [name for (name,) in pairs.groups], set(pairs.frontier().tolist())
    metrics = {"accuracy": pairs.accuracy, **{name: pairs.gap(name) for name in GAPS}}
    points = [
        {
            "thresholds": dict(zip(names, thresholds, strict=True)),
            **{name: plain(values[pair]) for name, values in metrics.items()},
            "frontier": pair in frontier,
        }
        for pair, thresholds in enumerate(pairs.thresholds.tolist())
    ]

    def chosen(pair: int) -> dict[str, Any]:
        return {**points[pair], "cost": {rows: plain(costs[pair]) for rows, costs in facts.costs.items()}}

    return {
        "points": points,
        "picked": {**points[facts.picked], "audit": facts.audit.to_dict()},
        "chosen_on": {"calibration": chosen(facts.honest), "evaluation": chosen(facts.peeked)},
        "mean_optimism": plain(facts.mean_optimism),
    }


def _costs(pairs: Sweep, strength: float) -> Floats:
    return 1 - pairs.accuracy + strength * pairs.gap()


def _dominated_by(pairs: Sweep, picked: int) -> int:
    gained = np.round([pairs.accuracy - pairs.accuracy[picked], pairs.gap()[picked] - pairs.gap()], 12)
    return int(((gained >= 0).all(axis=0) & (gained > 0).any(axis=0)).sum())
