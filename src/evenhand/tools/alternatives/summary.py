"""What the search found, in sentences."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenhand.language import Language, sentences, with_particle
from evenhand.report.document import Block, Bullets, Paragraph
from evenhand.report.numbers import (
    against,
    bound_points,
    decimal,
    people,
    percent,
    points,
    points_against,
    shown_change,
)
from evenhand.stats.metrics import GAPS, IMPACT_RATIO
from evenhand.stats.names import group_name
from evenhand.tools.alternatives.frontier import COSTS, SAME_SHARE, Alternative
from evenhand.tools.alternatives.search import Search
from evenhand.tools.audit.findings_text import not_compared
from evenhand.tools.audit.groups import FOUR_FIFTHS
from evenhand.tools.compare.changes_text import RATIOS, metric_name, written_change
from evenhand.tools.mitigation.summary import FEW, few_rows, setbacks
from evenhand.tools.thresholds.standing import Standing, widest_rate

_MOST_CLEAR = 10  # setbacks to name, the largest first


def summary(search: Search, select: float | None, lang: Language) -> Iterator[Block]:
    yield _verdict(search, lang)
    if best := (search.named[0] if search.named else _unproven(search)):
        assert best.change is not None
        yield Bullets([*_effects(search, best, lang), *setbacks(best.change, lang, _MOST_CLEAR)])
    breakdown, goal = search.baseline.audit.breakdowns[-1], search.goal
    if search.baseline.estimates[goal.constraint].defined:
        confusion = breakdown.confusion.take(np.array([group.compared for group in breakdown.groups]))
        rate = widest_rate(confusion.mass, GAPS.get(goal.constraint, IMPACT_RATIO).rates)
        names = [group.name for group in breakdown.compared]
        headline = Standing(rate, names, confusion, goal.comparison).headline(lang)
        lead = headline.lead[0].lower() + headline.lead[1:]
        yield replace(headline, lead=lang.pick("Under the baseline, ", "기본 모델에서 ") + lead)
    if cautions := sentences(*_cautions(search, select, lang)):
        yield Paragraph(cautions, "note")


def _verdict(search: Search, lang: Language) -> Paragraph:
    tried, judged = len(search.trials) - 1, len(search.alternatives)
    fitted = sum(trial.status != "failed" for trial in search.trials[1:])
    tolerance, names = search.goal.tolerance, [f"“{one.name}”" for one in search.named]
    limit = lang.pick(
        f"The tolerance is {bound_points(tolerance)} points of accuracy and {tolerance:g} of AUC.",
        f"허용 범위는 정확도 {bound_points(tolerance)}%p, AUC {tolerance:g}입니다.",
    )
    counted = lang.pick(
        f"Candidates tried: {tried}. Fitted: {fitted}. Judged on the evaluation rows: {judged}.",
        f"후보 {tried}개를 시도해 {fitted}개를 학습했고, {judged}개를 평가 집합에서 평가했습니다.",
    )
    if names:
        are = "One alternative is" if len(names) == 1 else f"{len(names)} alternatives are"
        lead = lang.pick(
            f"{are} clearly fairer at a cost within the tolerance:",
            f"허용 범위 안의 비용으로 뚜렷이 더 공정해지는 대안이 {len(names)}개 있습니다:",
        )
        return Paragraph(sentences(lang.listing(names) + ".", limit, counted), "good", lead)
    if not fitted:
        lead = lang.pick("No candidate could be fitted.", "학습할 수 있는 후보가 없었습니다.")
        text = lang.pick(
            "Nothing was compared, so this search does not say whether a fairer alternative exists.",
            "비교한 것이 없으므로 이 탐색으로는 더 공정한 대안이 있는지 알 수 없습니다.",
        )
        return Paragraph(sentences(text, counted), "alert", lead)
    if blocked := _blocked(search, lang):
        lead = lang.pick("An impact ratio of 0 blocked the search.", "영향 비율이 0이어서 탐색이 막혔습니다.")
        return Paragraph(sentences(blocked, counted), "alert", lead)
    if fairer := [one for one in search.alternatives if one.clearly_fairer]:
        cheapest = min(fairer, key=_cost)
        accuracy, auc = (-cheapest.changes[cost].value for cost in COSTS)
        lost = (
            lang.pick("{} points of accuracy", "정확도 {}%p를").format(points_against(accuracy, tolerance))
            if accuracy >= auc
            else lang.pick("{} of AUC", "AUC를 {}만큼").format(against(auc, tolerance))
        )
        lead = lang.pick(
            "No alternative is clearly fairer at a cost within the tolerance.",
            "허용 범위 안의 비용으로 뚜렷이 더 공정해지는 대안은 없습니다.",
        )
        text = lang.pick(
            f"The cheapest that is clearly fairer, “{cheapest.name}”, loses {lost}. {limit}",
            f"뚜렷이 더 공정한 대안 가운데 비용이 가장 적은 “{cheapest.name}”도 {lost} 잃습니다. {limit}",
        )
    else:
        lead = lang.pick("No alternative is clearly fairer.", "뚜렷이 더 공정한 대안은 없습니다.")
        text = lang.pick(
            "That does not show that none exists: more rows, or other candidates, may find one.",
            "그런 대안이 존재하지 않는다는 뜻은 아닙니다. 행이 더 많거나 후보가 다르면 찾을 수도 있습니다.",
        )
    if unproven := _unproven(search):
        cost = ("within", "안입니다") if unproven.within_tolerance else ("beyond", "밖입니다")
        hint = lang.pick(
            f"“{unproven.name}” looks fairer, at a cost {cost[0]} the tolerance, but chance could explain "
            "its gain. More rows could decide it.",
            f"“{unproven.name}” 후보는 더 공정해 보이고 비용은 허용 범위 {cost[1]}. 다만 우연일 수도 있으며, "
            "행이 더 많으면 가릴 수 있습니다.",
        )
        hint += lang.pick(
            " So could setting small groups aside with min_group.", " min_group으로 작은 집단을 빼도 됩니다."
        ) * (len(search.baseline.audit.breakdowns[-1].compared) > 2)
        text = sentences(text, hint) if fairer else sentences(hint, limit)
    return Paragraph(sentences(text, counted), lead=lead)


def _unproven(search: Search) -> Alternative | None:
    """Give the fairest that only looks fairer. One within the tolerance comes first."""
    goal, has_clear = search.goal, any(one.clearly_fairer for one in search.alternatives)
    gains = {
        one: goal.sign * one.changes[goal.constraint].value
        for one in search.alternatives
        if not one.clearly_fairer and (one.within_tolerance or not has_clear)
    }
    fairer = (one for one, gain in gains.items() if gain > 0)
    return max(fairer, key=lambda one: (one.within_tolerance, gains[one]), default=None)


def _blocked(search: Search, lang: Language) -> str:
    """Say which groups held the impact ratio at 0 for every model, if any did, and how to go on."""
    if search.goal.constraint != "impact_ratio":
        return ""
    groups = search.baseline.audit.breakdowns[-1].compared
    if not search.alternatives:
        rows = lang.pick("calibration", "보정")
        ratios = [trial.disparity for trial in search.trials if trial.status not in ("failed", "other_share")]
        shut_out = [group for group in groups if group.name in search.baseline.trial.shut_out]
    else:
        rows = lang.pick("evaluation", "평가")
        ratios = [one.estimates["impact_ratio"].value for one in (search.baseline, *search.alternatives)]
        shut_out = [group for group in groups if group.impact_ratio.value == 0]
    if len(ratios) < 2 or any(ratios) or not shut_out:
        return ""
    names, least = lang.listing([group.name for group in shut_out]), int(max(one.n for one in shut_out)) + 1
    cause = lang.pick(
        f"On the {rows} rows, the baseline gives nobody in {names} the good outcome. Every comparable "
        "candidate's ratio is 0 too, so none could count as fairer, whatever it does for other groups.",
        f"{rows} 집합에서 기본 모델은 {names} 집단의 누구에게도 유리한 판정을 내리지 않습니다. 비교한 후보의 "
        "영향 비율도 모두 0이어서, 다른 집단이 나아지더라도 더 공정하다고 판단할 수 없었습니다.",
    )
    if least <= FEW and sum(group.n >= least for group in groups) > 1:
        way = lang.pick(
            f"To go on, set such small groups aside with min_group={least}, merge them, or add rows.",
            f"계속하려면 min_group={least} 옵션으로 작은 집단을 비교에서 빼거나, 집단을 합치거나, 행을 더 "
            "모으세요.",
        )
    else:
        way = lang.pick(
            "To go on, try other candidates, or constraint='demographic_parity'.",
            "계속하려면 다른 후보를 시도하거나 constraint='demographic_parity'를 쓰세요.",
        )
    return sentences(cause, way)


def _cost(one: Alternative) -> float:
    return max(-one.changes[cost].value for cost in COSTS)


def _effects(search: Search, one: Alternative, lang: Language) -> Iterator[str]:
    for metric in (search.goal.constraint, *COSTS):
        what, unit = metric_name(metric, lang), lang.pick(" points", "%p")
        ends = search.baseline.estimates[metric].value, one.estimates[metric].value
        old, new = (written(metric, end) + unit * (metric in GAPS) for end in ends)
        value, low, high = written_change(replace(one.changes[metric], value=shown_change(*ends)), metric)
        value += unit * (metric not in RATIOS)
        whose = lang.pick(f" under “{one.name}”", f"“{one.name}”의 ") * (metric not in COSTS)
        yield lang.pick(
            f"{what}{whose}: from {old} to {new}, a change of {value} (interval {low} to {high}).",
            f"{whose}{what}: {old}에서 {with_particle(new, '으로/로') if metric not in GAPS else new + '로'} "
            f"바뀝니다(변화 {value}, 신뢰구간 {low} ~ {high}).",
        )
    if one.within_tolerance and any(one.changes[cost].low < -search.goal.tolerance for cost in COSTS):
        yield lang.pick(
            "The cost is within the tolerance on these rows, but its interval reaches beyond.",
            "이 평가 집합에서는 비용이 허용 범위 안이지만, 신뢰구간은 그 범위를 벗어납니다.",
        )


def _cautions(search: Search, select: float | None, lang: Language) -> Iterator[str]:
    breakdown, share = search.baseline.audit.breakdowns[-1], search.baseline.trial.share
    numbered = lang.pick("column {}", "{}번 열")
    if held := lang.listing([one if isinstance(one, str) else numbered.format(one) for one in search.held]):
        yield lang.pick(
            f"No model here, not even the baseline, reads the columns that tell the group or person: {held}.",
            f"집단이나 사람을 나타내는 열은 기본 모델을 포함해 어느 모델도 읽지 않습니다: {held}.",
        )
    if select and abs(share - select) > SAME_SHARE * min(select, 1 - select):
        yield lang.pick(
            f"No threshold on the baseline's scores selects {percent(select)}, as tied people stay together. "
            f"The nearest is {percent(share)}, which every candidate had to match.",
            f"동점자는 함께 판정하므로 기본 모델의 점수로는 {percent(select)}를 선정할 수 없습니다. 모든 "
            f"후보를 가장 가까운 {percent(share)}에 맞췄습니다.",
        )
    for status, english, korean in (
        ("failed", "Candidates that failed", "학습이나 예측에 실패한 후보"),
        (
            "other_share",
            "Candidates that ties kept from the same share",
            "동점 때문에 선정률을 맞추지 못한 후보",
        ),
    ):
        if count := sum(
            one.status == status and one.candidate.kind not in search.not_applied for one in search.trials
        ):
            yield lang.pick(f"{english}: {count}.", f"{korean}: {count}개.")
    yield from _reversed_labels(search, lang)
    yield from _without_effect(search, lang)
    if search.baseline.audit.weighted:
        yield lang.pick("Every fit and figure is weighted.", "모든 학습과 수치에 가중치를 적용했습니다.")
    if warned := search.baseline.trial.warnings:
        yield lang.pick("The baseline warned: ", "기본 모델이 낸 경고: ") + warned[0]
    yield few_rows(breakdown, "min_group", lang)
    yield not_compared(breakdown, lang)
    gap = breakdown.gaps.get(search.goal.constraint)
    if lacking := lang.listing(list(map(group_name, gap.left_out if gap else ()))):
        yield lang.pick(
            f"Left out of the gap, since their rate is undefined: {lacking}.",
            f"비율이 미정의여서 격차에서 뺀 집단: {lacking}.",
        )


def _reversed_labels(search: Search, lang: Language) -> Iterator[str]:
    """Whoever adopts a model that was taught the opposite of a group's record has to know."""
    for one in search.named or filter(None, [_unproven(search)]):
        costs = one.trial.candidate.costs
        if groups := lang.listing(
            [
                lang.pick("{} ({} rows)", "{}({}행)").format(own.group, people(own.reversed))
                for own in (costs.groups if costs else ())
                if own.reversed
            ]
        ):
            yield lang.pick(
                f"“{one.name}” was trained with labels reversed for {groups}.",
                f"“{one.name}” 후보는 일부 라벨을 뒤집어 학습했습니다: {groups}.",
            )


def _without_effect(search: Search, lang: Language) -> Iterator[str]:
    """Keep the record from passing off a setting that was ignored as one that was tried."""
    if same := lang.listing(
        [f"“{one.candidate.name}”" for one in search.trials if one.status == "unchanged"]
    ):
        yield lang.pick(
            f"Candidates that gave the baseline's very scores, so that their change had no effect: {same}.",
            f"기본 모델과 점수가 똑같아 바꾼 효과가 없었던 후보: {same}.",
        )
    known = search.baseline.trial.candidate.estimator.get_params()
    keys = dict.fromkeys(key for one in search.trials if not one.error for key in one.candidate.params)
    if unlisted := lang.listing([key for key in keys if key not in known]):
        yield lang.pick(
            f"Check the spelling of settings that the estimator does not list, and may ignore: {unlisted}.",
            f"추정기의 설정 목록에 없어 무시되었을 수 있으니 철자를 확인하세요: {unlisted}.",
        )


def written(metric: str, value: float) -> str:
    if metric == "impact_ratio":
        return against(value, FOUR_FIFTHS)
    return decimal(value) if metric == "auc" else points(value) if metric in GAPS else percent(value)
