"""Chapter 2: one model, decided at any threshold."""

from typing import Any

from evenhand.lab.bench import Bench, decided
from evenhand.lab.facts import MetricsFacts
from evenhand.lab.settings import Settings
from evenhand.lab.subject import Subject
from evenhand.tools.audit.measure import measure


def run(bench: Bench, settings: Settings) -> MetricsFacts:
    rows = bench.trained(settings.training).evaluated
    return MetricsFacts(measure(decided(rows, settings.threshold)), rows)


def to_dict(facts: MetricsFacts, subject: Subject) -> dict[str, Any]:
    return {"audit": facts.audit.to_dict()}
