"""The rule itself: its promise, its thresholds and whom it affects."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, isfinite

import numpy as np

from evenhand.language import Language, with_particle
from evenhand.report import provenance, terms
from evenhand.report.document import Block, Chart, Paragraph, Section, Table
from evenhand.report.numbers import bound_points, decimal, people, percent, points_against
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.metrics import rate_values
from evenhand.stats.names import crossing_name, group_name
from evenhand.tools.thresholds.fitting import WRONG_WAY, Alternatives, Point
from evenhand.tools.thresholds.goal import Bound, Step
from evenhand.tools.thresholds.record import PolicyRecord
from evenhand.tools.thresholds.standing import MOST_GROUPS, Standing, first_groups, widest_rate

_RATES = ["selection_rate", "tpr", "fpr"]
_MOST_NAMED = 6


def title(record: PolicyRecord, lang: Language) -> str:
    by = crossing_name(record.decider.columns)
    if record.single_threshold:
        return lang.pick(f"One threshold for every group of {by}", f"모든 집단에 같은 기준값 ({by} 기준)")
    return lang.pick(f"Thresholds by {by}", f"{by}에 따른 집단별 기준값")


def opening(record: PolicyRecord, lang: Language) -> str:
    score = record.decider.score
    rule = lang.pick(f"{score} ≥ the group's threshold", f"{score} ≥ 해당 집단의 기준값")
    if record.single_threshold:
        rule = lang.pick(f"{score} ≥ the threshold", f"{score} ≥ 기준값")
    return provenance.opening(record.source, record.bound.selection_is, lang, selected=rule)


def rule_sections(
    record: PolicyRecord, own: Point, others: Alternatives | None, lang: Language
) -> list[Section]:
    rate = widest_rate(record.confusion.mass[record.bounded], record.bound.rates)
    names = list(map(group_name, record.decider.groups))
    standing = Standing(rate, names, record.confusion, record.comparison)
    blocks: list[Block] = [
        _headline(record, standing, lang),
        *_shut_out(record, names, lang),
        _promise(record, own, lang),
    ]
    if not record.useful:
        lead = lang.pick("Not a useful rule.", "실효성 있는 규칙이 아닙니다.")
        limit = others.useful_limit if others else None
        blocks.insert(
            0, Paragraph(not_useful(record, limit, lang, searched=others is not None), "alert", lead)
        )
    if others:
        blocks.append(_rates_chart(record, standing, lang))
    table, other_groups = first_groups(_groups_table(record, own, others, standing, lang), lang)
    blocks.append(table)
    if others and (change := _who_is_affected(record, own, others.baseline, lang)):
        blocks.append(change)
    if len(set(record.decider.rule)) > 1:
        blocks.append(_legal_note(lang))
    return [Section(lang.pick("The rule", "규칙"), blocks), *other_groups]


def _headline(record: PolicyRecord, standing: Standing, lang: Language) -> Paragraph:
    """Speak of the groups within the bound. Where there is a promise, it stands in for an interval."""
    headline = standing.take(record.bounded).headline(lang, with_interval=not record.bound.confidence)
    if len(record.bounded) == len(standing.names):
        return headline
    scope = lang.pick(
        "This is among the groups within the bound.", "한도를 적용한 집단끼리 비교한 결과입니다."
    )
    return replace(headline, text=f"{headline.text} {scope}")


def _shut_out(record: PolicyRecord, names: Sequence[str], lang: Language) -> list[Paragraph]:
    """A bound can be met by refusing a whole group, which nobody should learn from a table's cell."""
    rules = zip(names, record.decider.rule, strict=True)
    shut = lang.listing([name for name, steps in rules if steps[0].threshold == inf], _MOST_NAMED)
    text = lang.pick(
        f"Nobody in {shut} is selected, whatever their score.",
        f"{shut} 집단에서는 점수가 아무리 높아도 선정하지 않습니다.",
    )
    return (
        [Paragraph(text, "alert", lang.pick("Check this.", "확인하세요."))] if shut and record.useful else []
    )


