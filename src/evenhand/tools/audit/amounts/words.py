"""Amounts and their differences as sentences and cells, for a reader who knows no statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

from evenhand.language import Language, sentences, with_particle
from evenhand.report import terms
from evenhand.report.amounts import amount_format
from evenhand.report.numbers import UNDEFINED, percent, signed
from evenhand.stats.comparison import Comparison
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.metrics import MEASURES
from evenhand.tables.source import Source
from evenhand.tools.audit.amounts.measure import AmountBreakdown, AmountGroup, Difference

_MILLION = 1e6


@dataclass(frozen=True)
class AmountWords:
    breakdowns: Sequence[AmountBreakdown]
    overall: AmountGroup
    source: Source
    comparison: Comparison
    hide_under: int
    lang: Language

    @property
    def name(self) -> str:
        return str(self.source.asked.amount)

    @property
    def sure(self) -> str:
        return confidence_level(self.comparison.confidence)

    @property
    def unit_heading(self) -> str:
        return terms.unit_heading("people" in self.source.remarks, self.lang)

    @property
    def gap_unit(self) -> str:
        return self.lang.pick(" points", "%p") * self.source.asked.in_percent

    @property
    def axis_format(self) -> str:
        is_huge = any(abs(group.estimates["mean"].value) > _MILLION for group in self.breakdowns[0].groups)
        return "~%" if self.source.asked.in_percent else "~s" if is_huge else ",~f"

    def write(self, value: float) -> str:
        return self.write_gap(value) + "%" * (self.source.asked.in_percent and isfinite(value))

    def write_gap(self, value: float, signed: bool = False) -> str:
        return self._format(value * (100 if self.source.asked.in_percent else 1), signed=signed)

    @cached_property
    def _format(self) -> Callable[..., str]:
        """One number of places for all: enough for the typical group, and for small errors too."""
        shown = [group for group in self.breakdowns[0].groups if not group.hidden] or [self.overall]
        sizes = [
            max(abs(group.estimates[name].value) for group in shown)
            for name in ("mean", "mean_absolute_error")
            if name in self.overall.estimates
        ]
        spread = max(group.quantiles["upper_quartile"] - group.quantiles["lower_quartile"] for group in shown)
        scale = min([max(sizes[0], spread), *(10 * size for size in sizes[1:] if size)])
        return amount_format(scale * (1000 if self.source.asked.in_percent else 1))

    def title(self, measure: str) -> str:
        name = terms.name(measure, self.lang)
        return (
            name
            if MEASURES[measure].of_errors
            else self.lang.pick(f"{name} {self.name}", f"{self.name} {name}")
        )

    def worse_sign(self, measure: str) -> int:
        """Give 1 if more is worse, and −1 if less is. With no direction, the lower comes first."""
        return 1 if MEASURES[measure].better < 0 or self.comparison.selection_is == "harm" else -1

    def figure(self, group: AmountGroup, measure: str, *, interval: bool = False) -> str:
        one = group.estimates[measure]
        if group.hidden:
            return self.lang.pick("hidden", "숨김")
        ends = f"\n({self.write(one.low)}, {self.write(one.high)})" if interval and _is_bounded(one) else ""
        return self.write(one.value) + ends

    def in_units(self, one: Estimate, joint: str = " ") -> str:
        return _with_interval(one, lambda value: self.write_gap(value, signed=True), self.gap_unit, joint)

    def in_percent(self, one: Estimate, joint: str = " ") -> str:
        return _with_interval(one, lambda value: signed(100 * value, 1), "%", joint)

    def gap_cell(self, one: Difference) -> str:
        return (
            self.in_percent(one.relative)
            if one.relative.defined and not self.gap_unit
            else self.in_units(one.difference)
        )

    def compared(self, one: Difference) -> str:
        """Give both groups' figures, the difference, and how sure it is."""
        lang, what = self.lang, self.title(one.measure)
        (group, own), (reference, theirs) = (
            (each.spoken, self.figure(each, one.measure)) for each in (one.group, one.reference)
        )
        return sentences(
            lang.pick(
                f"The {what[0].lower()}{what[1:]} is {own} in {group}, against {theirs} in {reference}.",
                f"{with_particle(what, '은/는')} {group} 집단이 {own}, {reference} 집단이 {theirs}입니다.",
            ),
            self.size(one),
        )

    def size(self, one: Difference, opening: str = "That is") -> str:
        lang, size, share = self.lang, one.difference, one.relative
        side = lang.pick("lower", "낮습니다") if size.value < 0 else lang.pick("higher", "높습니다")
        amount = self._spoken(abs(size.value))
        if share.defined and not self.gap_unit:  # a percentage of a percentage would be misread
            amount = lang.pick("{}, or {},", "{}({})").format(amount, percent(abs(share.value)))
        seen = lang.pick(f"{opening} {amount} {side}", f"{one.group.spoken} 집단이 {amount} {side}")
        shown, write = (share, percent) if _is_bounded(share) and not self.gap_unit else (size, self._spoken)
        if one.clear and _is_bounded(shown):
            least, most = map(write, sorted(map(abs, (shown.low, shown.high))))
            return seen + lang.pick(
                f" ({self.sure} interval: {least} to {most}), a clear difference.",
                f"({self.sure} 신뢰구간 {least}~{most}). 우연으로 보기 어려운 뚜렷한 차이입니다.",
            )
        return sentences((seen + ".") * bool(size.value), self._doubt(one, shown, write))

    def _spoken(self, size: float) -> str:
        return self.write_gap(size) + self.gap_unit

    def _doubt(self, one: Difference, shown: Estimate, write: Callable[[float], str]) -> str:
        lang = self.lang
        if one.clear:
            return terms.verdict_lead("clear_difference", lang)
        if not _is_bounded(shown):
            return lang.pick(
                "There is too little data to tell whether that is chance.",
                "자료가 적어 우연인지 판단할 수 없습니다.",
            )
        if shown.low == shown.high:
            return ""
        below, above = write(max(-shown.low, 0)), write(max(shown.high, 0))
        if one.verdict == "similar":
            return lang.pick(
                f"They are similar: allowing for chance, it is at most {below} lower or {above} higher.",
                f"비슷합니다. 우연을 감안해도 {below} 넘게 낮거나 {above} 넘게 높지는 않습니다.",
            )
        return lang.pick(
            f"There is too little data to tell: allowing for chance, it could be {below} lower or {above} "
            "higher.",
            f"자료가 적어 판단할 수 없습니다. 우연을 감안하면 {below} 낮을 수도, {above} 높을 수도 있습니다.",
        )


def _is_bounded(one: Estimate) -> bool:
    return isfinite(one.low) and isfinite(one.high)


def _with_interval(one: Estimate, write: Callable[[float], str], unit: str, joint: str) -> str:
    if not one.defined:
        return UNDEFINED
    return (
        write(one.value)
        + unit
        + (f"{joint}({write(one.low)}, {write(one.high)})" if _is_bounded(one) else "")
    )
