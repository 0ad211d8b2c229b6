"""Chapter 2: one model, decided at any threshold."""

from dataclasses import dataclass
from typing import Any

from evenhand.lab.settings import DatasetInfo, Settings
from evenhand.lab.training import Runner, decided
from evenhand.stats.counts import Counts
from evenhand.tools.audit.measure import Audit, measure


@dataclass(frozen=True)
class MetricsFacts:
    audit: Audit
    rows: Counts


def run(runner: Runner, settings: Settings) -> MetricsFacts:
    rows = runner.trained(settings.training).evaluated
    return MetricsFacts(measure(decided(rows, settings.threshold)), rows)


def to_dict(facts: MetricsFacts, info: DatasetInfo) -> dict[str, Any]:
    return {"audit": facts.audit.to_dict()}
