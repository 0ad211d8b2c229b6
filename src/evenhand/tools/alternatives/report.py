"""The search for alternatives, as a document."""

from collections.abc import Iterator
from typing import Any

from evenhand.language import Language, sentences, with_particle
from evenhand.report import terms
from evenhand.report.document import Block, Bullets, Chart, Document, Paragraph, Section, Table, cannot_tell
from evenhand.report.numbers import (
    UNDEFINED,
    decimal,
    people,
    percent,
)
from evenhand.report.provenance import opening
from evenhand.stats.changes import CHANGED_RATES
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.metrics import GAPS
from evenhand.tables.source import Source
from evenhand.tools.alternatives.candidates import KINDS
from evenhand.tools.alternatives.frontier import COSTS, Alternative
from evenhand.tools.alternatives.search import Search
from evenhand.tools.alternatives.summary import summary, written
from evenhand.tools.alternatives.trials import Trial
from evenhand.tools.compare.changes_text import RATIOS, metric_name, with_interval
from evenhand.tools.mitigation.experiment import Split
from evenhand.tools.mitigation.summary import setbacks

_KINDS = {
    "baseline": ("Baseline", "기본 모델"),
    "reweighing": ("Reweighing", "재가중"),
    "cost_sensitive": ("Cost-sensitive learning", "비용 민감 학습"),
    "penalty": ("Penalty", "벌점"),
    "drop": ("Dropping inputs", "입력 제외"),
    "params": ("Other settings", "다른 설정"),
}
_STATUSES = {
    "judged": ("Judged", "평가함"),
    "failed": ("Failed", "실패"),
    "unchanged": ("Same scores as the baseline", "기본 모델과 점수가 같음"),
    "other_share": ("Ties kept it from the share", "동점 때문에 선정률이 다름"),
    "no_fairer": ("No fairer", "더 공정하지 않음"),
    "dominated": ("Matched by another", "못지않은 후보가 있음"),
}


def alternatives_document(
    search: Search, split: Split, select: float | None, source: Source, lang: Language
) -> Document:
    share, by = percent(search.baseline.trial.share), search.baseline.audit.breakdowns[-1].name
    selected = lang.pick(
        f"being among the {share} whom a model finds most likely to be positive",
        f"모델이 양성일 가능성을 높게 본 상위 {share}에 드는 경우",
    )
    charts = [_frontier_chart(search, cost, lang) for cost in COSTS if search.alternatives]
    sections = [
        Section(lang.pick("What the search found", "탐색 결과"), list(summary(search, select, lang))),
        Section(
            lang.pick("The frontier", "프런티어"),
            [*charts, _frontier_table(search, len(split.evaluation), lang), *_not_applied(search, lang)],
        ),
        Section(
            lang.pick("What changed, and what got worse", "대안마다 달라진 점과 나빠진 점"),
            list(_changes(search, lang)),
            is_detail=True,
        ),
        Section(
            lang.pick("Each group's own rates", "집단별 비율"), [_rates_table(search, lang)], is_detail=True
        ),
        Section(
            lang.pick("Everything that was tried", "시도한 모든 후보"),
            [
                _method(search, split, lang),
                _trials_table(search, lang),
                *_messages(search, lang),
                *_costs_table(search, lang),
            ],
            is_detail=True,
        ),
        cannot_tell(_limits(lang), lang),
    ]
    title = lang.pick(f"Less discriminatory alternatives, by {by}", f"{by} 기준 차별이 덜한 대안 탐색")
    start = opening(source, search.goal.comparison.selection_is, lang, selected)
    return Document(lang, title, start, [section for section in sections if section.blocks])