def _rates_chart(record: PolicyRecord, standing: Standing, lang: Language) -> Chart:
    limits = record.confusion.limits([standing.rate], 0.025)
    rows = [
        {
            "name": standing.names[index],
            **Estimate(*map(float, limits.take((index, 0)))).to_dict(),
            "text": percent(standing.values[index]),
            "series": index if len(standing.names) <= MOST_GROUPS else None,
        }
        for index in standing.order[:MOST_GROUPS].tolist()
    ]
    caption = lang.pick(
        "The groups under this rule, on the fitting rows, with 95% intervals",
        "기준값을 정한 데이터에 이 규칙을 적용했을 때의 집단별 비율과 95% 신뢰구간",
    )
    return Chart("report.plots:intervals", {"rows": rows}, caption, {"x": terms.name(standing.rate, lang)})


def not_useful(record: PolicyRecord, limit: float | None, lang: Language, searched: bool = True) -> str:
    selected = record.confusion.people[:, 1::2].sum()
    if selected == 0:
        fault = lang.pick("It selects nobody.", "아무도 선정하지 않습니다.")
    elif selected == record.confusion.people.sum():
        fault = lang.pick("It selects everybody.", "모두를 선정합니다.")
    else:
        fault = lang.pick(
            "It keeps less than half of what the scores gain over selecting everybody or nobody.",
            "모두 선정하거나 아무도 선정하지 않을 때에 비해 점수가 주는 이득을 절반도 지키지 못합니다.",
        )
    if limit is None:
        no_bound = lang.pick(
            f" No looser bound gives a useful rule. {WRONG_WAY[0]}",
            f" 한도를 늦추어도 실효성 있는 규칙은 없습니다. {WRONG_WAY[1]}",
        )
        return fault + (no_bound if searched else "")
    name, best = measure_name(record.bound, lang), _within(record.bound, limit, lang)
    return fault + lang.pick(
        f" The tightest bound that has a useful rule: {name} of {best}.",
        f" 실효성 있는 규칙이 지킬 수 있는 가장 엄격한 한도는 {name} {best}입니다.",
    )


def _promise(record: PolicyRecord, own: Point, lang: Language) -> Paragraph:
    bound, rows = record.bound, people(record.rows)
    value = value_text(bound, own.value) + _unit(bound, lang)
    if np.isnan(own.value):
        value = lang.pick("undefined", "미정의")
    (name, outside), limit = _scope(record, lang), _within(bound, bound.limit, lang)
    expected = lang.pick("expected ", "기대 ") if record.decider.salt else ""
    here = lang.pick(
        f"On the {rows} fitting rows the {expected}{name} is {value}, and accuracy is "
        f"{percent(own.accuracy)}.",
        f"기준값을 정한 {rows}행에서 {expected}{with_particle(name, '은/는')} {value}, "
        f"정확도는 {percent(own.accuracy)}입니다.",
    )
    if bound.confidence is None:
        lead = lang.pick("For these rows only.", "이 데이터에만 맞춘 규칙입니다.")
        promise = lang.pick(
            f"The bound, {limit}, has no margin, so new rows may well break it.",
            f"한도({limit})에 여유를 두지 않았으므로 새 데이터에서는 한도를 벗어나기 쉽습니다.",
        )
        return Paragraph(f"{here} {promise}{outside}", lead=lead)
    sure = confidence_level(bound.confidence)
    promise = lang.pick(
        f"With {sure} confidence, the {name} is {limit} in the population that these rows came from.",
        f"이 데이터가 나온 모집단에서 {with_particle(name, '은/는')} 신뢰수준 {sure}로 {limit}입니다.",
    )
    return Paragraph(f"{promise} {here}{outside}")


def _scope(record: PolicyRecord, lang: Language) -> tuple[str, str]:
    """Give the gap's name, narrowed to the groups within the bound, and a sentence on those outside it."""
    name, least, inside = measure_name(record.bound, lang), people(record.min_group), len(record.bounded)
    small = np.delete(np.arange(len(record.decider.groups)), record.bounded)
    if not len(small):
        return name, ""
    names = lang.listing([group_name(record.decider.groups[index]) for index in small])
    unit = terms.unit(record.repeated, lang)
    return lang.pick(
        (
            f"{name} among the {inside:,} groups of {least} or more {unit}",
            f" Outside the bound, with fewer than {least} {unit}: {names}.",
        ),
        (
            f"{least}{unit} 이상인 {inside:,}개 집단 사이의 {name}",
            f" {least}{unit} 미만이어서 한도를 적용하지 않은 집단: {names}.",
        ),
    )


