"""Chapter 1: undersample one group's training rows, and measure the inputs as proxies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evenhand.errors import InputError
from evenhand.lab.settings import DatasetInfo, Settings, TrainingConfig
from evenhand.lab.training import Runner, TrainedExperiment, over_seeds
from evenhand.stats.arrays import divide
from evenhand.stats.confusion import Confusion
from evenhand.stats.intervals import plain
from evenhand.stats.metrics import rate_values
from evenhand.tools.audit.measure import Audit
from evenhand.tools.mitigation.experiment import Split
from evenhand.tools.proxies.check import ProxyCheck

SHARES = (1.0, 0.0, 0.5, 0.1, 0.25, 0.75, 0.05)
"""The ends come first, so that a curve that is still filling in already has its outline."""


class SeedBand(NamedTuple):
    """A rate's mean, lowest and highest value over the seeds. `group` is None for everyone."""

    keep: float
    rate: str
    group: int | None
    mean: float
    low: float
    high: float
    seeds: int
    """Those at which the rate is defined."""


class ProxyAuc(NamedTuple):
    """How well inputs predict the group. None is undefined."""

    auc: float | None
    low: float | None
    high: float | None
    pearson: float | None = None


@dataclass(frozen=True)
class BiasFacts:
    audit: Audit
    whole: Audit
    """With every training row kept."""
    training: Sequence[int]
    whole_training: Sequence[int]
    """Each group's training rows. An unknown group comes last."""
    curve: Sequence[SeedBand]
    curve_complete: bool
    proxies: Mapping[str, ProxyAuc | None]
    together: ProxyAuc | None
    """Of the inputs that are switched on, without the group itself. None is not measured yet."""


def run(runner: Runner, settings: Settings) -> BiasFacts:
    training, info = settings.training, runner.dataset.info
    undersampled, whole = runner.trained(training._replace(keep=settings.keep)), runner.trained(training)
    others = tuple(name for name in settings.inputs if name != info.by)
    proxies = {name: _proxy_auc(runner, training, name) for name in info.inputs if name != info.by}
    together = _proxy_auc(runner, training, others)  # after the columns, whose work it reuses
    bands = [_bands(runner, training._replace(keep=share)) for share in SHARES]
    return BiasFacts(
        audit=undersampled.audit,
        whole=whole.audit,
        training=undersampled.train.counts.sizes.astype(int).tolist(),
        whole_training=whole.train.counts.sizes.astype(int).tolist(),
        curve=sorted((band for some in bands for band in some), key=lambda band: band.keep),
        curve_complete=all(bands),
        proxies=proxies,
        together=together,
    )


def to_dict(facts: BiasFacts, info: DatasetInfo) -> dict[str, Any]:
    def point(band: SeedBand) -> dict[str, Any]:
        group = None if band.group is None else info.groups[band.group]
        return {
            **band._asdict(),
            "group": group,
            **{end: plain(getattr(band, end)) for end in ("mean", "low", "high")},
        }

    return {
        "audit": facts.audit.to_dict(),
        "training_rows": dict(zip(info.groups, facts.training, strict=False)),
        "curve": [point(band) for band in facts.curve],
        "proxies": {
            "columns": [{"name": name, **found._asdict()} for name, found in facts.proxies.items() if found],
            "together": facts.together and facts.together._asdict(),
        },
    }


def _bands(runner: Runner, training: TrainingConfig) -> list[SeedBand]:
    """Give the bands at one share, or nothing until every seed has been fitted."""

    def confusion(one: TrainingConfig) -> list[list[float]]:
        return Confusion.of(TrainedExperiment(runner.dataset, one).evaluated).mass.tolist()

    def summarise() -> list[SeedBand]:
        cells, known = np.array(seeds), len(runner.dataset.info.groups)
        cells = np.concatenate([cells.sum(axis=1, keepdims=True), cells[:, :known]], axis=1)
        bands = []
        for rate in ("accuracy", "tpr"):
            values = rate_values(cells, rate)
            defined = np.isfinite(values).sum(axis=0)
            mean = divide(np.nansum(values, axis=0), defined)
            ends = np.column_stack([mean, np.fmin.reduce(values), np.fmax.reduce(values)]).tolist()
            bands += [
                SeedBand(training.keep, rate, group, middle, low, high, count)
                for group, (middle, low, high), count in zip(
                    [None, *range(known)], ends, defined.tolist(), strict=True
                )
            ]
        return bands

    seeds = [runner.deferred(("confusion", *one), partial(confusion, one)) for one in over_seeds(training)]
    return runner.cached(("bands", training), summarise) if all(seeds) else []


def _proxy_auc(runner: Runner, training: TrainingConfig, inputs: str | Sequence[str]) -> ProxyAuc | None:
    """Measure one input, or several together."""
    sample = training.seed, training.sample

    def work() -> ProxyAuc:
        if (check := runner.cached(("proxy check", *sample), lambda: _check(runner, *sample))) is None:
            return ProxyAuc(None, None, None)
        if not isinstance(inputs, str):
            return ProxyAuc(*check.together(inputs).auc.to_dict().values())
        proxy = check.column(inputs)
        return ProxyAuc(*proxy.auc.to_dict().values())._replace(pearson=plain(proxy.pearson))

    found = runner.deferred(("proxy auc", *sample, inputs), work)
    return found and ProxyAuc(*found)


def _check(runner: Runner, seed: int, sample: int) -> ProxyCheck | None:
    dataset = runner.dataset
    split = Split.draw(len(dataset.counts), seed, sample)
    rows = np.concatenate([split.train, split.calibration, split.evaluation])
    inputs = [column.take(rows) for column in dataset.inputs if column.name != dataset.info.by]
    try:
        return ProxyCheck(inputs, dataset.counts.take(rows))
    except InputError:  # the groups are too small or too many; the rest of the chapter still holds
        return None
