"""What applying a policy to a file did."""

from dataclasses import replace

from evenhand.core.names import group_name
from evenhand.core.policy.decided import Decided
from evenhand.core.rates import divide
from evenhand.core.source import Source
from evenhand.text import terms
from evenhand.text.document import Block, Document, Paragraph, Section, Table
from evenhand.text.language import Language
from evenhand.text.numbers import people, percent
from evenhand.text.thresholds.rule import opening


def applied_document(decided: Decided, source: Source, out: str, lang: Language) -> Document:
    record, (_, selected, blank) = decided.record, decided.cells.sum(axis=0).tolist()
    summary = lang.pick(
        f"Rows written to {out}: {decided.rows:,}. Selected: {selected:,}.",
        f"{out}에 {decided.rows:,}행을 기록했고, 그중 {selected:,}행을 선정했습니다.",
    )
    if blank:
        summary += lang.pick(f" Left blank: {blank:,}.", f" {blank:,}행은 판정을 비워 두었습니다.")
    blocks: list[Block] = [Paragraph(summary), _groups_table(decided, lang), *doubts(decided, lang)]
    applied = replace(record, source=source, decider=replace(record.decider, score=source.options["score"]))
    title, heading = lang.pick(("Policy applied", "Decisions"), ("정책 적용 결과", "판정"))
    return Document(lang, title, opening(applied, lang), [Section(heading, blocks)])


def doubts(decided: Decided, lang: Language) -> list[Paragraph]:
    found = []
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


def _groups_table(decided: Decided, lang: Language) -> Table:
    unseen = lang.pick("Blank or unseen", "빈칸 또는 처음 보는 집단")
    names = [unseen, *map(group_name, decided.record.decider.groups)]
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
    return Table(columns[:shown], [row[:shown] for row in rows[0 if decided.cells[0].any() else 1 :]])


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
