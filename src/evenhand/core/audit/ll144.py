"""The counting rules of New York City's Local Law 144 (6 RCNY § 5-300 and § 5-301)."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evenhand.core.counts import Counts
from evenhand.core.errors import InputError, listed, option
from evenhand.core.names import YES_OR_NO, fold, is_no_answer

HISPANIC = "Hispanic or Latino"

_TERM = r"(hispanic|latin[oaex])"
_IS_HISPANIC = re.compile(rf"{_TERM}((\s*/\s*| or | ){_TERM})?(/a)?")
_IS_NOT = re.compile(rf"no[nt]?[\s_-]*{_IS_HISPANIC.pattern}")


def without_no_answers(counts: Counts) -> tuple[Counts, list[str]]:
    """Count answers such as "Declined" as unknown, since the law's categories are fixed, and give them."""
    found = {value for group in counts.groups for value in group if value and is_no_answer(value)}
    groups = tuple(tuple(None if value in found else value for value in group) for group in counts.groups)
    return replace(counts, groups=groups).with_spellings_merged(), sorted(found)


def least_category(counts: Counts) -> int:
    """Give the smallest size that is not under 2% of the data."""
    return -(-int(counts.sizes.sum()) // 50)


def above_median(counts: Counts) -> tuple[Counts, float]:
    """Select those who score above the whole sample's median, and give that median."""
    if counts.score is None:
        raise ValueError("These counts hold no scores.")
    if counts.mass is None:
        median = lower = float(np.median(counts.score))
    else:
        order = np.argsort(counts.score)
        reached = np.cumsum(counts.mass[order])
        halves = reached[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12])
        lower, upper = counts.score[order[np.searchsorted(reached, halves)]].tolist()
        median = (lower + upper) / 2
    return replace(counts, selected=counts.score > lower), median


def with_ethnicity_first(counts: Counts, hispanic: Sequence[str]) -> Counts:
    """Turn (sex, race, ethnicity) into (sex, race/ethnicity): Hispanic or Latino of any race, as in EEO-1."""
    ethnicities = sorted({value for *_, value in counts.groups if value is not None})
    yes = _hispanic_values(counts.by[2], ethnicities, hispanic)
    groups = tuple(
        (sex, HISPANIC if ethnicity in yes or (race and _IS_HISPANIC.fullmatch(fold(race))) else race)
        for sex, race, ethnicity in counts.groups
    )
    return replace(counts, by=counts.by[:2], groups=groups).with_spellings_merged()


def _hispanic_values(column: str, values: Sequence[str], named: Sequence[str]) -> set[str]:
    if named:
        if absent := [name for name in named if fold(name) not in map(fold, values)]:
            raise InputError(f"hispanic: {column!r} has no value {listed(absent)}. It has {listed(values)}.")
        return {value for value in values if fold(value) in map(fold, named)}
    yes = {value for value in values if YES_OR_NO.get(fold(value)) or _IS_HISPANIC.fullmatch(fold(value))}
    no = {value for value in values if YES_OR_NO.get(fold(value)) is False or _IS_NOT.fullmatch(fold(value))}
    if unclear := [value for value in values if value not in yes | no]:
        raise InputError(
            f"ethnicity: cannot tell whether {listed(unclear)} in {column!r} means Hispanic or Latino. Name "
            f"the values that do with {option('hispanic')}, or those that mean not known with "
            f"{option('unknown')}."
        )
    return yes