def _frontier_chart(search: Search, cost: str, lang: Language) -> Chart:
    constraint, scale, rows = search.goal.constraint, 1 if cost in RATIOS else 100, []
    for number, one in enumerate((search.baseline, *search.alternatives)):
        change = one.changes.get(cost, Estimate(0, 0, 0))
        rows.append(
            {
                "series": KINDS.index(one.trial.candidate.kind),
                "label": str(number or ""),
                "named": one.is_named,
                "x": one.estimates[constraint].value * (100 if constraint in GAPS else 1),
                **{"value": scale * change.value, "low": scale * change.low, "high": scale * change.high},
            }
        )
    what, fairness = metric_name(cost, lang), metric_name(constraint, lang)
    caption = lang.pick(
        f"{what} against the {fairness.lower()}, numbered as in the table. The dashed line is the tolerance, "
        "and a ring marks an alternative that is clearly fairer within it.",
        f"{with_particle(fairness, '과/와')} {what}의 관계이며 번호는 표와 같습니다. 점선은 허용 범위이고, "
        "그 안에서 뚜렷이 더 공정한 대안에는 동그라미를 쳤습니다.",
    )
    labels = {
        "x": fairness + lang.pick(", in percentage points", "(%p)") * (constraint in GAPS),
        "y": lang.pick(f"{what}: change", f"{what} 변화") + lang.pick(" in points", "(%p)") * (scale > 1),
    }
    shown = {row["series"] for row in rows}
    legend = [lang.pick(*_KINDS[kind]) * (series in shown) for series, kind in enumerate(KINDS)]
    datasets: dict[str, Any] = {"rows": rows, "rules": [{"value": -scale * search.goal.tolerance}]}
    return Chart("tools.alternatives.plots:frontier", datasets, caption, labels, legend)


def _frontier_table(search: Search, rows: int, lang: Language) -> Table:
    metrics, baseline = (search.goal.constraint, *COSTS, "selection_rate"), search.baseline
    body = [[baseline.name, "", *(_cell(metric, baseline.estimates[metric], None) for metric in metrics)]]
    for number, one in enumerate(search.alternatives, 1):
        figures = (written(metric, one.estimates[metric].value) for metric in metrics)
        body.append([f"{number}. {one.name}", _standing(one, lang), *figures])
    columns = lang.pick(["Model", "Clearly fairer?"], ["모델", "뚜렷이 더 공정한가?"])
    level = confidence_level(search.goal.comparison.confidence)
    note = lang.pick(f"In brackets are {level} intervals.", f"대괄호 안은 {level} 신뢰구간입니다.")
    if search.goal.constraint == "impact_ratio":
        rate = (
            ("rate of not being selected", "선정되지 않은 비율")
            if search.goal.comparison.selection_is == "harm"
            else ("selection rate", "선정률")
        )
        note += lang.pick(
            f" The impact ratio is the lowest group's {rate[0]} over the highest's.",
            f" 영향 비율은 {rate[1]}이 가장 낮은 집단의 값을 가장 높은 집단의 값으로 나눈 것입니다.",
        )
    else:
        note += lang.pick(
            " The gap is the highest group's rate minus the lowest's, in percentage points.",
            " 격차는 가장 높은 집단과 가장 낮은 집단의 비율 차이(%p)입니다.",
        )
    caption = lang.pick(f"On {people(rows)} evaluation rows", f"평가 집합 {people(rows)}행 기준")
    return Table([*columns, *(metric_name(metric, lang) for metric in metrics)], body, caption, note, 2)


def _standing(one: Alternative, lang: Language) -> str:
    if not one.clearly_fairer:
        return lang.pick("No", "아니요")
    if one.within_tolerance:
        return lang.pick("Yes, within tolerance", "예, 허용 범위 안")
    return lang.pick("Yes, but costs more", "예, 다만 비용 초과")


def _not_applied(search: Search, lang: Language) -> Iterator[Block]:
    unasked = {"drop", "params"} - {trial.candidate.kind for trial in search.trials}
    for kinds, heading in (
        (set(KINDS) - unasked, ("Kinds of candidate that could not apply:", "적용하지 못한 방법:")),
        (unasked, ("Kinds of candidate that were not asked for:", "요청하지 않은 방법:")),
    ):
        if reasons := [(kind, why) for kind, why in search.not_applied.items() if kind in kinds]:
            yield Paragraph(lang.pick(*heading))
            yield Bullets([f"{lang.pick(*_KINDS[kind])}: {lang.pick(*why)}" for kind, why in reasons])