def _groups_table(
    record: PolicyRecord, own: Point, others: Alternatives | None, standing: Standing, lang: Language
) -> Table:
    decider, confusion = record.decider, record.confusion
    size = terms.unit_heading(record.repeated, lang)
    columns = lang.pick(["Group", "Threshold", size, "Selected"], ["집단", "기준값", size, "선정"])
    bounded, outside = set(record.bounded.tolist()), lang.pick(" (no bound)", " (한도 없음)")
    cells = [
        [group_name(group) + outside * (index not in bounded) for index, group in enumerate(decider.groups)],
        [steps_text(steps, lang) for steps in decider.rule],
        list(map(people, confusion.sizes.round(6))),
        list(map(people, own.selected)),
    ]
    notes = []
    if others:
        columns.append(lang.pick("Change", "증감"))
        cells.append(list(map(change_text, own.selected - others.baseline.selected)))
        notes.append(
            lang.pick(
                f"Change: in {terms.unit(record.repeated, lang)} selected, against the best single "
                "threshold with no bound.",
                "증감: 한도 없이 고른 최선의 단일 기준값과 비교한 선정 인원의 변화.",
            )
        )
    columns += [terms.short_name(rate, lang) for rate in _RATES]
    cells += [list(map(percent, rate_values(confusion.mass, rate))) for rate in _RATES]
    notes += [terms.abbreviations(_RATES, lang), *_table_notes(record, lang)]
    return Table(
        columns, [[column[index] for column in cells] for index in standing.order], note=" ".join(notes)
    )


def _table_notes(record: PolicyRecord, lang: Language) -> list[str]:
    notes = []
    if record.decider.salt:
        notes.append(
            lang.pick(
                "Where a group has several thresholds, a lottery on each person's ID picks one, in the "
                "shares shown. Counts are expected values.",
                "기준값이 여럿인 집단에서는 각 사람의 ID로 추첨해 표시된 비율대로 하나를 적용합니다. "
                "인원은 기댓값입니다.",
            )
        )
    if bins := record.source.asked.score_bins:
        notes.append(
            lang.pick(
                f"The scores were too many to collect, so they were counted in {bins:,} fine bins, whose "
                "edges were the candidate thresholds.",
                f"점수의 종류가 너무 많아 {bins:,}개의 촘촘한 구간으로 나누어 세고, 구간의 경계를 기준값 "
                "후보로 삼았습니다.",
            )
        )
    if record.unknown:
        unknown = people(record.unknown)
        notes.append(
            lang.pick(
                f"{terms.unit_heading(record.repeated, lang)} whose group is unknown, and "
                f"{'which' if record.repeated else 'who'} get no threshold: {unknown}.",
                f"집단을 알 수 없는 {unknown}{terms.unit(record.repeated, lang)}은 제외했으며 기준값도 "
                "없습니다.",
            )
        )
    return notes


def _who_is_affected(record: PolicyRecord, own: Point, baseline: Point, lang: Language) -> Paragraph | None:
    changes = (own.selected - baseline.selected).round()
    parts, totals = [], []
    for sign, english, korean in ((-1, "fewer", "덜"), (1, "more", "더")):
        moved = np.flatnonzero(sign * changes > 0)
        names = _some_groups([group_name(record.decider.groups[index]) for index in moved], lang)
        totals.append(total := int(sign * changes[moved].sum()))
        if total:
            parts.append(
                lang.pick(
                    f"{total:,} {english} in {names}",
                    f"{names}에서 {total:,}{terms.unit(record.repeated, lang)}을 {korean}",
                )
            )
    if not parts:
        return None
    fewer, more = totals
    text = lang.pick(
        f"Against the best single threshold with no bound, it selects {', and '.join(parts)}.",
        f"한도 없이 고른 최선의 단일 기준값보다 {', '.join(parts)} 선정합니다.",
    )
    better, worse = (fewer, more) if record.bound.selection_is == "harm" else (more, fewer)
    if record.bound.selection_is is None or worse <= 2 * better:
        return Paragraph(text)
    lead = lang.pick("Levelling down.", "하향 평준화.")
    why = lang.pick(
        "This rule leaves far more people worse off than better off.",
        "이 규칙으로 나아지는 사람보다 불리해지는 사람이 훨씬 많습니다.",
    )
    return Paragraph(f"{why} {text}", "alert", lead)


