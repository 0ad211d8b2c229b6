"""Chapter 3: every pair of thresholds for two groups, on one model."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from evenhand.lab.bench import Bench, Trained, decided, over_seeds
from evenhand.lab.facts import TradeoffsFacts
from evenhand.lab.grid import Sweep, sweep
from evenhand.lab.settings import Settings, Training
from evenhand.lab.subject import Subject
from evenhand.stats.arrays import Floats
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import plain
from evenhand.stats.metrics import GAPS
from evenhand.tools.audit.measure import measure


@dataclass(frozen=True)
class _Swept:
    rows: Counts
    evaluation: Sweep
    calibration: Sweep

    @classmethod
    def of(cls, trained: Trained, pair: tuple[int, int]) -> Self:
        rows = two_groups(trained.evaluated, *pair)
        return cls(rows, sweep(rows), sweep(two_groups(trained.scored(trained.calibration), *pair)))

    def optimism(self, strength: float) -> float:
        costs = _costs(self.evaluation, strength)
        return float(costs[self.calibration.choose(strength)] - costs[self.evaluation.choose(strength)])


def two_groups(counts: Counts, first: int, second: int) -> Counts:
    pair = counts.take((counts.group == first) | (counts.group == second))
    return replace(
        pair,
        groups=(counts.groups[first], counts.groups[second]),
        group=(pair.group == second).astype(np.intp),
    )


def run(bench: Bench, settings: Settings) -> TradeoffsFacts:
    groups, strength, training = bench.dataset.subject.groups, settings.strength, settings.training
    pair = groups.index(settings.first), groups.index(settings.second)

    def swept(one: Training) -> _Swept:
        train = bench.trained if one == training else partial(Trained, bench.dataset)
        return bench.kept(("swept", one, pair), lambda: _Swept.of(train(one), pair))

    def optimism(one: Training) -> float:
        return swept(one).optimism(strength)

    own = swept(training)
    picked = own.evaluation.pair_at(settings.t0, settings.t1)
    seeds = [
        bench.later(("optimism", *one, pair, strength), partial(optimism, one))
        for one in over_seeds(training)
    ]
    known = [value for value in seeds if value is not None]
    return TradeoffsFacts(
        evaluation=own.evaluation,
        calibration=own.calibration,
        picked=picked,
        audit=measure(decided(own.rows, own.evaluation.thresholds[picked])),
        baseline=bench.kept(("pair's audit", training, pair), lambda: measure(own.rows)),
        beaten_by=_beaten_by(own.evaluation, picked),
        honest=own.calibration.choose(strength),
        peeked=own.evaluation.choose(strength),
        costs={
            "calibration": _costs(own.calibration, strength),
            "evaluation": _costs(own.evaluation, strength),
        },
        optimism=[one for one in known if not np.isnan(one)] if len(known) == len(seeds) else None,
    )


def to_dict(facts: TradeoffsFacts, subject: Subject) -> dict[str, Any]:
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


def _beaten_by(pairs: Sweep, picked: int) -> int:
    gained = np.round([pairs.accuracy - pairs.accuracy[picked], pairs.gap()[picked] - pairs.gap()], 12)
    return int(((gained >= 0).all(axis=0) & (gained > 0).any(axis=0)).sum())