def _changes(search: Search, lang: Language) -> Iterator[Block]:
    if not search.alternatives:
        return
    metrics, level = (search.goal.constraint, *COSTS), confidence_level(search.goal.comparison.confidence)
    rows = [
        [f"{number}. {one.name}", *(with_interval(one.changes[metric], metric) for metric in metrics)]
        for number, one in enumerate(search.alternatives, 1)
    ]
    note = lang.pick(
        f"Each is the change from the baseline on the same people, with a {level} interval that holds for "
        "all the alternatives at once. Changes in rates and gaps are in percentage points.",
        f"같은 사람들에게서 잰 기본 모델 대비 변화이며, {level} 신뢰구간은 모든 대안에 동시에 성립합니다. "
        "비율과 격차의 변화는 %p 단위입니다.",
    )
    yield Table([lang.pick("Model", "모델"), *(metric_name(one, lang) for one in metrics)], rows, note=note)
    for one in search.alternatives:
        assert one.change is not None
        yield Paragraph(sentences(*setbacks(one.change, lang)), lead=f"{one.name}.")


def _rates_table(search: Search, lang: Language) -> Table:
    rows = []
    models = (search.baseline, *search.alternatives)
    for results in zip(*(one.audit.breakdowns[-1].groups for one in models), strict=True):
        for one, group in zip(models, results, strict=True):
            changes = one.change.groups[group.group] if one.change else {}
            cells = [_cell(rate, group.rates[rate], changes.get(rate)) for rate in CHANGED_RATES]
            rows.append([group.name + f"\nn = {people(group.n)}" * (one is models[0]), one.name, *cells])
    columns = [
        *lang.pick(["Group", "Model"], ["집단", "모델"]),
        *(terms.short_name(rate, lang) for rate in CHANGED_RATES),
    ]
    undefined = [
        f"{terms.short_name(rate, lang)} {UNDEFINED}: {terms.why_undefined(rate, lang)}."
        for column, rate in enumerate(CHANGED_RATES, 2)
        if any(row[column] == UNDEFINED for row in rows)
    ]
    return Table(columns, rows, "", sentences(terms.abbreviations(CHANGED_RATES, lang), *undefined), 2)


def _method(search: Search, split: Split, lang: Language) -> Paragraph:
    train, calibration = people(len(split.train)), people(len(split.calibration))
    text = lang.pick(
        f"Each candidate changes one thing, and was fitted on {train} training rows. The number after "
        "“reweighing” is the power of the weights, and that after “penalty” its strength. A “cost-sensitive” "
        "candidate is one step of a series, which gives each group's errors their own costs in training, and "
        "moves those towards closing the gap. An error whose cost is negative is learnt as the right answer. "
        f"{calibration} calibration rows set each threshold, and chose the frontier: the candidates that are "
        "fairer than the baseline, and that no other matches in fairness, accuracy and AUC at once. Only "
        "those were judged on the evaluation rows.",
        f"후보마다 한 가지만 바꾸어 학습 집합 {train}행으로 학습했습니다. reweighing 뒤의 숫자는 가중치의 "
        "거듭제곱 지수이고, penalty 뒤의 숫자는 벌점 강도입니다. cost-sensitive 후보는 학습할 때 집단마다 "
        "오류의 비용을 다르게 매기고 격차가 줄어드는 쪽으로 그 비용을 옮겨 가는 과정의 한 단계입니다. "
        f"비용이 음수인 오류는 정답으로 학습합니다. 보정 집합 {calibration}행에서 기준값을 정하고 "
        "프런티어를 골랐습니다. 프런티어는 기본 모델보다 공정하면서, 공정성과 정확도와 AUC 모두에서 그에 "
        "못지않은 다른 후보가 없는 후보들입니다. 평가 집합에서는 이들만 평가했습니다.",
    )
    held = lang.pick(
        "A dropped input is held at one value, in training and in use.",
        "뺀 입력은 학습할 때나 판정할 때나 한 값으로 고정합니다.",
    ) * any(trial.candidate.drop for trial in search.trials)
    chosen = search.searched and lang.pick(
        "The parameter search ran on the baseline, and all but your own settings kept its choice:",
        "매개변수 탐색은 기본 모델에서 했으며, 직접 지정한 설정 외의 후보에는 그때 고른 설정을 썼습니다:",
    )
    inputs = lang.listing([name for name in search.inputs if isinstance(name, str)], 200)
    inputs = inputs and lang.pick(f"The inputs are {inputs}.", f"입력: {inputs}.")
    return Paragraph(sentences(text, held, chosen and f"{chosen} {search.searched}.", inputs))


