"""Chapter 1: thin one group's training rows, and see what the inputs give away."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from evenhand.errors import InputError
from evenhand.lab.bench import Bench, Trained, over_seeds
from evenhand.lab.facts import Band, BiasFacts, Giveaway
from evenhand.lab.settings import Settings, Training
from evenhand.lab.subject import Subject
from evenhand.stats.arrays import divide
from evenhand.stats.confusion import Confusion
from evenhand.stats.intervals import plain
from evenhand.stats.metrics import rate_values
from evenhand.tools.mitigation.experiment import Split
from evenhand.tools.proxies.check import ProxyCheck

SHARES = (1.0, 0.0, 0.5, 0.1, 0.25, 0.75, 0.05)
"""The ends come first, so that a curve that is still filling in already has its outline."""


def run(bench: Bench, settings: Settings) -> BiasFacts:
    training, subject = settings.training, bench.dataset.subject
    thinned, whole = bench.trained(training._replace(keep=settings.keep)), bench.trained(training)
    others = tuple(name for name in settings.inputs if name != subject.by)
    proxies = {name: _giveaway(bench, training, name) for name in subject.inputs if name != subject.by}
    together = _giveaway(bench, training, others)  # after the columns, whose work it reuses
    bands = [_bands(bench, training._replace(keep=share)) for share in SHARES]
    return BiasFacts(
        audit=thinned.audit,
        whole=whole.audit,
        training=thinned.train.counts.sizes.astype(int).tolist(),
        whole_training=whole.train.counts.sizes.astype(int).tolist(),
        curve=sorted((band for some in bands for band in some), key=lambda band: band.keep),
        curve_complete=all(bands),
        proxies=proxies,
        together=together,
    )


def to_dict(facts: BiasFacts, subject: Subject) -> dict[str, Any]:
    def point(band: Band) -> dict[str, Any]:
        group = None if band.group is None else subject.groups[band.group]
        return {
            **band._asdict(),
            "group": group,
            **{end: plain(getattr(band, end)) for end in ("mean", "low", "high")},
        }

    return {
        "audit": facts.audit.to_dict(),
        "training_rows": dict(zip(subject.groups, facts.training, strict=False)),
        "curve": [point(band) for band in facts.curve],
        "proxies": {
            "columns": [{"name": name, **found._asdict()} for name, found in facts.proxies.items() if found],
            "together": facts.together and facts.together._asdict(),
        },
    }


def _bands(bench: Bench, training: Training) -> list[Band]:
    """Give the bands at one share, or nothing until every seed has been fitted."""

    def confusion(one: Training) -> list[list[float]]:
        return Confusion.of(Trained(bench.dataset, one).evaluated).mass.tolist()

    def summarise() -> list[Band]:
        cells, known = np.array(seeds), len(bench.dataset.subject.groups)
        cells = np.concatenate([cells.sum(axis=1, keepdims=True), cells[:, :known]], axis=1)
        bands = []
        for rate in ("accuracy", "tpr"):
            values = rate_values(cells, rate)
            defined = np.isfinite(values).sum(axis=0)
            mean = divide(np.nansum(values, axis=0), defined)
            ends = np.column_stack([mean, np.fmin.reduce(values), np.fmax.reduce(values)]).tolist()
            bands += [
                Band(training.keep, rate, group, middle, low, high, count)
                for group, (middle, low, high), count in zip(
                    [None, *range(known)], ends, defined.tolist(), strict=True
                )
            ]
        return bands

    seeds = [bench.later(("confusion", *one), partial(confusion, one)) for one in over_seeds(training)]
    return bench.kept(("bands", training), summarise) if all(seeds) else []


def _giveaway(bench: Bench, training: Training, inputs: str | Sequence[str]) -> Giveaway | None:
    """Measure one input, or several together."""
    sample = training.seed, training.sample

    def work() -> Giveaway:
        if (check := bench.kept(("proxy check", *sample), lambda: _check(bench, *sample))) is None:
            return Giveaway(None, None, None)
        if not isinstance(inputs, str):
            return Giveaway(*check.together(inputs).auc.to_dict().values())
        proxy = check.column(inputs)
        return Giveaway(*proxy.auc.to_dict().values())._replace(pearson=plain(proxy.pearson))

    found = bench.later(("giveaway", *sample, inputs), work)
    return found and Giveaway(*found)


def _check(bench: Bench, seed: int, sample: int) -> ProxyCheck | None:
    dataset = bench.dataset
    split = Split.draw(len(dataset.counts), seed, sample)
    rows = np.concatenate([split.train, split.calibration, split.evaluation])
    inputs = [column.take(rows) for column in dataset.inputs if column.name != dataset.subject.by]
    try:
        return ProxyCheck(inputs, dataset.counts.take(rows))
    except InputError:  # the groups are too small or too many; the rest of the chapter still holds
        return None
