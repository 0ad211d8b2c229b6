"""Training the chapters' models, with a cache for recent results and a queue for slow work."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from evenhand.lab.dataset import Dataset
from evenhand.lab.settings import RANGES, SEEDS, TrainingConfig
from evenhand.models.logistic import Model
from evenhand.stats.counts import Counts
from evenhand.tools.audit.measure import Audit, measure
from evenhand.tools.mitigation.experiment import EncodedRows, Experiment, Split

T = TypeVar("T")

_CACHE_SIZE = 24
_MOST_MODELS = 3
"""Each holds its own copy of the sample, which for a large table is tens of megabytes."""
# A probability is never exactly 1, though its float can be. A threshold of 1 must select nobody.
_BELOW_ONE = float(np.nextafter(1, 0))


class TrainedExperiment(Experiment):
    """The experiment that some settings describe."""

    def __init__(self, dataset: Dataset, training: TrainingConfig) -> None:
        split = Split.draw(len(dataset.counts), training.seed, training.sample)
        own = dataset.counts.group[split.train] == dataset.info.groups.index(training.group)
        # The rows are in random order, so keeping the first ones makes each share a subset of the next.
        dropped = own & (np.cumsum(own) > round(training.keep * int(own.sum())))
        self.split = replace(split, train=split.train[~dropped])
        super().__init__(
            dataset.counts, [one for one in dataset.inputs if one.name in training.inputs], self.split
        )

    def scored(self, part: EncodedRows, model: Model | None = None) -> Counts:
        """Give rows decided at 0.5, by the baseline unless another model is given."""
        probability = (model or self.baseline).probability(part.design)
        return part.counts.with_probabilities(np.minimum(probability, _BELOW_ONE))

    @cached_property
    def evaluated(self) -> Counts:
        return self.scored(self.evaluation)

    @cached_property
    def audit(self) -> Audit:
        return measure(self.evaluated)


class Runner:
    """In the page, a curve over many fits must not hold up a control, so its points are deferred.

    An `eager` runner defers nothing. `finished` holds the deferred results, as JSON values.
    """

    def __init__(self, dataset: Dataset, eager: bool = False, finished: dict[str, Any] | None = None) -> None:
        self.dataset = dataset
        self.finished = finished or {}
        self.pending: dict[str, Callable[[], Any]] = {}
        self._eager = eager
        self._cache: dict[Hashable, Any] = {}
        self.trained = lru_cache(_MOST_MODELS)(partial(TrainedExperiment, dataset))

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do the work now, unless it was done lately."""
        self._cache[key] = result = self._cache.pop(key) if key in self._cache else work()
        if len(self._cache) > _CACHE_SIZE:
            del self._cache[next(iter(self._cache))]
        return result

    def deferred(self, key: Hashable, work: Callable[[], T]) -> T | None:
        """Give the work's result if it is known. If not, give None and queue the work."""
        name = repr(key)
        if name not in self.finished:
            self.pending[name] = work
            if self._eager:
                self.run_next()
        return self.finished.get(name)

    def run_next(self) -> None:
        """Do the piece of work that has waited longest."""
        name = next(iter(self.pending))
        self.finished[name] = self.pending.pop(name)()


def over_seeds(training: TrainingConfig) -> list[TrainingConfig]:
    seeds = int(RANGES["seed"].high) + 1
    return [training._replace(seed=(training.seed + offset) % seeds) for offset in range(SEEDS)]


def decided(scored: Counts, threshold: Any) -> Counts:
    """Decide scored rows again, at one threshold or at one for each group."""
    assert scored.score is not None
    return scored.with_probabilities(scored.score, threshold)