def _some_groups(names: list[str], lang: Language) -> str:
    if len(names) > _MOST_NAMED:
        return lang.pick(f"{len(names):,} groups", f"{len(names):,}개 집단")
    listed = lang.listing(names)
    return lang.pick(f"the group{'s' * (len(names) > 1)} {listed}", f"{listed} 집단")


def _legal_note(lang: Language) -> Paragraph:
    return Paragraph(
        lang.pick(
            "Different cut-offs by protected group can be unlawful. In the US, 42 U.S.C. 2000e-2(l) forbids "
            "them for employment tests, and 15 U.S.C. 1691(a) forbids discrimination in credit by race, sex "
            "and other traits. Take legal advice first. A single threshold treats every group alike.",
            "보호 대상 집단마다 기준값을 달리하는 것은 위법일 수 있습니다. 미국에서는 42 U.S.C. 2000e-2(l)이 "
            "고용 관련 시험에서 이를 금지하고, 15 U.S.C. 1691(a)가 인종·성별 등에 따른 신용 거래 차별을 "
            "금지합니다. 먼저 법률 자문을 받으세요. 단일 기준값은 모든 집단을 똑같이 대합니다.",
        ),
        lead=lang.pick("The law.", "법적 유의 사항."),
    )


def threshold_text(threshold: float, lang: Language) -> str:
    """Write every digit: a rounded threshold is another rule."""
    if isfinite(threshold):
        return repr(threshold).removesuffix(".0")
    return lang.pick("nobody", "아무도 선정 안 함") if threshold > 0 else lang.pick("everybody", "모두 선정")


def steps_text(steps: tuple[Step, ...], lang: Language) -> str:
    if len(steps) == 1:
        return threshold_text(steps[0].threshold, lang)
    return ", ".join(f"{threshold_text(step.threshold, lang)} ({percent(step.share)})" for step in steps)


def measure_name(bound: Bound, lang: Language) -> str:
    if bound.is_ratio:
        return lang.pick("lowest impact ratio", "가장 낮은 영향 비율")
    return terms.gap_name(bound.constraint, lang).lower()


def measure_heading(bound: Bound, lang: Language) -> str:
    return terms.name("impact_ratio", lang) if bound.is_ratio else lang.pick("Gap, points", "격차(%p)")


def _within(bound: Bound, limit: float, lang: Language) -> str:
    size = _limit(bound, limit) + _unit(bound, lang)
    if bound.is_ratio:
        return lang.pick(f"at least {size}", f"{size} 이상")
    return lang.pick(f"at most {size}", f"{size} 이하")


def _limit(bound: Bound, limit: float) -> str:
    return f"{limit:g}" if bound.is_ratio else bound_points(limit)


def _unit(bound: Bound, lang: Language) -> str:
    return "" if bound.is_ratio else lang.pick(" points", "%p")


def value_text(bound: Bound, value: float) -> str:
    """Write a rule's ratio, or its gap in points without the unit."""
    return decimal(value) if bound.is_ratio else points_against(value, bound.limit)


def limit_text(bound: Bound, limit: float | None, lang: Language) -> str:
    if limit is None:
        return lang.pick("none", "없음")
    return f"{'≥' if bound.is_ratio else '≤'} {_limit(bound, limit)}"


def change_text(change: float) -> str:
    change = round(change, 1)
    return ("+" if change > 0 else "") + people(change)


def cost_text(cost: float) -> str:
    return decimal(cost, 4 if cost < 1 else 2)
