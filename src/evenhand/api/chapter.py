"""One of the lab's chapters as a result, to print."""

from collections.abc import Sequence
from typing import Any

from evenhand.api.result import Result
from evenhand.chapters.contents import Chapter
from evenhand.core.source import Source
from evenhand.text.document import Document, Record
from evenhand.text.language import Language


class ChapterResult(Result):
    def __init__(self, chapter: Chapter) -> None:
        self.chapter = chapter
        self.source = Source()

    def to_dict(self) -> dict[str, Any]:
        return self.chapter.to_dict()

    def records(self) -> Sequence[Record]:
        """Give a row for each pair of thresholds, or else for each method, group and rate."""
        results = self.to_dict()
        if "points" in results:
            return [_flat(point) for point in results["points"]]
        methods = results.get("methods", {"baseline": results})
        return [
            {
                "method": method,
                "group": ", ".join(group["group"]),
                "n": group["n"],
                "metric": metric,
                **estimate,
            }
            for method, found in methods.items()
            for group in found["audit"]["breakdowns"][0]["groups"]
            for metric, estimate in group.items()
            if isinstance(estimate, dict) and "low" in estimate
        ]

    def document(self, lang: Language) -> Document:
        return self.chapter.lesson(lang).document(lang)

    def _recorded(self, lang: Language) -> Document:
        return self.document(lang)  # its opening already says how it was made


def _flat(point: Record) -> Record:
    thresholds = {f"threshold_{group}": value for group, value in point["thresholds"].items()}
    return thresholds | {name: value for name, value in point.items() if name != "thresholds"}
