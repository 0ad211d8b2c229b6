"""What a policy holds: all that a decision depends on, what was asked for, and the fitting rows' totals."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from math import inf
from typing import Self

import numpy as np

from evenhand.errors import InputError, listed
from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.comparison import Comparison
from evenhand.stats.confusion import Confusion
from evenhand.stats.names import Group, fold
from evenhand.tables.source import Source
from evenhand.tools.thresholds.goal import Bound, Costs, Rule
from evenhand.tools.thresholds.problem import Outcome

_BOOLEANS = {"true": ("true", "True", "1"), "false": ("false", "False", "0")}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_WHOLE_NUMBER = re.compile(r"(?:\+|(-))?0*([0-9]+)(?:\.0*)?")


@dataclass(frozen=True)
class Named:
    """A `by` column whose values name the groups."""

    column: str
    spellings: Mapping[str, tuple[str, ...]]
    """Each name, and the ways the fitting rows spelled it."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.spellings)

    @cached_property
    def texts(self) -> dict[str, str]:
        """Give the name for each text that an engine may make of a value that was seen in fitting."""
        seen = {text: name for name, texts in self.spellings.items() for text in (name, *texts)}
        return {text: name for name in self.names for text in _cast_forms(fold(name))} | seen

    def names_of(self, values: Iterable[str | None]) -> list[str | None]:
        """Give each value's name, however it is spelled, or None if fitting never saw it."""
        known = {fold(text): name for text, name in self.texts.items()}
        return [known.get(fold(value or "")) for value in values]


@dataclass(frozen=True)
class Binned:
    """A numeric `by` column, cut into ranges that include their lower edge."""

    column: str
    edges: tuple[float, ...]
    names: tuple[str, ...]
    unknown: tuple[float, ...] = ()
    """Numbers, such as −1 or 999, that mean that the value is not known."""

    def range_of(self, name: str) -> tuple[float, float]:
        position = self.names.index(name)
        return (-inf, *self.edges)[position], (*self.edges, inf)[position]


@dataclass(frozen=True)
class Decider:
    score: str
    by: tuple[Named | Binned, ...]
    groups: tuple[Group, ...]
    rule: Rule
    salt: str | None = None
    """Present only in a randomised policy."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(part.column for part in self.by)

    def in_order(self, given: Sequence[str]) -> tuple[str, ...]:
        """Pair columns with the policy's: by name where they are the same ones, and otherwise by position."""
        if len(given) != len(self.by):
            raise InputError(
                f"by: the policy needs {len(self.by)} ({listed(self.columns)}), but {len(given)} were given.",
                f"by: 이 정책에는 열이 {len(self.by)}개({listed(self.columns)}) 필요한데 {len(given)}개를 "
                "받았습니다.",
            )
        named = {fold(name): name for name in given}
        if len(named) == len(given) and named.keys() == set(map(fold, self.columns)):
            return tuple(named[fold(name)] for name in self.columns)
        return tuple(given)

    def renamed(self, by: Sequence[str] | None, score: str | None) -> Self:
        columns = self.columns if by is None else self.in_order(list(by))
        score = self.score if score is None else score
        if not all(isinstance(name, str) and name for name in (*columns, score)):
            raise InputError(
                f"by and score must be the names of columns, not {listed([*columns, score])}.",
                f"by와 score에는 열 이름을 넘기세요. 받은 값은 {listed([*columns, score])}입니다.",
            )
        parts = (replace(part, column=name) for part, name in zip(self.by, columns, strict=True))
        return replace(self, score=score, by=tuple(parts))

    def thresholds_for(self, english: str, korean: str) -> list[float]:
        """Give each group's one threshold, for a place that cannot hold a lottery."""
        if self.salt is not None:
            raise InputError(
                f"A randomised policy cannot run in {english}: engines share no hash, so one person could "
                "get two answers. Decide a file or a table in memory, or fit without `randomize`.",
                f"무작위 정책은 {korean}에서 쓸 수 없습니다. 엔진마다 해시가 달라 한 사람이 서로 다른 "
                "판정을 받을 수 있습니다. 파일이나 메모리의 표로 판정하거나, `randomize` 없이 정책을 "
                "만드세요.",
            )
        return [steps[0].threshold for steps in self.rule]


def _cast_forms(key: str) -> tuple[str, ...]:
    """Engines differ in how they write a whole float, a midnight or a boolean as text."""
    if key.removeprefix("-").isdecimal():
        return key, f"{key}.0"
    return (f"{key} 00:00:00",) if _DAY.fullmatch(key) else _BOOLEANS.get(key, ())


@dataclass(frozen=True, eq=False)
class PolicyRecord:
    decider: Decider
    bound: Bound
    costs: Costs
    min_group: int
    single_threshold: bool
    source: Source
    confusion: Confusion
    useful: bool
    unknown: float
    """People whose group was not known, and who played no part."""
    score_range: tuple[float, float]

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.decider.rule, self.confusion, self.useful)

    @property
    def comparison(self) -> Comparison:
        return Comparison(selection_is=self.bound.selection_is, min_group=self.min_group)

    @property
    def bounded(self) -> Ints:
        return np.flatnonzero(self.confusion.sizes.round(6) >= self.min_group)

    @property
    def repeated(self) -> bool:
        """Whether a person may have several rows. The counts are then of rows."""
        return bool(self.source.asked.person)

    @property
    def rows(self) -> int:
        return round(self.confusion.sizes.sum())


# A saved policy depends on every detail of the lottery, so none may change.
def draws(salt: str, ids: Iterable[str]) -> Floats:
    """Give each ID a number in [0, 1) that depends only on it and the salt."""
    leading = b"".join(sha256(f"{salt}:{_key(text)}".encode()).digest()[:8] for text in ids)
    return (np.frombuffer(leading, ">u8") >> 11) / 2**53


def _key(text: str) -> str:
    """Make one of the spellings that an ID takes on between tools: 7, 7.0 and 007, or upper and lower case.

    Two people whose IDs differ only so share a draw, which harms neither.
    """
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    return (whole[1] or "") + whole[2] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text
