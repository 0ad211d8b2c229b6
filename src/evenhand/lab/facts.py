"""What each experiment finds, for its lesson to put into words. Groups are positions in `Subject.groups`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import NamedTuple

from evenhand.lab.grid import Sweep
from evenhand.models.loss import LossTerms
from evenhand.stats.arrays import Floats
from evenhand.stats.changes import Change
from evenhand.stats.counts import Counts
from evenhand.tools.audit.measure import Audit


class Band(NamedTuple):
    """A rate's mean, lowest and highest value over the seeds. `group` is None for everyone."""

    keep: float
    rate: str
    group: int | None
    mean: float
    low: float
    high: float
    seeds: int
    """Those at which the rate is defined."""


class Giveaway(NamedTuple):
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
    curve: Sequence[Band]
    curve_complete: bool
    proxies: Mapping[str, Giveaway | None]
    together: Giveaway | None
    """Of the inputs that are switched on, without the group itself. None is not measured yet."""


@dataclass(frozen=True)
class MetricsFacts:
    audit: Audit
    rows: Counts


@dataclass(frozen=True)
class TradeoffsFacts:
    evaluation: Sweep
    calibration: Sweep
    picked: int
    audit: Audit
    """Of the picked pair."""
    baseline: Audit
    beaten_by: int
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


class Stop(NamedTuple):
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
    paths: Mapping[str, Sequence[Stop]]
    paths_complete: bool
