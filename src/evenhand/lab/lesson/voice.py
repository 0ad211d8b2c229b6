"""The phrases that every lesson shares, in the table's own names."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan, nan
from typing import TypeVar

from evenhand.lab.lesson.blocks import EVERYONE, Key
from evenhand.lab.settings import Settings
from evenhand.lab.subject import Subject
from evenhand.language import Language, with_particle
from evenhand.report import terms
from evenhand.report.document import Paragraph
from evenhand.report.numbers import UNDEFINED, decimal, people, percent, signed
from evenhand.report.terms import verdict_name
from evenhand.stats.intervals import Estimate
from evenhand.stats.metrics import METRICS, RATES
from evenhand.tools.audit.groups import NOBODY, GroupResult, RateEstimate
from evenhand.tools.audit.measure import Audit

T = TypeVar("T")
Writer = Callable[[float], str]

_ADULT_GROUPS = ("여성", "남성")
_GAP_LETTERS = {
    "demographic_parity": "DP",
    "equalized_odds": "EO",
    "equal_opportunity": "TPR",
    "predictive_equality": "FPR",
    "predictive_parity": "PPV",
}


@dataclass(frozen=True)
class Voice:
    subject: Subject
    settings: Settings
    lang: Language

    def pick(self, en: T, ko: T) -> T:
        return self.lang.pick(en, ko)

    def say(self, en: str, ko: str) -> Paragraph:
        return Paragraph(self.pick(en, ko))

    def note(self, en: str, ko: str) -> Paragraph:
        return Paragraph(self.pick(en, ko), "note")

    @property
    def by(self) -> str:
        return self.pick("sex", "성별") if self.subject.is_adult else self.subject.by

    @property
    def positive(self) -> str:
        """What Y = 1 means: in English after "rows with", and in Korean before a noun."""
        if self.subject.is_adult:
            return self.pick("income above $50K", "소득이 5만 달러를 넘는")
        label, values = self.subject.label, self.pick("” or “", "’ 또는 ‘").join(self.subject.positive)
        return self.pick(f"{label} = “{values}”", f"{label} 값이 ‘{values}’인")

    @property
    def sampled(self) -> str:
        sample, rows = self.settings.sample, self.subject.rows
        if sample == rows:
            return self.pick(f"all {rows:,} rows", f"{rows:,}행 전부")
        return self.pick(f"{sample:,} of the {rows:,} rows", f"{rows:,}행 가운데 {sample:,}행")

    def position(self, group: str) -> int:
        return self.subject.groups.index(group)

    def group(self, position: int | None) -> str:
        if position is None:
            return self.pick("Everyone", "전체")
        name = self.subject.groups[position]
        return self.pick(name, _ADULT_GROUPS[position]) if self.subject.is_adult else name

    def series(self, position: int | None) -> int:
        return EVERYONE if position is None else self.subject.series(position)

    def key(self, position: int | None) -> Key:
        return Key(self.group(position), self.series(position))

    @property
    def charted(self) -> list[int]:
        """The groups that charts show: all of them, or the largest and the one that the reader chose."""
        return sorted({*self.subject.coloured, self.position(self.settings.group)})

    @property
    def charted_note(self) -> str:
        shown, groups = len(self.charted), len(self.subject.groups)
        if shown == groups:
            return ""
        return self.pick(
            f" Charts show {shown} of the {groups:,} groups; the tables and gaps cover them all.",
            f" 그림에는 {groups:,}개 집단 중 {shown}개만 나옵니다. 표와 격차에는 모든 집단이 들어 있습니다.",
        )

    def results(self, audit: Audit) -> list[GroupResult]:
        """Give every group's result, by position. A group with no rows in the audit has undefined rates."""
        found = {result.name: result for result in audit.breakdowns[0].groups}
        return [found.get(name, NOBODY) for name in self.subject.groups]

    def metric(self, name: str) -> str:
        if name in _GAP_LETTERS:
            return _GAP_LETTERS[name] + self.pick(" gap", " 격차")
        return terms.short_name(name, self.lang)

    def moves(self, before: float, after: float, write: Writer) -> str:
        """End a clause about a number that changed. It goes by the digits that the reader will see."""
        old, new = write(before), write(after)
        if isnan(after):
            return self.pick("is undefined", "정의되지 않습니다")
        if isnan(before):
            return self.pick(f"is {new}", f"{new}입니다")
        to = with_particle(new, "으로/로")
        if old == new:
            return self.pick(f"stays at {new}", f"{to} 그대로입니다")
        if after > before:
            return self.pick(f"rises from {old} to {new}", f"{old}에서 {to} 올라갑니다")
        return self.pick(f"falls from {old} to {new}", f"{old}에서 {to} 내려갑니다")

    def change(self, metric: str, amount: float) -> str:
        """Write a change: a rate's in percentage points, and any other as a decimal."""
        if metric not in RATES or isnan(amount):
            return signed(amount)
        return signed(100 * amount, 1) + self.pick(" pt", "%p")

    def judged(self, metric: str, gap: Estimate) -> str:
        """Give a gap's interval, and what may be concluded from it."""
        conclusion = verdict_name(METRICS[metric].verdict(gap), self.lang)
        if not gap.defined:
            return conclusion
        return f"{self.pick('interval', '신뢰구간')} {decimal(gap.low)}–{decimal(gap.high)}, {conclusion}"

    @property
    def nothing_to_compare(self) -> str:
        return self.pick(
            "A group has no evaluation rows, so the DP gap is undefined. Try another seed or a larger "
            "sample.",
            "평가 집합에 행이 없는 집단이 있어 DP 격차가 정의되지 않습니다. 시드를 바꾸거나 표본을 늘려 "
            "보세요.",
        )

    @property
    def dash_note(self) -> str:
        return self.pick(
            f"A dash ({UNDEFINED}) is undefined: its denominator is zero.",
            f"{UNDEFINED} 표시는 분모가 0이어서 미정의라는 뜻입니다.",
        )


def written(metric: str, value: float | None) -> str:
    """Write a rate as a percentage, and a gap or a calibration error as a decimal."""
    return (percent if metric in RATES else decimal)(nan if value is None else value)


def in_full(setting: float) -> str:
    """Write a setting to two places, or to all of its own: a link or an option can be finer than a slider."""
    return decimal(setting, 2) if round(setting, 2) == setting else str(setting)


def counted(rate: RateEstimate) -> str:
    return f"{people(rate.numerator)}/{people(rate.denominator)}"


def headline(audit: Audit, metric: str) -> float:
    """Give a gap between the groups, or a rate over all of them."""
    return (audit.overall.rates[metric] if metric in RATES else audit.breakdowns[0].gaps[metric]).value


def plotted(metric: str, value: float | None) -> float | None:
    """Give a number in the unit of its axis: a rate in percent, and a gap as it is."""
    if value is None or isnan(value):
        return None
    return round(100 * value, 3) if metric in RATES else round(value, 5)
