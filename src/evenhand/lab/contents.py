"""The four chapters by name. Each is a folder, with its `experiment` and its `prose`."""

from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, Self

from evenhand.lab.bench import Bench
from evenhand.lab.lesson.blocks import Lesson
from evenhand.lab.lesson.voice import Voice
from evenhand.lab.settings import Settings
from evenhand.lab.subject import Subject
from evenhand.language import Language


@dataclass(frozen=True)
class Chapter:
    """A chapter's modules load when it is first run, so that the page starts sooner."""

    name: str
    subject: Subject
    settings: Settings
    facts: Any

    @classmethod
    def run(cls, name: str, bench: Bench, settings: Settings) -> Self:
        facts = import_module(f"evenhand.lab.{name}.experiment").run(bench, settings)
        return cls(name, bench.dataset.subject, settings, facts)

    def lesson(self, lang: Language) -> Lesson:
        voice = Voice(self.subject, self.settings, lang)
        return import_module(f"evenhand.lab.{self.name}.prose").write(self.facts, voice)

    def to_dict(self) -> dict[str, Any]:
        results = import_module(f"evenhand.lab.{self.name}.experiment").to_dict(self.facts, self.subject)
        settings = {**asdict(self.settings), "inputs": list(self.settings.inputs)}
        return {"schema": 1, "chapter": self.name, "settings": settings, **results}
