"""Chapter 2: one model, decided at any threshold."""

from typing import Any

from evenhand.chapters.bench import Bench, decided
from evenhand.core.audit.measure import measure
from evenhand.text.lessons.facts import MetricsFacts
from evenhand.text.lessons.settings import Settings
from evenhand.text.lessons.subject import Subject


def run(bench: Bench, settings: Settings) -> MetricsFacts:
    rows = bench.trained(settings.training).evaluated
    return MetricsFacts(measure(decided(rows, settings.threshold)), rows)


def to_dict(facts: MetricsFacts, subject: Subject) -> dict[str, Any]:
    return {"audit": facts.audit.to_dict()}
