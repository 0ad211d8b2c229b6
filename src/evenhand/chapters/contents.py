"""The four chapters by name. Each has an experiment here, and a lesson in `text.lessons`."""

from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, Self

from evenhand.chapters.bench import Bench
from evenhand.text.language import Language
from evenhand.text.lessons.blocks import Lesson
from evenhand.text.lessons.settings import Settings
from evenhand.text.lessons.subject import Subject
from evenhand.text.lessons.voice import Voice


@dataclass(frozen=True)
class Chapter:
    """A chapter's modules load when it is first run, so that the page starts sooner."""

    name: str
    subject: Subject
    settings: Settings
    facts: Any

    @classmethod
    def run(cls, name: str, bench: Bench, settings: Settings) -> Self:
        facts = import_module(f"evenhand.chapters.{name}").run(bench, settings)
        return cls(name, bench.dataset.subject, settings, facts)

    def lesson(self, lang: Language) -> Lesson:
        voice = Voice(self.subject, self.settings, lang)
        return import_module(f"evenhand.text.lessons.{self.name}.prose").write(self.facts, voice)

    def to_dict(self) -> dict[str, Any]:
        results = import_module(f"evenhand.chapters.{self.name}").to_dict(self.facts, self.subject)
        settings = {**asdict(self.settings), "inputs": list(self.settings.inputs)}
        return {"schema": 1, "chapter": self.name, "settings": settings, **results}
