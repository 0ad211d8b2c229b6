"""The controls of the page. Each is named for the setting that it changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from evenhand.lab.settings import RANGES, Settings

Options = Sequence[tuple[str, str]]
"""Each option's value, and its words."""


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    value: float
    low: float
    high: float
    step: float
    percent: bool
    series: int | None

    @classmethod
    def of(
        cls, name: str, label: str, settings: Settings, percent: bool = False, series: int | None = None
    ) -> Self:
        return cls(name, label, getattr(settings, name), *RANGES[name], percent, series)


@dataclass(frozen=True)
class Whole:
    name: str
    label: str
    value: int
    low: float
    high: float


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    value: str
    options: Options


@dataclass(frozen=True)
class Switches:
    name: str
    label: str
    value: str
    options: Options
    hint: str


@dataclass(frozen=True)
class Preset:
    label: str
    settings: Mapping[str, str | None]
    """None is the default."""


@dataclass(frozen=True)
class Presets:
    presets: Sequence[Preset]
    note: str = ""


Control = Slider | Whole | Choice | Switches | Presets
