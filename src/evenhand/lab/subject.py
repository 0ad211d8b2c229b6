"""What a lesson needs to know about its table, besides the numbers: names and sizes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evenhand.lab.settings import SAMPLE, Settings

GROUP_COLOURS = 8
_SAMPLES = (1_500, 3_000, SAMPLE, 12_000, 24_000)


@dataclass(frozen=True)
class Subject:
    file: str | None
    """The name of the user's file. None is Adult."""
    rows: int
    by: str
    label: str
    positive: Sequence[str]
    groups: Sequence[str]
    """The known groups. A group's position here is its position everywhere."""
    sizes: Sequence[int]
    inputs: Sequence[str]
    """Every input that has a switch. The last of them is the group itself."""
    switched_on: Sequence[str]
    remarks: Mapping[str, str] = field(default_factory=dict)
    """For each language, which rows and columns were left out of a user's file."""

    @property
    def is_adult(self) -> bool:
        return self.file is None

    @property
    def samples(self) -> list[int]:
        return [*(size for size in _SAMPLES if size < self.rows), self.rows]

    @cached_property
    def largest_first(self) -> list[int]:
        return sorted(range(len(self.groups)), key=lambda group: -self.sizes[group])

    @cached_property
    def defaults(self) -> Settings:
        largest, next_largest = self.largest_first[:2]
        first, second = (self.groups[group] for group in sorted([largest, next_largest]))
        return Settings(
            min(SAMPLE, self.rows), tuple(self.switched_on), self.groups[next_largest], first, second
        )

    @cached_property
    def coloured(self) -> list[int]:
        """The groups with a colour of their own. Any others share the last colour."""
        fits = len(self.groups) <= GROUP_COLOURS
        return sorted(self.largest_first[: GROUP_COLOURS if fits else GROUP_COLOURS - 1])

    def series(self, group: int) -> int:
        return self.coloured.index(group) if group in self.coloured else GROUP_COLOURS - 1
