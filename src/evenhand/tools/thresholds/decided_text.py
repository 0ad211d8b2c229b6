"""What is said of a batch that a policy has decided."""

from dataclasses import replace

import numpy as np

from evenhand.language import Language
from evenhand.report import terms
from evenhand.report.document import Block, Document, Paragraph, Section, Table
from evenhand.report.numbers import people, percent, points
from evenhand.stats.arrays import divide
from evenhand.stats.confusion import Confusion
from evenhand.stats.intervals import confidence_level
from evenhand.stats.names import group_name
from evenhand.tables.source import Source
from evenhand.tools.thresholds.decided import Decided
from evenhand.tools.thresholds.drift import CONFIDENCE, Drift, rows_for_each_person
from evenhand.tools.thresholds.rule_text import opening
from evenhand.tools.thresholds.standing import Standing, first_groups
from evenhand.tools.thresholds.warning import warn


def applied_document(decided: Decided, source: Source, out: str, lang: Language) -> Document:
    record, (_, selected, blank) = decided.record, decided.cells.sum(axis=0).tolist()
    summary = lang.pick(
        f"Rows written to {out}: {decided.rows:,}. Selected: {selected:,}.",
        f"{out}에 {decided.rows:,}행을 기록했고, 그중 {selected:,}행을 선정했습니다.",
    )
    if blank:
        summary += lang.pick(f" Left blank: {blank:,}.", f" {blank:,}행은 판정을 비워 두었습니다.")
    if decided.holds_counts:
        summary += lang.pick(
            " Drift was not checked, since each row stands for a count of people.",
            " 각 행이 여러 사람을 묶은 것이어서 드리프트는 검사하지 않았습니다.",
        )
    standing = _standing(decided)
    headline = [standing.take(np.flatnonzero(decided.sizes)).headline(lang)] if decided.checks_drift else []
    table, other_groups = first_groups(_groups_table(decided, standing, lang), lang)
    blocks: list[Block] = [
        *_doubts(decided, lang),
        *headline,
        Paragraph(summary),
        table,
    ]
    if other_groups:  # `apply` has no --details
        rest = lang.pick("--format csv gives every group.", "모든 집단은 --format csv로 볼 수 있습니다.")
        blocks.append(Paragraph(rest, "note"))
    applied = replace(record, source=source, decider=replace(record.decider, score=str(source.asked.score)))
    title, heading = lang.pick(("Policy applied", "Decisions"), ("정책 적용 결과", "판정"))
    return Document(lang, title, opening(applied, lang), [Section(heading, blocks)])


def warn_of_doubts(decided: Decided) -> None:
    for english, korean in zip(_doubts(decided, Language.EN), _doubts(decided, Language.KO), strict=True):
        warn(english.text, korean.text, stacklevel=4)  # the caller of the policy's method


def _standing(decided: Decided) -> Standing:
    record = decided.record
    cells = np.pad(decided.cells[1:, :2].astype(float), ((0, 0), (0, 2)))  # a batch has no labels
    squared = None
    if record.repeated:  # each row then weighs as much as its person's rows did in fitting
        squared = cells * rows_for_each_person(record)[:, None]
    names = list(map(group_name, record.decider.groups))
    return Standing("selection_rate", names, Confusion(cells, None, squared, False), record.comparison)


def _drifted(decided: Decided, drift: Drift, lang: Language) -> Paragraph:
    groups, pair = decided.record.decider.groups, [drift.fell, drift.rose]
    is_harm = decided.record.bound.selection_is == "harm"
    pair = pair[::-1] if is_harm else pair  # whoever lost by it comes first
    first, second = (group_name(groups[index]) for index in pair)
    move, low, high = map(points, (drift.move.value, drift.move.low, drift.move.high))
    level, way = confidence_level(CONFIDENCE), ("risen", "올랐") if is_harm else ("fallen", "떨어졌")
    text = lang.pick(
        f"Since fitting, the selection rate of {first} has {way[0]} by {move} points relative to that of "
        f"{second} ({level} interval {low} to {high}).",
        f"기준값을 정할 때와 비교해 {first} 집단의 선정률이 {second} 집단 대비 {move}%p {way[1]}습니다"
        f"({level} 신뢰구간 {low}~{high}).",
    )
    for name, index in zip((first, second), pair, strict=True):
        chosen, rows = people(decided.chosen[index]), people(decided.sizes[index])
        now, then = percent(decided.rates[index]), percent(decided.fitted_rates[index])
        text += lang.pick(
            f" {name}: {chosen} of {rows} selected ({now}), against {then} in fitting.",
            f" {name} 집단은 {rows}행 중 {chosen}행({now})이 선정되었고, 기준값을 정할 때는 {then}였습니다.",
        )
    text += lang.pick(
        " The policy's bound may no longer hold: check the scores before using these decisions.",
        " 정책의 한도가 더는 지켜지지 않을 수 있으니, 이 판정을 쓰기 전에 점수를 확인하세요.",
    )
    return Paragraph(text, "alert", lang.pick("Drift.", "드리프트가 있습니다."))


