"""How to check a policy on new rows."""

import shlex

from evenhand.core.audit.requirements import Requirement
from evenhand.core.names import spell
from evenhand.core.policy.decider import Binned
from evenhand.core.policy.record import PolicyRecord
from evenhand.text.document import Paragraph, Section
from evenhand.text.language import Language, with_particle


def holdout_section(
    record: PolicyRecord, rows: int, confirmable: Requirement | None, lang: Language
) -> Section:
    heading = lang.pick("Checking it on new rows", "새 데이터로 확인하기")
    if confirmable is None:
        text = lang.pick(
            f"An audit of {rows:,} new rows could confirm no bound on this rule.",
            f"새 데이터 {rows:,}행으로는 이 규칙에 대해 어떤 한도도 확인할 수 없습니다.",
        )
        return Section(heading, [Paragraph(text)])
    text = lang.pick(
        f"New rows have noise of their own. On {rows:,} new rows, the audit below should confirm "
        f"{confirmable} about 9 times in 10.",
        f"새 데이터에도 표본 오차가 있습니다. 새 데이터 {rows:,}행에 아래 명령을 실행하면 열 번 중 아홉 번쯤 "
        f"{confirmable} 조건을 확인할 수 있습니다.",
    )
    if not confirmable.allows(limit := record.bound.limit) or limit == confirmable.bound:
        text += lang.pick(" That confirms the rule's own bound.", " 이로써 규칙의 한도도 확인됩니다.")
    else:
        text += lang.pick(
            f" Requiring {limit:g} itself may well be undecided.",
            f" {with_particle(f'{limit:g}', '을/를')} 그대로 요구하면 결론이 나지 않기 쉽습니다.",
        )
    return Section(heading, [Paragraph(text), Paragraph(_gate(record, confirmable))])


def _gate(record: PolicyRecord, requirement: Requirement) -> str:
    """Spell out every option that the forecast assumed."""
    options, by = record.source.options, record.decider.by
    given = [("by", part.column) for part in by]
    given += [("bins", f"{p.column}={','.join(map(spell, p.edges))}") for p in by if isinstance(p, Binned)]
    given += [("unknown", value) for value in options.get("unknown", ())]
    if record.bound.rates != ("selection_rate",):
        given.append(("label", options["label"]))
        given += [(side, value) for side in ("positive", "negative") for value in options.get(side, ())]
    given += [(name, options[name]) for name in ("count", "weight") if name in options]
    given += [("min-group", str(record.min_group))] if record.min_group else []
    given += [("selection-is", record.bound.selection_is)] if record.bound.selection_is else []
    given += [("decision", "decision"), ("require", str(requirement))]
    # A value such as -1 would pass for an option if it stood alone.
    words = (f"--{name}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}" for name, value in given)
    skip = " --skip-incomplete" * bool(record.unknown or record.source.skipped)
    return f"evenhand audit decided.csv {' '.join(words)}{skip}"
