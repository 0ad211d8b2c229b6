"""Where the chapters' models are trained and kept, and where slow work waits its turn."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from evenhand.lab.dataset import Dataset
from evenhand.lab.settings import RANGES, SEEDS, Training
from evenhand.models.logistic import Model
from evenhand.stats.counts import Counts
from evenhand.tools.audit.measure import Audit, measure
from evenhand.tools.mitigation.experiment import EncodedRows, Experiment, Split

T = TypeVar("T")

_MOST_KEPT = 24
_MOST_MODELS = 3
"""Each holds its own copy of the sample, which for a large table is tens of megabytes."""
# A probability is never exactly 1, though its float can be. A threshold of 1 must select nobody.
_BELOW_ONE = float(np.nextafter(1, 0))


class Trained(Experiment):
    """The experiment that some settings describe."""

    def __init__(self, dataset: Dataset, training: Training) -> None:
        split = Split.draw(len(dataset.counts), training.seed, training.sample)
        own = dataset.counts.group[split.train] == dataset.subject.groups.index(training.group)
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


class Bench:
    """In the page, a curve over many fits must not hold up a control, so its points are put off.

    A `patient` bench puts nothing off. `finished` holds such results, as JSON values.
    """

    def __init__(
        self, dataset: Dataset, patient: bool = False, finished: dict[str, Any] | None = None
    ) -> None:
        self.dataset = dataset
        self.finished = finished or {}
        self.waiting: dict[str, Callable[[], Any]] = {}
        self._patient = patient
        self._kept: dict[Hashable, Any] = {}
        self.trained = lru_cache(_MOST_MODELS)(partial(Trained, dataset))

    def kept(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do the work now, unless it was done lately."""
        self._kept[key] = result = self._kept.pop(key) if key in self._kept else work()
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        return result

    def later(self, key: Hashable, work: Callable[[], T]) -> T | None:
        """Give the work's result if it is known. If not, give None and leave the work waiting."""
        name = repr(key)
        if name not in self.finished:
            self.waiting[name] = work
            if self._patient:
                self.work()
        return self.finished.get(name)

    def work(self) -> None:
        """Do the piece of work that has waited longest."""
        name = next(iter(self.waiting))
        self.finished[name] = self.waiting.pop(name)()


def over_seeds(training: Training) -> list[Training]:
    seeds = int(RANGES["seed"].high) + 1
    return [training._replace(seed=(training.seed + offset) % seeds) for offset in range(SEEDS)]


def decided(scored: Counts, threshold: Any) -> Counts:
    """Decide scored rows again, at one threshold or at one for each group."""
    assert scored.score is not None
    return scored.with_probabilities(scored.score, threshold)
