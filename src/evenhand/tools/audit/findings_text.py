"""Findings as sentences in natural frequencies, for a reader who knows no statistics."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Self

from evenhand.language import Language, Words, sentences
from evenhand.report import terms
from evenhand.report.document import Paragraph
from evenhand.report.numbers import people, percent, points, rounded
from evenhand.report.provenance import named_values
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.metrics import NEGATIVES, POSITIVES, RATES, SELECTED, UNSELECTED, Rate
from evenhand.stats.names import crossing_name
from evenhand.tables.sides import is_standard
from evenhand.tables.source import Asked
from evenhand.tools.audit.findings import Finding
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.measure import Audit, Grouped, Member
from evenhand.tools.audit.standings import looks_unknown

_MANY_NUMBERS = 20
_PARTICIPLE = re.compile(r"(not )?(\S+ed|paid|chosen|given|shown|sent|kept|held|let|laid|taken|seen)\b")


@dataclass(frozen=True)
class Verb:
    """What happened to those who were selected, in the reader's words."""

    past: Words = SELECTED.verb
    """It follows a number of people: "were approved"."""
    heading: Words = ("Selected", "선정")

    @classmethod
    def of(cls, asked: Asked, given: str | None) -> Self:
        """Take the word that was given, or else the decision's own value, if that is one word."""
        own = asked.selected[0] if len(asked.selected) == 1 else ""
        word = (given or "").strip() or (
            own if own.isalpha() and len(own) > 1 and not is_standard(own) else ""
        )
        if not word:
            return cls()
        is_participle = word.isascii() and _PARTICIPLE.match(word.lower())
        english = f"were {word if given else word.lower()}" if is_participle else f"got “{word}”"
        heading = word[0].upper() + word[1:]
        return cls((english, f"‘{word}’ 판정을 받았습니다"), (heading, word))


@dataclass(frozen=True)
class Wording:
    audit: Audit
    asked: Asked
    verb: Verb
    lang: Language

    def headline(self, finding: Finding, qualifier: str = "") -> Paragraph:
        """Say who is worst off, against whom, by how much, and how surely."""
        lang, name = self.lang, f"{finding.group.name} ({crossing_name(finding.by)})"
        if self.audit.comparison.selection_is:
            lead = lang.pick(f"Worst off: {name}", f"가장 불리한 집단: {name}")
        else:
            lead = lang.pick(f"Selected least: {name}", f"가장 적게 선정된 집단: {name}")
        if not finding.difference.value:
            lead = lang.pick("Equal rates on these rows", "이 데이터에서는 비율이 같음")
        elif qualifier:
            lead += qualifier
        elif not finding.clear:
            lead += lang.pick(", but not clearly", ", 다만 뚜렷하지 않음")
        text = self.comparison(finding, judged=not qualifier)
        if qualifier:
            text = lang.pick("Overall: ", "전체로 보면 ") + text
        return Paragraph(text, "alert" if finding.clear or qualifier else "plain", lead + ".")

    def comparison(self, finding: Finding, *, judged: bool = True) -> str:
        """Give both groups' frequencies, the difference, and its interval."""
        lang, pair = self.lang, (finding.group, finding.reference)
        rates = [group.rates[finding.rate] for group in pair]
        base = _base([rate.value for rate in rates], finding.clear)
        own, theirs = (people(rounded(base * rate.value, 0)) for rate in rates)
        own_count, their_count = (self.counted(group, finding.rate) for group in pair)
        who, what = self._who_and_what(RATES[finding.rate], own == "1")
        every, (group, reference) = people(base), (group.spoken for group in pair)
        frequencies = lang.pick(
            f"In {group}, {own} in {every} {who}{what} ({own_count}), against {theirs} in {every} in "
            f"{reference} ({their_count}).",
            f"{who}{every}명당 {group} 집단은 {own}명({own_count}), {reference} 집단은 "
            f"{theirs}명({their_count})이 {what}.",
        )
        return f"{frequencies} {self._size(finding, judged)}"

    def counted(self, group: GroupResult, rate: str = "selection_rate") -> str:
        own = group.rates[rate]
        above, below = people(own.numerator), people(own.denominator)
        # Under weights a rate is not its counts' quotient, and the two would seem to disagree.
        if self.audit.weighted:
            return self.lang.pick(f"weighted; {below} counted", f"가중치 적용, 실제 {below}")
        return self.lang.pick(f"{above} of {below}", f"{above}/{below}")

    def _size(self, finding: Finding, judged: bool) -> str:
        lang, one = self.lang, finding.difference
        places = 3 if finding.clear and min(abs(one.low), abs(one.high)) < 0.0005 else 1
        size, sure = points(abs(one.value), places), confidence_level(self.audit.comparison.confidence)
        side = lang.pick("lower", "낮습니다") if one.value < 0 else lang.pick("higher", "높습니다")
        if finding.clear:
            least, most = (points(end, places) for end in sorted(map(abs, (one.low, one.high))))
            verdict = lang.pick(", a clear difference", ". 우연으로 보기 어려운 뚜렷한 차이입니다") * judged
            return lang.pick(
                f"That is {size} points {side} ({sure} interval: {least} to {most}){verdict}.",
                f"{finding.group.spoken} 집단이 {size}%p {side}({sure} 신뢰구간 {least}~{most}){verdict}.",
            )
        seen = (
            lang.pick(f"That is {size} points {side}.", f"{finding.group.spoken} 집단이 {size}%p {side}.")
            if one.value
            else ""
        )
        if not judged:
            return seen
        if finding.verdict == "similar":
            return sentences(
                seen, terms.verdict_name("similar", lang).capitalize() + similar_within(one, lang)
            )
        return sentences(
            seen,
            lang.pick(
                f"There is too little data to tell: allowing for chance, it could be {points(-one.low)} "
                f"points lower or {points(one.high)} higher.",
                f"자료가 적어 판단할 수 없습니다. 우연을 감안하면 {points(-one.low)}%p 낮을 수도, "
                f"{points(one.high)}%p 높을 수도 있습니다.",
            ),
        )

    def _who_and_what(self, rate: Rate, one: bool) -> tuple[str, str]:
        """Say whom a rate counts and what happened to them, in the table's own words for the label."""
        lang, label = self.lang, self.asked.label
        labels = {
            POSITIVES: named_values(self.asked.positive, lang) or lang.pick("positive", "양성"),
            NEGATIVES: named_values(self.asked.negative, lang) or lang.pick("negative", "음성"),
        }
        who, what = "", lang.pick(*(self.verb.past if rate.counts is SELECTED else rate.counts.verb))
        if value := labels.get(rate.among):
            who = lang.pick(f"whose {label} is {value} ", f"{label} 값이 {value}인 사람 ")
        elif rate.among in (SELECTED, UNSELECTED):
            chosen = self.verb.past if rate.among is SELECTED else UNSELECTED.verb
            who = lang.pick(f"who {chosen[0]} ", rate.among.noun[1].format("").removesuffix("명") + "사람 ")
        if value := labels.get(rate.counts):
            what = lang.pick(f"had {value} as their {label}", f"{label} 값이 {value}인 사람이었습니다")
        if rate.among in labels and rate.better < 0:
            what = lang.pick(f"{what} by mistake", f"잘못 {what}")
        return (who.replace("were ", "was "), what.replace("were ", "was ")) if one else (who, what)


