"""How a model's figures are named, and their changes written."""

from dataclasses import astuple

from evenhand.language import Language
from evenhand.report import terms
from evenhand.report.numbers import UNDEFINED, rounded, signed
from evenhand.stats.intervals import Estimate
from evenhand.stats.metrics import GAPS, IMPACT_RATIO
from evenhand.tools.compare.models import AUC

RATIOS = (AUC, IMPACT_RATIO.key)
"""Written as decimals. The rest are percentages or points."""


def metric_name(metric: str, lang: Language) -> str:
    if metric in RATIOS:
        return "AUC" if metric == AUC else lang.pick("Lowest impact ratio", "최저 영향 비율")
    return terms.gap_name(metric, lang) if metric in GAPS else terms.name(metric, lang)


def written_change(change: Estimate, metric: str = "") -> list[str]:
    """Write the value and both ends without a unit: in percentage points, unless `metric` is a ratio."""
    scale, places = (1, 3) if metric in RATIOS else (100, 1)
    value, *ends = (scale * one for one in astuple(change))
    finer = places
    while change.side and finer < 6 and not all(rounded(end, finer) for end in ends):
        finer += 1  # or an interval that leaves out 0 would seem to end there
    return [signed(value, places), *(signed(end, finer) for end in ends)]


def with_interval(change: Estimate, metric: str = "") -> str:
    return "{} [{}, {}]".format(*written_change(change, metric)) if change.defined else UNDEFINED