def _doubts(decided: Decided, lang: Language) -> list[Paragraph]:
    found = [_drifted(decided, decided.drift, lang)] if decided.drift else []
    if decided.looks_rescaled or decided.is_lopsided:
        sign = _beyond_range(decided, lang) if decided.looks_rescaled else _lopsided(decided, lang)
        cause = lang.pick(
            "If the scores come from another model or scale, the policy's thresholds do not apply.",
            "다른 모델이나 다른 척도의 점수라면 이 기준값을 쓸 수 없습니다.",
        )
        found.append(
            Paragraph(f"{sign} {cause}", "alert", lang.pick("Check the scores.", "점수를 확인하세요."))
        )
    if decided.shares_draws:
        rows, ids = people(decided.rows), people(len(decided.ids))
        text = lang.pick(
            f"Distinct IDs in these {rows} rows: {ids}. Rows with one ID share a draw, so the bound holds "
            "only if each person has an ID of their own.",
            f"{rows}행에 서로 다른 ID가 {ids}개뿐입니다. ID가 같은 행은 추첨 결과도 같으므로, 사람마다 ID가 "
            "달라야 한도가 지켜집니다.",
        )
        found.append(Paragraph(text, "alert", lang.pick("Check the IDs.", "ID를 확인하세요.")))
    return found


def _groups_table(decided: Decided, standing: Standing, lang: Language) -> Table:
    unseen = lang.pick("Blank or unseen", "빈칸 또는 처음 보는 집단")
    names = [unseen, *standing.names]
    columns = [
        *lang.pick(["Group", "Rows", "Selected"], ["집단", "행", "선정"]),
        terms.name("selection_rate", lang),
        lang.pick("In fitting", "기준값을 정할 때"),
        lang.pick("Left blank", "판정 없음"),
    ]
    fitted = [float("nan"), *decided.fitted_rates]
    rows = [
        [
            name,
            people(no + yes + blank),
            people(yes),
            percent(float(divide(yes, no + yes))),
            percent(rate),
            people(blank),
        ]
        for name, (no, yes, blank), rate in zip(names, decided.cells.tolist(), fitted, strict=True)
    ]
    shown = None if decided.answered < decided.rows else -1
    order = [0] * bool(decided.cells[0].any()) + (standing.order + 1).tolist()
    return Table(columns[:shown], [rows[index][:shown] for index in order])


def _beyond_range(decided: Decided, lang: Language) -> str:
    lowest, highest = (f"{score:.4g}" for score in decided.record.score_range)
    beyond, rows = decided.beyond, decided.rows
    return lang.pick(
        f"{beyond:,} of {rows:,} scores lie outside the range that the policy was fitted on, {lowest} to "
        f"{highest}.",
        f"점수 {rows:,}개 가운데 {beyond:,}개가 기준값을 정할 때의 범위({lowest}~{highest})를 벗어납니다.",
    )


def _lopsided(decided: Decided, lang: Language) -> str:
    seen, due = (percent(count / decided.answered) for count in (decided.selected, decided.expected))
    return lang.pick(
        f"The policy selects {seen} of these rows, where its rates in fitting would give {due}.",
        f"기준값을 정할 때의 선정률대로라면 {due}를 선정해야 하지만 이 데이터에서는 {seen}를 선정합니다.",
    )
