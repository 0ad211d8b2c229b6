"""The four chapters by name. Each is a folder, with its `experiment` and its `prose`."""

from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, Self

from evenhand.lab.lesson.article import Lesson
from evenhand.lab.lesson.translator import Translator
from evenhand.lab.settings import DatasetInfo, Settings
from evenhand.lab.training import Runner
from evenhand.language import Language


@dataclass(frozen=True)
class Chapter:
    """A chapter's modules load when it is first run, so that the page starts sooner."""

    name: str
    info: DatasetInfo
    settings: Settings
    facts: Any

    @classmethod
    def run(cls, name: str, runner: Runner, settings: Settings) -> Self:
        facts = import_module(f"{__name__}.{name}.experiment").run(runner, settings)
        return cls(name, runner.dataset.info, settings, facts)

    def lesson(self, lang: Language) -> Lesson:
        translator = Translator(self.info, self.settings, lang)
        return import_module(f"{__name__}.{self.name}.prose").write(self.facts, translator)

    def to_dict(self) -> dict[str, Any]:
        results = import_module(f"{__name__}.{self.name}.experiment").to_dict(self.facts, self.info)
        settings = {**asdict(self.settings), "inputs": list(self.settings.inputs)}
        return {"schema": 1, "chapter": self.name, "settings": settings, **results}
