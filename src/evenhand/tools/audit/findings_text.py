"""Findings as sentences in natural frequencies, for a reader who knows no statistics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from typing import get_args

from evenhand.language import Language, sentences
from evenhand.report import terms
from evenhand.report.document import Paragraph, Section
from evenhand.report.numbers import people, percent, points
from evenhand.report.provenance import named_values
from evenhand.report.terms import verdict_lead, verdict_name
from evenhand.stats.comparison import Direction
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.metrics import (
    GAPS,
    NEGATIVES,
    POSITIVES,
    RATES,
    SELECTED,
    UNSELECTED,
    Rate,
    Verdict,
)
from evenhand.stats.names import crossing_name, is_no_answer
from evenhand.tables.source import Asked, Source
from evenhand.tools.audit.findings import Finding, with_echoes_later
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.measure import Audit, Breakdown
from evenhand.tools.audit.tables_text import below_four_fifths

MOST_FINDINGS = 5
_MANY_NUMBERS = 20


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
    who, what = _who_and_what(RATES[finding.rate], own == "1", source.asked, lang)
    by, every = crossing_name(finding.by), people(base)
    group, reference = finding.group.name, finding.reference.name
    return lang.pick(
        f"By {by}{who}: {own} in {every} {what} in the group {group} ({own_count}), against {theirs} in "
        f"{every} in the group {reference} ({their_count}).",
        f"{by} 기준으로 {who}{every}명당 {group} 집단은 {own}명({own_count}), "
        f"{reference} 집단은 {theirs}명({their_count})이 {what}.",
    )


def _who_and_what(rate: Rate, one: bool, asked: Asked, lang: Language) -> tuple[str, str]:
    """Say whom a rate counts and what happened to them, in the table's own words for the label."""
    label = asked.label
    labels = {
        POSITIVES: named_values(asked.positive, lang) or lang.pick("positive", "양성"),
        NEGATIVES: named_values(asked.negative, lang) or lang.pick("negative", "음성"),
    }
    if value := labels.get(rate.among):
        who = lang.pick(f", among people whose {label} is {value}", f"{label} 값이 {value}인 사람 ")
    elif rate.among is SELECTED:
        who = lang.pick(", among those selected", "선정된 사람 ")
    elif rate.among is UNSELECTED:
        who = lang.pick(", among those not selected", "선정되지 않은 사람 ")
    else:
        who = ""
    if value := labels.get(rate.counts):
        return who, lang.pick(f"had {value} as their {label}", f"{label} 값이 {value}인 사람이었습니다")
    what = lang.pick(*rate.counts.verb).replace("were ", "was " if one else "were ")
    is_mistake = rate.among in labels and rate.better < 0
    return who, lang.pick(f"{what} by mistake", f"잘못 {what}") if is_mistake else what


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
    if direction is None or RATES[finding.rate].counts is not SELECTED:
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
        for name, gap in GAPS.items():
            rate, *more = gap.rates
            if (
                more
                or (breakdown.by, rate) in explained
                or gap.verdict(breakdown.gaps[name]) != "clear_difference"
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
                f"Rates are weighted; counts are {'rows' if audit.repeated else 'people'}.",
                f"비율에는 가중치를 적용했고, 인원은 실제 {'행' if audit.repeated else '사람'} 수입니다.",
            )
        )
    parts.append(
        lang.pick(
            "The numbers show differences; they cannot say why they arise, or whether they are justified.",
            "숫자는 차이를 보여 줄 뿐, 그 이유나 정당성을 말해 주지는 않습니다.",
        )
    )
    return Paragraph(" ".join(parts), "note")


def cautions(audit: Audit, lang: Language) -> Iterator[Paragraph]:
    parts = [_one_decision(audit, lang)]
    for breakdown in audit.single_columns:
        parts += [not_compared(breakdown, lang), _no_answers(breakdown, lang), _numbers(breakdown, lang)]
    if text := sentences(*parts):
        yield Paragraph(text, lead=lang.pick("Note.", "유의할 점."))


def not_compared(breakdown: Breakdown, lang: Language) -> str:
    """Say who is in no comparison: those without a group, and those in groups under `min_group`."""
    left_out = breakdown.unknown + sum(group.n for group in breakdown.small)
    if not left_out:
        return ""
    unknown = people(breakdown.unknown)
    reasons = [lang.pick(f"{unknown} unknown", f"미상 {unknown}명")] if breakdown.unknown else []
    if small := lang.listing([f"{group.name} ({people(group.n)})" for group in breakdown.small], 5):
        reasons.append(lang.pick(f"{small}, under the least group size", f"최소 인원 미만인 {small}"))
    share = percent(left_out / (left_out + sum(group.n for group in breakdown.compared)))
    return lang.pick(
        f"Comparisons by {breakdown.name} leave out {share} of the people: {'; '.join(reasons)}.",
        f"{breakdown.name} 기준 비교에서는 전체의 {share}가 빠졌습니다({'; '.join(reasons)}).",
    )


def _one_decision(audit: Audit, lang: Language) -> str:
    if 0 < audit.overall.selected < audit.overall.n:
        return ""
    who = (
        lang.pick("Everyone was selected", "모두 선정되어")
        if audit.overall.selected
        else lang.pick("Nobody was selected", "아무도 선정되지 않아")
    )
    return lang.pick(
        f"{who}, so the groups cannot differ. Check what “selected” means, above.",
        f"{who} 집단 사이에 차이가 날 수 없습니다. 위에 적힌 ‘선정’의 뜻을 확인하세요.",
    )


def _no_answers(breakdown: Breakdown, lang: Language) -> str:
    names = lang.listing([f"“{group.name}”" for group in breakdown.compared if is_no_answer(group.name)])
    return names and lang.pick(
        f"The groups by {breakdown.name} include {names}; the option “unknown” takes such a value out of "
        "the comparisons.",
        f"{breakdown.name} 열의 {names} 값도 집단으로 비교했습니다. 비교에서 빼려면 unknown 옵션으로 "
        "지정하세요.",
    )


def _numbers(breakdown: Breakdown, lang: Language) -> str:
    numbers = sum(group.name.replace(".", "", 1).isdecimal() for group in breakdown.groups)
    if numbers <= _MANY_NUMBERS:
        return ""
    return lang.pick(
        f"Each of the {people(numbers)} numbers in {breakdown.name} is a group; the option “bins” cuts a "
        "quantity into ranges.",
        f"{breakdown.name} 열의 숫자 {people(numbers)}개를 각각 집단으로 보았습니다. 구간으로 묶으려면 bins "
        "옵션을 쓰세요.",
    )