def _trials_table(search: Search, lang: Language) -> Table:
    constraint = search.goal.constraint

    def row(trial: Trial) -> list[str]:
        figures = {constraint: trial.disparity, "accuracy": trial.accuracy, "auc": trial.auc}
        start = [trial.candidate.name, lang.pick(*_STATUSES[trial.status]), decimal(trial.threshold, 4)]
        return [*start, percent(trial.share), *(written(*figure) for figure in figures.items())]

    columns = lang.pick(
        ["Candidate", "Outcome", "Threshold", "Selected"], ["후보", "결과", "기준값", "선정률"]
    )
    columns += [metric_name(metric, lang) for metric in (constraint, *COSTS)]
    caption = lang.pick("On the calibration rows", "보정 집합 기준")
    return Table(columns, list(map(row, search.trials)), caption, text_columns=2)


def _costs_table(search: Search, lang: Language) -> Iterator[Table]:
    rows = [
        [
            candidate.name * (not at),
            one.group or lang.pick("(the rest)", "(나머지)"),
            *(decimal(one.false_positive), decimal(one.false_negative), people(one.reversed)),
        ]
        for candidate in (trial.candidate for trial in search.trials if not trial.error)
        if candidate.costs
        for at, one in enumerate(candidate.costs.groups)
    ]
    columns = lang.pick(
        ["Candidate", "Group", "False positive", "False negative", "Labels reversed"],
        ["후보", "집단", "거짓 양성", "거짓 음성", "뒤집은 라벨"],
    )
    if rows:
        yield Table(
            columns, rows, lang.pick("Each error's cost in training", "학습에 쓴 오류별 비용"), text_columns=2
        )


def _messages(search: Search, lang: Language) -> Iterator[Block]:
    """Give each error and warning once, after the candidates that raised it."""
    raised: dict[str, list[str]] = {}
    for trial in search.trials:
        for message in (*([lang.pick(*trial.error)] if trial.error else []), *trial.warnings):
            raised.setdefault(message, []).append(trial.candidate.name)
    if raised:
        yield Bullets([f"{'; '.join(names)}: {message}" for message, names in raised.items()])


def _limits(lang: Language) -> Bullets:
    english = [
        "Whether a better alternative exists. Only the candidates listed here were tried.",
        "Whether the labels are just. Every model learns from them, and its cost is measured against them.",
        "Whether an alternative is lawful. None needs the group to decide, but reweighing, cost-sensitive "
        "learning and the penalty use it in training.",
        "Anyone's chance of the outcome. Training with the group leaves a model's probabilities "
        "uncalibrated: use them only to rank.",
        "How another split would fare. The intervals are about these fitted models on new people from the "
        "same population, and they do not allow for searching again until something is named.",
    ]
    korean = [
        "더 나은 대안이 있는지는 알 수 없습니다. 여기 적힌 후보만 시도했습니다.",
        "라벨이 정당한지는 알 수 없습니다. 모든 모델이 그 라벨로 학습하고, 비용도 그 라벨로 잽니다.",
        "대안이 적법한지는 알 수 없습니다. 어느 대안도 판정할 때 집단을 쓰지 않지만, 재가중과 비용 민감 "
        "학습과 벌점은 학습할 때 집단을 씁니다.",
        "개인의 결과 확률은 알 수 없습니다. 집단을 써서 학습한 모델의 확률은 보정되어 있지 않으므로 순위를 "
        "매기는 데만 쓰세요.",
        "다른 분할에서도 같을지는 알 수 없습니다. 신뢰구간은 여기서 학습한 모델을 같은 모집단의 새로운 "
        "사람들에게 적용할 때를 말하며, 대안이 나올 때까지 탐색을 되풀이하면 성립하지 않습니다.",
    ]
    return Bullets(lang.pick(english, korean))


def _cell(metric: str, estimate: Estimate, change: Estimate | None) -> str:
    if not estimate.defined:
        return UNDEFINED
    if change is None:
        detail = f"[{written(metric, estimate.low)}, {written(metric, estimate.high)}]"
    else:
        detail = with_interval(change, metric)
    return f"{written(metric, estimate.value)}\n{detail}"
