"""A breakdown's numbers as tables, each beside its interval and its counts."""

from collections.abc import Iterable, Sequence

from evenhand.core.audit.findings import Finding, verdict
from evenhand.core.audit.groups import GroupResult, Rate
from evenhand.core.audit.impact import FOUR_FIFTHS
from evenhand.core.audit.measure import Audit, Breakdown, Gap
from evenhand.core.intervals import Estimate
from evenhand.core.names import group_name
from evenhand.core.rates import GAPS
from evenhand.text import terms
from evenhand.text.document import Table
from evenhand.text.language import Language, sentences
from evenhand.text.numbers import UNDEFINED, against, decimal, people, percent, points
from evenhand.text.terms import verdict_name

_SMALL = "†"


def rate_cell(rate: Rate, mark: str = "") -> str:
    counts = f"{people(rate.numerator)}/{people(rate.denominator)}"
    if not rate.defined:
        return f"{UNDEFINED}\n{counts}"
    return f"{mark}{percent(rate.value)}\n{points(rate.low)}–{points(rate.high)}\n{counts}"


def estimate_cell(estimate: Estimate, bound: float = FOUR_FIFTHS) -> str:
    """Write a ratio or a gap over its interval. Rounding never puts it on the wrong side of `bound`."""
    if not estimate.defined:
        return UNDEFINED
    return f"{against(estimate.value, bound)}\n{against(estimate.low, bound)}–{against(estimate.high, bound)}"


def group_cell(group: GroupResult) -> str:
    return group.name if group.compared else f"{group.name}\N{NO-BREAK SPACE}{_SMALL}"


def unknown_note(breakdown: Breakdown, lang: Language) -> str:
    if not breakdown.unknown:
        return ""
    count = people(breakdown.unknown)
    return lang.pick(
        f"Unknown {breakdown.name}: {count} (in the total, and in no comparison).",
        f"{breakdown.name} 미상: {count}명(전체에는 포함하고 비교에서는 제외).",
    )


def _small_note(groups: Iterable[GroupResult], lang: Language) -> str:
    if all(group.compared for group in groups):
        return ""
    return _SMALL + lang.pick(
        " Under the least group size: in no comparison.", " 최소 인원 미만이어서 비교에서 제외."
    )


def ratio_note(audit: Audit, lang: Language) -> str:
    """Say what an impact ratio compares, given the direction."""
    if audit.comparison.selection_is == "harm":
        return lang.pick(
            "Being selected is a harm, so ratios compare the rates of not being selected.",
            "선정이 불이익이므로, 선정되지 않은 비율끼리 비교합니다.",
        )
    if audit.comparison.selection_is is None:
        return lang.pick(
            "Ratios assume that being selected is a benefit.", "비율은 선정이 혜택이라고 가정한 값입니다."
        )
    return ""


def rates_table(
    breakdown: Breakdown, audit: Audit, metrics: list[str], lang: Language, findings: Sequence[Finding] = ()
) -> Table:
    """Give each group's rates, and "ece" if it is among `metrics`. Clear findings are marked."""
    marks = {
        (finding.group, finding.rate): "▲ " if finding.difference.value > 0 else "▼ "
        for finding in findings
        if finding.clear and finding.by == breakdown.by
    }

    def row(name: str, group: GroupResult) -> list[str]:
        cells = [
            decimal(group.ece)
            if rate == "ece"
            else rate_cell(group.rates[rate], marks.get((group, rate), ""))
            for rate in metrics
        ]
        return [name, people(group.n), *cells]

    rows = [row(group_cell(group), group) for group in breakdown.groups]
    rows.append(row(lang.pick("Everyone", "전체"), audit.overall))
    note = sentences(
        lang.pick("Under each rate: its interval, and its counts.", "각 비율 아래는 신뢰구간과 인원입니다."),
        _marks_note(breakdown, lang) if marks else "",
        terms.abbreviations(metrics, lang),
        *(_undefined_note(breakdown, rate, lang) for rate in metrics if rate != "ece"),
        _small_note(breakdown.groups, lang),
        unknown_note(breakdown, lang),
    )
    headings = [
        breakdown.name,
        lang.pick("People", "인원"),
        *(terms.short_name(rate, lang) for rate in metrics),
    ]
    return Table(headings, rows, lang.pick(f"Rates by {breakdown.name}", f"{breakdown.name} 기준 비율"), note)


def gaps_table(breakdown: Breakdown, audit: Audit, lang: Language) -> Table:
    names = list(GAPS) if audit.labelled else ["demographic_parity"]
    rows = []
    for name in names:
        gap = breakdown.gaps[name]
        compares = lang.pick(" or ", " 또는 ").join(terms.short_name(rate, lang) for rate in GAPS[name])
        interval = f"{decimal(gap.low)}–{decimal(gap.high)}" if gap.defined else UNDEFINED
        judged = verdict_name(verdict(gap), lang)
        rows.append([f"{terms.full_name(name, lang)}\n{compares}", judged, decimal(gap.value), interval])
    note = sentences(
        lang.pick(
            "A gap is the highest group's rate minus the lowest's: 0.100 is 10 percentage points.",
            "격차는 가장 높은 집단의 비율에서 가장 낮은 집단의 비율을 뺀 값이며, 0.100은 10%p입니다.",
        ),
        *(gap_note(name, breakdown.gaps[name], lang) for name in names),
        unknown_note(breakdown, lang),
    )
    headings = lang.pick(["Measure", "Finding", "Gap", "Interval"], ["지표", "판단", "격차", "신뢰구간"])
    return Table(headings, rows, lang.pick("Gaps", "격차"), note, text_columns=2)


def gap_note(name: str, gap: Gap, lang: Language) -> str:
    """Say why a gap is undefined, or whom it leaves out."""
    title = terms.name(name, lang)
    if gap.left_out:
        names = lang.listing([group_name(group) for group in gap.left_out])
        if gap.defined:
            return lang.pick(
                f"{title} leaves out {names}, where the rate is undefined; the interval allows any rate "
                "there.",
                f"{title}: 비율이 미정의인 집단({names})은 값에서 빼고, 신뢰구간에서는 어떤 비율이든 "
                "가능하다고 봅니다.",
            )
        return lang.pick(
            f"{title} is undefined, as a rate of {names} is.", f"{title}: {names} 집단의 비율이 미정의입니다."
        )
    if gap.defined:
        return ""
    return lang.pick(f"{title} needs two groups.", f"{title}: 집단이 둘 이상이어야 합니다.")


def _marks_note(breakdown: Breakdown, lang: Language) -> str:
    name = breakdown.reference.name if breakdown.reference else ""
    return lang.pick(f"▲ ▼ Clearly above or below {name}.", f"▲ ▼ {name} 집단보다 뚜렷이 높거나 낮음.")


def _undefined_note(breakdown: Breakdown, rate: str, lang: Language) -> str:
    names = lang.listing([group.name for group in breakdown.groups if not group.rates[rate].defined])
    if not names:
        return ""
    title, why = terms.short_name(rate, lang), terms.why_undefined(rate, lang)
    return lang.pick(
        f"{UNDEFINED} {title} is undefined in {names}: {why}.", f"{UNDEFINED} {title} 미정의({names}): {why}."
    )