def similar_within(difference: Estimate, lang: Language) -> str:
    """Finish the verdict "similar" with its bound."""
    most = points(ceil(1000 * max(-difference.low, difference.high)) / 1000)
    return lang.pick(f": any difference is below {most} points.", f": 차이가 있더라도 {most}%p 미만입니다.")


def cautions(breakdowns: Sequence[Grouped[Member]], lang: Language) -> Iterator[Paragraph]:
    parts = []
    for breakdown in (one for one in breakdowns if len(one.by) == 1):
        parts += [not_compared(breakdown, lang), _no_answers(breakdown, lang), _numbers(breakdown, lang)]
    if text := sentences(*parts):
        yield Paragraph(text, lead=lang.pick("Note.", "유의할 점."))


def not_compared(breakdown: Grouped[Member], lang: Language) -> str:
    """Say who is in no comparison: those without a group, and those in groups under `min_group`."""
    left_out = breakdown.unknown + sum(group.n for group in breakdown.small)
    if not left_out:
        return ""
    unknown = people(breakdown.unknown)
    reasons = [lang.pick(f"{unknown} unknown", f"미상 {unknown}명")] if breakdown.unknown else []
    if small := lang.listing([f"{group.spoken} ({people(group.n)})" for group in breakdown.small], 5):
        reasons.append(lang.pick(f"{small}, under the least group size", f"최소 인원 미만인 {small}"))
    share = percent(left_out / (left_out + sum(group.n for group in breakdown.compared)))
    return lang.pick(
        f"Comparisons by {breakdown.name} leave out {share} of the people: {'; '.join(reasons)}.",
        f"{breakdown.name} 기준 비교에서는 전체의 {share}가 빠졌습니다({'; '.join(reasons)}).",
    )


def _no_answers(breakdown: Grouped[Member], lang: Language) -> str:
    names = lang.listing([f"“{group.name}”" for group in breakdown.compared if looks_unknown(group.name)])
    return names and lang.pick(
        f"The groups by {breakdown.name} include {names}; the option “unknown” takes such a value out of "
        "the comparisons.",
        f"{breakdown.name} 열의 {names} 값도 집단으로 비교했습니다. 비교에서 빼려면 unknown 옵션으로 "
        "지정하세요.",
    )


def _numbers(breakdown: Grouped[Member], lang: Language) -> str:
    numbers = sum(group.name.replace(".", "", 1).isdecimal() for group in breakdown.groups)
    if numbers <= _MANY_NUMBERS:
        return ""
    return lang.pick(
        f"Each of the {people(numbers)} numbers in {breakdown.name} is a group; the option “bins” cuts a "
        "quantity into ranges.",
        f"{breakdown.name} 열의 숫자 {people(numbers)}개를 각각 집단으로 보았습니다. 구간으로 묶으려면 bins "
        "옵션을 쓰세요.",
    )


def _base(rates: Sequence[float], must_differ: bool) -> int:
    """Choose "of every 100" unless that rounds a rare event to never, or hides a clear difference."""
    for base in (100, 1_000, 10_000, 100_000):
        counts = [rounded(base * rate, 0) for rate in rates]
        is_true = all(0.5 < base * rate < base - 0.5 or rate in (0, 1) for rate in rates)
        if is_true and not (must_differ and counts[0] == counts[1]):
            return base
    return 1_000_000
