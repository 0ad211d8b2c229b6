"""Findings as sentences in natural frequencies, for a reader who knows no statistics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from typing import get_args

from evenhand.core.audit.comparison import Direction
from evenhand.core.audit.findings import Finding, Verdict, verdict, with_echoes_later
from evenhand.core.audit.groups import GroupResult
from evenhand.core.audit.measure import Audit
from evenhand.core.intervals import Estimate, confidence_level
from evenhand.core.names import crossing_name
from evenhand.core.rates import GAPS
from evenhand.core.source import Source
from evenhand.text import terms
from evenhand.text.audit.cautions import cautions
from evenhand.text.audit.selection import below_four_fifths
from evenhand.text.document import Paragraph, Section
from evenhand.text.language import Language
from evenhand.text.numbers import people, percent, points
from evenhand.text.source import named_values
from evenhand.text.terms import verdict_lead, verdict_name

MOST_FINDINGS = 5


def findings_section(audit: Audit, findings: Sequence[Finding], source: Source, lang: Language) -> Section:
    headlines = with_echoes_later(findings)[:MOST_FINDINGS]
    shown = [_paragraph(finding, audit, source, lang) for finding in headlines]
    clear = sum(finding.clear for finding in headlines)
    shown[clear:clear] = _between_other_groups(audit, findings, lang)
    blocks = [*cautions(audit, lang), *shown[:MOST_FINDINGS], *below_four_fifths(audit, lang)]
    return Section(lang.pick("Findings", "주요 결과"), [*blocks, _tally(audit, findings, lang)])


def _paragraph(finding: Finding, audit: Audit, source: Source, lang: Language) -> Paragraph:
    lead = verdict_name(finding.verdict, lang).capitalize()
    if finding.verdict == "undefined":
        return Paragraph(_undefined(finding, lang), lead=lead + ".")
    low, high = finding.difference.low, finding.difference.high
    frequencies = _frequencies(finding, audit.weighted, source, lang)
    if finding.clear:
        size = _size(finding, audit.comparison.selection_is, lang)
        return Paragraph(f"{frequencies} {size}", "alert", lead + ".")
    if finding.verdict == "similar":
        return Paragraph(frequencies, lead=lead + similar_within(finding.difference, lang))
    name = finding.group.name
    doubt = lang.pick(
        f"The true rate for {name} could be anywhere from {points(-low)} points lower to {points(high)} "
        "higher.",
        f"{name} 집단의 실제 비율은 {points(-low)}%p 낮을 수도, {points(high)}%p 높을 수도 있습니다.",
    )
    return Paragraph(f"{frequencies} {doubt}", lead=lead + ".")


def similar_within(difference: Estimate, lang: Language) -> str:
    """Finish the verdict "similar" with its bound."""
    most = points(ceil(1000 * max(-difference.low, difference.high)) / 1000)
    return lang.pick(f": any difference is below {most} points.", f": 차이가 있더라도 {most}%p 미만입니다.")


def _frequencies(finding: Finding, weighted: bool, source: Source, lang: Language) -> str:
    rates = [group.rates[finding.rate] for group in (finding.group, finding.reference)]
    base = _base([rate.value for rate in rates], finding.clear)
    own, theirs = (people(round(base * rate.value)) for rate in rates)
    # Under weights a rate is not its counts' quotient, and the two would seem to disagree.
    counts = lang.pick("weighted; {1} counted", "가중치 적용, 실제 {1}명") if weighted else "{0}/{1}"
    own_count, their_count = (
        counts.format(people(rate.numerator), people(rate.denominator)) for rate in rates
    )
    who, what = _who_and_what(finding.rate, own == "1", source, lang)
    by, every = crossing_name(finding.by), people(base)
    group, reference = finding.group.name, finding.reference.name
    return lang.pick(
        f"By {by}{who}: {own} in {every} {what} in the group {group} ({own_count}), against {theirs} in "
        f"{every} in the group {reference} ({their_count}).",
        f"{by} 기준으로 {who}{every}명당 {group} 집단은 {own}명({own_count}), "
        f"{reference} 집단은 {theirs}명({their_count})이 {what}.",
    )


def _who_and_what(rate: str, one: bool, source: Source, lang: Language) -> tuple[str, str]:
    """Say whom a rate counts and what happened to them, in the table's own words for the label."""
    label = source.options.get("label")
    yes, no = (named_values(source.options.get(side), lang) for side in ("positive", "negative"))
    yes, no = yes or lang.pick("positive", "양성"), no or lang.pick("negative", "음성")
    were = "was" if one else "were"
    return {
        "selection_rate": lang.pick(("", f"{were} selected"), ("", "선정되었습니다")),
        "tpr": lang.pick(
            (f", among people whose {label} is {yes}", f"{were} selected"),
            (f"{label} 값이 {yes}인 사람 ", "선정되었습니다"),
        ),
        "fpr": lang.pick(
            (f", among people whose {label} is {no}", f"{were} selected by mistake"),
            (f"{label} 값이 {no}인 사람 ", "잘못 선정되었습니다"),
        ),
        "ppv": lang.pick(
            (", among those selected", f"had {yes} as their {label}"),
            ("선정된 사람 ", f"{label} 값이 {yes}인 사람이었습니다"),
        ),
    }[rate]


