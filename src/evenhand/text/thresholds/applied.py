"""What applying a policy to a file did."""

from collections.abc import Sequence
from dataclasses import replace

from evenhand.core.policy.record import PolicyRecord
from evenhand.core.rates import divide
from evenhand.core.source import Source
from evenhand.text import terms
from evenhand.text.document import Block, Document, Paragraph, Record, Section, Table
from evenhand.text.language import Language
from evenhand.text.numbers import people, percent
from evenhand.text.thresholds.rule import opening


def applied_document(
    record: PolicyRecord, source: Source, out: str, groups: Sequence[Record], beyond: int, lang: Language
) -> Document:
    rows, selected, blank = (sum(group[key] for group in groups) for key in ("rows", "selected", "blank"))
    summary = lang.pick(
        f"Rows written to {out}: {rows:,}. Selected: {selected:,}.",
        f"{out}에 {rows:,}행을 기록했고, 그중 {selected:,}행을 선정했습니다.",
    )
    if blank:
        summary += lang.pick(f" Left blank: {blank:,}.", f" {blank:,}행은 판정을 비워 두었습니다.")
    columns = [
        *lang.pick(["Group", "Rows", "Selected"], ["집단", "행", "선정"]),
        terms.name("selection_rate", lang),
    ]
    table = [
        [
            group["group"] or lang.pick("Blank or unseen", "빈칸 또는 처음 보는 집단"),
            people(group["rows"]),
            people(group["selected"]),
            percent(float(divide(group["selected"], group["rows"] - group["blank"]))),
            *[people(group["blank"])] * bool(blank),
        ]
        for group in groups
    ]
    columns += [lang.pick("Left blank", "판정 없음")] * bool(blank)
    blocks: list[Block] = [Paragraph(summary), Table(columns, table)]
    if beyond:
        lead = lang.pick("Check the scores.", "점수를 확인하세요.")
        blocks.append(Paragraph(beyond_range(record, beyond, rows, lang), "alert", lead))
    applied = replace(record, source=source, decider=replace(record.decider, score=source.options["score"]))
    title, heading = lang.pick(("Policy applied", "Decisions"), ("정책 적용 결과", "판정"))
    return Document(lang, title, opening(applied, lang), [Section(heading, blocks)])


def beyond_range(record: PolicyRecord, beyond: int, rows: int, lang: Language) -> str:
    lowest, highest = (f"{score:.4g}" for score in record.score_range)
    return lang.pick(
        f"{beyond:,} of {rows:,} scores lie outside the range that the policy was fitted on, {lowest} to "
        f"{highest}. If they come from another model or scale, its thresholds do not apply.",
        f"점수 {rows:,}개 가운데 {beyond:,}개가 기준값을 정할 때의 범위({lowest}~{highest})를 벗어납니다. "
        "다른 모델이나 다른 척도의 점수라면 이 기준값을 쓸 수 없습니다.",
    )
