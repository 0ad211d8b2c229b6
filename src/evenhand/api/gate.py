"""An audit with its requirements judged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evenhand.api.result import Result
from evenhand.core.audit.requirements import Check, Outcome, overall_verdict
from evenhand.core.errors import InputError
from evenhand.text.audit.gate import gate_section, verdict_paragraph
from evenhand.text.document import Document, Record
from evenhand.text.language import Language
from evenhand.views.visible import visible


class GateResult(Result):
    """True only when every requirement is met. `verdict` is "met", "broken" or "undecided"."""

    def __init__(self, audited: Result, checks: Sequence[Check]) -> None:
        self.audited, self.checks, self.source = audited, tuple(checks), audited.source

    @property
    def verdict(self) -> Outcome:
        return overall_verdict(self.checks)

    def __bool__(self) -> bool:
        return self.passes()

    def passes(self, on_inconclusive: str = "fail") -> bool:
        if on_inconclusive not in ("fail", "pass"):
            raise InputError(f"on_inconclusive must be 'fail' or 'pass', not {on_inconclusive!r}.")
        return self.verdict == "met" or (self.verdict == "undecided" and on_inconclusive == "pass")

    def summary(self, lang: str = "en") -> str:
        """Give a line for each check that is not met."""
        unmet = [verdict_paragraph(check, Language(lang)) for check in self.checks if check.verdict != "met"]
        return "\n".join(visible(f"{paragraph.lead} {paragraph.text}") for paragraph in unmet)

    def settings(self) -> Mapping[str, Any]:
        required = dict.fromkeys(str(check.requirement) for check in self.checks)
        return {**self.audited.settings(), "require": list(required)}

    def to_dict(self) -> dict[str, Any]:
        checks = [check.to_dict() for check in self.checks]
        return {**self.audited.to_dict(), "verdict": self.verdict, "requirements": checks}

    def records(self) -> list[Record]:
        verdicts = [
            {
                "kind": "requirement",
                "by": check.breakdown.name,
                "requirement": str(check.requirement),
                "verdict": check.verdict,
            }
            for check in self.checks
        ]
        return [*self.audited.records(), *verdicts]

    def document(self, lang: Language) -> Document:
        document = self.audited.document(lang)
        return replace(document, sections=[gate_section(self.checks, lang), *document.sections])