def _base(rates: Sequence[float], must_differ: bool) -> int:
    """Choose "of every 100" unless that rounds a rare event to never, or hides a clear difference."""
    for base in (100, 1_000, 10_000, 100_000):
        counts = [round(base * rate) for rate in rates]
        is_true = all(0 < count < base or rate in (0, 1) for count, rate in zip(counts, rates, strict=True))
        if is_true and not (must_differ and counts[0] == counts[1]):
            return base
    return 1_000_000


def _size(finding: Finding, direction: Direction | None, lang: Language) -> str:
    less = finding.difference.value < 0
    ends = sorted(map(abs, (finding.difference.low, finding.difference.high)))
    places = 1 if ends[0] >= 0.0005 else 3
    least, most = (points(end, places) for end in ends)
    name = finding.group.name
    size = lang.pick(
        f"That is {'less' if less else 'more'} often for {name}, by {least} to {most} percentage points.",
        f"{name} 집단의 비율이 {least}~{most}%p 더 {'낮습니다' if less else '높습니다'}.",
    )
    if direction is None or finding.rate == "ppv":
        return size
    worse = (finding.group if less == (direction == "benefit") else finding.reference).name
    return size + lang.pick(f" It is worse for {worse}.", f" {worse} 집단에 불리한 차이입니다.")


def _undefined(finding: Finding, lang: Language) -> str:
    pair = [finding.group, finding.reference]
    names = lang.listing([group.name for group in pair if not group.rates[finding.rate].defined])
    rate, why = terms.name(finding.rate, lang), terms.why_undefined(finding.rate, lang)
    by, first, second = crossing_name(finding.by), finding.group.name, finding.reference.name
    return lang.pick(
        f"By {by}: the {rate.lower()} of {first} cannot be compared with that of {second}: in {names}, "
        f"{why}.",
        f"{by} 기준으로 {first} 집단과 {second} 집단의 {rate} 비교는 할 수 없습니다({names}: {why}).",
    )


def _between_other_groups(audit: Audit, findings: Sequence[Finding], lang: Language) -> Iterator[Paragraph]:
    """Report clear gaps that no comparison with the reference shows, as when it lies between two groups."""
    explained = {(finding.by, finding.rate) for finding in findings if finding.clear}
    for breakdown in audit.breakdowns:
        for name, (rate, *more) in GAPS.items():
            if (
                more
                or (breakdown.by, rate) in explained
                or verdict(breakdown.gaps[name]) != "clear_difference"
            ):
                continue
            defined = [group for group in breakdown.compared if group.rates[rate].defined]
            ranked = sorted(defined, key=lambda group: group.rates[rate].value)
            lowest, highest = (_with_rate(group, rate) for group in (ranked[0], ranked[-1]))
            text = lang.pick(
                f"By {breakdown.name}: the {terms.name(rate, lang).lower()} is not the same in every group. "
                f"It runs from {lowest} to {highest}.",
                f"{breakdown.name} 기준으로 {terms.name(rate, lang)} 값이 집단마다 다릅니다. "
                f"최저 {lowest}, 최고 {highest}.",
            )
            yield Paragraph(text, "alert", verdict_lead("clear_difference", lang))


def _with_rate(group: GroupResult, name: str) -> str:
    rate = group.rates[name]
    return f"{percent(rate.value)} ({group.name}, {people(rate.numerator)}/{people(rate.denominator)})"


def _tally(audit: Audit, findings: Sequence[Finding], lang: Language) -> Paragraph:
    if not findings:
        text = lang.pick(
            "There are fewer than two groups to compare, so no gap or ratio can be measured.",
            "비교할 집단이 둘 미만이어서 격차와 비율을 잴 수 없습니다.",
        )
        return Paragraph(text, lead=verdict_lead("undefined", lang))
    verdicts = Counter(finding.verdict for finding in findings)
    sure = confidence_level(audit.comparison.confidence)
    parts = [
        lang.pick(
            f"Intervals allow for chance, with {sure} confidence.",
            f"신뢰구간은 우연을 감안한 범위이며, 신뢰수준은 {sure}입니다.",
        )
    ]
    if len(findings) > MOST_FINDINGS:
        each = lang.listing(
            [
                lang.pick("“{}” in {}", "{} {}건").format(verdict_name(kind, lang), people(verdicts[kind]))
                for kind in get_args(Verdict)
                if verdicts[kind]
            ]
        )
        total = people(len(findings))
        parts.append(
            lang.pick(
                f"Clear differences come first, then what touches the most people. Of {total} comparisons, "
                f"the finding is {each}.",
                f"비교 {total}건 중 뚜렷한 차이를 먼저, 많은 사람에게 해당하는 순으로 보였습니다. 전체: "
                f"{each}.",
            )
        )
    if audit.weighted:
        parts.append(
            lang.pick(
                "Rates are weighted; counts are people.",
                "비율에는 가중치를 적용했고, 인원은 실제 사람 수입니다.",
            )
        )
    parts.append(
        lang.pick(
            "The numbers show differences; they cannot say why they arise, or whether they are justified.",
            "숫자는 차이를 보여 줄 뿐, 그 이유나 정당성을 말해 주지는 않습니다.",
        )
    )
    return Paragraph(" ".join(parts), "note")
