"""Where groups stand on one rate: their order, worst first, and the sentence that opens a result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from evenhand.language import Language, sentences, with_particle
from evenhand.report import terms
from evenhand.report.document import Paragraph, Section, Table
from evenhand.report.numbers import people, percent, points
from evenhand.stats.arrays import Floats, Ints
from evenhand.stats.comparison import Comparison
from evenhand.stats.confusion import Confusion
from evenhand.stats.contrasts import Limits, difference, pairs_among, widest_clear_pair
from evenhand.stats.intervals import confidence_level
from evenhand.stats.metrics import RATES, rate_values, spread
from evenhand.tools.audit.standings import is_large_enough

MOST_GROUPS = 8
"""On the first screen. Milder ones wait among the details."""


@dataclass(frozen=True, eq=False)
class Standing:
    rate: str
    names: Sequence[str]
    confusion: Confusion
    comparison: Comparison

    @cached_property
    def values(self) -> Floats:
        return rate_values(self.confusion.mass, self.rate)

    @property
    def direction(self) -> int:
        return RATES[self.rate].direction(self.comparison.selection_is)

    @property
    def order(self) -> Ints:
        """Worst first, or lowest first where nothing says which is worse. Undefined rates come last."""
        return np.argsort((self.direction or 1) * self.values, kind="stable")

    def take(self, groups: Ints) -> Self:
        return replace(self, names=[self.names[at] for at in groups], confusion=self.confusion.take(groups))

    def headline(self, lang: Language, *, with_interval: bool = True) -> Paragraph:
        """Set the worst group against the best-off one that is large enough. Two must have the rate."""
        order = self.order[: np.isfinite(self.values).sum()]
        worst, better = order[0], order[self.values[order] != self.values[order[0]]]
        name, own = terms.name(self.rate, lang).lower(), percent(self.values[worst])
        if not len(better):
            text = lang.pick(
                f"The {name} is {own} in every group compared.",
                f"비교한 모든 집단의 {with_particle(name, '이/가')} {own}입니다.",
            )
            return Paragraph(
                text, lead=lang.pick("No gap on these rows.", "이 데이터에서는 격차가 없습니다.")
            )
        large = better[is_large_enough(self.confusion.sizes)[better]]
        best = (large if len(large) else better)[-1]
        lag, other = self._lags(worst).take(best), percent(self.values[best])
        size, interval = points(float(lag.value)), self._interval(lag, lang) * with_interval
        side = ("higher", "높습니다") if self.direction < 0 else ("lower", "낮습니다")
        text = lang.pick(
            f"Its {name} is {own}, against {other} for {self.names[best]}: "
            f"{size} points {side[0]}{interval}.",
            f"{with_particle(name, '이/가')} {own}로, {self.names[best]} 집단({other})보다 {size}%p "
            f"{side[1]}{interval}.",
        )
        if lag.low <= 0:
            chance = lang.pick("That could be chance.", "우연한 차이일 수도 있습니다.")
            text = sentences(text, chance, self._widest_clear(order, lang))
        who = (
            ("Worst off", "가장 불리한 집단")
            if self.direction
            else ("Selected least", "선정률이 가장 낮은 집단")
        )
        doubt = lang.pick(", but not clearly", ", 다만 뚜렷하지 않음") * bool(lag.low <= 0)
        return Paragraph(text, lead=f"{lang.pick(*who)}: {self.names[worst]}{doubt}.")

    @cached_property
    def _limits(self) -> Limits:
        """Limits that hold for all pairs at once, since a pair is picked for being far apart."""
        tail = self.comparison.tail / pairs_among(len(self.names))
        return self.confusion.limits([self.rate], tail).take((slice(None), 0))

    def _lags(self, group: int) -> Limits:
        """Give how far one group is behind each."""
        limits = self._limits.complement() if self.direction < 0 else self._limits
        return difference(limits, limits.take(group))

    def _interval(self, lag: Limits, lang: Language) -> str:
        level, low, high = (
            confidence_level(self.comparison.confidence),
            points(float(lag.low)),
            points(float(lag.high)),
        )
        return lang.pick(f" ({level} interval {low} to {high})", f"({level} 신뢰구간 {low}~{high})")

    def _widest_clear(self, groups: Ints, lang: Language) -> str:
        """Keep a small group at the end from hiding a difference that is sure."""
        if (pair := widest_clear_pair(self._limits.take(groups))) is None:
            return ""
        behind, ahead = groups[sorted(pair)]  # `groups` runs worst first
        first, second = (
            f"{self.names[at]}{lang.pick(' ', '')}({percent(self.values[at])})" for at in (behind, ahead)
        )
        lag = self._lags(behind).take(ahead)
        widest, interval = float(lag.value), self._interval(lag, lang)
        return lang.pick(
            f"The widest clear gap is {first} against {second}: {points(widest)} points{interval}.",
            f"뚜렷한 격차 가운데 가장 큰 것은 {first}, {second} 사이의 {points(widest)}%p입니다{interval}.",
        )


def widest_rate(cells: Floats, rates: Sequence[str]) -> str:
    """Give the rate that sets a gap, for confusion matrices shaped (groups, 4)."""
    return max(rates, key=lambda rate: float(np.nan_to_num(spread(rate_values(cells, rate)), nan=-1)))


def first_groups(table: Table, lang: Language) -> tuple[Table, list[Section]]:
    """Cut a table with a row for each group, worst first, and give the rest as a section of details."""
    first, rest = table.rows[:MOST_GROUPS], table.rows[MOST_GROUPS:]
    if not rest:
        return table, []
    caption = lang.pick(
        f"The first {len(first)} of {people(len(table.rows))} groups",
        f"{people(len(table.rows))}개 집단 가운데 처음 {len(first)}개",
    )
    heading = lang.pick("The other groups", "나머지 집단")
    others = Section(heading, [Table(table.columns, rest)], is_detail=True)
    return Table(table.columns, first, caption, table.note), [others]
